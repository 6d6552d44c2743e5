/* Shared by the files that build a group's routines. */
#pragma once
#include "lower/supply_state.h"

enum { OAM_Y, OAM_TILE, OAM_ATTRIBUTES, OAM_X };
enum { MOST_PARAMETERS = 6 };

typedef struct {
    Supply *supply;
    const Drawing *drawing;
    Group *group;
    Span span; /* of the intrinsic's declaration */
    Builder builder;
    Value *slot; /* the offset in OAM of the first component */
} Painter;

static inline Block *new_block(const Builder *builder) { return ir_new_block(builder->function); }

/* metasprite_code.c */

/* Points the painter's builder at a new routine of its group. */
Function *begin_routine(Painter *painter, const char *job, Value **parameters, int count);
/* Goes to targets[selector - first], or to `otherwise`. With no `otherwise`, the selector is always in range. */
void build_dispatch(Builder *builder, Value *selector, int first, const BlockList *targets, Block *otherwise);
void store_field(Painter *painter, int component, int field, Value *value);

/* metasprite_positions.c */

/* The body of MoveGroup. */
void build_move(Painter *painter, Value *const *parameters);
/* Writes the positions and goes on to `placed`, or writes none and goes to `clipped`. */
void stamp_positions(Painter *painter, Value *shape, Value *x, Value *y, Block *placed, Block *clipped);
