/* The typed tree: a checked program with every name resolved and every width explicit. Later stages only read it.
 *
 * No scalar variable of the user's is read before it is assigned, unless it has an `initial` value, is absolute, or
 * is named by `asm`. One that is accepted without that proof, even a result, gets zeros as its `initial`. Elements,
 * fields and the runtime's own variables are not checked, and may be read as zero.
 *
 * Statements nest at most 1,000 deep, or 4,000 through `else if`, and an expression at most 4,000. */
#pragma once
#include "assets/assets.h"
#include "base/assembly.h"

typedef struct Type Type;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Variable Variable;
typedef struct Routine Routine;
typedef VEC(Expr *) ExprList;
typedef VEC(Stmt *) StmtList;
typedef VEC(Variable *) VariableList;
typedef VEC(Routine *) RoutineList;

typedef enum {
    TYPE_POISON,  /* after an error; never in a finished tree */
    TYPE_INTEGER, /* byte, shortint, word, integer */
    TYPE_BOOLEAN, /* 0 or 1 */
    TYPE_ENUM,    /* a cast, `succ` or `inc` can leave any byte in one */
    TYPE_COLOR,
    TYPE_SPRITE,     /* the OAM slot */
    TYPE_METASPRITE, /* the instance's number */
    TYPE_ASSET,      /* one byte: nes_frame, nes_animation, nes_screen, nes_map, ... */
    TYPE_STRING,     /* two bytes: an offset into Program.strings */
    TYPE_ARRAY,      /* several dimensions are arrays of arrays */
    TYPE_RECORD,
} TypeKind;

typedef struct {
    const char *name;
    const Type *type;
    int offset;
} Field;

/* Sizes, offsets and constant data are in the packed layout: little-endian, in order, with no padding. */
struct Type {
    TypeKind kind;
    const char *name;
    int size;
    int depth; /* of arrays and records within each other */
    bool is_signed;
    int low, high;       /* a scalar's values, or an array's bounds */
    const Type *element; /* TYPE_ARRAY */
    const Type *index;   /* TYPE_ARRAY */
    VEC(Field) fields;   /* TYPE_RECORD */
    StringList members;  /* TYPE_ENUM */
};

/* `[name]` or `[name(argument, ...)]` on a declaration in the runtime. Arguments are kept as written. */
typedef struct {
    const char *name; /* lower case */
    StringList arguments;
} Attribute;
typedef VEC(Attribute) Attributes;

typedef enum {
    STORAGE_GLOBAL,
    STORAGE_LOCAL,     /* locals, value parameters and results */
    STORAGE_REFERENCE, /* `var` and `const` parameters, and what `with` names */
    STORAGE_CONSTANT,  /* a typed constant array or record */
    STORAGE_ABSOLUTE,
    STORAGE_SUPPLIED, /* a `[supplied]` constant of the runtime, whose contents src/lower provides */
} Storage;

struct Variable {
    int id; /* dense over the whole program */
    const char *name;
    Span span;
    const Type *type;
    Storage storage;
    Routine *owner;         /* NULL outside routines, and for constants and absolute variables */
    const uint8_t *initial; /* type->size bytes, or NULL */
    int address;            /* STORAGE_ABSOLUTE */
    bool is_read_only;      /* a `const` parameter, or a constant */
    bool is_public;         /* linked code may read and write it */
    /* The next three are complete only for the user's variables, and for the locals of a checked routine. */
    bool is_assigned;   /* some code may write it */
    bool is_referenced; /* all or part of it is passed by reference, or named by `with` */
    bool is_named_by_asm;
    Attributes attributes;
};

typedef enum {
    EXPR_CONSTANT, /* value; a scalar, as its true value (-1, not 255) */
    /* Places. Only they can be arrays or records. */
    EXPR_VARIABLE, /* variable */
    EXPR_ELEMENT,  /* left[right]; the index is any ordinal, with the low bound not yet taken off */
    EXPR_FIELD,    /* left.fields[value] */
    /* left as this type: extended by its own signedness, or cut to its low bits */
    EXPR_CONVERT,
    EXPR_CALL, /* routine, arguments; the type is NULL for a procedure */
    /* Operands have the result's type, except for a shift count, which is any integer read as unsigned. The right
     * operand is evaluated first. */
    EXPR_NEGATE,
    EXPR_NOT, /* Boolean or bitwise */
    EXPR_ABS,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_MODULO,
    EXPR_SHIFT_LEFT,
    EXPR_SHIFT_RIGHT,
    EXPR_AND, /* bitwise */
    EXPR_OR,
    EXPR_XOR, /* bitwise or Boolean */
    EXPR_MIN, /* these two evaluate left first, as calls do */
    EXPR_MAX,
    /* The operands have one size but may differ in signedness: their true values are compared. Right first. */
    EXPR_EQUAL,
    EXPR_NOT_EQUAL,
    EXPR_LESS,
    EXPR_LESS_EQUAL,
    EXPR_GREATER,
    EXPR_GREATER_EQUAL,
    EXPR_IN,       /* left, ranges */
    EXPR_AND_THEN, /* Boolean: left, then right if needed */
    EXPR_OR_ELSE,
    EXPR_STRING_LENGTH,    /* left; a byte */
    EXPR_STRING_CHARACTER, /* left[right], from 1; a byte */
    EXPR_CREATE,           /* the handle of Program.create_sites[value] */
} ExprKind;

typedef struct {
    int low, high;
} Interval;
typedef VEC(Interval) Intervals;

struct Expr {
    ExprKind kind;
    const Type *type;
    Span span;
    Expr *left, *right;
    int value;
    bool traps_on_carry; /* EXPR_ADD: unsigned, and on its way into an ordered comparison or a division */
    Variable *variable;
    Routine *routine;
    /* One for each parameter, of its type. A STORAGE_REFERENCE parameter gets a place, except that a scalar `const`
     * one may get any value, which then needs a temporary. */
    ExprList arguments;
    Intervals ranges; /* sorted and disjoint */
};

typedef enum {
    STMT_ASSIGN,    /* target's indexes, then value, then the store; whole arrays and records too */
    STMT_INCREMENT, /* target's indexes, then value (of target's type), then target is read and written */
    STMT_DECREMENT,
    STMT_CALL,   /* value, whose result is ignored */
    STMT_IF,     /* value, body, otherwise */
    STMT_WHILE,  /* value, body */
    STMT_REPEAT, /* body, until value */
    STMT_FOR,    /* target (a variable) from value to limit, counts_down, body */
    STMT_CASE,   /* value, arms, otherwise */
    STMT_WITH,   /* variable stands for the place `target` in body */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_EXIT,       /* `exit(Value)` is an assignment to the result, then this */
    STMT_ASSERT,     /* value, which is evaluated only under --debug */
    STMT_ASM,        /* assembly, symbols */
    STMT_CREATE_ALL, /* fills the array `target` from Program.create_sites[site] */
} StmtKind;

typedef struct {
    Intervals ranges;
    StmtList body;
} CaseArm;

/* One of the two is set. */
typedef struct {
    Variable *variable;
    Routine *routine;
} AsmName;

struct Stmt {
    StmtKind kind;
    Span span;
    Expr *target, *value, *limit;
    bool counts_down;
    int site;
    Variable *variable;
    StmtList body, otherwise;
    VEC(CaseArm) arms;
    const AsmCode *assembly;
    VEC(AsmName) symbols;
};

struct Routine {
    int id; /* dense over the whole program */
    const char *name;
    Span span;
    bool is_runtime;
    bool is_external; /* linked code defines it, so it has no body */
    bool is_public;   /* linked code may call it */
    bool is_used;     /* a builtin that the user's text names, even in dead code */
    Attributes attributes;
    /* A runtime routine has these once it is named in code, or given by one of front.h's functions. */
    VariableList parameters, locals;
    Variable *result; /* NULL for a procedure */
    StmtList body;    /* for the runtime, filled in by routine_body() */
    ExprList calls;   /* every call of it in the user's text */
};

/* `sprite_create`, `metasprite_create` or a `create_all`, in source order. */
typedef struct {
    Span span;
    bool is_metasprite;
    int count; /* handles that it makes */
    int frame; /* a metasprite's first frame */
} CreateSite;

typedef struct Checker Checker;

typedef struct {
    const char *name;
    VEC(const Source *) sources; /* the program, its units, then the runtime */
    Settings settings;           /* flags and directives together */
    Assets *assets;
    VariableList variables;   /* by id; grows as runtime bodies are checked */
    RoutineList routines;     /* by id */
    Routine *main;            /* calls of the units' initial blocks, then the main block; `nes.run` is a call in it */
    Routine *update, *vblank; /* the callbacks, or NULL */
    Bytes strings;            /* each is a length byte and its characters; offset 0 is the empty string */
    const uint8_t *charmap;   /* the tile for each of 256 character codes, or NULL when they are equal */
    VariableList tables;      /* the constant arrays passed as `table_of` parameters, which get an index into this */
    VEC(CreateSite) create_sites;
    uint64_t explicit_sprites; /* the OAM slots that literals and constants name */
    Checker *checker;
} Program;

const Attribute *find_attribute(const Attributes *attributes, const char *name);
