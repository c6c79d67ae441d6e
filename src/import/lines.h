/* Line-oriented text, and cutting it up for several threads. */
#pragma once
#include "base/file.h"

#include <string.h>

typedef struct {
    const char *at, *end;
} Span;

enum { CHUNK_BYTES = 256 << 10 };

static inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
static inline int span_length(Span span) { return span.end - span.at < 4096 ? (int)(span.end - span.at) : 4096; }

/* False if nothing else is left. */
static inline bool skip_blanks(Span *span) {
    while (span->at < span->end && is_blank(*span->at)) span->at++;
    return span->at < span->end;
}

static inline Span take_line(Span *text) {
    const char *start = text->at, *newline = memchr(start, '\n', (size_t)(text->end - start));
    text->at = newline ? newline + 1 : text->end;
    return (Span){start, newline ? newline : text->end};
}

static inline Span take_word(Span *line) {
    skip_blanks(line);
    const char *start = line->at;
    while (line->at < line->end && !is_blank(*line->at)) line->at++;
    return (Span){start, line->at};
}

static inline bool ends_word(const char *at, Span line) { return at && (at == line.end || is_blank(*at)); }

Span span_trimmed(Span span);
/* Ignores the case of ASCII letters. */
bool span_is(Span span, const char *word);
char *span_copy(Span span, Error *error);
/* Takes the next word if it is a finite number. */
bool take_float(Span *line, float *value);

/* Makes carriage returns into newlines, if the text has none of those. */
void lines_use_newlines(Bytes text);
static inline size_t chunk_count(Span text) { return (size_t)(text.end - text.at) / CHUNK_BYTES + 1; }
/* Whole lines, about CHUNK_BYTES of them. */
Span take_chunk(Span *text);
