/* Chooses the groups and layouts that get code of their own. */
#include "lower/supply_state.h"

/* Estimates of ROM, in bytes. */
enum { DRAWING_BUDGET = 6000, GROUP_BUDGET = 2500, SHAPE_BYTES = 30, PLACE_BYTES = 9, PAINT_BYTES = 14 };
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

/* The asset's group number, or 0. */
static int assign_group(Supply *supply, Drawing *drawing, const MetaspriteAsset *asset, int *budget) {
    const Assets *assets = supply->program->assets;
    int allowed = MIN(*budget, GROUP_BUDGET), bytes = 2 * asset->frame_count * asset->max_components;
    if (!asset->max_components || bytes > allowed)
        return 0;
    IntList layouts = rank_layouts(supply->arena, assets, asset);
    if (!drawing->groups.count || !can_join(assets, &LAST(drawing->groups), asset, &layouts)) {
        int count = 0;
        bytes += PAINT_BYTES * asset->max_components;
        for (; count < layouts.count && (count + 1) * drawing->flip_count <= MOST_SHAPES; count++) {
            int components = assets->frames.items[layouts.items[count]].components.count;
            int more = drawing->flip_count * (SHAPE_BYTES + PLACE_BYTES * components);
            if (bytes + more > allowed)
                break;
            bytes += more;
        }
        if (!count)
            return 0;
        layouts.count = count;
        PUSH(supply->arena, drawing->groups,
             (Group){.first_frame = asset->first_frame, .components = asset->max_components, .layouts = layouts});
    }
    LAST(drawing->groups).frame_count += asset->frame_count;
    *budget -= bytes;
    return drawing->groups.count;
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
    supply_groups(supply, drawing, asset_groups);
}
