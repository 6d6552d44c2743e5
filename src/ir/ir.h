/* The SSA form. Every value is one byte; a truth value or carry is 0 or 1. Words are pairs of bytes joined by carry
 * operations, so a high byte that is known or unused simply folds away. Memory is a set of objects that never overlap.
 */
#pragma once
#include "base/assembly.h"

typedef struct Value Value;
typedef struct Block Block;
typedef struct Function Function;
typedef struct Module Module;
typedef struct Object Object;
typedef VEC(Value *) ValueList;
typedef VEC(Block *) BlockList;
typedef VEC(Function *) FunctionList;
typedef VEC(Object *) ObjectList;

/* Where an instruction came from. */
typedef struct Origin {
    Span span;
    const char *routine;
    const struct Origin *inlined_at; /* the call that this copy replaced, or NULL */
} Origin;

typedef enum {
    OBJECT_GLOBAL, /* RAM, zero at reset */
    OBJECT_LOCAL,  /* RAM that is garbage at first and after OP_FORGET; shares space with other frames */
    OBJECT_ROM,
    OBJECT_PORT, /* at a fixed address: hardware, or RAM that `absolute` placed. Always SHARED_VOLATILE */
} ObjectKind;

typedef enum {
    SHARED_NOT,
    SHARED_WATCHED,  /* the NMI reads it: each store happens, in order, and nothing else is ever put there */
    SHARED_VOLATILE, /* the NMI or hardware also writes it: so does each load */
} Sharing;

struct Object {
    int id; /* its index in Module.objects */
    const char *name;
    Span span;
    ObjectKind kind;
    Sharing sharing;
    int size;
    const uint8_t *data;    /* OBJECT_ROM */
    int address;            /* OBJECT_PORT */
    int alignment;          /* a power of two, or 0 */
    int lowest_address;     /* OBJECT_ROM: may not start below this */
    bool is_kept;           /* a user's global: holds its true value at each OP_SYNC, even if never read */
    bool is_pinned;         /* assembly names it, so any OP_ASM may read or write it */
    bool is_set_before_use; /* no read sees the zero from reset */
    bool needs_zero_page;
};

typedef enum {
    OP_CONST, /* number. Constants are in no block, and their ids are their numbers */
    OP_PARAM, /* parameter `number`; at the head of the entry block */
    OP_PHI,   /* one argument for each predecessor, in order; at the head of its block */

    /* Pure. Those with three arguments take a carry, 0 or 1, as the 6502 does. */
    OP_ADD,   /* a + b + c */
    OP_CARRY, /* a + b + c > 255 */
    OP_SUB,   /* a - b - (1 - c) */
    OP_GE,    /* a - b - (1 - c) >= 0: with c = 1, a >= b */
    OP_EQ,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_ROL,  /* a * 2 + c, of (a, c). The bit shifted out is OP_GE(a, 128, 1) */
    OP_ROR,  /* a / 2 + c * 128, of (a, c). The bit shifted out is OP_AND(a, 1) */
    OP_SIGN, /* 255 if a >= 128, else 0 */
    /* a + number * (the high byte of object's address), with number 1 or -1. Only ever a page for that object. */
    OP_PAGE,
    /* (low, high): the address of object + number + low + 256 * high, modulo 65536. It is no byte: it is only ever
     * the page of an access to that object, whose address is then this one plus the index. */
    OP_POINTER,
    /* Unsigned; gone before selection. `callee` is the runtime function of (a, b) that computes the same. */
    OP_MUL,
    OP_MUL_HIGH,
    OP_DIV, /* 255 when b is 0 */
    OP_MOD, /* a when b is 0 */

    /* The byte at object + number, plus any index, plus 256 * (page - the object's own page). The sum does not wrap,
     * and lies inside the object, though `number` alone may not. With a page, `number` is 0. */
    OP_LOAD,   /* ([index [, page]]) */
    OP_STORE,  /* (value [, index [, page]]) */
    OP_FORGET, /* the local object's contents are dead from here */
    OP_CALL,   /* callee (arguments); its value is the result, if the callee has one */
    OP_ASM,    /* assembly; may change every register and pinned object, and call the functions that it names */
    OP_SYNC,   /* the program waits for a frame here: every kept object is read */
    OP_BOUND,  /* in NMI code: the loop that holds this runs its body at most `number` times */

    /* Each block ends with one of these. Its successors are all different. */
    OP_JUMP,
    OP_BRANCH, /* (a): to successor 0 if a is not zero, else to successor 1 */
    OP_SWITCH, /* (a): to successor cases[a] */
    OP_RETURN, /* ([result]) */
    OP_HALT,   /* never reached */
} Op;

/* One of the two is set. */
typedef struct {
    Object *object;
    Function *function;
} AsmSymbol;

typedef struct {
    const AsmCode *code;
    VEC(AsmSymbol) symbols; /* all that it may use or call, even those that no line names */
    int stack_bytes;        /* what code that it calls outside the module may push */
} Assembly;

/* What is known of a byte: it lies in low..high, and has no bit outside `ones`. */
typedef struct {
    uint8_t low, high, ones;
} Range;

enum { CONSTANT_COUNT = 256, CHANCE_UNKNOWN = 0, CHANCE_RARE = 2, CHANCE_USUAL = 98 };

struct Value {
    Op op;
    int id; /* below Function.value_count */
    /* OP_BRANCH: how often in 100 it takes successor 0, or CHANCE_UNKNOWN. Others: see Op. */
    int number;
    int arg_count;
    Value **args;
    Range range;
    /* OP_ADD, OP_SUB: the carry that the 6502 leaves, as 0 or 1, when it is known; otherwise -1. */
    int8_t carry_out;
    Object *object;
    union {
        Function *callee;
        const Assembly *assembly;
        const uint8_t *cases; /* 256 entries */
    };
    Block *block;
    Value *previous, *next;
    Value *replacement; /* what its users should use instead; see ir_resolve */
    const Origin *origin;
};

typedef struct Loop {
    Block *header;
    struct Loop *parent;
    int depth;        /* from 1 */
    BlockList blocks; /* in reverse postorder, inner loops included */
} Loop;

struct Block {
    int id; /* its index in Function.blocks */
    Function *function;
    Value *first, *last;
    BlockList preds, succs;
    /* Set by ir_analyze. */
    Block *dominator;
    int dominator_enter, dominator_leave;
    Loop *loop; /* the innermost, or NULL */
    /* Set by the optimiser: expected runs in one frame. Start-up code is far below 1. */
    float frequency;
};

typedef enum { LINGERS_NEVER, LINGERS_SOMETIMES, LINGERS_ALWAYS } Lingering;
typedef enum { INLINE_BY_COST, INLINE_ALWAYS, INLINE_NEVER } Inlining;

struct Function {
    int id; /* its index in Module.functions */
    const char *name;
    Span span;
    Module *module;
    BlockList blocks; /* the first is the entry, which has no predecessor */
    int value_count;
    int param_count;
    bool has_result;
    bool is_runtime;
    bool in_nmi;    /* no function serves both threads */
    bool is_cold;   /* its speed does not matter */
    bool is_rare;   /* it does, but games call it only now and then, as for a new screen */
    bool is_pinned; /* assembly calls it: it has no parameters in registers, and its signature never changes */
    Inlining inlining;
    VEC(Loop *) loops; /* set by ir_analyze; outer loops first */
    float frequency;   /* set by the optimiser: expected calls in one frame */
    /* Set by ir_find_effects: the objects that it or its callees may read and write, by id. */
    uint64_t *reads, *writes;
    bool has_side_effects; /* beyond those writes: it may touch shared objects, wait or run assembly */
    bool waits;            /* it may reach OP_SYNC */
    Lingering lingers;     /* set by the optimiser: whether a call lasts many frames */
    bool usually_waits;    /* set by the optimiser */
};

struct Module {
    Arena *arena;
    ObjectList objects;
    FunctionList functions; /* after ir_order_functions: only those in use, callees first */
    Function *reset, *nmi;  /* neither is ever called; `reset` never returns */
    Value *constants;
    /* Set by ir_find_effects. */
    uint64_t *pinned;
    int effect_words;
};

/* Building and editing */

Module *ir_new_module(Arena *arena);
Object *ir_new_object(Module *module, const char *name, ObjectKind kind, int size);
/* With an empty entry block. */
Function *ir_new_function(Module *module, const char *name);
Block *ir_new_block(Function *function);
/* An instruction in no block yet, with room for its arguments. */
Value *ir_new_value(Function *function, Op op, int arg_count, const Origin *origin);

/* Before `before`, or at the end of the block when that is NULL. */
void ir_insert(Block *block, Value *before, Value *value);
void ir_remove(Value *value);
/* Removes `value`; its users see `replacement` after ir_resolve or ir_resolve_all. */
void ir_replace(Value *value, Value *replacement);
void ir_resolve_all(Function *function);

/* Adds `from` as the last predecessor of `to`, whose phis each gain a NULL argument for the caller to fill. */
void ir_add_edge(Block *from, Block *to);
/* Takes predecessor `index` out of the block and its phis. The predecessor's own list is left to the caller. */
void ir_remove_pred(Block *block, int index);
int ir_pred_index(const Block *block, const Block *pred);
int ir_succ_index(const Block *block, const Block *succ);
/* Puts a new block, which only jumps, on an edge. */
Block *ir_split_edge(Block *from, Block *to);
/* Moves `first` and all after it, with the successors, to a new block. The old block is left without an ending. */
Block *ir_split_block(Value *first);

static inline Value *ir_const(const Module *module, int number) { return &module->constants[number & 0xFF]; }
static inline bool ir_is_const(const Value *value) { return value->op == OP_CONST; }
static inline bool ir_is(const Value *value, int number) { return value->op == OP_CONST && value->number == number; }
static inline bool ir_is_pure(Op op) { return op >= OP_ADD && op <= OP_MOD; }
/* In its first two arguments. */
static inline bool ir_commutes(Op op) {
    return op == OP_ADD || op == OP_CARRY || (op >= OP_EQ && op <= OP_XOR) || op == OP_MUL || op == OP_MUL_HIGH;
}
static inline bool ir_is_address(Op op) { return op == OP_PAGE || op == OP_POINTER; }
static inline bool ir_is_hard(Op op) { return op >= OP_MUL && op <= OP_MOD; }
static inline bool ir_is_terminator(Op op) { return op >= OP_JUMP; }
static inline bool ir_is_access(const Value *value) { return value->op == OP_LOAD || value->op == OP_STORE; }
/* A load or store that must happen exactly once, in order with the others. */
static inline bool ir_is_ordered(const Value *access) {
    return access->object->sharing == SHARED_VOLATILE || (access->object->sharing && access->op == OP_STORE);
}

static inline Value *ir_resolve(Value *value) {
    while (value->replacement)
        value = value->replacement;
    return value;
}

static inline void ir_resolve_args(Value *value) {
    for (int i = 0; i < value->arg_count; i++)
        if (value->args[i]->replacement)
            value->args[i] = ir_resolve(value->args[i]);
}

/* The index and page of a load or store, or NULL. */
static inline Value *ir_index(const Value *access) {
    int at = access->op == OP_STORE;
    return access->arg_count > at ? access->args[at] : NULL;
}
static inline Value *ir_page(const Value *access) {
    int at = (access->op == OP_STORE) + 1;
    return access->arg_count > at ? access->args[at] : NULL;
}

/* Each allows `name` to be removed or moved in the body. */
#define FOR_EACH_VALUE(name, block) \
    for (Value *name = (block)->first, *name##_next; name && (name##_next = name->next, true); name = name##_next)
#define FOR_EACH_VALUE_BACKWARD(name, block) \
    for (Value *name = (block)->last, *name##_next; name && (name##_next = name->previous, true); name = name##_next)
#define FOR_EACH_PHI(name, block)                                                                                    \
    for (Value *name = (block)->first, *name##_next; name && name->op == OP_PHI && (name##_next = name->next, true); \
         name = name##_next)

/* A pure operation that is no address, on numbers. */
int ir_evaluate(Op op, int a, int b, int c);
