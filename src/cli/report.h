/* Diagnostics as people and editors read them, sorted by place. */
#pragma once
#include <stdio.h>

#include "base/diag.h"

Text format_diagnostics(const Diagnostics *diag, bool in_colour);
/* An array with one object for each. */
Text format_diagnostics_as_json(const Diagnostics *diag);
/* In colour on a terminal. Empties `diag`. */
void print_diagnostics(Diagnostics *diag, FILE *stream);
/* Appends text from a user's file, with the control characters that a terminal would obey made harmless. */
void append_printable(Arena *arena, Text *text, const char *bytes, int size);
