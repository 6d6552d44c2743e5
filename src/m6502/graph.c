/* The graph of a function's pieces: its order, and which registers are live in it. */
#include "m6502/tidy.h"

#include <string.h>

Piece *new_piece(Graph *graph, float frequency) {
    Piece *piece = NEW(graph->machine->scratch, Piece);
    *piece = (Piece){.id = graph->pieces.count, .frequency = frequency, .sure = M_JMP};
    PUSH(graph->machine->scratch, graph->pieces, piece);
    return piece;
}

Symbol *new_temporary(Graph *graph, int size) {
    Symbol *symbol = NEW(graph->machine->scratch, Symbol);
    *symbol = (Symbol){.kind = SYMBOL_FRAME, .id = ~graph->temporaries.count, .size = size};
    PUSH(graph->machine->scratch, graph->temporaries, symbol);
    return symbol;
}

void insert_instruction(Arena *arena, Code *code, int at, Instruction instruction) {
    PUSH(arena, *code, instruction);
    memmove(&code->items[at + 1], &code->items[at], sizeof(Instruction) * (size_t)(code->count - 1 - at));
    code->items[at] = instruction;
}

void remove_instructions(Code *code, int first, int count) {
    code->count -= count;
    memmove(&code->items[first], &code->items[first + count], sizeof(Instruction) * (size_t)(code->count - first));
}

int likely_size(const Machine *machine, const Piece *piece) {
    int size = (piece->taken ? 2 : 0) + 2 * piece->cases.count;
    FOR_EACH (Instruction, instruction, piece->code) {
        const Symbol *symbol = instruction.symbol;
        bool is_short = symbol && (symbol->object ? machine->in_zero_page[symbol->id] : symbol->kind == SYMBOL_FRAME);
        size += machine->prices[is_short][instruction.mnemonic][instruction.mode].bytes;
    }
    return size;
}

void sort_pieces(Graph *graph) {
    Arena *arena = graph->machine->scratch;
    int count = graph->pieces.count, depth = 0, first = count;
    Piece **stack = NEW_ARRAY(arena, Piece *, count), **order = NEW_ARRAY(arena, Piece *, count);
    int *visited = NEW_ARRAY(arena, int, count); /* one more than the successors looked at */
    stack[depth++] = graph->pieces.items[0];
    visited[0] = 1;
    while (depth) {
        Piece *piece = stack[depth - 1];
        int index = visited[piece->id]++ - 1, total = successor_count(piece);
        if (index == total) {
            order[--first] = stack[--depth];
            continue;
        }
        /* Whichever came first before, stays first. */
        bool is_reversed = !piece->taken || piece->taken->id > piece->next->id;
        Piece *succ = *successor(piece, is_reversed ? total - 1 - index : index);
        if (!visited[succ->id]) {
            visited[succ->id] = 1;
            stack[depth++] = succ;
        }
    }
    graph->pieces = (PieceList){order + first, count - first, count - first};
    FOR_EACH (Piece *, piece, graph->pieces) {
        piece->id = piece_at;
        piece->preds.count = 0;
    }
    FOR_EACH (Piece *, piece, graph->pieces)
        for (int i = 0; i < successor_count(piece); i++) {
            PieceList *preds = &(*successor(piece, i))->preds;
            if (!preds->count || LAST(*preds) != piece)
                PUSH(arena, *preds, piece);
        }
}

void skip_empty_pieces(Graph *graph) {
    FOR_EACH (Piece *, piece, graph->pieces) {
        for (int i = 0; i < successor_count(piece); i++) {
            Piece **target = successor(piece, i);
            /* An endless loop may be nothing but empty pieces. */
            for (int hops = 0; hops < 8 && !(*target)->code.count && (*target)->next && !(*target)->taken; hops++)
                *target = (*target)->next;
        }
        if (piece->taken == piece->next)
            piece->taken = NULL;
    }
    sort_pieces(graph);
}

int instruction_writes(const Machine *machine, const Instruction *instruction) {
    const Function *callee = instruction->mnemonic == M_JSR ? callee_of(instruction) : NULL;
    return callee ? compiled_of(machine, callee)->clobbers | R_FLAGS | R_M : price_of(machine, instruction)->writes;
}

int piece_clobbers(const Machine *machine, const Piece *piece) {
    int clobbers = 0;
    FOR_EACH (Instruction, instruction, piece->code) {
        const Function *callee = callee_of(&instruction);
        bool leaves = instruction.mnemonic == M_JSR || instruction.mnemonic == M_JMP;
        bool is_inside = instruction.symbol && instruction.symbol->kind == SYMBOL_LABEL;
        clobbers |= price_of(machine, &instruction)->writes;
        if (callee)
            clobbers |= compiled_of(machine, callee)->clobbers;
        else if (piece->is_assembly && (instruction.mnemonic == M_BYTE || (leaves && !is_inside)))
            clobbers |= R_AXY;
    }
    return clobbers & R_AXY;
}

static int live_before(const Graph *graph, const Instruction *instruction, int live) {
    const Machine *machine = graph->machine;
    if (instruction->mnemonic == M_RTS)
        return graph->function->has_result ? R_A : 0;
    int reads = instruction->mnemonic == M_JSR ? compiled_of(machine, callee_of(instruction))->inputs
                                               : price_of(machine, instruction)->reads;
    /* BIT is only ever used for N. */
    if (instruction->mnemonic == M_BIT)
        reads = 0;
    return ((live & ~instruction_writes(machine, instruction)) | reads) & R_ALL;
}

static int live_at_end(Piece *piece) {
    int live = piece->taken ? mnemonic_info[piece->branch].reads : 0;
    for (int i = 0; i < successor_count(piece); i++)
        live |= (*successor(piece, i))->live_in;
    return live;
}

void find_live_registers(Graph *graph) {
    uint8_t(*effects)[2] = arena_alloc(graph->machine->scratch, 2 * (size_t)graph->pieces.count);
    FOR_EACH (Piece *, piece, graph->pieces) {
        int least = 0, most = piece->is_assembly ? 0 : R_ALL;
        for (int i = piece->is_assembly ? NONE : piece->code.count - 1; i >= 0; i--) {
            least = live_before(graph, &piece->code.items[i], least);
            most = live_before(graph, &piece->code.items[i], most);
        }
        effects[piece->id][0] = piece->live_in = least;
        effects[piece->id][1] = most;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int id = graph->pieces.count - 1; id >= 0; id--) {
            Piece *piece = graph->pieces.items[id];
            int live = effects[id][0] | (live_at_end(piece) & effects[id][1]);
            changed |= live != piece->live_in;
            piece->live_in = live;
        }
    }
}

void find_live_after_each(const Graph *graph, Piece *piece, Bytes *live) {
    if (live->capacity < piece->code.count)
        live->items = vec_grow(graph->machine->scratch, live->items, &live->capacity, piece->code.count, 1);
    for (int i = piece->code.count - 1, set = live_at_end(piece); i >= 0; i--) {
        live->items[i] = set;
        set = live_before(graph, &piece->code.items[i], set);
    }
}

static bool is_dead(const Machine *machine, const Instruction *instruction, int live) {
    int writes = instruction_writes(machine, instruction);
    return writes && !(writes & (live | R_M | R_STACK)) && !is_volatile_access(instruction);
}

static bool is_shift(const Instruction *instruction, Mnemonic mnemonic) {
    return instruction->mnemonic == mnemonic && instruction->mode == MODE_IMPLIED;
}

/* A shift by six or seven is quicker the other way round, through the carry. `code` ends with the shifts. */
static int shorten_shifts(Instruction *code, int count) {
    Mnemonic shift = code[count - 1].mnemonic;
    int length = 0;
    while (length < MIN(count, 7) && is_shift(&code[count - 1 - length], shift))
        length++;
    if (length < 6)
        return count;
    int first = count - length, turns = 9 - length;
    for (int i = 0; i <= turns; i++)
        make_implied(&code[first + i], shift == M_LSR ? M_ROL : M_ROR);
    code[first].mnemonic = shift == M_LSR ? M_ASL : M_LSR;
    code[first + turns].mnemonic = M_AND;
    code[first + turns].mode = MODE_IMMEDIATE;
    code[first + turns].offset = (shift == M_LSR ? 255 >> length : 255 << length) & 255;
    return first + turns + 1;
}

/* Whether `first` has been made to do the work of `second` too. */
static bool merge_pair(Instruction *first, const Instruction *second) {
    bool is_mask = first->mnemonic == M_AND && number_in(first) != NONE;
    if (has_mode(M_LAX, first->mode) && ((first->mnemonic == M_LDA && second->mnemonic == M_TAX) ||
                                         (first->mnemonic == M_LDX && second->mnemonic == M_TXA)))
        first->mnemonic = M_LAX;
    else if (is_mask && is_shift(second, M_LSR))
        first->mnemonic = M_ALR;
    else if (is_mask && first->offset < 128 && second->mnemonic == M_CLC)
        first->mnemonic = M_ANC;
    else
        return false;
    first->flags = second->flags;
    return true;
}

static void combine_in_piece(const Graph *graph, Piece *piece, Bytes *live) {
    Instruction *code = piece->code.items;
    int first = piece->code.count, count = 0;
    for (int i = first - 1, set = live_at_end(piece); i >= 0; i--)
        if (!is_dead(graph->machine, &code[i], set)) {
            set = live_before(graph, &code[i], set);
            code[--first] = code[i];
        }
    if (first)
        remove_instructions(&piece->code, 0, first);
    find_live_after_each(graph, piece, live);
    for (int i = 0; i < piece->code.count; i++) {
        if (count && !graph->machine->options.official_opcodes && merge_pair(&code[count - 1], &code[i]))
            continue;
        code[count++] = code[i];
        bool ends_run = i + 1 == piece->code.count || code[i + 1].mnemonic != code[i].mnemonic;
        if (ends_run && !(live->items[i] & R_C) && (is_shift(&code[i], M_LSR) || is_shift(&code[i], M_ASL)))
            count = shorten_shifts(code, count);
    }
    piece->code.count = count;
}

void combine_instructions(Graph *graph) {
    Bytes live = {0};
    find_live_registers(graph);
    FOR_EACH (Piece *, piece, graph->pieces)
        if (!piece->is_assembly)
            combine_in_piece(graph, piece, &live);
}
