/* `asm` blocks: one instruction to a line, with ca65's labels, operands and precedence. */
#include <string.h>

#include "front/parser.h"

static bool at_line_end(const Parser *p) {
    return p->token.starts_line || p->token.word == WORD_END || p->token.kind == TOKEN_END_OF_FILE;
}

static bool on_line(const Parser *p, TokenKind kind) { return at(p, kind) && !at_line_end(p); }

static bool is_named(Token token, const char *text) { return token.name && strcmp(token.name->text, text) == 0; }

static Node *parse_sum(Parser *p);

static Node *parse_near_label(Parser *p) {
    Node *node = take_node(p, NODE_NEAR_LABEL);
    TokenKind direction = on_line(p, TOKEN_MINUS) ? TOKEN_MINUS : TOKEN_PLUS;
    for (; on_line(p, direction) && p->token.span.offset == p->previous_end; advance(p))
        node->value += direction == TOKEN_PLUS ? 1 : -1;
    if (!node->value)
        expected(p, "'+' or '-' after ':'", "write ':+' for the next unnamed label, or ':-' for the last");
    return node;
}

static Node *parse_name(Parser *p) {
    Node *node = take_node(p, NODE_NAME);
    while (on_line(p, TOKEN_DOT) || on_line(p, TOKEN_OPEN_BRACKET)) {
        node = take_operator(p, at(p, TOKEN_DOT) ? NODE_DOT : NODE_INDEX, node);
        if (node->kind == NODE_DOT) {
            node->span = p->token.span;
            node->name = expect_name(p, "a name after '.'")->name;
        } else {
            node->right = parse_sum(p);
            expect(p, TOKEN_CLOSE_BRACKET, "]");
        }
        end_node(p, node);
    }
    return node;
}

static Node *parse_atom(Parser *p) {
    if (on_line(p, TOKEN_HEX) || on_line(p, TOKEN_NUMBER))
        return take_node(p, NODE_NUMBER);
    if (on_line(p, TOKEN_STRING))
        return take_node(p, NODE_STRING);
    if (on_line(p, TOKEN_STAR))
        return take_node(p, NODE_NEAR_LABEL);
    if (on_line(p, TOKEN_COLON))
        return parse_near_label(p);
    if (on_line(p, TOKEN_NAME))
        return parse_name(p);
    if (on_line(p, TOKEN_OPEN)) {
        advance(p);
        Node *inner = parse_sum(p);
        expect(p, TOKEN_CLOSE, ")");
        return inner;
    }
    if (at_line_end(p))
        p->token.span = (Span){p->lexer.source, p->previous_end, 0};
    syntax_error(p, "an operand is missing", "write a number, a label or a variable here");
    return start_node(p, NODE_ERROR);
}

static Node *parse_factor(Parser *p) {
    if (!descend(p, ELSE_IFS_PER_LEVEL))
        return start_node(p, NODE_ERROR);
    Node *node;
    TokenKind kind = p->token.kind;
    if (on_line(p, TOKEN_LESS) || on_line(p, TOKEN_GREATER)) {
        node = take_node(p, NODE_PART);
        node->value = kind == TOKEN_LESS ? PART_LOW : PART_HIGH;
        node->left = parse_factor(p);
    } else if (on_line(p, TOKEN_MINUS) || on_line(p, TOKEN_TILDE)) {
        node = take_node(p, NODE_UNARY);
        node->operation = kind == TOKEN_MINUS ? EXPR_NEGATE : EXPR_NOT;
        node->left = parse_factor(p);
    } else {
        node = parse_atom(p);
    }
    p->depth -= ELSE_IFS_PER_LEVEL;
    return end_node(p, node);
}

/* EXPR_CONSTANT when the token is no operator of this level. */
static ExprKind current_operation(const Parser *p, bool is_sum) {
    static const ExprKind sums[TOKEN_SHIFT_RIGHT + 1] = {
        [TOKEN_PLUS] = EXPR_ADD, [TOKEN_MINUS] = EXPR_SUBTRACT, [TOKEN_BAR] = EXPR_OR};
    static const ExprKind products[TOKEN_SHIFT_RIGHT + 1] = {
        [TOKEN_STAR] = EXPR_MULTIPLY, [TOKEN_SLASH] = EXPR_DIVIDE,          [TOKEN_AMPERSAND] = EXPR_AND,
        [TOKEN_CARET] = EXPR_XOR,     [TOKEN_SHIFT_LEFT] = EXPR_SHIFT_LEFT, [TOKEN_SHIFT_RIGHT] = EXPR_SHIFT_RIGHT};
    return p->is_lost || at_line_end(p) ? EXPR_CONSTANT : (is_sum ? sums : products)[p->token.kind];
}

static Node *parse_chain(Parser *p, bool is_sum) {
    Node *node = is_sum ? parse_chain(p, false) : parse_factor(p);
    for (ExprKind operation; (operation = current_operation(p, is_sum)) != EXPR_CONSTANT; end_node(p, node)) {
        node = take_operator(p, NODE_BINARY, node);
        node->operation = operation;
        node->right = is_sum ? parse_chain(p, false) : parse_factor(p);
    }
    return node;
}

static Node *parse_sum(Parser *p) { return parse_chain(p, true); }

/* Takes `,x` or `,y` and gives the letter, or 0 without a comma. */
static char parse_index_register(Parser *p, const char *allowed) {
    if (!on_line(p, TOKEN_COMMA))
        return 0;
    advance(p);
    if (!on_line(p, TOKEN_NAME) || p->token.name->length != 1 || !strchr(allowed, p->token.name->text[0])) {
        expected(p, "an index register", "the indexed forms are 'Name,x', 'Name,y', '(Name,x)' and '(Name),y'");
        return 0;
    }
    return take_node(p, NODE_NAME)->name->text[0];
}

static AsmSyntax parse_indirect(Parser *p, Node *line) {
    advance(p);
    line->left = parse_sum(p);
    bool has_x = parse_index_register(p, "x");
    expect(p, TOKEN_CLOSE, ")");
    return has_x ? SYNTAX_INDIRECT_X : parse_index_register(p, "y") ? SYNTAX_INDIRECT_Y : SYNTAX_INDIRECT;
}

static bool at_accumulator(const Parser *p, const Node *line) {
    Token next = peek(p);
    return is_named(p->token, "a") && line->name->length == 3 && strstr("asl lsr rol ror", line->name->text) &&
           (next.starts_line || next.word == WORD_END);
}

static AsmSyntax parse_operand(Parser *p, Node *line) {
    if (at_line_end(p))
        return SYNTAX_NONE;
    if (at_accumulator(p, line)) {
        advance(p);
        return SYNTAX_NONE;
    }
    if (at(p, TOKEN_OPEN))
        return parse_indirect(p, line);
    bool is_immediate = accept(p, TOKEN_HASH);
    line->left = parse_sum(p);
    if (is_immediate)
        return SYNTAX_IMMEDIATE;
    char index = parse_index_register(p, "xy");
    return index == 'x' ? SYNTAX_DIRECT_X : index == 'y' ? SYNTAX_DIRECT_Y : SYNTAX_DIRECT;
}

static void parse_data(Parser *p, Node *block) {
    advance(p);
    int size = is_named(p->token, "byte") ? 1 : is_named(p->token, "word") || is_named(p->token, "addr") ? 2 : 0;
    if (!size)
        expected(p, "'.byte' or '.word'", "declare constants and variables in Pascal; no other ca65 command is known");
    while (!p->is_lost) {
        advance(p);
        p->operators = 0;
        Node *data = start_node(p, NODE_DATA);
        data->value = size;
        data->left = parse_sum(p);
        if (!p->is_lost)
            PUSH(p->arena, block->list, data);
        if (!on_line(p, TOKEN_COMMA))
            break;
    }
}

/* `beq :+` is an instruction, where `Next:` is a label. */
static bool at_label(const Parser *p) {
    Token next = peek(p);
    if (next.kind != TOKEN_COLON || next.starts_line)
        return false;
    char after = p->lexer.source->text[next.span.offset + 1];
    return after != '+' && after != '-';
}

static void parse_line(Parser *p, Node *block) {
    p->operators = 0;
    if (at(p, TOKEN_COLON) || (at(p, TOKEN_NAME) && at_label(p))) {
        Node *label = take_node(p, NODE_LABEL);
        if (label->name)
            advance(p);
        PUSH(p->arena, block->list, label);
        return;
    }
    if (at(p, TOKEN_DOT)) {
        parse_data(p, block);
    } else if (at(p, TOKEN_NAME)) {
        Node *line = take_node(p, NODE_INSTRUCTION);
        line->value = parse_operand(p, line);
        if (!p->is_lost)
            PUSH(p->arena, block->list, end_node(p, line));
    } else {
        expected(p, "an instruction or a label", "write one 6502 instruction to a line, like 'lda #0'");
    }
    if (!at_line_end(p))
        expected(p, "the end of the line", "write one instruction to a line; ';' starts a comment");
}

Node *parse_asm(Parser *p) {
    p->lexer.in_asm = true;
    Node *block = take_node(p, NODE_ASM);
    while (!p->is_lost && !at_word(p, WORD_END) && !at(p, TOKEN_END_OF_FILE)) {
        int start = p->token.span.offset;
        parse_line(p, block);
        if (p->is_lost && !p->has_given_up) {
            doubt_names(p, start);
            while (p->previous_end <= start || !at_line_end(p))
                skip_token(p);
            p->is_lost = p->has_given_up;
        }
    }
    if (at(p, TOKEN_END_OF_FILE))
        structure_error(p, "'end'",
                        arena_format(p->arena, "close the 'asm' of line %d; an 'end' after ';' is part of a comment",
                                     span_line(block->span)));
    p->lexer.in_asm = false;
    expect_end(p, block->span);
    return block;
}
