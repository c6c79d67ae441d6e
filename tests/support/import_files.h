/* Importing files that a test writes into a scratch folder. Link import_test_support. */
#pragma once
#include "import/import.h"
#include "support/test.h"

/* A cmocka group's setup and teardown. */
int scratch_create(void **state);
int scratch_remove(void **state);
/* Lasts until the next call. */
const char *scratch_path(const char *name);
void write_bytes(const char *name, const void *bytes, size_t size);
void write_text(const char *name, const char *text);

extern ImportOptions import_options;

/* Both write the file first, unless text is NULL. The scene lasts until the next import. */
const Scene *import_text(const char *name, const char *text);
/* The import must fail as bad input, at that line, with the words in its message. */
void expect_refusal(const char *name, const char *text, int line, const char *words);
