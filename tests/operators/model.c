#include "model.h"

const KindInfo kinds[KIND_COUNT] = {
    [BYTE] = {"byte", 1, 0, 255},
    [SHORTINT] = {"shortint", 1, -128, 127},
    [WORD] = {"word", 2, 0, 65535},
    [INTEGER] = {"integer", 2, -32768, 32767},
};

int wrap_to(Kind kind, int64_t value) {
    int64_t mask = kinds[kind].high - kinds[kind].low;
    return (int)((value - kinds[kind].low) & mask) + kinds[kind].low;
}

static bool fits(Kind kind, int64_t value) { return value >= kinds[kind].low && value <= kinds[kind].high; }

Kind kind_holding(int value) {
    Kind kind = BYTE;
    while (!fits(kind, value))
        kind++;
    return kind;
}

const char *term_text(Arena *arena, const Term *term) {
    static const char *const spellings[] = {"+",   "-", "*",  "div", "mod", "shl", "shr", "and", "or",  "xor", "min",
                                            "max", "=", "<>", "<",   "<=",  ">",   ">=",  "-",   "not", "",    "abs"};
    if (term->is == NUMBER)
        return arena_format(arena, term->value < 0 ? "(%d)" : "%d", term->value);
    if (term->is == VARIABLE)
        return term->value ? "B" : "A";
    const char *left = term_text(arena, term->left), *spelling = spellings[term->is];
    if (term->is == CAST || term->is == ABS)
        return arena_format(arena, "%s(%s)", term->is == CAST ? kinds[term->kind].name : spelling, left);
    if (!term->right)
        return arena_format(arena, "(%s %s)", spelling, left);
    const char *right = term_text(arena, term->right);
    if (term->is == LEAST || term->is == GREATEST)
        return arena_format(arena, "%s(%s, %s)", spelling, left, right);
    return arena_format(arena, "(%s %s %s)", left, spelling, right);
}

static bool is_shift(const Term *term) { return term->is == SHL || term->is == SHR; }

/* One bit for each type among the operands. A number takes the type of the operand beside it if it fits there. */
static unsigned operand_kinds(const Term *term, const Term *beside) {
    if (term->is == NUMBER) {
        unsigned others = beside ? operand_kinds(beside, NULL) : 0;
        for (Kind kind = BYTE; kind < KIND_COUNT; kind++)
            if (others >> kind & 1 && fits(kind, term->value))
                return 0;
        return 1U << kind_holding(term->value);
    }
    if (term->is == VARIABLE || term->is == CAST)
        return 1U << term->kind;
    if (!term->right || is_shift(term))
        return operand_kinds(term->left, NULL);
    return operand_kinds(term->left, term->right) | operand_kinds(term->right, term->left);
}

static Kind working_kind(const Term *term, Kind destination) {
    unsigned operands = operand_kinds(term, NULL);
    bool has_byte = operands >> BYTE & 1, has_shortint = operands >> SHORTINT & 1;
    if (operands >> WORD & 1)
        return WORD;
    if (operands >> INTEGER & 1 || (has_byte && (has_shortint || kinds[destination].low < 0 || term->is == ABS)))
        return INTEGER;
    if (kinds[destination].size == 2)
        return has_shortint ? INTEGER : WORD;
    return has_shortint ? SHORTINT : BYTE;
}

typedef struct {
    const int *variables;
    bool is_standard;
} Context;

static int compute(Context *context, const Term *term, Kind kind, bool only_bits_matter);

static int own_value(Context *context, const Term *term, Kind destination, bool only_bits_matter) {
    if (term->is == NUMBER || term->is == VARIABLE)
        return term->is == NUMBER ? term->value : context->variables[term->value];
    return compute(context, term, working_kind(term, destination), only_bits_matter);
}

static int64_t shift(Context *context, const Term *term, int64_t value) {
    int count = own_value(context, term->right, BYTE, false);
    context->is_standard &= count >= 0 && count < 16 && (term->is == SHL || value >= 0);
    for (int i = 0; i < (count < 0 ? 16 : MIN(count, 16)); i++)
        value = term->is == SHL ? value * 2 : (value - (value & 1)) / 2;
    return value;
}

static int64_t exact_value(Context *context, const Term *term, Kind kind, bool only_bits_matter) {
    if (term->is == NUMBER || term->is == VARIABLE)
        return own_value(context, term, kind, only_bits_matter);
    if (term->is == CAST)
        return wrap_to(term->kind, own_value(context, term->left, term->kind, true));
    only_bits_matter &= term->is != DIV && term->is != MOD && term->is != SHR && term->is != LEAST &&
                        term->is != GREATEST && term->is != ABS;
    int64_t a = compute(context, term->left, kind, only_bits_matter);
    if (is_shift(term))
        return shift(context, term, a);
    int64_t b = term->right ? compute(context, term->right, kind, only_bits_matter) : 0;
    context->is_standard &= term->is != NOT && (b || (term->is != DIV && term->is != MOD));
    switch (term->is) {
    case PLUS: return a + b;
    case MINUS: return a - b;
    case TIMES: return a * b;
    case DIV: return b ? a / b : -1;
    case MOD: return b ? a % b : a;
    case AND: return a & b;
    case OR: return a | b;
    case XOR: return a ^ b;
    case LEAST: return MIN(a, b);
    case GREATEST: return MAX(a, b);
    case NEGATE: return -a;
    case NOT: return ~a;
    case ABS: return a < 0 ? -a : a;
    default: UNREACHABLE();
    }
}

static int compute(Context *context, const Term *term, Kind kind, bool only_bits_matter) {
    int64_t exact = exact_value(context, term, kind, only_bits_matter);
    context->is_standard &= only_bits_matter || fits(kind, exact);
    return wrap_to(kind, exact);
}

/* One side is a variable or a number, which is the other's destination. */
static bool compare(Context *context, const Term *term) {
    const Term *plain = term->right->is >= NUMBER ? term->right : term->left;
    Kind destination = plain->is == NUMBER ? kind_holding(plain->value) : plain->kind;
    /* A byte with a signed destination computes as an integer, and so widens the other side in turn. */
    if (destination == BYTE && plain->is == VARIABLE &&
        working_kind(plain == term->left ? term->right : term->left, BYTE) == SHORTINT)
        destination = INTEGER;
    int a = own_value(context, term->left, destination, false), b = own_value(context, term->right, destination, false);
    /* Free Pascal may take a product or sum of unsigned values as unsigned 64 bits, and then the other side too. */
    context->is_standard &= term->left->is >= NUMBER || (a >= 0 && b >= 0);
    switch (term->is) {
    case EQUAL: return a == b;
    case UNEQUAL: return a != b;
    case LESS: return a < b;
    case AT_MOST: return a <= b;
    case GREATER: return a > b;
    case AT_LEAST: return a >= b;
    default: UNREACHABLE();
    }
}

int term_value(const Term *term, Kind destination, const int variables[2], bool *is_standard) {
    Context context = {variables, true};
    int value = is_comparison(term) ? compare(&context, term)
                                    : wrap_to(destination, own_value(&context, term, destination, true));
    *is_standard = context.is_standard;
    return value;
}
