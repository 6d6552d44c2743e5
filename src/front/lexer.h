/* Cuts source text into tokens, one at a time. A copy of a Lexer reads ahead without disturbing the original. */
#pragma once
#include "base/diag.h"
#include "front/names.h"

typedef enum {
    TOKEN_END_OF_FILE,
    TOKEN_ERROR, /* already reported */
    TOKEN_NAME,  /* reserved words too */
    TOKEN_HEX,
    TOKEN_NUMBER, /* decimal or binary */
    TOKEN_REAL,
    TOKEN_STRING, /* quoted parts and #65 codes, run together */
    TOKEN_SEMICOLON,
    TOKEN_DOT,
    TOKEN_RANGE,
    TOKEN_COMMA,
    TOKEN_COLON,
    TOKEN_ASSIGN,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_OPEN_BRACKET,
    TOKEN_CLOSE_BRACKET,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_STAR,
    TOKEN_SLASH,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_LESS,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_EQUAL,
    /* Only inside `asm`. */
    TOKEN_HASH,
    TOKEN_AMPERSAND,
    TOKEN_BAR,
    TOKEN_CARET,
    TOKEN_TILDE,
    TOKEN_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT,
} TokenKind;

typedef struct {
    TokenKind kind;
    Word word;
    bool starts_line;
    int value;
    Name *name;
    Span span;
} Token;

typedef VEC(Span) SpanList;

typedef struct {
    const Source *source;
    int offset;
    Names *names;
    Diagnostics *diag;    /* NULL to report nothing */
    SpanList *directives; /* receives each `{$...}` that is passed, unless NULL */
    bool in_asm;          /* `;` starts a comment, and `@` a name */
} Lexer;

Token next_token(Lexer *lexer);
/* The code points of a TOKEN_STRING. A code written with `#` is given as -1 - code. */
IntList string_characters(Arena *arena, Span token);
/* What stands between the outer quotes, with each doubled quote made single. */
const char *unquote(Arena *arena, Span token);
