/* C and assembly in a Pascal program, built by cc65, ca65 and ld65. The linked code is linked twice: first to learn
 * its size, so that the back end can place it like any table, and again at the addresses that it was given. */
#pragma once
#include "lower/foreign.h"
#include "m6502/image.h"

typedef struct Linker Linker;

/* Compiles the files that the program links. NULL when it links none, or after an error. */
Linker *link_start(Arena *arena, Diagnostics *diag, Program *program);
/* For LowerOptions. */
Foreign *link_foreign(Linker *linker);
/* Puts the linked code into the image, unless that is NULL, and removes the working files. */
void link_finish(Linker *linker, Image *image);

/* The C declarations of what is `public` or `external`; empty when nothing is. */
Text link_header(Arena *arena, const Program *program);
