/* From the typed tree to SSA. */
#pragma once
#include "lower/foreign.h"

typedef struct {
    OptimizeLevel level;
    bool debug;
    int vblank_reserve; /* cycles of VBlank that the tile queue must leave for the rest of the handler */
    Foreign *foreign;   /* linked code, or NULL */
} LowerOptions;

typedef enum { TRAP_INDEX, TRAP_ZERO_DIVISOR, TRAP_ASSERT, TRAP_CARRY, TRAP_HANDLE } TrapCause;

/* A check that --debug added. */
typedef struct {
    TrapCause cause;
    Span span;
} Trap;

typedef struct Lowering Lowering;

typedef struct {
    Module *module;
    int sprite_slots; /* OAM slots that something owns */
    VEC(Trap) traps;
    /* Two bytes of RAM, low first: 0 from the end of the reset code until a trap, then 1 + its index in `traps`. The
     * program then draws the message and stops. NULL when there are no traps; not placed if all are optimised out. */
    Object *trap_cell;
    Lowering *lowering;
} Lowered;

/* NULL after any error. May be run again on the same program, with other options. */
Lowered *lower_program(Arena *arena, Diagnostics *diag, Program *program, const LowerOptions *options);

/* "index out of range", and so on. */
const char *trap_message(TrapCause cause);

/* A byte's value is `constant` when `object` is NULL, and otherwise object[offset] & mask. An object that the back
 * end did not place is never written, and also holds `constant`. */
typedef struct {
    Object *object;
    int offset;
    uint8_t mask, constant;
} ByteLocation;

/* Where byte `packed_offset` of a global, absolute or constant variable lives. */
ByteLocation locate_byte(const Lowered *lowered, const Variable *variable, int packed_offset);
