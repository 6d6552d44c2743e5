#include "ir/builder.h"

#include "ir/fold.h"
#include "ir/range.h"

Value *build_const(const Builder *builder, int number) { return ir_const(builder->function->module, number); }

Value *build_value(Builder *builder, Op op, int arg_count) {
    Value *value = ir_new_value(builder->function, op, arg_count, builder->origin);
    ir_insert(builder->block, builder->before, value);
    return value;
}

static Value *known(const Builder *builder, Value *value) {
    if (!value)
        return NULL;
    value = ir_resolve(value);
    return range_is_const(value->range) ? build_const(builder, value->range.low) : value;
}

static Value *build_term(Builder *builder, Term term, Function *helper) {
    term = (Term){term.op, known(builder, term.a), known(builder, term.b), known(builder, term.c)};
    Value *value = fold_term(builder, &term);
    if (value)
        return value;
    value = build_value(builder, term.op, term.c ? 3 : term.b ? 2 : 1);
    value->args[0] = term.a;
    value->args[1] = term.b;
    value->args[2] = term.c;
    value->callee = helper;
    Range range = term_range(&term);
    value->range = range_is_empty(range) ? RANGE_ANY : range;
    return value;
}

Value *build_op(Builder *builder, Op op, Value *a, Value *b, Value *c) {
    return build_term(builder, (Term){op, a, b, c}, NULL);
}

Value *build_hard_op(Builder *builder, Op op, Value *a, Value *b, Function *helper) {
    return build_term(builder, (Term){op, a, b, NULL}, helper);
}

Value *build_add(Builder *builder, Value *a, Value *b) {
    return build_op(builder, OP_ADD, a, b, build_const(builder, 0));
}

Value *build_sub(Builder *builder, Value *a, Value *b) {
    return build_op(builder, OP_SUB, a, b, build_const(builder, 1));
}

Value *build_ge(Builder *builder, Value *a, Value *b) {
    return build_op(builder, OP_GE, a, b, build_const(builder, 1));
}

Value *build_not(Builder *builder, Value *truth) {
    return build_op(builder, OP_XOR, truth, build_const(builder, 1), NULL);
}

/* Moves constants into the offset, or a paged address's offset into its index. */
static Address normalise(Builder *builder, Address address) {
    address.index = known(builder, address.index);
    address.high = known(builder, address.high);
    if (address.high && ir_is_const(address.high)) {
        /* The two index bytes and the offset add up modulo 65536, so a high byte may stand for a negative number. */
        int sum = (address.offset + address.high->number * 256) & 0xFFFF;
        address.offset = sum > 0xFF00 ? sum - 0x10000 : sum;
        address.high = NULL;
    }
    if (address.high) {
        Value *index = address.index ? address.index : build_const(builder, 0);
        Value *low = build_const(builder, address.offset);
        address.index = build_add(builder, index, low);
        Value *carry = build_op(builder, OP_CARRY, index, low, build_const(builder, 0));
        address.high =
            build_op(builder, OP_ADD, address.high, build_const(builder, (address.offset & 0xFFFF) >> 8), carry);
        address.offset = 0;
    } else if (address.index && ir_is_const(address.index)) {
        address.offset += address.index->number;
        address.index = NULL;
    }
    return address;
}

static Value *build_access(Builder *builder, Address address, Value *stored) {
    Value *page = NULL;
    if (address.high) {
        page = build_value(builder, OP_PAGE, 1);
        page->args[0] = address.high;
        page->number = 1;
        page->object = address.object;
    }
    Value *access = build_value(builder, stored ? OP_STORE : OP_LOAD, 0);
    Value *parts[] = {stored, address.index, page};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            access->args[access->arg_count++] = parts[i];
    access->object = address.object;
    access->number = address.offset;
    return access;
}

Value *build_load(Builder *builder, Address address) {
    address = normalise(builder, address);
    Range range = RANGE_ANY;
    if (address.object->kind == OBJECT_ROM && address.object->data) {
        Range index = address.index ? address.index->range : (Range){0, 0, 0};
        range = range_of_rom(address.object, address.offset, index, address.high != NULL);
    }
    if (range_is_const(range))
        return build_const(builder, range.low);
    Value *load = build_access(builder, address, NULL);
    load->range = range;
    return load;
}

void build_store(Builder *builder, Address address, Value *value) {
    build_access(builder, normalise(builder, address), value);
}

Value *build_call(Builder *builder, Function *callee, Value *const *arguments) {
    Value *call = build_value(builder, OP_CALL, callee->param_count);
    call->callee = callee;
    for (int i = 0; i < callee->param_count; i++)
        call->args[i] = arguments[i];
    return call;
}

void build_jump(Builder *builder, Block *target) {
    build_value(builder, OP_JUMP, 0);
    ir_add_edge(builder->block, target);
    builder->block = NULL;
}

void build_branch(Builder *builder, Value *condition, Block *if_true, Block *if_false, int chance) {
    condition = ir_resolve(condition);
    if (condition->range.low || !condition->range.high || if_true == if_false) {
        build_jump(builder, condition->range.low ? if_true : if_false);
        return;
    }
    Value *branch = build_value(builder, OP_BRANCH, 1);
    branch->args[0] = condition;
    branch->number = chance;
    ir_add_edge(builder->block, if_true);
    ir_add_edge(builder->block, if_false);
    builder->block = NULL;
}

void build_switch(Builder *builder, Value *selector, Block *const *targets) {
    selector = ir_resolve(selector);
    Block *block = builder->block;
    uint8_t *cases = NEW_ARRAY(builder->function->module->arena, uint8_t, 256);
    for (int i = selector->range.low; i <= selector->range.high; i++) {
        if (ir_succ_index(block, targets[i]) < 0)
            ir_add_edge(block, targets[i]);
        cases[i] = ir_succ_index(block, targets[i]);
    }
    if (block->succs.count == 1) {
        build_value(builder, OP_JUMP, 0);
    } else {
        Value *value = build_value(builder, OP_SWITCH, 1);
        value->args[0] = selector;
        value->cases = cases;
    }
    builder->block = NULL;
}

void build_return(Builder *builder, Value *result) {
    build_value(builder, OP_RETURN, result != NULL)->args[0] = result;
    builder->block = NULL;
}
