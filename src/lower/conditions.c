/* Boolean expressions as branches, and comparisons. */
#include "lower/lowering.h"

#include <strings.h>

Fork new_fork(const Lowering *lower, int chance) {
    Block *if_true = new_block(lower);
    return (Fork){if_true, new_block(lower), chance};
}

static Fork opposite(Fork fork) { return (Fork){fork.if_false, fork.if_true, fork.chance ? 100 - fork.chance : 0}; }

static void branch(Lowering *lower, Value *condition, Fork fork) {
    build_branch(&lower->builder, condition, fork.if_true, fork.if_false, fork.chance);
}

/* For the first of two tests that must both pass. It usually passes if both usually do. */
static Fork first_of_both(const Lowering *lower, Fork fork) {
    return (Fork){new_block(lower), fork.if_false, fork.chance > 50 ? fork.chance : CHANCE_UNKNOWN};
}

static Value *equal(Lowering *lower, Value *a, Value *b) { return build_op(&lower->builder, OP_EQ, a, b, NULL); }

void branch_on_equal(Lowering *lower, Scalar a, Scalar b, Fork fork) {
    if (!a.high || (fits_shortint(a) && fits_shortint(b))) {
        branch(lower, equal(lower, a.low, b.low), fork);
    } else if (scalar_number(b) == 0) {
        branch(lower, is_zero(lower, a), fork);
    } else {
        Fork low = {new_block(lower), fork.if_false, fork.chance};
        branch(lower, equal(lower, a.low, b.low), low);
        if (enter(lower, low.if_true))
            branch(lower, equal(lower, a.high, b.high), (Fork){fork.if_true, fork.if_false, CHANCE_UNKNOWN});
    }
}

/* Signed values with their top bit flipped are in unsigned order. */
static Scalar flip_sign(Lowering *lower, Scalar value) {
    return combine(lower, OP_XOR, value, scalar_constant(lower, value.high ? 0x8000 : 0x80, scalar_size(value)));
}

/* Rewrites a >= b so that an unsigned comparison decides it. */
static void make_unsigned(Lowering *lower, Scalar *a, Scalar *b) {
    Interval first = scalar_interval(*a, true), second = scalar_interval(*b, true);
    if ((first.low >= 0 && second.low >= 0) || (first.high < 0 && second.high < 0))
        return;
    if (fits_shortint(*a) && fits_shortint(*b))
        a->high = b->high = NULL;
    if (scalar_number(*b) == 0) {
        *b = (Scalar){top_byte(*a), NULL};
        *a = scalar_constant(lower, 0x7F, 1);
        return;
    }
    *a = flip_sign(lower, *a);
    *b = flip_sign(lower, *b);
}

static Value *at_least(Lowering *lower, Scalar a, Scalar b) {
    Value *low = build_ge(&lower->builder, a.low, b.low);
    return a.high ? build_op(&lower->builder, OP_GE, a.high, b.high, low) : low;
}

void branch_on_at_least(Lowering *lower, Scalar a, Scalar b, bool is_signed, Fork fork) {
    /* Against a byte, a word's sign and then its high byte usually settle it. */
    bool tests_sign = is_signed && a.high && fits_byte(a) != fits_byte(b) && scalar_number(b) != 0 &&
                      !(fits_shortint(a) && fits_shortint(b));
    if (tests_sign) {
        Fork sign = {fits_byte(a) ? fork.if_true : fork.if_false, new_block(lower), CHANCE_UNKNOWN};
        branch(lower, is_negative(lower, fits_byte(a) ? b : a), sign);
        if (!enter(lower, sign.if_false))
            return;
    } else if (is_signed) {
        make_unsigned(lower, &a, &b);
    }
    bool low_is_known = a.low->range.low >= b.low->range.high || a.low->range.high < b.low->range.low;
    bool has_plain_high = a.high && (ir_is_const(a.high) || ir_is_const(b.high));
    if (!a.high || low_is_known || !(has_plain_high && (wants_speed(lower) || fits_byte(a) || fits_byte(b)))) {
        branch(lower, at_least(lower, a, b), fork);
        return;
    }
    /* One comparison with a constant sets the flags for both tests of the high bytes. */
    if (ir_is_const(a.high)) {
        Fork reached = opposite(first_of_both(lower, opposite(fork)));
        branch(lower, build_not(&lower->builder, build_ge(&lower->builder, b.high, a.high)), reached);
        if (!enter(lower, reached.if_false))
            return;
    } else {
        Fork reached = first_of_both(lower, fork);
        branch(lower, build_ge(&lower->builder, a.high, b.high), reached);
        if (!enter(lower, reached.if_true))
            return;
    }
    Fork tie = {new_block(lower), ir_is_const(a.high) ? fork.if_false : fork.if_true, CHANCE_UNKNOWN};
    branch(lower, equal(lower, a.high, b.high), tie);
    if (enter(lower, tie.if_true))
        branch(lower, build_ge(&lower->builder, a.low, b.low), fork);
}

/* A comparison, as a = b or a >= b, or the opposite. */
typedef struct {
    Scalar a, b;
    bool is_equality, is_negated, is_signed;
    /* When just one operand is signed and it is negative, the answer (before negation) is `if_negative`. */
    Value *negative;
    bool if_negative;
} Comparison;

static Comparison evaluate_operands(Lowering *lower, const Expr *expr) {
    Scalar right = lower_value(lower, expr->right);
    Scalar left = lower_value(lower, expr->left);
    bool swaps = expr->kind == EXPR_GREATER || expr->kind == EXPR_LESS_EQUAL;
    bool a_signed = (swaps ? expr->right : expr->left)->type->is_signed;
    bool b_signed = (swaps ? expr->left : expr->right)->type->is_signed;
    Comparison comparison = {
        .a = swaps ? right : left,
        .b = swaps ? left : right,
        .is_equality = expr->kind == EXPR_EQUAL || expr->kind == EXPR_NOT_EQUAL,
        .is_negated = expr->kind == EXPR_NOT_EQUAL || expr->kind == EXPR_LESS || expr->kind == EXPR_GREATER,
        .is_signed = a_signed && b_signed,
    };
    if (a_signed != b_signed) {
        comparison.negative = is_negative(lower, a_signed ? comparison.a : comparison.b);
        comparison.if_negative = b_signed && !comparison.is_equality;
    }
    return comparison;
}

static void branch_on_comparison(Lowering *lower, Comparison comparison, Fork fork) {
    if (comparison.is_negated)
        fork = opposite(fork);
    if (comparison.negative) {
        Fork sign = {comparison.if_negative ? fork.if_true : fork.if_false, new_block(lower), CHANCE_UNKNOWN};
        branch(lower, comparison.negative, sign);
        if (!enter(lower, sign.if_false))
            return;
    }
    if (comparison.is_equality)
        branch_on_equal(lower, comparison.a, comparison.b, fork);
    else
        branch_on_at_least(lower, comparison.a, comparison.b, comparison.is_signed, fork);
}

static void fill(Block **targets, int first, int last, Block *target) {
    for (int i = first; i <= last; i++)
        targets[i & 0xFF] = target;
}

/* Sends each value that `page` * 256 + `low` can be to its choice. */
static void switch_in_page(Lowering *lower, Value *low, int page, const Choice *choices, int count, Block *otherwise) {
    Block *targets[256];
    fill(targets, 0, 255, otherwise);
    for (int i = 0; i < count; i++)
        FOR_EACH (Interval, range, *choices[i].ranges)
            fill(targets, MAX(range.low, page), MIN(range.high, page + 255), choices[i].target);
    build_switch(&lower->builder, low, targets);
}

void branch_on_ranges(Lowering *lower, Scalar value, const Type *type, const Choice *choices, int count,
                      Block *otherwise) {
    int least = !type->is_signed ? 0 : value.high ? -0x8000 : -0x80;
    if (!value.high) {
        switch_in_page(lower, value.low, least, choices, count, otherwise);
        return;
    }
    /* A page that some range only partly covers needs a second switch. */
    Block *pages[256], *inner[256] = {0};
    fill(pages, 0, 255, otherwise);
    for (int i = 0; i < count; i++) {
        FOR_EACH (Interval, range, *choices[i].ranges) {
            int first = MAX(range.low - least, 0), last = MIN(range.high - least, 0xFFFF);
            for (int page = first >> 8; first <= last && page <= last >> 8; page++) {
                if ((first > page * 256 || last < page * 256 + 255) && !inner[page])
                    inner[page] = new_block(lower);
                pages[(page + least / 256) & 0xFF] = inner[page] ? inner[page] : choices[i].target;
            }
        }
    }
    build_switch(&lower->builder, value.high, pages);
    for (int page = 0; page < 256; page++)
        if (enter(lower, inner[page]))
            switch_in_page(lower, value.low, page * 256 + least, choices, count, otherwise);
}

int hinted_chance(const Expr *expr) {
    if (expr->kind != EXPR_CALL || !expr->routine->is_runtime)
        return CHANCE_UNKNOWN;
    if (!strcasecmp(expr->routine->name, "likely"))
        return CHANCE_USUAL;
    return strcasecmp(expr->routine->name, "unlikely") ? CHANCE_UNKNOWN : CHANCE_RARE;
}

static bool is_comparison(const Expr *expr) { return expr->kind >= EXPR_EQUAL && expr->kind <= EXPR_GREATER_EQUAL; }

void lower_condition(Lowering *lower, const Expr *expr, Fork fork) {
    if (expr->kind == EXPR_NOT) {
        lower_condition(lower, expr->left, opposite(fork));
    } else if (expr->kind == EXPR_AND_THEN) {
        Fork left = first_of_both(lower, fork);
        lower_condition(lower, expr->left, left);
        if (enter(lower, left.if_true))
            lower_condition(lower, expr->right, fork);
    } else if (expr->kind == EXPR_OR_ELSE) {
        Fork left = opposite(first_of_both(lower, opposite(fork)));
        lower_condition(lower, expr->left, left);
        if (enter(lower, left.if_false))
            lower_condition(lower, expr->right, fork);
    } else if (expr->kind == EXPR_IN) {
        Choice choice = {&expr->ranges, fork.if_true};
        branch_on_ranges(lower, lower_value(lower, expr->left), expr->left->type, &choice, 1, fork.if_false);
    } else if (is_comparison(expr)) {
        branch_on_comparison(lower, evaluate_operands(lower, expr), fork);
    } else if (hinted_chance(expr)) {
        lower_condition(lower, expr->arguments.items[0], (Fork){fork.if_true, fork.if_false, hinted_chance(expr)});
    } else {
        branch(lower, lower_value(lower, expr).low, fork);
    }
}

static Value *comparison_truth(Lowering *lower, Comparison comparison) {
    Scalar a = comparison.a, b = comparison.b;
    Value *truth = NULL;
    if (comparison.is_equality) {
        truth = a.high ? is_zero(lower, combine(lower, OP_XOR, a, b)) : equal(lower, a.low, b.low);
    } else {
        if (comparison.is_signed)
            make_unsigned(lower, &a, &b);
        truth = at_least(lower, a, b);
    }
    return comparison.is_negated ? build_not(&lower->builder, truth) : truth;
}

Value *lower_truth(Lowering *lower, const Expr *expr) {
    if (is_comparison(expr) && expr->left->type->is_signed == expr->right->type->is_signed)
        return comparison_truth(lower, evaluate_operands(lower, expr));
    Fork fork = new_fork(lower, CHANCE_UNKNOWN);
    lower_condition(lower, expr, fork);
    Block *join = new_block(lower);
    int slot = new_slot(lower);
    for (int truth = 1; truth >= 0; truth--) {
        if (enter(lower, truth ? fork.if_true : fork.if_false))
            write_slot(lower, slot, scalar_constant(lower, truth, 1));
        leave_to(lower, join);
    }
    lower->builder.block = join;
    return read_slot(lower, slot, 1).low;
}
