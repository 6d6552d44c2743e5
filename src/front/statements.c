/* Checks statements, and adds them to the current block. */
#include "front/checker.h"

Stmt *emit(Checker *c, StmtKind kind, Span span) {
    Stmt *statement = NEW(c->arena, Stmt);
    statement->kind = kind;
    statement->span = span;
    PUSH(c->arena, *c->at.block, statement);
    return statement;
}

/* `node` may be NULL. */
static void check_into(Checker *c, Node *node, StmtList *block) {
    StmtList *outer = c->at.block;
    c->at.block = block;
    if (node)
        check_statement(c, node);
    c->at.block = outer;
}

static void check_branch(Checker *c, Node *node, StmtList *block) {
    c->at.branch_depth++;
    check_into(c, node, block);
    c->at.branch_depth--;
}

static void check_loop_body(Checker *c, Node *node, StmtList *block) {
    c->at.loop_depth++;
    check_into(c, node, block);
    c->at.loop_depth--;
}

static void check_assignment(Checker *c, const Node *node) {
    Stmt *statement = emit(c, STMT_ASSIGN, node->span);
    const Type *type = (statement->target = check_target(c, node->left, E_BAD_TARGET))->type;
    Expr *value = check_operand(c, node->right, type);
    int code = type->kind == TYPE_ARRAY ? E_ARRAY_USE : type->kind == TYPE_RECORD ? E_RECORD_USE : E_MISMATCH;
    statement->value = coerce(c, value, type, code);
}

static Expr *require_ordinal(Checker *c, Expr *place) {
    if (is_ordinal(place->type) || (in_runtime(place->span) && !is_aggregate(place->type)))
        return place;
    int code = place->type->kind == TYPE_ARRAY    ? E_ARRAY_USE
               : place->type->kind == TYPE_RECORD ? E_RECORD_USE
                                                  : E_MISMATCH;
    return reject_type(c, place, "a number, a Boolean or an enumeration", code, "use a variable that can be counted");
}

static void check_step(Checker *c, const Node *node) {
    bool is_up = node->kind == NODE_INCREMENT;
    Stmt *statement = emit(c, is_up ? STMT_INCREMENT : STMT_DECREMENT, node->span);
    const Type *type = (statement->target = require_ordinal(c, check_target(c, node->left, E_BAD_TARGET)))->type;
    const Type *amount = type->kind == TYPE_INTEGER || type->kind == TYPE_POISON ? type : c->types.byte;
    statement->value =
        convert(c, node->right ? check_as(c, node->right, amount) : new_constant(c, node->span, amount, 1), type);
    if (type->kind != TYPE_BOOLEAN)
        return;
    /* A Boolean stays 0 or 1. */
    if (node->right)
        reject(c, node->right->span, E_MISMATCH, "a Boolean cannot be stepped by an amount", "assign true or false");
    statement->kind = STMT_ASSIGN;
    statement->value = new_constant(c, node->span, type, is_up);
}

static void check_if(Checker *c, const Node *node) {
    Stmt *statement = emit(c, STMT_IF, node->span);
    statement->value = check_as(c, node->left, c->types.boolean);
    check_branch(c, node->right, &statement->body);
    check_branch(c, node->third, &statement->otherwise);
}

static void check_loop(Checker *c, const Node *node) {
    Stmt *statement = emit(c, node->kind == NODE_WHILE ? STMT_WHILE : STMT_REPEAT, node->span);
    if (node->kind == NODE_REPEAT)
        check_loop_body(c, node->right, &statement->body);
    statement->value = check_as(c, node->left, c->types.boolean);
    if (node->kind == NODE_WHILE)
        check_loop_body(c, node->right, &statement->body);
}

/* An exact bound must fit as it is: `0 to -1` would otherwise count to 255. */
static Expr *check_loop_bound(Checker *c, Node *node, const Type *type) {
    Expr *bound = check_operand(c, node, type);
    if (type->kind == TYPE_INTEGER && is_exact(c, bound) && (bound->value < type->low || bound->value > type->high))
        return reject(c, bound->span, E_RANGE, say(c, "%s cannot count to %d", describe(c, type), bound->value),
                      "give the loop's variable a type that holds both bounds");
    return coerce(c, bound, type, E_MISMATCH);
}

static void check_for(Checker *c, const Node *node) {
    Stmt *statement = emit(c, STMT_FOR, node->span);
    statement->counts_down = node->value;
    if (node->right->kind == NODE_ERROR) {
        statement->target = statement->value = statement->limit = check_operand(c, node->right, NULL);
    } else {
        Expr *counter = require_ordinal(c, check_target(c, node->left, E_BAD_TARGET));
        if (counter->kind != EXPR_VARIABLE && !is_poison(counter))
            counter = reject(c, counter->span, E_BAD_TARGET, "an element or a field cannot count a 'for' loop",
                             "use a plain variable");
        statement->target = counter;
        statement->value = check_loop_bound(c, node->right->left, counter->type);
        statement->limit = check_loop_bound(c, node->right->right, counter->type);
    }
    PUSH(c->arena, c->at.loop_variables, statement->target->variable);
    check_loop_body(c, node->third, &statement->body);
    c->at.loop_variables.count--;
}

/* ---- case ---- */

typedef struct {
    Interval range;
    const Node *node;
} Label;
typedef VEC(Label) Labels;

static int compare_labels(const void *a, const void *b) {
    const Label *left = a, *right = b;
    return left->range.low != right->range.low ? left->range.low - right->range.low
                                               : left->node->start - right->node->start;
}

static void reject_overlaps(Checker *c, Labels *labels) {
    if (!labels->count)
        return;
    qsort(labels->items, labels->count, sizeof(Label), compare_labels);
    for (const Label *widest = labels->items, *label = widest + 1; label < labels->items + labels->count; label++) {
        if (label->range.low <= widest->range.high) {
            bool is_later = label->node->start > widest->node->start;
            const Node *first = (is_later ? widest : label)->node, *second = (is_later ? label : widest)->node;
            reject(c, node_extent(second), E_DUPLICATE_LABEL,
                   say(c, "this label overlaps '%s', on line %d", quote_node(c, first), span_line(first->span)),
                   "give each value to one arm");
        }
        widest = label->range.high > widest->range.high ? label : widest;
    }
}

static Intervals check_labels(Checker *c, const Node *arm, const Type *type, Labels *all) {
    Intervals ranges = {0};
    FOR_EACH (Node *, node, arm->list) {
        Interval range;
        const Type *wanted = type->kind == TYPE_POISON ? NULL : type;
        if (!check_interval(c, node, &wanted, &range) || type->kind == TYPE_POISON)
            continue;
        if (range.low < type->low || range.high > type->high) {
            reject(c, node_extent(node), E_RANGE,
                   say(c, "this label is outside %d..%d, the range of the %s that is tested", type->low, type->high,
                       type->name),
                   "remove it, or test a wider type, as in 'case integer(...) of'");
            continue;
        }
        PUSH(c->arena, ranges, range);
        PUSH(c->arena, *all, (Label){range, node});
    }
    normalise_intervals(&ranges);
    return ranges;
}

static void check_case(Checker *c, const Node *node) {
    Stmt *statement = emit(c, STMT_CASE, node->span);
    Expr *value = firm_up(c, check_operand(c, node->left, NULL));
    if (is_aggregate(value->type) || value->type->kind == TYPE_STRING)
        value = require_ordinal(c, value);
    statement->value = value;
    Labels labels = {0};
    int errors_before = c->diag->error_count;
    FOR_EACH (Node *, source, node->list) {
        CaseArm arm = {.ranges = check_labels(c, source, value->type, &labels)};
        check_branch(c, source->kind == NODE_ERROR ? source : source->right, &arm.body);
        PUSH(c->arena, statement->arms, arm);
    }
    reject_overlaps(c, &labels);
    /* A faulty label may have been the one that made the arms complete. */
    if (c->diag->error_count > errors_before)
        statement->value = poison_over(c, value, NULL);
    check_branch(c, node->third, &statement->otherwise);
}

/* ---- The rest ---- */

/* The body's names may be fields that are now unknown. */
static void skip_with_body(Checker *c, const Node *body) {
    Lexer lexer = {.source = body->span.source, .offset = body->start, .names = &c->names};
    while (lexer.offset < body->end) {
        Token token = next_token(&lexer);
        if (token.name)
            token.name->is_doubted = true;
    }
    emit(c, STMT_CALL, body->span)->value = failed_call(c, &(Call){.span = body->span});
}

static void check_with(Checker *c, const Node *node) {
    Expr *record = check_operand(c, node->left, NULL);
    Variable *root = root_variable(record);
    if (record->type->kind != TYPE_RECORD || !root) {
        reject_type(c, record, "a record", E_NOT_RECORD, "name a record whose fields the statement uses");
        skip_with_body(c, node);
        return;
    }
    Stmt *statement = emit(c, STMT_WITH, node->span);
    statement->target = record;
    statement->variable = new_variable(c, root->name, record->span, record->type, STORAGE_REFERENCE);
    statement->variable->is_read_only = root->is_read_only;
    Scope *outer = c->at.scope;
    c->at.scope = new_scope(c, outer);
    c->at.scope->record = statement->variable;
    check_into(c, node->right, &statement->body);
    c->at.scope = outer;
    root->is_referenced = true;
    root->is_assigned |= statement->variable->is_assigned;
}

static void check_jump(Checker *c, const Node *node) {
    if (c->at.loop_depth)
        emit(c, node->kind == NODE_BREAK ? STMT_BREAK : STMT_CONTINUE, node->span);
    else
        reject(c, node->span, E_OUTSIDE_LOOP, say(c, "'%s' is not inside a loop", node->name->text),
               "remove it, or use 'exit' to leave the routine; a 'case' arm needs no 'break'");
}

static void check_call_statement(Checker *c, Node *node) {
    Expr *call = node->kind == NODE_ERROR ? check_operand(c, node, NULL) : check_call(c, node, true);
    if (!call || call->kind == EXPR_CREATE)
        return;
    if (call->kind != EXPR_CALL && !is_poison(call))
        call = reject(c, node->span, E_BUILTIN_AS_VALUE, "this only computes a value, which is thrown away",
                      "assign the value to a variable");
    emit(c, STMT_CALL, call->span)->value = call;
}

void check_statement(Checker *c, Node *node) {
    switch (node->kind) {
    case NODE_BLOCK:
        FOR_EACH (Node *, inner, node->list)
            check_statement(c, inner);
        break;
    case NODE_ASSIGN: check_assignment(c, node); break;
    case NODE_INCREMENT:
    case NODE_DECREMENT: check_step(c, node); break;
    case NODE_IF: check_if(c, node); break;
    case NODE_WHILE:
    case NODE_REPEAT: check_loop(c, node); break;
    case NODE_FOR: check_for(c, node); break;
    case NODE_CASE: check_case(c, node); break;
    case NODE_WITH: check_with(c, node); break;
    case NODE_BREAK:
    case NODE_CONTINUE: check_jump(c, node); break;
    case NODE_ASM: check_assembly(c, node); break;
    default: check_call_statement(c, node); break;
    }
}
