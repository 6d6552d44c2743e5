/* Turns a function's pieces into one run of instructions, with the jumps that their order leaves. */
#include "m6502/tidy.h"

typedef struct {
    Graph *graph;
    Machine *machine;
    Code *code;
} Layout;

static bool is_lone_return(const Piece *piece) {
    return piece->code.count == 1 && piece->code.items[0].mnemonic == M_RTS && !piece->is_assembly;
}

/* Returns at once instead of jumping to a return, and makes a last call a jump. */
static void shorten_endings(Graph *graph) {
    FOR_EACH (Piece *, piece, graph->pieces) {
        Code *code = &piece->code;
        if (piece->is_assembly)
            continue;
        if (piece->next && !piece->taken && is_lone_return(piece->next)) {
            bool calls = code->count && LAST(*code).mnemonic == M_JSR;
            if (!calls && piece->next->preds.count > 1 && piece->next->id == piece->id + 1)
                continue;
            PUSH(graph->machine->scratch, *code, piece->next->code.items[0]);
            piece->next = NULL;
        }
        if (code->count > 1 && LAST(*code).mnemonic == M_RTS && code->items[code->count - 2].mnemonic == M_JSR)
            code->count--;
        if (code->count && !successor_count(piece) && LAST(*code).mnemonic == M_JSR)
            LAST(*code).mnemonic = M_JMP;
    }
    sort_pieces(graph);
}

static Symbol *label_of(const Layout *layout, Piece *piece) {
    if (!piece->label)
        piece->label = new_label(layout->machine, layout->graph->function);
    return piece->label;
}

static void add(const Layout *layout, Instruction instruction) {
    PUSH(layout->machine->arena, *layout->code, instruction);
}

static void add_jump(const Layout *layout, Piece *from, Mnemonic mnemonic, Piece *to, float share, int flags) {
    PUSH(layout->machine->scratch, from->code,
         (Instruction){.mnemonic = mnemonic,
                       .mode = mnemonic == M_JMP ? MODE_ABSOLUTE : MODE_RELATIVE,
                       .flags = flags,
                       .frequency = from->frequency * share,
                       .symbol = label_of(layout, to),
                       .origin = from->origin});
}

static void add_table(const Layout *layout, Piece *piece) {
    PUSH(layout->machine->scratch, piece->code, (Instruction){.mnemonic = M_LABEL, .symbol = piece->table});
    for (int part = PART_LOW; part <= PART_HIGH; part++)
        FOR_EACH (Piece *, target, piece->cases)
            PUSH(layout->machine->scratch, piece->code,
                 (Instruction){.mnemonic = M_BYTE,
                               .mode = MODE_IMMEDIATE,
                               .part = part,
                               .symbol = label_of(layout, target),
                               .origin = piece->origin});
}

static void add_ending(const Layout *layout, Piece *piece, const Piece *following) {
    for (int i = 0; i < piece->code.count; i++)
        piece->code.items[i].frequency = piece->frequency;
    if (piece->cases.count)
        add_table(layout, piece);
    if (!piece->taken) {
        if (piece->next && piece->next != following)
            add_jump(layout, piece, piece->sure, piece->next, 1, ALWAYS_TAKEN);
        return;
    }
    bool turns = piece->taken == following || (piece->next != following && piece->chance < 0.5F);
    Mnemonic branch = turns ? opposite_branch(piece->branch) : piece->branch;
    Piece *otherwise = turns ? piece->taken : piece->next;
    float share = turns ? 1 - piece->chance : piece->chance;
    add_jump(layout, piece, branch, turns ? piece->next : piece->taken, share, 0);
    if (otherwise != following)
        add_jump(layout, piece, opposite_branch(branch), otherwise, 1 - share, ALWAYS_TAKEN);
}

void order_pieces(Graph *graph) {
    Machine *machine = graph->machine;
    Compiled *compiled = compiled_of(machine, graph->function);
    shorten_endings(graph);
    FOR_EACH (Piece *, piece, graph->pieces)
        compiled->clobbers |= piece_clobbers(machine, piece);
    int count = graph->pieces.count;
    Layout layout = {graph, machine, &compiled->code};
    PieceList order = arrange_pieces(graph);
    int size = 0;
    FOR_EACH (Piece *, piece, order) {
        add_ending(&layout, piece, piece_at + 1 < count ? order.items[piece_at + 1] : NULL);
        size += piece->code.count + 1;
    }
    size += size / 32; /* for branches that grow */
    compiled->code = (Code){NEW_ARRAY(machine->arena, Instruction, size), 0, size};
    FOR_EACH (Piece *, piece, order) {
        if (piece->label)
            add(&layout, (Instruction){.mnemonic = M_LABEL, .symbol = piece->label});
        FOR_EACH (Instruction, instruction, piece->code)
            add(&layout, instruction);
    }
}
