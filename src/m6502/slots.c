/* Finds when each temporary's home holds something, drops stores that nothing reads, and lets temporaries that are
 * never wanted together share a slot of the frame. Each slot learns which functions may run while it is in use. */
#include "m6502/tidy.h"

#include <string.h>

/* A temporary has two bits, one for each byte that it may have. */
typedef struct {
    Graph *graph;
    Arena *arena;
    int words;
    Bits **live_in;
    Bits *live;
} Liveness;

static int bit_of(const Symbol *symbol, int offset) { return 2 * ~symbol->id + offset; }

static bool is_plain_store(const Machine *machine, const Instruction *instruction) {
    const Price *price = price_of(machine, instruction);
    return price->writes & R_M && !(price->reads & R_M) && instruction->mode != MODE_INDIRECT_Y;
}

static void step_back(const Machine *machine, const Instruction *instruction, Bits *live, Bits *written) {
    if (!is_temporary(instruction->symbol))
        return;
    int bit = bit_of(instruction->symbol, instruction->offset);
    if (is_plain_store(machine, instruction)) {
        bits_remove(live, bit);
        if (written)
            bits_add(written, bit);
        return;
    }
    bits_add(live, bit);
    if (instruction->mode == MODE_INDIRECT_Y || instruction->mode == MODE_INDIRECT)
        bits_add(live, bit + 1);
}

static void start_at_end(const Liveness *l, Piece *piece) {
    memset(l->live, 0, sizeof(Bits) * (size_t)l->words);
    for (int i = 0; i < successor_count(piece); i++)
        bits_unite(l->live, l->live_in[(*successor(piece, i))->id], l->words);
}

/* Numbers the temporaries that the code names, since most that were asked for were never used. */
static void renumber_temporaries(Graph *graph) {
    FOR_EACH (Symbol *, symbol, graph->temporaries)
        symbol->needs.is_used = false;
    FOR_EACH (Piece *, piece, graph->pieces)
        for (int i = 0; i < piece->code.count; i++)
            if (is_temporary(piece->code.items[i].symbol))
                piece->code.items[i].symbol->needs.is_used = true;
    int count = 0;
    FOR_EACH (Symbol *, symbol, graph->temporaries)
        if (symbol->needs.is_used) {
            symbol->id = ~count;
            graph->temporaries.items[count++] = symbol;
        }
    graph->temporaries.count = count;
}

static Liveness find_live_temporaries(Graph *graph) {
    renumber_temporaries(graph);
    Arena *arena = graph->machine->scratch;
    int count = graph->pieces.count, words = bits_words(2 * graph->temporaries.count);
    Liveness l = {graph, arena, words, NEW_ARRAY(arena, Bits *, count), NEW_ARRAY(arena, Bits, words)};
    Bits *sets = NEW_ARRAY(arena, Bits, 2 * (size_t)count * words);
    FOR_EACH (Piece *, piece, graph->pieces) {
        Bits *live = l.live_in[piece->id] = sets + 2 * (size_t)piece->id * words;
        for (int i = piece->code.count - 1; i >= 0; i--)
            step_back(graph->machine, &piece->code.items[i], live, live + words);
    }
    for (bool changed = words > 0; changed;) {
        changed = false;
        for (int id = count - 1; id >= 0; id--) {
            start_at_end(&l, graph->pieces.items[id]);
            for (int word = 0; word < words; word++)
                l.live[word] &= ~l.live_in[id][words + word];
            changed |= bits_unite(l.live_in[id], l.live, words);
        }
    }
    return l;
}

void drop_unread_spills(Graph *graph) {
    Liveness l = find_live_temporaries(graph);
    FOR_EACH (Piece *, piece, graph->pieces) {
        start_at_end(&l, piece);
        Instruction *code = piece->code.items;
        int first = piece->code.count;
        for (int i = first - 1; i >= 0; i--) {
            if (is_temporary(code[i].symbol) && is_plain_store(graph->machine, &code[i]) &&
                !bits_has(l.live, bit_of(code[i].symbol, code[i].offset)))
                continue;
            step_back(graph->machine, &code[i], l.live, NULL);
            code[--first] = code[i];
        }
        if (first)
            remove_instructions(&piece->code, 0, first);
    }
}

typedef struct {
    int number;
    float weight;
    IntList rivals;
    Bits *spans;
    Symbol *slot;
} Temporary;

static void add_rivals(const Liveness *l, Temporary *temporaries, int number) {
    FOR_EACH_BIT (bit, l->live, l->words)
        if (bit / 2 != number) {
            PUSH(l->arena, temporaries[number].rivals, bit / 2);
            PUSH(l->arena, temporaries[bit / 2].rivals, number);
        }
}

static void add_span(const Liveness *l, Temporary *temporary, const Function *callee) {
    const Machine *machine = l->graph->machine;
    bits_unite(temporary->spans, compiled_of(machine, callee)->reach, machine->function_words);
}

/* The function whose parameter an instruction sets, or NULL. */
static const Function *parameter_owner(const Instruction *instruction) {
    const Symbol *symbol = instruction->symbol;
    return symbol && symbol->kind == SYMBOL_FRAME && !symbol->object ? symbol->function : NULL;
}

/* Gives the callee whose frame is in use at the piece's end. */
static const Function *span_arguments(const Liveness *l, Temporary *temporaries, const Piece *piece,
                                      const Function *callee) {
    for (int i = 0; i < piece->code.count; i++) {
        const Instruction *instruction = &piece->code.items[i];
        callee = instruction->mnemonic == M_JSR ? NULL : callee ? callee : parameter_owner(instruction);
        if (callee && is_temporary(instruction->symbol))
            add_span(l, &temporaries[~instruction->symbol->id], callee);
    }
    return callee;
}

/* A callee's frame is in use from the first store to one of its parameters, and branches may come before the call. */
static void survey_arguments(const Liveness *l, Temporary *temporaries) {
    const Function **pending = NEW_ARRAY(l->arena, const Function *, l->graph->pieces.count);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH (Piece *, piece, l->graph->pieces) {
            const Function *callee = span_arguments(l, temporaries, piece, pending[piece->id]);
            for (int i = 0; callee && i < successor_count(piece); i++) {
                int id = (*successor(piece, i))->id;
                assert(!pending[id] || pending[id] == callee);
                changed |= !pending[id] && id <= piece->id;
                pending[id] = callee;
            }
        }
    }
}

static void survey_piece(const Liveness *l, Temporary *temporaries, Piece *piece) {
    const Machine *machine = l->graph->machine;
    start_at_end(l, piece);
    if (piece->is_assembly)
        FOR_EACH_BIT (bit, l->live, l->words)
            add_span(l, &temporaries[bit / 2], l->graph->function);
    for (int i = piece->code.count - 1; i >= 0; i--) {
        const Instruction *instruction = &piece->code.items[i];
        const Function *callee = callee_of(instruction) ? callee_of(instruction) : parameter_owner(instruction);
        if (callee)
            FOR_EACH_BIT (bit, l->live, l->words)
                add_span(l, &temporaries[bit / 2], callee);
        if (!is_temporary(instruction->symbol))
            continue;
        temporaries[~instruction->symbol->id].weight += piece->frequency;
        if (is_plain_store(machine, instruction))
            add_rivals(l, temporaries, ~instruction->symbol->id);
        step_back(machine, instruction, l->live, NULL);
    }
}

static int busier_first(const void *left, const void *right) {
    const Temporary *a = *(Temporary *const *)left, *b = *(Temporary *const *)right;
    return a->weight > b->weight ? -1 : a->weight < b->weight ? 1 : a->number - b->number;
}

static void give_slots(Graph *graph, Temporary *temporaries) {
    Machine *machine = graph->machine;
    int count = graph->temporaries.count, first_id = machine->image->symbols.count;
    Temporary **order = NEW_ARRAY(machine->scratch, Temporary *, count);
    for (int i = 0; i < count; i++)
        order[i] = &temporaries[i];
    qsort(order, (size_t)count, sizeof(Temporary *), busier_first);
    int *barred = NEW_ARRAY(machine->scratch, int, count);
    Bits **spans = NEW_ARRAY(machine->scratch, Bits *, count);
    for (int i = 0; i < count; i++) {
        FOR_EACH (int, rival, order[i]->rivals)
            if (temporaries[rival].slot)
                barred[temporaries[rival].slot->id - first_id] = i + 1;
        int size = graph->temporaries.items[order[i]->number]->size, id = first_id;
        while (id < machine->image->symbols.count &&
               (barred[id - first_id] == i + 1 || machine->image->symbols.items[id]->size != size))
            id++;
        if (id == machine->image->symbols.count) {
            Symbol *slot = new_symbol(machine, SYMBOL_FRAME, NULL, size);
            slot->function = graph->function;
            slot->needs.zero_page = size > 1;
            slot->needs.spans = spans[id - first_id] = NEW_ARRAY(machine->arena, Bits, machine->function_words);
            bits_add(spans[id - first_id], graph->function->id);
        }
        order[i]->slot = machine->image->symbols.items[id];
        bits_unite(spans[id - first_id], order[i]->spans, machine->function_words);
    }
}

void share_slots(Graph *graph) {
    Machine *machine = graph->machine;
    Liveness l = find_live_temporaries(graph);
    Temporary *temporaries = NEW_ARRAY(l.arena, Temporary, graph->temporaries.count);
    for (int i = 0; i < graph->temporaries.count; i++)
        temporaries[i] = (Temporary){.number = i, .spans = NEW_ARRAY(l.arena, Bits, machine->function_words)};
    survey_arguments(&l, temporaries);
    FOR_EACH (Piece *, piece, graph->pieces)
        survey_piece(&l, temporaries, piece);
    memcpy(l.live, l.live_in[0], sizeof(Bits) * (size_t)l.words);
    FOR_EACH_BIT (bit, l.live, l.words)
        add_rivals(&l, temporaries, bit / 2);
    give_slots(graph, temporaries);
    for (int i = 0; i < graph->function->param_count; i++) {
        Parameter *parameter = &compiled_of(machine, graph->function)->parameters[i];
        Symbol *home = parameter->symbol;
        bool is_read = home && home->needs.is_used && bits_has(l.live, bit_of(home, parameter->offset));
        parameter->symbol = is_read ? temporaries[~home->id].slot : NULL;
    }
    FOR_EACH (Piece *, piece, graph->pieces)
        for (int i = 0; i < piece->code.count; i++)
            if (is_temporary(piece->code.items[i].symbol))
                piece->code.items[i].symbol = temporaries[~piece->code.items[i].symbol->id].slot;
}
