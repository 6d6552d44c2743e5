/* When a program can call each builtin. The runtime asks with `[supplied, calls(WHEN, NAME, ...)]`. */
#pragma once
#include "front/tree.h"

/* WHEN is one of these in lower case; or `late`, any time after nes.run; `ever`; or `named`, even in dead code. */
typedef enum {
    WHEN_EARLY = 1,   /* before nes.run */
    WHEN_OPENING = 2, /* before nes.run, in the main block's own text */
    WHEN_FREE = 4,    /* from the main block after nes.run, where an NMI publishes whatever it finds */
    WHEN_UPDATE = 8,
    WHEN_VBLANK = 16,
} When;

typedef struct {
    const Program *program;
    uint8_t *routine_times; /* a set of When, by routine id */
    /* The NAME `hardware`: assembly, linked code, or a variable placed on a PPU register. */
    uint8_t hardware_times;
} Usage;

Usage find_usage(Arena *arena, const Program *program);
bool usage_calls(const Usage *usage, const char *when, const char *builtin);
/* The public runtime routine of this name, which must exist. */
const Routine *find_builtin(const Program *program, const char *name);
