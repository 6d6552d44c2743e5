/* The whole compiler as one call. It reads units and assets, but prints nothing, writes nothing and never exits. */
#pragma once
#include "lower/lower.h"
#include "output/output.h"

typedef struct {
    Settings flags;
    /* As in OptimizeOptions, and also called with "lower" before the first pass. A program that does not fit at first
     * is compiled again, and the calls then start over. May be NULL. */
    void (*after_pass)(void *context, Module *module, const char *name);
    void *context;
} CompileOptions;

typedef struct {
    Program *program;
    Lowered *lowered;
    Cartridge cartridge; /* what output.h makes the other files from */
    Bytes rom;           /* the iNES file */
} Build;

/* NULL after any error. Text in memory comes from source_new; units and assets are looked for beside its path. */
Build *compile(Arena *arena, Diagnostics *diag, const Source *source, const CompileOptions *options);

/* The CPU address of byte `packed_offset` of a global, or NO_ADDRESS when `location` says that it is a constant. */
int build_locate(const Build *build, const Variable *variable, int packed_offset, ByteLocation *location);
