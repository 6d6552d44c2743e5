/* What the files of this folder share. */
#pragma once
#include "link/link.h"

enum { MAX_FILE_BYTES = 16 << 20 };

/* A temporary folder in which cc65's tools run. */
typedef struct {
    Arena *arena;
    Diagnostics *diag;
    Span span; /* what asked for the link */
    const char *folder;
    StringList files;
} Workshop;

/* Each reports its own failure. */
bool workshop_open(Workshop *workshop);
void workshop_close(Workshop *workshop);
/* The path of a file in the folder, which is removed with it. */
const char *workshop_path(Workshop *workshop, const char *name);
bool workshop_write(Workshop *workshop, const char *name, const void *data, size_t size);
/* `arguments` ends with NULL. Gives what the tool printed, or NULL after reporting that it could not be started. */
const char *workshop_run(Workshop *workshop, const char *const *arguments, bool *succeeded);

/* Turns a .c, .s or .o file into the object file `name` in the workshop. `span` is what asked for it. */
bool build_object(Workshop *workshop, Span span, const char *path, const char *name);

/* A Pascal name as C knows it. */
const char *c_name(Arena *arena, const char *name);

/* Lists what crosses between the languages, and gives each argument a place. False after an error. */
bool describe_foreign(Arena *arena, Diagnostics *diag, const Program *program, Foreign *foreign, int *argument_bytes);
/* Appends the stubs, in the macros of runtime/link.s. Without an image, Pascal's addresses are made up. */
void write_stubs(Arena *arena, Text *text, const Foreign *foreign, int argument_bytes, const Image *image);
