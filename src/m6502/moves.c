/* Moving variables between homes and registers. A dirty variable is stored at the moment that its last register is
 * wanted for something else, so each spill is paid for where it happens. */
#include "m6502/select.h"

static void record(Selector *s, Attempt *t, Instruction instruction) {
    Emitted *emitted = NEW(s->tape, Emitted);
    instruction.origin = s->step->value ? s->step->value->origin : NULL;
    *emitted = (Emitted){instruction, s->step, t->code};
    t->code = emitted;
}

static void pay(const Selector *s, Attempt *t, const Price *price) {
    t->cost += (float)price->cycles * s->weights.cycle + (float)price->bytes * s->weights.byte;
    if (price->writes & R_NZ)
        t->state.flags_of = NONE;
    if (price->writes & R_C)
        t->state.carry = CARRY_UNKNOWN;
}

void put_raw(Selector *s, Attempt *t, Instruction instruction) {
    pay(s, t, &s->machine->prices[0][instruction.mnemonic][instruction.mode]);
    if (s->is_recording)
        record(s, t, instruction);
}

static Symbol *identity_table(Machine *machine) {
    if (!machine->identity) {
        uint8_t *bytes = NEW_ARRAY(machine->arena, uint8_t, PAGE_BYTES);
        for (int i = 0; i < PAGE_BYTES; i++)
            bytes[i] = i;
        machine->identity = new_symbol(machine, SYMBOL_DATA, "identity_table", PAGE_BYTES);
        machine->identity->data = bytes;
    }
    return machine->identity;
}

static Instruction instruction_for(Selector *s, Mnemonic mnemonic, Operand operand) {
    Instruction instruction = {.mnemonic = mnemonic, .mode = operand.mode};
    if (operand.variable == NONE)
        return instruction;
    Variable *variable = &s->variables[operand.variable];
    if (operand.is_identity) {
        instruction.symbol = identity_table(s->machine);
        instruction.last_index = 255;
        return instruction;
    }
    if (variable->kind == VARIABLE_TEMPORARY && !variable->symbol)
        variable->symbol = new_temporary(s->plan->graph, 1);
    instruction.symbol = variable->page == NONE ? variable->symbol : s->variables[variable->page].symbol;
    instruction.offset = variable->offset;
    instruction.part = variable->part;
    instruction.first_index = variable->first_index;
    instruction.last_index = variable->last_index;
    return instruction;
}

void put(Selector *s, Attempt *t, Mnemonic mnemonic, Operand operand) {
    bool is_short = operand.variable != NONE && !operand.is_identity && s->variables[operand.variable].in_zero_page;
    pay(s, t, &s->machine->prices[is_short][mnemonic][operand.mode]);
    if (s->is_recording && !t->failed)
        record(s, t, instruction_for(s, mnemonic, operand));
}

static int holders_of(const State *state, int variable) {
    return (state->held[REG_A] == variable) | (state->held[REG_X] == variable) << 1 |
           (state->held[REG_Y] == variable) << 2;
}

void flush(Selector *s, Attempt *t, Register reg) {
    if (!(t->state.dirty >> reg & 1))
        return;
    put(s, t, store_of(reg), (Operand){MODE_ABSOLUTE, t->state.held[reg], false});
    t->state.dirty &= ~holders_of(&t->state, t->state.held[reg]);
}

static void flush_variable(Selector *s, Attempt *t, int variable) {
    int reg = holder_of(&t->state, variable);
    if (reg != NONE)
        flush(s, t, reg);
}

static void release(State *state, Register reg) {
    state->held[reg] = NONE;
    state->dirty &= ~(1 << reg);
}

static void evict(Selector *s, Attempt *t, Register reg) {
    if (t->state.dirty >> reg & 1 && holders_of(&t->state, t->state.held[reg]) == 1 << reg)
        flush(s, t, reg);
    release(&t->state, reg);
}

bool is_spent(const Step *step, int variable) {
    for (int i = 0; i < step->spent_count; i++)
        if (step->spent[i] == variable)
            return true;
    return false;
}

void claim(Selector *s, Attempt *t, Register reg) {
    if (is_spent(s->step, t->state.held[reg]))
        release(&t->state, reg);
    else
        evict(s, t, reg);
}

void forget(State *state, int variable) {
    for (int reg = 0; reg < REG_COUNT; reg++)
        if (state->held[reg] == variable)
            release(state, reg);
    if (state->flags_of == variable)
        state->flags_of = NONE;
}

void define(const Selector *s, Attempt *t, Register reg) {
    int result = s->step->result;
    release(&t->state, reg);
    if (result == NONE)
        return;
    forget(&t->state, result);
    t->state.held[reg] = result;
    t->state.dirty |= (s->variables[result].kind != VARIABLE_PLACE) << reg;
}

static void hold(Attempt *t, Register reg, int variable) {
    t->state.dirty |= is_dirty(&t->state, variable) << reg;
    t->state.held[reg] = t->state.flags_of = variable;
}

static void transfer(Selector *s, Attempt *t, Register to, Register from) {
    evict(s, t, to);
    put(s, t, to == REG_A ? (from == REG_X ? M_TXA : M_TYA) : to == REG_X ? M_TAX : M_TAY, IMPLIED);
    hold(t, to, t->state.held[from]);
}

static Operand identity_operand(int variable, Register reg) {
    return (Operand){reg == REG_X ? MODE_ABSOLUTE_X : MODE_ABSOLUTE_Y, variable, true};
}

static Register free_index(const State *state, int keep) {
    if (keep & (R_X | R_Y))
        return keep & R_X ? REG_Y : REG_X;
    if (state->held[REG_X] == NONE || state->held[REG_Y] == NONE)
        return state->held[REG_X] == NONE ? REG_X : REG_Y;
    return state->dirty & R_Y ? REG_X : REG_Y;
}

Operand addressable(Selector *s, Attempt *t, int variable, int via, int keep) {
    const Variable *place = &s->variables[variable];
    if (place->index == NONE) {
        flush_variable(s, t, variable);
        return (Operand){MODE_ABSOLUTE, variable, false};
    }
    if (place->page != NONE) {
        flush_variable(s, t, place->page);
        load(s, t, REG_Y, place->index, NONE, keep);
        return (Operand){MODE_INDIRECT_Y, variable, false};
    }
    if (via == NONE)
        via = index_holder_of(&t->state, place->index);
    if (via == NONE)
        via = free_index(&t->state, keep);
    load(s, t, via, place->index, NONE, keep);
    return (Operand){via == REG_X ? MODE_ABSOLUTE_X : MODE_ABSOLUTE_Y, variable, false};
}

/* Whether reading the variable from its home would take more than the one instruction. */
static bool is_out_of_reach(const Selector *s, const State *state, int variable) {
    int index = s->variables[variable].index;
    return index == NONE ? is_dirty(state, variable) : index_holder_of(state, index) == NONE;
}

Operand readable(Selector *s, Attempt *t, int variable, int via, int keep) {
    if (s->variables[variable].kind == VARIABLE_CONSTANT)
        return (Operand){MODE_IMMEDIATE, variable, false};
    int reg = index_holder_of(&t->state, variable);
    if (reg != NONE && s->may_use_identity && is_out_of_reach(s, &t->state, variable))
        return identity_operand(variable, reg);
    return addressable(s, t, variable, via, keep);
}

/* From X to Y or back, where that beats going through the home. */
static bool cross_over(Selector *s, Attempt *t, Register reg, int variable, int keep) {
    if (s->variables[variable].index == NONE && !is_dirty(&t->state, variable))
        return false;
    if (!(keep & R_A) && t->state.held[REG_A] == NONE) {
        transfer(s, t, REG_A, other_index(reg));
        transfer(s, t, reg, REG_A);
        return true;
    }
    if (!s->may_use_identity)
        return false;
    evict(s, t, reg);
    put(s, t, load_of(reg), identity_operand(variable, other_index(reg)));
    hold(t, reg, variable);
    return true;
}

static bool is_last_read(const Selector *s, int variable) {
    if (!is_spent(s->step, variable))
        return false;
    int uses[MAX_STEP_USES], reads = 0;
    for (int i = step_uses(s->plan, s->step, uses) - 1; i >= 0; i--)
        reads += uses[i] == variable;
    return reads == 1;
}

/* X can be loaded only by an index in Y, and Y by one in X. */
static bool must_pass_through_a(const Selector *s, const State *state, Register reg, int variable, int keep) {
    const Variable *place = &s->variables[variable];
    Register other = other_index(reg);
    if (place->page != NONE)
        return true;
    if (state->held[other] == place->index || keep & R_A)
        return false;
    return keep >> other & 1 || state->held[reg] == place->index;
}

static void load_element(Selector *s, Attempt *t, Register reg, int variable, int via, int keep) {
    if (reg != REG_A && (via == (int)reg || must_pass_through_a(s, &t->state, reg, variable, keep))) {
        load(s, t, REG_A, variable, reg, keep);
        if (t->state.held[reg] == s->variables[variable].index && is_last_read(s, t->state.held[reg]))
            release(&t->state, reg);
        if (!t->failed)
            transfer(s, t, reg, REG_A);
        return;
    }
    Operand operand = addressable(s, t, variable, reg == REG_A ? via : (int)other_index(reg), keep);
    evict(s, t, reg);
    put(s, t, load_of(reg), operand);
    hold(t, reg, variable);
}

void load(Selector *s, Attempt *t, Register reg, int variable, int via, int keep) {
    if (t->state.held[reg] == variable)
        return;
    if (keep >> reg & 1 || t->failed) {
        t->failed = true;
        return;
    }
    int from = holder_of(&t->state, variable);
    if (from != NONE && (from == REG_A || reg == REG_A)) {
        transfer(s, t, reg, from);
        return;
    }
    if (from != NONE && cross_over(s, t, reg, variable, keep))
        return;
    if (s->variables[variable].index != NONE) {
        load_element(s, t, reg, variable, via, keep);
        return;
    }
    flush_variable(s, t, variable);
    evict(s, t, reg);
    bool is_constant = s->variables[variable].kind == VARIABLE_CONSTANT;
    put(s, t, load_of(reg), (Operand){is_constant ? MODE_IMMEDIATE : MODE_ABSOLUTE, variable, false});
    hold(t, reg, variable);
}

void drop_dead(const Plan *plan, State *state, const StepBlock *block) {
    for (int reg = 0; reg < REG_COUNT; reg++) {
        int bit = state->held[reg] == NONE ? NONE : variable_at(plan, state->held[reg])->bit;
        if (bit == NONE || !bits_has(block->live, bit))
            release(state, reg);
    }
}

/* An element stays only beside its index, so that any state can be turned into this one. */
State state_on_entry(const Plan *plan, State state, const StepBlock *block) {
    drop_dead(plan, &state, block);
    for (int reg = REG_Y; reg >= REG_A; reg--) {
        const Variable *variable = state.held[reg] == NONE ? NULL : variable_at(plan, state.held[reg]);
        if (variable && variable->index != NONE &&
            (variable->page != NONE || index_holder_of(&state, variable->index) == NONE ||
             (reg != REG_A && variable_at(plan, variable->index)->index != NONE)))
            release(&state, reg);
    }
    return state;
}

Attempt convert_state(Selector *s, State from, const State *to, const StepBlock *block) {
    static const Step no_step = {.result = NONE, .operands = {NONE, NONE, NONE}};
    static const Register orders[][REG_COUNT] = {
        {REG_X, REG_Y, REG_A}, {REG_A, REG_X, REG_Y}, {REG_Y, REG_X, REG_A}, {REG_A, REG_Y, REG_X}};
    s->step = &no_step;
    drop_dead(s->plan, &from, block);
    Attempt start = {.state = from}, best = {.cost = IMPOSSIBLE};
    int missing = 0;
    for (int reg = 0; reg < REG_COUNT; reg++) {
        if (from.held[reg] != NONE && !is_dirty(to, from.held[reg]))
            flush(s, &start, reg);
        missing += to->held[reg] != NONE && to->held[reg] != from.held[reg];
    }
    if (!missing)
        return start;
    for (int order = 0; order < COUNT_OF(orders) && (missing > 1 || best.cost == IMPOSSIBLE); order++) {
        Attempt t = start;
        for (int i = 0, keep = 0; i < REG_COUNT; i++) {
            Register reg = orders[order][i];
            if (to->held[reg] != NONE) {
                load(s, &t, reg, to->held[reg], NONE, keep);
                keep |= 1 << reg;
            }
        }
        if (!t.failed && t.cost < best.cost)
            best = t;
    }
    assert(best.cost < IMPOSSIBLE);
    return best;
}
