/* A beam search through one block, from several entry states at once: a state is expanded once, and carries a cost for
 * each entry. Only states are kept; the code of the chosen way is made afterwards by going over it again. */
#include "m6502/select.h"

#include <string.h>

enum { MAX_CANDIDATES = 160 };
/* In loads from zero page: how far behind the best a state may fall. */
static const float margin = 3.2F;

typedef struct {
    Trail trail;
    float cost[MAX_ENTRIES];
    float regret;
} Candidate;

typedef struct {
    int entry_count, count, parent;
    const Candidate *from;
    Candidate next[MAX_CANDIDATES];
} Beam;

void aim_selector(Selector *s, const StepBlock *block) {
    const Step *ending = &LAST(block->steps);
    bool wants_speed = s->machine->options.level == OPTIMIZE_SPEED;
    s->weights = weights_at(s->machine, block->frequency);
    s->tested = ending->kind == STEP_IF_NONZERO || ending->kind == STEP_IF_NEGATIVE ? ending->operands[0] : NONE;
    s->soon = block->soon;
    s->keeps_page = block->table != NULL;
    s->is_thorough = wants_speed && block->frequency > 2;
    s->may_use_identity = wants_speed && block->frequency > 3;
}

float state_outlook(const Selector *s, const State *state) {
    float outlook = 0;
    for (int reg = 0; reg < REG_COUNT; reg++) {
        int held = state->held[reg];
        if (held == NONE)
            continue;
        const Variable *variable = &s->variables[held];
        bool is_repeat = holder_of(state, held) != reg;
        if (!is_wanted_soon(s, held)) {
            outlook += state->dirty >> reg & 1 && !is_repeat ? 0.9F : -0.05F;
            continue;
        }
        outlook -= reg != REG_A && variable->is_index ? 0.8F : is_repeat ? 0.1F : reg == REG_A ? 0.4F : 0.3F;
        if (state->dirty >> reg & 1 && !is_repeat)
            outlook += variable->kind == VARIABLE_CELL ? 0.7F : reg == REG_A ? 0.4F : 0.2F;
    }
    return outlook - (state->flags_of != NONE ? 0.3F : 0) - (state->carry <= CARRY_SET ? 0.2F : 0);
}

static void add_candidate(Selector *s, const Attempt *t) {
    Beam *beam = s->context;
    int at = 0;
    while (at < beam->count && !same_state(&beam->next[at].trail.state, &t->state))
        at++;
    Candidate *candidate = &beam->next[at];
    if (at == beam->count) {
        /* Room is kept for one way on from every state. */
        if (at >= MAX_CANDIDATES - MAX_WIDTH + beam->parent)
            return;
        beam->count++;
        candidate->trail.state = t->state;
        for (int entry = 0; entry < MAX_ENTRIES; entry++)
            candidate->cost[entry] = IMPOSSIBLE;
    }
    for (int entry = 0; entry < beam->entry_count; entry++) {
        float cost = beam->from->cost[entry] + t->cost;
        if (cost < candidate->cost[entry]) {
            candidate->cost[entry] = cost;
            candidate->trail.parent[entry] = beam->parent;
        }
    }
}

/* Whether `a` holds all that `b` does, owes no more stores, and costs no more from any entry. */
static bool outdoes(const Candidate *a, const Candidate *b, int entry_count) {
    const State *mine = &a->trail.state, *its = &b->trail.state;
    for (int reg = 0; reg < REG_COUNT; reg++)
        if (its->held[reg] != NONE && its->held[reg] != mine->held[reg])
            return false;
    if (mine->dirty & ~its->dirty || mine->is_stored != its->is_stored ||
        (its->carry != CARRY_UNKNOWN && its->carry != mine->carry) ||
        (its->flags_of != NONE && its->flags_of != mine->flags_of))
        return false;
    for (int entry = 0; entry < entry_count; entry++)
        if (a->cost[entry] > b->cost[entry])
            return false;
    return true;
}

/* Each entry's best candidate gets a negative regret. */
static void find_regrets(const Selector *s, Beam *beam) {
    float unit = load_cost(s->weights), best[MAX_ENTRIES];
    int leader[MAX_ENTRIES] = {0};
    for (int entry = 0; entry < MAX_ENTRIES; entry++)
        best[entry] = IMPOSSIBLE;
    for (int i = 0; i < beam->count; i++) {
        Candidate *candidate = &beam->next[i];
        candidate->regret = unit * state_outlook(s, &candidate->trail.state);
        for (int entry = 0; entry < beam->entry_count; entry++)
            if (candidate->cost[entry] + candidate->regret < best[entry]) {
                best[entry] = candidate->cost[entry] + candidate->regret;
                leader[entry] = i;
            }
    }
    for (int i = 0; i < beam->count; i++) {
        Candidate *candidate = &beam->next[i];
        float least = IMPOSSIBLE;
        for (int entry = 0; entry < beam->entry_count; entry++)
            least = MIN(least, candidate->cost[entry] - best[entry]);
        candidate->regret = MAX(0, (least + candidate->regret) / unit);
    }
    for (int entry = 0; entry < beam->entry_count; entry++)
        beam->next[leader[entry]].regret = -1;
}

static int keep_best(const Selector *s, Beam *beam, Candidate *kept, int width) {
    assert(beam->count);
    if (beam->count == 1) {
        kept[0] = beam->next[0];
        return 1;
    }
    find_regrets(s, beam);
    uint8_t order[MAX_CANDIDATES];
    int ranked = 0, count = 0;
    for (int i = 0; i < beam->count; i++) {
        if (beam->next[i].regret > margin)
            continue;
        int at = ranked++;
        for (; at && beam->next[order[at - 1]].regret > beam->next[i].regret; at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
    for (int i = 0; i < ranked && (count < width || beam->next[order[i]].regret < 0); i++) {
        bool is_outdone = false;
        for (int other = 0; other < count && !is_outdone; other++)
            is_outdone = outdoes(&kept[other], &beam->next[order[i]], beam->entry_count);
        if (!is_outdone)
            kept[count++] = beam->next[order[i]];
    }
    return count;
}

static Trail *save_layer(Arena *arena, const Candidate *layer, int count) {
    Trail *trails = NEW_ARRAY(arena, Trail, count);
    for (int i = 0; i < count; i++)
        trails[i] = layer[i].trail;
    return trails;
}

Search *search_block(Selector *s, const StepBlock *block, const State *entries, int entry_count, int width) {
    Arena *arena = s->plan->arena;
    Search *search = NEW(arena, Search);
    search->entry_count = entry_count;
    search->layers = NEW_ARRAY(arena, Trail *, block->steps.count + 1);
    Candidate layer[MAX_WIDTH];
    int count = entry_count;
    for (int i = 0; i < count; i++) {
        layer[i].trail = (Trail){.state = entries[i]};
        for (int entry = 0; entry < MAX_ENTRIES; entry++)
            layer[i].cost[entry] = entry == i ? 0 : IMPOSSIBLE;
    }
    search->layers[0] = save_layer(arena, layer, count);
    Beam beam;
    beam.entry_count = entry_count;
    aim_selector(s, block);
    s->accept = add_candidate;
    s->context = &beam;
    for (int i = 0; i < block->steps.count; i++) {
        s->step = &block->steps.items[i];
        beam.count = 0;
        for (beam.parent = 0; beam.parent < count; beam.parent++) {
            beam.from = &layer[beam.parent];
            offer_step(s, &beam.from->trail.state);
        }
        count = keep_best(s, &beam, layer, width);
        search->layers[i + 1] = save_layer(arena, layer, count);
    }
    s->context = NULL;
    search->exit_count = count;
    search->costs = arena_alloc(arena, sizeof *search->costs * (size_t)count);
    for (int i = 0; i < count; i++)
        memcpy(search->costs[i], layer[i].cost, sizeof *search->costs);
    return search;
}

static void keep_if_wanted(Selector *s, const Attempt *t) {
    Attempt *best = s->context;
    if (t->cost < best->cost && same_state(&t->state, &best->state))
        *best = *t;
}

Emitted *replay_block(Selector *s, const StepBlock *block, const Search *search, int entry, int exit) {
    Emitted *code = NULL, **earliest = &code;
    aim_selector(s, block);
    s->accept = keep_if_wanted;
    for (int i = block->steps.count - 1, at = exit; i >= 0; i--) {
        const Trail *after = &search->layers[i + 1][at];
        Attempt best = {.state = after->state, .cost = IMPOSSIBLE};
        at = after->parent[entry];
        s->step = &block->steps.items[i];
        s->context = &best;
        offer_step(s, &search->layers[i][at].state);
        s->context = NULL;
        assert(best.cost < IMPOSSIBLE);
        for (*earliest = best.code; *earliest;)
            earliest = &(*earliest)->previous;
    }
    return code;
}
