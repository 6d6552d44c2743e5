/* Runs compiled code beside the evaluator's trace. Each function gives NULL, or the first difference in words. */
#pragma once
#include "cli/compile.h"
#include "evaluate.h"

/* How a difference in the picture starts. The IR interpreter cannot see one. */
#define PICTURE_DIFFERENCE "in the picture"

/* From random memory, with the NMI held back until the program waits. Compares ports, and globals and the picture at
 * each wait.
 */
const char *compare_rom(Arena *arena, const Trace *trace, const Build *build, uint32_t seed);
/* With NMIs at random instructions. The program then need not wait, so only ports are compared. */
const char *compare_interrupted_rom(Arena *arena, const Trace *trace, const Build *build, uint32_t seed);
/* In the IR interpreter, comparing ports and globals. It cannot run the program's own assembly. */
const char *compare_module(Arena *arena, const Trace *trace, const Module *module, const Lowered *lowered);
