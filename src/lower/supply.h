/* Between lowering and the providers, which give the runtime's `[supplied]` constants their contents and build its
 * generated `[intrinsic]` routines. Each is asked for by name, and only when code that is lowered needs it. */
#pragma once
#include "ir/builder.h"
#include "lower/lower.h"

/* An integer of one or two bytes. `high` is NULL for one byte. */
typedef struct {
    Value *low, *high;
} Scalar;

typedef struct SupplyState SupplyState;

/* One for each run of lower_program. */
typedef struct {
    Arena *arena;
    Diagnostics *diag;
    Program *program;
    const LowerOptions *options;
    Module *module;
    SupplyState *state; /* the providers' own */
    Lowering *lowering;
} Supply;

/* What the providers define */

/* Called first: allocates sprites and sets `state`. False after an error. */
bool supply_start(Supply *supply);
int supply_sprite_slots(const Supply *supply);
/* Handle number `element`, from 0, of Program.create_sites[site]. */
int supply_handle(const Supply *supply, int site, int element);

/* A scalar has `value`. A table has `count` elements of its outermost array, which may be 0 and may be more than it
 * declares, in `data` in the packed layout. */
typedef struct {
    int value;
    const uint8_t *data;
    int count;
    int lowest_address; /* as in Object */
} Supplied;

/* Asked once for each constant. False when no provider knows its name. */
bool supply_constant(Supply *supply, const Variable *constant, Supplied *supplied);

/* Emits one call of an intrinsic routine in place, at builder->block, and leaves builder->block where control goes
 * on. Parameters are scalar values, which may be constants. `result` is for a function. It may add blocks, and whole
 * functions too, whose `in_nmi` must be that of builder->function. False when no provider knows the name. */
bool supply_intrinsic(Supply *supply, Builder *builder, const Routine *routine, const Scalar *arguments,
                      Scalar *result);

/* What the providers may call */

/* Where byte `packed_offset` of a runtime variable or table lives. Each byte of an array's element has an object of
 * its own, indexed by element number: ask for a byte of element 0, then set the address's index. */
Address runtime_address(Supply *supply, const char *name, int packed_offset);
/* Calls a runtime routine whose parameters are all scalar values, from any function. */
Scalar runtime_call(Supply *supply, Builder *builder, const char *name, const Scalar *arguments);
