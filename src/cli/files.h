/* The files that a command reads and writes, with failures reported as diagnostics. */
#pragma once
#include "cli/compile.h"

typedef struct {
    const char *path;
    const void *data;
    size_t size;
} OutputFile;
typedef VEC(OutputFile) OutputFiles;

/* NULL after an error. */
Source *read_source(Arena *arena, Diagnostics *diag, const char *path);
/* The program, its units and its assets. */
StringList build_inputs(Arena *arena, const Build *build);

/* Writes all of the files or none, and makes their folders. None may be one of `inputs`. Each is first written whole
 * under another name, so neither a failure nor a signal damages an older file. */
bool write_files(Diagnostics *diag, const OutputFiles *files, const StringList *inputs);
bool write_one_file(Diagnostics *diag, OutputFile file, const StringList *inputs);

bool is_file(const char *path);
bool is_folder(const char *path);
/* A device or a pipe, such as /dev/null. */
bool is_stream(const char *path);
/* Adds the files under `folder` that have the extension, sorted, leaving out hidden ones. */
void find_files(Arena *arena, const char *folder, const char *extension, StringList *found);
