/* The parts of the pbrt-v4 importer. A file may use a material, a texture or an object before it defines it, so shapes
 * first get a Look, and the looks become materials at the end. */
#pragma once
#include "import/plugin/build.h"

typedef struct {
    Reading *reading;
    const char *at, *end;
    Location where;
} Lexer;

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_OPEN, TOKEN_CLOSE } TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; /* Not terminated. A string's is what lies between its quotes. */
    int length;
} Token;

/* After an error, the file has ended. */
Token lexer_next(Lexer *lexer);
TokenKind lexer_peek(Lexer *lexer);
/* The caller frees it. NULL after an error. */
char *lexer_string(Lexer *lexer);
/* They may be in brackets. */
void lexer_numbers(Lexer *lexer, double *numbers, size_t count);
/* Adds the parameter list that comes next. */
void lexer_parameters(Lexer *lexer, Plugin *plugin);

/* Each kind of thing has its own names. */
typedef enum { NAMED_MATERIAL, NAMED_MEDIUM, NAMED_FLOAT_TEXTURE, NAMED_COLOR_TEXTURE, NAMED_COUNT } Namespace;

/* What a shape is made of. Each may be NULL. The plugins for names have the name as their type. */
typedef struct {
    Plugin *material, *light, *inside, *outside;
} Surface;

typedef struct {
    Surface surface;
    float alpha;
    char *alpha_texture; /* Its name, or empty. */
    Location where;
    uint32_t pieces;   /* Of its first shape. */
    uint32_t material; /* What it became. */
} Look;

enum { FOR_SHAPE, FOR_LIGHT, FOR_MATERIAL, FOR_MEDIUM, FOR_TEXTURE, FOR_COUNT };

typedef struct {
    Transform transform; /* At the start of the exposure. */
    enum { MOVES_BOTH, MOVES_START, MOVES_END } active;
    bool reversed;
    Surface surface;
    Plugin *defaults[FOR_COUNT];
    uint32_t object;  /* The one being defined, or NONE. */
    const char *ends; /* The directive that ends this block. */
    Location began;
} GraphicsState;

typedef struct {
    Transform to_world;
    Plugin *name;
} LateInstance;

typedef struct {
    Reading reading;
    PluginList plugins; /* Owns them all. */
    NameMap names[NAMED_COUNT], coordinate_names, object_names;
    GraphicsState state;
    ARRAY(GraphicsState) saved;
    ARRAY(Transform) coordinates;
    bool in_world;

    Plugin *camera, *film, *filter, *sampler, *integrator; /* May be NULL. */
    Transform camera_to_world;
    Plugin *camera_medium; /* Its name. May be NULL. */
    bool ignores_media;

    ARRAY(Look) looks;
    PartList parts;
    ARRAY(Group) objects;
    ARRAY(LateInstance) late_instances;
    uint32_t disk_mesh, cylinder_mesh;
    unsigned depth;

    SceneSky sky;
    double sky_illuminance; /* What the image must give, if above 0. */
    Double3 uniform_sky;
} Pbrt;

/* Runs the directives of a file. */
void pbrt_parse(Pbrt *pbrt, const char *path);
/* NULL, and an error, if nothing has that name. */
Plugin *pbrt_named(Pbrt *pbrt, Namespace space, const char *name, Location where);

void pbrt_settings(Pbrt *pbrt);

/* A light's spectrum is scaled to luminance 1, unless it is RGB. */
Double3 pbrt_emission(Plugin *plugin, const char *name);
SceneInput pbrt_color(Pbrt *pbrt, Plugin *plugin, const char *name, Double3 fallback);
SceneInput pbrt_scalar(Pbrt *pbrt, Plugin *plugin, const char *name, float fallback);
/* For where the model has no texture. */
Double3 pbrt_constant(Pbrt *pbrt, Plugin *plugin, const char *name, Double3 fallback);
SceneInput pbrt_texture(Pbrt *pbrt, const char *name, Namespace space, Location where);
/* Fills in the image that a parameter names, with v = 0 at its bottom. False if it is missing. */
bool pbrt_image(Plugin *plugin, const char *name, SceneTexture *texture);
/* Call these once the images are loaded. */
void pbrt_choose_channels(Pbrt *pbrt, size_t first_texture);
void pbrt_finish_sky(Pbrt *pbrt);
/* False if pbrt has no spectrum of that name. */
bool pbrt_named_spectrum(const char *name, Double3 *rgb);

/* The index of a material for the look. A light of a given power needs the shape. */
uint32_t pbrt_material(Pbrt *pbrt, Look *look, const SceneInstance *shape);
void pbrt_area_light(Pbrt *pbrt, const Look *look, const SceneInstance *shape, SceneMaterial *material);
/* name may be NULL or empty, for clear air. */
SceneMedium pbrt_medium(Pbrt *pbrt, const Plugin *name);
void pbrt_light(Pbrt *pbrt, Plugin *light);

/* Sets the mesh, and adds to the transform. Returns how many pieces pbrt makes of it, or 0 for one a triangle. */
uint32_t pbrt_geometry(Pbrt *pbrt, Plugin *shape, SceneInstance *instance);
/* Gives a mesh without texture coordinates those that pbrt assumes. */
bool pbrt_default_uvs(SceneMesh *mesh, Error *error);
