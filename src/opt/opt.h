/* The optimiser. */
#pragma once
#include "base/settings.h"
#include "ir/ir.h"

typedef struct {
    OptimizeLevel level;
    /* Bytes of ROM that inlining, unrolling and tables may add, for OPTIMIZE_SPEED. */
    int rom_budget;
    /* Called with each pass's name once it has run, when the module is whole and valid. May be NULL. */
    void (*after_pass)(void *context, Module *module, const char *name);
    void *context;
} OptimizeOptions;

/* Leaves the module ready for selection: functions ordered, analysed and with their effects, frequencies and ranges
 * set, and no multiplication, division or sparse switch. */
void optimize(Module *module, const OptimizeOptions *options);
