/* A function on its way from SSA to instructions: steps in their final order, over variables that each have one home.
 * At first a variable is an SSA value, with the same number; assign_homes merges them. */
#pragma once
#include "m6502/machine.h"

typedef enum {
    VARIABLE_CONSTANT,  /* `part` of symbol + offset. The first 256 are the plain numbers */
    VARIABLE_TEMPORARY, /* gets a byte of the frame if it is ever stored */
    VARIABLE_CELL,      /* a byte of an object, which may be stale while a register holds the variable */
    VARIABLE_PLACE,     /* a byte of an object that is never stale; only STEP_STORE writes it */
} VariableKind;

/* Positions from..to-1, during which a variable holds the SSA value `content`, or something unknown (NONE). */
typedef struct {
    int from, to, content;
} Segment;
typedef VEC(Segment) Segments;

typedef struct {
    uint8_t kind; /* VariableKind */
    uint8_t part; /* AsmPart */
    bool in_zero_page, is_index, is_parameter;
    Range range;
    uint8_t first_index, last_index;
    int offset;
    int index, page; /* the variables that a place's address uses, or NONE */
    Symbol *symbol;
    const Object *points_to; /* it is a page of this object, so its home is the high byte of a pointer */
    Segments segments;
    int bit; /* in live sets; NONE when it never crosses into a block */
} Variable;

typedef enum {
    CARRY_CLEAR,
    CARRY_SET,
    CARRY_UNKNOWN,
    CARRY_LINKED,  /* goes from one step to a later one, with nothing between them that changes it */
    CARRY_IN_ZERO, /* while selecting: the linked carry is in the Z flag */
} Carry;

typedef enum {
    STEP_COPY,
    STEP_STORE,
    STEP_KILL, /* no code: `result` starts afresh here, or without one, the cells of the value's object do */
    STEP_AND,
    STEP_OR,
    STEP_XOR,
    STEP_SIGN,
    /* These change the carry. The first four may have no result, and be wanted for their carry alone. */
    STEP_ADD,
    STEP_SUB,
    STEP_ROL,
    STEP_ROR,
    STEP_GET_CARRY,
    /* Nothing moves across these. */
    STEP_CALL, /* its operands are by Register */
    STEP_ASM,
    STEP_SYNC,
    /* Each block ends with one of these. */
    STEP_RETURN,
    STEP_HALT,
    STEP_JUMP,
    STEP_SWITCH,
    /* To successor 0 if the test holds. */
    STEP_IF_NONZERO,
    STEP_IF_NEGATIVE,
    STEP_IF_EQUAL,
    STEP_IF_AT_LEAST,
    STEP_IF_CARRY,
} StepKind;

enum { MAX_STEP_USES = 12 };

typedef struct {
    uint8_t kind;                /* StepKind */
    uint8_t carry_in, carry_out; /* Carry */
    bool updates_place;          /* the next step stores the result where operand 0 is */
    bool never_above;            /* STEP_IF_EQUAL: operand 0 is at most operand 1 */
    bool meets_cells;            /* an indexed load or store of an object that has cells */
    bool result_is_dead;
    uint8_t spent_count;
    int result, operands[REG_COUNT]; /* or NONE */
    const int *spent;                /* variables whose old contents nothing wants after this step */
    const Value *value;
} Step;

typedef struct StepBlock StepBlock;
typedef VEC(StepBlock *) StepBlocks;
struct StepBlock {
    int id; /* its index in Plan.blocks */
    VEC(Step) steps;
    StepBlocks preds, succs;
    const Block *source; /* NULL for one that holds the copies of an edge */
    const Loop *loop;
    float frequency, chance; /* of successor 0, after a test */
    int start, end;          /* positions: phis are defined at `start` */
    Symbol *pointer, *table; /* of a switch that counts on its cases sharing a page, which `table` stands for */
    Bits *live, *soon;       /* on entry: the variables that are live, and those that are about to be used */
};

typedef struct {
    Graph *graph;
    Machine *machine;
    const Function *function;
    Arena *arena;
    VEC(Variable) variables;
    StepBlocks blocks; /* in reverse postorder */
    int *parameters;   /* the variable of each, or NONE */
    IntList cells;
    IntList bit_variables; /* by Variable.bit */
} Plan;

/* In this order. */
void schedule_steps(Plan *plan);
void find_segments(Plan *plan);
void find_cells(Plan *plan);
void leave_in_places(Plan *plan);
void assign_homes(Plan *plan);
void find_liveness(Plan *plan);

/* Moves every Variable. */
int add_variable(Plan *plan, VariableKind kind);
int new_address_byte(Plan *plan, const Object *object, int offset, AsmPart part);
/* Makes the high byte of a new pointer the home of `page`, and returns the place of its low byte. */
int add_pointer_home(Plan *plan, int page);
Step new_step(StepKind kind, int result, int a, int b, const Value *value);
void insert_step(Plan *plan, StepBlock *block, int at, Step step);
/* The variables that a step reads, those in addresses included, with repeats; returns how many. */
int step_uses(const Plan *plan, const Step *step, int uses[MAX_STEP_USES]);
bool same_address(const Variable *a, const Variable *b);
bool may_overlap(const Variable *a, const Variable *b);
/* For a step that may_meet_cells: whether it needs the cell to be up to date, and whether it may also change it. */
bool step_needs_cell(const Plan *plan, const Step *step, const Variable *cell);
bool step_changes_cell(const Plan *plan, const Step *step, const Variable *cell);
float edge_frequency(const StepBlock *from, int succ_index);

static inline void add_segment(Arena *arena, Segments *segments, Segment segment) {
    if (segments->count && LAST(*segments).to >= segment.from && LAST(*segments).content == segment.content)
        LAST(*segments).to = MAX(LAST(*segments).to, segment.to);
    else
        PUSH(arena, *segments, segment);
}
/* The first segment that ends after `position`, or NULL. */
Segment *segment_after(const Segments *segments, int position);

static inline Variable *variable_at(const Plan *plan, int number) { return &plan->variables.items[number]; }
static inline bool is_number(int variable) { return variable >= 0 && variable < CONSTANT_COUNT; }
static inline bool is_barrier(StepKind kind) { return kind >= STEP_CALL && kind <= STEP_HALT; }
static inline bool may_meet_cells(const Step *step) { return is_barrier(step->kind) || step->meets_cells; }
static inline bool is_test(StepKind kind) { return kind >= STEP_IF_NONZERO; }
static inline bool changes_carry(StepKind kind) { return kind >= STEP_ADD; }
/* A step reads at this position, and writes at the next. */
static inline int step_position(const StepBlock *block, int index) { return block->start + 1 + 2 * index; }
static inline bool is_loop_header(const StepBlock *block) {
    return block->loop && block->loop->header == block->source;
}
/* Work for such an edge must not go before its branch: a loop that waits is known by its doing nothing else. */
static inline bool leaves_small_loop(const StepBlock *from, const StepBlock *to) {
    return from->loop && from->loop != to->loop && from->loop->blocks.count <= 2;
}
static inline bool is_volatile_place(const Variable *variable) {
    return variable->kind == VARIABLE_PLACE && variable->symbol->object &&
           variable->symbol->object->sharing == SHARED_VOLATILE;
}
