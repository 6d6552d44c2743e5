/* Builds ROMs inside a cmocka test, which fails if a program does not compile. */
#pragma once
#include "cli/compile.h"
#include "console/console.h"

/* `level` is as after -O. Units and assets are looked for beside `path`. */
const Build *build_text(Arena *arena, const char *path, const char *text, const char *level);
const Build *build_file(Arena *arena, const char *path, const char *level);
/* An NTSC console, with noise in its memory unless `seed` is 0. */
Console *power_on(Arena *arena, const Build *build, uint32_t seed);
