/* Source text and places in it. LF, CRLF and a lone CR each end a line. */
#pragma once
#include "base/vec.h"

typedef struct {
    const char *path;
    const char *text; /* followed by a NUL; no byte-order mark */
    int size;
    bool is_runtime;
    IntList line_starts;
} Source;

/* A span with no source is no place at all. */
typedef struct {
    const Source *source;
    int offset, length;
} Span;

/* `text` is not copied, and text[size] must be NUL. */
Source *source_new(Arena *arena, const char *path, const char *text, int size);
/* Both count from 1; a column is a code point. */
int span_line(Span span);
int span_column(Span span);
/* The whole of a line, without its ending. */
Span source_line(const Source *source, int line);
