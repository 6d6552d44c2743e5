/* Appends instructions, folding constants and identities as it goes, and turns variables into SSA values. */
#pragma once
#include "ir/ir.h"

typedef struct {
    Function *function;
    Block *block;  /* NULL after a terminator */
    Value *before; /* NULL to append */
    const Origin *origin;
} Builder;

Value *build_const(const Builder *builder, int number);
/* A pure operation. Unused operands are NULL. The result may be a constant or an existing value. */
Value *build_op(Builder *builder, Op op, Value *a, Value *b, Value *c);
/* OP_MUL, OP_MUL_HIGH, OP_DIV or OP_MOD. */
Value *build_hard_op(Builder *builder, Op op, Value *a, Value *b, Function *helper);
Value *build_add(Builder *builder, Value *a, Value *b);
Value *build_sub(Builder *builder, Value *a, Value *b);
Value *build_ge(Builder *builder, Value *a, Value *b);
Value *build_not(Builder *builder, Value *truth);

/* object[offset + index + 256 * high]; `index` and `high` may be NULL. */
typedef struct {
    Object *object;
    int offset;
    Value *index, *high;
} Address;

Value *build_load(Builder *builder, Address address);
void build_store(Builder *builder, Address address, Value *value);
Value *build_call(Builder *builder, Function *callee, Value *const *arguments);
/* Any other instruction, for the caller to fill in. */
Value *build_value(Builder *builder, Op op, int arg_count);

void build_jump(Builder *builder, Block *target);
/* A constant condition gives a jump, and leaves the other block without this edge. */
void build_branch(Builder *builder, Value *condition, Block *if_true, Block *if_false, int chance);
/* `targets` has 256 entries. */
void build_switch(Builder *builder, Value *selector, Block *const *targets);
/* `result` is NULL when the function has none. */
void build_return(Builder *builder, Value *result);

/* Variables of one function, each a byte, numbered by the caller. A block is open, and may gain predecessors, from
 * variables_open to variables_seal; any other block must have all of its predecessors before a read reaches it. */
typedef struct Variables Variables;

Variables *variables_new(Arena *scratch, Function *function);
void variables_open(Variables *variables, Block *block);
void variables_seal(Variables *variables, Block *block);
void variables_write(Variables *variables, Block *block, int variable, Value *value);
/* Zero on paths with no write. May give a phi that is later replaced, so finish with ir_analyze. */
Value *variables_read(Variables *variables, Block *block, int variable);
