/* Statements. `case`, `with` and `asm` are not reserved, so the tokens after them say whether they are names. */
#include "front/parser.h"

static Node *parse_statement(Parser *p, int cost);

static Node *parse_branch(Parser *p) { return parse_statement(p, ELSE_IFS_PER_LEVEL); }

static bool ends_statement(Token token) {
    return token.kind == TOKEN_SEMICOLON || token.kind == TOKEN_END_OF_FILE || token.word == WORD_END ||
           token.word == WORD_ELSE || token.word == WORD_UNTIL;
}

static bool continues_target(Token token) {
    return token.kind == TOKEN_ASSIGN || token.kind == TOKEN_OPEN_BRACKET || token.kind == TOKEN_DOT;
}

/* For `case` and `with`. */
static bool starts_construct(const Parser *p) {
    Lexer ahead = look_ahead(p);
    Token token = next_token(&ahead);
    if (token.kind != TOKEN_OPEN)
        return !ends_statement(token) && !continues_target(token);
    for (int depth = 1; depth > 0 && !ends_statement(token);) {
        token = next_token(&ahead);
        depth += (token.kind == TOKEN_OPEN) - (token.kind == TOKEN_CLOSE);
    }
    if (ends_statement(token))
        return false;
    token = next_token(&ahead);
    return !ends_statement(token) && token.word != WORD_OTHERWISE;
}

static bool declares_asm_routine(Parser *p) {
    Lexer whole = {.source = p->lexer.source, .names = p->lexer.names};
    for (Word previous = WORD_NONE; !p->asm_is_declared;) {
        Token token = next_token(&whole);
        if (token.word == WORD_ASM && (previous == WORD_PROCEDURE || previous == WORD_FUNCTION))
            p->asm_is_declared = 1;
        if (token.kind == TOKEN_END_OF_FILE)
            p->asm_is_declared = -1;
        previous = token.word;
    }
    return p->asm_is_declared > 0;
}

static bool starts_asm(Parser *p) {
    Lexer ahead = look_ahead(p);
    Token token = next_token(&ahead);
    if (token.kind == TOKEN_DOT) {
        next_token(&ahead);
        return !continues_target(next_token(&ahead));
    }
    if (ends_statement(token) || token.kind == TOKEN_OPEN)
        return !declares_asm_routine(p);
    return !continues_target(token);
}

/* Tokens that no statement holds, so that a list of statements must have ended. */
static bool leaves_statements(Token token) {
    return token.kind == TOKEN_END_OF_FILE || token.word == WORD_PROCEDURE || token.word == WORD_FUNCTION;
}

/* Skips the rest of a statement that began at offset `start`, and gives the node that stands for it. */
static Node *recover(Parser *p, int start) {
    Node *error = start_node(p, NODE_ERROR);
    if (p->has_given_up)
        return error;
    doubt_names(p, start);
    for (int depth = 0; !leaves_statements(p->token) && !p->has_given_up; skip_token(p)) {
        Word word = p->token.word;
        bool closes = word == WORD_END || word == WORD_UNTIL;
        if (depth == 0 && (closes || p->token.kind == TOKEN_SEMICOLON)) {
            p->is_lost = false;
            break;
        }
        bool opens_asm = word == WORD_ASM && !p->lexer.in_asm && starts_asm(p);
        p->lexer.in_asm = opens_asm || (p->lexer.in_asm && !closes);
        depth += opens_asm || word == WORD_BEGIN || word == WORD_REPEAT || (word == WORD_CASE && starts_construct(p));
        depth -= closes;
    }
    p->module->is_damaged |= p->is_lost;
    return error;
}

/* Ends the `head` of a statement, which began at offset `start`, with `word`. After an error it looks for that word,
 * so that the statement's body is still read. */
static Node *end_head(Parser *p, Node *head, int start, Word word) {
    expect_word(p, word);
    if (!p->is_lost || p->has_given_up)
        return head;
    doubt_names(p, start);
    while (p->token.word != word && p->token.word != WORD_BEGIN && !ends_statement(p->token) &&
           !leaves_statements(p->token) && !p->has_given_up)
        skip_token(p);
    p->is_lost = p->has_given_up || (p->token.word != word && p->token.word != WORD_BEGIN);
    accept_word(p, word);
    return start_node(p, NODE_ERROR);
}

static Node *parse_head(Parser *p, Word word) {
    int start = p->token.span.offset;
    Node *head = parse_expression(p);
    if (at(p, TOKEN_ASSIGN))
        syntax_error(p, "':=' assigns, and cannot be part of a condition", "write '=' to compare");
    return end_head(p, head, start, word);
}

static Node *parse_if(Parser *p) {
    Node *node = take_node(p, NODE_IF);
    node->left = parse_head(p, WORD_THEN);
    node->right = parse_branch(p);
    if (accept_word(p, WORD_ELSE))
        node->third = parse_statement(p, at_word(p, WORD_IF) ? 1 : ELSE_IFS_PER_LEVEL);
    return node;
}

static Node *parse_while(Parser *p) {
    Node *node = take_node(p, NODE_WHILE);
    node->left = parse_head(p, WORD_DO);
    node->right = parse_branch(p);
    return node;
}

static Node *parse_repeat(Parser *p) {
    Node *node = take_node(p, NODE_REPEAT);
    node->right = parse_statements(p);
    if (!accept_word(p, WORD_UNTIL))
        structure_error(p, "'until'",
                        arena_format(p->arena, "close the 'repeat' of line %d with 'until' and a condition",
                                     span_line(node->span)));
    node->left = parse_expression(p);
    return node;
}

static Node *parse_for(Parser *p) {
    Node *node = take_node(p, NODE_FOR);
    int start = p->token.span.offset;
    node->left = parse_designator(p);
    if (!accept(p, TOKEN_ASSIGN))
        expected(p, "':='", "write the loop like 'for I := 0 to 9 do'");
    Node *range = start_node(p, NODE_RANGE);
    range->left = parse_expression(p);
    node->value = accept_word(p, WORD_DOWNTO);
    if (!node->value && !accept_word(p, WORD_TO))
        expected(p, "'to' or 'downto'", "write the loop like 'for I := 0 to 9 do'");
    range->right = parse_expression(p);
    node->right = end_head(p, range, start, WORD_DO);
    node->third = parse_branch(p);
    return node;
}

static bool ends_list(const Parser *p) {
    return p->is_lost || at_word(p, WORD_END) || at_word(p, WORD_UNTIL) || leaves_statements(p->token) ||
           at(p, TOKEN_DOT);
}

static bool at_case_else(const Parser *p) {
    if (!at_word(p, WORD_OTHERWISE))
        return at_word(p, WORD_ELSE);
    TokenKind next = peek(p).kind;
    return next != TOKEN_COLON && next != TOKEN_COMMA && next != TOKEN_RANGE;
}

static Node *parse_arm(Parser *p) {
    Node *arm = start_node(p, NODE_ARM);
    do {
        Node *label = parse_range(p);
        PUSH(p->arena, arm->list, label);
    } while (accept(p, TOKEN_COMMA));
    if (!accept(p, TOKEN_COLON))
        expected(p, "':' after a case label", "an arm holds one statement; put 'begin' and 'end' round several");
    arm->right = parse_branch(p);
    if (!ends_list(p) && !at_case_else(p))
        expect_semicolon(p);
    return arm;
}

static Node *parse_case(Parser *p) {
    Node *node = take_node(p, NODE_CASE);
    node->left = parse_head(p, WORD_OF);
    if (p->is_lost) {
        recover(p, node->start);
        node->left->kind = NODE_ERROR;
    }
    while (!ends_list(p) && !at_case_else(p)) {
        int start = p->token.span.offset;
        if (accept(p, TOKEN_SEMICOLON))
            continue;
        Node *arm = parse_arm(p);
        arm = p->is_lost ? recover(p, start) : arm;
        PUSH(p->arena, node->list, arm);
    }
    if (at_case_else(p)) {
        advance(p);
        node->third = parse_statements(p);
    }
    expect_end(p, node->span);
    return node;
}

/* `with A, B do S` is `with A do with B do S`. */
static Node *parse_with(Parser *p) {
    Node *node = take_node(p, NODE_WITH);
    node->left = parse_expression(p);
    if (!descend(p, LEVELS_PER_WITH * ELSE_IFS_PER_LEVEL))
        return node;
    if (at(p, TOKEN_COMMA)) {
        node->right = end_node(p, parse_with(p));
    } else {
        expect_word(p, WORD_DO);
        node->right = parse_branch(p);
    }
    p->depth -= LEVELS_PER_WITH * ELSE_IFS_PER_LEVEL;
    return node;
}

static Node *parse_step(Parser *p, NodeKind kind) {
    Node *node = take_node(p, kind);
    expect(p, TOKEN_OPEN, "(");
    node->left = parse_expression(p);
    if (accept(p, TOKEN_COMMA))
        node->right = parse_expression(p);
    expect(p, TOKEN_CLOSE, ")");
    return node;
}

static void explain_bare_target(Parser *p, const Node *target) {
    Suggestion keyword = {.wrong = target->kind == NODE_NAME ? target->name->text : ""};
    for (int word = WORD_NONE + 1; is_reserved((Word)word); word++)
        offer_spelling(&keyword, p->lexer.names->words[word]->text);
    const char *fix = at(p, TOKEN_EQUAL) ? "write ':=' to assign; '=' compares"
                      : peek(p).kind == TOKEN_EQUAL || at(p, TOKEN_PLUS) || at(p, TOKEN_MINUS)
                          ? "write 'inc(X, N)', 'dec(X, N)' or a whole assignment"
                      : keyword.best ? arena_format(p->arena, "did you mean '%s' before this?", keyword.best)
                                     : "assign with ':=', or end a call with ';'";
    expected(p, "':=' or ';'", fix);
}

static Node *parse_assignment_or_call(Parser *p) {
    Node *target = parse_designator(p);
    if (at(p, TOKEN_ASSIGN)) {
        Node *node = take_operator(p, NODE_ASSIGN, target);
        node->right = parse_expression(p);
        node->span = node_extent(target);
        return node;
    }
    bool may_end = ends_statement(p->token) || (at(p, TOKEN_NAME) && p->token.starts_line) || at_case_else(p);
    if (!p->is_lost && target->kind != NODE_CALL && (target->kind == NODE_INDEX || !may_end))
        explain_bare_target(p, target);
    return target;
}

static Node *choose_statement(Parser *p) {
    switch (p->is_lost ? WORD_NONE : p->token.word) {
    case WORD_BEGIN: return parse_block(p);
    case WORD_IF: return parse_if(p);
    case WORD_WHILE: return parse_while(p);
    case WORD_REPEAT: return parse_repeat(p);
    case WORD_FOR: return parse_for(p);
    case WORD_INC: return parse_step(p, NODE_INCREMENT);
    case WORD_DEC: return parse_step(p, NODE_DECREMENT);
    case WORD_BREAK: return take_node(p, NODE_BREAK);
    case WORD_CONTINUE: return take_node(p, NODE_CONTINUE);
    case WORD_CASE: return starts_construct(p) ? parse_case(p) : parse_assignment_or_call(p);
    case WORD_WITH: return starts_construct(p) ? parse_with(p) : parse_assignment_or_call(p);
    case WORD_ASM: return starts_asm(p) ? parse_asm(p) : parse_assignment_or_call(p);
    default: break;
    }
    if (at_name(p))
        return parse_assignment_or_call(p);
    if (!ends_statement(p->token))
        expected(p, "a statement",
                 at_word(p, WORD_VAR) || at_word(p, WORD_CONST) ? "move declarations to before the routine's 'begin'"
                                                                : "write an assignment, a call or a loop here");
    return start_node(p, NODE_BLOCK);
}

static Node *parse_statement(Parser *p, int cost) {
    if (!descend(p, cost))
        return start_node(p, NODE_ERROR);
    Node *node = choose_statement(p);
    p->depth -= cost;
    return end_node(p, node);
}

Node *parse_statements(Parser *p) {
    Node *block = start_node(p, NODE_BLOCK);
    while (!ends_list(p)) {
        int start = p->token.span.offset;
        if (accept(p, TOKEN_SEMICOLON))
            continue;
        if (at_word(p, WORD_ELSE))
            syntax_error(p, "this 'else' has no 'if'",
                         "remove the ';' before it; a branch of several statements needs 'begin' and 'end'");
        Node *statement = parse_branch(p);
        if (!ends_list(p))
            expect_semicolon(p);
        statement = p->is_lost ? recover(p, start) : statement;
        PUSH(p->arena, block->list, statement);
    }
    return block;
}

void expect_end(Parser *p, Span opening) {
    p->module->final_end = p->token.span;
    if (!accept_word(p, WORD_END))
        structure_error(p, "'end'",
                        arena_format(p->arena, "an 'end' is missing for the '%s' of line %d, or for a block inside it",
                                     quote(p->arena, opening), span_line(opening)));
}

Node *parse_block(Parser *p) {
    Span opening = p->token.span;
    advance(p);
    Node *block = parse_statements(p);
    expect_end(p, opening);
    block->span = opening;
    return block;
}
