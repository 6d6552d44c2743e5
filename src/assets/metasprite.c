#include "assets/metasprite.h"

#include <strings.h>

#include "assets/codes.h"

void begin_metasprite(Assets *assets, AssetFile *file, const char *name) {
    name = spell_name(file->arena, name);
    FOR_EACH (MetaspriteAsset, other, assets->metasprites)
        if (strcasecmp(other.name, name) == 0)
            asset_error(file, E_METASPRITE_TOTALS, "give each asset once, under a name of its own",
                        "an earlier file already gave an asset named '%s'", name);
    PUSH(file->arena, assets->metasprites,
         (MetaspriteAsset){.name = name,
                           .span = file->asked,
                           .first_frame = assets->frames.count,
                           .first_animation = assets->animations.count});
}

bool has_animation(const Assets *assets, Arena *arena, const char *name) {
    name = spell_name(arena, name);
    for (int i = LAST(assets->metasprites).first_animation; i < assets->animations.count; i++)
        if (strcasecmp(assets->animations.items[i].name, name) == 0)
            return true;
    return false;
}

void add_animation(Assets *assets, AssetFile *file, const char *name, bool loops) {
    const char *unique = spell_name(file->arena, name);
    for (int copy = 2; has_animation(assets, file->arena, unique); copy++)
        unique = arena_format(file->arena, "%s_v%d", spell_name(file->arena, name), copy);
    PUSH(file->arena, assets->animations,
         (Animation){unique, assets->metasprites.count - 1, assets->frames.count, 0, loops});
    LAST(assets->metasprites).animation_count++;
}

static Box box_around(const Frame *frame, int sprite_height) {
    if (!frame->components.count)
        return (Box){0};
    Component first = frame->components.items[0];
    int left = first.x, top = first.y, right = left, bottom = top;
    FOR_EACH (Component, component, frame->components) {
        left = MIN(left, component.x);
        top = MIN(top, component.y);
        right = MAX(right, component.x + 8);
        bottom = MAX(bottom, component.y + sprite_height);
    }
    return (Box){left, top, right - left, bottom - top};
}

static bool is_in_reach(Box box) {
    return box.x >= -128 && box.y >= -128 && box.x + box.width <= 128 && box.y + box.height <= 128;
}

void add_frame(Assets *assets, AssetFile *file, Frame frame) {
    MetaspriteAsset *asset = &LAST(assets->metasprites);
    Animation *animation = &LAST(assets->animations);
    frame.name = arena_format(file->arena, "%s_%d", animation->name, animation->frame_count);
    frame.asset = animation->asset;
    frame.animation = assets->animations.count - 1;
    Box around = box_around(&frame, assets->sprite_height);
    if (!frame.box.width)
        frame.box = around;
    Box box = is_in_reach(around) ? frame.box : around;
    if (!is_in_reach(box) || box.width > 255 || box.height > 255)
        asset_error(file, E_METASPRITE_RULE, "move the anchor nearer, or make the frame or its collision box smaller",
                    "frame '%s' covers %dx%d pixels at (%d, %d) from its anchor; the limit is 255 a side, within 128 "
                    "of the anchor",
                    frame.name, box.width, box.height, box.x, box.y);
    if (assets->frames.count == MAX_FRAMES || animation->frame_count == MAX_ANIMATION_FRAMES)
        asset_error(file, E_METASPRITE_TOTALS, "remove frames or animations",
                    "frame '%s' is one too many: the limit is %d in a program and %d in an animation", frame.name,
                    MAX_FRAMES, MAX_ANIMATION_FRAMES);
    PUSH(file->arena, assets->frames, frame);
    animation->frame_count++;
    asset->frame_count++;
    asset->max_components = MAX(asset->max_components, frame.components.count);
}
