/* Builds glTF files, with ' for " in their JSON. Each part that is added has the next index, as view and as accessor.
 */
#pragma once
#include "inspect.h"

enum { GL_U16 = 5123, GL_F32 = 5126 };

#define FLOATS(...) (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__})
#define SHORTS(...) (const uint16_t[]){__VA_ARGS__}, sizeof((const uint16_t[]){__VA_ARGS__})
#define ONE_NODE "'nodes':[{'mesh':0}],"
#define PRIMITIVE(members) "'meshes':[{'primitives':[{" members "}]}]"
#define TRIANGLE PRIMITIVE("'attributes':{'POSITION':0}")

/* Starts afresh, with accessor 0 as the corners (0,0,0), (1,0,0) and (0,1,0). */
void begin_gltf(void);
void add_part(const void *bytes, size_t size, const char *view_members, const char *accessor_members);
void add_accessor(const void *bytes, size_t size, const char *type, int component_type, size_t count);
/* Writes a.glb. `members` starts on line 2 of its JSON, the accessors are on the next line, and the views on the last.
 */
void write_glb(const char *members);
const Scene *import_glb(const char *members);
void expect_glb_refusal(const char *members, int line, const char *words);
