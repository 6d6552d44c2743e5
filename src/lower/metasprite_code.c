/* Builds each group's routines, when the runtime first calls for one. runtime/metasprites.nsp and pool.nsp declare
 * their parameters. */
#include "ir/analysis.h"
#include "lower/metasprite_painter.h"
#include <string.h>

enum { LONGEST_CHAIN = 4 };

void build_dispatch(Builder *builder, Value *selector, int first, const BlockList *targets, Block *otherwise) {
    int tested = targets->count - !otherwise;
    Block *rest = otherwise ? otherwise : LAST(*targets);
    if (tested > LONGEST_CHAIN) {
        Block *table[CONSTANT_COUNT];
        for (int i = 0; i < CONSTANT_COUNT; i++)
            table[i] = i >= first && i < first + tested ? targets->items[i - first] : rest;
        build_switch(builder, selector, table);
        return;
    }
    for (int i = 0; i < tested; i++) {
        Block *next = new_block(builder);
        Value *matches = build_op(builder, OP_EQ, selector, build_const(builder, first + i), NULL);
        int left = targets->count - i;
        build_branch(builder, matches, targets->items[i], next, left == 1 ? CHANCE_USUAL : 100 / left + 1);
        builder->block = next;
    }
    build_jump(builder, rest);
}

void store_field(Painter *painter, int component, int field, Value *value) {
    Address address = runtime_address(painter->supply, "Oam", 0);
    address.offset += component * OAM_SLOT_BYTES + field;
    address.index = painter->slot;
    build_store(&painter->builder, address, value);
}

Function *begin_routine(Painter *painter, const char *job, Value **parameters, int count) {
    Arena *arena = painter->supply->arena;
    int number = (int)(painter->group - painter->drawing->groups.items) + 1;
    Function *function = ir_new_function(painter->supply->module, arena_format(arena, "%s%d", job, number));
    function->span = painter->span;
    function->is_runtime = true;
    function->param_count = count;
    Origin *origin = NEW(arena, Origin);
    *origin = (Origin){.span = painter->span, .routine = function->name};
    painter->builder = (Builder){function, function->blocks.items[0], NULL, origin};
    for (int i = 0; i < count; i++) {
        parameters[i] = build_value(&painter->builder, OP_PARAM, 0);
        parameters[i]->number = i;
    }
    return function;
}

/* Tiles and attributes */

/* One field of one component in each frame. Frames that lack the component repeat another's. */
static uint8_t *collect_column(const Painter *painter, int component, int field) {
    const Group *group = painter->group;
    const Frame *frames = painter->supply->program->assets->frames.items + group->first_frame;
    uint8_t *column = NEW_ARRAY(painter->supply->arena, uint8_t, group->frame_count);
    const Frame *largest = frames;
    while (largest->components.count < group->components)
        largest++;
    for (int i = 0; i < group->frame_count; i++) {
        Component found = (component < frames[i].components.count ? &frames[i] : largest)->components.items[component];
        column[i] = field == OAM_TILE ? found.tile : found.attributes;
    }
    return column;
}

static Value *load_column(Painter *painter, const uint8_t *column, Value *frame) {
    Group *group = painter->group;
    if (!memcmp(column, column + 1, group->frame_count - 1))
        return build_const(&painter->builder, column[0]);
    Object *table = NULL;
    FOR_EACH (Object *, made, group->tables)
        if (!memcmp(made->data, column, group->frame_count))
            table = made;
    if (!table) {
        const char *name =
            arena_format(painter->supply->arena, "%sTable%d", painter->builder.function->name, group->tables.count);
        table = ir_new_object(painter->supply->module, name, OBJECT_ROM, group->frame_count);
        table->data = column;
        PUSH(painter->supply->arena, group->tables, table);
    }
    return build_load(&painter->builder, (Address){.object = table, .offset = -group->first_frame, .index = frame});
}

/* Stores (the art's and `kept`) xor `toggled`. Components that always agree share one look-up. */
static void paint_field(Painter *painter, int field, Value *frame, Value *kept, Value *toggled) {
    Builder *builder = &painter->builder;
    int count = painter->group->components;
    const uint8_t *columns[OAM_SLOTS];
    bool painted[OAM_SLOTS] = {false};
    for (int k = 0; k < count; k++)
        columns[k] = collect_column(painter, k, field);
    for (int k = 0; k < count; k++) {
        if (painted[k])
            continue;
        Value *value = build_op(builder, OP_AND, load_column(painter, columns[k], frame), kept, NULL);
        value = build_op(builder, OP_XOR, value, toggled, NULL);
        for (int other = k; other < count; other++)
            if (!memcmp(columns[k], columns[other], painter->group->frame_count)) {
                store_field(painter, other, field, value);
                painted[other] = true;
            }
    }
}

/* The routines */

static void paint_tiles(Painter *painter, Value *frame) {
    paint_field(painter, OAM_TILE, frame, build_const(&painter->builder, UINT8_MAX), build_const(&painter->builder, 0));
}

static void build_tiles(Painter *painter, Value *const *parameters) {
    painter->slot = parameters[0];
    paint_tiles(painter, parameters[1]);
    build_return(&painter->builder, NULL);
}

static void build_attributes(Painter *painter, Value *const *parameters) {
    painter->slot = parameters[0];
    paint_field(painter, OAM_ATTRIBUTES, parameters[1], parameters[2], parameters[3]);
    build_return(&painter->builder, NULL);
}

static void build_stamp(Painter *painter, Value *const *parameters) {
    Builder *builder = &painter->builder;
    Value *shape = parameters[0], *frame = parameters[2], *style = parameters[3];
    Block *placed = new_block(builder), *clipped = new_block(builder);
    painter->slot = parameters[1];
    stamp_positions(painter, shape, parameters[4], parameters[5], placed, clipped);
    builder->block = clipped;
    build_return(builder, build_const(builder, false));
    builder->block = placed;
    paint_tiles(painter, frame);
    paint_field(painter, OAM_ATTRIBUTES, frame, build_const(builder, UINT8_MAX), style);
    build_return(builder, build_const(builder, true));
}

static const struct {
    const char *intrinsic;
    void (*build)(Painter *painter, Value *const *parameters);
} jobs[DRAW_JOBS] = {
    [DRAW_MOVE] = {"MoveGroup", build_move},
    [DRAW_TILES] = {"PaintGroupTiles", build_tiles},
    [DRAW_ATTRIBUTES] = {"PaintGroupAttributes", build_attributes},
    [DRAW_STAMP] = {"StampGroup", build_stamp},
};

static Function *group_routine(Supply *supply, int index, DrawJob job, const Routine *intrinsic) {
    Drawing *drawing = &supply->state->drawing;
    Group *group = &drawing->groups.items[index];
    if (group->routines[job])
        return group->routines[job];
    Painter painter = {.supply = supply, .drawing = drawing, .group = group, .span = intrinsic->span};
    Value *parameters[MOST_PARAMETERS];
    Function *function = begin_routine(&painter, intrinsic->name, parameters, intrinsic->parameters.count - 1);
    function->has_result = intrinsic->result != NULL;
    jobs[job].build(&painter, parameters);
    ir_analyze(function, supply->arena);
    return group->routines[job] = function;
}

static Value *call_by_group(Supply *supply, Builder *builder, DrawJob job, const Routine *intrinsic,
                            const Scalar *arguments) {
    Value *passed[MOST_PARAMETERS];
    for (int i = 1; i < intrinsic->parameters.count; i++)
        passed[i - 1] = arguments[i].low;
    BlockList calls = {0};
    for (int i = 0; i < supply->state->drawing.groups.count; i++)
        PUSH(supply->arena, calls, new_block(builder));
    build_dispatch(builder, arguments[0].low, 1, &calls, NULL);
    Block *join = new_block(builder);
    Value *result = ir_new_value(builder->function, OP_PHI, calls.count, builder->origin);
    for (int i = 0; i < calls.count; i++) {
        builder->block = calls.items[i];
        result->args[i] = build_call(builder, group_routine(supply, i, job, intrinsic), passed);
        build_jump(builder, join);
    }
    builder->block = join;
    if (intrinsic->result)
        ir_insert(join, NULL, result);
    return result;
}

bool build_drawing_call(Supply *supply, Builder *builder, const Routine *routine, const Scalar *arguments,
                        Scalar *result) {
    for (DrawJob job = 0; job < DRAW_JOBS; job++) {
        if (strcmp(routine->name, jobs[job].intrinsic) != 0)
            continue;
        Value *value = supply->state->drawing.groups.count ? call_by_group(supply, builder, job, routine, arguments)
                                                           : build_const(builder, false);
        if (routine->result)
            *result = (Scalar){value, NULL};
        return true;
    }
    return false;
}
