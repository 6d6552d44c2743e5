/* Random `asm` blocks. Each sets a register or flag before reading it. */
#include "generator.h"

static bool is_byte_table(const Shape *shape) {
    return shape->kind == SHAPE_ARRAY && shape->low == 0 && is_full_integer(shape->element) &&
           shape->element->size == 1;
}

static void call_from_assembly(Generator *g) {
    Callee *callee = g->callees.count ? PICK_ITEM(g, g->callees) : NULL;
    if (callee && !callee->parameters.count && !callee->result && call_of(g, callee, 0))
        line(g, "  jsr %s", callee->name);
}

bool asm_statement(Generator *g) {
    static const char *const combiners[] = {"adc", "sbc", "eor", "and", "ora"};
    static const char *const modifiers[] = {"inc", "dec", "asl", "lsr", "rol", "ror"};
    Wanted variable = {.shape = g->byte, .is_writable = true, .is_plain = true};
    Place source, target, table;
    if (g->in_vblank || !find_place(g, variable, 0, &source) || !find_place(g, variable, 0, &target))
        return false;
    g->routine->is_unbounded = true;
    line(g, "asm");
    if (chance(g, 30))
        call_from_assembly(g);
    line(g, "  %s", chance(g, 50) ? "clc" : "sec");
    line(g, "  lda %s", source.text);
    const char *combiner = PICK(g, combiners);
    line(g, "  %s #%d", combiner, roll(g, 0, 255));
    if (chance(g, 40) &&
        find_place(g, (Wanted){.accepts = is_byte_table, .is_writable = true, .is_plain = true}, 0, &table)) {
        char index = chance(g, 50) ? 'x' : 'y';
        const char *label = fresh_name(g, "again");
        line(g, "  ld%c #%d", index, roll(g, 1, MIN(table.shape->high, 8)));
        line(g, "  %s: %s %s,%c", label, chance(g, 50) ? "sta" : "adc", table.text, index);
        line(g, "  de%c", index);
        line(g, "  bne %s", label);
    }
    line(g, "  sta %s", chance(g, 30) ? "Probe" : target.text);
    if (chance(g, 40))
        line(g, "  %s %s", PICK(g, modifiers), target.text);
    if (chance(g, 50))
        line(g, "  ldx #%d\n%*s  ldy %s", roll(g, 0, 255), g->indent * 2, "", source.text);
    line(g, "end;");
    return true;
}
