/* From addresses in ROM back to the source. */
#pragma once
#include "m6502/image.h"

typedef struct {
    const Origin *origin; /* NULL where there is no instruction */
    int routine;          /* its index in Image.routines */
    bool starts_routine;
} CodePlace;

/* By address less PRG_START. An instruction that the compiler added counts as the one before it. */
const CodePlace *map_code(Arena *arena, const Image *image);
/* The innermost of an origin and the calls around it that is in the user's own text, or NULL. */
const Origin *user_origin(const Origin *origin);
