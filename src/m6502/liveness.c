/* Finds where variables are live once they are merged, drops steps that do nothing, and tells each step what it is the
 * last to want. A number counts as live while a step nearby could use it from a register. */
#include "m6502/plan.h"

#include <string.h>

typedef struct {
    Plan *plan;
    int words;
    Bits **exposed, **defined; /* by block */
    Bits **named;              /* by block: those of `exposed` that are operands, and numbers */
} Sets;

static bool is_idle(const Step *step) { return step->kind == STEP_COPY && step->result == step->operands[0]; }

static bool wants_number_in_register(const Step *step, int number) {
    return step->kind == STEP_CALL || number == step->operands[0];
}

static void give_bit(Plan *plan, int number) {
    if (variable_at(plan, number)->bit == NONE) {
        variable_at(plan, number)->bit = plan->bit_variables.count;
        PUSH(plan->arena, plan->bit_variables, number);
    }
}

/* A load's place has no definition, and lives only in that step. */
static bool is_tracked(const Plan *plan, const Step *step, int number, const bool *is_defined) {
    if (is_number(number))
        return wants_number_in_register(step, number);
    VariableKind kind = variable_at(plan, number)->kind;
    return kind != VARIABLE_CONSTANT && (kind != VARIABLE_PLACE || is_defined[number]);
}

static void give_bits(Plan *plan, bool *is_defined) {
    int *defined_in = NEW_ARRAY(plan->arena, int, plan->variables.count);
    FOR_EACH (int, cell, plan->cells)
        give_bit(plan, cell);
    FOR_EACH (StepBlock *, block, plan->blocks)
        for (const Step *step = block->steps.items; step <= &LAST(block->steps); step++) {
            if (is_idle(step))
                continue;
            int uses[MAX_STEP_USES];
            for (int i = step_uses(plan, step, uses) - 1; i >= 0; i--)
                if (defined_in[uses[i]] != block->id + 1 && is_tracked(plan, step, uses[i], is_defined))
                    give_bit(plan, uses[i]);
            if (step->result != NONE) {
                defined_in[step->result] = block->id + 1;
                is_defined[step->result] = true;
            }
        }
}

static bool needs_cell(const Plan *plan, const Step *step, int cell) {
    return step_needs_cell(plan, step, variable_at(plan, cell));
}

static bool forgets_cell(const Plan *plan, const Step *step, int cell) {
    return variable_at(plan, cell)->symbol->object == step->value->object;
}

/* Cells have the first bits. */
static void summarise(const Sets *sets, const StepBlock *block) {
    const Plan *plan = sets->plan;
    Bits *exposed = sets->exposed[block->id], *defined = sets->defined[block->id];
    for (const Step *step = block->steps.items; step <= &LAST(block->steps); step++) {
        if (is_idle(step))
            continue;
        int uses[MAX_STEP_USES];
        for (int i = step_uses(plan, step, uses) - 1; i >= 0; i--) {
            int bit = variable_at(plan, uses[i])->bit;
            if (bit == NONE || bits_has(defined, bit) ||
                (is_number(uses[i]) && !wants_number_in_register(step, uses[i])))
                continue;
            bits_add(sets->named[block->id], bit);
            if (!is_number(uses[i]))
                bits_add(exposed, bit);
        }
        if (may_meet_cells(step))
            FOR_EACH (int, cell, plan->cells)
                if (!bits_has(defined, cell_at) && needs_cell(plan, step, cell))
                    bits_add(exposed, cell_at);
        if (step->kind == STEP_KILL && step->result == NONE)
            FOR_EACH (int, cell, plan->cells)
                if (forgets_cell(plan, step, cell))
                    bits_add(defined, cell_at);
        if (step->result != NONE && variable_at(plan, step->result)->bit != NONE)
            bits_add(defined, variable_at(plan, step->result)->bit);
    }
}

static void solve(const Sets *sets) {
    const Plan *plan = sets->plan;
    for (bool changed = true; changed;) {
        changed = false;
        for (int id = plan->blocks.count - 1; id >= 0; id--) {
            const StepBlock *block = plan->blocks.items[id];
            for (int word = 0; word < sets->words; word++) {
                Bits out = 0;
                FOR_EACH (StepBlock *, succ, block->succs)
                    out |= succ->live[word];
                Bits in = sets->exposed[id][word] | (out & ~sets->defined[id][word]);
                changed |= in != block->live[word];
                block->live[word] = in;
            }
        }
    }
}

static void find_soon(const Sets *sets) {
    Plan *plan = sets->plan;
    Bits **in_loop = NEW_ARRAY(plan->arena, Bits *, plan->function->blocks.count);
    Bits *numbers = NEW_ARRAY(plan->arena, Bits, sets->words);
    FOR_EACH (int, variable, plan->bit_variables)
        if (is_number(variable))
            bits_add(numbers, variable_at);
    FOR_EACH (Loop *, loop, plan->function->loops)
        in_loop[loop->header->id] = NEW_ARRAY(plan->arena, Bits, sets->words);
    FOR_EACH (StepBlock *, block, plan->blocks)
        if (block->loop && block->loop->blocks.count <= 16)
            bits_unite(in_loop[block->loop->header->id], sets->named[block->id], sets->words);
    FOR_EACH (StepBlock *, block, plan->blocks) {
        block->soon = arena_copy(plan->arena, sets->named[block->id], sizeof(Bits) * (size_t)sets->words);
        FOR_EACH (StepBlock *, succ, block->succs) {
            bits_unite(block->soon, sets->named[succ->id], sets->words);
            for (int i = 0; i < MIN(succ->succs.count, 2); i++)
                bits_unite(block->soon, sets->named[succ->succs.items[i]->id], sets->words);
        }
        if (block->loop)
            bits_unite(block->soon, in_loop[block->loop->header->id], sets->words);
        for (int word = 0; word < sets->words; word++)
            block->live[word] |= block->soon[word] & numbers[word];
    }
}

/* `live_mark[N] == mark` says that variable N, one with no bit, is live. */
typedef struct {
    const Plan *plan;
    Bits *live;
    int *live_mark, mark;
} Walk;

static bool is_live(const Walk *walk, int variable) {
    int bit = variable_at(walk->plan, variable)->bit;
    return bit == NONE ? walk->live_mark[variable] == walk->mark : bits_has(walk->live, bit);
}

static void set_live(Walk *walk, int variable, bool live) {
    int bit = variable_at(walk->plan, variable)->bit;
    if (bit == NONE)
        walk->live_mark[variable] = live ? walk->mark : 0;
    else if (live)
        bits_add(walk->live, bit);
    else
        bits_remove(walk->live, bit);
}

static bool reads_volatile(const Plan *plan, const Step *step) {
    for (int i = 0; i < REG_COUNT; i++)
        if (step->operands[i] != NONE && is_volatile_place(variable_at(plan, step->operands[i])))
            return true;
    return false;
}

/* Takes the walk back over one step, and says whether the step is worth keeping. */
static bool walk_over(Walk *walk, Step *step, bool *carry_is_wanted) {
    const Plan *plan = walk->plan;
    if (is_idle(step))
        return false;
    step->result_is_dead = step->result == NONE || !is_live(walk, step->result);
    if (step->result != NONE)
        set_live(walk, step->result, false);
    if (step->kind == STEP_KILL && step->result == NONE)
        FOR_EACH (int, cell, plan->cells)
            if (forgets_cell(plan, step, cell))
                set_live(walk, cell, false);
    if (step->carry_out == CARRY_LINKED && !*carry_is_wanted)
        step->carry_out = CARRY_UNKNOWN;
    if (step->kind == STEP_KILL || (step->kind != STEP_STORE && step->kind < STEP_CALL && step->result_is_dead &&
                                    step->carry_out != CARRY_LINKED && !reads_volatile(plan, step)))
        return false;
    if (changes_carry(step->kind))
        *carry_is_wanted = step->carry_in == CARRY_LINKED;
    if (may_meet_cells(step))
        FOR_EACH (int, cell, plan->cells)
            if (needs_cell(plan, step, cell))
                set_live(walk, cell, true);
    int uses[MAX_STEP_USES], spent[MAX_STEP_USES], count = step_uses(plan, step, uses);
    for (int i = 0; i < count; i++)
        if (!is_live(walk, uses[i])) {
            spent[step->spent_count++] = uses[i];
            set_live(walk, uses[i], !is_number(uses[i]) || wants_number_in_register(step, uses[i]));
        }
    step->spent = arena_copy(plan->arena, spent, sizeof(int) * step->spent_count);
    return true;
}

static void mark_last_uses(const Sets *sets) {
    Plan *plan = sets->plan;
    Walk walk = {plan, NEW_ARRAY(plan->arena, Bits, sets->words), NEW_ARRAY(plan->arena, int, plan->variables.count),
                 0};
    FOR_EACH (StepBlock *, block, plan->blocks) {
        walk.mark++;
        memset(walk.live, 0, sizeof(Bits) * (size_t)sets->words);
        FOR_EACH (StepBlock *, succ, block->succs)
            bits_unite(walk.live, succ->live, sets->words);
        bool carry_is_wanted = false;
        int first = block->steps.count;
        for (int i = block->steps.count - 1; i >= 0; i--)
            if (walk_over(&walk, &block->steps.items[i], &carry_is_wanted))
                block->steps.items[--first] = block->steps.items[i];
        block->steps.items += first;
        block->steps.capacity = block->steps.count -= first;
    }
}

void find_liveness(Plan *plan) {
    give_bits(plan, NEW_ARRAY(plan->arena, bool, plan->variables.count));
    int count = plan->blocks.count;
    Sets sets = {plan, bits_words(plan->bit_variables.count), NEW_ARRAY(plan->arena, Bits *, count),
                 NEW_ARRAY(plan->arena, Bits *, count), NEW_ARRAY(plan->arena, Bits *, count)};
    FOR_EACH (StepBlock *, block, plan->blocks) {
        block->live = NEW_ARRAY(plan->arena, Bits, 4 * sets.words);
        sets.exposed[block->id] = block->live + sets.words;
        sets.defined[block->id] = block->live + 2 * sets.words;
        sets.named[block->id] = block->live + 3 * sets.words;
        summarise(&sets, block);
    }
    solve(&sets);
    find_soon(&sets);
    mark_last_uses(&sets);
}
