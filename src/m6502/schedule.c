/* Orders each block's steps: a value is computed when something demands it, so that it is still in A; carry chains
 * stay unbroken; and a counter moves on only after its other uses. Any order that respects dependences is correct,
 * because a carry that does not survive is then computed again or kept in a byte. */
#include "m6502/nodes.h"

enum { MAX_USERS_TRIED = 12, MAX_LOOK_AHEAD = 3, MAX_FOLLOWED = 64 };

typedef struct {
    Nodes nodes;
    Plan *plan;
    NodeList order;
    Node **last_access; /* by object id */
    Node *carry_owner;  /* the node whose carry is on its way, or NULL */
    int limit;          /* the position of the next barrier */
} Scheduler;

static void demand(Scheduler *s, Node *node);

static bool is_access(const Node *node) { return node->step.kind <= STEP_KILL && node->step.value->op >= OP_LOAD; }
static bool is_load(const Node *node) { return node->step.kind == STEP_COPY && is_access(node); }
static bool is_ordered(const Node *node) { return ir_is_access(node->step.value) && ir_is_ordered(node->step.value); }
static bool has_effect(const Node *node) { return is_access(node) && (!is_load(node) || is_ordered(node)); }

static bool conflict(const Scheduler *s, const Node *a, const Node *b) {
    if (a->step.kind == STEP_KILL || b->step.kind == STEP_KILL)
        return true;
    if (is_load(a) && is_load(b))
        return false;
    return may_overlap(variable_at(s->plan, is_load(a) ? a->step.operands[0] : a->step.result),
                       variable_at(s->plan, is_load(b) ? b->step.operands[0] : b->step.result));
}

/* An access that must come before this one and has not, or NULL. */
static Node *blocker_of(const Scheduler *s, const Node *node) {
    if (node->earlier_ordered && !node->earlier_ordered->is_done)
        return node->earlier_ordered;
    for (Node *earlier = node->earlier_access; earlier; earlier = earlier->earlier_access)
        if (conflict(s, earlier, node))
            return earlier;
    return NULL;
}

static void link_accesses(Scheduler *s) {
    Node *ordered = NULL;
    FOR_EACH (Node *, node, s->nodes.nodes) {
        if (!is_access(node) || node->step.value->object->kind == OBJECT_ROM)
            continue;
        Node **last = &s->last_access[node->step.value->object->id];
        if (*last && !(*last)->is_done) {
            node->earlier_access = *last;
            (*last)->later_access = node;
        }
        *last = node;
        if (is_ordered(node)) {
            node->earlier_ordered = ordered;
            ordered = node;
        }
    }
}

static void append(Scheduler *s, Node *node) {
    node->is_done = true;
    if (node->earlier_access)
        node->earlier_access->later_access = node->later_access;
    if (node->later_access)
        node->later_access->earlier_access = node->earlier_access;
    if (changes_carry(node->step.kind))
        s->carry_owner = node->carry_to ? node : NULL;
    PUSH(s->plan->arena, s->order, node);
}

static bool is_late(Scheduler *s, Node *node) {
    if (!node->lateness) {
        bool late = node->carry_from && is_late(s, node->carry_from);
        FOR_EACH (int, input, node->inputs)
            late = late || (node_of(&s->nodes, input) && is_late(s, node_of(&s->nodes, input)));
        node->lateness = late ? 1 : -1;
    }
    return node->lateness > 0;
}

/* Whether the node could go next, after no more than some loads. */
static bool is_ready(const Scheduler *s, const Node *node, int depth) {
    if (node->is_done || (node->is_busy && node->step.kind != STEP_STORE) || node->position >= s->limit ||
        blocker_of(s, node) || (node->carry_from && !node->carry_from->is_done))
        return false;
    FOR_EACH (int, variable, node->inputs) {
        const Node *input = node_of(&s->nodes, variable);
        if (input && !input->is_done && !(is_load(input) && depth && is_ready(s, input, depth - 1)))
            return false;
    }
    return true;
}

static void follow_with_stores(Scheduler *s, const Node *node) {
    for (int i = 0; i < MIN(node->users.count, MAX_USERS_TRIED); i++) {
        Node *user = node->users.items[i];
        if (user->step.kind == STEP_STORE && user->step.operands[0] == node->step.result &&
            is_ready(s, user, MAX_LOOK_AHEAD))
            demand(s, user);
    }
}

static bool steps_a_counter(const Node *node) {
    return node->step.kind == STEP_ADD && is_number(node->step.operands[1]) && !node->carry_from;
}

/* Computing this from a stored byte later costs less than keeping it until then. */
static bool can_wait(const Scheduler *s, const Node *node) {
    return node->step.kind <= STEP_XOR && is_number(node->step.operands[1]) && node->last_user >= s->limit;
}

/* Goes on with whatever can use the last result while that is in A. */
static void follow_result(Scheduler *s) {
    for (int round = 0; round < MAX_FOLLOWED && !s->carry_owner && s->order.count; round++) {
        const Node *last = LAST(s->order);
        bool is_stored = last->step.kind == STEP_STORE;
        if (is_stored)
            last = node_of(&s->nodes, last->step.operands[0]);
        Node *next = NULL;
        for (int i = 0; last && !next && i < MIN(last->users.count, MAX_USERS_TRIED); i++) {
            Node *user = last->users.items[i];
            if (!is_access(user) && is_ready(s, user, MAX_LOOK_AHEAD) && !is_late(s, user) &&
                !(is_stored && can_wait(s, user)))
                next = user;
        }
        if (!next)
            return;
        demand(s, next);
    }
}

/* Lets the old value of something that is updated die first, so that both can have one home. */
static void finish_old_value(Scheduler *s, const Node *update, int old) {
    int at = 0, tried = 0;
    const NodeList *all = node_of(&s->nodes, old) ? &node_of(&s->nodes, old)->users : &s->nodes.nodes;
    if (all->count > 8 * MAX_USERS_TRIED)
        at = all->count - 8 * MAX_USERS_TRIED;
    for (; at < all->count && tried < MAX_USERS_TRIED; at++) {
        Node *user = all->items[at];
        bool uses_it = false;
        FOR_EACH (int, input, user->inputs)
            uses_it |= input == old;
        if (!uses_it || user == update || (user->feeds_phi && steps_a_counter(user)) ||
            (steps_a_counter(user) && !update->feeds_phi))
            continue;
        tried++;
        if (is_ready(s, user, MAX_LOOK_AHEAD) && !is_late(s, user) &&
            !(s->carry_owner && changes_carry(user->step.kind)))
            demand(s, user);
    }
}

static void demand_blockers(Scheduler *s, const Node *node) {
    for (Node *blocker; (blocker = blocker_of(s, node));) {
        demand(s, blocker);
        if (is_load(blocker))
            follow_result(s);
    }
}

/* Does all that the node needs and that would change the carry. */
static void prepare_for_chain(Scheduler *s, Node *node, int depth) {
    demand_blockers(s, node);
    FOR_EACH (int, variable, node->inputs) {
        Node *input = node_of(&s->nodes, variable);
        if (!input || input->is_done)
            continue;
        if (changes_carry(input->step.kind) || !depth)
            demand(s, input);
        else
            prepare_for_chain(s, input, depth - 1);
    }
}

static void demand_inputs(Scheduler *s, const Node *node) {
    if (node->carry_from)
        demand(s, node->carry_from);
    demand_blockers(s, node);
    FOR_EACH (int, variable, node->inputs) {
        Node *input = node_of(&s->nodes, variable);
        if (input && !input->is_done && is_load(input))
            demand_inputs(s, input);
    }
    for (int loads = 0; loads < 2; loads++)
        FOR_EACH (int, variable, node->inputs) {
            Node *input = node_of(&s->nodes, variable);
            if (input && is_load(input) == loads)
                demand(s, input);
        }
}

static void demand_alone(Scheduler *s, Node *node) {
    if (node->is_done)
        return;
    bool was_busy = node->is_busy;
    node->is_busy = true;
    if (!was_busy && !is_access(node) && (node->feeds_phi || steps_a_counter(node)) &&
        node->step.operands[0] >= CONSTANT_COUNT)
        finish_old_value(s, node, node->step.operands[0]);
    demand_inputs(s, node);
    if (node->is_done)
        return;
    append(s, node);
    follow_with_stores(s, node);
}

/* A node may be demanded again while it waits for its inputs, when a heuristic has run ahead; it is then done there. */
static void demand(Scheduler *s, Node *node) {
    if (node->is_done)
        return;
    Node *first = node;
    while (first->carry_from)
        first = first->carry_from;
    if (first->carry_to && !first->chain_is_open) {
        first->chain_is_open = true;
        for (Node *link = first->carry_to; link && link->position < s->limit; link = link->carry_to)
            prepare_for_chain(s, link, MAX_LOOK_AHEAD);
        for (Node *link = first; link && link->position < s->limit; link = link->carry_to)
            demand_alone(s, link);
    }
    demand_alone(s, node);
}

static void pass_arguments_in_memory(Scheduler *s, const Value *call) {
    const Parameter *parameters = compiled_of(s->plan->machine, call->callee)->parameters;
    for (int i = 0; i < call->arg_count; i++) {
        if (!parameters[i].symbol)
            continue;
        if (node_of(&s->nodes, call->args[i]->id))
            demand(s, node_of(&s->nodes, call->args[i]->id));
        int number = add_variable(s->plan, VARIABLE_PLACE);
        Variable *place = variable_at(s->plan, number);
        place->symbol = parameters[i].symbol;
        place->offset = parameters[i].offset;
        place->in_zero_page = true;
        Node *store = NEW(s->plan->arena, Node);
        store->step = new_step(STEP_STORE, number, call->args[i]->id, NONE, call);
        append(s, store);
    }
}

/* Directly, or as the index of a load that is. */
static bool is_input_of(const Scheduler *s, const Node *user, const Node *node) {
    FOR_EACH (int, variable, user->inputs) {
        const Node *input = node_of(&s->nodes, variable);
        if (input == node ||
            (input && is_load(input) && is_load(node) && !is_load(user) && is_input_of(s, input, node)))
            return true;
    }
    return false;
}

/* 0 for the nodes that go first, and NONE for those that wait to be demanded. */
static int turn_of(Scheduler *s, Node *node, const Node *barrier) {
    if (!has_effect(node) && node->last_user <= barrier->position && node->depth < MAX_DEPTH)
        return NONE;
    if (is_late(s, node) || (!has_effect(node) && is_input_of(s, barrier, node)))
        return 2;
    return !has_effect(node) && steps_a_counter(node) && node->feeds_phi ? 1 : 0;
}

static void schedule_up_to(Scheduler *s, int first, int barrier_at) {
    Node **nodes = s->nodes.nodes.items, *barrier = nodes[barrier_at];
    s->limit = barrier->position;
    follow_result(s);
    for (int turn = 0; turn <= 2; turn++)
        for (int i = first; i < barrier_at; i++)
            if (!nodes[i]->is_done && turn_of(s, nodes[i], barrier) == turn) {
                demand(s, nodes[i]);
                if (!turn)
                    follow_result(s);
            }
    if (barrier->step.kind == STEP_CALL)
        pass_arguments_in_memory(s, barrier->step.value);
    for (Node *link = barrier->carry_from; link; link = link->carry_from)
        prepare_for_chain(s, link, MAX_LOOK_AHEAD);
    demand_inputs(s, barrier);
    /* A load whose user never came still must not cross the barrier. */
    for (int i = first; i < barrier_at; i++)
        if (is_access(nodes[i]))
            demand(s, nodes[i]);
    append(s, barrier);
}

static bool can_repeat_carry(const Node *user) {
    return user->carry && carry_step(user->carry).carry_in != CARRY_LINKED;
}

static void write_steps(Scheduler *s, StepBlock *block) {
    Plan *plan = s->plan;
    const Node *owner = NULL;
    FOR_EACH (Node *, node, s->order) {
        node->carry_is_lost = node->carry_from && node->carry_from != owner;
        if (changes_carry(node->step.kind))
            owner = node;
    }
    block->steps.items = NEW_ARRAY(plan->arena, Step, s->order.count + 1);
    block->steps.capacity = s->order.count + 1;
    FOR_EACH (Node *, node, s->order) {
        Step step = node->step;
        if (node->carry_is_lost) {
            Step again = new_step(STEP_SUB, NONE, node->carry_from->carry_byte, 1, step.value);
            again.carry_in = CARRY_SET;
            again.carry_out = CARRY_LINKED;
            PUSH(plan->arena, block->steps, can_repeat_carry(node) ? carry_step(node->carry) : again);
        }
        const Node *user = node->carry_to;
        bool keeps_byte = user && user->carry_is_lost && !can_repeat_carry(user);
        if (user)
            step.carry_out = keeps_byte || !user->carry_is_lost ? CARRY_LINKED : CARRY_UNKNOWN;
        PUSH(plan->arena, block->steps, step);
        if (keeps_byte) {
            node->carry_byte = add_variable(plan, VARIABLE_TEMPORARY);
            Step keep = new_step(STEP_GET_CARRY, node->carry_byte, NONE, NONE, step.value);
            keep.carry_in = CARRY_LINKED;
            PUSH(plan->arena, block->steps, keep);
        }
    }
}

static void schedule_block(Scheduler *s, StepBlock *block) {
    nodes_build(&s->nodes, block);
    link_accesses(s);
    s->order.count = 0;
    s->carry_owner = NULL;
    /* The carry chain of a test stands at the test's position, and must come before it. */
    NodeList *nodes = &s->nodes.nodes;
    for (int i = nodes->count - 1; LAST(*nodes)->step.kind < STEP_RETURN; i--)
        if (nodes->items[i]->step.kind >= STEP_RETURN) {
            Node *ending = nodes->items[i];
            nodes->items[i] = LAST(*nodes);
            LAST(*nodes) = ending;
        }
    for (Node *link = LAST(*nodes)->carry_from; link; link = link->carry_from)
        link->lateness = 1;
    int first = 0;
    FOR_EACH (Node *, node, *nodes)
        if (node->step.kind >= STEP_CALL) {
            schedule_up_to(s, first, node_at);
            first = node_at + 1;
        }
    write_steps(s, block);
}

static void add_variables(Plan *plan) {
    const Function *function = plan->function;
    plan->variables.capacity = CONSTANT_COUNT + 64 + (function->value_count - CONSTANT_COUNT) * 3 / 2;
    plan->variables.items = NEW_ARRAY(plan->arena, Variable, plan->variables.capacity);
    for (int id = 0; id < function->value_count; id++)
        add_variable(plan, id < CONSTANT_COUNT ? VARIABLE_CONSTANT : VARIABLE_TEMPORARY);
    for (int id = 0; id < CONSTANT_COUNT; id++)
        variable_at(plan, id)->offset = id;
    plan->parameters = NEW_ARRAY(plan->arena, int, function->param_count);
    for (int i = 0; i < function->param_count; i++)
        plan->parameters[i] = NONE;
    FOR_EACH (Block *, block, function->blocks)
        FOR_EACH_VALUE (value, block) {
            variable_at(plan, value->id)->range = value->range;
            if (value->op == OP_PARAM) {
                plan->parameters[value->number] = value->id;
                variable_at(plan, value->id)->is_parameter = true;
            }
        }
}

static void add_blocks(Plan *plan) {
    StepBlock *blocks = NEW_ARRAY(plan->arena, StepBlock, plan->function->blocks.count);
    FOR_EACH (Block *, source, plan->function->blocks) {
        StepBlock *block = &blocks[source->id];
        *block = (StepBlock){.id = source->id, .source = source, .loop = source->loop, .frequency = source->frequency};
        if (source->last->op == OP_BRANCH)
            block->chance = ir_edge_chance(source, 0);
        FOR_EACH (Block *, pred, source->preds)
            PUSH(plan->arena, block->preds, &blocks[pred->id]);
        FOR_EACH (Block *, succ, source->succs)
            PUSH(plan->arena, block->succs, &blocks[succ->id]);
        PUSH(plan->arena, plan->blocks, block);
    }
}

void schedule_steps(Plan *plan) {
    add_variables(plan);
    add_blocks(plan);
    Scheduler s = {.plan = plan, .last_access = NEW_ARRAY(plan->arena, Node *, plan->machine->module->objects.count)};
    nodes_begin(&s.nodes, plan);
    for (int id = plan->blocks.count - 1; id >= 0; id--)
        schedule_block(&s, plan->blocks.items[id]);
}
