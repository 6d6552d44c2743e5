/* Chooses the groups and layouts that get code of their own. */
#include "lower/supply_state.h"

/* Estimates of ROM, in bytes. */
enum { DRAWING_BUDGET = 6000, GROUP_BUDGET = 2500, CLIPPING_BUDGET = 1200 };
enum { SHAPE_BYTES = 30, MOVE_BYTES = 9, CLIP_BYTES = 22, PAINT_BYTES = 14 }; /* all but the first for each component */
/* Those without code follow, and must stay clear of ClippedShape. */
enum { MOST_SHAPES = 120 };

bool same_layout(const Frame *a, const Frame *b) {
    if (a->components.count != b->components.count)
        return false;
    for (int k = 0; k < a->components.count; k++)
        if (a->components.items[k].x != b->components.items[k].x ||
            a->components.items[k].y != b->components.items[k].y)
            return false;
    return true;
}

static bool can_pass_true(const Program *program, const char *builtin, int parameter) {
    FOR_EACH (const Expr *, call, find_builtin(program, builtin)->calls) {
        const Expr *argument = call->arguments.items[parameter];
        if (argument->kind != EXPR_CONSTANT || argument->value)
            return true;
    }
    return false;
}

/* The place in `layouts` of one equal to the frame's, or their count. */
static int find_layout(const Assets *assets, const IntList *layouts, int frame) {
    int at = 0;
    while (at < layouts->count && !same_layout(&assets->frames.items[layouts->items[at]], &assets->frames.items[frame]))
        at++;
    return at;
}

/* The asset's distinct layouts, those on screen longest first. */
static IntList rank_layouts(Arena *arena, const Assets *assets, const MetaspriteAsset *asset) {
    IntList found = {0}, ranked = {0};
    int *durations = NEW_ARRAY(arena, int, asset->frame_count);
    for (int frame = asset->first_frame; frame < asset->first_frame + asset->frame_count; frame++) {
        int at = find_layout(assets, &found, frame);
        if (at == found.count)
            PUSH(arena, found, frame);
        durations[at] += assets->frames.items[frame].duration;
    }
    while (ranked.count < found.count) {
        int best = 0;
        for (int at = 1; at < found.count; at++)
            if (durations[at] > durations[best])
                best = at;
        durations[best] = -1;
        PUSH(arena, ranked, found.items[best]);
    }
    return ranked;
}

static bool can_join(const Assets *assets, const Group *group, const MetaspriteAsset *asset, const IntList *layouts) {
    if (group->first_frame + group->frame_count != asset->first_frame || group->components != asset->max_components)
        return false;
    FOR_EACH (int, frame, *layouts)
        if (find_layout(assets, &group->layouts, frame) == group->layouts.count)
            return false;
    return true;
}

/* How many of the layouts, from the first, fit in what is `left`, which then shrinks. */
static int afford_layouts(const Assets *assets, const Drawing *drawing, const IntList *layouts, int component_bytes,
                          int *left) {
    int count = 0;
    for (; count < layouts->count && (count + 1) * drawing->flip_count <= MOST_SHAPES; count++) {
        int components = assets->frames.items[layouts->items[count]].components.count;
        int bytes = drawing->flip_count * (SHAPE_BYTES + component_bytes * components);
        if (bytes > *left)
            break;
        *left -= bytes;
    }
    return count;
}

/* The asset's group number, or 0. */
static int assign_group(Supply *supply, Drawing *drawing, const MetaspriteAsset *asset, int *budget) {
    const Assets *assets = supply->program->assets;
    int allowed = MIN(*budget, GROUP_BUDGET), left = allowed - 2 * asset->frame_count * asset->max_components;
    if (!asset->max_components || left < 0)
        return 0;
    IntList layouts = rank_layouts(supply->arena, assets, asset);
    if (!drawing->groups.count || !can_join(assets, &LAST(drawing->groups), asset, &layouts)) {
        Group group = {.first_frame = asset->first_frame, .components = asset->max_components, .layouts = layouts};
        left -= PAINT_BYTES * asset->max_components;
        group.layouts.count = afford_layouts(assets, drawing, &layouts, MOVE_BYTES, &left);
        group.has_every_layout = group.layouts.count == layouts.count;
        if (!group.layouts.count)
            return 0;
        PUSH(supply->arena, drawing->groups, group);
    }
    LAST(drawing->groups).frame_count += asset->frame_count;
    *budget -= allowed - left;
    return drawing->groups.count;
}

/* The edges get what every asset's own code has left. */
static void plan_clipping(const Assets *assets, Drawing *drawing, int budget) {
    for (int i = 0; i < drawing->groups.count; i++) {
        Group *group = &drawing->groups.items[i];
        int allowed = MIN(budget, CLIPPING_BUDGET), left = allowed;
        group->clipped_layouts = afford_layouts(assets, drawing, &group->layouts, CLIP_BYTES, &left);
        budget -= allowed - left;
    }
}

static void supply_groups(Supply *supply, const Drawing *drawing, const int *asset_groups) {
    const Assets *assets = supply->program->assets;
    const SpritePlan *plan = &supply->state->sprites;
    uint8_t *instance_groups = supply_bytes(supply, "InstanceGroup", plan->instances.count);
    for (int i = 0; i < plan->instances.count; i++)
        if (slots_are_adjacent(&plan->instances.items[i].slots))
            instance_groups[i] = asset_groups[plan->instances.items[i].asset];

    uint8_t *frame_groups = supply_bytes(supply, "FrameGroup", assets->frames.count);
    uint8_t *shapes = supply_bytes(supply, "FrameShape", assets->frames.count);
    for (int i = 0; i < assets->frames.count; i++) {
        const Frame *frame = &assets->frames.items[i];
        int number = asset_groups[frame->asset];
        shapes[i] = FIRST_SHAPE;
        if (!number)
            continue;
        const Group *group = &drawing->groups.items[number - 1];
        shapes[i] += find_layout(assets, &group->layouts, i) * drawing->flip_count;
        if (frame->components.count == group->components && slots_are_adjacent(&plan->pool))
            frame_groups[i] = number;
    }
}

void plan_drawing(Supply *supply, Drawing *drawing) {
    const Program *program = supply->program;
    drawing->flips_x =
        can_pass_true(program, "metasprite_set_flip_horizontal", 1) || can_pass_true(program, "draw_metasprite", 3);
    drawing->flips_y =
        can_pass_true(program, "metasprite_set_flip_vertical", 1) || can_pass_true(program, "draw_metasprite", 4);
    drawing->flip_count = 1 << (drawing->flips_x + drawing->flips_y);
    supply_scalar(supply, "FlipsX", drawing->flips_x);
    supply_scalar(supply, "FlipsY", drawing->flips_y);

    int asset_count = program->assets->metasprites.count, budget = favors_speed(supply) ? DRAWING_BUDGET : 0;
    bool *has_instance = NEW_ARRAY(supply->arena, bool, asset_count), stamps = can_call(supply, "draw_metasprite");
    FOR_EACH (Instance, instance, supply->state->sprites.instances)
        has_instance[instance.asset] = true;
    int *asset_groups = NEW_ARRAY(supply->arena, int, asset_count);
    for (int i = 0; i < asset_count; i++)
        if (has_instance[i] || stamps)
            asset_groups[i] = assign_group(supply, drawing, &program->assets->metasprites.items[i], &budget);
    plan_clipping(program->assets, drawing, budget);
    supply_groups(supply, drawing, asset_groups);
}
