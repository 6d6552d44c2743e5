/* A whole random program: its globals, its routines, callees first, and a main block shaped like a game's. */
#include "generate.h"

#include "evaluate.h"
#include "generator.h"

static const int feature_chances[FEATURE_COUNT] = {
    [FEATURE_WORDS] = 50,        [FEATURE_SIGNED] = 40,      [FEATURE_MULTIPLY] = 35,   [FEATURE_BITS] = 60,
    [FEATURE_RECORDS] = 40,      [FEATURE_LARGE] = 25,       [FEATURE_MATRICES] = 20,   [FEATURE_ENUMS] = 25,
    [FEATURE_STRINGS] = 10,      [FEATURE_TABLES] = 35,      [FEATURE_REFERENCES] = 40, [FEATURE_NARROW] = 50,
    [FEATURE_LOOPS] = 75,        [FEATURE_CASE] = 35,        [FEATURE_JUMPS] = 50,      [FEATURE_IDIOMS] = 45,
    [FEATURE_INPUT] = 60,        [FEATURE_WAITS] = 12,       [FEATURE_ASM] = 8,         [FEATURE_UNIT] = 5,
    [FEATURE_VBLANK] = 14,       [FEATURE_ISOLATION] = 50,   [FEATURE_LEVELS] = 6,      [FEATURE_CROWDED] = 6,
    [FEATURE_SPRITES] = 6,       [FEATURE_METASPRITES] = 10, [FEATURE_COLLISION] = 8,   [FEATURE_MAP] = 3,
    [FEATURE_SMALL_VALUES] = 30, [FEATURE_NO_LOCALS] = 25,   [FEATURE_BACKGROUND] = 8,  [FEATURE_PADS] = 12,
};

enum { INPUT_PORT = 0x4019 };
enum { FREE_RAM = 1100, LARGE_LOCAL = 16, FRAME_COST = 1600, VBLANK_COST = 12 };

/* What the main block does first. */
typedef struct {
    Text creation;     /* of sprites and metasprites */
    PlaceList globals; /* those with no initial value */
} Setup;

static void declare_global(Generator *g, const Shape *shape, Setup *setup) {
    bool is_table = is_aggregate(shape) && (shape->size > g->free_ram || (g->has[FEATURE_TABLES] && chance(g, 30)));
    bool has_value = is_table || chance(g, shape->size > 64 ? 15 : 45);
    Place global = {fresh_name(g, is_table ? "C" : "G"), shape, .is_writable = !is_table, .is_plain = true};
    text_format(g->arena, &g->declarations, "%s %s: %s%s%s;\n", is_table ? "const" : "var", global.text, shape->name,
                has_value ? " = " : "", has_value ? constant(g, shape) : "");
    g->free_ram -= is_table ? 0 : shape->size;
    PUSH(g->arena, g->scope, global);
    if (!has_value)
        PUSH(g->arena, setup->globals, global);
}

/* Leaves the program so little RAM, or ROM, that the compiler must use every gap or back off. */
static void declare_ballast(Generator *g, Setup *setup) {
    bool is_rom = chance(g, 4);
    int extra = roll(g, 100, 450);
    int length = is_rom ? roll(g, 13000, 15500) : MIN(1270, g->free_ram + extra);
    Shape *shape = NEW(g->arena, Shape);
    *shape = (Shape){.kind = SHAPE_ARRAY, .name = "Ballast", .high = length - 1, .element = is_rom ? g->word : g->byte};
    shape->size = length * shape->element->size;
    text_format(g->arena, &g->declarations, "type Ballast = array[0..%d] of %s;\n", shape->high, shape->element->name);
    g->free_ram = is_rom ? 0 : length;
    declare_global(g, shape, setup);
    g->free_ram = 250;
}

static void declare_globals(Generator *g, Setup *setup) {
    text_format(g->arena, &g->declarations, "var Probe: byte absolute $4018;\nvar Input: byte absolute $%X;\n",
                g->has[FEATURE_SMALL_VALUES] ? SMALL_INPUT_PORT : INPUT_PORT);
    for (int i = 0; i < SHARED_COUNTERS; i++)
        text_format(g->arena, &g->declarations, "var I%d: byte;\n", i);
    FOR_EACH (const Shape *, shape, g->aggregates)
        for (int count = roll(g, shape_at == g->aggregates.count - 1, 2); count > 0; count--)
            declare_global(g, shape, setup);
    if (g->has[FEATURE_LEVELS] && g->aggregates.count) {
        g->level = PICK_ITEM(g, g->aggregates);
        int free_ram = g->free_ram;
        g->free_ram = 0;
        for (int count = roll(g, 3, 10); count > 0; count--)
            declare_global(g, g->level, setup);
        g->free_ram = free_ram;
    }
    if (g->free_ram > 0 && g->has[FEATURE_CROWDED])
        declare_ballast(g, setup);
    declare_global(g, g->byte, setup);
    /* Enough to overflow zero page, with the arrays. */
    for (int count = chance(g, 3) ? 60 : 0; count > 0; count--)
        declare_global(g, scalar_shape(g), setup);
    for (int count = roll(g, 1, 6); count > 0; count--)
        declare_global(g, scalar_shape(g), setup);
}

/* Gives the place values that the compiler cannot know, or constants that it can. */
static void fill_place(Generator *g, const char *place, const Shape *shape) {
    FOR_EACH (const Shape *, field, shape->fields)
        fill_place(g, FORMAT(g, "%s.%s", place, field_name(g, shape, field_at)), field);
    if (shape->element) {
        const char *counter = new_local(g, shape->index ? shape->index : narrow_shape(g, shape->low, shape->high)).text;
        line(g, "for %s := low(%s) to high(%s) do begin", counter, shape->name, shape->name);
        g->indent++;
        fill_place(g, FORMAT(g, "%s[%s]", place, counter), shape->element);
        g->indent--;
        line(g, "end;");
    } else if (is_full_integer(shape) && chance(g, 70)) {
        line(g, shape->size == 1 ? "%s := Input;" : "%s := (Input * 251);", place);
    } else if (shape->is_narrow && chance(g, 50)) {
        line(g, "%s := min(Input, %d);", place, MIN(shape->high, 255));
    } else if (!is_aggregate(shape)) {
        line(g, "%s := %s;", place, constant(g, shape));
    }
}

static Callee *begin_routine(Generator *g, const char *name, int statements, int cost_limit) {
    g->routine = NEW(g->arena, Callee);
    g->routine->name = name;
    g->routine->is_isolated = g->is_isolated;
    g->globals = g->locals = g->body = (Text){0};
    text_append(g->arena, &g->globals, "", 0);
    text_append(g->arena, &g->locals, "", 0);
    g->statements_left = statements;
    g->cost_limit = cost_limit;
    g->repeats = g->indent = 1;
    return g->routine;
}

static const Shape *small_shape(Generator *g, int aggregate_chance) {
    const Shape *shape =
        g->aggregates.count && !g->in_vblank && chance(g, aggregate_chance) ? PICK_ITEM(g, g->aggregates) : NULL;
    return shape && shape->size < g->free_ram / 2 ? shape : scalar_shape(g);
}

static const char *declare_parameter(Generator *g) {
    static const char *const keywords[] = {[PASS_VALUE] = "", [PASS_VAR] = "var ", [PASS_CONST] = "const "};
    Parameter parameter = {.passing = PASS_VALUE};
    if (g->level && !g->in_vblank && chance(g, 50)) {
        parameter = (Parameter){g->level, PASS_CONST};
    } else if (g->has[FEATURE_REFERENCES] && chance(g, 60)) {
        parameter.passing = chance(g, 75) ? PASS_VAR : PASS_CONST;
        parameter.shape =
            g->aggregates.count && chance(g, 40) ? PICK_ITEM(g, g->aggregates) : PICK_ITEM(g, g->scope).shape;
    } else {
        parameter.shape = g->handles.count && chance(g, 40) ? PICK_ITEM(g, g->handles) : small_shape(g, 8);
        g->free_ram -= parameter.shape->size;
        g->routine->cost += parameter.shape->size / 4;
        g->routine->is_unbounded |= is_aggregate(parameter.shape);
    }
    Place place = {fresh_name(g, "P"), parameter.shape, parameter.passing != PASS_CONST,
                   parameter.passing == PASS_VALUE};
    PUSH(g->arena, g->routine->parameters, parameter);
    PUSH(g->arena, g->scope, place);
    return FORMAT(g, "%s%s: %s", keywords[parameter.passing], place.text, parameter.shape->name);
}

static const char *declare_header(Generator *g) {
    Callee *routine = g->routine;
    Text parameters = {0};
    for (int i = 0, count = roll(g, 0, chance(g, 20) ? 7 : 3); i < count; i++)
        text_format(g->arena, &parameters, "%s%s", i ? "; " : "", declare_parameter(g));
    const char *signature = parameters.count ? FORMAT(g, "%s(%s)", routine->name, parameters.items) : routine->name;
    if (chance(g, 50))
        return FORMAT(g, "procedure %s;\n", signature);
    routine->result = chance(g, 25) ? g->boolean : scalar_shape(g);
    return FORMAT(g, "function %s: %s;\n", signature, routine->result->name);
}

static void declare_initialised_local(Generator *g, const Shape *shape) {
    Place local = {fresh_name(g, "L"), shape, .is_writable = true, .is_plain = true};
    bool has_value = !is_aggregate(local.shape) || chance(g, 40);
    text_format(g->arena, &g->locals, "  var %s: %s%s%s;\n", local.text, local.shape->name, has_value ? " = " : "",
                has_value ? constant(g, local.shape) : "");
    g->free_ram -= local.shape->size;
    g->routine->cost += local.shape->size / 4;
    g->routine->is_unbounded |= is_aggregate(local.shape);
    PUSH(g->arena, g->scope, local);
}

/* A routine that nothing calls would test nothing. */
static void call_the_rest(Generator *g) {
    g->cost_limit += FRAME_COST;
    for (int i = g->callees.count * (g->level ? 6 : 1) - 1; i >= 0; i--) {
        Callee *callee = g->callees.items[i % g->callees.count];
        const char *call = callee->is_called && chance(g, g->level ? 20 : 75) ? NULL : call_of(g, callee, 2);
        if (call && callee->result && callee->result->kind < SHAPE_STRING)
            line(g, callee->result->size == 1 ? "Probe := byte(%s);" : "Probe := hi(%s * 257);", call);
        else if (call)
            line(g, "%s;", call);
    }
}

static void write_statements(Generator *g) {
    while (g->statements_left > 0)
        statement(g);
}

static void end_routine(Generator *g, const char *header, Text *routines) {
    text_format(g->arena, routines, "%s%s%sbegin\n%send;\n", g->globals.items, header, g->locals.items,
                g->body.count ? g->body.items : "");
}

static const char *write_routine(Generator *g, int statements, Text *routines) {
    int scope = g->scope.count;
    Callee *routine = begin_routine(g, fresh_name(g, "F"), statements,
                                    g->in_vblank    ? VBLANK_COST / 2
                                    : chance(g, 50) ? 60
                                                    : FRAME_COST / 2);
    const char *header = declare_header(g);
    if (chance(g, 20))
        declare_initialised_local(g, small_shape(g, 50));
    for (int count = g->has[FEATURE_CROWDED] ? roll(g, 0, 4) : 0; count > 0; count--) {
        const Shape *shape = small_shape(g, 100);
        if (shape->size >= LARGE_LOCAL)
            declare_initialised_local(g, shape);
    }
    bool sets_result_first = routine->result && chance(g, 40);
    if (sets_result_first) {
        line(g, "Result := %s;", value_of(g, routine->result, 1));
        PUSH(g->arena, g->scope, (Place){"Result", routine->result, .is_writable = true});
    }
    write_statements(g);
    if (routine->result && !sets_result_first)
        line(g, "%s := %s;", routine->name, value_of(g, routine->result, 2));
    end_routine(g, header, routines);
    g->scope.count = scope;
    PUSH(g->arena, g->callees, routine);
    return header;
}

static void write_callback(Generator *g, const char *name, int statements, Text *routines) {
    int scope = g->scope.count;
    begin_routine(g, name, statements, g->in_vblank ? VBLANK_COST : FRAME_COST);
    write_statements(g);
    if (!g->in_vblank)
        call_the_rest(g);
    end_routine(g, FORMAT(g, "procedure %s;\n", name), routines);
    g->scope.count = scope;
}

/* Routines that both threads may call, and a callback with globals of its own. They may read the program's integers. */
static void write_isolated_code(Generator *g, Text *routines) {
    PlaceList scope = g->scope;
    bool has_input = g->has[FEATURE_INPUT];
    g->scope = (PlaceList){0};
    FOR_EACH (Place, global, scope)
        if (is_full_integer(global.shape) ||
            (!global.is_writable && global.shape->kind == SHAPE_ARRAY && is_full_integer(global.shape->element)))
            PUSH(g->arena, g->scope, (Place){.text = global.text, .shape = global.shape});
    g->has[FEATURE_INPUT] = false;
    g->is_isolated = true;
    for (int count = roll(g, 0, 2); count > 0; count--)
        write_routine(g, roll(g, 0, 2), routines);
    for (int count = roll(g, 1, 3); count > 0; count--) {
        Place own = {fresh_name(g, "V"), integer_shape(g), .is_writable = true, .is_plain = true};
        text_format(g->arena, routines, "var %s: %s = %s;\n", own.text, own.shape->name, constant(g, own.shape));
        PUSH(g->arena, g->scope, own);
    }
    write_callback(g, ISOLATED_CALLBACK, roll(g, 1, 4), routines);
    g->is_isolated = false;
    g->has[FEATURE_INPUT] = has_input;
    g->scope = scope;
}

static void write_main(Generator *g, const Setup *setup, bool has_update, int statements) {
    g->is_main = true;
    g->may_wait = false;
    begin_routine(g, "Main", chance(g, 25) ? roll(g, 1, 4) : 0, FRAME_COST);
    g->body = setup->creation;
    FOR_EACH (Place, global, setup->globals)
        if (!is_aggregate(global.shape) || chance(g, 60))
            fill_place(g, global.text, global.shape);
    write_statements(g);
    line(g, "nes.set_background_color($0F);");
    if (has_update)
        line(g, "nes.on_update(Update);");
    if (g->has[FEATURE_VBLANK])
        line(g, "nes.on_vblank(%s);", g->has[FEATURE_ISOLATION] ? ISOLATED_CALLBACK : "Blank");
    line(g, "nes.run;");
    if (has_update)
        return;
    bool loops = chance(g, 60);
    if (loops)
        line(g, "while true do begin");
    g->indent += loops;
    g->may_wait = true;
    g->statements_left = statements;
    if (g->has[FEATURE_VBLANK])
        line(g, "nes.wait_frame;");
    write_statements(g);
    call_the_rest(g);
    line(g, "nes.wait_frame;");
    g->indent -= loops;
    if (loops)
        line(g, "end;");
}

const char *generate_program(Arena *arena, uint64_t seed) {
    Generator generator = {.arena = arena, .dice = {seed * 0x2545F4914F6CDD1DU}, .free_ram = FREE_RAM}, *g = &generator;
    for (int i = 0; i < FEATURE_COUNT; i++)
        g->has[i] = chance(g, feature_chances[i]);
    g->has[FEATURE_BACKGROUND] &= !g->has[FEATURE_VBLANK];
    int size = chance(g, 3) ? 24 : chance(g, 25) ? 8 : 4; /* statements in a routine */
    Setup setup = {0};
    text_append(arena, &g->directives, "", 0);
    declare_types(g);
    declare_globals(g, &setup);
    g->indent = 1;
    declare_handles(g);
    setup.creation = g->body;

    Text headers = {0}, routines = {0}, text = {0};
    text_append(arena, &headers, "", 0);
    text_append(arena, &routines, "", 0);
    g->may_wait = true;
    for (int count = chance(g, 4) ? roll(g, 6, 16) : roll(g, 0, 2 + size / 4); count > 0; count--)
        text_format(arena, &headers, "%s", write_routine(g, roll(g, 0, size), &routines));
    if (g->has[FEATURE_UNIT]) {
        text_format(arena, &text,
                    "unit Parts;\ninterface\n%s%simplementation\n%send.\nprogram Random;\n%suses Parts;\n",
                    g->declarations.items, headers.items, routines.items, g->directives.items);
        routines.count = 0;
    } else {
        text_format(arena, &text, "program Random;\n%s%s", g->directives.items, g->declarations.items);
    }
    g->in_vblank = true;
    g->may_wait = false;
    if (g->has[FEATURE_VBLANK] && g->has[FEATURE_ISOLATION])
        write_isolated_code(g, &routines);
    else if (g->has[FEATURE_VBLANK])
        write_callback(g, "Blank", roll(g, 1, 3), &routines);
    g->in_vblank = false;
    g->may_wait = true;
    bool has_update = chance(g, 80);
    int statements = roll(g, 2, size * 2);
    if (has_update)
        write_callback(g, "Update", statements, &routines);
    write_main(g, &setup, has_update, statements);
    text_format(arena, &text, "%.*s%sbegin\n%send.\n", routines.count, routines.items, g->globals.items, g->body.items);
    return text.items;
}
