/* The parser's handling of tokens and errors. */
#include "front/parser.h"

#include <string.h>

Span node_extent(const Node *node) { return (Span){node->span.source, node->start, node->end - node->start}; }

const char *span_text(Arena *arena, Span span) {
    return arena_string(arena, span.source->text + span.offset, span.length);
}

const char *quote(Arena *arena, Span span) {
    enum { LONGEST = 60 };
    const char *text = span.source->text + span.offset;
    int length = 0;
    while (length < span.length && (uint8_t)text[length] >= ' ' && (length < LONGEST || (text[length] & 0xC0) == 0x80))
        length++;
    return arena_format(arena, "%.*s%s", length, text, length < span.length ? "..." : "");
}

static void give_up(Parser *p) { p->is_lost = p->has_given_up = p->module->is_damaged = true; }

static void limit_error(Parser *p, const char *message, int limit, const char *fix) {
    if (!p->has_given_up) {
        diag_error(p->diag, p->token.span, E_LIMIT, "%s %d", message, limit);
        diag_fix(p->diag, "%s", fix);
    }
    give_up(p);
}

void advance(Parser *p) {
    p->previous_end = p->token.span.offset + p->token.span.length;
    p->token = next_token(&p->lexer);
    if (p->diag->error_count > MAX_ERRORS)
        give_up(p);
    if (--p->module->tokens_left < 0)
        limit_error(p, "the program and its units have too many tokens; the limit is", MAX_TOKENS,
                    "move large data into asset files");
}

Lexer look_ahead(const Parser *p) {
    return (Lexer){p->lexer.source, p->lexer.offset, p->lexer.names, .in_asm = p->lexer.in_asm};
}

Token peek(const Parser *p) {
    Lexer ahead = look_ahead(p);
    return next_token(&ahead);
}

bool accept(Parser *p, TokenKind kind) {
    bool matches = at(p, kind);
    if (matches)
        advance(p);
    return matches;
}

bool accept_word(Parser *p, Word word) { return at_word(p, word) && accept(p, TOKEN_NAME); }

void syntax_error(Parser *p, const char *message, const char *fix) {
    if (!p->is_lost && p->token.kind != TOKEN_ERROR) {
        diag_error(p->diag, p->token.span, p->lexer.in_asm ? E_ASSEMBLY : E_SYNTAX, "%s", message);
        diag_fix(p->diag, "%s", fix);
    }
    p->is_lost = true;
}

/* Habits from other languages. */
static const char *usual_fix(const Parser *p) {
    if (p->token.kind == TOKEN_SHIFT_LEFT || p->token.kind == TOKEN_SHIFT_RIGHT)
        return "write 'shl' or 'shr' for a shift";
    if (p->token.kind == TOKEN_EQUAL && p->previous_end == p->token.span.offset && p->previous_end &&
        p->lexer.source->text[p->previous_end - 1] == '=')
        return "write a single '=' to compare";
    return NULL;
}

void expected(Parser *p, const char *what, const char *fix) {
    if (p->is_lost)
        return;
    const char *found = at(p, TOKEN_END_OF_FILE) ? "the end of the file"
                                                 : arena_format(p->arena, "'%s'", quote(p->arena, p->token.span));
    syntax_error(p, arena_format(p->arena, "expected %s, but found %s", what, found),
                 usual_fix(p) ? usual_fix(p) : fix);
}

void structure_error(Parser *p, const char *what, const char *fix) {
    /* An earlier error in the routine may well have swallowed a `begin` or an `end`. */
    if (p->diag->error_count == p->errors_before)
        expected(p, what, fix);
    p->is_lost = p->module->is_damaged = true;
}

static void missing(Parser *p, const char *spelling) {
    if (!p->is_lost)
        expected(p, arena_format(p->arena, "'%s'", spelling), arena_format(p->arena, "put '%s' before this", spelling));
}

void expect(Parser *p, TokenKind kind, const char *spelling) {
    if (!accept(p, kind))
        missing(p, spelling);
}

void expect_word(Parser *p, Word word) {
    if (!accept_word(p, word))
        missing(p, p->lexer.names->words[word]->text);
}

void expect_semicolon(Parser *p) {
    if (accept(p, TOKEN_SEMICOLON) || p->is_lost)
        return;
    bool ends_line = p->token.starts_line && at(p, TOKEN_NAME);
    int line = span_line((Span){p->lexer.source, p->previous_end, 0});
    expected(p, "';'",
             ends_line ? arena_format(p->arena, "put ';' at the end of line %d", line) : "put ';' before this");
    p->is_lost = !ends_line;
}

Node *expect_name(Parser *p, const char *what) {
    if (at_name(p))
        return take_node(p, NODE_NAME);
    expected(p, what, at(p, TOKEN_NAME) ? "this word is reserved, so it cannot be a name" : "write a name here");
    return start_node(p, NODE_ERROR);
}

void skip_token(Parser *p) {
    if (p->token.name)
        p->token.name->is_doubted = true;
    /* Stray characters in text that is being skipped are usually part of the same mistake. */
    Token next = peek(p);
    bool is_noise = next.kind == TOKEN_ERROR && !next.starts_line && next.span.length <= 4;
    p->lexer.diag = is_noise ? NULL : p->diag;
    advance(p);
    p->lexer.diag = p->diag;
}

void doubt_names(Parser *p, int start) {
    Lexer again = {.source = p->lexer.source, .offset = start, .names = p->lexer.names};
    while (again.offset < p->previous_end) {
        Token token = next_token(&again);
        if (token.name)
            token.name->is_doubted = true;
    }
}

bool descend(Parser *p, int cost) {
    if (p->depth + cost <= MAX_NESTING * ELSE_IFS_PER_LEVEL) {
        p->depth += cost;
        return true;
    }
    if (cost == 1)
        limit_error(p, "this chain of 'else if' is too long; the limit is", MAX_NESTING * ELSE_IFS_PER_LEVEL,
                    "use 'case' or a table");
    else
        limit_error(p, "this is nested too deeply; the limit is", MAX_NESTING,
                    "move the inner part into a routine or a variable");
    return false;
}

void count_operator(Parser *p) {
    if (++p->operators > MAX_OPERATORS)
        limit_error(p, "this expression has too many operators; the limit is", MAX_OPERATORS,
                    "split it over several assignments");
}

Node *start_node(const Parser *p, NodeKind kind) {
    Node *node = NEW(p->arena, Node);
    node->kind = kind;
    node->span = p->token.span;
    node->start = node->span.offset;
    node->end = node->start + node->span.length;
    return node;
}

Node *take_node(Parser *p, NodeKind kind) {
    Node *node = start_node(p, kind);
    node->name = p->token.name;
    node->value = p->token.value;
    advance(p);
    return node;
}

Node *take_operator(Parser *p, NodeKind kind, Node *left) {
    count_operator(p);
    Node *node = take_node(p, kind);
    node->left = left;
    node->start = left->start;
    return node;
}

Node *end_node(const Parser *p, Node *node) {
    node->end = MAX(p->previous_end, node->start);
    return node;
}
