/* The optimiser. */
#pragma once
#include "base/settings.h"
#include "ir/ir.h"

typedef struct {
    OptimizeLevel level;
    /* Bytes of ROM that inlining, unrolling and tables may add, for OPTIMIZE_SPEED. */
    int rom_budget;
    int rom_size; /* the budget shrinks to what the program seems to leave of this */
    /* Called with each pass's name once it has run, when the module is whole and valid. May be NULL. */
    void (*after_pass)(void *context, Module *module, const char *name);
    void *context;
} OptimizeOptions;

/* Leaves the module ready for selection: functions ordered, analysed and with their effects, frequencies and ranges
 * set, and no multiplication, division or sparse switch. Returns how much of the budget it spent. */
int optimize(Module *module, const OptimizeOptions *options);
