/* The assets that random programs name. Each is made from its number, so a program's text is all there is to keep. */
#pragma once
#include "base/vec.h"

enum { ART_COUNT = 600, ART_ANIMATIONS = 3 };

/* Asset "artN", in artN.json, has the animations a, b and c. */
int art_frame_count(int number, int animation);
/* Writes each file that the text's directives name into the folder of `path`. */
void save_art(Arena *arena, const char *text, const char *path);
/* Ends the process if it fails. */
void save_file(Arena *arena, const char *path, const void *bytes, size_t size);
