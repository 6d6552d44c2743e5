/* Random statements, other than loops. */
#include <string.h>

#include "generator.h"

void line(Generator *g, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format(g->arena, &g->body, "%*s%s\n", g->indent * 2, "", arena_vformat(g->arena, format, arguments));
    va_end(arguments);
}

Place new_local(Generator *g, const Shape *shape) {
    const char *name = fresh_name(g, "L");
    bool is_global = g->is_main || (g->has[FEATURE_NO_LOCALS] && !g->in_vblank && shape->kind != SHAPE_STRING);
    text_format(g->arena, is_global ? &g->globals : &g->locals, "%svar %s: %s;\n", is_global ? "" : "  ", name,
                shape->name);
    g->free_ram -= shape->size;
    return (Place){name, shape, .is_writable = true, .is_plain = true};
}

void block(Generator *g, int most) {
    int scope = g->scope.count;
    g->indent++;
    int count = roll(g, 1, most);
    do
        statement(g);
    while (--count > 0 && g->statements_left > 0);
    g->indent--;
    g->scope.count = scope;
}

static int some_depth(Generator *g) {
    static const int depths[] = {0, 1, 1, 1, 2, 2, 3};
    return PICK(g, depths);
}

static bool is_scalar(const Shape *shape) { return !is_aggregate(shape); }
static bool is_record(const Shape *shape) { return shape->kind == SHAPE_RECORD; }
static bool is_bounded(const Shape *shape) { return shape->is_narrow || shape->kind == SHAPE_ENUM; }
static bool is_ordinal(const Shape *shape) { return is_bounded(shape) || is_full_integer(shape); }

static bool assignment(Generator *g) {
    bool is_copy = !g->in_vblank && g->repeats < 20 && chance(g, 8);
    Place target;
    if (!find_place(g, (Wanted){.accepts = is_copy ? is_aggregate : is_scalar, .is_writable = true}, 2, &target))
        return false;
    g->routine->cost += target.shape->size / 4 * g->repeats;
    g->routine->is_unbounded |= is_copy;
    const char *value = value_of(g, target.shape, some_depth(g));
    if (is_full_integer(target.shape) && chance(g, 30)) {
        static const char *const operators[] = {"+", "+", "-", "xor", "or", "and"};
        value = FORMAT(g, "(%s %s %s)", target.text, operators[roll(g, 0, g->has[FEATURE_BITS] ? 5 : 2)], value);
    }
    line(g, "%s := %s;", target.text, value);
    return true;
}

static bool increment(Generator *g) {
    Place target;
    if (!find_place(g, (Wanted){.accepts = is_full_integer, .is_writable = true}, 2, &target))
        return false;
    const char *name = chance(g, 60) ? "inc" : "dec";
    if (chance(g, 50))
        line(g, "%s(%s);", name, target.text);
    else
        line(g, "%s(%s, %s);", name, target.text, value_of(g, target.shape, some_depth(g)));
    return true;
}

/* The ways in which games step a cursor, a timer or a state, whose range the optimiser may infer. */
static bool bounded_step(Generator *g) {
    Place place;
    if (!find_place(g, (Wanted){.accepts = is_bounded, .is_writable = true}, 0, &place))
        return false;
    const Shape *shape = place.shape;
    const char *it = place.text, *low = spell(g, shape, shape->low), *high = spell(g, shape, shape->high);
    int form = roll(g, 0, shape->is_narrow && place.is_plain && shape->high < 250 ? 6 : 3);
    if (strchr(it, '('))
        return false;
    switch (form) {
    case 0: line(g, "if %s = %s then %s := %s else inc(%s);", it, high, it, low, it); break;
    case 1: line(g, "if %s > %s then dec(%s);", it, low, it); break;
    case 2: line(g, "if %s < %s then %s := succ(%s);", it, high, it, it); break;
    case 3: line(g, "if %s <> %s then %s := pred(%s) else %s := %s;", it, low, it, it, it, high); break;
    case 4: line(g, "inc(%s, %d); if %s > %s then %s := %s;", it, roll(g, 1, 5), it, high, it, low); break;
    case 5: line(g, "dec(%s); if %s = 255 then %s := %s;", it, it, it, high); break;
    default: line(g, "%s := (%s + %d) mod %d;", it, it, roll(g, 1, 5), shape->high + 1); break;
    }
    return true;
}

static bool probe(Generator *g) {
    if (g->is_isolated)
        return false;
    if (g->has[FEATURE_WORDS] && chance(g, 30))
        line(g, "Probe := hi(%s);", integer_expression(g, 2, some_depth(g)));
    else
        line(g, "Probe := %s;", integer_expression(g, 1, some_depth(g)));
    return true;
}

static bool temporary(Generator *g) {
    Place local = new_local(g, g->handles.count && chance(g, 25) ? PICK_ITEM(g, g->handles) : scalar_shape(g));
    if (chance(g, 25)) {
        line(g, "if %s then begin", condition(g, 1));
        line(g, "  %s := %s;", local.text, value_of(g, local.shape, roll(g, -2, 1)));
        line(g, "end else begin");
        line(g, "  %s := %s;", local.text, value_of(g, local.shape, roll(g, -2, 1)));
        line(g, "end;");
    } else {
        line(g, "%s := %s;", local.text, value_of(g, local.shape, some_depth(g)));
    }
    PUSH(g->arena, g->scope, local);
    return true;
}

static bool call(Generator *g) {
    if (!g->callees.count)
        return false;
    Callee *callee = PICK_ITEM(g, g->callees);
    const char *text = !callee->result || chance(g, 25) ? call_of(g, callee, 2) : NULL;
    if (text)
        line(g, "%s;", text);
    return text != NULL;
}

static bool branch(Generator *g) {
    line(g, "if %s then begin", condition(g, some_depth(g)));
    block(g, 3);
    while (g->statements_left > 0 && chance(g, 15)) {
        line(g, "end else if %s then begin", condition(g, 1));
        block(g, 2);
    }
    if (chance(g, 40)) {
        line(g, "end else begin");
        block(g, 2);
    }
    line(g, "end;");
    return true;
}

/* A test that puts a value in a range, which the code under it relies on. */
static bool guard(Generator *g) {
    Place local = new_local(g, integer_shape(g));
    int low = chance(g, 70) ? 0 : edgy_number(g, MAX(local.shape->low, -100), 60);
    int high = low + (chance(g, 60) ? g->actor_count - 1 : roll(g, 0, 60));
    line(g, "%s := %s;", local.text, integer_expression(g, local.shape->size, 1));
    if (low == local.shape->low)
        line(g, "if (%s < %d) then begin", local.text, high + 1);
    else
        line(g,
             chance(g, 70) ? "if ((%s >= %d) and (%s <= %d)) then begin"
                           : "if (not ((%s < %d) or (%s > %d))) then begin",
             local.text, low, local.text, high);
    Shape *known = arena_copy(g->arena, narrow_shape(g, low, high), sizeof *known);
    known->size = local.shape->size;
    PUSH(g->arena, g->scope, (Place){.text = local.text, .shape = known});
    block(g, 3);
    g->scope.count--;
    line(g, "end;");
    return true;
}

static bool selection(Generator *g) {
    Place selector;
    if (!find_place(g, (Wanted){.accepts = is_ordinal}, 1, &selector))
        return false;
    const Shape *shape = selector.shape;
    int label = shape->low, stride = 1 + (shape->high - shape->low) / (chance(g, 50) ? 6 : 1000);
    if (is_full_integer(shape) && chance(g, 60)) {
        selector.text = FORMAT(g, "(%s and %d)", selector.text, chance(g, 50) ? 7 : 15);
        label = 0;
        stride = 1;
    }
    line(g, "case %s of", selector.text);
    g->indent++;
    for (int arms = roll(g, 1, 9); arms > 0 && label <= shape->high; arms--) {
        const char *labels = spell(g, shape, label);
        int next = label + roll(g, 1, stride + 1);
        if (next <= shape->high && chance(g, 25)) {
            const char *separator = chance(g, 50) ? ".." : ", ";
            labels = FORMAT(g, "%s%s%s", labels, separator, spell(g, shape, label = next));
        }
        line(g, "%s: begin", labels);
        block(g, 1);
        line(g, "end;");
        label += roll(g, 1, stride + (stride > 1 || arms % 4 == 0));
    }
    g->indent--;
    if (chance(g, 50)) {
        line(g, "else");
        block(g, 2);
    }
    line(g, "end;");
    return true;
}

static bool with(Generator *g) {
    Place record;
    if (!find_place(g, (Wanted){.accepts = is_record}, 2, &record))
        return false;
    int scope = g->scope.count;
    const char *first = field_name(g, record.shape, 0);
    FOR_EACH (Place, name, g->scope)
        if (!strcmp(name.text, first))
            return false;
    line(g, "with %s do begin", record.text);
    FOR_EACH (const Shape *, field, record.shape->fields)
        PUSH(g->arena, g->scope,
             (Place){field_name(g, record.shape, field_at), field, .is_writable = record.is_writable});
    block(g, 4);
    g->scope.count = scope;
    line(g, "end;");
    return true;
}

static bool jump(Generator *g) {
    const char *how = chance(g, 55) ? "break" : "continue";
    if (!g->may_break || chance(g, 20)) {
        if (g->is_main)
            return false;
        how = g->routine->result ? FORMAT(g, "exit(%s)", value_of(g, g->routine->result, 1)) : "exit";
    }
    line(g, "if %s then begin", condition(g, 1));
    if (chance(g, 30))
        block(g, 1);
    line(g, "  %s;", how);
    line(g, "end;");
    return true;
}

static bool wait_frame(Generator *g) {
    if (!g->may_wait)
        return false;
    g->routine->is_unbounded = g->routine->waits = true;
    line(g, "nes.wait_frame;");
    return true;
}

typedef struct {
    bool (*write)(Generator *g);
    int weight;
    Feature needs; /* FEATURE_COUNT for none */
    bool nests;
} Form;

static const Form forms[] = {
    {assignment, 24, FEATURE_COUNT, false},    {increment, 8, FEATURE_COUNT, false},
    {bounded_step, 6, FEATURE_COUNT, false},   {probe, 7, FEATURE_COUNT, false},
    {temporary, 8, FEATURE_COUNT, false},      {call, 14, FEATURE_COUNT, false},
    {branch, 14, FEATURE_COUNT, true},         {guard, 3, FEATURE_NARROW, true},
    {selection, 6, FEATURE_CASE, true},        {with, 5, FEATURE_RECORDS, true},
    {jump, 8, FEATURE_JUMPS, false},           {wait_frame, 3, FEATURE_WAITS, false},
    {loop_statement, 16, FEATURE_LOOPS, true}, {idiom_statement, 14, FEATURE_IDIOMS, true},
    {asm_statement, 6, FEATURE_ASM, false},    {builtin_statement, 200, FEATURE_COUNT, false},
};

void statement(Generator *g) {
    enum { HEAVIEST = 200, DEEPEST = 6 };
    g->statements_left--;
    g->routine->cost += g->repeats;
    for (;;) {
        Form form = PICK(g, forms);
        bool is_allowed = (form.needs == FEATURE_COUNT || g->has[form.needs]) &&
                          (!form.nests || (g->statements_left > 0 && g->indent < DEEPEST));
        if (is_allowed && roll(g, 1, HEAVIEST) <= form.weight && form.write(g))
            return;
    }
}
