/* The algebra of pure operations, shared by the builder and the optimiser. */
#pragma once
#include "ir/builder.h"

typedef struct {
    Op op;
    Value *a, *b, *c; /* NULL when the operation has fewer */
} Term;

/* Rewrites `term` to its canonical form, building any parts that takes, and returns NULL; or returns a value that
 * equals it. Relies on the operands' ranges. */
Value *fold_term(Builder *builder, Term *term);
Range term_range(const Term *term);
