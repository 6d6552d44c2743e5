/* Shared by the passes over a function's instructions. */
#pragma once
#include "m6502/machine.h"

/* R_ bits, with those of a callee. */
int instruction_writes(const Machine *machine, const Instruction *instruction);
/* The registers that running the piece may change. */
int piece_clobbers(const Machine *machine, const Piece *piece);
/* Sets each piece's live_in. */
void find_live_registers(Graph *graph);
/* The registers and flags that are live after each instruction of a piece. */
void find_live_after_each(const Graph *graph, Piece *piece, Bytes *live);
/* Also sorts the pieces. */
void skip_empty_pieces(Graph *graph);
/* Drops instructions whose results are dead, and replaces short runs by shorter ones. */
void combine_instructions(Graph *graph);
void share_tails(Graph *graph);
void drop_unread_spills(Graph *graph);
/* In bytes, with any branch or table that ends it. */
int likely_size(const Machine *machine, const Piece *piece);
PieceList arrange_pieces(Graph *graph);

/* An immediate operand that is known before addresses are, or NONE. */
static inline int number_in(const Instruction *instruction) {
    return instruction->mode == MODE_IMMEDIATE && !instruction->symbol ? instruction->offset : NONE;
}
static inline bool same_instruction(const Instruction *a, const Instruction *b) {
    return a->mnemonic == b->mnemonic && a->mode == b->mode && a->symbol == b->symbol && a->offset == b->offset &&
           a->part == b->part;
}
static inline Sharing sharing_of(const Instruction *instruction) {
    const Object *object = instruction->symbol ? instruction->symbol->object : NULL;
    /* Where a pointer leads is not known here. */
    return instruction->mode == MODE_INDIRECT_Y            ? SHARED_VOLATILE
           : object && instruction->mode != MODE_IMMEDIATE ? object->sharing
                                                           : SHARED_NOT;
}
static inline bool is_shared_access(const Instruction *instruction) { return sharing_of(instruction) != SHARED_NOT; }
static inline bool is_volatile_access(const Instruction *instruction) {
    return sharing_of(instruction) == SHARED_VOLATILE;
}
static inline void make_implied(Instruction *instruction, Mnemonic mnemonic) {
    *instruction = (Instruction){.mnemonic = mnemonic, .origin = instruction->origin};
}
