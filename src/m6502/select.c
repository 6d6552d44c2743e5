/* Takes a function through scheduling, homes and the search, and writes the chosen instructions out as pieces. */
#include "m6502/select.h"

typedef struct {
    Selector *s;
    Graph *graph;
    const Choice *choices;
    Piece *piece; /* being written */
    VEC(const Emitted *) reversed;
} Writer;

static void append(Writer *w, Instruction instruction) { PUSH(w->s->plan->arena, w->piece->code, instruction); }

static Piece *go_on(Writer *w, float frequency) {
    Piece *next = new_piece(w->graph, frequency);
    next->origin = w->piece->origin;
    w->piece->next = next;
    return w->piece = next;
}

static void write_skip(Writer *w, const Instruction *branch, const Instruction *skipped) {
    Piece *before = w->piece;
    go_on(w, before->frequency * branch->frequency);
    append(w, *skipped);
    before->taken = go_on(w, before->frequency);
    before->branch = branch->mnemonic;
    before->chance = 1 - branch->frequency;
    before->origin = branch->origin;
}

/* Stops at the branches that end a block, and leaves those in `reversed`. */
static void write_code(Writer *w, const Emitted *last) {
    for (w->reversed.count = 0; last; last = last->previous)
        PUSH(w->s->plan->arena, w->reversed, last);
    Code *code = &w->piece->code;
    if (!code->capacity && w->reversed.count)
        code->items = vec_grow(w->s->plan->arena, NULL, &code->capacity, w->reversed.count, sizeof(Instruction));
    while (w->reversed.count) {
        const Emitted *emitted = LAST(w->reversed);
        const Instruction *instruction = &emitted->instruction;
        if (instruction->mode == MODE_RELATIVE && !(instruction->flags & SKIPS_NEXT))
            return;
        w->reversed.count--;
        if (instruction->flags & SKIPS_NEXT) {
            write_skip(w, instruction, &POP(w->reversed)->instruction);
        } else if (instruction->mnemonic == M_LABEL) {
            assemble(w->graph, emitted->step->value->assembly, instruction->origin, go_on(w, w->piece->frequency));
            go_on(w, w->piece->frequency);
        } else {
            append(w, *instruction);
        }
    }
}

/* The piece that an edge goes to. Stores that belong before the branch are added to the current piece. */
static Piece *write_edge(Writer *w, const StepBlock *from, int succ_index) {
    const StepBlock *to = from->succs.items[succ_index];
    const State *out = &w->choices[from->id].out, *in = &w->choices[to->id].in;
    Piece *target = w->graph->pieces.items[to->id], *source = w->piece;
    bool is_early = stores_early(w->s, from, succ_index, *out, in);
    w->s->weights = weights_at(w->s->machine, edge_frequency(from, succ_index));
    w->s->may_use_identity = false;
    const Emitted *code = convert_state(w->s, *out, in, to).code;
    if (!code)
        return target;
    if (!is_early && from->succs.count > 1) {
        w->piece = new_piece(w->graph, edge_frequency(from, succ_index));
        w->piece->next = target;
        w->piece->origin = source->origin;
        target = w->piece;
    }
    int first = w->piece->code.count;
    write_code(w, code);
    for (int i = first; i < w->piece->code.count; i++)
        w->piece->code.items[i].origin = source->origin;
    w->piece = source;
    return target;
}

/* How often the loop can go back to its head, or NONE. A bound that every round passes beats the others. */
static int most_repeats(const Loop *loop) {
    int surest = NONE, largest = NONE;
    FOR_EACH (Block *, block, loop->blocks)
        for (const Value *value = block->loop == loop ? block->first : NULL; value; value = value->next) {
            if (value->op != OP_BOUND)
                continue;
            bool precedes_repeats = true, precedes_exits = true;
            FOR_EACH (Block *, other, loop->blocks)
                FOR_EACH (Block *, succ, other->succs)
                    if (!ir_dominates(block, other)) {
                        precedes_repeats &= succ != loop->header;
                        precedes_exits &= ir_loop_contains(loop, succ);
                    }
            int repeats = MAX(0, value->number - (precedes_repeats && precedes_exits));
            largest = MAX(largest, repeats);
            if (precedes_repeats && (surest == NONE || repeats < surest))
                surest = repeats;
        }
    return surest != NONE ? surest : largest;
}

static void write_block(Writer *w, const StepBlock *block) {
    Selector *s = w->s;
    const Choice *choice = &w->choices[block->id];
    const Step *ending = &LAST(block->steps);
    w->piece = w->graph->pieces.items[block->id];
    w->piece->origin = ending->value->origin;
    int repeats = s->plan->function->in_nmi && is_loop_header(block) ? most_repeats(block->loop) : NONE;
    if (repeats != NONE)
        append(w, (Instruction){.mnemonic = M_LABEL,
                                .flags = BOUNDS_LOOP,
                                .offset = repeats,
                                .symbol = new_label(s->machine, s->plan->function)});
    if (ending->kind == STEP_SWITCH) {
        s->table = block->table ? block->table : new_label(s->machine, s->plan->function);
        s->pointer = block->pointer ? block->pointer : new_temporary(w->graph, 2);
    }
    write_code(w, replay_block(s, block, choice->search, choice->entry, choice->exit));
    Mnemonic branches[2];
    int branch_count = 0;
    while (w->reversed.count)
        branches[branch_count++] = POP(w->reversed)->instruction.mnemonic;
    w->piece->origin = ending->value->origin;
    Piece **targets = NEW_ARRAY(s->plan->arena, Piece *, block->succs.count);
    for (int i = 0; i < block->succs.count; i++)
        targets[i] = write_edge(w, block, i);
    if (ending->kind == STEP_SWITCH) {
        w->piece->table = s->table;
        w->piece->keeps_page = block->table != NULL;
        for (int i = ending->value->range.low; i <= ending->value->range.high; i++)
            PUSH(s->plan->arena, w->piece->cases, targets[ending->value->cases[i]]);
        return;
    }
    for (int i = 0; i < branch_count; i++) {
        if (i)
            go_on(w, block->frequency * (1 - w->piece->chance));
        w->piece->branch = branches[i];
        w->piece->taken = targets[0];
        w->piece->chance = block->chance * (branch_count == 1 ? 1 : i ? 0.2F : 0.9F);
    }
    if (block->succs.count)
        w->piece->next = targets[block->succs.count - 1];
}

static void publish_parameters(Plan *plan, const State *entry) {
    Compiled *compiled = compiled_of(plan->machine, plan->function);
    for (int i = 0; i < plan->function->param_count; i++) {
        Parameter *parameter = &compiled->parameters[i];
        Variable *variable = plan->parameters[i] == NONE ? NULL : variable_at(plan, plan->parameters[i]);
        parameter->reg = NONE;
        if (!variable || variable->bit == NONE || !bits_has(plan->blocks.items[0]->live, variable->bit))
            continue;
        parameter->reg = holder_of(entry, plan->parameters[i]);
        if (parameter->reg != NONE) {
            compiled->inputs |= 1 << parameter->reg;
            continue;
        }
        if (!variable->symbol)
            variable->symbol = new_temporary(plan->graph, 1);
        parameter->symbol = variable->symbol;
        parameter->offset = variable->offset;
    }
}

void select_code(Graph *graph) {
    Machine *machine = graph->machine;
    Plan plan = {.graph = graph, .machine = machine, .function = graph->function, .arena = machine->scratch};
    schedule_steps(&plan);
    find_segments(&plan);
    find_cells(&plan);
    leave_in_places(&plan);
    assign_homes(&plan);
    find_liveness(&plan);
    Selector selector = {.plan = &plan, .machine = machine, .variables = plan.variables.items, .tape = &machine->tape};
    Writer writer = {.s = &selector, .graph = graph, .choices = choose_ways(&selector)};
    selector.is_recording = true;
    FOR_EACH (StepBlock *, block, plan.blocks)
        new_piece(graph, block->frequency);
    FOR_EACH (StepBlock *, block, plan.blocks) {
        write_block(&writer, block);
        arena_reset(selector.tape);
    }
    publish_parameters(&plan, &writer.choices[0].in);
}
