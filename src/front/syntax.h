/* The syntax tree: what was written, with no name looked up. */
#pragma once
#include "front/lexer.h"
#include "front/tree.h"

typedef struct Node Node;
typedef struct Declaration Declaration;
typedef VEC(Node *) NodeList;
typedef VEC(Declaration *) DeclarationList;

typedef enum {
    NODE_ERROR, /* in place of anything that had a syntax error */
    /* Expressions. */
    NODE_HEX,     /* value */
    NODE_NUMBER,  /* value */
    NODE_BOOLEAN, /* value */
    NODE_REAL,
    NODE_STRING,
    NODE_NAME,   /* name */
    NODE_DOT,    /* left.name; the span is the name's */
    NODE_INDEX,  /* left[right] */
    NODE_CALL,   /* left(list) */
    NODE_PLUS,   /* +left */
    NODE_UNARY,  /* operation left */
    NODE_BINARY, /* left operation right; `and` and `or` are EXPR_AND and EXPR_OR, whatever their types */
    NODE_SLASH,  /* left / right */
    NODE_SET,    /* [list] */
    NODE_RANGE,  /* left..right */
    NODE_TUPLE,  /* (list), in an initial value; a record's items are NODE_FIELDs */
    /* Types, besides NODE_NAME and NODE_DOT. One that a `type` declaration makes has its name as the span. */
    NODE_ARRAY,       /* array[left] of right */
    NODE_RECORD,      /* list of NODE_FIELD */
    NODE_FIELD,       /* name: left */
    NODE_ENUMERATION, /* list of NODE_NAME */
    /* Statements, besides a name or a call. */
    NODE_BLOCK,     /* list */
    NODE_ASSIGN,    /* left := right */
    NODE_INCREMENT, /* inc(left, right); right may be NULL */
    NODE_DECREMENT,
    NODE_IF,     /* if left then right else third */
    NODE_WHILE,  /* while left do right */
    NODE_REPEAT, /* repeat right until left */
    NODE_FOR,    /* for left := right do third; right is a NODE_RANGE, and value is 1 for downto */
    NODE_CASE,   /* case left of list else third */
    NODE_ARM,    /* list: right */
    NODE_WITH,   /* with left do right */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_ASM,         /* list of the next three */
    NODE_LABEL,       /* name, or none for `:` */
    NODE_INSTRUCTION, /* name left; value is the AsmSyntax */
    NODE_DATA,        /* left, in `value` bytes */
    /* Only in the operands of `asm`. */
    NODE_PART,       /* <left or >left; value is the AsmPart */
    NODE_NEAR_LABEL, /* `:+` is 1, `:--` is -2, and `*` is 0 */
} NodeKind;

struct Node {
    NodeKind kind;
    ExprKind operation;
    int value;
    int start, end; /* the offsets of all of its text, where the span is what an error points at */
    bool is_parenthesised;
    bool is_named; /* a type that a `type` declaration makes */
    Span span;
    Name *name;
    Node *left, *right, *third;
    NodeList list;
    const Type *type; /* the checker's note, so that `A, B: (Off, On)` makes one type */
};

typedef enum {
    DECLARE_TYPE,
    DECLARE_CONSTANT,
    DECLARE_MEMBER, /* of the enumeration `type`, with the number `ordinal` */
    DECLARE_VARIABLE,
    DECLARE_PARAMETER,
    DECLARE_ROUTINE,
} DeclarationKind;

typedef enum { PASS_VALUE, PASS_VAR, PASS_CONST } Passing;

struct Declaration {
    DeclarationKind kind;
    Passing passing;
    int ordinal;
    /* Where the unread parts of a runtime routine start: its parameters, then its locals and body. 0 once read. */
    int skipped_header, skipped_body;
    bool is_function;
    bool is_broken;   /* by a syntax error, so only its name is known */
    bool is_exported; /* from a unit's interface */
    bool is_public, is_external;
    bool is_forward; /* a header whose body comes later */
    Name *name;
    Span span;
    Attributes attributes;
    Node *type; /* a routine's result, if any */
    Node *value, *address;
    DeclarationList parameters, locals;
    Node *body;
};

/* A program, a unit or a file of the runtime. */
typedef struct {
    const Source *source;
    bool is_unit;
    /* Its blocks do not match up, so checking it would report faults that are not there. */
    bool is_damaged;
    Node *name;
    NodeList uses;
    SpanList directives;
    DeclarationList declarations;
    Node *body; /* NULL for a unit without initial statements */
    Span final_end;
    int tokens_left; /* of the program's allowance */
} Module;

Module *parse_module(Names *names, Diagnostics *diag, const Source *source, int tokens_left);
/* Reads the declarations of a runtime file, and only the name of each routine. */
Module *parse_runtime(Names *names, Diagnostics *diag, const Source *source);
void parse_skipped_header(Names *names, Diagnostics *diag, Declaration *routine);
void parse_skipped_body(Names *names, Diagnostics *diag, Declaration *routine);

/* What is inside any tuples of one item. */
Node *sole_item(Node *node);
Span node_extent(const Node *node);
/* The text of a span, cut short if it would swamp a message. */
const char *quote(Arena *arena, Span span);
const char *span_text(Arena *arena, Span span);
