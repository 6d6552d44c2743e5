/* The files under runtime/, docs/errors/ and templates/, built into the binary. */
#pragma once
#include <stddef.h>

typedef struct {
    const char *path; /* from the project's root */
    const char *text; /* followed by a NUL */
    size_t size;
} EmbeddedFile;

/* Sorted by path; the last entry's path is NULL. */
extern const EmbeddedFile embedded_files[];
