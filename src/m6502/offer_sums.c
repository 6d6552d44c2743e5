/* The instruction sequences for arithmetic, logic and shifts. */
#include "m6502/offers.h"

static void do_logic(Selector *s, Attempt *t, Operand operand) {
    claim(s, t, REG_A);
    put(s, t, s->step->kind == STEP_AND ? M_AND : s->step->kind == STEP_OR ? M_ORA : M_EOR, operand);
    finish_in(s, t, REG_A);
}

/* A branch over the next instruction, which runs in `chance` of the cases. */
static void put_unless(Selector *s, Attempt *t, Mnemonic branch, Mnemonic mnemonic, Operand operand, float chance) {
    put_raw(s, t, (Instruction){.mnemonic = branch, .mode = MODE_RELATIVE, .flags = SKIPS_NEXT, .frequency = chance});
    put(s, t, mnemonic, operand);
    float cycles = (float)s->machine->prices[1][mnemonic][operand.mode].cycles;
    t->cost -= (1 - chance) * (cycles - 1) * s->weights.cycle;
}

static void with_value_in_a(Selector *s, const Attempt *start, void (*then)(Selector *, Attempt *)) {
    Vias vias = load_vias_of(s, &start->state, s->step->operands[0]);
    FOR_EACH_VIA(via, vias) {
        Attempt t = *start;
        load(s, &t, REG_A, s->step->operands[0], via, 0);
        claim(s, &t, REG_A);
        then(s, &t);
    }
}

static void do_sign(Selector *s, Attempt *t) {
    put(s, t, M_ORA, immediate(0x7F));
    put_unless(s, t, M_BMI, M_LDA, immediate(0), 0.5F);
    finish_in(s, t, REG_A);
}

/* `is_free`: tidy_code will adjust the operand instead. */
static void set_carry_in(Selector *s, Attempt *t, bool is_free) {
    Carry wanted = s->step->carry_in;
    assert(wanted != CARRY_LINKED || t->state.carry == CARRY_LINKED);
    if (t->state.carry == wanted)
        return;
    float cost = t->cost;
    is_free &= t->state.carry <= CARRY_SET;
    put(s, t, wanted == CARRY_SET ? M_SEC : M_CLC, IMPLIED);
    if (is_free)
        t->cost = cost;
}

static void note_carry_out(const Selector *s, Attempt *t) {
    t->state.carry = s->step->carry_out;
    if (t->code && t->state.carry <= CARRY_SET)
        t->code->instruction.flags |= t->state.carry == CARRY_SET ? LEAVES_CARRY_SET : LEAVES_CARRY_CLEAR;
}

static void do_arithmetic(Selector *s, Attempt *t, Mnemonic mnemonic, Operand operand) {
    claim(s, t, REG_A);
    set_carry_in(s, t, is_number(operand.variable));
    put(s, t, mnemonic, operand);
    note_carry_out(s, t);
    finish_in(s, t, REG_A);
}

static void do_add(Selector *s, Attempt *t, Operand operand) { do_arithmetic(s, t, M_ADC, operand); }
static void do_subtract(Selector *s, Attempt *t, Operand operand) { do_arithmetic(s, t, M_SBC, operand); }

static void do_subtract_from(Selector *s, Attempt *t, Operand operand) {
    claim(s, t, REG_A);
    put(s, t, M_EOR, immediate(0xFF));
    do_arithmetic(s, t, M_ADC, operand);
}

/* Calls `then` if the step can change operand 0 where it is. */
static void with_memory(Selector *s, const Attempt *start, Continuation *then) {
    const Step *step = s->step;
    int source = step->operands[0];
    bool is_home = source == step->result && !is_dirty(&start->state, source);
    if (!is_home && !(step->updates_place && step[1].kind == STEP_STORE && is_spent(step + 1, step->result)))
        return;
    Attempt t = *start;
    Operand operand = addressable(s, &t, source, REG_X, 0);
    forget(&t.state, source);
    forget(&t.state, step->result);
    t.state.is_stored = !is_home;
    then(s, &t, operand);
}

static Mnemonic shift_of(Selector *s, Attempt *t) {
    bool is_left = s->step->kind == STEP_ROL;
    if (s->step->carry_in == CARRY_CLEAR)
        return is_left ? M_ASL : M_LSR;
    set_carry_in(s, t, false);
    return is_left ? M_ROL : M_ROR;
}

static void do_shift_in_a(Selector *s, Attempt *t) {
    put(s, t, shift_of(s, t), IMPLIED);
    note_carry_out(s, t);
    finish_in(s, t, REG_A);
}

static void do_shift_in_memory(Selector *s, Attempt *t, Operand operand) {
    put(s, t, shift_of(s, t), operand);
    note_carry_out(s, t);
    t->state.flags_of = s->step->result;
    finish_step(s, t);
}

static Mnemonic count_of(Register reg, bool up) { return reg == REG_X ? (up ? M_INX : M_DEX) : (up ? M_INY : M_DEY); }

/* What the step adds, from -128 to 127, when its operand and carry are constants. */
static int amount_of(const Step *step) {
    return ((step->operands[1] + (step->carry_in == CARRY_SET) + 128) & 255) - 128;
}

/* Adds a linked carry to a byte, or takes away a borrow. */
static bool only_carries(const Step *step) {
    return step->kind == STEP_ADD && step->carry_in == CARRY_LINKED && step->carry_out != CARRY_LINKED &&
           step->result != NONE && (step->operands[1] == 0 || step->operands[1] == 255);
}

static void put_carrying(Selector *s, Attempt *t, Mnemonic mnemonic, Operand operand) {
    if (t->state.carry == CARRY_IN_ZERO)
        put_unless(s, t, M_BNE, mnemonic, operand, 0.01F);
    else
        put_unless(s, t, s->step->operands[1] ? M_BCS : M_BCC, mnemonic, operand, 0.25F);
    t->state.carry = CARRY_UNKNOWN;
}

static void do_carry_in_memory(Selector *s, Attempt *t, Operand operand) {
    put_carrying(s, t, s->step->operands[1] ? M_DEC : M_INC, operand);
    finish_step(s, t);
}

static void offer_carrying(Selector *s, const Attempt *start) {
    int reg = index_holder_of(&start->state, s->step->operands[0]);
    if (reg != NONE) {
        Attempt t = *start;
        claim(s, &t, reg);
        put_carrying(s, &t, count_of(reg, !s->step->operands[1]), IMPLIED);
        define(s, &t, reg);
        finish_step(s, &t);
    }
    with_memory(s, start, do_carry_in_memory);
}

/* The low byte of a word that goes up by one, where the next step can follow the Z flag. */
static bool starts_word_increment(const Step *step) {
    const Step *next = step + 1;
    return amount_of(step) == 1 && only_carries(next) && next->operands[1] == 0 && next->result == next->operands[0] &&
           next->result != step->result;
}

static void finish_counting(Selector *s, Attempt *t) {
    t->state.flags_of = s->step->result;
    if (s->step->carry_out == CARRY_LINKED) {
        int high = s->step[1].result;
        if (index_holder_of(&t->state, high) == NONE && t->state.held[REG_A] == high)
            flush(s, t, REG_A);
        t->state.carry = CARRY_IN_ZERO;
    }
    finish_step(s, t);
}

static void do_count_in_memory(Selector *s, Attempt *t, Operand operand) {
    int amount = amount_of(s->step);
    for (int i = 0; i < abs(amount); i++)
        put(s, t, amount > 0 ? M_INC : M_DEC, operand);
    finish_counting(s, t);
}

static void offer_counting(Selector *s, const Attempt *start) {
    const Step *step = s->step;
    int source = step->operands[0], amount = amount_of(step);
    if (!amount || (step->carry_out == CARRY_LINKED && !starts_word_increment(step)))
        return;
    for (int reg = REG_X; reg <= REG_Y; reg++) {
        if (abs(amount) > (start->state.held[reg] == source ? 4 : 2) || !suits_register(s, &start->state, reg, source))
            continue;
        Attempt t = *start;
        load(s, &t, reg, source, NONE, 0);
        claim(s, &t, reg);
        for (int i = 0; i < abs(amount); i++)
            put(s, &t, count_of(reg, amount > 0), IMPLIED);
        define(s, &t, reg);
        finish_counting(s, &t);
    }
    if (abs(amount) == 1 || (abs(amount) == 2 && !step->updates_place))
        with_memory(s, start, do_count_in_memory);
}

/* AXS takes a constant from (A and X) and leaves the difference in X. */
static void offer_stride(Selector *s, const Attempt *start) {
    int source = s->step->operands[0], amount = amount_of(s->step);
    if (s->machine->options.official_opcodes || abs(amount) < 2 ||
        (start->state.held[REG_X] != source && !s->variables[s->step->result].is_index))
        return;
    Attempt t = *start;
    load(s, &t, REG_A, source, NONE, 0);
    load(s, &t, REG_X, source, NONE, R_A);
    claim(s, &t, REG_X);
    put(s, &t, M_AXS, immediate(-amount));
    note_carry_out(s, &t);
    finish_in(s, &t, REG_X);
}

void offer_add(Selector *s, const Attempt *start) {
    const Step *step = s->step;
    if (only_carries(step))
        offer_carrying(s, start);
    if (start->state.carry == CARRY_IN_ZERO)
        return;
    with_either_order(s, start, do_add);
    if (is_number(step->operands[1]) && step->carry_in != CARRY_LINKED && step->result != NONE) {
        offer_counting(s, start);
        offer_stride(s, start);
    }
}

void offer_subtract(Selector *s, const Attempt *start) {
    int a = s->step->operands[0], b = s->step->operands[1];
    if (s->step->result == NONE && s->step->carry_in == CARRY_SET)
        offer_compare(s, start, a, b);
    else
        with_pair(s, start, a, b, do_subtract);
    if (a != b && holder_of(&start->state, b) != NONE && !is_number(b))
        with_pair(s, start, b, a, do_subtract_from);
}

void offer_logic(Selector *s, const Attempt *start) { with_either_order(s, start, do_logic); }

void offer_sign(Selector *s, const Attempt *start) { with_value_in_a(s, start, do_sign); }

void offer_shift(Selector *s, const Attempt *start) {
    with_value_in_a(s, start, do_shift_in_a);
    with_memory(s, start, do_shift_in_memory);
}
