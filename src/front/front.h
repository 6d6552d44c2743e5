/* From source text to the typed tree. */
#pragma once
#include "front/tree.h"

/* Reads the program, its units and its assets. `flags` override directives. NULL after any error. */
Program *read_program(Arena *arena, Diagnostics *diag, const Source *source, const Settings *flags);

/* A routine's statements. A runtime routine is checked the first time that it is asked for, which also fills in its
 * locals, so a build pays only for what it uses. A fault in the runtime is reported like any other error. */
const StmtList *routine_body(Program *program, Routine *routine);

/* Top-level names of the runtime, builtin or not, in any case. NULL when there is none. */
Routine *find_runtime_routine(const Program *program, const char *name);
Variable *find_runtime_variable(const Program *program, const char *name);

/* The value of a scalar constant or an enumeration's member at the top level of the program or a unit. */
bool find_constant(const Program *program, const char *name, int *value);
