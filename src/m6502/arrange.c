/* Orders a function's pieces. The busiest edges join them into chains that fall through; then each chain, busiest
 * first, goes wherever it adds the least, which may be inside another, since a branch reaches only 127 bytes. */
#include "m6502/tidy.h"

#include <string.h>

/* Sizes are estimates until RAM is placed. */
enum { REACH = 120, ANCHOR_COUNT = 2, NEAREST_GAPS = 3, UNPLACED = -1, IN_HAND = -2 };

typedef struct {
    Piece *follower, *leader; /* its neighbours in its chain */
    Piece *far_end;           /* at either end of a chain: the other */
    const Piece *chain;       /* the same for all of a chain */
    int size;
    int rank;    /* in the order so far, or UNPLACED or IN_HAND */
    int address; /* until it is placed, only relative to the rest of its chain */
    int stamp;
    float cost; /* of its ending, as things stand */
    Weights weights;
} Spot;

typedef struct {
    Piece *first, *last;
    float heat;
} Chain;

typedef struct {
    Graph *graph;
    Machine *machine;
    Spot *spots;
    PieceList order;
    int total_size;
    /* The chain in hand, and the gap being tried for it, which is before the piece of that rank. */
    Chain chain;
    int chain_size, gap, gap_address;
    PieceList involved; /* those with an edge into or out of it */
} Arranger;

typedef struct {
    Piece *from, *to;
    float gain;
    int order;
} Link;

static float gain_of(const Arranger *a, const Piece *from, const Piece *to) {
    Weights weights = a->spots[from->id].weights;
    if (!from->taken)
        return 3 * weights.cycle + (from->sure == M_JMP ? 3.0F : 2.0F) * weights.byte;
    /* Something in a loop has to be taken, and its closing branch costs least. */
    if (to->id <= from->id)
        return 0;
    float share = share_of(from, to), jump_cycles = 2 * MIN(share, 1 - share);
    return (share + jump_cycles * 0.9F) * weights.cycle + (to->preds.count == 1 ? 1.8F : 1) * weights.byte;
}

static int greater_gain_first(const void *left, const void *right) {
    const Link *a = left, *b = right;
    return a->gain > b->gain ? -1 : a->gain < b->gain ? 1 : a->order - b->order;
}

static bool is_far_across(const Arranger *a, const Piece *piece, const Piece *other, int shift,
                          const Piece *other_chain) {
    return a->spots[other->id].chain == other_chain &&
           abs(a->spots[piece->id].address + shift - a->spots[other->id].address) > REACH;
}

static float far_branch_cost(const Arranger *a, const Piece *from, const Piece *to) {
    return from->taken ? (1 + share_of(from, to)) * a->spots[from->id].weights.cycle : 0;
}

/* Joins two chains, unless that puts the ends of busier branches out of each other's reach. */
static void try_link(const Arranger *a, Link link) {
    Spot *from = &a->spots[link.from->id], *to = &a->spots[link.to->id];
    if (from->follower || to->leader || from->chain == to->chain || !link.to->id)
        return;
    Piece *first = from->far_end, *last = to->far_end;
    int gap = from->address + from->size - to->address;
    bool moves_tail = a->spots[last->id].address - to->address < from->address - a->spots[first->id].address;
    const Piece *staying = moves_tail ? from->chain : to->chain;
    int shift = moves_tail ? gap : -gap;
    float loss = 0;
    for (Piece *piece = moves_tail ? link.to : first; piece; piece = a->spots[piece->id].follower) {
        FOR_EACH (Piece *, pred, piece->preds)
            if (pred != link.from && is_far_across(a, piece, pred, shift, staying))
                loss += far_branch_cost(a, pred, piece);
        for (int i = 0; piece->taken && piece != link.from && i < 2; i++)
            if (is_far_across(a, piece, *successor(piece, i), shift, staying))
                loss += far_branch_cost(a, piece, *successor(piece, i));
    }
    if (loss > link.gain)
        return;
    for (const Piece *piece = moves_tail ? link.to : first; piece; piece = a->spots[piece->id].follower) {
        a->spots[piece->id].chain = staying;
        a->spots[piece->id].address += shift;
    }
    from->follower = link.to;
    to->leader = link.from;
    a->spots[first->id].far_end = last;
    a->spots[last->id].far_end = first;
}

static void form_chains(const Arranger *a) {
    VEC(Link) links = {0};
    FOR_EACH (Piece *, piece, a->graph->pieces)
        for (int i = 0; !piece->cases.count && i < successor_count(piece); i++) {
            Piece *to = *successor(piece, i);
            PUSH(a->machine->scratch, links, (Link){piece, to, gain_of(a, piece, to), links.count});
        }
    if (links.count)
        qsort(links.items, (size_t)links.count, sizeof(Link), greater_gain_first);
    FOR_EACH (Link, link, links)
        try_link(a, link);
}

static int address_of(const Arranger *a, const Piece *piece) {
    const Spot *spot = &a->spots[piece->id];
    return spot->address + (spot->rank == IN_HAND ? a->gap_address : spot->rank >= a->gap ? a->chain_size : 0);
}

static bool is_near(const Arranger *a, const Piece *from, const Piece *to) {
    return a->spots[to->id].rank == UNPLACED ||
           abs(address_of(a, to) - address_of(a, from) - a->spots[from->id].size) <= REACH;
}

static const Piece *piece_after(const Arranger *a, const Piece *piece) {
    const Spot *spot = &a->spots[piece->id];
    if (spot->rank == IN_HAND && spot->follower)
        return spot->follower;
    int rank = spot->rank == IN_HAND ? a->gap : spot->rank + 1;
    if (rank == a->gap && spot->rank != IN_HAND && a->chain.first)
        return a->chain.first;
    return rank < a->order.count ? a->order.items[rank] : NULL;
}

/* The cases of a switch that are too far to share a page with the rest, and so cost another jump. */
static float share_beyond_page(const Arranger *a, const Piece *piece) {
    int end = address_of(a, piece) + a->spots[piece->id].size, count = 0;
    FOR_EACH (Piece *, target, piece->cases)
        count += a->spots[target->id].rank != UNPLACED && (unsigned)(address_of(a, target) - end) > 2 * REACH;
    return (float)count / (float)piece->cases.count;
}

/* Beyond a branch that is never taken. */
static float ending_cost(const Arranger *a, const Piece *piece) {
    const Piece *after = piece_after(a, piece);
    Weights w = a->spots[piece->id].weights;
    if (piece->keeps_page)
        return 3 * w.cycle * share_beyond_page(a, piece);
    if (!piece->taken) {
        if (!piece->next || piece->next == after)
            return 0;
        return 3 * w.cycle + (piece->sure != M_JMP && is_near(a, piece, piece->next) ? 2.0F : 3.0F) * w.byte;
    }
    if (piece->next == after || piece->taken == after) {
        const Piece *away = piece->next == after ? piece->taken : piece->next;
        float share = share_of(piece, away);
        /* A rare one may find a jump nearby to go by. */
        return is_near(a, piece, away) ? share * w.cycle
                                       : MIN(1 + 2 * share, 0.4F + 3.5F * share) * w.cycle + 3 * w.byte;
    }
    bool taken_is_near = is_near(a, piece, piece->taken), next_is_near = is_near(a, piece, piece->next);
    float rarer = MIN(piece->chance, 1 - piece->chance);
    if (taken_is_near == next_is_near)
        return taken_is_near ? (1 + 2 * rarer) * w.cycle + 2 * w.byte : (3 + rarer) * w.cycle + 6 * w.byte;
    return (1 + 2 * share_of(piece, taken_is_near ? piece->next : piece->taken)) * w.cycle + 3 * w.byte;
}

static float change_at(const Arranger *a, const Piece *piece) {
    return ending_cost(a, piece) - a->spots[piece->id].cost;
}

static int gap_address(const Arranger *a, int gap) {
    return gap < a->order.count ? a->spots[a->order.items[gap]->id].address : a->total_size;
}

/* What the chain adds in a gap, or at least `limit`. */
static float cost_in_gap(Arranger *a, int gap, float limit) {
    a->gap = gap;
    a->gap_address = gap_address(a, gap);
    const Piece *before = a->order.items[gap - 1];
    int stamp = a->chain.first->id + 1;
    float cost = a->spots[before->id].stamp == stamp ? 0 : change_at(a, before);
    FOR_EACH (Piece *, piece, a->involved)
        cost += change_at(a, piece);
    for (int direction = -1; direction <= 1; direction += 2)
        for (int rank = direction < 0 ? gap - 2 : gap; cost < limit && rank >= 0 && rank < a->order.count;
             rank += direction) {
            const Piece *piece = a->order.items[rank];
            const Spot *spot = &a->spots[piece->id];
            if (abs(spot->address + spot->size - a->gap_address) > REACH)
                break;
            if (spot->stamp != stamp)
                cost += change_at(a, piece);
        }
    return cost;
}

typedef struct {
    int rank;
    float weight;
} Anchor;

static void note_edge(Arranger *a, Anchor *anchors, Piece *from, const Piece *to) {
    const Spot *outside = &a->spots[a->spots[from->id].rank == IN_HAND ? to->id : from->id];
    Spot *source = &a->spots[from->id];
    if (outside->rank < 0)
        return;
    if (source->stamp != a->chain.first->id + 1) {
        source->stamp = a->chain.first->id + 1;
        PUSH(a->machine->scratch, a->involved, from);
    }
    Anchor anchor = {outside->rank, (from->frequency + 1e-4F) * share_of(from, to) * (from->taken ? 4.0F : 1.0F)};
    for (int i = 0; i < ANCHOR_COUNT; i++)
        if (anchor.weight > anchors[i].weight) {
            Anchor displaced = anchors[i];
            anchors[i] = anchor;
            anchor = displaced;
        }
}

static int best_gap(Arranger *a) {
    Anchor anchors[ANCHOR_COUNT] = {0};
    a->involved.count = 0;
    for (Piece *piece = a->chain.first; piece; piece = a->spots[piece->id].follower) {
        FOR_EACH (Piece *, pred, piece->preds)
            if (a->spots[pred->id].rank >= 0)
                note_edge(a, anchors, pred, piece);
        for (int i = 0; i < successor_count(piece); i++)
            note_edge(a, anchors, piece, *successor(piece, i));
    }
    int best = a->order.count;
    /* A little dearer, so that a tie keeps things close. */
    float least = cost_in_gap(a, best, 1e30F) + 1e-3F;
    for (int i = 0; i < ANCHOR_COUNT && anchors[i].weight > 0; i++)
        for (int direction = 1; direction >= -1; direction -= 2) {
            int start = anchors[i].rank + (direction > 0), origin = gap_address(a, start);
            for (int gap = start; gap > 0 && gap < a->order.count && abs(gap_address(a, gap) - origin) <= 2 * REACH;
                 gap += direction) {
                const Piece *before = a->order.items[gap - 1], *after = a->order.items[gap];
                bool is_open = before->next != after && before->taken != after;
                bool is_quiet = is_open || before->frequency * share_of(before, after) < a->chain.first->frequency;
                if ((!is_open && abs(gap_address(a, gap) - origin) > REACH) ||
                    (!is_quiet && abs(gap - start) > NEAREST_GAPS))
                    continue;
                float cost = cost_in_gap(a, gap, least);
                if (cost < least) {
                    least = cost;
                    best = gap;
                }
            }
        }
    return best;
}

static void place_chain(Arranger *a, Chain chain) {
    int length = 0;
    a->chain = chain;
    a->chain_size = 0;
    for (const Piece *piece = chain.first; piece; piece = a->spots[piece->id].follower, length++) {
        Spot *spot = &a->spots[piece->id];
        spot->size += !spot->follower && piece->next ? 3 : 0;
        spot->rank = IN_HAND;
        spot->address = a->chain_size;
        a->chain_size += spot->size;
    }
    int gap = a->order.count ? best_gap(a) : 0, start = gap_address(a, gap), address = start, size = a->chain_size;
    memmove(&a->order.items[gap + length], &a->order.items[gap], sizeof(Piece *) * (size_t)(a->order.count - gap));
    a->order.count += length;
    for (Piece *piece = chain.first, **slot = &a->order.items[gap]; piece; piece = a->spots[piece->id].follower)
        *slot++ = piece;
    for (int rank = gap; rank < a->order.count; rank++) {
        Spot *spot = &a->spots[a->order.items[rank]->id];
        spot->rank = rank;
        spot->address = address;
        address += spot->size;
    }
    a->total_size = address;
    a->chain = (Chain){0};
    a->chain_size = 0;
    int first = gap;
    while (first && (first == gap || gap_address(a, first) >= start - REACH))
        first--;
    for (int rank = first; rank < a->order.count && gap_address(a, rank) <= start + size + REACH; rank++)
        a->spots[a->order.items[rank]->id].cost = ending_cost(a, a->order.items[rank]);
    FOR_EACH (Piece *, piece, a->involved)
        a->spots[piece->id].cost = ending_cost(a, piece);
}

static int hotter_first(const void *left, const void *right) {
    const Chain *a = left, *b = right;
    return a->heat > b->heat ? -1 : a->heat < b->heat ? 1 : a->first->id - b->first->id;
}

PieceList arrange_pieces(Graph *graph) {
    Arena *arena = graph->machine->scratch;
    int count = graph->pieces.count;
    Arranger a = {.graph = graph,
                  .machine = graph->machine,
                  .spots = NEW_ARRAY(arena, Spot, count),
                  .order = {NEW_ARRAY(arena, Piece *, count), 0, count}};
    FOR_EACH (Piece *, piece, graph->pieces)
        a.spots[piece->id] = (Spot){.far_end = piece,
                                    .chain = piece,
                                    .size = likely_size(graph->machine, piece),
                                    .rank = UNPLACED,
                                    .weights = weights_at(graph->machine, piece->frequency)};
    form_chains(&a);
    VEC(Chain) chains = {0};
    FOR_EACH (Piece *, piece, graph->pieces)
        if (!a.spots[piece->id].leader) {
            Chain chain = {piece, a.spots[piece->id].far_end, 0};
            for (const Piece *member = piece; member; member = a.spots[member->id].follower)
                chain.heat += a.spots[member->id].weights.cycle;
            PUSH(arena, chains, chain);
        }
    qsort(chains.items + 1, (size_t)chains.count - 1, sizeof(Chain), hotter_first);
    FOR_EACH (Chain, chain, chains)
        place_chain(&a, chain);
    return a.order;
}
