/* Collects errors and warnings for the caller to show. Each folder names its own codes in its codes.h, and
 * docs/errors/ explains them. */
#pragma once
#include "base/source.h"

typedef struct {
    Span span;
    int code; /* 3008 for E3008, or for the warning W3008 */
    bool is_warning;
    const char *message; /* further lines may follow the first */
    const char *fix;
} Diagnostic;

typedef struct {
    Arena *arena;
    VEC(Diagnostic) list;
    int error_count;
} Diagnostics;

void diag_error(Diagnostics *diag, Span span, int code, const char *format, ...) PRINTF_LIKE(4);
void diag_warning(Diagnostics *diag, Span span, int code, const char *format, ...) PRINTF_LIKE(4);
/* Says how to fix the last error or warning. Every one gets a fix. */
void diag_fix(Diagnostics *diag, const char *format, ...) PRINTF_LIKE(2);
