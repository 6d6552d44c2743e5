/* Finds the objects that both the NMI and the main thread use. */
#include "lower/lowering.h"

#include <string.h>

enum { READS = 1, WRITES = 2 };

static int use_by_assembly(const AsmLine *line) {
    static const char readers[] = "lda ldx ldy lax adc sbc and ora eor cmp cpx cpy bit";
    bool takes_address = line->syntax == SYNTAX_IMMEDIATE;
    return !takes_address && strstr(readers, line->mnemonic) ? READS : READS | WRITES;
}

static void note_uses(const Value *value, uint8_t *uses) {
    if (ir_is_access(value))
        uses[value->object->id] |= value->op == OP_STORE ? WRITES : READS;
    if (value->op != OP_ASM)
        return;
    /* Linked code has no lines to tell by. */
    FOR_EACH (AsmSymbol, symbol, value->assembly->symbols)
        if (symbol.object && value->assembly->stack_bytes)
            uses[symbol.object->id] |= READS | WRITES;
    FOR_EACH (AsmLine, line, value->assembly->code->lines) {
        const Object *object =
            line.mnemonic && line.symbol >= 0 ? value->assembly->symbols.items[line.symbol].object : NULL;
        if (object)
            uses[object->id] |= use_by_assembly(&line);
    }
}

void find_sharing(Module *module, Arena *scratch) {
    uint8_t *by_main = NEW_ARRAY(scratch, uint8_t, module->objects.count);
    uint8_t *by_nmi = NEW_ARRAY(scratch, uint8_t, module->objects.count);
    FOR_EACH (Function *, function, module->functions)
        FOR_EACH (Block *, block, function->blocks)
            FOR_EACH_VALUE (value, block)
                note_uses(value, function->in_nmi ? by_nmi : by_main);
    FOR_EACH (Object *, object, module->objects) {
        if (object->kind != OBJECT_GLOBAL || !by_main[object->id])
            continue;
        if (by_nmi[object->id] & WRITES)
            object->sharing = SHARED_VOLATILE;
        else if (by_nmi[object->id] && by_main[object->id] & WRITES)
            object->sharing = MAX(object->sharing, SHARED_WATCHED);
    }
}
