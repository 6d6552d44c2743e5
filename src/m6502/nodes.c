/* Turns a block's values into steps. An addition or shift and its carry become one step, comparisons fold into their
 * branches, and whatever is then unused is left out. */
#include "m6502/nodes.h"

#include <limits.h>

/* A carry is computed again, sooner than kept in a byte, up to this many links back. */
enum { MAX_REPEATED_LINKS = 4, MAX_SIBLING_SEARCH = 16 };

static Node *node_for(Nodes *nodes, const Value *value);

static void add_input(Nodes *nodes, Node *node, int variable) {
    if (variable < CONSTANT_COUNT)
        return;
    if (variable < nodes->plan->function->value_count)
        nodes->is_needed[variable] = true;
    PUSH(nodes->plan->arena, node->inputs, variable);
}

static Node *add_node(Nodes *nodes, Step step, int position) {
    Plan *plan = nodes->plan;
    Node *node = NEW(plan->arena, Node);
    node->step = step;
    node->position = position;
    node->carry_byte = NONE;
    /* Operand 0 comes last, so that it is the one left in A. */
    int uses[MAX_STEP_USES];
    for (int i = step_uses(plan, &step, uses) - 1; i >= 0; i--)
        if (variable_at(plan, uses[i])->kind == VARIABLE_TEMPORARY)
            add_input(nodes, node, uses[i]);
    while (nodes->by_value.count <= step.result)
        PUSH(plan->arena, nodes->by_value, NULL);
    if (step.result != NONE)
        nodes->by_value.items[step.result] = node;
    PUSH(plan->arena, nodes->nodes, node);
    return node;
}

static bool is_low_bit(const Value *value) { return value->op == OP_AND && ir_is(value->args[1], 1); }
static bool is_carry(const Value *value) { return value->op == OP_GE || value->op == OP_CARRY || is_low_bit(value); }
static Carry constant_carry(const Value *carry) { return carry->number ? CARRY_SET : CARRY_CLEAR; }

Step carry_step(const Value *carry) {
    Step step = new_step(STEP_ROR, NONE, carry->args[0]->id, NONE, carry);
    step.carry_in = CARRY_CLEAR;
    if (!is_low_bit(carry)) {
        step.kind = carry->op == OP_GE ? STEP_SUB : STEP_ADD;
        step.operands[1] = carry->args[1]->id;
        step.carry_in = ir_is_const(carry->args[2]) ? constant_carry(carry->args[2]) : CARRY_LINKED;
    }
    step.carry_out = CARRY_LINKED;
    return step;
}

static Step byte_to_carry(int variable, const Value *value) {
    Step step = new_step(STEP_SUB, NONE, variable, 1, value);
    step.carry_in = CARRY_SET;
    return step;
}

/* The bound, when the value tests whether its first argument is at least a constant; otherwise NONE. */
static int tested_bound(const Value *value) {
    if (value->op == OP_GE && ir_is_const(value->args[1]) && ir_is(value->args[2], 1))
        return value->args[1]->number;
    if (value->op == OP_EQ && ir_is(value->args[1], 255))
        return 255;
    return NONE;
}

static bool leaves_carry(const Value *sum, const Value *carry) {
    Value *const *mine = sum->args, *const *its = carry->args;
    int bound = tested_bound(carry);
    if (sum->op == OP_ROL || sum->op == OP_ROR)
        return mine[0] == its[0] && (sum->op == OP_ROL ? bound == 128 : is_low_bit(carry));
    if (sum->op == OP_ADD && bound != NONE)
        return mine[0] == its[0] && ir_is_const(mine[1]) && ir_is_const(mine[2]) &&
               mine[1]->number + mine[2]->number + bound == 256;
    if (carry->op != (sum->op == OP_ADD ? OP_CARRY : OP_GE) || mine[2] != its[2])
        return false;
    return (mine[0] == its[0] && mine[1] == its[1]) || (sum->op == OP_ADD && mine[0] == its[1] && mine[1] == its[0]);
}

/* A node of this block that leaves the carry anyway, and cannot depend on `user`. */
static Node *find_sibling(Nodes *nodes, const Node *user, const Value *carry) {
    for (int side = 0; side < 1 + (carry->op == OP_CARRY); side++) {
        const Value *sum = nodes->sums[carry->args[side]->id];
        for (int i = 0; sum && i < MAX_SIBLING_SEARCH; i++, sum = nodes->next_sum[sum->id]) {
            bool is_shift = sum->op == OP_ROL || sum->op == OP_ROR;
            if (!leaves_carry(sum, carry) || sum == user->step.value ||
                (is_shift && sum->id >= user->position && !ir_is_const(sum->args[1])))
                continue;
            Node *node = node_for(nodes, sum);
            if (!node->carry_to)
                return node;
        }
    }
    return NULL;
}

static void link_nodes(Node *from, Node *to, const Value *carry) {
    from->carry_to = to;
    to->carry_from = from;
    to->carry = carry;
    to->step.carry_in = CARRY_LINKED;
}

static bool is_worth_repeating(const Nodes *nodes, const Value *value) {
    return nodes->block->source->frequency <= 2 * value->block->frequency;
}

static void link_carry(Nodes *nodes, Node *user, const Value *carry, int links);

static void compute_carry(Nodes *nodes, Node *user, const Value *carry, int links) {
    Node *from = find_sibling(nodes, user, carry);
    if (!from) {
        from = add_node(nodes, carry_step(carry), user->position);
        if (from->step.carry_in == CARRY_LINKED)
            link_carry(nodes, from, carry->args[2], links + 1);
    }
    link_nodes(from, user, carry);
}

static void link_carry(Nodes *nodes, Node *user, const Value *carry, int links) {
    Node *from = NULL;
    if (ir_is_const(carry))
        user->step.carry_in = constant_carry(carry);
    else if (is_carry(carry) && links < MAX_REPEATED_LINKS && is_worth_repeating(nodes, carry))
        compute_carry(nodes, user, carry, links);
    else if (carry->op == OP_EQ && (from = find_sibling(nodes, user, carry)))
        link_nodes(from, user, NULL);
    else
        link_nodes(add_node(nodes, byte_to_carry(carry->id, user->step.value), user->position), user, NULL);
}

static int new_place(Plan *plan, const Value *access) {
    int number = add_variable(plan, VARIABLE_PLACE);
    Variable *place = variable_at(plan, number);
    const Value *index = ir_index(access), *page = ir_page(access);
    place->symbol = object_symbol(plan->machine, access->object);
    place->in_zero_page = plan->machine->in_zero_page[access->object->id];
    place->offset = access->number;
    if (page) {
        Variable *pointer = variable_at(plan, page->id);
        assert(!ir_is_const(page) && (!pointer->points_to || pointer->points_to == access->object));
        pointer->points_to = access->object;
        place->page = page->id;
    }
    if (index && ir_is_const(index) && !page) {
        place->offset += index->number;
    } else if (index) {
        int first = page ? 0 : MAX(index->range.low, -access->number);
        int last = page ? 255 : MIN(index->range.high, access->object->size - 1 - access->number);
        place->index = index->id;
        place->first_index = first <= last ? first : 0;
        place->last_index = first <= last ? last : 255;
        variable_at(plan, index->id)->is_index = true;
    }
    return number;
}

/* Defines `result` as 1 when the two sides of an OP_EQ differ. */
static Node *add_difference(Nodes *nodes, const Value *equal, int result, int position) {
    int bits = equal->args[0]->id;
    if (!ir_is(equal->args[1], 0)) {
        bits = add_variable(nodes->plan, VARIABLE_TEMPORARY);
        add_node(nodes, new_step(STEP_XOR, bits, equal->args[0]->id, equal->args[1]->id, equal), position);
    }
    Node *compare = add_node(nodes, byte_to_carry(bits, equal), position);
    Node *node = add_node(nodes, new_step(STEP_GET_CARRY, result, NONE, NONE, equal), position);
    link_nodes(compare, node, NULL);
    return node;
}

static Node *add_page(Nodes *nodes, const Value *page) {
    const Value *high = page->args[0];
    if (ir_is_const(high) && page->number > 0) {
        int byte = new_address_byte(nodes->plan, page->object, high->number * PAGE_BYTES, PART_HIGH);
        return add_node(nodes, new_step(STEP_COPY, page->id, byte, NONE, page), page->id);
    }
    int byte = new_address_byte(nodes->plan, page->object, 0, PART_HIGH);
    Step step = new_step(page->number > 0 ? STEP_ADD : STEP_SUB, page->id, high->id, byte, page);
    step.carry_in = page->number > 0 ? CARRY_CLEAR : CARRY_SET;
    return add_node(nodes, step, page->id);
}

/* The pointer's high byte is the value's home, and is computed after its low byte has been stored. */
static Node *add_pointer(Nodes *nodes, const Value *value) {
    Plan *plan = nodes->plan;
    const Value *low = value->args[0], *high = value->args[1];
    int id = value->id, offset = value->number + (ir_is_const(low) ? low->number : 0) +
                                 (ir_is_const(high) ? high->number * PAGE_BYTES : 0);
    int low_byte = new_address_byte(plan, value->object, offset, PART_LOW);
    int high_byte = new_address_byte(plan, value->object, offset, PART_HIGH);
    Step top = ir_is_const(high) ? new_step(STEP_ADD, id, high_byte, 0, value)
                                 : new_step(STEP_ADD, id, high->id, high_byte, value);
    Node *sum = NULL;
    if (!ir_is_const(low)) {
        sum = add_node(nodes, new_step(STEP_ADD, add_variable(plan, VARIABLE_TEMPORARY), low->id, low_byte, value), id);
        sum->step.carry_in = CARRY_CLEAR;
    } else if (ir_is_const(high)) {
        top = new_step(STEP_COPY, id, high_byte, NONE, value);
    } else {
        top.carry_in = CARRY_CLEAR;
    }
    int place = add_pointer_home(plan, id);
    add_node(nodes, new_step(STEP_STORE, place, sum ? sum->step.result : low_byte, NONE, value), id);
    Node *node = add_node(nodes, top, id);
    add_input(nodes, node, place);
    if (sum)
        link_nodes(sum, node, NULL);
    return node;
}

static Node *add_call(Nodes *nodes, const Value *call) {
    const Parameter *parameters = compiled_of(nodes->plan->machine, call->callee)->parameters;
    Step step = new_step(STEP_CALL, call->callee->has_result ? call->id : NONE, NONE, NONE, call);
    for (int i = 0; i < call->arg_count; i++)
        if (parameters[i].reg != NONE)
            step.operands[parameters[i].reg] = call->args[i]->id;
    Node *node = add_node(nodes, step, call->id);
    for (int i = 0; i < call->arg_count; i++)
        if (parameters[i].symbol)
            add_input(nodes, node, call->args[i]->id);
    return node;
}

static void swap_successors(StepBlock *block) {
    StepBlock *first = block->succs.items[0];
    block->succs.items[0] = block->succs.items[1];
    block->succs.items[1] = first;
    block->chance = 1 - block->chance;
}

static const Value *peel_negations(StepBlock *block, const Value *condition) {
    for (;; condition = condition->args[0]) {
        bool negates = (condition->op == OP_EQ && ir_is(condition->args[1], 0)) ||
                       (condition->op == OP_XOR && ir_is(condition->args[1], 1) && condition->args[0]->range.high <= 1);
        if (negates)
            swap_successors(block);
        else if (tested_bound(condition) != 1)
            return condition;
    }
}

static Step comparison_test(StepBlock *block, const Value *compare, const Value *branch) {
    int a = compare->args[0]->id, b = compare->args[1]->id;
    if (is_number(a) && a < 255) {
        int bound = a + 1;
        a = b;
        b = bound;
        swap_successors(block);
    }
    if (b == 1 || b == 128)
        return new_step(b == 1 ? STEP_IF_NONZERO : STEP_IF_NEGATIVE, NONE, a, NONE, branch);
    return new_step(STEP_IF_AT_LEAST, NONE, a, b, branch);
}

static Node *add_branch(Nodes *nodes, const Value *branch) {
    const Value *condition = peel_negations(nodes->block, branch->args[0]);
    Step step = new_step(STEP_IF_NONZERO, NONE, condition->id, NONE, branch);
    bool is_near = !ir_is_const(condition) && is_worth_repeating(nodes, condition);
    int bound = tested_bound(condition);
    if (condition->op == OP_EQ && is_near) {
        step = new_step(STEP_IF_EQUAL, NONE, condition->args[0]->id, condition->args[1]->id, branch);
        step.never_above = condition->args[0]->range.high <= condition->args[1]->range.low;
    } else if (condition->op == OP_SIGN || (condition->op == OP_AND && ir_is(condition->args[1], 128))) {
        step = new_step(STEP_IF_NEGATIVE, NONE, condition->args[0]->id, NONE, branch);
    } else if (is_carry(condition) && (is_near || bound == 128)) {
        Node probe = {.step = step, .position = branch->id};
        bool has_sibling = bound != 255 && find_sibling(nodes, &probe, condition);
        if (!has_sibling && condition->op == OP_GE && ir_is(condition->args[2], 1)) {
            step = comparison_test(nodes->block, condition, branch);
        } else if (has_sibling || !is_low_bit(condition)) {
            Node *node = add_node(nodes, new_step(STEP_IF_CARRY, NONE, NONE, NONE, branch), branch->id);
            compute_carry(nodes, node, condition, 0);
            return node;
        }
    }
    return add_node(nodes, step, branch->id);
}

static Node *add_plain(Nodes *nodes, StepKind kind, const Value *value, int operand_count) {
    int a = operand_count > 0 ? value->args[0]->id : NONE, b = operand_count > 1 ? value->args[1]->id : NONE;
    bool commutes = kind == STEP_ADD || (kind >= STEP_AND && kind <= STEP_XOR);
    bool swaps = commutes && is_number(a);
    int result = ir_is_pure(value->op) ? value->id : NONE;
    return add_node(nodes, new_step(kind, result, swaps ? b : a, swaps ? a : b, value), value->id);
}

static Node *add_with_carry(Nodes *nodes, StepKind kind, const Value *value) {
    Node *node = add_plain(nodes, kind, value, value->arg_count - 1);
    if (kind <= STEP_SUB && value->carry_out >= 0)
        node->step.carry_out = value->carry_out;
    else if (kind >= STEP_ROL && !(value->args[0]->range.ones & (kind == STEP_ROL ? 128 : 1)))
        node->step.carry_out = CARRY_CLEAR;
    link_carry(nodes, node, value->args[value->arg_count - 1], 0);
    return node;
}

static Node *node_for(Nodes *nodes, const Value *value) {
    Plan *plan = nodes->plan;
    int id = value->id;
    if (node_of(nodes, id))
        return node_of(nodes, id);
    switch (value->op) {
    case OP_ADD: return add_with_carry(nodes, STEP_ADD, value);
    case OP_SUB: return add_with_carry(nodes, STEP_SUB, value);
    case OP_ROL: return add_with_carry(nodes, STEP_ROL, value);
    case OP_ROR: return add_with_carry(nodes, STEP_ROR, value);
    case OP_CARRY:
    case OP_GE: {
        Node *node = add_plain(nodes, STEP_GET_CARRY, value, 0);
        compute_carry(nodes, node, value, 0);
        return node;
    }
    case OP_EQ: {
        int differ = add_variable(plan, VARIABLE_TEMPORARY);
        add_difference(nodes, value, differ, id);
        return add_node(nodes, new_step(STEP_XOR, id, differ, 1, value), id);
    }
    case OP_XOR:
        if (value->args[0]->op == OP_EQ && ir_is(value->args[1], 1))
            return add_difference(nodes, value->args[0], id, id);
        return add_plain(nodes, STEP_XOR, value, 2);
    case OP_AND: return add_plain(nodes, STEP_AND, value, 2);
    case OP_OR: return add_plain(nodes, STEP_OR, value, 2);
    case OP_SIGN: return add_plain(nodes, STEP_SIGN, value, 1);
    case OP_PAGE: return add_page(nodes, value);
    case OP_POINTER: return add_pointer(nodes, value);
    case OP_LOAD: return add_node(nodes, new_step(STEP_COPY, id, new_place(plan, value), NONE, value), id);
    case OP_STORE:
        return add_node(nodes, new_step(STEP_STORE, new_place(plan, value), value->args[0]->id, NONE, value), id);
    case OP_FORGET: return add_plain(nodes, STEP_KILL, value, 0);
    case OP_CALL: return add_call(nodes, value);
    case OP_ASM: return add_plain(nodes, STEP_ASM, value, 0);
    case OP_SYNC: return add_plain(nodes, STEP_SYNC, value, 0);
    case OP_JUMP: return add_plain(nodes, STEP_JUMP, value, 0);
    case OP_BRANCH: return add_branch(nodes, value);
    case OP_SWITCH:
        if (value->block->succs.count == 1)
            return add_plain(nodes, STEP_JUMP, value, 0);
        variable_at(plan, value->args[0]->id)->is_index = true;
        return add_plain(nodes, STEP_SWITCH, value, 1);
    case OP_RETURN: return add_plain(nodes, STEP_RETURN, value, value->arg_count);
    case OP_HALT: return add_plain(nodes, STEP_HALT, value, 0);
    case OP_CONST:
    case OP_PARAM:
    case OP_PHI:
    case OP_BOUND: return NULL;
    case OP_MUL:
    case OP_MUL_HIGH:
    case OP_DIV:
    case OP_MOD: break;
    }
    UNREACHABLE();
}

void nodes_begin(Nodes *nodes, Plan *plan) {
    int count = plan->function->value_count;
    *nodes = (Nodes){.plan = plan,
                     .is_needed = NEW_ARRAY(plan->arena, bool, count),
                     .feeds_phi = NEW_ARRAY(plan->arena, bool, count),
                     .use_counts = ir_count_uses(plan->function, plan->arena),
                     .sums = NEW_ARRAY(plan->arena, const Value *, count),
                     .next_sum = NEW_ARRAY(plan->arena, const Value *, count)};
    FOR_EACH (Block *, block, plan->function->blocks)
        FOR_EACH_PHI (phi, block)
            for (int i = 0; i < phi->arg_count; i++)
                nodes->is_needed[phi->args[i]->id] = nodes->feeds_phi[phi->args[i]->id] = true;
}

static bool is_sum(const Value *value) {
    return value->op == OP_ADD || value->op == OP_SUB || value->op == OP_ROL || value->op == OP_ROR;
}

/* Insertion sort, since the nodes were made in nearly the reverse order. */
static void sort_nodes(NodeList *list) {
    Node **items = list->items;
    for (int i = 0, j = list->count - 1; i < j; i++, j--) {
        Node *first = items[i];
        items[i] = items[j];
        items[j] = first;
    }
    for (int i = 1; i < list->count; i++) {
        Node *node = items[i];
        int at = i;
        for (; at && items[at - 1]->position > node->position; at--)
            items[at] = items[at - 1];
        items[at] = node;
    }
}

static void find_users(Nodes *nodes) {
    FOR_EACH (Node *, user, nodes->nodes) {
        if (user->carry_from)
            user->depth = user->carry_from->depth % MAX_DEPTH + 1;
        FOR_EACH (int, input, user->inputs) {
            Node *node = node_of(nodes, input);
            if (node) {
                PUSH(nodes->plan->arena, node->users, user);
                node->last_user = MAX(node->last_user, user->position);
                user->depth = MAX(user->depth, node->depth % MAX_DEPTH + 1);
            }
        }
    }
}

void nodes_build(Nodes *nodes, StepBlock *block) {
    FOR_EACH (Node *, node, nodes->nodes)
        if (node->step.result != NONE)
            nodes->by_value.items[node->step.result] = NULL;
    nodes->nodes.count = 0;
    nodes->block = block;
    IntList escaping = {0};
    FOR_EACH_VALUE (value, block->source) {
        if (nodes->is_needed[value->id])
            PUSH(nodes->plan->arena, escaping, value->id);
        if (is_sum(value) && nodes->use_counts[value->id]) {
            nodes->next_sum[value->id] = nodes->sums[value->args[0]->id];
            nodes->sums[value->args[0]->id] = value;
        }
    }
    FOR_EACH_VALUE_BACKWARD (value, block->source)
        if (nodes->is_needed[value->id] || value->op >= OP_STORE || (value->op == OP_LOAD && ir_is_ordered(value)))
            node_for(nodes, value);
    FOR_EACH_VALUE (value, block->source)
        if (is_sum(value))
            nodes->sums[value->args[0]->id] = NULL;
    FOR_EACH (int, id, escaping)
        if (node_of(nodes, id)) {
            node_of(nodes, id)->last_user = INT_MAX;
            node_of(nodes, id)->feeds_phi = nodes->feeds_phi[id];
        }
    sort_nodes(&nodes->nodes);
    find_users(nodes);
}
