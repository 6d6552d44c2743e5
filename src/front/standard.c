/* Pascal's own routines, such as `abs`, `high` and `exit`. Any declaration hides them. */
#include "front/checker.h"

static Expr *exact_number(Checker *c, const Call *call, int value) {
    return new_constant(c, call->span, c->loose.exact, value);
}

static Expr *argument(Checker *c, const Call *call, int index) {
    return check_operand(c, call->arguments.items[index], NULL);
}

static Expr *ordinal_argument(Checker *c, const Call *call, int index) {
    Expr *value = character_as_number(c, argument(c, call, index));
    if (is_ordinal(value->type))
        return value;
    return reject_type(c, value, "a number, a Boolean or an enumeration", E_MISMATCH, "pass such a value");
}

/* ---- Questions about a type. The argument is a type's name, or a value that is not evaluated. ---- */

/* `value` stays NULL for a type's name. */
static const Type *subject_type(Checker *c, const Call *call, Expr **value) {
    Node *node = call->arguments.items[0];
    const Symbol *symbol = is_name(c, node) ? lookup_node(c, node) : NULL;
    if (symbol && symbol->kind == SYMBOL_TYPE)
        return symbol->type;
    bool was_exact = c->at.is_exact;
    c->at.is_exact = false;
    *value = argument(c, call, 0);
    c->at.is_exact = was_exact;
    if ((*value)->type != c->loose.text)
        *value = firm_up(c, *value);
    return (*value)->type;
}

static Expr *string_length(Checker *c, const Call *call, Expr *string) {
    Bytes text;
    if (constant_text(c, string, &text))
        return exact_number(c, call, text.count);
    return new_expr(c, EXPR_STRING_LENGTH, call->span, c->types.byte, string, NULL);
}

static Expr *reject_subject(Checker *c, const Call *call, const Type *type, const char *fix) {
    if (type->kind == TYPE_POISON)
        return poison(c, call->span);
    return reject(c, call->arguments.items[0]->span, E_MISMATCH,
                  say(c, "'%s' does not apply to %s", call->name->text, describe(c, type)), fix);
}

static Expr *check_extreme(Checker *c, const Call *call, bool is_high) {
    Expr *value = NULL;
    const Type *type = subject_type(c, call, &value);
    if (type->kind == TYPE_STRING && value)
        return is_high ? string_length(c, call, value) : exact_number(c, call, 1);
    if (type->kind != TYPE_ARRAY && !is_ordinal(type))
        return reject_subject(c, call, type, "pass an array, a string or an ordinal type");
    const Type *result = type->kind == TYPE_ARRAY ? type->index : type;
    return new_constant(c, call->span, result->kind == TYPE_INTEGER ? c->loose.exact : result,
                        is_high ? type->high : type->low);
}

static Expr *check_low(Checker *c, const Call *call) { return check_extreme(c, call, false); }
static Expr *check_high(Checker *c, const Call *call) { return check_extreme(c, call, true); }

static Expr *check_length(Checker *c, const Call *call) {
    Expr *value = NULL;
    const Type *type = subject_type(c, call, &value);
    if (type->kind == TYPE_STRING && value)
        return string_length(c, call, value);
    if (type->kind != TYPE_ARRAY)
        return reject_subject(c, call, type, "pass an array or a string");
    return exact_number(c, call, type->high - type->low + 1);
}

static Expr *check_sizeof(Checker *c, const Call *call) {
    Expr *value = NULL;
    const Type *type = subject_type(c, call, &value);
    if (type->kind == TYPE_POISON)
        return poison(c, call->span);
    return exact_number(c, call, type == c->loose.text ? c->types.string->size : type->size);
}

/* ---- Arithmetic ---- */

static Expr *check_ord(Checker *c, const Call *call) {
    Expr *value = character_as_number(c, argument(c, call, 0));
    if (value->type->kind == TYPE_INTEGER || is_poison(value))
        return value;
    if (is_aggregate(value->type) || value->type->kind == TYPE_STRING || value->type == c->loose.set)
        return reject_subject(c, call, value->type, "pass one character, a Boolean or an enumeration");
    return convert(c, value, c->types.byte);
}

static Expr *check_neighbour(Checker *c, const Call *call, ExprKind step) {
    Expr *value = ordinal_argument(c, call, 0);
    const Type *type = value->type;
    if (is_poison(value))
        return value;
    if (type->kind == TYPE_INTEGER)
        return integer_binary(c, step, call->span, value,
                              new_constant(c, call->span,
                                           value->kind == EXPR_CONSTANT && !is_exact(c, value) ? type : c->loose.exact,
                                           1));
    if (type->kind == TYPE_BOOLEAN && value->kind != EXPR_CONSTANT)
        return new_expr(c, step == EXPR_ADD ? EXPR_OR_ELSE : EXPR_AND_THEN, call->span, type, value,
                        new_constant(c, call->span, type, step == EXPR_ADD));
    Expr *number = integer_binary(c, step, call->span, convert(c, value, c->types.byte), exact_number(c, call, 1));
    return cast_ordinal(c, call->span, number, type);
}

static Expr *check_succ(Checker *c, const Call *call) { return check_neighbour(c, call, EXPR_ADD); }
static Expr *check_pred(Checker *c, const Call *call) { return check_neighbour(c, call, EXPR_SUBTRACT); }

static Expr *word_argument(Checker *c, const Call *call) {
    Expr *value = require_integer(c, argument(c, call, 0));
    return is_poison(value) ? value : cast_ordinal(c, call->span, value, c->types.word);
}

static Expr *check_lo(Checker *c, const Call *call) { return convert(c, word_argument(c, call), c->types.byte); }

static Expr *check_hi(Checker *c, const Call *call) {
    Expr *value = word_argument(c, call);
    if (is_poison(value))
        return value;
    Expr *shifted = integer_binary(c, EXPR_SHIFT_RIGHT, call->span, value, exact_number(c, call, 8));
    return cast_ordinal(c, call->span, shifted, c->types.byte);
}

static Expr *check_abs(Checker *c, const Call *call) {
    Expr *value = require_integer(c, argument(c, call, 0));
    return is_poison(value) ? value : integer_unary(c, EXPR_ABS, call->span, value);
}

static Expr *check_odd(Checker *c, const Call *call) {
    Expr *value = require_integer(c, argument(c, call, 0));
    if (!is_poison(value))
        value = cast_ordinal(c, call->span, value, c->types.byte);
    if (is_poison(value))
        return value;
    Expr *bit = integer_binary(c, EXPR_AND, call->span, value, exact_number(c, call, 1));
    return cast_ordinal(c, call->span, bit, c->types.boolean);
}

static Expr *check_choice(Checker *c, const Call *call, ExprKind kind) {
    Expr *left = ordinal_argument(c, call, 0), *right = ordinal_argument(c, call, 1);
    const Type *type = left->type;
    if (type->kind != TYPE_INTEGER || right->type->kind != TYPE_INTEGER)
        right = coerce(c, right, type, E_MISMATCH);
    if (is_poison(left) || is_poison(right))
        return poison_over(c, left, right);
    if (type->kind == TYPE_INTEGER)
        return integer_binary(c, kind, call->span, left, right);
    Expr *number =
        integer_binary(c, kind, call->span, convert(c, left, c->types.byte), convert(c, right, c->types.byte));
    return cast_ordinal(c, call->span, number, type);
}

static Expr *check_min(Checker *c, const Call *call) { return check_choice(c, call, EXPR_MIN); }
static Expr *check_max(Checker *c, const Call *call) { return check_choice(c, call, EXPR_MAX); }

/* ---- Statements ---- */

static Expr *check_assert(Checker *c, const Call *call) {
    Expr *condition = check_as(c, call->arguments.items[0], c->types.boolean);
    Bytes message;
    Expr *second = call->arguments.count > 1 ? argument(c, call, 1) : NULL;
    if (second && !constant_text(c, second, &message))
        reject_type(c, second, "a constant string", E_MISMATCH, "say here what the condition means, or leave it out");
    emit(c, STMT_ASSERT, call->span)->value = condition;
    return NULL;
}

static Expr *check_exit(Checker *c, const Call *call) {
    Routine *routine = c->at.notes->routine;
    if (call->arguments.count && !routine->result) {
        reject(c, call->arguments.items[0]->span, E_PROCEDURE_ARITY, "only a function's 'exit' takes a value",
               "write a plain 'exit'");
    } else if (call->arguments.count) {
        Expr *value = check_as(c, call->arguments.items[0], routine->result->type);
        Stmt *assignment = emit(c, STMT_ASSIGN, call->span);
        assignment->target = variable_place(c, call->span, routine->result);
        assignment->value = value;
        routine->result->is_assigned = true;
    }
    if (routine == c->program->main && !c->run.source && !c->early_exit.source)
        c->early_exit = call->span;
    emit(c, STMT_EXIT, call->span);
    return NULL;
}

static Expr *reject_result(Checker *c, const Call *call) {
    return reject(c, call->span, E_UNKNOWN_VALUE, "'Result' is the result of a function, and has no meaning here",
                  "assign to it inside a function");
}

Variable *result_named_by(const Checker *c, const Symbol *symbol) {
    Routine *routine = c->at.notes ? c->at.notes->routine : NULL;
    bool is_result = symbol->kind == SYMBOL_STANDARD ? symbol->standard->check == reject_result
                                                     : symbol->kind == SYMBOL_ROUTINE && symbol->routine == routine;
    return routine && is_result ? routine->result : NULL;
}

void declare_standards(Checker *c, Scope *scope, const Standard *standards, int count) {
    for (int i = 0; i < count; i++)
        add_symbol(c, scope, intern_string(&c->names, standards[i].name), SYMBOL_STANDARD)->standard = &standards[i];
}

void declare_standard_routines(Checker *c) {
    static const Standard standards[] = {
        {"low", check_low, true, 1, 1, 0},       {"high", check_high, true, 1, 1, 0},
        {"length", check_length, true, 1, 1, 0}, {"sizeof", check_sizeof, true, 1, 1, 0},
        {"ord", check_ord, true, 1, 1, 0},       {"succ", check_succ, true, 1, 1, 0},
        {"pred", check_pred, true, 1, 1, 0},     {"lo", check_lo, true, 1, 1, 0},
        {"hi", check_hi, true, 1, 1, 0},         {"abs", check_abs, true, 1, 1, 0},
        {"odd", check_odd, true, 1, 1, 0},       {"min", check_min, true, 2, 2, 0},
        {"max", check_max, true, 2, 2, 0},       {"assert", check_assert, false, 1, 2, 0},
        {"exit", check_exit, false, 0, 1, 0},    {"result", reject_result, true, 0, 0, 0},
    };
    declare_standards(c, c->predeclared, standards, COUNT_OF(standards));
}
