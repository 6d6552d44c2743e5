/* The code that writes a shape's positions: with one test for each axis while the shape is wholly on screen, and one
 * for each of its rows and columns at the edges. */
#include "ir/analysis.h"
#include "lower/metasprite_painter.h"
#include <string.h>

enum { LAST_SPRITE_X = 248, SCREEN_HEIGHT = 240, HIDDEN_Y = 0xFF, CLIPPED_SHAPE = 0x80 };
enum { FEWEST_WORTH_SKIPPING = 6, CHANCE_STILL = 35, CHANCE_ON_SCREEN = 75 };

/* The raw OAM positions of a shape's components on one axis. */
typedef struct {
    int field, count;
    int offsets[OAM_SLOTS];
    int last;            /* the largest that is on screen */
    int lowest, highest; /* the anchors for which none is clipped */
} Axis;

static Value *load_element(Painter *painter, const char *name, Value *index) {
    Address address = runtime_address(painter->supply, name, 0);
    address.index = index;
    return build_load(&painter->builder, address);
}

static void store_element(Painter *painter, const char *name, Value *index, Value *value) {
    Address address = runtime_address(painter->supply, name, 0);
    address.index = index;
    build_store(&painter->builder, address, value);
}

static Axis find_axis(const Painter *painter, int shape, int field) {
    const Assets *assets = painter->supply->program->assets;
    const Drawing *drawing = painter->drawing;
    const Frame *frame = &assets->frames.items[painter->group->layouts.items[shape / drawing->flip_count]];
    int flips = shape % drawing->flip_count;
    bool across = field == OAM_X;
    bool flipped = across ? drawing->flips_x && flips & 1 : flips >> drawing->flips_x;
    int last = across ? LAST_SPRITE_X : SCREEN_HEIGHT - 1 - assets->sprite_height;
    Axis axis = {.field = field, .last = last, .highest = UINT8_MAX};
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

static BlockList dispatch_on_shape(Painter *painter, Value *shape, int count, Block *otherwise) {
    BlockList starts = {0};
    for (int i = 0; i < count; i++)
        PUSH(painter->supply->arena, starts, new_block(&painter->builder));
    build_dispatch(&painter->builder, shape, FIRST_SHAPE, &starts, otherwise);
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

/* Skipping an axis that has not changed saves little for a few components, less than the test costs. */
static bool skips_still_axes(const Painter *painter) { return painter->group->components >= FEWEST_WORTH_SKIPPING; }

/* At the edges */

typedef struct {
    Value *instance;
    int shape;
} Clip;

/* Gives the component's position, and leaves the builder where it is on screen. `clipped` is where it is not. */
static Value *test_component(Painter *painter, Clip clip, const Axis *axis, int component, Value *anchor,
                             Block *clipped) {
    Builder *builder = &painter->builder;
    int offset = axis->offsets[component];
    Axis alone = {.lowest = MAX(0, -offset), .highest = MIN(UINT8_MAX, axis->last - offset)};
    Block *tested = builder->block;
    Value *distance = test_axis(builder, &alone, anchor, clipped);
    if (tested->last->op == OP_BRANCH)
        tested->last->number = CHANCE_ON_SCREEN;
    Value *position = build_add(builder, distance, build_const(builder, alone.lowest + offset));
    Block *inside = builder->block;
    builder->block = clipped;
    if (skips_still_axes(painter))
        store_element(painter, "Shapes", clip.instance,
                      build_const(builder, (FIRST_SHAPE + clip.shape) | CLIPPED_SHAPE));
    builder->block = inside;
    return position;
}

static int first_in_line(const Axis *axis, int component) {
    int first = 0;
    while (axis->offsets[first] != axis->offsets[component])
        first++;
    return first;
}

static Value *clip_row(Painter *painter, Clip clip, const Axis *down, int component, Value *y) {
    Builder *builder = &painter->builder;
    Block *clipped = new_block(builder), *join = new_block(builder);
    Value *position = test_component(painter, clip, down, component, y, clipped);
    build_jump(builder, join);
    builder->block = clipped;
    build_jump(builder, join);
    builder->block = join;
    Value *either = build_value(builder, OP_PHI, 2);
    either->args[0] = position;
    either->args[1] = build_const(builder, HIDDEN_Y);
    return either;
}

static void clip_column(Painter *painter, Clip clip, const Axis *across, int first, Value *x, Value *const *tops) {
    Builder *builder = &painter->builder;
    Block *clipped = new_block(builder), *join = new_block(builder);
    Value *position = test_component(painter, clip, across, first, x, clipped);
    for (int k = first; k < across->count; k++)
        if (first_in_line(across, k) == first)
            store_field(painter, k, OAM_X, position);
    for (int side = 0; side < 2; side++) {
        for (int k = first; k < across->count; k++)
            if (first_in_line(across, k) == first)
                store_field(painter, k, OAM_Y, side ? build_const(builder, HIDDEN_Y) : tops[k]);
        build_jump(builder, join);
        builder->block = side ? join : clipped;
    }
}

static void clip_shape(Painter *painter, Clip clip) {
    Axis across = find_axis(painter, clip.shape, OAM_X), down = find_axis(painter, clip.shape, OAM_Y);
    if (skips_still_axes(painter))
        store_element(painter, "Shapes", clip.instance, build_const(&painter->builder, FIRST_SHAPE + clip.shape));
    Value *y = load_element(painter, "AnchorY", clip.instance), *tops[OAM_SLOTS] = {NULL};
    for (int k = 0; k < down.count; k++)
        tops[k] = first_in_line(&down, k) == k ? clip_row(painter, clip, &down, k, y) : tops[first_in_line(&down, k)];
    Value *x = load_element(painter, "AnchorX", clip.instance);
    for (int k = 0; k < across.count; k++)
        if (first_in_line(&across, k) == k)
            clip_column(painter, clip, &across, k, x, tops);
}

/* A routine that does what the runtime's PlaceClipped does, and calls that for the shapes that it has no code for. */
static Function *build_clipper(Painter painter) {
    Builder *builder = &painter.builder;
    const Group *group = painter.group;
    Value *instance;
    Function *function = begin_routine(&painter, "ClipGroup", &instance, 1);
    function->inlining = INLINE_NEVER;
    painter.slot = load_element(&painter, "FirstSlot", instance);
    Value *shape = load_element(&painter, "Shapes", instance);
    bool is_whole = group->has_every_layout && group->clipped_layouts == group->layouts.count;
    if (!is_whole || skips_still_axes(&painter))
        shape = build_op(builder, OP_AND, shape, build_const(builder, CLIPPED_SHAPE - 1), NULL);
    Block *other = is_whole ? NULL : new_block(builder), *done = new_block(builder);
    BlockList starts = dispatch_on_shape(&painter, shape, group->clipped_layouts * painter.drawing->flip_count, other);
    FOR_EACH (Block *, start, starts) {
        builder->block = start;
        clip_shape(&painter, (Clip){instance, start_at});
        build_jump(builder, done);
    }
    if (other) {
        builder->block = other;
        runtime_call(painter.supply, builder, "PlaceClipped", &(Scalar){instance, NULL});
        build_jump(builder, done);
    }
    builder->block = done;
    build_return(builder, NULL);
    ir_analyze(function, painter.supply->arena);
    return function;
}

/* Moving an instance */

typedef struct {
    Value *instance, *x, *y;
    Block *placed, *clipped;
    const int *twins;
    BlockList vertical_moves; /* by shape */
} Move;

static void store_anchor(Painter *painter, const Move *move, int field) {
    store_element(painter, field == OAM_X ? "AnchorX" : "AnchorY", move->instance, field == OAM_X ? move->x : move->y);
}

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
    BlockList starts = dispatch_on_shape(painter, load_element(painter, "Shapes", move->instance), shape_count(painter),
                                         move->clipped);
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
        build_dispatch(builder, shape, FIRST_SHAPE, &move->vertical_moves, move->clipped);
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
void build_move(Painter *painter, Value *const *parameters) {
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
    Block *shown = new_block(builder);
    build_branch(builder, load_element(painter, "Shapes", move.instance), shown, move.placed, CHANCE_UNKNOWN);
    builder->block = shown;
    if (painter->group->clipped_layouts)
        build_call(builder, build_clipper(*painter), &move.instance);
    else
        runtime_call(painter->supply, builder, "PlaceClipped", &(Scalar){move.instance, NULL});
    build_jump(builder, move.placed);
    builder->block = move.placed;
    build_return(builder, NULL);
}

void stamp_positions(Painter *painter, Value *shape, Value *x, Value *y, Block *placed, Block *clipped) {
    Builder *builder = &painter->builder;
    BlockList starts = dispatch_on_shape(painter, shape, shape_count(painter), clipped);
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
