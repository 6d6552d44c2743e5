/* Expressions and initial values. Comparisons bind tighter than `and`, unlike standard Pascal. */
#include "front/parser.h"

typedef enum { LEVEL_NONE, LEVEL_OR, LEVEL_AND, LEVEL_COMPARE, LEVEL_ADD, LEVEL_MULTIPLY } Level;

typedef struct {
    Level level;
    ExprKind operation;
} Operator;

static Operator current_operator(const Parser *p) {
    static const Operator by_token[TOKEN_SHIFT_RIGHT + 1] = {
        [TOKEN_PLUS] = {LEVEL_ADD, EXPR_ADD},
        [TOKEN_MINUS] = {LEVEL_ADD, EXPR_SUBTRACT},
        [TOKEN_STAR] = {LEVEL_MULTIPLY, EXPR_MULTIPLY},
        [TOKEN_SLASH] = {LEVEL_MULTIPLY, EXPR_DIVIDE},
        [TOKEN_EQUAL] = {LEVEL_COMPARE, EXPR_EQUAL},
        [TOKEN_NOT_EQUAL] = {LEVEL_COMPARE, EXPR_NOT_EQUAL},
        [TOKEN_LESS] = {LEVEL_COMPARE, EXPR_LESS},
        [TOKEN_LESS_EQUAL] = {LEVEL_COMPARE, EXPR_LESS_EQUAL},
        [TOKEN_GREATER] = {LEVEL_COMPARE, EXPR_GREATER},
        [TOKEN_GREATER_EQUAL] = {LEVEL_COMPARE, EXPR_GREATER_EQUAL},
    };
    static const Operator by_word[WORD_COUNT] = {
        [WORD_OR] = {LEVEL_OR, EXPR_OR},
        [WORD_XOR] = {LEVEL_OR, EXPR_XOR},
        [WORD_AND] = {LEVEL_AND, EXPR_AND},
        [WORD_IN] = {LEVEL_COMPARE, EXPR_IN},
        [WORD_DIV] = {LEVEL_MULTIPLY, EXPR_DIVIDE},
        [WORD_MOD] = {LEVEL_MULTIPLY, EXPR_MODULO},
        [WORD_SHL] = {LEVEL_MULTIPLY, EXPR_SHIFT_LEFT},
        [WORD_SHR] = {LEVEL_MULTIPLY, EXPR_SHIFT_RIGHT},
    };
    if (p->is_lost)
        return (Operator){0};
    return p->token.word ? by_word[p->token.word] : by_token[p->token.kind];
}

static Node *parse_binary(Parser *p, Level least);

/* An expression within another, which shares its count of operators. */
static Node *parse_inner(Parser *p) { return parse_binary(p, LEVEL_OR); }

static Node *finish_range(Parser *p, Node *low) {
    if (!at(p, TOKEN_RANGE))
        return low;
    Node *range = take_node(p, NODE_RANGE);
    range->left = low;
    range->start = low->start;
    range->right = parse_inner(p);
    return end_node(p, range);
}

static Node *parse_field(Parser *p, Node *left) {
    Node *dot = take_operator(p, NODE_DOT, left);
    Node *name = expect_name(p, "a name after '.'");
    dot->name = name->name;
    dot->span = name->span;
    return end_node(p, dot);
}

static Node *parse_indexes(Parser *p, Node *node) {
    do {
        node = take_operator(p, NODE_INDEX, node);
        node->right = parse_inner(p);
        end_node(p, node);
    } while (at(p, TOKEN_COMMA));
    expect(p, TOKEN_CLOSE_BRACKET, "]");
    return end_node(p, node);
}

static Node *parse_arguments(Parser *p, Node *callee) {
    Node *call = take_operator(p, NODE_CALL, callee);
    call->span = node_extent(callee);
    if (!at(p, TOKEN_CLOSE))
        do {
            Node *argument = parse_inner(p);
            PUSH(p->arena, call->list, argument);
        } while (accept(p, TOKEN_COMMA));
    if (!accept(p, TOKEN_CLOSE))
        expected(p, "',' or ')'", "separate arguments with ',' and close them with ')'");
    return end_node(p, call);
}

static Node *parse_selectors(Parser *p, Node *node) {
    for (;;) {
        if (at(p, TOKEN_DOT))
            node = parse_field(p, node);
        else if (at(p, TOKEN_OPEN_BRACKET))
            node = parse_indexes(p, node);
        else if (at(p, TOKEN_OPEN) && (node->kind == NODE_NAME || node->kind == NODE_DOT))
            node = parse_arguments(p, node);
        else
            return node;
    }
}

static Node *parse_set(Parser *p) {
    Node *set = take_node(p, NODE_SET);
    if (!at(p, TOKEN_CLOSE_BRACKET))
        do {
            Node *item = finish_range(p, parse_inner(p));
            PUSH(p->arena, set->list, item);
        } while (accept(p, TOKEN_COMMA));
    expect(p, TOKEN_CLOSE_BRACKET, "]");
    return end_node(p, set);
}

static Node *parse_parenthesised(Parser *p) {
    int start = p->token.span.offset;
    advance(p);
    Node *node = parse_inner(p);
    expect(p, TOKEN_CLOSE, ")");
    node->is_parenthesised = true;
    node->start = start;
    return end_node(p, node);
}

static Node *parse_primary(Parser *p) {
    if (at_name(p))
        return parse_selectors(p, take_node(p, NODE_NAME));
    if (at(p, TOKEN_HEX))
        return take_node(p, NODE_HEX);
    if (at(p, TOKEN_NUMBER))
        return take_node(p, NODE_NUMBER);
    if (at(p, TOKEN_REAL))
        return take_node(p, NODE_REAL);
    if (at(p, TOKEN_STRING))
        return parse_selectors(p, take_node(p, NODE_STRING));
    if (at_word(p, WORD_TRUE) || at_word(p, WORD_FALSE)) {
        Node *node = take_node(p, NODE_BOOLEAN);
        node->value = node->name->word == WORD_TRUE;
        return node;
    }
    if (at(p, TOKEN_OPEN))
        return parse_parenthesised(p);
    if (at(p, TOKEN_OPEN_BRACKET))
        return parse_set(p);
    expected(p, "a value", "write a number, a name or a call here");
    return start_node(p, NODE_ERROR);
}

static Node *parse_unary(Parser *p) {
    if (!descend(p, ELSE_IFS_PER_LEVEL))
        return start_node(p, NODE_ERROR);
    Node *node;
    if (at(p, TOKEN_PLUS) || at(p, TOKEN_MINUS) || at_word(p, WORD_NOT)) {
        ExprKind operation = at(p, TOKEN_MINUS) ? EXPR_NEGATE : EXPR_NOT;
        node = take_node(p, at(p, TOKEN_PLUS) ? NODE_PLUS : NODE_UNARY);
        node->operation = operation;
        count_operator(p);
        node->left = parse_unary(p);
        end_node(p, node);
    } else {
        node = parse_primary(p);
    }
    p->depth -= ELSE_IFS_PER_LEVEL;
    return node;
}

static Node *continue_binary(Parser *p, Node *node, Level least) {
    for (Operator next; (next = current_operator(p)).level >= least;) {
        node = take_operator(p, at(p, TOKEN_SLASH) ? NODE_SLASH : NODE_BINARY, node);
        node->operation = next.operation;
        node->right = parse_binary(p, next.level + 1);
        end_node(p, node);
        if (next.level == LEVEL_COMPARE && current_operator(p).level == LEVEL_COMPARE)
            syntax_error(p, "comparisons do not chain", "join two comparisons with 'and', or add parentheses");
    }
    return node;
}

static Node *parse_binary(Parser *p, Level least) { return continue_binary(p, parse_unary(p), least); }

Node *parse_expression(Parser *p) {
    p->operators = 0;
    return parse_inner(p);
}

Node *parse_designator(Parser *p) {
    p->operators = 0;
    return parse_selectors(p, expect_name(p, "a name"));
}

Node *parse_range(Parser *p) { return finish_range(p, parse_expression(p)); }

static Node *parse_item(Parser *p);

static Node *parse_tuple(Parser *p) {
    Node *tuple = take_node(p, NODE_TUPLE);
    bool has_fields = at_name(p) && peek(p).kind == TOKEN_COLON;
    while (!at(p, TOKEN_CLOSE)) {
        Node *item = has_fields ? expect_name(p, "a field's name") : parse_item(p);
        if (has_fields) {
            item->kind = NODE_FIELD;
            expect(p, TOKEN_COLON, ":");
            item->left = parse_item(p);
        }
        PUSH(p->arena, tuple->list, item);
        if (!accept(p, has_fields ? TOKEN_SEMICOLON : TOKEN_COMMA))
            break;
        p->operators = 0;
    }
    if (!accept(p, TOKEN_CLOSE))
        expected(p, has_fields ? "';' or ')'" : "',' or ')'", "separate elements with ',' and fields with ';'");
    return end_node(p, tuple);
}

Node *sole_item(Node *node) {
    while (node->kind == NODE_TUPLE && node->list.count == 1 && node->list.items[0]->kind != NODE_FIELD)
        node = node->list.items[0];
    return node;
}

/* `(1 + 2)` may be a number or an array of one, and stays a tuple unless an operator follows it. */
static Node *parse_item(Parser *p) {
    if (!at(p, TOKEN_OPEN))
        return parse_inner(p);
    if (!descend(p, ELSE_IFS_PER_LEVEL))
        return start_node(p, NODE_ERROR);
    Node *tuple = parse_tuple(p);
    p->depth -= ELSE_IFS_PER_LEVEL;
    Node *operand = current_operator(p).level ? sole_item(tuple) : tuple;
    if (operand->kind == NODE_TUPLE)
        return tuple;
    operand->is_parenthesised = true;
    operand->start = tuple->start;
    operand->end = tuple->end;
    return continue_binary(p, operand, LEVEL_OR);
}

Node *parse_initial_value(Parser *p) {
    p->operators = 0;
    return parse_item(p);
}
