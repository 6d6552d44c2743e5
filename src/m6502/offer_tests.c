/* The instruction sequences for comparisons, branches and switches. */
#include "m6502/offers.h"

static void put_branch(Selector *s, Attempt *t, Mnemonic branch) {
    put_raw(s, t, (Instruction){.mnemonic = branch, .mode = MODE_RELATIVE});
}

static void finish_compare(Selector *s, Attempt *t, Operand operand) {
    const Step *step = s->step;
    bool is_reversed = operand.variable != step->operands[1];
    if (step->kind == STEP_SUB) {
        t->state.carry = step->carry_out;
    } else if (step->kind == STEP_IF_EQUAL) {
        /* The carry says the same, and is then known on both ways out. */
        put_branch(s, t, step->never_above && !is_reversed ? M_BCS : M_BEQ);
    } else if (is_reversed) {
        put_branch(s, t, M_BCC);
        t->cost -= 0.5F * s->weights.cycle;
        put_branch(s, t, M_BEQ);
    } else {
        put_branch(s, t, M_BCS);
    }
    finish_step(s, t);
}

static void do_compare(Selector *s, Attempt *t, Operand operand) {
    put(s, t, M_CMP, operand);
    finish_compare(s, t, operand);
}

void offer_compare(Selector *s, const Attempt *start, int a, int b) {
    int holder = holder_of(&start->state, a);
    bool is_direct = s->variables[b].index == NONE;
    if (holder <= REG_A || !is_direct || is_dirty(&start->state, b))
        with_pair(s, start, a, b, do_compare);
    for (int reg = REG_X; is_direct && holder != REG_A && reg <= REG_Y; reg++) {
        if (holder == NONE ? !suits_register(s, &start->state, reg, a) : start->state.held[reg] != a)
            continue;
        Attempt t = *start;
        Operand operand =
            s->variables[b].kind == VARIABLE_CONSTANT ? readable(s, &t, b, NONE, 0) : addressable(s, &t, b, NONE, 0);
        load(s, &t, reg, a, NONE, 0);
        put(s, &t, reg == REG_X ? M_CPX : M_CPY, operand);
        finish_compare(s, &t, operand);
    }
}

void offer_two_way_compare(Selector *s, const Attempt *start) {
    int a = s->step->operands[0], b = s->step->operands[1];
    offer_compare(s, start, a, b);
    bool is_free_to_swap = s->step->kind == STEP_IF_EQUAL && s->variables[b].index != NONE;
    if (a != b && !is_number(b) && (is_free_to_swap || holder_of(&start->state, b) != NONE))
        offer_compare(s, start, b, a);
}

static void finish_flag_test(Selector *s, Attempt t) {
    put_branch(s, &t, s->step->kind == STEP_IF_NEGATIVE ? M_BMI : M_BNE);
    finish_step(s, &t);
}

void offer_flag_test(Selector *s, const Attempt *start) {
    int value = s->step->operands[0], holder = holder_of(&start->state, value);
    const Variable *variable = &s->variables[value];
    if (start->state.flags_of == value) {
        finish_flag_test(s, *start);
        return;
    }
    if (holder == NONE && s->step->kind == STEP_IF_NEGATIVE && variable->index == NONE &&
        variable->kind != VARIABLE_CONSTANT) {
        Attempt t = *start;
        put(s, &t, M_BIT, addressable(s, &t, value, NONE, 0));
        finish_flag_test(s, t);
    }
    for (int reg = 0; reg < REG_COUNT; reg++) {
        Vias vias = load_vias_of(s, &start->state, value);
        FOR_EACH_VIA(via, vias) {
            Attempt t = *start;
            if (t.state.held[reg] == value)
                put(s, &t, M_CMP + reg, immediate(0));
            else if (suits_register(s, &t.state, reg, value) || (holder == REG_A && t.state.held[reg] == NONE))
                load(s, &t, reg, value, via, 0);
            else
                continue;
            finish_flag_test(s, t);
        }
    }
}

void offer_switch(Selector *s, const Attempt *start) {
    Range range = s->step->value->range;
    for (int reg = REG_X; reg <= REG_Y; reg++)
        for (int spare = 0; spare < 2; spare++) {
            Register carrier = spare ? other_index(reg) : REG_A;
            Attempt t = *start;
            load(s, &t, reg, s->step->operands[0], NONE, 0);
            claim(s, &t, carrier);
            for (int half = 0; half < (s->keeps_page ? 1 : 2); half++) {
                put_raw(s, &t,
                        (Instruction){.mnemonic = load_of(carrier),
                                      .mode = reg == REG_X ? MODE_ABSOLUTE_X : MODE_ABSOLUTE_Y,
                                      .first_index = range.low,
                                      .last_index = range.high,
                                      .symbol = s->table,
                                      .offset = half * (range.high - range.low + 1) - range.low});
                put_raw(
                    s, &t,
                    (Instruction){
                        .mnemonic = store_of(carrier), .mode = MODE_ZERO_PAGE, .symbol = s->pointer, .offset = half});
            }
            put_raw(s, &t,
                    (Instruction){.mnemonic = M_JMP,
                                  .mode = MODE_INDIRECT,
                                  .flags = s->keeps_page ? KEEPS_PAGE : 0,
                                  .symbol = s->pointer});
            finish_step(s, &t);
        }
}

void offer_carry_test(Selector *s, const Attempt *start) {
    Attempt t = *start;
    assert(t.state.carry == CARRY_LINKED);
    put_branch(s, &t, M_BCS);
    finish_step(s, &t);
}
