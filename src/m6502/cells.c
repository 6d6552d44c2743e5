/* Makes a variable of each byte of RAM that the function reaches mostly by constant addresses, and finds where it is
 * live and which SSA value it holds there. Loads and stores become copies, which assign_homes can then merge away. */
#include "m6502/plan.h"

/* A byte that is never stored, or only ever given constants, gains nothing by being a cell. */
enum { IS_STORED = 1, MOVES_VARIABLES = 2, WORTH_A_CELL = IS_STORED | MOVES_VARIABLES };
/* Cells times blocks and calls; past this, the remaining bytes stay plain loads and stores. */
enum { WORK_LIMIT = 1 << 18, MAX_GUESSES = 3 };

/* What a step does to one cell. */
typedef struct {
    int block, position;
    bool reads, writes;
    bool renames; /* the cell holds `content` afterwards */
    int content;
} Event;
typedef VEC(Event) Events;

typedef struct {
    int variable;
    Events events;
} Cell;

typedef struct {
    float direct, indexed; /* what its accesses of each kind cost */
    uint8_t *traffic;      /* by offset */
    Cell **cells;
} ObjectUse;

typedef struct {
    StepBlock *block;
    int index;
} Barrier;

typedef struct {
    Plan *plan;
    VEC(Barrier) barriers;
    int *families;  /* union-find over values that phis join */
    int *stored_in; /* by family: the last cell found to be given one of its values */
    /* For the cell at hand. */
    int variable;
    Events events;
    int *first_event, *content_in, *content_out; /* by block */
    bool *live_in, *live_out, *guessed_wrong;
} Finder;

static int family_of(Finder *f, int id) {
    while (f->families[id] != id)
        id = f->families[id] = f->families[f->families[id]];
    return id;
}

static void find_families(Finder *f) {
    const Function *function = f->plan->function;
    f->families = NEW_ARRAY(f->plan->arena, int, function->value_count);
    f->stored_in = NEW_ARRAY(f->plan->arena, int, function->value_count);
    for (int id = 0; id < function->value_count; id++)
        f->families[id] = id;
    FOR_EACH (Block *, block, function->blocks)
        FOR_EACH_PHI (phi, block)
            for (int i = 0; i < phi->arg_count; i++)
                if (!ir_is_const(phi->args[i]))
                    f->families[family_of(f, phi->args[i]->id)] = family_of(f, phi->id);
}

static void add_barrier_event(Finder *f, Barrier barrier, const Variable *cell) {
    const Step *step = &barrier.block->steps.items[barrier.index];
    Event event = {barrier.block->id, step_position(barrier.block, barrier.index), .content = NONE};
    if (step->kind == STEP_KILL) {
        event.writes = step->value->object == cell->symbol->object;
    } else {
        event.reads = step_needs_cell(f->plan, step, cell);
        event.writes = event.reads && step_changes_cell(f->plan, step, cell);
    }
    event.renames = event.writes;
    if (event.reads || event.writes)
        PUSH(f->plan->arena, f->events, event);
}

static void gather_events(Finder *f, const Cell *cell) {

    f->variable = cell->variable;
    f->events.count = 0;
    int next = 0;
    FOR_EACH (Barrier, barrier, f->barriers) {
        for (; next < cell->events.count &&
               cell->events.items[next].position < step_position(barrier.block, barrier.index);
             next++)
            PUSH(f->plan->arena, f->events, cell->events.items[next]);
        add_barrier_event(f, barrier, variable_at(f->plan, cell->variable));
    }
    for (; next < cell->events.count; next++)
        PUSH(f->plan->arena, f->events, cell->events.items[next]);
    FOR_EACH (Event, event, cell->events)
        if (event.writes && event.content >= CONSTANT_COUNT)
            f->stored_in[family_of(f, event.content)] = cell->variable;
    next = 0;
    for (int id = 0; id <= f->plan->blocks.count; id++) {
        while (next < f->events.count && f->events.items[next].block < id)
            next++;
        f->first_event[id] = next;
        f->live_in[id] = f->live_out[id] = f->guessed_wrong[id] = false;
    }
}

static void find_live_blocks(Finder *f, IntList *work) {
    for (int id = 0; id < f->plan->blocks.count; id++)
        if (f->first_event[id] < f->first_event[id + 1] && f->events.items[f->first_event[id]].reads) {
            f->live_in[id] = true;
            PUSH(f->plan->arena, *work, id);
        }
    while (work->count) {
        const StepBlock *block = f->plan->blocks.items[POP(*work)];
        FOR_EACH (StepBlock *, pred, block->preds) {
            f->live_out[pred->id] = true;
            if (!f->live_in[pred->id] && f->first_event[pred->id] == f->first_event[pred->id + 1]) {
                f->live_in[pred->id] = true;
                PUSH(f->plan->arena, *work, pred->id);
            }
        }
    }
}

/* Whether the cell holds `phi`, or without one `content`, on entry by every forward edge, or by every edge. */
static bool arrives_as(const Finder *f, const StepBlock *block, const Value *phi, int content, bool forward_only) {
    FOR_EACH (StepBlock *, pred, block->preds)
        if ((pred->id < block->id || !forward_only) &&
            f->content_out[pred->id] != (phi ? phi->args[pred_at]->id : content))
            return false;
    return true;
}

static bool is_renamed_in(const Finder *f, const Loop *loop) {
    for (int i = f->first_event[loop->header->id]; i < f->first_event[LAST(loop->blocks)->id + 1]; i++)
        if (f->events.items[i].renames &&
            ir_loop_contains(loop, f->plan->blocks.items[f->events.items[i].block]->source))
            return true;
    return false;
}

/* At a loop's header this is a guess, from the edges that enter the loop. */
static int content_on_entry(Finder *f, const StepBlock *block) {
    if (!f->live_in[block->id] || !block->preds.count || f->guessed_wrong[block->id])
        return NONE;
    if (block->preds.count == 1)
        return f->content_out[block->preds.items[0]->id];
    int content = NONE;
    FOR_EACH (StepBlock *, pred, block->preds)
        if (pred->id < block->id)
            content = f->content_out[pred->id];
    if (content == NONE)
        return content;
    FOR_EACH_PHI (phi, block->source)
        if (arrives_as(f, block, phi, NONE, true) &&
            (!is_loop_header(block) || f->stored_in[family_of(f, phi->id)] == f->variable))
            return phi->id;
    return arrives_as(f, block, NULL, content, true) && !(is_loop_header(block) && is_renamed_in(f, block->loop))
               ? content
               : NONE;
}

static bool guess_holds(const Finder *f, const StepBlock *header) {
    int content = f->content_in[header->id];
    FOR_EACH_PHI (phi, header->source)
        if (phi->id == content)
            return arrives_as(f, header, phi, NONE, false);
    return content == NONE || arrives_as(f, header, NULL, content, false);
}

static void find_contents(Finder *f) {
    for (int round = 1, settled = false; !settled; round++) {
        FOR_EACH (StepBlock *, block, f->plan->blocks) {
            int content = f->content_in[block->id] = content_on_entry(f, block);
            for (int i = f->first_event[block->id]; i < f->first_event[block->id + 1]; i++)
                if (f->events.items[i].renames)
                    content = f->events.items[i].content;
            f->content_out[block->id] = content;
        }
        settled = true;
        FOR_EACH (Loop *, loop, f->plan->function->loops)
            if (!guess_holds(f, f->plan->blocks.items[loop->header->id])) {
                f->guessed_wrong[loop->header->id] = true;
                settled = false;
            }
        if (round == MAX_GUESSES)
            FOR_EACH (Loop *, loop, f->plan->function->loops)
                f->guessed_wrong[loop->header->id] = true;
    }
}

static void write_segments(Finder *f) {
    Arena *arena = f->plan->arena;
    Segments *segments = &variable_at(f->plan, f->variable)->segments;
    FOR_EACH (StepBlock *, block, f->plan->blocks) {
        int from = block->start, content = f->content_in[block->id];
        for (int i = f->first_event[block->id]; i < f->first_event[block->id + 1]; i++) {
            const Event *event = &f->events.items[i];
            if (event->reads)
                add_segment(arena, segments, (Segment){from, event->position + 1, content});
            from = event->position + 1;
            if (event->renames)
                content = event->content;
            if (event->writes)
                add_segment(arena, segments, (Segment){from, from + 1, content});
        }
        if (f->live_out[block->id])
            add_segment(arena, segments, (Segment){from, block->end, content});
    }
}

/* The variable of the place that the step loads or stores, if it could be a cell; otherwise NULL. */
static int *accessed_place(Step *step) {
    if (step->kind > STEP_STORE || !ir_is_access(step->value))
        return NULL;
    const Object *object = step->value->object;
    if (object->sharing != SHARED_NOT || object->kind == OBJECT_ROM)
        return NULL;
    return step->kind == STEP_STORE ? &step->result : &step->operands[0];
}

static bool is_direct(const Variable *place) {
    return place->index == NONE && place->offset >= 0 && place->offset < place->symbol->size;
}

/* An indexed access must happen at its step once the object has cells, so it cannot become an operand. */
static bool has_cells(const ObjectUse *use) { return use->direct > 4 * use->indexed; }

static ObjectUse *survey(const Plan *plan) {
    ObjectUse *uses = NEW_ARRAY(plan->arena, ObjectUse, plan->machine->module->objects.count);
    FOR_EACH (StepBlock *, block, plan->blocks)
        for (Step *step = block->steps.items; step <= &LAST(block->steps); step++) {
            if (!accessed_place(step))
                continue;
            const Variable *place = variable_at(plan, *accessed_place(step));
            ObjectUse *use = &uses[place->symbol->id];
            float cost = load_cost(weights_at(plan->machine, block->frequency));

            if (!is_direct(place)) {
                use->indexed += cost;
                continue;
            }

            if (!use->cells) {
                use->traffic = NEW_ARRAY(plan->arena, uint8_t, place->symbol->size);
                use->cells = NEW_ARRAY(plan->arena, Cell *, place->symbol->size);
            }
            bool is_constant = is_number(step->operands[0]);
            use->direct += is_constant || place->symbol->needs.is_lent ? 0 : cost;
            use->traffic[place->offset] |=
                (step->kind == STEP_STORE ? IS_STORED : 0) | (is_constant ? 0 : MOVES_VARIABLES);
        }
    return uses;
}

static void find_barriers(Finder *f, const ObjectUse *uses) {
    FOR_EACH (StepBlock *, block, f->plan->blocks)
        for (int i = 0; i < block->steps.count; i++) {
            Step *step = &block->steps.items[i];
            const Variable *place = accessed_place(step) ? variable_at(f->plan, *accessed_place(step)) : NULL;
            step->meets_cells = place && place->index != NONE && has_cells(&uses[place->symbol->id]);
            if (may_meet_cells(step) || step->kind == STEP_KILL)
                PUSH(f->plan->arena, f->barriers, (Barrier){block, i});
        }
}

typedef VEC(Cell *) Cells;

static void convert_access(Finder *f, ObjectUse *uses, Cells *cells, StepBlock *block, int index) {
    Plan *plan = f->plan;
    Step *step = &block->steps.items[index];
    int *number = accessed_place(step);
    Variable *place = variable_at(plan, *number);
    ObjectUse *use = &uses[place->symbol->id];
    if (!is_direct(place) || !has_cells(use) || use->traffic[place->offset] != WORTH_A_CELL)
        return;
    Cell **cell = &use->cells[place->offset];
    if (!*cell) {
        if (cells->count >= WORK_LIMIT / (plan->blocks.count + f->barriers.count))
            return;
        *cell = NEW(plan->arena, Cell);
        (*cell)->variable = *number;
        place->kind = VARIABLE_CELL;
        PUSH(plan->arena, *cells, *cell);
        PUSH(plan->arena, plan->cells, *number);
    }
    bool stores = step->kind == STEP_STORE;
    PUSH(plan->arena, (*cell)->events,
         (Event){block->id, step_position(block, index), !stores, stores, true,
                 stores ? step->operands[0] : step->result});
    *number = (*cell)->variable;
    step->kind = STEP_COPY;
}

void find_cells(Plan *plan) {
    Finder f = {.plan = plan};
    ObjectUse *uses = survey(plan);
    find_barriers(&f, uses);
    Cells cells = {0};
    FOR_EACH (StepBlock *, block, plan->blocks)
        for (int i = 0; i < block->steps.count; i++)
            if (accessed_place(&block->steps.items[i]))
                convert_access(&f, uses, &cells, block, i);
    if (!cells.count)
        return;
    find_families(&f);
    int count = plan->blocks.count + 1;
    f.first_event = NEW_ARRAY(plan->arena, int, count);
    f.content_in = NEW_ARRAY(plan->arena, int, count);
    f.content_out = NEW_ARRAY(plan->arena, int, count);
    f.live_in = NEW_ARRAY(plan->arena, bool, count);
    f.live_out = NEW_ARRAY(plan->arena, bool, count);
    f.guessed_wrong = NEW_ARRAY(plan->arena, bool, count);
    IntList work = {0};
    FOR_EACH (Cell *, cell, cells) {
        gather_events(&f, cell);
        find_live_blocks(&f, &work);
        find_contents(&f);
        write_segments(&f);
    }
}
