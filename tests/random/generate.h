/* Random programs. One statement or declaration to a line, indented by nesting, which the shrinker relies on. */
#pragma once
#include "base/vec.h"

/* The name of a VBlank callback that cannot change what the rest of the program does, whenever it runs. */
#define ISOLATED_CALLBACK "Aside"

/* The text may start with a unit called Parts; the program then starts at the line that begins with "program". */
const char *generate_program(Arena *arena, uint64_t seed);
