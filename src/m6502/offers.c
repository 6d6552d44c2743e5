/* The instruction sequences for each kind of step. None that a step offers changes the carry unless its kind may. */
#include "m6502/select.h"

/* The registers worth trying as the index of a variable; NONE when there is nothing to choose. */
typedef struct {
    int first, last;
} Vias;

#define FOR_EACH_VIA(via, vias) for (int via = (vias).first; via <= (vias).last; via++)

static Vias vias_of(const Selector *s, const State *state, int variable) {
    const Variable *place = &s->variables[variable];
    if (place->index == NONE || place->page != NONE || index_holder_of(state, place->index) != NONE)
        return (Vias){NONE, NONE};
    return (Vias){REG_X, REG_Y};
}

static Vias load_vias_of(const Selector *s, const State *state, int variable) {
    return holder_of(state, variable) != NONE ? (Vias){NONE, NONE} : vias_of(s, state, variable);
}

static bool flags_may_matter(const Selector *s, int variable) {
    const Step *next = s->step + 1;
    return variable == s->tested ||
           (next->kind <= STEP_STORE && next->operands[0] == variable && next->result == s->tested);
}

/* Brings up to date the cells that the step may look at, and forgets those that it may change. */
static void settle_cells(Selector *s, Attempt *t, bool forgets) {
    for (int reg = 0; reg < REG_COUNT; reg++) {
        int held = t->state.held[reg];
        const Variable *cell = held == NONE ? NULL : &s->variables[held];
        if (!cell || cell->kind != VARIABLE_CELL)
            continue;
        if (forgets && step_changes_cell(s->plan, s->step, cell))
            forget(&t->state, held);
        else if (!forgets && step_needs_cell(s->plan, s->step, cell))
            flush(s, t, reg);
    }
}

static void finish(Selector *s, Attempt *t) {
    const Step *step = s->step;
    if (t->failed)
        return;
    if (step->meets_cells)
        settle_cells(s, t, true);
    for (int i = 0; i < step->spent_count; i++)
        if (step->spent[i] != step->result)
            forget(&t->state, step->spent[i]);
    if (step->result_is_dead && step->result != NONE)
        forget(&t->state, step->result);
    if (step->kind >= STEP_RETURN)
        t->state.carry = CARRY_UNKNOWN;
    if (step->kind >= STEP_RETURN || !flags_may_matter(s, t->state.flags_of))
        t->state.flags_of = NONE;
    s->accept(s, t);
}

/* After an instruction that left the result in a register and set the flags by it. */
static void finish_in(Selector *s, Attempt *t, Register reg) {
    define(s, t, reg);
    t->state.flags_of = s->step->result;
    finish(s, t);
}

/* Names the register's contents as the step's result too, or instead. */
static void rename_to_result(Selector *s, Attempt *t, Register reg) {
    int source = t->state.held[reg], result = s->step->result;
    bool has_flags = t->state.flags_of == source, is_last = is_spent(s->step, source);
    State before = t->state;
    claim(s, t, reg);
    define(s, t, reg);
    for (int other = 0; is_last && other < REG_COUNT; other++)
        if (before.held[other] == source) {
            t->state.held[other] = result;
            t->state.dirty = (t->state.dirty & ~(1 << other)) | (t->state.dirty >> reg & 1) << other;
        }
    if (has_flags && (is_last || result == s->tested))
        t->state.flags_of = result;
}

/* Loading X or Y with something that indexes nothing is for when A is busy. */
static bool suits(const Selector *s, const State *state, Register reg, int variable) {
    if (reg == REG_A || state->held[reg] == variable || s->variables[variable].is_index)
        return true;
    int result = s->step->result;
    if (result != NONE && s->variables[result].is_index)
        return true;
    if (state->dirty >> reg & 1)
        return state->dirty & R_A && !is_wanted_soon(s, state->held[reg]);
    return s->is_thorough || state->held[REG_A] != NONE;
}

static void offer_copy(Selector *s, const Attempt *start) {
    int source = s->step->operands[0], result = s->step->result, holder = holder_of(&start->state, source);
    bool is_last = is_spent(s->step, source);
    for (int reg = 0; reg < REG_COUNT; reg++) {
        if (holder != NONE && is_last ? reg != holder : !suits(s, &start->state, reg, source))
            continue;
        Vias vias = load_vias_of(s, &start->state, source);
        FOR_EACH_VIA(via, vias) {
            Attempt t = *start;
            load(s, &t, reg, source, via, 0);
            if (t.failed)
                continue;
            if (!is_last && !s->step->result_is_dead) {
                Attempt stored = t;
                forget(&stored.state, result);
                put(s, &stored, store_of(reg), (Operand){MODE_ABSOLUTE, result, false});
                finish(s, &stored);
            }
            rename_to_result(s, &t, reg);
            finish(s, &t);
        }
    }
}

/* Gets `a` into A and `b` ready to read, or with `writes`, to write. */
static Operand prepare_pair(Selector *s, Attempt *t, int a, int via_a, int b, int via_b, bool writes) {
    Operand (*prepare)(Selector *, Attempt *, int, int, int) = writes ? addressable : readable;
    int in_a = t->state.held[REG_A], index = s->variables[b].index;
    if (s->variables[a].index == NONE || index == NONE || in_a == index) {
        Attempt first = *t;
        Operand operand = prepare(s, &first, b, via_b, in_a == a ? R_A : 0);
        load(s, &first, REG_A, a, via_a, index_bit(operand));
        if (!first.failed) {
            *t = first;
            return operand;
        }
    }
    load(s, t, REG_A, a, via_a, 0);
    return prepare(s, t, b, via_b, R_A);
}

typedef void Continuation(Selector *s, Attempt *t, Operand operand);

static void with_pair(Selector *s, const Attempt *start, int a, int b, Continuation *then) {
    Vias vias_a = load_vias_of(s, &start->state, a), vias_b = vias_of(s, &start->state, b);
    bool share_index = s->variables[a].index == s->variables[b].index;
    FOR_EACH_VIA(via_b, vias_b)
    FOR_EACH_VIA(via_a, vias_a) {
        if (share_index && via_a != NONE && via_b != NONE && via_a != via_b)
            continue;
        Attempt t = *start;
        Operand operand = prepare_pair(s, &t, a, via_a, b, via_b, s->step->kind == STEP_STORE);
        if (!t.failed)
            then(s, &t, operand);
    }
}

static void with_either_order(Selector *s, const Attempt *start, Continuation *then) {
    int a = s->step->operands[0], b = s->step->operands[1], in_a = start->state.held[REG_A];
    if (in_a != b || a == b)
        with_pair(s, start, a, b, then);
    bool differs = holder_of(&start->state, b) != NONE || s->variables[b].index != NONE;
    if (a != b && (in_a == b || (in_a != a && differs)))
        with_pair(s, start, b, a, then);
}

static void store_from(Selector *s, Attempt *t, Register reg, Operand operand) {
    put(s, t, store_of(reg), operand);
    if (!s->step->result_is_dead)
        rename_to_result(s, t, reg);
    finish(s, t);
}

static void store_from_a(Selector *s, Attempt *t, Operand operand) { store_from(s, t, REG_A, operand); }

static void offer_store(Selector *s, const Attempt *start) {
    int source = s->step->operands[0], target = s->step->result;
    const Variable *place = &s->variables[target];
    if (start->state.is_stored) {
        Attempt t = *start;
        t.state.is_stored = false;
        t.state.flags_of = t.state.flags_of == source ? target : NONE;
        finish(s, &t);
        return;
    }
    int holder = holder_of(&start->state, source);
    if (place->index != NONE || holder <= REG_A)
        with_pair(s, start, source, target, store_from_a);
    if (holder == REG_A || place->page != NONE || (place->index != NONE && !place->in_zero_page))
        return;
    for (int reg = REG_X; reg <= REG_Y; reg++) {
        if (holder == NONE ? !suits(s, &start->state, reg, source) : start->state.held[reg] != source)
            continue;
        Attempt t = *start;
        load(s, &t, reg, source, NONE, 0);
        Operand operand = addressable(s, &t, target, other_index(reg), 1 << reg);
        if (place->index != NONE)
            operand.mode = reg == REG_X ? MODE_ZERO_PAGE_Y : MODE_ZERO_PAGE_X;
        if (!t.failed)
            store_from(s, &t, reg, operand);
    }
}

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
    finish(s, t);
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
    finish(s, t);
}

static void offer_carrying(Selector *s, const Attempt *start) {
    int reg = index_holder_of(&start->state, s->step->operands[0]);
    if (reg != NONE) {
        Attempt t = *start;
        claim(s, &t, reg);
        put_carrying(s, &t, count_of(reg, !s->step->operands[1]), IMPLIED);
        define(s, &t, reg);
        finish(s, &t);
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
    finish(s, t);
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
        if (abs(amount) > (start->state.held[reg] == source ? 4 : 2) || !suits(s, &start->state, reg, source))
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

static void offer_add(Selector *s, const Attempt *start) {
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
    finish(s, t);
}

static void do_compare(Selector *s, Attempt *t, Operand operand) {
    put(s, t, M_CMP, operand);
    finish_compare(s, t, operand);
}

static void offer_compare(Selector *s, const Attempt *start, int a, int b) {
    int holder = holder_of(&start->state, a);
    bool is_direct = s->variables[b].index == NONE;
    if (holder <= REG_A || !is_direct || is_dirty(&start->state, b))
        with_pair(s, start, a, b, do_compare);
    for (int reg = REG_X; is_direct && holder != REG_A && reg <= REG_Y; reg++) {
        if (holder == NONE ? !suits(s, &start->state, reg, a) : start->state.held[reg] != a)
            continue;
        Attempt t = *start;
        Operand operand =
            s->variables[b].kind == VARIABLE_CONSTANT ? readable(s, &t, b, NONE, 0) : addressable(s, &t, b, NONE, 0);
        load(s, &t, reg, a, NONE, 0);
        put(s, &t, reg == REG_X ? M_CPX : M_CPY, operand);
        finish_compare(s, &t, operand);
    }
}

static void offer_subtract(Selector *s, const Attempt *start) {
    int a = s->step->operands[0], b = s->step->operands[1];
    if (s->step->result == NONE && s->step->carry_in == CARRY_SET)
        offer_compare(s, start, a, b);
    else
        with_pair(s, start, a, b, do_subtract);
    if (a != b && holder_of(&start->state, b) != NONE && !is_number(b))
        with_pair(s, start, b, a, do_subtract_from);
}

static void offer_two_way_compare(Selector *s, const Attempt *start) {
    int a = s->step->operands[0], b = s->step->operands[1];
    offer_compare(s, start, a, b);
    bool is_free_to_swap = s->step->kind == STEP_IF_EQUAL && s->variables[b].index != NONE;
    if (a != b && !is_number(b) && (is_free_to_swap || holder_of(&start->state, b) != NONE))
        offer_compare(s, start, b, a);
}

static void finish_flag_test(Selector *s, Attempt t) {
    put_branch(s, &t, s->step->kind == STEP_IF_NEGATIVE ? M_BMI : M_BNE);
    finish(s, &t);
}

static void offer_flag_test(Selector *s, const Attempt *start) {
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
            else if (suits(s, &t.state, reg, value) || (holder == REG_A && t.state.held[reg] == NONE))
                load(s, &t, reg, value, via, 0);
            else
                continue;
            finish_flag_test(s, t);
        }
    }
}

static void offer_switch(Selector *s, const Attempt *start) {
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
            finish(s, &t);
        }
}

static void offer_call(Selector *s, const Attempt *start) {
    static const Register orders[][REG_COUNT] = {{REG_X, REG_Y, REG_A}, {REG_A, REG_Y, REG_X}, {REG_Y, REG_A, REG_X}};
    const Step *step = s->step;
    const Compiled *callee = compiled_of(s->machine, step->value->callee);
    int clobbers = callee->clobbers | (step->result != NONE ? R_A : 0);
    for (int order = 0; order < (callee->inputs & (callee->inputs - 1) ? COUNT_OF(orders) : 1); order++) {
        Attempt t = *start;
        settle_cells(s, &t, false);
        for (int i = 0, keep = 0; i < REG_COUNT; i++) {
            Register reg = orders[order][i];
            if (step->operands[reg] != NONE) {
                load(s, &t, reg, step->operands[reg], NONE, keep);
                keep |= 1 << reg;
            }
        }
        for (int reg = 0; reg < REG_COUNT; reg++)
            if (clobbers >> reg & 1)
                claim(s, &t, reg);
        put_raw(s, &t, (Instruction){.mnemonic = M_JSR, .mode = MODE_ABSOLUTE, .symbol = callee->symbol});
        settle_cells(s, &t, true);
        t.state.flags_of = NONE;
        t.state.carry = CARRY_UNKNOWN;
        if (step->result != NONE)
            define(s, &t, REG_A);
        if (callee->sets_flags)
            t.state.flags_of = step->result;
        finish(s, &t);
    }
}

static void offer_return(Selector *s, Attempt t) {
    settle_cells(s, &t, false);
    if (s->step->operands[0] != NONE)
        load(s, &t, REG_A, s->step->operands[0], NONE, 0);
    if (s->step->kind == STEP_RETURN)
        put(s, &t, M_RTS, IMPLIED);
    t.state = EMPTY_STATE;
    finish(s, &t);
}

static void offer_from(Selector *s, const Attempt *start) {
    Attempt t = *start;
    switch ((StepKind)s->step->kind) {
    case STEP_COPY: offer_copy(s, start); return;
    case STEP_STORE: offer_store(s, start); return;
    case STEP_AND:
    case STEP_OR:
    case STEP_XOR: with_either_order(s, start, do_logic); return;
    case STEP_SIGN: with_value_in_a(s, start, do_sign); return;
    case STEP_ADD: offer_add(s, start); return;
    case STEP_SUB: offer_subtract(s, start); return;
    case STEP_ROL:
    case STEP_ROR:
        with_value_in_a(s, start, do_shift_in_a);
        with_memory(s, start, do_shift_in_memory);
        return;
    case STEP_GET_CARRY:
        load(s, &t, REG_A, 0, NONE, 0);
        put(s, &t, M_ROL, IMPLIED);
        t.state.carry = CARRY_CLEAR;
        finish_in(s, &t, REG_A);
        return;
    case STEP_CALL: offer_call(s, start); return;
    case STEP_ASM:
        for (int reg = 0; reg < REG_COUNT; reg++)
            flush(s, &t, reg);
        put(s, &t, M_LABEL, IMPLIED);
        t.state = EMPTY_STATE;
        break;
    case STEP_SYNC: settle_cells(s, &t, false); break;
    case STEP_RETURN:
    case STEP_HALT: offer_return(s, t); return;
    case STEP_SWITCH: offer_switch(s, start); return;
    case STEP_IF_NONZERO:
    case STEP_IF_NEGATIVE: offer_flag_test(s, start); return;
    case STEP_IF_EQUAL:
    case STEP_IF_AT_LEAST: offer_two_way_compare(s, start); return;
    case STEP_IF_CARRY:
        assert(t.state.carry == CARRY_LINKED);
        put_branch(s, &t, M_BCS);
        break;
    case STEP_KILL:
    case STEP_JUMP: break;
    }
    finish(s, &t);
}

/* Whether A holds something that the step is likely to displace, and that X or Y could keep instead of memory. */
static bool is_worth_parking(const Selector *s, const State *state) {
    const Step *step = s->step;
    int held = state->held[REG_A];
    if (held == NONE || state->is_stored || state->carry == CARRY_IN_ZERO || index_holder_of(state, held) != NONE ||
        !(state->dirty & R_A || s->variables[held].is_index) || (step->kind >= STEP_ASM && step->kind <= STEP_JUMP))
        return false;
    bool is_operand = held == step->operands[0] || held == step->operands[1];
    if (is_operand && (step->kind == STEP_STORE || step->kind > STEP_JUMP))
        return false;
    return step->kind != STEP_IF_CARRY && !(is_spent(step, held) && (is_operand || step->kind == STEP_CALL));
}

void offer_step(Selector *s, const State *state) {
    Attempt start = {.state = *state};
    if (s->step->meets_cells)
        settle_cells(s, &start, false);
    offer_from(s, &start);
    if (!is_worth_parking(s, state))
        return;
    int held = state->held[REG_A];
    for (int reg = REG_X; reg <= REG_Y; reg++)
        if (state->held[reg] == NONE || (s->is_thorough && !(state->dirty >> reg & 1)) || s->variables[held].is_index) {
            Attempt t = start;
            load(s, &t, reg, held, NONE, 0);
            offer_from(s, &t);
        }
}
