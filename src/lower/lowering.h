/* What the files of lowering share. Code is lowered on demand from the entry points, one function at a time. */
#pragma once
#include "base/bitset.h"
#include "base/table.h"
#include "lower/supply.h"

/* Under --debug, a handle inside an array or record is stored with this bit set, so that zero means "never set". */
enum { HANDLE_MARK = 0x80 };

/* The memory of one variable. It is either packed in one object, or has a plane for each byte of each scalar in its
 * type, with an entry for each element of the arrays around that scalar. */
typedef struct {
    const Variable *variable; /* NULL for memory that the compiler adds */
    const char *name;
    const Type *type;
    ObjectKind kind;
    bool is_packed;
    bool marks_handles;
    int length;          /* the real length of the outermost array, or 0 for the declared one */
    int lowest_address;  /* as in Object */
    const uint8_t *data; /* constant or initial contents, in the packed layout, or NULL */
    int object_count;
    Object **objects; /* those in ROM are made when first used */
} Memory;

/* A part of a variable: the entry, or the packed byte, `offset + index`. */
typedef struct {
    Memory *memory;
    const Type *type;
    int plane;   /* its first */
    int entries; /* the product of the lengths of the arrays around it */
    int offset;
    Scalar index; /* `low` is NULL when there is none, and `high` when one byte is enough */
    int max_index;
} Place;

/* An element's number from 0: `constant + value`, where `value` is at most `max`, and may be absent. */
typedef struct {
    int constant;
    Scalar value;
    int max;
} Subscript;

typedef enum { BOUND_NOT, BOUND_VALUE, BOUND_SLOT, BOUND_PLACE } BindingKind;

/* What a name stands for in the routine being lowered. */
typedef struct {
    BindingKind kind;
    Scalar value;
    int slot;
    Place place;
} Binding;

/* A routine as compiled for one thread and one choice of what its references point into. */
typedef struct {
    Routine *routine;
    Function *function;
    /* By parameter; of an index, only the size counts. `memory` is NULL when it is passed by value. NULL for
     * the function that linked code calls it through. */
    const Place *references;
} Instance;

typedef struct {
    Bits *reads, *writes; /* the user's globals, by id */
    bool waits, calls_external;
} Effects;

typedef struct {
    Effects effects; /* its sets are NULL until known */
    int weight;      /* 0 until known */
    int copies[2];   /* instances, by thread */
    Object *result_high[2];
} RoutineFacts;

typedef struct {
    Memory *memory[2]; /* a local has one for each thread */
    Memory *initial;   /* what a local array or record starts as */
    Binding binding;
    bool is_supplied;
    Supplied supplied;
} VariableFacts;

typedef struct {
    Block *leave, *again;
} LoopExits;

/* A routine being lowered, alone or inside its caller. */
typedef struct {
    Routine *routine;
    const Origin *inlined_at;
    Block *exit; /* NULL until an `exit` needs it */
    LoopExits loop;
} Activation;

struct Lowering {
    Arena *arena;
    Arena scratch; /* reset after each function */
    Diagnostics *diag;
    Program *program;
    LowerOptions options;
    Module *module;
    Supply supply;
    Lowered *result;
    int old_error_count;

    VEC(VariableFacts *) variable_facts;
    VEC(RoutineFacts *) routine_facts;
    int effect_bits;
    Table plane_counts, instances, tables, trap_numbers;
    VEC(Instance *) queue, postponed;
    VEC(Memory *) initialised;
    Function *initialiser;
    Object *strings;
    Memory *foreign_ram;
    long copied_weight;
    int shown_bytes;

    Builder builder;
    Variables *variables;
    int slot_count;
    Activation *activation;
};

static inline Value *constant(const Lowering *lower, int number) { return ir_const(lower->module, number); }
static inline Block *new_block(const Lowering *lower) { return ir_new_block(lower->builder.function); }
static inline bool is_scalar(const Type *type) { return type->kind != TYPE_ARRAY && type->kind != TYPE_RECORD; }
static inline bool is_handle(const Type *type) { return type->kind == TYPE_SPRITE || type->kind == TYPE_METASPRITE; }
static inline int array_length(const Type *type) { return type->high - type->low + 1; }
static inline bool is_runtime_variable(const Variable *variable) {
    return variable->span.source && variable->span.source->is_runtime;
}
/* Code that the compiler cannot see through may read and write it, at its address. */
static inline bool is_exposed(const Variable *variable) { return variable->is_named_by_asm || variable->is_public; }
static inline bool wants_speed(const Lowering *lower) { return lower->options.level == OPTIMIZE_SPEED; }

/* lower.c */

VariableFacts *variable_facts(Lowering *lower, const Variable *variable);
RoutineFacts *routine_facts(Lowering *lower, const Routine *routine);
/* Reports a name that the compiler and the runtime disagree about. */
void runtime_fault(Lowering *lower, Span span, const char *name);
/* Gives the instructions that follow this place in the source, and returns the origin that they had. */
const Origin *set_origin(Lowering *lower, Span span);

/* scalars.c */

Scalar scalar_constant(const Lowering *lower, int number, int size);
static inline int scalar_size(Scalar value) { return value.high ? 2 : 1; }
static inline Value *top_byte(Scalar value) { return value.high ? value.high : value.low; }
static inline bool fits_byte(Scalar value) { return !value.high || value.high->range.high == 0; }
/* Whether a word is known to be its low byte, sign-extended. */
bool fits_shortint(Scalar value);
/* What is known of its value. */
Interval scalar_interval(Scalar value, bool is_signed);
/* Its unsigned value, or -1 when that is not constant. */
int scalar_number(Scalar value);
Scalar resize(Lowering *lower, Scalar value, bool is_signed, int size);
/* OP_AND, OP_OR or OP_XOR. */
Scalar combine(Lowering *lower, Op op, Scalar a, Scalar b);
Scalar add(Lowering *lower, Scalar a, Scalar b);
Value *add_carries(Lowering *lower, Scalar a, Scalar b);
Scalar subtract(Lowering *lower, Scalar a, Scalar b);
Scalar negate(Lowering *lower, Scalar value);
Scalar negate_if(Lowering *lower, Value *condition, Scalar value);
/* Of a signed value, as an unsigned one. */
Scalar magnitude(Lowering *lower, Scalar value);
Value *is_negative(Lowering *lower, Scalar value);
Value *is_zero(Lowering *lower, Scalar value);
/* Says that a byte just read from a slot at the head of a join is at most `most`. */
void limit_merged(const Lowering *lower, Value *merged, int most);
/* SSA variables of one or two bytes. */
int new_slot(Lowering *lower);
void write_slot(Lowering *lower, int slot, Scalar value);
Scalar read_slot(Lowering *lower, int slot, int size);
/* Goes on in the block, or nowhere (builder.block is NULL) when nothing leads to it. Says which. */
bool enter(Lowering *lower, Block *block);
/* Jumps, unless the code here is never reached. */
void leave_to(Lowering *lower, Block *target);
/* After code that never goes on, gives the rest of an expression a block to be dropped with. */
void keep_building(Lowering *lower);
/* A ROM table, shared by all who ask for the same name. */
Object *find_table(const Lowering *lower, const char *name);
Object *new_table(Lowering *lower, const char *name, const uint8_t *data, int size);

/* shifts.c, multiplication.c, division.c */

Scalar shift_left(Lowering *lower, Scalar value, int count);
Scalar shift_right(Lowering *lower, Scalar value, int count, bool is_signed);
Scalar shift(Lowering *lower, ExprKind kind, Scalar value, Scalar count, bool is_signed);
/* OP_MUL, OP_MUL_HIGH, OP_DIV or OP_MOD. */
Value *hard_op(Lowering *lower, Op op, Value *a, Value *b);
Scalar multiply(Lowering *lower, Scalar a, Scalar b);
/* EXPR_DIVIDE or EXPR_MODULO. */
Scalar divide(Lowering *lower, ExprKind kind, Scalar a, Scalar b, bool is_signed);

/* memory.c */

int plane_count(Lowering *lower, const Type *type);
Memory *variable_memory(Lowering *lower, const Variable *variable, bool in_nmi);
Memory *new_memory(Lowering *lower, const char *name, const Type *type, ObjectKind kind, const uint8_t *data);
Object *memory_object(Lowering *lower, Memory *memory, int plane);
/* One plane's share of `data`, or all of it when the memory is packed. */
const uint8_t *plane_data(Lowering *lower, const Memory *memory, int plane);
const Supplied *supplied_constant(Lowering *lower, const Variable *variable);
void forget_memory(Lowering *lower, const Memory *memory);

/* pools.c */

void pool_constants(Lowering *lower);

/* places.c */

static inline int index_size(const Place *place) { return place->index.low ? scalar_size(place->index) : 0; }
Place whole_place(Memory *memory);
Place field_place(Lowering *lower, Place record, int field);
/* Treats `array` as `length` values of type `element`. */
Place element_place(Lowering *lower, Place array, const Type *element, int length, Subscript subscript);
/* The same place with no offset, so that its index alone says which entry it is. */
Place indexed_place(Lowering *lower, Place place);
Place lower_place(Lowering *lower, const Expr *expr);
/* A scalar's bytes as they are, with any HANDLE_MARK. */
Scalar load_stored(Lowering *lower, Place place);
void store_stored(Lowering *lower, Place place, Scalar value);
Scalar load_place(Lowering *lower, Place place);
void store_place(Lowering *lower, Place place, Scalar value);
/* A scalar that can be assigned, with any indexes already evaluated. */
Binding lower_target(Lowering *lower, const Expr *expr);
Scalar read_binding(Lowering *lower, const Binding *binding, const Type *type);
void write_binding(Lowering *lower, const Binding *binding, Scalar value);

/* copies.c */

void copy_place(Lowering *lower, Place to, Place from);
void clear_place(Lowering *lower, Place place);
void store_handles(Lowering *lower, Place array, const uint8_t *handles);
/* Gives every global in use its initial value. */
void initialise_globals(Lowering *lower);

/* expressions.c, conditions.c */

Scalar lower_value(Lowering *lower, const Expr *expr);
/* `chance` is as for OP_BRANCH. */
typedef struct {
    Block *if_true, *if_false;
    int chance;
} Fork;
Fork new_fork(const Lowering *lower, int chance);
void lower_condition(Lowering *lower, const Expr *expr, Fork fork);
/* CHANCE_UNKNOWN unless it is `likely(B)` or `unlikely(B)`. */
int hinted_chance(const Expr *expr);
/* A Boolean operation as 0 or 1. */
Value *lower_truth(Lowering *lower, const Expr *expr);
void branch_on_equal(Lowering *lower, Scalar a, Scalar b, Fork fork);
void branch_on_at_least(Lowering *lower, Scalar a, Scalar b, bool is_signed, Fork fork);
typedef struct {
    const Intervals *ranges;
    Block *target;
} Choice;
void branch_on_ranges(Lowering *lower, Scalar value, const Type *type, const Choice *choices, int count,
                      Block *otherwise);

/* statements.c, loops.c, inline_assembly.c */

void lower_statements(Lowering *lower, const StmtList *list);
void lower_while(Lowering *lower, const Stmt *stmt);
void lower_repeat(Lowering *lower, const Stmt *stmt);
void lower_for(Lowering *lower, const Stmt *stmt);
/* A loop from `first` to `last`, which must not be empty. Its body goes between the two calls. */
typedef struct {
    Block *header, *page_header;
    Value *last_page;
    int slot;
    Scalar counter, stop;
    bool counts_down;
    Value *bound;
} CountedLoop;
CountedLoop begin_counting(Lowering *lower, Scalar first, Scalar last, bool is_signed, bool counts_down);
void end_counting(Lowering *lower, const CountedLoop *loop);
/* Says that the loop being built runs its body at most so many times. NULL outside the NMI. */
Value *bound_loop(Lowering *lower, int runs);
void lower_assembly(Lowering *lower, const Stmt *stmt);

/* routines.c, calls.c, intrinsics.c */

/* `references` is as in Instance, or NULL when every parameter is a scalar value. */
Instance *find_instance(Lowering *lower, const Routine *routine, bool in_nmi, const Place *references);
Instance *need_instance(Lowering *lower, Routine *routine, bool in_nmi, const Place *references);
Routine *runtime_routine(const Lowering *lower, const char *name);
/* Of a runtime routine whose parameters are scalar values. */
Function *runtime_function(Lowering *lower, const char *name, bool in_nmi);
Object *result_high(Lowering *lower, const Routine *routine, bool in_nmi);
void lower_instance(Lowering *lower, const Instance *instance);
/* Lowers the body here. An argument is a value, or a place for a reference, an array or a record. */
Scalar lower_body(Lowering *lower, Routine *routine, const Binding *arguments, const Origin *inlined_at);
Scalar lower_call(Lowering *lower, const Expr *call);
Scalar call_with_bindings(Lowering *lower, Routine *routine, Binding *arguments);
Scalar call_with_values(Lowering *lower, Builder *builder, Routine *routine, const Scalar *arguments);
Scalar call_runtime(Lowering *lower, const char *name, Scalar a, Scalar b);
Scalar lower_intrinsic(Lowering *lower, const Routine *routine, const Scalar *arguments);

/* effects.c */

/* What a routine and its callees may do to the user's globals. */
const Effects *routine_effects(Lowering *lower, Routine *routine);
/* Whether something other than the loop itself may write its variable while a `for` runs. */
bool may_write_counter(Lowering *lower, const Stmt *loop);
/* Rough sizes, in nodes of the tree. */
int routine_weight(Lowering *lower, Routine *routine);
typedef struct {
    int weight;
    bool calls, calls_user;
} ExprFacts;
ExprFacts expr_facts(Lowering *lower, const Expr *expr);

/* foreign.c */

void start_foreign(Lowering *lower);
void initialise_foreign(Lowering *lower);
/* Stands in for the statements of an external routine. */
void lower_external(Lowering *lower, const Routine *routine);
void lower_callback(Lowering *lower, Routine *routine);
void check_foreign_recursion(Lowering *lower);

/* sharing.c */

/* Marks the objects that both threads use. */
void find_sharing(Module *module, Arena *scratch);

/* traps.c, trap_screen.c */

/* Whether the code being lowered gets --debug's checks. */
bool checks_enabled(const Lowering *lower);
/* Fills in `failed`, a block that the caller has branched to, and leaves the builder where it was. */
void build_trap(Lowering *lower, Block *failed, TrapCause cause, Span span);
void trap_if(Lowering *lower, Value *condition, TrapCause cause, Span span);
void trap_unless_within(Lowering *lower, Scalar index, const Type *type, Interval bounds, Span span);
/* Gives runtime/debug.nsp its constants, once every trap is known. */
void provide_trap_screen(Lowering *lower);
