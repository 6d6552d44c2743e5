/* Integer expressions over two variables, and their values by the width rules of the language, worked out with no
 * help from the compiler. */
#pragma once
#include "base/vec.h"

typedef enum { BYTE, SHORTINT, WORD, INTEGER, KIND_COUNT } Kind;

typedef struct {
    const char *name;
    int size;
    int low, high;
} KindInfo;
extern const KindInfo kinds[KIND_COUNT];

// clang-format off
typedef enum {
    PLUS, MINUS, TIMES, DIV, MOD, SHL, SHR, AND, OR, XOR, LEAST, GREATEST,
    EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST, /* only at the root */
    BINARY_COUNT,
    NEGATE = BINARY_COUNT, NOT, CAST,
    ABS, /* only at the root */
    NUMBER, VARIABLE,
} Operator;
// clang-format on

typedef struct Term {
    Operator is;
    Kind kind; /* CAST, VARIABLE */
    int value; /* NUMBER; for VARIABLE, 0 is A and 1 is B */
    const struct Term *left, *right;
} Term;

static inline bool is_comparison(const Term *term) { return term->is >= EQUAL && term->is <= AT_LEAST; }

int wrap_to(Kind kind, int64_t value);
/* The smallest type that holds the number. */
Kind kind_holding(int value);
const char *term_text(Arena *arena, const Term *term);

/* The value that `destination := term` stores, or 0 or 1 for a comparison. Clears `is_standard` if Free Pascal, which
 * computes in wide registers, may give another. */
int term_value(const Term *term, Kind destination, const int variables[2], bool *is_standard);
