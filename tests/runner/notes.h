/* The comments by which a test program says what it should do. tests/programs/README.md describes them. */
#pragma once
#include "cli/script.h"

typedef struct {
    Span span;
    int value;        /* an expected value, or a diagnostic's code */
    const char *text; /* part of a trap's message */
} Note;
typedef VEC(Note) NoteList;

typedef struct {
    NoteList values, diagnostics, traps;
    bool expects_error;
    const Script *pads;
    const char *levels; /* such as "0s2" */
    int frames;
} Notes;

bool read_notes(Arena *arena, Diagnostics *diag, const Source *source, Notes *notes);
