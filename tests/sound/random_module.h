/* FamiTracker text with random contents. */
#pragma once
#include "base/vec.h"

typedef struct {
    uint32_t seed;
    int tracks;
    /* Effects by their letters, and: v a p h d for each kind of macro, m for their modes, r releases, c the volume
     * column, i changes of instrument within a note, s samples, t any tempo, l long macros, x a C00 that ends each
     * track, n Dn-FamiTracker's header. */
    const char *features;
} ModuleRecipe;

#define EVERY_FEATURE "01234ABDFGPQRSVvaphdmrcist"

const char *random_module(Arena *arena, ModuleRecipe recipe);
