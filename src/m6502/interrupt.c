/* Makes the NMI give back the registers as it found them. X and Y are saved only on the ways that change them, since
 * most frames have little to send. Memory is quicker than the stack, and the NMI's frames forbid nesting anyway. */
#include "m6502/tidy.h"

typedef struct {
    Graph *graph;
    Register reg;
    Symbol *home;    /* NULL for the stack */
    bool *is_inside; /* by piece: the interrupted value is in its home */
} Saver;

static Instruction move_of(const Saver *saver, bool restores, const Origin *origin) {
    if (!saver->home)
        return (Instruction){.mnemonic = restores ? M_PLA : M_PHA, .origin = origin};
    return (Instruction){.mnemonic = (restores ? M_LDA : M_STA) + saver->reg,
                         .mode = MODE_ABSOLUTE,
                         .symbol = saver->home,
                         .origin = origin};
}

/* Adds whatever shares a loop with the inside, or could not bear a restore on the way to it. */
static void close_inside(const Saver *saver) {
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH (Piece *, piece, saver->graph->pieces)
            FOR_EACH (Piece *, pred, piece->preds) {
                if (saver->is_inside[pred->id] && !saver->is_inside[piece->id] &&
                    piece->live_in & (R_NZ | 1 << saver->reg))
                    changed = saver->is_inside[piece->id] = true;
                bool loop_is_inside = false;
                for (int id = piece->id; id <= pred->id; id++)
                    loop_is_inside |= saver->is_inside[id];
                for (int id = piece->id; loop_is_inside && id <= pred->id; id++) {
                    changed |= !saver->is_inside[id];
                    saver->is_inside[id] = true;
                }
            }
    }
}

static void guard_edges(const Saver *saver, Piece *piece) {
    Arena *arena = saver->graph->machine->scratch;
    bool is_inside = saver->is_inside[piece->id];
    for (int i = 0; i < successor_count(piece); i++) {
        Piece **target = successor(piece, i);
        if (saver->is_inside[(*target)->id] == is_inside)
            continue;
        Piece *between = new_piece(saver->graph, piece->frequency * share_of(piece, *target));
        PUSH(arena, between->code, move_of(saver, is_inside, piece->origin));
        between->origin = piece->origin;
        between->next = *target;
        *target = between;
    }
    if (is_inside && !piece->is_assembly && piece->code.count && LAST(piece->code).mnemonic == M_RTS)
        insert_instruction(arena, &piece->code, piece->code.count - 1, move_of(saver, true, piece->origin));
    if (is_inside && !piece->id)
        insert_instruction(arena, &piece->code, 0, move_of(saver, false, piece->origin));
}

static void save_register(Graph *graph, Register reg) {
    Machine *machine = graph->machine;
    int count = graph->pieces.count;
    Saver saver = {graph, reg, NULL, NEW_ARRAY(machine->scratch, bool, count)};
    bool is_changed = false, is_everywhere = reg == REG_A || is_optimised_for_size(machine);
    FOR_EACH (Piece *, piece, graph->pieces) {
        saver.is_inside[piece->id] = piece_clobbers(machine, piece) >> reg & 1;
        is_changed |= saver.is_inside[piece->id];
    }
    if (!is_changed)
        return;
    for (int id = 0; id < count; id++)
        saver.is_inside[id] |= is_everywhere;
    close_inside(&saver);
    if (reg != REG_A || !is_optimised_for_size(machine))
        saver.home = new_symbol(machine, SYMBOL_RAM, arena_format(machine->arena, "nmi_saved_%c", "axy"[reg]), 1);
    for (int id = 0; id < count; id++)
        guard_edges(&saver, graph->pieces.items[id]);
    sort_pieces(graph);
}

void save_registers(Graph *graph) {
    for (int reg = REG_Y; reg >= REG_A; reg--) {
        find_live_registers(graph);
        save_register(graph, reg);
    }
    FOR_EACH (Piece *, piece, graph->pieces) {
        if (!piece->is_assembly && piece->code.count && LAST(piece->code).mnemonic == M_RTS)
            LAST(piece->code).mnemonic = M_RTI;
        /* A restore on the way here has changed N and Z. */
        if (mnemonic_info[piece->sure].reads & R_NZ)
            piece->sure = M_JMP;
    }
}
