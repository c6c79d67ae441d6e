/* One XML element: its attributes, with variables filled in, and the value or the transform that it spells. */
#pragma once
#include "import/mitsuba/reader.h"

enum { MAX_ATTRIBUTES = 16 };

typedef struct {
    NameMap names;
    TextList values;
} Variables;

typedef struct {
    Reading *reading;
    const Variables *variables;
    const char *tag;
    Location where;
    bool camel_case; /* Its names are those of Mitsuba 0.x. */
    size_t count;
    const char *names[MAX_ATTRIBUTES];
    char *values[MAX_ATTRIBUTES]; /* The caller frees them. */
} Element;

void variables_define(Reading *reading, Variables *variables, const char *name, const char *value);

/* Takes Expat's list of names and values. */
void element_read_attributes(Element *element, const char **attributes);
/* NULL if absent. */
char *element_attribute(const Element *element, const char *name);
/* Empty, and an error, if absent. */
const char *element_required(const Element *element, const char *name);
Transform element_transform_step(const Element *element);
/* Adds an empty parameter to the parent, under today's form of its name. */
Parameter *element_parameter(const Element *element, Plugin *parent, const char *name, ValueKind kind);
/* Adds what an element such as <float> or <rgb> holds to the parent. */
void element_value(const Element *element, Plugin *parent);
