/* Whole files and their paths. Functions that return int give 0 or an errno value. */
#pragma once
#include "base/vec.h"

/* A NUL follows the contents. EFBIG when the file is longer than `max_size`. */
int read_file(Arena *arena, const char *path, size_t max_size, Bytes *contents);
int make_parent_folders(Arena *arena, const char *path);

/* Absolute, with links resolved; `path` itself when it names nothing. */
const char *path_resolve(Arena *arena, const char *path);
/* `path` as seen from the folder that holds `file`. An absolute path is returned as it is. */
const char *path_beside(Arena *arena, const char *file, const char *path);
const char *path_base_name(const char *path);
/* The last extension with its dot, or the empty end of the path. */
const char *path_extension(const char *path);
const char *path_with_extension(Arena *arena, const char *path, const char *extension);
