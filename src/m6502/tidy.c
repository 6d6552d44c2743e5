/* Uses what is known of the registers and flags across a whole function to drop and shorten instructions. Assembly
 * blocks are left as they were written. */
#include "m6502/tidy.h"

/* What is known at one point. Numbers are NONE when unknown. */
typedef struct {
    int16_t number[REG_COUNT];
    int8_t carry, zero, negative;
    uint8_t flags_of; /* R_ bits of the registers that N and Z describe */
    struct {
        const Symbol *symbol;
        int offset;
        Mode mode;
    } copy_of[REG_COUNT];
    Instruction compare; /* the flags are still its own, if its mnemonic is a compare */
} Facts;

static const Facts no_facts = {.number = {NONE, NONE, NONE}, .carry = NONE, .zero = NONE, .negative = NONE};

static bool is_load(Mnemonic mnemonic) { return mnemonic >= M_LDA && mnemonic <= M_LDY; }
static bool is_store(Mnemonic mnemonic) { return mnemonic >= M_STA && mnemonic <= M_STY; }
static bool is_compare(Mnemonic mnemonic) { return mnemonic >= M_CMP && mnemonic <= M_CPY; }

static bool holds_operand(const Facts *facts, Register reg, const Instruction *instruction) {
    if (instruction->mode == MODE_IMMEDIATE)
        return number_in(instruction) != NONE && facts->number[reg] == number_in(instruction);
    return facts->copy_of[reg].mode == instruction->mode && facts->copy_of[reg].symbol == instruction->symbol &&
           facts->copy_of[reg].offset == instruction->offset;
}

static int index_of(Mode mode) { return mode == MODE_ABSOLUTE_X ? R_X : mode == MODE_ABSOLUTE_Y ? R_Y : 0; }

static void learn_copy(Facts *facts, Register reg, const Instruction *instruction, int writes) {
    if ((instruction->mode == MODE_ABSOLUTE || index_of(instruction->mode) & ~writes) &&
        !is_volatile_access(instruction)) {
        facts->copy_of[reg].symbol = instruction->symbol;
        facts->copy_of[reg].offset = instruction->offset;
        facts->copy_of[reg].mode = instruction->mode;
    }
}

static void forget_effects(Facts *facts, const Instruction *instruction, int writes) {
    bool is_anywhere = instruction->mnemonic == M_JSR || instruction->mode == MODE_INDIRECT_Y;
    for (int reg = 0; reg < REG_COUNT; reg++) {
        bool is_same =
            facts->copy_of[reg].symbol == instruction->symbol &&
            (instruction->mode != facts->copy_of[reg].mode || facts->copy_of[reg].offset == instruction->offset);
        if (writes & (1 << reg | index_of(facts->copy_of[reg].mode)) || (writes & R_M && (is_anywhere || is_same)))
            facts->copy_of[reg].symbol = NULL;
        if (writes >> reg & 1)
            facts->number[reg] = NONE;
    }
    if (writes & R_C)
        facts->carry = NONE;
    if (writes & R_NZ) {
        facts->zero = facts->negative = NONE;
        facts->flags_of = instruction->mnemonic == M_JSR ? 0 : writes & R_AXY;
    }
    if (!is_store(instruction->mnemonic) || facts->compare.mode != MODE_IMMEDIATE)
        facts->compare.mnemonic = M_NOP;
}

static void learn(const Machine *machine, Facts *facts, const Instruction *instruction) {
    Facts before = *facts;
    Mnemonic mnemonic = instruction->mnemonic;
    const Price *price = price_of(machine, instruction);
    int number = number_in(instruction), target = __builtin_ctz((price->writes & R_AXY) | R_C);
    forget_effects(facts, instruction, instruction_writes(machine, instruction));
    if (is_load(mnemonic) || mnemonic == M_LAX) {
        facts->number[target] = (int16_t)number;
        learn_copy(facts, target, instruction, price->writes);
    } else if (is_store(mnemonic)) {
        learn_copy(facts, mnemonic - M_STA, instruction, 0);
    } else if (mnemonic == M_TAX || mnemonic == M_TAY || mnemonic == M_TXA || mnemonic == M_TYA) {
        int source = __builtin_ctz(price->reads);
        facts->number[target] = before.number[source];
        facts->copy_of[target] = facts->copy_of[source];
        facts->flags_of |= price->reads;
    } else if (is_compare(mnemonic) && !is_volatile_access(instruction)) {
        facts->compare = *instruction;
        facts->flags_of = number == 0 ? 1 << (mnemonic - M_CMP) : 0;
    } else if (mnemonic == M_INX || mnemonic == M_INY || mnemonic == M_DEX || mnemonic == M_DEY) {
        if (before.number[target] != NONE)
            facts->number[target] = (before.number[target] + (mnemonic >= M_INX ? 1 : -1)) & 255;
    } else if (mnemonic == M_JSR && compiled_of(machine, callee_of(instruction))->sets_flags) {
        facts->flags_of = R_A;
    } else if (mnemonic == M_LSR || (mnemonic == M_AND && number != NONE && number < 128)) {
        facts->negative = 0;
    } else if (mnemonic == M_ORA && number > 0) {
        facts->zero = 0;
    }
    if (price->writes & R_AXY && facts->number[target] != NONE) {
        facts->zero = facts->number[target] == 0;
        facts->negative = facts->number[target] >= 128;
    }
    if (mnemonic == M_CLC || instruction->flags & LEAVES_CARRY_CLEAR || (mnemonic == M_ANC && number < 128) ||
        (mnemonic == M_ROL && instruction->mode == MODE_IMPLIED && before.number[REG_A] == 0))
        facts->carry = 0;
    else if (mnemonic == M_SEC || instruction->flags & LEAVES_CARRY_SET || (is_compare(mnemonic) && number == 0))
        facts->carry = 1;
}

static int8_t *flag_tested(Facts *facts, Mnemonic branch) {
    return branch == M_BCC || branch == M_BCS   ? &facts->carry
           : branch == M_BEQ || branch == M_BNE ? &facts->zero
                                                : &facts->negative;
}

static bool is_taken_when_set(Mnemonic branch) { return branch == M_BCS || branch == M_BEQ || branch == M_BMI; }

static Facts facts_on_edge(const Facts *at_end, const Piece *from, const Piece *to) {
    Facts facts = at_end[from->id];
    if (!from->taken || from->taken == from->next)
        return facts;
    int8_t *flag = flag_tested(&facts, from->branch);
    *flag = is_taken_when_set(from->branch) == (to == from->taken);
    /* After BIT, N and Z describe different things. */
    if (flag == &facts.negative && *flag && facts.flags_of)
        facts.zero = 0;
    if (flag == &facts.carry && !*flag && is_compare(facts.compare.mnemonic))
        facts.zero = 0;
    if (flag != &facts.zero || !*flag)
        return facts;
    for (int reg = 0; reg < REG_COUNT; reg++)
        if (facts.flags_of >> reg & 1)
            facts.number[reg] = 0;
    if (is_compare(facts.compare.mnemonic)) {
        facts.carry = 1;
        facts.number[facts.compare.mnemonic - M_CMP] = (int16_t)number_in(&facts.compare);
    }
    return facts;
}

static void keep_common(Facts *facts, const Facts *other) {
    for (int reg = 0; reg < REG_COUNT; reg++) {
        if (facts->number[reg] != other->number[reg])
            facts->number[reg] = NONE;
        if (facts->copy_of[reg].symbol != other->copy_of[reg].symbol ||
            facts->copy_of[reg].offset != other->copy_of[reg].offset ||
            facts->copy_of[reg].mode != other->copy_of[reg].mode)
            facts->copy_of[reg].symbol = NULL;
    }
    facts->carry = facts->carry == other->carry ? facts->carry : NONE;
    facts->zero = facts->zero == other->zero ? facts->zero : NONE;
    facts->negative = facts->negative == other->negative ? facts->negative : NONE;
    facts->flags_of &= other->flags_of;
    if (!same_instruction(&facts->compare, &other->compare))
        facts->compare.mnemonic = M_NOP;
}

/* Nothing is assumed at the head of a loop, so one sweep is enough, and sees the code as already changed. */
static Facts facts_on_entry(const Facts *at_end, const Piece *piece) {
    Facts facts = no_facts;
    FOR_EACH (Piece *, pred, piece->preds) {
        if (pred->id >= piece->id)
            return no_facts;
        Facts arriving = facts_on_edge(at_end, pred, piece);
        if (pred_at)
            keep_common(&facts, &arriving);
        else
            facts = arriving;
    }
    return facts;
}

static void shorten_load(const Facts *facts, Instruction *load) {
    Register reg = load->mnemonic - M_LDA;
    int step = facts->number[reg] == NONE || number_in(load) == NONE ? 0 : (number_in(load) - facts->number[reg]) & 255;
    if (reg != REG_A && holds_operand(facts, REG_A, load))
        make_implied(load, reg == REG_X ? M_TAX : M_TAY);
    else if (reg == REG_A && (holds_operand(facts, REG_X, load) || holds_operand(facts, REG_Y, load)))
        make_implied(load, holds_operand(facts, REG_X, load) ? M_TXA : M_TYA);
    else if (reg != REG_A && (step == 1 || step == 255))
        make_implied(load, reg == REG_X ? (step == 1 ? M_INX : M_DEX) : (step == 1 ? M_INY : M_DEY));
}

/* Whether a CLC or SEC can go, if need be by changing the constant of the sum that follows. */
static bool absorb_carry(const Facts *facts, const Instruction *instruction, Instruction *next) {
    int wanted = instruction->mnemonic == M_SEC;
    if (facts->carry == NONE || facts->carry == wanted)
        return facts->carry == wanted;
    if (!next || (next->mnemonic != M_ADC && next->mnemonic != M_SBC) || number_in(next) == NONE)
        return false;
    int number = number_in(next) + ((next->mnemonic == M_ADC) == wanted ? 1 : -1);
    if (number < 0 || number > 255)
        return false;
    next->offset = number;
    return true;
}

/* Says whether the instruction can go; may shorten it instead. */
static bool is_redundant(const Facts *facts, Instruction *instruction, Instruction *next, int live_after) {
    Mnemonic mnemonic = instruction->mnemonic;
    if (is_load(mnemonic)) {
        Register reg = mnemonic - M_LDA;
        if (holds_operand(facts, reg, instruction) && (!(live_after & R_NZ) || facts->flags_of >> reg & 1))
            return true;
        shorten_load(facts, instruction);
    } else if (is_store(mnemonic)) {
        return holds_operand(facts, mnemonic - M_STA, instruction) && !is_shared_access(instruction);
    } else if (is_compare(mnemonic)) {
        return same_instruction(&facts->compare, instruction) ||
               (number_in(instruction) == 0 && facts->flags_of >> (mnemonic - M_CMP) & 1 && !(live_after & R_C));
    } else if (mnemonic == M_CLC || mnemonic == M_SEC) {
        return absorb_carry(facts, instruction, next);
    }
    return false;
}

static Mnemonic sure_branch(const Facts *facts) {
    if (facts->carry != NONE)
        return facts->carry ? M_BCS : M_BCC;
    if (facts->zero != NONE)
        return facts->zero ? M_BEQ : M_BNE;
    return facts->negative == NONE ? M_JMP : facts->negative ? M_BMI : M_BPL;
}

static Facts *use_facts(Graph *graph) {
    Machine *machine = graph->machine;
    Facts *at_end = NEW_ARRAY(machine->scratch, Facts, graph->pieces.count);
    Bytes live = {0};
    find_live_registers(graph);
    FOR_EACH (Piece *, piece, graph->pieces) {
        Facts facts = piece->is_assembly ? no_facts : facts_on_entry(at_end, piece);
        if (!piece->is_assembly) {
            find_live_after_each(graph, piece, &live);
            Instruction *code = piece->code.items;
            int count = 0;
            for (int i = 0; i < piece->code.count; i++)
                if (!is_redundant(&facts, &code[i], i + 1 < piece->code.count ? &code[i + 1] : NULL, live.items[i])) {
                    code[count++] = code[i];
                    learn(machine, &facts, &code[i]);
                }
            piece->code.count = count;
        }
        at_end[piece->id] = facts;
        if (piece->taken && *flag_tested(&facts, piece->branch) != NONE) {
            if (*flag_tested(&facts, piece->branch) == is_taken_when_set(piece->branch))
                piece->next = piece->taken;
            piece->taken = NULL;
        }
        if (piece->next) {
            facts = facts_on_edge(at_end, piece, piece->next);
            piece->sure = sure_branch(&facts);
        }
    }
    return at_end;
}

/* The CLC or SEC that is the first thing in the piece to touch the carry, or NULL. */
static Instruction *opening_carry(const Machine *machine, const Piece *piece) {
    for (int i = 0; i < piece->code.count && !piece->is_assembly; i++) {
        Instruction *instruction = &piece->code.items[i];
        if ((price_of(machine, instruction)->reads | instruction_writes(machine, instruction)) & R_C)
            return instruction->mnemonic == M_CLC || instruction->mnemonic == M_SEC ? instruction : NULL;
    }
    return NULL;
}

/* Where the carry is already right on the busy ways into a piece, such as round a loop, sets it on the others only. */
static void hoist_carry(Graph *graph, const Facts *at_end, Piece *piece) {
    Machine *machine = graph->machine;
    Instruction *setter = opening_carry(machine, piece);
    if (!setter || piece->preds.count < 2 || piece->code.items[0].mnemonic == M_LABEL)
        return;
    PieceList wrong = {0};
    float right_frequency = 0, wrong_frequency = 0;
    FOR_EACH (Piece *, pred, piece->preds) {
        /* use_facts may have decided a branch against this edge. */
        if (!pred->cases.count && pred->next != piece && pred->taken != piece)
            continue;
        bool is_right = facts_on_edge(at_end, pred, piece).carry == (setter->mnemonic == M_SEC);
        *(is_right ? &right_frequency : &wrong_frequency) += pred->frequency * share_of(pred, piece);
        if (!is_right)
            PUSH(machine->scratch, wrong, pred);
    }
    bool is_free = wrong.count == 1 && successor_count(wrong.items[0]) == 1 && !wrong.items[0]->is_assembly &&
                   wrong.items[0] != piece;
    Weights saved = weights_at(machine, right_frequency), spent = weights_at(machine, wrong_frequency);
    if (wrong.count == piece->preds.count ||
        (wrong.count && !is_free && 2 * saved.cycle < 2.5F * spent.cycle + 2 * spent.byte))
        return;
    if (wrong.count) {
        Piece *before = is_free ? wrong.items[0] : new_piece(graph, wrong_frequency);
        PUSH(machine->scratch, before->code, *setter);
        FOR_EACH (Piece *, pred, wrong)
            for (int i = 0; !is_free && i < successor_count(pred); i++)
                if (*successor(pred, i) == piece)
                    *successor(pred, i) = before;
        if (!is_free) {
            before->next = piece;
            before->origin = setter->origin;
        }
    }
    remove_instructions(&piece->code, (int)(setter - piece->code.items), 1);
}

void tidy_code(Graph *graph) {
    skip_empty_pieces(graph);
    drop_unread_spills(graph);
    const Facts *at_end = use_facts(graph);
    FOR_EACH (Piece *, piece, graph->pieces)
        hoist_carry(graph, at_end, piece);
    drop_unread_spills(graph);
    combine_instructions(graph);
    skip_empty_pieces(graph);
    share_tails(graph);
    skip_empty_pieces(graph);
    /* Last, since any later change could make a sure branch unsure. */
    at_end = use_facts(graph);
    Compiled *compiled = compiled_of(graph->machine, graph->function);
    compiled->sets_flags = graph->function->has_result && !compiled->assemblies.count;
    FOR_EACH (Piece *, piece, graph->pieces)
        if (piece->code.count && LAST(piece->code).mnemonic == M_RTS)
            compiled->sets_flags &= at_end[piece->id].flags_of & R_A;
    sort_pieces(graph);
}
