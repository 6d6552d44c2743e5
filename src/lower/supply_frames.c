/* The tables of frames, components, animations and boxes, for runtime/metasprites.nsp and collision.nsp. */
#include "lower/supply_state.h"
#include <string.h>

enum { OFFSET_BIAS = 128 };
enum { CHANGES_ATTRIBUTES = 1, CHANGES_LAYOUT = 2 };
enum { PLAYBACK_RESTING = 1, PLAYBACK_PLAYING = 3 };

/* Two bytes for each component, in parallel tables. Frames with equal lists share one. */
typedef struct {
    Bytes first, second;
    Table starts; /* of int */
} ComponentLists;

static int add_list(Arena *arena, ComponentLists *lists, const uint8_t *pairs, int count) {
    int *start = table_get(&lists->starts, pairs, 2 * (size_t)count);
    if (start)
        return *start;
    while (lists->first.count % PAGE_BYTES + count > PAGE_BYTES) {
        PUSH(arena, lists->first, 0);
        PUSH(arena, lists->second, 0);
    }
    start = NEW(arena, int);
    *start = count ? lists->first.count : 0;
    table_put(arena, &lists->starts, pairs, 2 * (size_t)count, start);
    bytes_append(arena, &lists->first, pairs, count);
    bytes_append(arena, &lists->second, pairs + count, count);
    return *start;
}

static void supply_components(Supply *supply, bool offsets) {
    const Assets *assets = supply->program->assets;
    uint8_t *pages = supply_bytes(supply, offsets ? "LayoutPage" : "LooksPage", assets->frames.count);
    uint8_t *starts = supply_bytes(supply, offsets ? "LayoutStart" : "LooksStart", assets->frames.count);
    ComponentLists lists = {0};
    for (int i = 0; i < assets->frames.count; i++) {
        int count = assets->frames.items[i].components.count;
        uint8_t *pairs = NEW_ARRAY(supply->arena, uint8_t, 2 * count + 1);
        for (int k = 0; k < count; k++) {
            Component component = assets->frames.items[i].components.items[k];
            pairs[k] = offsets ? component.x + OFFSET_BIAS : component.tile;
            pairs[count + k] = offsets ? component.y + OFFSET_BIAS : component.attributes;
        }
        int start = add_list(supply->arena, &lists, pairs, count);
        pages[i] = start / PAGE_BYTES;
        starts[i] = start % PAGE_BYTES;
    }
    supply_table(supply, offsets ? "ComponentX" : "ComponentTile", lists.first.items, lists.first.count);
    supply_table(supply, offsets ? "ComponentY" : "ComponentAttributes", lists.second.items, lists.second.count);
}

/* What, apart from tiles, must be drawn again when one frame replaces another. */
static int changes_between(const Frame *from, const Frame *to) {
    int changes = same_layout(from, to) ? 0 : CHANGES_LAYOUT;
    for (int k = 0; k < to->components.count; k++)
        if (k >= from->components.count || from->components.items[k].attributes != to->components.items[k].attributes)
            changes |= CHANGES_ATTRIBUTES;
    return changes;
}

static void supply_animations(Supply *supply) {
    const Assets *assets = supply->program->assets;
    int count = assets->frames.count;
    uint8_t *sizes = supply_bytes(supply, "FrameSize", count),
            *durations = supply_bytes(supply, "FrameDuration", count);
    uint8_t *following = supply_bytes(supply, "FollowingFrame", count);
    uint8_t *changes = supply_bytes(supply, "FrameChanges", count);
    bool sizes_vary = false, has_one_shots = false;
    for (int i = 0; i < count; i++) {
        const Frame *frame = &assets->frames.items[i];
        const Animation *animation = &assets->animations.items[frame->animation];
        bool is_last = i == animation->first_frame + animation->frame_count - 1;
        sizes[i] = frame->components.count;
        sizes_vary |= sizes[i] != assets->metasprites.items[frame->asset].max_components;
        has_one_shots |= !animation->loops;
        durations[i] = frame->duration;
        following[i] = !is_last ? i + 1 : animation->loops ? animation->first_frame : i;
        changes[i] = changes_between(frame, &assets->frames.items[following[i]]);
    }
    supply_scalar(supply, "FrameSizesVary", sizes_vary);
    supply_scalar(supply, "HasOneShots", has_one_shots);
    supply_scalar(supply, "HasOneAsset", assets->metasprites.count == 1);

    uint8_t *firsts = supply_bytes(supply, "AnimationFrame", assets->animations.count);
    uint8_t *playbacks = supply_bytes(supply, "AnimationPlayback", assets->animations.count);
    for (int i = 0; i < assets->animations.count; i++) {
        const Animation *animation = &assets->animations.items[i];
        firsts[i] = animation->first_frame;
        playbacks[i] = animation->loops && animation->frame_count == 1 ? PLAYBACK_RESTING : PLAYBACK_PLAYING;
    }
}

static void supply_instances(Supply *supply) {
    const Assets *assets = supply->program->assets;
    const SpritePlan *plan = &supply->state->sprites;
    int count = plan->instances.count;
    uint8_t *created = supply_bytes(supply, "CreationFrame", count);
    uint8_t *firsts = supply_bytes(supply, "OwnFrames", count), *spans = supply_bytes(supply, "OwnFrameSpan", count);
    uint8_t *keeps_layout = supply_bytes(supply, "KeepsItsLayout", count);
    uint8_t *keeps_attributes = supply_bytes(supply, "KeepsItsAttributes", count);
    uint8_t *keeps_box = supply_bytes(supply, "KeepsItsBox", count);
    for (int i = 0; i < count; i++) {
        const MetaspriteAsset *asset = &assets->metasprites.items[plan->instances.items[i].asset];
        const Frame *frames = &assets->frames.items[asset->first_frame];
        int changes = 0;
        keeps_box[i] = true;
        for (int k = 1; k < asset->frame_count; k++) {
            changes |= changes_between(frames, &frames[k]) | changes_between(&frames[k], frames);
            keeps_box[i] &= !memcmp(&frames->box, &frames[k].box, sizeof(Box));
        }
        created[i] = plan->instances.items[i].frame;
        firsts[i] = asset->first_frame;
        spans[i] = asset->frame_count - 1;
        keeps_layout[i] = !(changes & CHANGES_LAYOUT);
        keeps_attributes[i] = !(changes & CHANGES_ATTRIBUTES);
    }
    supply_scalar(supply, "AllKeepTheirBoxes", !memchr(keeps_box, false, count));
}

static bool covers_anchor(int offset, int size) { return offset <= 0 && offset + size > 0; }

static void supply_box_axis(Supply *supply, bool across) {
    const Assets *assets = supply->program->assets;
    int count = assets->frames.count;
    uint8_t *offsets = supply_bytes(supply, across ? "BoxX" : "BoxY", count);
    uint8_t *flipped = supply_bytes(supply, across ? "FlippedBoxX" : "FlippedBoxY", count);
    uint8_t *sizes = supply_bytes(supply, across ? "BoxWidth" : "BoxHeight", count);
    uint8_t *limits = supply_bytes(supply, across ? "BoxLimitX" : "BoxLimitY", count);
    bool flips = across ? supply->state->drawing.flips_x : supply->state->drawing.flips_y, all_cover = true,
         moves = false;
    for (int i = 0; i < count; i++) {
        Box box = assets->frames.items[i].box;
        int offset = across ? box.x : box.y, size = across ? box.width : box.height;
        int other = flips ? flip_offset(offset, size) : offset;
        offsets[i] = (uint8_t)offset;
        flipped[i] = (uint8_t)other;
        sizes[i] = size;
        limits[i] = (uint8_t)-size;
        moves |= other != offset;
        all_cover &= !size || (covers_anchor(offset, size) && covers_anchor(other, size));
    }
    supply_scalar(supply, across ? "FlipMovesBoxX" : "FlipMovesBoxY", moves);
    supply_scalar(supply, across ? "BoxesCoverAnchorX" : "BoxesCoverAnchorY", all_cover);
    if (across)
        supply_scalar(supply, "HasEmptyBox", memchr(sizes, 0, count) != NULL);
}

void supply_frames(Supply *supply) {
    supply_components(supply, true);
    supply_components(supply, false);
    supply_animations(supply);
    supply_instances(supply);
    supply_box_axis(supply, true);
    supply_box_axis(supply, false);
}
