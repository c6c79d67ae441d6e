/* The writers of the single formats. The caller checks the stream for errors. */
#pragma once
#include "image/image.h"

#include <stdio.h>

/* A float image and its place in an EXR. */
typedef struct {
    const char *name;     /* "" for the colour. */
    const char *channels; /* One letter each, such as "RGB". */
    Image image;
} ImageLayer;

/* Takes 8 or 16 bits. */
bool png_encode(FILE *file, const Image *image, Error *error);
/* Takes floats, and leaves out alpha. */
bool pfm_encode(FILE *file, const Image *image, Error *error);
/* The layers have one size. */
bool exr_encode(FILE *file, const ImageLayer *layers, size_t count, Error *error);
