/* The instruction sequences for copies, stores and calls, and the parts that all sequences are made of. */
#include "m6502/offers.h"

static Vias vias_of(const Selector *s, const State *state, int variable) {
    const Variable *place = &s->variables[variable];
    if (place->index == NONE || place->page != NONE || index_holder_of(state, place->index) != NONE)
        return (Vias){NONE, NONE};
    return (Vias){REG_X, REG_Y};
}

Vias load_vias_of(const Selector *s, const State *state, int variable) {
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

void finish_step(Selector *s, Attempt *t) {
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

void finish_in(Selector *s, Attempt *t, Register reg) {
    define(s, t, reg);
    t->state.flags_of = s->step->result;
    finish_step(s, t);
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

bool suits_register(const Selector *s, const State *state, Register reg, int variable) {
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
        if (holder != NONE && is_last ? reg != holder : !suits_register(s, &start->state, reg, source))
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
                finish_step(s, &stored);
            }
            rename_to_result(s, &t, reg);
            finish_step(s, &t);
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

void with_pair(Selector *s, const Attempt *start, int a, int b, Continuation *then) {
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

void with_either_order(Selector *s, const Attempt *start, Continuation *then) {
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
    finish_step(s, t);
}

static void store_from_a(Selector *s, Attempt *t, Operand operand) { store_from(s, t, REG_A, operand); }

static void offer_store(Selector *s, const Attempt *start) {
    int source = s->step->operands[0], target = s->step->result;
    const Variable *place = &s->variables[target];
    if (start->state.is_stored) {
        Attempt t = *start;
        t.state.is_stored = false;
        t.state.flags_of = t.state.flags_of == source ? target : NONE;
        finish_step(s, &t);
        return;
    }
    int holder = holder_of(&start->state, source);
    if (place->index != NONE || holder <= REG_A)
        with_pair(s, start, source, target, store_from_a);
    if (holder == REG_A || place->page != NONE || (place->index != NONE && !place->in_zero_page))
        return;
    for (int reg = REG_X; reg <= REG_Y; reg++) {
        if (holder == NONE ? !suits_register(s, &start->state, reg, source) : start->state.held[reg] != source)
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
        finish_step(s, &t);
    }
}

static void offer_return(Selector *s, Attempt t) {
    settle_cells(s, &t, false);
    if (s->step->operands[0] != NONE)
        load(s, &t, REG_A, s->step->operands[0], NONE, 0);
    if (s->step->kind == STEP_RETURN)
        put(s, &t, M_RTS, IMPLIED);
    t.state = EMPTY_STATE;
    finish_step(s, &t);
}

static void offer_from(Selector *s, const Attempt *start) {
    Attempt t = *start;
    switch ((StepKind)s->step->kind) {
    case STEP_COPY: offer_copy(s, start); return;
    case STEP_STORE: offer_store(s, start); return;
    case STEP_AND:
    case STEP_OR:
    case STEP_XOR: offer_logic(s, start); return;
    case STEP_SIGN: offer_sign(s, start); return;
    case STEP_ADD: offer_add(s, start); return;
    case STEP_SUB: offer_subtract(s, start); return;
    case STEP_ROL:
    case STEP_ROR: offer_shift(s, start); return;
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
    case STEP_IF_CARRY: offer_carry_test(s, start); return;
    case STEP_KILL:
    case STEP_JUMP: break;
    }
    finish_step(s, &t);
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
