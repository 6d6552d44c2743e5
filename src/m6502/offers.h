/* Shared by the files that offer instruction sequences. An offer ends by passing its attempt to finish_step, and
 * changes the carry only if its step's kind may. */
#pragma once
#include "m6502/select.h"

/* The registers worth trying as the index of a variable; NONE when there is nothing to choose. */
typedef struct {
    int first, last;
} Vias;

#define FOR_EACH_VIA(via, vias) for (int via = (vias).first; via <= (vias).last; via++)

typedef void Continuation(Selector *s, Attempt *t, Operand operand);

Vias load_vias_of(const Selector *s, const State *state, int variable);
/* Whether loading the register is worth trying: X or Y with something that indexes nothing is for when A is busy. */
bool suits_register(const Selector *s, const State *state, Register reg, int variable);
/* Calls `then` for each way to have `a` in A and `b` as an operand. */
void with_pair(Selector *s, const Attempt *start, int a, int b, Continuation *then);
/* The same for the step's two operands, which commute. */
void with_either_order(Selector *s, const Attempt *start, Continuation *then);
void finish_step(Selector *s, Attempt *t);
/* After an instruction that left the result in a register and set the flags by it. */
void finish_in(Selector *s, Attempt *t, Register reg);

/* offer_sums.c */
void offer_logic(Selector *s, const Attempt *start);
void offer_sign(Selector *s, const Attempt *start);
void offer_shift(Selector *s, const Attempt *start);
void offer_add(Selector *s, const Attempt *start);
void offer_subtract(Selector *s, const Attempt *start);

/* offer_tests.c */
void offer_compare(Selector *s, const Attempt *start, int a, int b);
void offer_two_way_compare(Selector *s, const Attempt *start);
void offer_flag_test(Selector *s, const Attempt *start);
void offer_carry_test(Selector *s, const Attempt *start);
void offer_switch(Selector *s, const Attempt *start);
