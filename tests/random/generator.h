/* What the parts of the generator share. Programs are valid and keep their indexes in range by construction. */
#pragma once
#include "base/vec.h"
#include "support/dice.h"

/* Each program uses a random subset, so that even a small one mixes its few features densely. */
typedef enum {
    FEATURE_WORDS,
    FEATURE_SIGNED,
    FEATURE_MULTIPLY,
    FEATURE_BITS,
    FEATURE_RECORDS,
    FEATURE_LARGE,
    FEATURE_MATRICES,
    FEATURE_ENUMS,
    FEATURE_STRINGS,
    FEATURE_TABLES,
    FEATURE_REFERENCES,
    FEATURE_NARROW,
    FEATURE_LOOPS,
    FEATURE_CASE,
    FEATURE_JUMPS,
    FEATURE_IDIOMS,
    FEATURE_INPUT,
    FEATURE_WAITS,
    FEATURE_ASM,
    FEATURE_UNIT,
    FEATURE_VBLANK,
    FEATURE_SPRITES,
    FEATURE_METASPRITES,
    FEATURE_COLLISION,
    FEATURE_ISOLATION, /* VBlank code uses no port, and writes nothing that other code reads */
    FEATURE_LEVELS,    /* many constants of one type, passed by reference */
    FEATURE_CROWDED,   /* little RAM or ROM, and large locals */
    FEATURE_MAP,
    FEATURE_SMALL_VALUES, /* so that comparisons often fall on their boundaries */
    FEATURE_NO_LOCALS,    /* temporaries and counters are globals, as 0.5.13 requires */
    FEATURE_BACKGROUND,
    FEATURE_PADS,
    FEATURE_COUNT,
} Feature;

typedef enum {
    SHAPE_INTEGER,
    SHAPE_BOOLEAN,
    SHAPE_ENUM,
    SHAPE_STRING,
    SHAPE_HANDLE,
    SHAPE_ARRAY,
    SHAPE_RECORD
} ShapeKind;

/* A type. A narrow integer is declared as its plain type, but the program keeps its values in low..high. */
typedef struct Shape Shape;
typedef VEC(const Shape *) ShapeList;
struct Shape {
    ShapeKind kind;
    const char *name;
    int size;
    int low, high; /* values, or an array's bounds */
    bool is_narrow;
    const Shape *element;
    const Shape *index; /* the enumeration that indexes an array, or NULL */
    ShapeList fields;   /* see field_name */
};

/* A variable or constant in scope, or the text of a place inside one. */
typedef struct {
    const char *text;
    const Shape *shape;
    bool is_writable;
    bool is_plain; /* a whole variable with storage of its own, as `for` and `asm` need */
} Place;
typedef VEC(Place) PlaceList;

typedef enum { PASS_VALUE, PASS_VAR, PASS_CONST } Passing;

typedef struct {
    const Shape *shape;
    Passing passing;
} Parameter;

typedef struct {
    const char *name;
    VEC(Parameter) parameters;
    const Shape *result;
    int cost;          /* statements that one call may run */
    unsigned counters; /* the shared loop counters that it writes */
    bool is_unbounded; /* VBlank code may not call it */
    bool waits;
    bool is_isolated;
    bool is_called;
} Callee;

enum { SHARED_COUNTERS = 2, STRING_LEAST_LENGTH = 3 };

typedef struct {
    Arena *arena;
    Dice dice;
    bool has[FEATURE_COUNT];
    const Shape *byte, *shortint, *word, *integer, *boolean, *string;
    const Shape *level, *rect, *sprite, *metasprite, *frame, *animation;
    ShapeList enums, narrows, aggregates, handles;
    IntList art;
    uint64_t usable_builtins;
    int actor_count; /* the length that most arrays share */
    int free_ram;
    int serial; /* makes names unique */
    Text directives, declarations;
    PlaceList scope;
    VEC(Callee *) callees;

    /* The routine being written. */
    Callee *routine;
    Text globals, locals, body; /* its own variables, declared before it and in it */
    int indent;
    int statements_left;
    int cost_limit;
    int repeats;            /* how often the current statement may run in one call */
    unsigned held_counters; /* shared counters whose range the current loops rely on */
    bool is_main, in_vblank, is_isolated, may_wait, may_break;
} Generator;

static inline int roll(Generator *g, int low, int high) { return dice_roll(&g->dice, low, high); }
static inline bool chance(Generator *g, int percent) { return dice_chance(&g->dice, percent); }
static inline bool is_aggregate(const Shape *shape) { return shape->kind >= SHAPE_ARRAY; }
static inline bool is_full_integer(const Shape *shape) { return shape->kind == SHAPE_INTEGER && !shape->is_narrow; }
#define PICK(g, array) DICE_PICK(&(g)->dice, array)
#define PICK_ITEM(g, vec) ((vec).items[roll(g, 0, (vec).count - 1)])
#define FORMAT(g, ...) arena_format((g)->arena, __VA_ARGS__)

/* shapes.c */
void declare_types(Generator *g);
const Shape *narrow_shape(Generator *g, int low, int high);
const Shape *integer_shape(Generator *g);
const Shape *scalar_shape(Generator *g);
const char *fresh_name(Generator *g, const char *stem);
const char *field_name(Generator *g, const Shape *record, int field);
/* Favours the ends of the range and the numbers around powers of two. */
int edgy_number(Generator *g, int low, int high);
/* An ordinal constant. */
const char *spell(Generator *g, const Shape *shape, int value);
const char *constant(Generator *g, const Shape *shape);

/* places.c */
typedef struct {
    const Shape *shape;               /* exactly this, or else */
    bool (*accepts)(const Shape *it); /* any that this accepts */
    bool is_writable;
    bool is_plain;
} Wanted;
/* False when nothing in scope holds such a place. `depth` limits the expressions in its indexes. */
bool find_place(Generator *g, Wanted wanted, int depth, Place *found);
/* An integer expression whose value lies in low..high, when computed for a destination that can hold those. */
const char *in_range(Generator *g, int low, int high, int depth);

/* expressions.c */
/* Not constant, and with no operand wider than `size` bytes. */
const char *integer_expression(Generator *g, int size, int depth);
const char *condition(Generator *g, int depth);
/* Fit to be assigned to the shape. NULL only for an aggregate that nothing in scope holds. */
const char *value_of(Generator *g, const Shape *shape, int depth);
/* NULL when the routine cannot be called from here. */
const char *call_of(Generator *g, Callee *callee, int depth);

/* statements.c */
void line(Generator *g, const char *format, ...) PRINTF_LIKE(2);
/* Declares a variable for this routine alone, which is not yet in scope. */
Place new_local(Generator *g, const Shape *shape);
void statement(Generator *g);
/* Up to `most` statements, one level deeper and in a scope of their own. */
void block(Generator *g, int most);

/* loops.c, idioms.c and assembly.c. Each writes nothing and returns false when the scope or the budget is unfit. */
bool loop_statement(Generator *g);
bool idiom_statement(Generator *g);
bool asm_statement(Generator *g);

/* builtins.c */
/* Also writes, as the current body, the statements that create them. */
void declare_handles(Generator *g);
/* An asset's symbol, or a variable that holds a handle from the start. */
const char *handle_constant(Generator *g, const Shape *shape);
bool builtin_statement(Generator *g);
/* Each may be NULL. */
const char *builtin_condition(Generator *g, int depth);
const char *builtin_byte(Generator *g, int depth);
