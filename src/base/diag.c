#include "base/diag.h"

void diag_error(Diagnostics *diag, Span span, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    PUSH(diag->arena, diag->list, (Diagnostic){span, code, false, arena_vformat(diag->arena, format, arguments), NULL});
    va_end(arguments);
    diag->error_count++;
}

void diag_warning(Diagnostics *diag, Span span, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    PUSH(diag->arena, diag->list, (Diagnostic){span, code, true, arena_vformat(diag->arena, format, arguments), NULL});
    va_end(arguments);
}

void diag_fix(Diagnostics *diag, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    LAST(diag->list).fix = arena_vformat(diag->arena, format, arguments);
    va_end(arguments);
}
