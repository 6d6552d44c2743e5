/* Runs the few instructions that generated `asm` blocks use. Reading a register or flag that the block has not set
 * leaves the program undefined. */
#include <string.h>

#include "evaluator.h"

enum { UNSET = -1 };

typedef struct {
    Evaluator *evaluator;
    const Stmt *block;
    const AsmLine *line;
    int a, x, y, carry;
    int last; /* the result that set the zero flag */
} Machine;

static bool is(const Machine *m, const char *mnemonic) { return !strcmp(m->line->mnemonic, mnemonic); }

static int known(const Machine *m, int value) {
    if (value == UNSET)
        give_up(m->evaluator, m->line->span, "assembly reads a register that it has not set");
    return value;
}

static const Variable *named_variable(const Machine *m) {
    const Variable *variable = m->line->symbol >= 0 ? m->block->symbols.items[m->line->symbol].variable : NULL;
    FOR_EACH (Variable *, port, m->evaluator->program->variables)
        if (m->line->symbol < 0 && port->storage == STORAGE_ABSOLUTE && port->address == m->line->number &&
            port->address >= FIRST_PORT)
            variable = port;
    if (!variable)
        give_up(m->evaluator, m->line->span, "the evaluator does not model this operand");
    return variable;
}

static int offset(const Machine *m) {
    AsmSyntax syntax = m->line->syntax;
    return (m->line->symbol < 0 ? 0 : m->line->number) + (syntax == SYNTAX_DIRECT_X   ? known(m, m->x)
                                                          : syntax == SYNTAX_DIRECT_Y ? known(m, m->y)
                                                                                      : 0);
}

static int fetch(const Machine *m) {
    if (m->line->syntax == SYNTAX_IMMEDIATE)
        return m->line->number & 0xFF;
    return read_byte(m->evaluator, named_variable(m), offset(m), m->line->span);
}

static void put(const Machine *m, int value) {
    write_byte(m->evaluator, named_variable(m), offset(m), (uint8_t)value, m->line->span);
}

static int result(Machine *m, int value) { return m->last = value & 0xFF; }

static int result_and_carry(Machine *m, int value) {
    m->carry = value >> 8;
    return result(m, value);
}

static bool modify_memory(Machine *m) {
    if (is(m, "inc") || is(m, "dec")) {
        put(m, result(m, fetch(m) + (is(m, "inc") ? 1 : 255)));
    } else if (is(m, "asl") || is(m, "rol")) {
        put(m, result_and_carry(m, fetch(m) * 2 + (is(m, "rol") && known(m, m->carry))));
    } else if (is(m, "lsr") || is(m, "ror")) {
        int value = fetch(m);
        put(m, result_and_carry(m, value % 2 * 256 + (is(m, "ror") && known(m, m->carry)) * 128 + value / 2));
    } else {
        return false;
    }
    return true;
}

static void execute(Machine *m) {
    const char *name = m->line->mnemonic;
    int *target = name[2] == 'x' ? &m->x : name[2] == 'y' ? &m->y : &m->a;
    if (!strncmp(name, "ld", 2)) {
        *target = result(m, fetch(m));
    } else if (!strncmp(name, "st", 2)) {
        put(m, known(m, *target));
    } else if (is(m, "dex") || is(m, "dey")) {
        *target = result(m, known(m, *target) + 255);
    } else if (is(m, "clc") || is(m, "sec")) {
        m->carry = is(m, "sec");
    } else if (is(m, "adc") || is(m, "sbc")) {
        m->a = result_and_carry(m, known(m, m->a) + (fetch(m) ^ (is(m, "sbc") ? 255 : 0)) + known(m, m->carry));
    } else if (is(m, "and") || is(m, "ora") || is(m, "eor")) {
        int a = known(m, m->a), value = fetch(m);
        m->a = result(m, is(m, "and") ? a & value : is(m, "ora") ? a | value : a ^ value);
    } else if (is(m, "jsr") && m->line->symbol >= 0 && m->block->symbols.items[m->line->symbol].routine) {
        run_routine(m->evaluator, m->block->symbols.items[m->line->symbol].routine);
        m->a = m->x = m->y = m->carry = m->last = UNSET;
    } else if (!modify_memory(m)) {
        give_up(m->evaluator, m->line->span, "the evaluator does not model this instruction");
    }
}

void run_assembly(Evaluator *e, const Stmt *stmt) {
    Machine machine = {e, stmt, NULL, UNSET, UNSET, UNSET, UNSET, UNSET}, *m = &machine;
    const AsmCode *code = stmt->assembly;
    for (int at = 0; at < code->lines.count; at++) {
        m->line = &code->lines.items[at];
        take_step(e, m->line->span);
        if (m->line->mnemonic && !is(m, "bne")) {
            execute(m);
        } else if (m->line->mnemonic && known(m, m->last)) {
            FOR_EACH (AsmLine, other, code->lines)
                if (other.defines_label == m->line->label)
                    at = other_at - 1;
        }
    }
}
