/* What the parts of the parser share.
 *
 * After a syntax error the parser is lost: no token matches and no error is reported, so every rule returns at once,
 * until a list of statements or declarations finds its feet again. */
#pragma once
#include "front/codes.h"
#include "front/input_limits.h"
#include "front/syntax.h"

typedef struct {
    Arena *arena;
    Diagnostics *diag;
    Lexer lexer;
    Token token;
    int previous_end; /* of the last token taken */
    Module *module;
    bool is_lost;
    bool has_given_up;   /* past a limit; lost for good */
    int depth;           /* in units of one `else if` */
    int operators;       /* in the current expression */
    int errors_before;   /* the error count where the current routine began */
    int asm_is_declared; /* 1 or -1 once known: whether the file has a routine of that name */
} Parser;

static inline bool at(const Parser *p, TokenKind kind) { return p->token.kind == kind && !p->is_lost; }
static inline bool at_word(const Parser *p, Word word) { return p->token.word == word && !p->is_lost; }
static inline bool at_name(const Parser *p) { return at(p, TOKEN_NAME) && !is_reserved(p->token.word); }

void advance(Parser *p);
/* A silent lexer that gives the tokens after the current one. */
Lexer look_ahead(const Parser *p);
Token peek(const Parser *p);
bool accept(Parser *p, TokenKind kind);
bool accept_word(Parser *p, Word word);
void expect(Parser *p, TokenKind kind, const char *spelling);
void expect_word(Parser *p, Word word);
/* A missing `;` at the end of a line is reported, but does not lose the parser. */
void expect_semicolon(Parser *p);
Node *expect_name(Parser *p, const char *what);

void syntax_error(Parser *p, const char *message, const char *fix);
void expected(Parser *p, const char *what, const char *fix);
/* For a `begin` and an `end` that do not match up. */
void structure_error(Parser *p, const char *what, const char *fix);
/* Passes over one token while lost. */
void skip_token(Parser *p);
/* Doubts every name from offset `start` up to the current token. */
void doubt_names(Parser *p, int start);
/* False, once reported, when `cost` more would nest too deeply. Otherwise the caller takes it off p->depth later. */
bool descend(Parser *p, int cost);
void count_operator(Parser *p);

/* A node at the current token. */
Node *start_node(const Parser *p, NodeKind kind);
/* The same, taking the token. */
Node *take_node(Parser *p, NodeKind kind);
/* The same, for an operator that follows its operand `left`. */
Node *take_operator(Parser *p, NodeKind kind, Node *left);
Node *end_node(const Parser *p, Node *node);

Node *parse_expression(Parser *p);
/* A name with any fields, indexes and arguments after it. */
Node *parse_designator(Parser *p);
/* An expression, or a range of two. */
Node *parse_range(Parser *p);
Node *parse_initial_value(Parser *p);

/* Statements up to, but not including, the word that closes them. */
Node *parse_statements(Parser *p);
/* Takes the `end` of the construct that `opening` began. */
void expect_end(Parser *p, Span opening);
Node *parse_block(Parser *p);
Node *parse_asm(Parser *p);
