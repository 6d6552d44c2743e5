/* Leaves SSA. Variables that copies, phis or in-place updates join are merged, busiest first, wherever they never hold
 * different things at once; what is left of each phi becomes copies on its edges. */
#include "ir/range.h"
#include "m6502/plan.h"

enum { RECENT_STEPS = 6 };

typedef struct {
    int a, b, order;
    float weight;
} Affinity;

typedef struct {
    int to, from;
} Copy;
typedef VEC(Copy) Copies;

typedef struct {
    Plan *plan;
    int *leaders;
    VEC(Affinity) affinities;
    Segments merged;
} Merger;

static int leader_of(const Merger *m, int variable) {
    while (variable != NONE && m->leaders[variable] != variable)
        variable = m->leaders[variable] = m->leaders[m->leaders[variable]];
    return variable;
}

static bool can_share_home(const Plan *plan, int variable) {
    const Variable *own = variable_at(plan, MAX(variable, 0));
    return (own->kind == VARIABLE_TEMPORARY && !own->symbol) || own->kind == VARIABLE_CELL;
}

static void add_affinity(Merger *m, int a, int b, float weight) {
    if (can_share_home(m->plan, a) && can_share_home(m->plan, b))
        PUSH(m->plan->arena, m->affinities, (Affinity){a, b, m->affinities.count, weight});
}

static int successor_index(const StepBlock *from, const StepBlock *to) {
    int index = 0;
    while (from->succs.items[index] != to)
        index++;
    return index;
}

static bool could_work_in_memory(const Step *step) {
    int amount = step->operands[1];
    return step->kind == STEP_ROL || step->kind == STEP_ROR ||
           (step->kind == STEP_ADD && is_number(amount) && (amount <= 2 || amount >= 254));
}

/* Whether the variable is likely to be in a register at the end of the block, so that copying it is cheap. */
static bool is_at_hand(const Plan *plan, const StepBlock *block, int variable) {
    for (int i = MAX(0, block->steps.count - RECENT_STEPS); i < block->steps.count; i++) {
        int uses[MAX_STEP_USES];
        for (int use = step_uses(plan, &block->steps.items[i], uses) - 1; use >= 0; use--)
            if (uses[use] == variable)
                return true;
        if (block->steps.items[i].result == variable)
            return true;
    }
    return false;
}

static void find_affinities(Merger *m, const StepBlock *block) {
    FOR_EACH_PHI (phi, block->source)
        FOR_EACH (StepBlock *, pred, block->preds) {
            float weight = edge_frequency(pred, successor_index(pred, block));
            weight *=
                (pred->succs.count > 1 ? 1.5F : 1) * (is_at_hand(m->plan, pred, phi->args[pred_at]->id) ? 1 : 3.5F);
            add_affinity(m, phi->id, phi->args[pred_at]->id, weight);
        }
    for (const Step *step = block->steps.items; step <= &LAST(block->steps); step++)
        if (step->kind == STEP_COPY)
            add_affinity(m, step->result, step->operands[0], block->frequency);
        else if (could_work_in_memory(step))
            add_affinity(m, step->result, step->operands[0], block->frequency / 64);
}

static int heavier_first(const void *left, const void *right) {
    const Affinity *a = left, *b = right;
    return a->weight > b->weight ? -1 : a->weight < b->weight ? 1 : a->order - b->order;
}

static bool interfere(const Segments *few, const Segments *many) {
    FOR_EACH (Segment, own, *few)
        for (const Segment *other = segment_after(many, own.from);
             other && other <= &LAST(*many) && other->from < own.to; other++)
            if (other->content != own.content || own.content == NONE)
                return true;
    return false;
}

/* Works in the longer list, from where the shorter begins, so that a long chain of merges stays linear. */
static void unite_segments(Merger *m, Segments *into, Segments other) {
    Arena *arena = m->plan->arena;
    if (other.count > into->count) {
        Segments longer = other;
        other = *into;
        *into = longer;
    }
    if (!other.count)
        return;
    const Segment *first = segment_after(into, other.items[0].from);
    int kept = first ? (int)(first - into->items) : into->count;
    m->merged.count = 0;
    for (int i = kept, j = 0; i < into->count || j < other.count;) {
        bool own_first = j == other.count || (i < into->count && into->items[i].from < other.items[j].from);
        add_segment(arena, &m->merged, own_first ? into->items[i++] : other.items[j++]);
    }
    into->count = kept;
    FOR_EACH (Segment, segment, m->merged)
        add_segment(arena, into, segment);
}

static void try_merge(Merger *m, int first, int second) {
    if (variable_at(m->plan, second)->kind == VARIABLE_CELL) {
        int cell = second;
        second = first;
        first = cell;
    }
    Variable *a = variable_at(m->plan, first), *b = variable_at(m->plan, second);
    if (a == b || b->kind == VARIABLE_CELL || (a->kind == VARIABLE_CELL && (b->is_parameter || b->points_to)) ||
        (a->points_to && b->points_to && a->points_to != b->points_to))
        return;
    if (a->segments.count < b->segments.count ? interfere(&a->segments, &b->segments)
                                              : interfere(&b->segments, &a->segments))
        return;
    unite_segments(m, &a->segments, b->segments);
    a->range = range_union(a->range, b->range);
    a->is_index |= b->is_index;
    a->is_parameter |= b->is_parameter;
    a->points_to = a->points_to ? a->points_to : b->points_to;
    m->leaders[second] = first;
}

static void rename_variables(const Merger *m) {
    Plan *plan = m->plan;
    for (int number = CONSTANT_COUNT; number < plan->variables.count; number++) {
        Variable *variable = variable_at(plan, number);
        variable->index = leader_of(m, variable->index);
        variable->page = leader_of(m, variable->page);
    }
    for (int i = 0; i < plan->function->param_count; i++)
        plan->parameters[i] = leader_of(m, plan->parameters[i]);
    FOR_EACH (StepBlock *, block, plan->blocks)
        for (Step *step = block->steps.items; step <= &LAST(block->steps); step++) {
            step->result = leader_of(m, step->result);
            for (int i = 0; i < REG_COUNT; i++)
                step->operands[i] = leader_of(m, step->operands[i]);
        }
}

static void gather_copies(const Merger *m, const StepBlock *from, const StepBlock *to, Copies *copies) {
    copies->count = 0;
    int index = ir_pred_index(to->source, from->source);
    FOR_EACH_PHI (phi, to->source) {
        Copy copy = {leader_of(m, phi->id), leader_of(m, phi->args[index]->id)};
        const Segment *held = segment_after(&variable_at(m->plan, copy.to)->segments, from->end - 1);
        if (copy.to != copy.from && !(held && held->from < from->end && held->content == phi->args[index]->id))
            PUSH(m->plan->arena, *copies, copy);
    }
}

static void remove_copy(Copies *copies, int at) {
    Copy last = POP(*copies);
    copies->items[at] = last;
}

static bool is_source(const Copies *copies, int variable) {
    FOR_EACH (Copy, copy, *copies)
        if (copy.from == variable)
            return true;
    return false;
}

/* Inserts steps that do all of the copies as if at once. Constants go last, when the registers are free. */
static void insert_copies(Plan *plan, StepBlock *block, int at, Copies *copies, const Value *ending) {
    while (copies->count) {
        int pick = NONE;
        FOR_EACH (Copy, copy, *copies)
            if ((pick == NONE || copy.from > copies->items[pick].from) && !is_source(copies, copy.to))
                pick = copy_at;
        Copy next = copies->items[MAX(pick, 0)];
        if (pick == NONE) {
            next.to = add_variable(plan, VARIABLE_TEMPORARY);
            for (int i = 0; i < copies->count; i++)
                if (copies->items[i].from == next.from)
                    copies->items[i].from = next.to;
        } else {
            remove_copy(copies, pick);
        }
        insert_step(plan, block, at++, new_step(STEP_COPY, next.to, next.from, NONE, ending));
    }
}

/* Whether the copies can go before step `at`, though another way out of the block does not want them. */
static bool can_copy_early(const Plan *plan, const StepBlock *block, int at, const Copies *copies) {
    FOR_EACH (Copy, copy, *copies) {
        const Segment *held = segment_after(&variable_at(plan, copy.to)->segments, step_position(block, at));
        if (held && held->from < block->end)
            return false;
        for (int i = at; i < block->steps.count; i++)
            if (copy.from == block->steps.items[i].result ||
                (block->steps.items[i].meets_cells && variable_at(plan, copy.from)->kind == VARIABLE_CELL))
                return false;
    }
    return true;
}

/* The step before which copies can go though the block has two ways out. */
static int early_place(const Plan *plan, const StepBlock *block, const Copies *copies) {
    int last = block->steps.count - 1, at = last - 1;
    const Step *steps = block->steps.items;
    /* A copy may change the flags that an earlier step leaves for the test. */
    while (at > 0 && at > last - 3 && steps[at].kind <= STEP_KILL && steps[at].result != steps[last].operands[0])
        at--;
    if (at >= 0 && steps[last].kind <= STEP_IF_NEGATIVE && steps[at].kind > STEP_KILL && steps[at].kind < STEP_CALL &&
        can_copy_early(plan, block, at, copies))
        return at;
    return last;
}

/* Whether doing one edge's copies on both ways out beats the jump that they would need on their own. */
static bool is_worth_copying_early(const Plan *plan, const StepBlock *block, int succ_index, int count) {
    /* The NMI would have to save a register on its usual, empty way. */
    if ((plan->function == plan->machine->module->nmi && !block->loop) ||
        leaves_small_loop(block, block->succs.items[succ_index]))
        return false;
    Weights jump = weights_at(plan->machine, edge_frequency(block, succ_index));
    return weights_at(plan->machine, edge_frequency(block, 1 - succ_index)).cycle * (float)count <=
           jump.cycle + jump.byte;
}

/* Moves before a test the copies that both of its edges want, and all of one edge's if that pays. */
static void copy_before_test(Plan *plan, StepBlock *block, Copies *edges, Copies *early) {
    int last = block->steps.count - 1;
    early->count = 0;
    for (int i = edges[0].count - 1; i >= 0; i--) {
        Copy copy = edges[0].items[i];
        FOR_EACH (Copy, other, edges[1])
            if (other.to == copy.to && other.from == copy.from &&
                can_copy_early(plan, block, last, &(Copies){&copy, 1, 1})) {
                PUSH(plan->arena, *early, copy);
                remove_copy(&edges[0], i);
                remove_copy(&edges[1], other_at);
                break;
            }
    }
    for (int i = 0; i < 2; i++)
        if (edges[i].count && is_worth_copying_early(plan, block, i, edges[i].count) &&
            can_copy_early(plan, block, last, &edges[i])) {
            while (edges[i].count)
                PUSH(plan->arena, *early, POP(edges[i]));
            break;
        }
    if (early->count)
        insert_copies(plan, block, early_place(plan, block, early), early, LAST(block->steps).value);
}

static StepBlock *split_edge(Plan *plan, StepBlock *from, int succ_index) {
    StepBlock *to = from->succs.items[succ_index], *middle = NEW(plan->arena, StepBlock);
    middle->frequency = edge_frequency(from, succ_index);
    middle->loop = from->loop;
    while (middle->loop && !ir_loop_contains(middle->loop, to->source))
        middle->loop = middle->loop->parent;
    PUSH(plan->arena, middle->preds, from);
    PUSH(plan->arena, middle->succs, to);
    PUSH(plan->arena, middle->steps, new_step(STEP_JUMP, NONE, NONE, NONE, LAST(from->steps).value));
    to->preds.items[ir_pred_index(to->source, from->source)] = middle;
    from->succs.items[succ_index] = middle;
    return middle;
}

static void replace_phis(const Merger *m) {
    Plan *plan = m->plan;
    StepBlocks order = {0};
    Copies edges[2] = {0}, early = {0};
    FOR_EACH (StepBlock *, block, plan->blocks) {
        PUSH(plan->arena, order, block);
        const Value *ending = LAST(block->steps).value;
        bool has_test = is_test(LAST(block->steps).kind);
        for (int i = 0; has_test && i < 2; i++)
            gather_copies(m, block, block->succs.items[i], &edges[i]);
        if (has_test)
            copy_before_test(plan, block, edges, &early);
        FOR_EACH (StepBlock *, succ, block->succs) {
            Copies *copies = &edges[has_test ? succ_at : 0];
            if (!has_test)
                gather_copies(m, block, succ, copies);
            if (copies->count && block->succs.count > 1)
                PUSH(plan->arena, order, split_edge(plan, block, succ_at));
            insert_copies(plan, LAST(order), LAST(order)->steps.count - 1, copies, ending);
        }
    }
    plan->blocks = order;
    FOR_EACH (StepBlock *, block, order)
        block->id = block_at;
}

/* Stays inside the frame loop, which runs once a frame, so that a pointer does not hold its bytes for ever. */
static const Block *quiet_dominator(const Block *block) {
    const Block *best = block;
    for (; block && block->loop && block->loop->header->frequency != 1; block = block->loop->header->dominator)
        if (block->loop->header->dominator->frequency <= best->frequency)
            best = block->loop->header->dominator;
    return best;
}

static void store_first(Plan *plan, const Block *source, int place, int constant) {
    int id = source->id;
    while (plan->blocks.items[id]->source != source)
        id++;
    insert_step(plan, plan->blocks.items[id], 0, new_step(STEP_STORE, place, constant, NONE, source->first));
}

/* Gives each page a pointer, whose low byte is set before any loop that matters. */
static void set_up_pointers(Plan *plan) {
    int count = plan->variables.count;
    Block **first_use = NEW_ARRAY(plan->arena, Block *, count);
    FOR_EACH (StepBlock *, block, plan->blocks)
        for (const Step *step = block->steps.items; block->source && step <= &LAST(block->steps); step++) {
            int parts[] = {step->result, step->operands[0], step->operands[1]};
            for (int i = 0; i < COUNT_OF(parts); i++) {
                int page = parts[i] == NONE ? NONE : variable_at(plan, parts[i])->page;
                Block *here = plan->function->blocks.items[block->source->id];
                if (page != NONE)
                    first_use[page] = first_use[page] ? ir_common_dominator(first_use[page], here) : here;
            }
        }
    for (int page = CONSTANT_COUNT; page < count; page++) {
        if (!first_use[page] || variable_at(plan, page)->symbol)
            continue;
        int low = add_pointer_home(plan, page);
        store_first(plan, quiet_dominator(first_use[page]), low,
                    new_address_byte(plan, variable_at(plan, page)->points_to, 0, PART_LOW));
    }
}

/* A busy switch sets the high byte of its pointer once, beforehand. */
static void set_up_switch(Plan *plan, StepBlock *block) {
    const Block *before = quiet_dominator(block->source);
    if (is_optimised_for_size(plan->machine) || block->frequency < 3 * MAX(before->frequency, 0.5F))
        return;
    int high = add_variable(plan, VARIABLE_PLACE), byte = add_variable(plan, VARIABLE_CONSTANT);
    block->pointer = variable_at(plan, high)->symbol = new_temporary(plan->graph, 2);
    block->table = variable_at(plan, byte)->symbol = new_label(plan->machine, plan->function);
    variable_at(plan, high)->offset = 1;
    variable_at(plan, byte)->part = PART_HIGH;
    store_first(plan, before, high, byte);
}

void assign_homes(Plan *plan) {
    Merger m = {.plan = plan, .leaders = NEW_ARRAY(plan->arena, int, plan->variables.count)};
    for (int number = 0; number < plan->variables.count; number++)
        m.leaders[number] = number;
    FOR_EACH (StepBlock *, block, plan->blocks)
        find_affinities(&m, block);
    if (m.affinities.count)
        qsort(m.affinities.items, (size_t)m.affinities.count, sizeof(Affinity), heavier_first);
    FOR_EACH (Affinity, affinity, m.affinities)
        try_merge(&m, leader_of(&m, affinity.a), leader_of(&m, affinity.b));
    rename_variables(&m);
    replace_phis(&m);
    set_up_pointers(plan);
    FOR_EACH (StepBlock *, block, plan->blocks)
        if (LAST(block->steps).kind == STEP_SWITCH)
            set_up_switch(plan, block);
}
