/* Turns the lines of an `asm` block into instructions. Addresses start out absolute, and shrink once RAM is placed. */
#include "m6502/codes.h"
#include "m6502/machine.h"

static Mode mode_of(const AsmLine *line, Mnemonic mnemonic) {
    switch (line->syntax) {
    case SYNTAX_NONE: return MODE_IMPLIED;
    case SYNTAX_IMMEDIATE: return MODE_IMMEDIATE;
    case SYNTAX_DIRECT: return is_branch(mnemonic) ? MODE_RELATIVE : MODE_ABSOLUTE;
    case SYNTAX_DIRECT_X: return has_mode(mnemonic, MODE_ABSOLUTE_X) ? MODE_ABSOLUTE_X : MODE_ZERO_PAGE_X;
    case SYNTAX_DIRECT_Y: return has_mode(mnemonic, MODE_ABSOLUTE_Y) ? MODE_ABSOLUTE_Y : MODE_ZERO_PAGE_Y;
    case SYNTAX_INDIRECT: return MODE_INDIRECT;
    case SYNTAX_INDIRECT_X: return MODE_INDIRECT_X;
    case SYNTAX_INDIRECT_Y: return MODE_INDIRECT_Y;
    }
    UNREACHABLE();
}

bool line_needs_zero_page(const AsmLine *line) {
    Mnemonic mnemonic = find_mnemonic(line->mnemonic);
    return mnemonic < M_BYTE && line->part == PART_WHOLE && mode_needs_zero_page(mode_of(line, mnemonic));
}

static void reject_mode(Machine *machine, const AsmLine *line, Mnemonic mnemonic) {
    static const char *const forms[MODE_COUNT] = {
        [MODE_IMPLIED] = "no operand",     [MODE_IMMEDIATE] = "#value",     [MODE_ABSOLUTE] = "address",
        [MODE_ZERO_PAGE_X] = "address,x",  [MODE_ABSOLUTE_Y] = "address,y", [MODE_INDIRECT_X] = "(pointer,x)",
        [MODE_INDIRECT_Y] = "(pointer),y", [MODE_INDIRECT] = "(pointer)",   [MODE_RELATIVE] = "a label"};
    Text list = {0};
    for (int mode = 0; mode < MODE_COUNT; mode++)
        if (forms[mode] &&
            (has_mode(mnemonic, mode) || (mode == MODE_ABSOLUTE_Y && has_mode(mnemonic, MODE_ZERO_PAGE_Y))))
            text_format(machine->scratch, &list, "%s%s", list.count ? "; " : "", forms[mode]);
    diag_error(machine->diag, line->span, E_BAD_OPERAND, "'%s' has no such addressing mode", line->mnemonic);
    diag_fix(machine->diag, "'%s' takes: %s", line->mnemonic, list.items);
}

/* NULL, or why the operand cannot be encoded. */
static const char *operand_problem(const Instruction *instruction) {
    const Symbol *symbol = instruction->symbol;
    Mode mode = instruction->mode;
    bool is_fixed = !symbol || symbol->kind == SYMBOL_PORT;
    int value = operand_value(instruction);
    if (mode == MODE_RELATIVE)
        return is_fixed || symbol->kind < SYMBOL_ROUTINE || instruction->part ? "a branch must go to a label or routine"
                                                                              : NULL;
    if (instruction->part != PART_WHOLE || mode == MODE_IMPLIED)
        return NULL;
    if (mode == MODE_IMMEDIATE && !is_fixed)
        return "an address does not fit in a byte";
    if (instruction_size(instruction->mnemonic, mode) == 3)
        return is_fixed && (value < 0 || value > 0xFFFF) ? "this address is outside $0000..$FFFF" : NULL;
    if (mode == MODE_IMMEDIATE)
        return value < -128 || value > 255 ? "this value does not fit in a byte" : NULL;
    return (is_fixed ? value < 0 || value > 255 : symbol->kind > SYMBOL_PORT)
               ? "this addressing mode needs an address in zero page"
               : NULL;
}

static void assemble_line(Machine *machine, const AsmLine *line, Instruction *instruction) {
    Mnemonic mnemonic = find_mnemonic(line->mnemonic);
    instruction->mnemonic = M_NOP;
    if (mnemonic == M_COUNT) {
        diag_error(machine->diag, line->span, E_UNKNOWN_MNEMONIC, "'%s' is not a 6502 instruction", line->mnemonic);
        diag_fix(machine->diag, "check the spelling; a label needs a colon after it");
        return;
    }
    Mode mode = mnemonic == M_BYTE ? MODE_IMMEDIATE : mode_of(line, mnemonic);
    if (mnemonic != M_BYTE && !has_mode(mnemonic, mode)) {
        reject_mode(machine, line, mnemonic);
        return;
    }
    instruction->mnemonic = mnemonic;
    instruction->mode = mode;
    const char *problem = operand_problem(instruction);
    if (problem) {
        diag_error(machine->diag, line->span, E_BAD_OPERAND, "%s", problem);
        diag_fix(machine->diag, mode == MODE_IMMEDIATE ? "take one byte of it, with < for the low or > for the high"
                                                       : "name a variable in RAM, or a label for a branch");
    }
}

/* A routine that is inlined or cloned brings its faults along more than once. */
static bool was_reported(const Machine *machine, Span span) {
    FOR_EACH (Diagnostic, diagnostic, machine->diag->list)
        if (diagnostic.span.source == span.source && diagnostic.span.offset == span.offset && !diagnostic.is_warning)
            return true;
    return false;
}

void assemble(Graph *graph, const Assembly *assembly, const Origin *origin, Piece *piece) {
    Machine *machine = graph->machine;
    Symbol **labels = NEW_ARRAY(machine->scratch, Symbol *, assembly->code->label_count);
    for (int i = 0; i < assembly->code->label_count; i++)
        labels[i] = new_label(machine, graph->function);
    piece->is_assembly = true;
    FOR_EACH (AsmLine, line, assembly->code->lines) {
        Origin *here = NEW(machine->arena, Origin);
        *here = origin ? *origin : (Origin){.routine = graph->function->name};
        here->span = line.span;
        Instruction instruction = {.mnemonic = M_LABEL, .flags = HAND_WRITTEN, .last_index = 255, .origin = here};
        if (line.defines_label >= 0) {
            instruction.symbol = labels[line.defines_label];
            PUSH(machine->scratch, piece->code, instruction);
        }
        if (!line.mnemonic || was_reported(machine, line.span))
            continue;
        const AsmSymbol *named = line.symbol >= 0 ? &assembly->symbols.items[line.symbol] : NULL;
        instruction.symbol = line.label >= 0 ? labels[line.label]
                             : !named        ? NULL
                             : named->object ? object_symbol(machine, named->object)
                                             : compiled_of(machine, named->function)->symbol;
        instruction.offset = line.number;
        instruction.part = line.part;
        assemble_line(machine, &line, &instruction);
        PUSH(machine->scratch, piece->code, instruction);
    }
}
