/* Chooses instructions and registers together. Each step offers a few sequences from a given state of the registers; a
 * beam search finds good ways through each block; and one way is then chosen for every block at once. */
#pragma once
#include "m6502/plan.h"

/* A live variable that is in no register, or is not dirty, is in its home. */
typedef struct {
    int held[REG_COUNT]; /* variables, or NONE */
    int flags_of;        /* the variable that N and Z describe, or NONE */
    uint8_t dirty;       /* R_ bits; registers that hold the same variable agree */
    uint8_t carry;       /* Carry */
    bool is_stored;      /* the next step, a store, has been done already */
    uint8_t padding;     /* zero, so that states compare as bytes */
} State;

#define EMPTY_STATE ((State){{NONE, NONE, NONE}, NONE, 0, CARRY_UNKNOWN, false, 0})

/* A branch to a successor has that one's index as its offset. An asm block is a label with its step. */
typedef struct Emitted {
    Instruction instruction;
    const Step *step;
    struct Emitted *previous;
} Emitted;

/* A sequence in the making. A copy can be continued in another way. */
typedef struct {
    State state;
    float cost;
    bool failed;
    Emitted *code; /* its last instruction, while recording */
} Attempt;

typedef struct Selector Selector;
struct Selector {
    Plan *plan;
    Machine *machine;
    Variable *variables;
    const Step *step;
    Weights weights;
    const Bits *soon; /* of the block */
    int tested;       /* the variable whose flags the block's ending can use, or NONE */
    bool is_thorough, keeps_page, may_use_identity, is_recording;
    Arena *tape;             /* for what is recorded, which lasts for one block */
    Symbol *table, *pointer; /* of the block's switch, while recording */
    void (*accept)(Selector *selector, const Attempt *attempt);
    void *context;
};

typedef struct {
    Mode mode;    /* never a zero-page mode, unless the instruction has no other */
    int variable; /* NONE for an instruction with no operand */
    bool is_identity;
} Operand;

/* moves.c. `via` is the register to index by, or NONE for any; registers in `keep` must not change. */
void put(Selector *s, Attempt *t, Mnemonic mnemonic, Operand operand);
/* Any instruction whose operand is no variable. */
void put_raw(Selector *s, Attempt *t, Instruction instruction);
void flush(Selector *s, Attempt *t, Register reg);
/* Before the step's own work overwrites a register. */
void claim(Selector *s, Attempt *t, Register reg);
void forget(State *state, int variable);
/* The step's result is now in the register. */
void define(const Selector *s, Attempt *t, Register reg);
void load(Selector *s, Attempt *t, Register reg, int variable, int via, int keep);
/* Gets ready to read a variable as an operand, and to read or write its home. */
Operand readable(Selector *s, Attempt *t, int variable, int via, int keep);
Operand addressable(Selector *s, Attempt *t, int variable, int via, int keep);
bool is_spent(const Step *step, int variable);
void drop_dead(const Plan *plan, State *state, const StepBlock *block);
/* What of a state a block can be entered with. */
State state_on_entry(const Plan *plan, State state, const StepBlock *block);
/* The cheapest moves between two states at the head of `block`. `to` came from state_on_entry. */
Attempt convert_state(Selector *s, State from, const State *to, const StepBlock *block);

/* offers.c: passes each way to do s->step to s->accept. There is always one. */
void offer_step(Selector *s, const State *state);

/* search.c */
enum { MAX_ENTRIES = 8, MAX_WIDTH = 24 };
#define IMPOSSIBLE 1e30F

typedef struct {
    State state;
    uint8_t parent[MAX_ENTRIES]; /* by entry: its index in the layer before */
} Trail;

typedef struct {
    int entry_count, exit_count;
    Trail **layers;              /* the entries, then the states after each step */
    float (*costs)[MAX_ENTRIES]; /* by exit and entry */
} Search;

void aim_selector(Selector *s, const StepBlock *block);
/* Every entry reaches at least one exit. */
Search *search_block(Selector *s, const StepBlock *block, const State *entries, int entry_count, int width);
Emitted *replay_block(Selector *s, const StepBlock *block, const Search *search, int entry, int exit);
/* What a state is likely to cost or save later, in loads from zero page. */
float state_outlook(const Selector *s, const State *state);

/* choose.c */
typedef struct {
    const Search *search;
    int entry, exit;
    State in, out;
} Choice;

/* By block. */
Choice *choose_ways(Selector *s);
/* Whether the moves on an edge are all stores, and best done before the branch. */
bool stores_early(const Selector *s, const StepBlock *from, int succ_index, State out, const State *in);

static inline int holder_of(const State *state, int variable) {
    return state->held[REG_A] == variable   ? REG_A
           : state->held[REG_X] == variable ? REG_X
           : state->held[REG_Y] == variable ? REG_Y
                                            : NONE;
}
static inline int index_holder_of(const State *state, int variable) {
    return state->held[REG_X] == variable ? REG_X : state->held[REG_Y] == variable ? REG_Y : NONE;
}
static inline bool is_dirty(const State *state, int variable) {
    int reg = holder_of(state, variable);
    return reg != NONE && state->dirty >> reg & 1;
}
static inline bool same_state(const State *a, const State *b) { return !__builtin_memcmp(a, b, sizeof(State)); }
static inline bool is_wanted_soon(const Selector *s, int variable) {
    return s->variables[variable].bit == NONE || bits_has(s->soon, s->variables[variable].bit);
}
static inline Register other_index(Register reg) { return reg == REG_X ? REG_Y : REG_X; }
static inline int index_bit(Operand operand) {
    return operand.mode == MODE_ABSOLUTE_X ? R_X : operand.mode > MODE_ABSOLUTE_X ? R_Y : 0;
}
static inline Operand immediate(int number) { return (Operand){MODE_IMMEDIATE, number & 0xFF, false}; }
static inline Mnemonic store_of(Register reg) { return M_STA + reg; }
static inline Mnemonic load_of(Register reg) { return M_LDA + reg; }

#define IMPLIED ((Operand){MODE_IMPLIED, NONE, false})
