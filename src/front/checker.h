/* What the parts of the checker share. It turns syntax trees into the typed tree.
 *
 * After an error a rule returns a poison value, which every other rule accepts in silence. */
#pragma once
#include "base/bitset.h"
#include "front/asset_constants.h"
#include "front/codes.h"
#include "front/input_limits.h"
#include "front/syntax.h"

typedef struct Scope Scope;
typedef struct Standard Standard;

typedef enum {
    SYMBOL_BROKEN, /* its declaration had an error */
    SYMBOL_TYPE,
    SYMBOL_CONSTANT,
    SYMBOL_VARIABLE,
    SYMBOL_FIELD, /* of the record that a `with` names */
    SYMBOL_ROUTINE,
    SYMBOL_STANDARD, /* a routine that the checker itself implements */
} SymbolKind;

typedef enum { RESOLVED, UNRESOLVED, RESOLVING } Progress;

/* A declared name. Top-level ones are resolved when first needed, so their order does not matter. */
typedef struct {
    SymbolKind kind;
    Progress progress;
    Name *name;
    const char *spelling;
    Declaration *declaration;
    Declaration *header; /* an earlier, bodiless declaration of the same routine */
    Scope *scope;
    bool is_exported;
    const Type *type;   /* SYMBOL_TYPE */
    const Expr *value;  /* SYMBOL_CONSTANT */
    Variable *variable; /* SYMBOL_VARIABLE and SYMBOL_FIELD */
    int field;
    Routine *routine;
    const Standard *standard;
} Symbol;

typedef VEC(Scope *) ScopeList;

struct Scope {
    Scope *parent;
    Table table;
    VEC(Symbol *) symbols;
    ScopeList imports; /* units; a later one hides an earlier one */
    const Name *name;  /* of a unit or an asset */
    Variable *record;  /* of a `with` */
    int variable_count;
    bool is_used, is_imported; /* an asset */
};

typedef struct {
    Span span;
    const Name *name;
    NodeList arguments;
    bool is_statement;
} Call;

struct Standard {
    const char *name;
    /* One that is not a function emits its own statements, and returns NULL. */
    Expr *(*check)(Checker *c, const Call *call);
    bool is_function;
    int least, most; /* arguments */
    int arity_code;  /* 0 for the usual one */
};

typedef struct {
    Routine *routine;
    Span span;
} Callee;

typedef struct {
    Span span;
    const char *builtin;
} MainThreadUse;

/* The checker's notes on a routine. */
typedef struct {
    Routine *routine;
    Declaration *declaration;
    Scope *scope;
    bool has_header, is_checked;
    bool is_unit_block;
    VEC(Callee) callees; /* the user's routines alone */
    VEC(MainThreadUse) main_thread_uses;
} RoutineNotes;

/* Where the checker is. */
typedef struct {
    Scope *scope;
    RoutineNotes *notes; /* NULL outside routines */
    StmtList *block;     /* receives statements */
    int branch_depth, loop_depth;
    VariableList loop_variables;
    bool is_exact;     /* in an untyped constant's declaration */
    bool keeps_places; /* do not replace an element of a constant by its value */
} Context;

/* The types of expressions that still wait for a destination. None is left in the finished tree. */
typedef struct {
    const Type *exact;   /* a decimal literal or an untyped constant */
    const Type *mask;    /* exact too: `not` of a byte's value */
    const Type *hex;     /* a `$` literal up to $FF */
    const Type *pending; /* an integer operator; see width.c */
    const Type *text;    /* a string literal; the value indexes Checker.texts */
    const Type *set;     /* the members are in `ranges`, and `left`, if any, has their type */
} LooseTypes;

struct Checker {
    Arena *arena;
    Diagnostics *diag;
    Program *program;
    Names names;
    BasicTypes types;
    LooseTypes loose;
    Context at;
    int depth; /* of the checker's own recursion */

    Scope *predeclared, *runtime, *builtins, *runtime_types;
    ScopeList modules; /* the program's scope comes last */
    ScopeList assets;
    Table assets_by_name;
    bool has_broken_assets;
    Table fields; /* from a record and a name to the Field */
    VEC(RoutineNotes *) notes;

    VEC(Bytes) texts;
    Table strings;           /* from characters to their entry in Program.strings */
    IntList wide_characters; /* the code points that {$charmap} gives the codes from 128 */
    uint8_t charmap[256];
    Bits mapped_characters[256 / 64];
    int constant_bytes;
    struct {
        const Node *node;
        const uint8_t *bytes;
    } last_initial;

    Span run, early_wait, early_exit;
    Span update_name, vblank_name;
    int metasprite_count;
};

/* ---- report.c ---- */

const char *say(Checker *c, const char *format, ...) PRINTF_LIKE(2);
Expr *poison(Checker *c, Span span);
/* Reports an error and returns poison. */
Expr *reject(Checker *c, Span span, int code, const char *message, const char *fix);
void warn(Checker *c, Span span, int code, const char *message, const char *fix);
const char *quote_node(Checker *c, const Node *node);
/* "a byte", "an integer", "a number": what an expression is, for a message. */
const char *describe(Checker *c, const Type *type);
/* Counts one level of recursion, which the caller takes off c->depth. False, once reported, when it is too deep. */
bool enter_level(Checker *c, Span span);

static inline bool is_poison(const Expr *expr) { return expr->type->kind == TYPE_POISON; }
static inline bool in_runtime(Span span) { return span.source->is_runtime; }

/* ---- scope.c ---- */

Scope *new_scope(Checker *c, Scope *parent);
Symbol *add_symbol(Checker *c, Scope *scope, Name *name, SymbolKind kind);
/* Makes a symbol of another scope visible in this one. */
void share_symbol(Checker *c, Scope *scope, Symbol *symbol);
/* In this scope alone, and not yet resolved. */
Symbol *find_symbol(const Scope *scope, const Name *name);
/* Looks outward from the current scope, past anything that is not a type. */
Symbol *lookup_type(Checker *c, const Node *node);
/* The scope that the `A` of `A.b` names: `nes`, a unit or an asset. NULL when `A.b` is a field. */
Scope *qualifier_of(Checker *c, const Node *node);
/* Whether the node is a name, plain or qualified. */
bool is_name(Checker *c, const Node *node);
/* What such a name means, or NULL. */
Symbol *lookup_node(Checker *c, const Node *node);
/* Reports that a name means nothing, once for each name. `kinds` has a bit for each SymbolKind that would fit. */
Expr *reject_unknown(Checker *c, const Node *node, int code, const char *noun, unsigned kinds);

/* ---- types.c ---- */

void declare_basic_types(Checker *c);
const Type *resolve_type(Checker *c, Node *node, int unknown_code);
bool same_type(const Type *a, const Type *b);
/* The field's index, or -1. */
int find_field(const Checker *c, const Type *record, const Name *name);
Expr *reject_field(Checker *c, const Type *record, const Node *name, int code);

static inline bool is_aggregate(const Type *type) { return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD; }
static inline bool is_ordinal(const Type *type) {
    return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOLEAN || type->kind == TYPE_ENUM;
}

/* ---- declarations.c ---- */

void declare_all(Checker *c, Scope *scope, const DeclarationList *declarations);
/* `use` is blamed if the symbol turns out to depend on itself. */
void resolve_symbol(Checker *c, Symbol *symbol, Span use);
Variable *new_variable(Checker *c, const char *name, Span span, const Type *type, Storage storage);
RoutineNotes *new_routine(Checker *c, const char *name, Span span, Scope *scope);
/* Gives a routine its parameters and result, unless that has been done. The runtime's get them when first named. */
void resolve_header(Checker *c, Routine *routine);
/* Checks a routine's locals and statements, unless that has been done. */
void check_routine(Checker *c, RoutineNotes *notes);

/* ---- constants.c ---- */

Expr *new_constant(Checker *c, Span span, const Type *type, int value);
/* Poison, once reported, when the expression is not known at build time. */
Expr *require_constant(Checker *c, Expr *expr, const char *what);
/* A whole number known at build time. False after an error. */
bool check_number(Checker *c, Node *node, const char *what, int *value);
/* `type->size` bytes; NULL after an error. */
const uint8_t *check_initial_value(Checker *c, Node *node, const Type *type);
/* Where a place lies in its variable. False when that depends on an index. */
bool place_offset(const Expr *place, int *offset);
/* The bytes of a place inside a constant, or NULL. */
const uint8_t *constant_bytes(const Expr *place);
int read_scalar(const uint8_t *bytes, const Type *type);
/* A label or a range of `case` or a set. *type is the type that they must have, or NULL until the first decides it. */
bool check_interval(Checker *c, Node *node, const Type **type, Interval *interval);
void normalise_intervals(Intervals *intervals);
/* `element` is the type of its members, or NULL when the first decides it. */
Expr *check_set(Checker *c, const Node *node, const Type *element);
/* False, once reported, when the program has too much constant data. */
bool reserve_constant_bytes(Checker *c, Span span, int size);

/* ---- strings.c ---- */

Expr *check_string(Checker *c, const Node *node);
Expr *join_texts(Checker *c, Span span, const Bytes *left, const Bytes *right);
/* A literal as a value of type `string`. */
Expr *store_text(Checker *c, const Expr *expr);
/* The characters of a string that is known at build time. False for any other expression. */
bool constant_text(const Checker *c, const Expr *expr, Bytes *text);
/* A literal of one character as its code; anything else as it is. */
Expr *character_as_number(Checker *c, Expr *expr);
void add_to_charmap(Checker *c, Span characters, int first_tile);
void warn_of_unmapped(Checker *c, const Expr *expr);

/* ---- width.c: the rules of integer expressions. Operands have kind TYPE_INTEGER. ---- */

bool is_exact(const Checker *c, const Expr *expr);
int low_bits_as(const Type *type, int64_t value);
const Type *smallest_type(const Checker *c, int low, int high);
Expr *integer_unary(Checker *c, ExprKind kind, Span span, Expr *operand);
Expr *integer_binary(Checker *c, ExprKind kind, Span span, Expr *left, Expr *right);
bool compare_values(ExprKind kind, int left, int right);
Expr *compare_integers(Checker *c, ExprKind kind, Span span, Expr *left, Expr *right);
/* Fixes the width at which the expression is computed. `destination` may be NULL. */
Expr *settle(Checker *c, Expr *expr, const Type *destination);
/* The same, at a width that can also hold every value from `low` to `high`. */
Expr *settle_to_hold(Checker *c, Expr *expr, int low, int high);
/* As assignment does it. */
Expr *assign_integer(Checker *c, Expr *expr, const Type *type);
Expr *convert(Checker *c, Expr *expr, const Type *type);

/* ---- expressions.c and operators.c ---- */

Expr *new_expr(Checker *c, ExprKind kind, Span span, const Type *type, Expr *left, Expr *right);
/* May have a loose type. `hint` is the type that is wanted, or NULL; it only sharpens errors. */
Expr *check_operand(Checker *c, Node *node, const Type *hint);
/* Gives a loose expression the type that it has on its own. */
Expr *firm_up(Checker *c, Expr *expr);
Expr *coerce(Checker *c, Expr *expr, const Type *type, int mismatch_code);
/* The same for a value that is only compared, which reserves no sprite. */
Expr *coerce_to_compare(Checker *c, Expr *expr, const Type *type);
Expr *check_as(Checker *c, Node *node, const Type *type);
Expr *reject_type(Checker *c, Expr *expr, const char *wanted, int code, const char *fix);
/* For `A.b`, where nothing is called `A`. */
Expr *reject_unknown_qualifier(Checker *c, const Node *node, int code);
/* A place that will be written. `not_place_code` is for an expression that is no place at all. */
Expr *check_target(Checker *c, Node *node, int not_place_code);
Expr *variable_place(Checker *c, Span span, Variable *variable);
/* The variable that a place is all or part of; NULL for any other expression. */
Variable *root_variable(const Expr *expr);
/* Poison that keeps its operands, so that what they read and assign still counts. */
Expr *poison_over(Checker *c, Expr *left, Expr *right);
Expr *check_operator(Checker *c, Node *node);
Expr *check_cast(Checker *c, const Call *call, const Type *type);
/* A cast between scalars that is known to be allowed. */
Expr *cast_ordinal(Checker *c, Span span, Expr *value, const Type *type);
/* Poison, once reported, for anything but a number. */
Expr *require_integer(Checker *c, Expr *expr);

/* ---- calls.c, standard.c and builtins.c ---- */

/* `node` is a call, with or without parentheses. As a statement it may give NULL, or an expression with no type. */
Expr *check_call(Checker *c, Node *node, bool is_statement);
/* Stands for a call that has an error, and which may have assigned its arguments or any global. */
Expr *failed_call(Checker *c, const Call *call);
void note_callee(Checker *c, Routine *routine, Span span);
void note_main_thread_use(Checker *c, Span span, const char *builtin);
void declare_standards(Checker *c, Scope *scope, const Standard *standards, int count);
void declare_standard_routines(Checker *c);
/* The current function's result, if the symbol is `Result` or the function's own name; otherwise NULL. */
Variable *result_named_by(const Checker *c, const Symbol *symbol);
/* Fills `nes` and the assets' scopes. */
void declare_builtins(Checker *c);
/* The rules that only particular builtins have. */
void check_builtin_placement(Checker *c, const Call *call);
void check_builtin_arguments(Checker *c, const Expr *call);
/* The rules about the whole main block. */
void finish_main_block(Checker *c, Span final_end);

/* ---- statements.c and assembly.c ---- */

Stmt *emit(Checker *c, StmtKind kind, Span span);
void check_statement(Checker *c, Node *node);
void check_assembly(Checker *c, const Node *node);

/* ---- call_graph.c and assignment.c ---- */

/* Rejects recursion and what VBlank code may not do. Gives the user's routines, each after those that it calls. */
RoutineList check_call_graph(Checker *c);
void check_definite_assignment(Checker *c, const RoutineList *callees_first);

/* ---- directives.c and units.c ---- */

typedef VEC(Module *) ModuleList;
void apply_directives(Checker *c, const Module *module);
/* Reads the program and its units, and gives each a scope in c->modules. A unit comes before those that use it.
 * Empty when they cannot be checked. */
ModuleList read_modules(Checker *c, const Source *source);
