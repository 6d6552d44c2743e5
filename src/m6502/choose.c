/* Finds a few states to enter and leave each block with, then picks the set that makes the whole function cheapest.
 * Entries come from the predecessors' exits, and for loops and parameters from guesses at what belongs in a register;
 * further rounds let what comes round a loop be tried at its head. */
#include "m6502/pbqp.h"
#include "m6502/select.h"

enum { MAX_PROPOSALS = 48, BUSIEST_COUNT = 4, LARGE_MODULE_VALUES = 12000 };

typedef struct {
    State state;
    const Search *search;
    int index; /* among the search's entries */
} Entry;

typedef struct {
    State state;
    float behind; /* how much dearer than the best the way here has been, in loads from zero page */
    int round;
} Exit;

typedef struct {
    VEC(Entry) entries;
    VEC(Exit) exits;
    int round; /* the last that gave it an exit */
} Ways;

typedef struct {
    int entries, width, rounds;
} Effort;

typedef struct {
    State state;
    float behind, rank;
} Proposal;

typedef struct {
    Selector *s;
    Plan *plan;
    Ways *ways;                         /* by block */
    float *use_weights, *index_weights; /* by variable; zero between uses */
    int *last_written;                  /* by variable: one more than the id of the last header whose loop writes it */
    int round, proposal_count;
    Proposal proposals[MAX_PROPOSALS];
} Chooser;

static Effort effort_for(const Machine *machine, const StepBlock *block) {
    bool is_large = machine->value_count > LARGE_MODULE_VALUES;
    if (machine->options.level == OPTIMIZE_SPEED && block->frequency > 2 && block->loop)
        return is_large ? (Effort){4, 6, 2} : (Effort){6, block->frequency > 8 ? 16 : 10, 3};
    if (machine->options.level == OPTIMIZE_SIZE || block->frequency > 0.15F || is_loop_header(block))
        return is_large ? (Effort){2, 3, 2} : (Effort){4, 5, 2};
    return (Effort){2, is_large ? 2 : 3, block->loop && block->loop->blocks.count < 8 ? 2 : 1};
}

static void propose(Chooser *c, const StepBlock *block, State state, float behind) {
    state = state_on_entry(c->plan, state, block);
    FOR_EACH (Entry, entry, c->ways[block->id].entries)
        if (same_state(&entry.state, &state))
            return;
    Proposal proposal = {state, behind, behind + state_outlook(c->s, &state)};
    int at = 0;
    while (at < c->proposal_count && !same_state(&c->proposals[at].state, &state))
        at++;
    if (at == c->proposal_count && at < MAX_PROPOSALS)
        c->proposals[c->proposal_count++] = proposal;
    else if (at < c->proposal_count && proposal.rank < c->proposals[at].rank)
        c->proposals[at] = proposal;
}

static void weigh_block(Chooser *c, const StepBlock *block, int stamp, IntList *touched) {
    for (const Step *step = block->steps.items; step <= &LAST(block->steps); step++) {
        int uses[MAX_STEP_USES];
        for (int i = step_uses(c->plan, step, uses) - 1; i >= 0; i--) {
            int used = uses[i];
            bool is_operand = used == step->operands[0] || used == step->operands[1];
            bool is_counted = step->kind == STEP_ADD && step->result == used && is_number(step->operands[1]);
            if (is_number(used) || variable_at(c->plan, used)->points_to)
                continue;
            if (c->use_weights[used] == 0)
                PUSH(c->plan->arena, *touched, used);
            c->use_weights[used] += block->frequency + 1e-6F;
            c->index_weights[used] += block->frequency * (!is_operand ? 1.5F : is_counted ? 1.2F : 0.4F) + 1e-7F;
        }
        if (step->result != NONE)
            c->last_written[step->result] = stamp;
    }
}

static void find_busiest(const Chooser *c, const StepBlock *head, const IntList *touched, const float *weights,
                         int *busiest) {
    for (int i = 0; i < BUSIEST_COUNT; i++)
        busiest[i] = NONE;
    FOR_EACH (int, number, *touched) {
        const Variable *variable = variable_at(c->plan, number);
        if (variable->bit == NONE || !bits_has(head->live, variable->bit) || (!head->id && !variable->is_parameter))
            continue;
        for (int i = 0, moving = number; i < BUSIEST_COUNT && moving != NONE; i++)
            if (busiest[i] == NONE || weights[moving] > weights[busiest[i]]) {
                int displaced = busiest[i];
                busiest[i] = moving;
                moving = displaced;
            }
    }
}

static void propose_seed(Chooser *c, const StepBlock *head, int a, int x, int y, float rank) {
    State state = EMPTY_STATE;
    int wanted[] = {a, x, y};
    for (int reg = REG_Y; reg >= REG_A; reg--)
        if (wanted[reg] != NONE && holder_of(&state, wanted[reg]) == NONE) {
            bool is_written = !head->id || c->last_written[wanted[reg]] == head->id + 1;
            state.held[reg] = wanted[reg];
            state.dirty |= (is_written && variable_at(c->plan, wanted[reg])->kind != VARIABLE_PLACE) << reg;
        }
    propose(c, head, state, rank - state_outlook(c->s, &state));
}

/* The parameter that the function looks at first. */
static int first_operand(const Chooser *c, const StepBlock *entry, int otherwise) {
    for (const Step *step = entry->steps.items; step <= &LAST(entry->steps); step++)
        for (int i = 0; i < 2; i++)
            if (step->operands[i] != NONE && variable_at(c->plan, step->operands[i])->is_parameter)
                return step->operands[i];
    return otherwise;
}

static void propose_parameters(Chooser *c, const StepBlock *entry, const int *busiest) {
    int first = first_operand(c, entry, busiest[0]), rest[BUSIEST_COUNT] = {NONE, NONE, NONE, NONE};
    for (int i = 0, count = 0; i < BUSIEST_COUNT; i++)
        if (busiest[i] != first)
            rest[count++] = busiest[i];
    propose_seed(c, entry, first, rest[0], rest[1], -9);
    propose_seed(c, entry, first == busiest[0] ? busiest[2] : first, busiest[0], busiest[1], -8);
    propose_seed(c, entry, first, rest[1], rest[0], -7);
    propose_seed(c, entry, busiest[1], busiest[2], busiest[0], -6);
    propose_seed(c, entry, busiest[1], busiest[0], NONE, -5);
    propose_seed(c, entry, first, NONE, NONE, -4);
}

/* Guesses what should be in the registers at the head of a loop, or of the function. */
static void propose_seeds(Chooser *c, const StepBlock *head) {
    IntList touched = {0};
    int last = head->id ? LAST(head->loop->blocks)->id : c->plan->function->blocks.count;
    for (int id = head->id; id < c->plan->blocks.count; id++) {
        const StepBlock *block = c->plan->blocks.items[id];
        if (block->source && block->source->id > last)
            break;
        if (!head->id || (block->loop && ir_loop_contains(head->loop, block->loop->header)))
            weigh_block(c, block, head->id + 1, &touched);
    }
    int top[BUSIEST_COUNT];
    find_busiest(c, head, &touched, c->index_weights, top);
    if (!head->id) {
        propose_parameters(c, head, top);
    } else {
        propose_seed(c, head, NONE, top[0], top[1], -9);
        propose_seed(c, head, NONE, top[0], NONE, -8);
        propose_seed(c, head, NONE, top[1], top[0], -7);
        propose_seed(c, head, NONE, NONE, top[0], -1);
        propose_seed(c, head, NONE, top[0], top[2], -0.5F);
    }
    FOR_EACH (int, number, touched)
        c->use_weights[number] = c->index_weights[number] = 0;
}

static const Exit *best_exit(const Chooser *c, const StepBlock *block) {
    const Ways *ways = &c->ways[block->id];
    const Exit *best = NULL;
    for (const Exit *exit = ways->exits.items; exit && exit <= &LAST(ways->exits); exit++)
        if (!best || exit->behind < best->behind)
            best = exit;
    return best;
}

/* What the best exits of all the predecessors have in common. */
static void propose_common(Chooser *c, const StepBlock *block) {
    State common = EMPTY_STATE;
    bool is_first = true;
    FOR_EACH (StepBlock *, pred, block->preds) {
        const Exit *exit = best_exit(c, pred);
        if (exit && is_first)
            common = exit->state;
        is_first &= !exit;
        for (int reg = 0; exit && reg < REG_COUNT; reg++)
            if (common.held[reg] != exit->state.held[reg]) {
                common.held[reg] = NONE;
                common.dirty &= ~(1 << reg);
            }
    }
    propose(c, block, common, 0);
}

static void gather_proposals(Chooser *c, const StepBlock *block) {
    c->proposal_count = 0;
    c->s->soon = block->soon;
    if (!block->id && c->round == 1)
        propose(c, block, EMPTY_STATE, -8.5F);
    if (c->round == 1 &&
        (block->id ? is_loop_header(block) : c->plan->function->param_count && !c->plan->function->is_pinned))
        propose_seeds(c, block);
    bool has_news = false;
    FOR_EACH (StepBlock *, pred, block->preds) {
        const Ways *ways = &c->ways[pred->id];
        int fresh = pred->id >= block->id ? c->round - 1 : c->round;
        if (ways->round < fresh)
            continue;
        has_news = true;
        float rarity = block->preds.count == 1 ? 0 : 1 - MIN(1, pred->frequency / (block->frequency + 1e-6F));
        FOR_EACH (Exit, exit, ways->exits)
            if (exit.round >= fresh)
                propose(c, block, exit.state, exit.behind + rarity);
    }
    if (has_news && block->preds.count > 1 && !is_loop_header(block))
        propose_common(c, block);
}

static int exit_index(const Ways *ways, const State *state) {
    int at = 0;
    while (at < ways->exits.count && !same_state(&ways->exits.items[at].state, state))
        at++;
    return at;
}

static const State *exit_state(const StepBlock *block, const Search *search, int exit) {
    return &search->layers[block->steps.count][exit].state;
}

static void add_exits(Chooser *c, const StepBlock *block, const Search *search, const float *behind) {
    Ways *ways = &c->ways[block->id];
    float unit = load_cost(weights_at(c->s->machine, block->frequency)), totals[MAX_WIDTH], least = IMPOSSIBLE;
    for (int exit = 0; exit < search->exit_count; exit++) {
        totals[exit] = IMPOSSIBLE;
        for (int entry = 0; entry < search->entry_count; entry++)
            if (search->costs[exit][entry] < IMPOSSIBLE)
                totals[exit] = MIN(totals[exit], behind[entry] + search->costs[exit][entry] / unit);
        least = MIN(least, totals[exit]);
    }
    for (int exit = 0; exit < search->exit_count; exit++)
        if (exit_index(ways, exit_state(block, search, exit)) == ways->exits.count) {
            PUSH(c->plan->arena, ways->exits, (Exit){*exit_state(block, search, exit), totals[exit] - least, c->round});
            ways->round = c->round;
        }
}

static void explore(Chooser *c, const StepBlock *block) {
    Effort effort = effort_for(c->s->machine, block);
    if (c->round > effort.rounds)
        return;
    gather_proposals(c, block);
    State entries[MAX_ENTRIES];
    float behind[MAX_ENTRIES];
    int count = 0, wanted = c->round == 1 ? effort.entries : (effort.entries + 1) / 2;
    for (; count < wanted && c->proposal_count; count++) {
        Proposal *best = c->proposals;
        for (int i = 1; i < c->proposal_count; i++)
            if (c->proposals[i].rank < best->rank)
                best = &c->proposals[i];
        entries[count] = best->state;
        behind[count] = !block->id || is_loop_header(block) ? 0 : best->behind;
        *best = c->proposals[--c->proposal_count];
    }
    if (!count)
        return;
    const Search *search = search_block(c->s, block, entries, count, effort.width);
    for (int i = 0; i < count; i++)
        PUSH(c->plan->arena, c->ways[block->id].entries, (Entry){entries[i], search, i});
    add_exits(c, block, search, behind);
}

/* What moves cost on one edge. */
typedef struct {
    Weights here, before; /* on the edge, and in the block that it leaves */
    float apart;          /* for the jump that they need, if both ends of the edge have other edges */
    bool can_store_early;
} EdgeRates;

static EdgeRates rates_of(const Machine *machine, const StepBlock *from, int succ_index) {
    const StepBlock *to = from->succs.items[succ_index];
    EdgeRates rates = {.here = weights_at(machine, edge_frequency(from, succ_index)),
                       .before = weights_at(machine, from->frequency)};
    if (from->succs.count > 1 && to->preds.count > 1) {
        rates.apart = 3 * (rates.here.byte + rates.here.cycle * (to->id <= from->id ? 0.7F : 0.4F));
        rates.can_store_early = is_test(LAST(from->steps).kind) && !leaves_small_loop(from, to);
    }
    return rates;
}

/* A close estimate of convert_state, which is too slow to try on every pair. `out` holds only what is live. */
static float price_edge(const Selector *s, const EdgeRates *rates, const State *out, const State *in, bool *is_early) {
    int stores = 0, cycles = 0, bytes = 0;
    for (int reg = 0; reg < REG_COUNT; reg++) {
        int wanted = in->held[reg];
        stores += out->dirty >> reg & 1 && holder_of(out, out->held[reg]) == reg && !is_dirty(in, out->held[reg]);
        if (wanted == NONE || wanted == out->held[reg])
            continue;
        int holder = holder_of(out, wanted);
        bool is_near = holder != NONE && (holder == REG_A || reg == REG_A);
        bool is_swap = reg != REG_A && is_near && in->held[REG_A] != NONE && in->held[REG_A] == out->held[reg];
        const Variable *variable = &s->variables[wanted];
        int load = variable->kind == VARIABLE_CONSTANT ? 2 : variable->in_zero_page && variable->index == NONE ? 3 : 4;
        bool spills = holder != NONE && (is_swap || !is_near) && is_dirty(out, wanted) && is_dirty(in, wanted);
        cycles += (is_near && !is_swap ? 2 : load) + 3 * spills;
        bytes += (is_near && !is_swap ? 1 : 2) + 2 * spills;
    }
    *is_early = false;
    if (!stores && !bytes)
        return 0;
    float cost = (float)stores * load_cost(rates->here) + (float)cycles * rates->here.cycle +
                 (float)bytes * rates->here.byte + rates->apart;
    float early = (float)stores * load_cost(rates->before);
    *is_early = rates->can_store_early && !bytes && early < cost;
    return *is_early ? early : cost;
}

bool stores_early(const Selector *s, const StepBlock *from, int succ_index, State out, const State *in) {
    EdgeRates rates = rates_of(s->machine, from, succ_index);
    bool is_early;
    drop_dead(s->plan, &out, from->succs.items[succ_index]);
    price_edge(s, &rates, &out, in, &is_early);
    return is_early;
}

/* Node 2N picks the entry of block N, and node 2N + 1 its exit. */
static void add_block_costs(const Chooser *c, Problem *problem, const StepBlock *block) {
    const Ways *ways = &c->ways[block->id];
    int columns = ways->exits.count;
    double *costs = NEW_ARRAY(c->plan->arena, double, ways->entries.count *columns);
    for (int i = 0; i < ways->entries.count * columns; i++)
        costs[i] = IMPOSSIBLE;
    FOR_EACH (Entry, entry, ways->entries)
        for (int exit = 0; exit < entry.search->exit_count; exit++)
            costs[entry_at * columns + exit_index(ways, exit_state(block, entry.search, exit))] =
                entry.search->costs[exit][entry.index];
    problem_add_edge(problem, 2 * block->id, 2 * block->id + 1, costs);
    FOR_EACH (StepBlock *, succ, block->succs) {
        const Ways *onward = &c->ways[succ->id];
        double *cost = costs = NEW_ARRAY(c->plan->arena, double, columns * onward->entries.count);
        EdgeRates rates = rates_of(c->s->machine, block, succ_at);
        bool is_early;
        FOR_EACH (Exit, exit, ways->exits) {
            drop_dead(c->plan, &exit.state, succ);
            for (int i = 0; i < onward->entries.count; i++)
                *cost++ = price_edge(c->s, &rates, &exit.state, &onward->entries.items[i].state, &is_early);
        }
        problem_add_edge(problem, 2 * block->id + 1, 2 * succ->id, costs);
    }
}

/* A parameter in a register saves each caller a store. */
static void add_call_costs(const Chooser *c, double *costs) {
    const Machine *machine = c->s->machine;
    Weights weights = weights_at(machine, c->plan->blocks.items[0]->frequency);
    weights.byte *= (float)compiled_of(machine, c->plan->function)->call_count;
    FOR_EACH (Entry, entry, c->ways[0].entries)
        for (int reg = 0; reg < REG_COUNT; reg++)
            if (entry.state.held[reg] != NONE)
                costs[entry_at] -= load_cost(weights) * (reg == REG_A ? 0.95F : 0.8F);
}

Choice *choose_ways(Selector *s) {
    Plan *plan = s->plan;
    Chooser c = {.s = s,
                 .plan = plan,
                 .ways = NEW_ARRAY(plan->arena, Ways, plan->blocks.count),
                 .use_weights = NEW_ARRAY(plan->arena, float, plan->variables.count),
                 .index_weights = NEW_ARRAY(plan->arena, float, plan->variables.count),
                 .last_written = NEW_ARRAY(plan->arena, int, plan->variables.count)};
    for (c.round = 1; c.round <= (plan->function->loops.count ? 3 : 1); c.round++)
        FOR_EACH (StepBlock *, block, plan->blocks)
            explore(&c, block);
    Problem *problem = problem_new(plan->arena, 2 * plan->blocks.count);
    FOR_EACH (StepBlock *, block, plan->blocks) {
        double *costs = problem_add_node(problem, 2 * block->id, c.ways[block->id].entries.count, block->frequency);
        problem_add_node(problem, 2 * block->id + 1, c.ways[block->id].exits.count, block->frequency);
        if (!block->id)
            add_call_costs(&c, costs);
    }
    FOR_EACH (StepBlock *, block, plan->blocks)
        add_block_costs(&c, problem, block);
    const int *picks = problem_solve(problem);
    Choice *choices = NEW_ARRAY(plan->arena, Choice, plan->blocks.count);
    FOR_EACH (StepBlock *, block, plan->blocks) {
        const Entry *entry = &c.ways[block->id].entries.items[picks[2 * block->id]];
        Choice *choice = &choices[block->id];
        *choice = (Choice){entry->search, entry->index, 0, entry->state,
                           c.ways[block->id].exits.items[picks[2 * block->id + 1]].state};
        while (choice->exit < entry->search->exit_count &&
               !same_state(exit_state(block, entry->search, choice->exit), &choice->out))
            choice->exit++;
        assert(choice->exit < entry->search->exit_count &&
               entry->search->costs[choice->exit][entry->index] < IMPOSSIBLE);
    }
    return choices;
}
