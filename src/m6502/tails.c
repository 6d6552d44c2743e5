/* Makes pieces that end with the same instructions, and go on to the same place, share them. */
#include "m6502/tidy.h"

enum { MAX_COMPARED = 12 };

/* share_slots needs a call to stay in one piece with the temporaries used to set it up. */
static int common_length(const Piece *a, const Piece *b) {
    int length = 0;
    for (bool has_call = false; length < MIN(a->code.count, b->code.count); length++) {
        const Instruction *own = &a->code.items[a->code.count - 1 - length];
        if (!same_instruction(own, &b->code.items[b->code.count - 1 - length]) ||
            (has_call && is_temporary(own->symbol)) || own->mode == MODE_INDIRECT)
            break;
        has_call |= own->mnemonic == M_JSR;
    }
    return length;
}

static Piece tail_of(const Piece *piece, int length) {
    return (Piece){.code = {piece->code.items + piece->code.count - length, length, length}};
}

static float gain_of_sharing(const Machine *machine, const Piece *a, const Piece *b, int length) {
    Piece tail = tail_of(a, length);
    bool is_whole = length == a->code.count || length == b->code.count;
    Weights rarer = weights_at(machine, MIN(a->frequency, b->frequency));
    float jump = a->next ? (is_whole ? 1.0F : 2.0F) * rarer.cycle : 3 * (rarer.cycle + rarer.byte);
    return (float)likely_size(machine, &tail) * rarer.byte -
           (length == a->code.count && length == b->code.count ? 0 : jump);
}

/* Returns the piece that now holds the tail. */
static Piece *share_tail(Graph *graph, Piece *a, Piece *b, int length) {
    Piece *tail = new_piece(graph, a->frequency + b->frequency);
    tail->next = a->next;
    tail->origin = a->origin;
    a->code.count -= length;
    b->code.count -= length;
    a->next = b->next = tail;
    for (int i = 0; i < length; i++) {
        Instruction own = a->code.items[a->code.count + i], other = b->code.items[b->code.count + i];
        own.origin = a->frequency >= b->frequency ? own.origin : other.origin;
        own.flags &= other.flags;
        own.first_index = MIN(own.first_index, other.first_index);
        own.last_index = MAX(own.last_index, other.last_index);
        PUSH(graph->machine->scratch, tail->code, own);
    }
    return tail;
}

static void share_among(Graph *graph, PieceList *group) {
    for (int i = 1; i < group->count; i++) {
        Piece *piece = group->items[i];
        int best = NONE, best_length = 0;
        for (int other = MAX(0, i - MAX_COMPARED); other < i; other++) {
            int length = group->items[other] ? common_length(piece, group->items[other]) : 0;
            if (length > best_length && gain_of_sharing(graph->machine, piece, group->items[other], length) > 0) {
                best = other;
                best_length = length;
            }
        }
        if (best != NONE) {
            group->items[i] = share_tail(graph, piece, group->items[best], best_length);
            group->items[best] = NULL;
        }
    }
}

static bool can_share(const Piece *piece) { return !piece->is_assembly && !piece->taken && !piece->cases.count; }

void share_tails(Graph *graph) {
    PieceList group = {0}, endings = {0};
    for (int id = graph->pieces.count - 1; id >= 0; id--) {
        Piece *piece = graph->pieces.items[id];
        if (can_share(piece) && !piece->next)
            PUSH(graph->machine->scratch, endings, piece);
        group.count = 0;
        FOR_EACH (Piece *, pred, piece->preds)
            if (can_share(pred) && pred->next == piece && pred->id < id)
                PUSH(graph->machine->scratch, group, pred);
        share_among(graph, &group);
    }
    share_among(graph, &endings);
}
