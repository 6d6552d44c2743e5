/* Builds each group's routines, when the runtime first calls for one. runtime/metasprites.nsp and pool.nsp declare
 * their parameters. */
#include "ir/analysis.h"
#include "lower/supply_state.h"
#include <string.h>

enum { OAM_Y, OAM_TILE, OAM_ATTRIBUTES, OAM_X };
enum { LAST_SPRITE_X = 248, SCREEN_HEIGHT = 240, LONGEST_CHAIN = 4, MOST_PARAMETERS = 6 };
enum { FEWEST_WORTH_SKIPPING = 6, CHANCE_STILL = 35 };

typedef struct {
    Supply *supply;
    const Drawing *drawing;
    Group *group;
    Builder builder;
    Value *slot; /* the offset in OAM of the first component */
} Painter;

/* The raw OAM positions of a shape's components on one axis. */
typedef struct {
    int field, count;
    int offsets[OAM_SLOTS];
    int lowest, highest; /* the anchors for which none is clipped */
} Axis;

static Block *new_block(const Builder *builder) { return ir_new_block(builder->function); }

/* Goes to targets[selector - first], or to `otherwise`. With no `otherwise`, the selector is always in range. */
static void dispatch(Builder *builder, Value *selector, int first, const BlockList *targets, Block *otherwise) {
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

static void store_field(Painter *painter, int component, int field, Value *value) {
    Address address = runtime_address(painter->supply, "Oam", 0);
    address.offset += component * OAM_SLOT_BYTES + field;
    address.index = painter->slot;
    build_store(&painter->builder, address, value);
}

static Value *load_element(Painter *painter, const char *name, Value *index) {
    Address address = runtime_address(painter->supply, name, 0);
    address.index = index;
    return build_load(&painter->builder, address);
}

/* Positions */

static Axis find_axis(const Painter *painter, int shape, int field) {
    const Assets *assets = painter->supply->program->assets;
    const Drawing *drawing = painter->drawing;
    const Frame *frame = &assets->frames.items[painter->group->layouts.items[shape / drawing->flip_count]];
    int flips = shape % drawing->flip_count;
    bool across = field == OAM_X;
    bool flipped = across ? drawing->flips_x && flips & 1 : flips >> drawing->flips_x;
    int last = across ? LAST_SPRITE_X : SCREEN_HEIGHT - 1 - assets->sprite_height;
    Axis axis = {.field = field, .highest = UINT8_MAX};
    FOR_EACH (Component, component, frame->components) {
        int offset = across ? component.x : component.y;
        if (flipped)
            offset = flip_offset(offset, across ? SPRITE_WIDTH : assets->sprite_height);
        /* A sprite shows one line below its Y. */
        offset -= !across;
        axis.offsets[axis.count++] = offset;
        axis.lowest = MAX(axis.lowest, -offset);
        axis.highest = MIN(axis.highest, last - offset);
    }
    return axis;
}

/* Leaves for `clipped` unless the anchor is in range, and gives its distance from the lowest that is. */
static Value *test_axis(Builder *builder, const Axis *axis, Value *anchor, Block *clipped) {
    Value *distance = build_sub(builder, anchor, build_const(builder, axis->lowest));
    Block *inside = new_block(builder);
    Value *fits = build_ge(builder, build_const(builder, axis->highest - axis->lowest), distance);
    build_branch(builder, fits, inside, clipped, CHANCE_USUAL);
    builder->block = inside;
    return distance;
}

/* From the least offset up, so that each position is a small step from the one before. */
static void store_axis(Painter *painter, const Axis *axis, Value *distance) {
    Builder *builder = &painter->builder;
    Value *position = distance;
    int reached = -axis->lowest;
    for (int offset = reached, stored = 0; stored < axis->count; offset++)
        for (int k = 0; k < axis->count; k++)
            if (axis->offsets[k] == offset) {
                position = build_add(builder, position, build_const(builder, offset - reached));
                reached = offset;
                store_field(painter, k, axis->field, position);
                stored++;
            }
}

static int shape_count(const Painter *painter) { return painter->group->layouts.count * painter->drawing->flip_count; }

static bool can_fit(const Axis *axis) { return axis->lowest <= axis->highest; }

static BlockList dispatch_on_shape(Painter *painter, Value *shape, Block *otherwise) {
    BlockList starts = {0};
    for (int i = 0; i < shape_count(painter); i++)
        PUSH(painter->supply->arena, starts, new_block(&painter->builder));
    dispatch(&painter->builder, shape, FIRST_SHAPE, &starts, otherwise);
    return starts;
}

/* For each shape, the first that has the same positions in Y, whose code for them it shares. */
static int *find_vertical_twins(const Painter *painter) {
    Arena *arena = painter->supply->arena;
    int *twins = NEW_ARRAY(arena, int, shape_count(painter));
    Axis *axes = NEW_ARRAY(arena, Axis, shape_count(painter));
    for (int i = 0; i < shape_count(painter); i++) {
        axes[i] = find_axis(painter, i, OAM_Y);
        while (memcmp(&axes[twins[i]], &axes[i], sizeof(Axis)) != 0)
            twins[i]++;
    }
    return twins;
}

/* Moving an instance */

typedef struct {
    Value *instance, *x, *y;
    Block *placed, *clipped;
    const int *twins;
    BlockList vertical_moves; /* by shape */
} Move;

static void store_anchor(Painter *painter, const Move *move, int field) {
    Address address = runtime_address(painter->supply, field == OAM_X ? "AnchorX" : "AnchorY", 0);
    address.index = move->instance;
    build_store(&painter->builder, address, field == OAM_X ? move->x : move->y);
}

/* Skipping an axis that has not changed saves little for a few components, less than the test costs. */
static bool skips_still_axes(const Painter *painter) { return painter->group->components >= FEWEST_WORTH_SKIPPING; }

static void branch_on_change(Painter *painter, const Move *move, int field, Block *changed, Block *same) {
    if (!skips_still_axes(painter)) {
        build_jump(&painter->builder, changed);
        return;
    }
    Value *anchor = load_element(painter, field == OAM_X ? "AnchorX" : "AnchorY", move->instance);
    Value *is_same = build_op(&painter->builder, OP_EQ, field == OAM_X ? move->x : move->y, anchor, NULL);
    store_anchor(painter, move, field);
    build_branch(&painter->builder, is_same, same, changed, CHANCE_STILL);
}

static void move_across(Painter *painter, const Move *move) {
    Builder *builder = &painter->builder;
    BlockList starts = dispatch_on_shape(painter, load_element(painter, "Shapes", move->instance), move->clipped);
    FOR_EACH (Block *, start, starts) {
        Axis axis = find_axis(painter, start_at, OAM_X);
        builder->block = start;
        if (!can_fit(&axis)) {
            build_jump(builder, move->clipped);
            continue;
        }
        store_axis(painter, &axis, test_axis(builder, &axis, move->x, move->clipped));
        branch_on_change(painter, move, OAM_Y, move->vertical_moves.items[start_at], move->placed);
    }
}

static void move_only_down(Painter *painter, const Move *move) {
    Builder *builder = &painter->builder;
    Block *changed = new_block(builder), *first = move->vertical_moves.items[0];
    branch_on_change(painter, move, OAM_Y, changed, move->placed);
    builder->block = changed;
    Value *shape = load_element(painter, "Shapes", move->instance);
    bool all_agree = true;
    FOR_EACH (Block *, target, move->vertical_moves)
        all_agree &= target == first;
    if (!all_agree) {
        dispatch(builder, shape, FIRST_SHAPE, &move->vertical_moves, move->clipped);
        return;
    }
    Value *number = build_sub(builder, shape, build_const(builder, FIRST_SHAPE));
    Value *has_no_code = build_ge(builder, number, build_const(builder, shape_count(painter)));
    build_branch(builder, has_no_code, move->clipped, first, CHANCE_RARE);
}

static void move_down(Painter *painter, const Move *move, int shape) {
    Builder *builder = &painter->builder;
    Axis axis = find_axis(painter, shape, OAM_Y);
    builder->block = move->vertical_moves.items[shape];
    if (can_fit(&axis))
        store_axis(painter, &axis, test_axis(builder, &axis, move->y, move->clipped));
    build_jump(builder, can_fit(&axis) ? move->placed : move->clipped);
}

/* An instance whose shape has code is wholly on screen, so an axis that has not changed can be left alone. */
static void build_move(Painter *painter, Value *const *parameters) {
    Builder *builder = &painter->builder;
    Move move = {.instance = parameters[0], .x = parameters[1], .y = parameters[2]};
    move.placed = new_block(builder);
    move.clipped = new_block(builder);
    move.twins = find_vertical_twins(painter);
    for (int i = 0; i < shape_count(painter); i++) {
        Block *block = move.twins[i] == i ? new_block(builder) : move.vertical_moves.items[move.twins[i]];
        PUSH(painter->supply->arena, move.vertical_moves, block);
    }
    painter->slot = load_element(painter, "FirstSlot", move.instance);
    Block *across = new_block(builder), *not_across = new_block(builder);
    if (!skips_still_axes(painter)) {
        store_anchor(painter, &move, OAM_X);
        store_anchor(painter, &move, OAM_Y);
    }
    branch_on_change(painter, &move, OAM_X, across, not_across);
    builder->block = across;
    move_across(painter, &move);
    builder->block = not_across;
    move_only_down(painter, &move);
    for (int i = 0; i < shape_count(painter); i++)
        if (move.twins[i] == i)
            move_down(painter, &move, i);
    builder->block = move.clipped;
    if (skips_still_axes(painter))
        store_anchor(painter, &move, OAM_Y);
    runtime_call(painter->supply, builder, "PlaceSlowly", &(Scalar){move.instance, NULL});
    build_jump(builder, move.placed);
    builder->block = move.placed;
    build_return(builder, NULL);
}

/* Writes the positions and goes on to `placed`, or writes none and goes to `clipped`. */
static void stamp_positions(Painter *painter, Value *shape, Value *x, Value *y, Block *placed, Block *clipped) {
    Builder *builder = &painter->builder;
    BlockList starts = dispatch_on_shape(painter, shape, clipped);
    FOR_EACH (Block *, start, starts) {
        Axis across = find_axis(painter, start_at, OAM_X), down = find_axis(painter, start_at, OAM_Y);
        builder->block = start;
        if (!can_fit(&across) || !can_fit(&down)) {
            build_jump(builder, clipped);
            continue;
        }
        Value *below_top = test_axis(builder, &down, y, clipped);
        store_axis(painter, &across, test_axis(builder, &across, x, clipped));
        store_axis(painter, &down, below_top);
        build_jump(builder, placed);
    }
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
    Function *function =
        ir_new_function(supply->module, arena_format(supply->arena, "%s%d", intrinsic->name, index + 1));
    function->span = intrinsic->span;
    function->is_runtime = true;
    function->param_count = intrinsic->parameters.count - 1;
    function->has_result = intrinsic->result != NULL;
    Origin *origin = NEW(supply->arena, Origin);
    *origin = (Origin){.span = intrinsic->span, .routine = function->name};
    Painter painter = {supply, drawing, group, {function, function->blocks.items[0], NULL, origin}, NULL};
    Value *parameters[MOST_PARAMETERS];
    for (int i = 0; i < function->param_count; i++) {
        parameters[i] = build_value(&painter.builder, OP_PARAM, 0);
        parameters[i]->number = i;
    }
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
    dispatch(builder, arguments[0].low, 1, &calls, NULL);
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
