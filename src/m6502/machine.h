/* What the stages of the back end share: the program so far, and one function's code as a graph. */
#pragma once
#include "ir/analysis.h"
#include "m6502/image.h"

typedef enum { REG_A, REG_X, REG_Y, REG_COUNT } Register; /* 1 << Register is its R_ bit */
enum { NONE = -1 };

/* Instruction.flags */
enum {
    LEAVES_CARRY_CLEAR = 1,
    LEAVES_CARRY_SET = 2,
    SKIPS_NEXT = 4,    /* a branch, not yet given a target, over one instruction */
    ALWAYS_TAKEN = 8,  /* a branch that stands for a jump */
    BOUNDS_LOOP = 16,  /* a label at the head of a loop that goes round again at most `offset` times */
    KEEPS_PAGE = 64,   /* a JMP through a pointer whose high byte was set long before */
    HAND_WRITTEN = 32, /* from an asm block */
};

/* Code costs cycles * cycle + bytes * byte. */
typedef struct {
    float cycle, byte;
} Weights;

/* In a register, else at symbol + offset, else not wanted. */
typedef struct {
    int reg;
    Symbol *symbol;
    int offset;
} Parameter;

typedef struct {
    Symbol *symbol;
    Parameter *parameters;
    int inputs, clobbers; /* R_ bits; a result is in A */
    bool sets_flags;      /* N and Z describe its result */
    int call_count;       /* the places that call it */
    VEC(const Assembly *) assemblies;
    Bits *reach; /* itself and all that it may call */
    Code code;
} Compiled;

typedef struct {
    uint8_t cycles, bytes, reads, writes;
} Price;

typedef struct {
    Module *module;
    MachineOptions options;
    Diagnostics *diag;
    Image *image;
    Arena *arena;
    Arena *scratch;     /* reset after each function */
    Arena tape;         /* reset after each block */
    Compiled *compiled; /* by function id */
    int function_words;
    int value_count;                      /* in the whole module */
    bool *in_zero_page;                   /* by object id: selection may count on it */
    Symbol *identity;                     /* the table whose byte N is N; NULL until wanted */
    Price prices[2][M_COUNT][MODE_COUNT]; /* the second for an operand in zero page */
} Machine;

/* Straight-line code. Any jump or branch at its end is implied, until order_pieces. */
typedef struct Piece Piece;
typedef VEC(Piece *) PieceList;
struct Piece {
    int id; /* its index in Graph.pieces */
    Code code;
    Piece *taken, *next; /* `next` is NULL when the code never runs off its end */
    Mnemonic branch;     /* goes to `taken`, if that is set */
    Mnemonic sure;       /* a branch that would be taken on the way to `next`, or M_JMP */
    float frequency, chance;
    PieceList cases; /* the targets of a jump table, by selector */
    Symbol *table;   /* the label of that table, whose high bytes follow the low */
    bool keeps_page;
    PieceList preds; /* set by sort_pieces */
    bool is_assembly;
    uint8_t live_in; /* R_ bits */
    Symbol *label;
    const Origin *origin; /* of its ending */
};

typedef struct {
    Machine *machine;
    const Function *function;
    PieceList pieces;          /* the first is the entry */
    VEC(Symbol *) temporaries; /* in scratch memory, until share_slots; the id of number N is ~N */
} Graph;

Weights weights_at(const Machine *machine, float frequency);
Symbol *new_symbol(Machine *machine, SymbolKind kind, const char *name, int size);
Symbol *new_label(Machine *machine, const Function *function);
Symbol *new_temporary(Graph *graph, int size);
Piece *new_piece(Graph *graph, float frequency);

static inline Symbol *object_symbol(const Machine *machine, const Object *object) {
    return machine->image->symbols.items[object->id];
}
static inline Compiled *compiled_of(const Machine *machine, const Function *function) {
    return &machine->compiled[function->id];
}
static inline const Price *price_of(const Machine *machine, const Instruction *instruction) {
    return &machine->prices[0][instruction->mnemonic][instruction->mode];
}
/* Of a load from zero page. */
static inline float load_cost(Weights weights) { return 3 * weights.cycle + 2 * weights.byte; }
/* Zero page also keeps the pointer of a JMP off the end of a page. */
static inline bool mode_needs_zero_page(Mode mode) {
    return (mode >= MODE_ZERO_PAGE && mode <= MODE_ZERO_PAGE_Y) || (mode >= MODE_INDIRECT_X && mode <= MODE_INDIRECT);
}
static inline bool is_temporary(const Symbol *symbol) { return symbol && symbol->id < 0; }
static inline bool is_optimised_for_size(const Machine *machine) { return machine->options.level == OPTIMIZE_SIZE; }
/* The function that an instruction calls or jumps to, or NULL. */
static inline const Function *callee_of(const Instruction *instruction) {
    return instruction->symbol && instruction->symbol->kind == SYMBOL_ROUTINE ? instruction->symbol->function : NULL;
}
static inline int successor_count(const Piece *piece) { return piece->cases.count + !!piece->taken + !!piece->next; }
static inline Piece **successor(Piece *piece, int index) {
    return piece->cases.count ? &piece->cases.items[index] : index ? &piece->taken : &piece->next;
}

/* Of the runs of `from`, those that go on to its successor `to`. */
static inline float share_of(const Piece *from, const Piece *to) {
    if (from->cases.count)
        return 1 / (float)from->cases.count;
    return !from->taken ? 1 : to == from->taken ? from->chance : 1 - from->chance;
}

/* For each function, in this order. */
void shorten_lives(Machine *machine, Function *function);
void select_code(Graph *graph);
void tidy_code(Graph *graph);
void share_slots(Graph *graph);
void save_registers(Graph *graph); /* the NMI only */
void order_pieces(Graph *graph);

/* Drops unreachable pieces, puts the rest in reverse postorder and finds their predecessors. */
void sort_pieces(Graph *graph);
void insert_instruction(Arena *arena, Code *code, int at, Instruction instruction);
void remove_instructions(Code *code, int first, int count);
bool line_needs_zero_page(const AsmLine *line);
/* Reports each fault in the block at its line. */
void assemble(Graph *graph, const Assembly *assembly, const Origin *origin, Piece *piece);

/* For the whole program. Those that can fail report why, and set the image's shortage. */
void find_local_owners(Machine *machine);
void promise_zero_page(Machine *machine);
bool measure_stack(Machine *machine);
bool place_ram(Machine *machine);
bool place_rom(Machine *machine);
bool measure_vblank(Machine *machine);

typedef struct {
    const char *name;
    Span span;
    int size;
} User;
typedef VEC(User) UserList;

User user_of(const Symbol *symbol);
/* Reports that the program needs `needed` bytes where there are `available`, and lists the largest users. */
void report_shortage(Machine *machine, Shortage shortage, int needed, int available, UserList users);
