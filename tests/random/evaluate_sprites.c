/* A plain model of sprites, metasprites, animation and collision. It draws everything afresh for each frame. */
#include <string.h>

#include "evaluator.h"

enum { SLOT_COUNT = 64, HIDDEN = 0xFF, NO_ANIMATION = -1, OWN_PALETTES = -1 };
enum { OAM_Y, OAM_TILE, OAM_ATTRIBUTES, OAM_X };

typedef struct {
    IntList slots;
    int x, y;
    int frame, animation, timer;
    int palette; /* or OWN_PALETTES */
    bool is_visible, flips_h, flips_v, is_finished;
} Instance;

struct Scene {
    const Assets *assets;
    uint8_t slots[SLOT_COUNT][4], saved_y[SLOT_COUNT];
    uint64_t owned;
    VEC(Instance) instances;
    IntList *handles; /* by create site */
    Bytes drawn;      /* for this frame only, as in OAM */
    bool is_paused;
};

/* The lowest free slot, or SLOT_COUNT. */
static int take_slot(uint64_t *owned) {
    int slot = 0;
    while (slot < SLOT_COUNT && *owned >> slot & 1)
        slot++;
    *owned |= slot < SLOT_COUNT ? (uint64_t)1 << slot : 0;
    return slot;
}

static int new_instance(Arena *arena, Scene *scene, int frame) {
    Instance instance = {.frame = frame, .animation = NO_ANIMATION, .palette = OWN_PALETTES};
    for (int i = scene->assets->metasprites.items[scene->assets->frames.items[frame].asset].max_components; i > 0; i--)
        PUSH(arena, instance.slots, take_slot(&scene->owned));
    PUSH(arena, scene->instances, instance);
    return scene->instances.count - 1;
}

Scene *new_scene(Arena *arena, const Program *program) {
    Scene *scene = NEW(arena, Scene);
    scene->assets = program->assets;
    scene->owned = program->explicit_sprites;
    scene->handles = NEW_ARRAY(arena, IntList, program->create_sites.count);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        scene->slots[slot][OAM_Y] = HIDDEN;
    for (int is_metasprite = 0; is_metasprite <= 1; is_metasprite++)
        FOR_EACH (CreateSite, site, program->create_sites)
            for (int i = 0; site.is_metasprite == is_metasprite && i < site.count; i++)
                PUSH(arena, scene->handles[site_at],
                     is_metasprite ? new_instance(arena, scene, site.frame) : take_slot(&scene->owned));
    return scene->owned == UINT64_MAX ? NULL : scene;
}

int created_handle(const Scene *scene, int site, int index) { return scene->handles[site].items[index]; }

/* False when the component is clipped. */
static bool place_component(const Instance *instance, Component part, uint8_t *entry) {
    int left = instance->x + (instance->flips_h ? -part.x - 8 : part.x);
    int top = instance->y + (instance->flips_v ? -part.y - 8 : part.y);
    if (left < 0 || left > 248 || top < 1 || top > 232)
        return false;
    int flips = instance->flips_h * ATTRIBUTE_FLIP_H + instance->flips_v * ATTRIBUTE_FLIP_V;
    memcpy(entry, (uint8_t[]){top - 1, part.tile, part.attributes ^ flips, left}, 4);
    if (instance->palette != OWN_PALETTES)
        set_bits(&entry[OAM_ATTRIBUTES], ATTRIBUTE_PALETTE, instance->palette);
    return true;
}

bool draw_scene(Scene *scene, Picture *picture) {
    memcpy(picture->oam, scene->slots, sizeof scene->slots);
    FOR_EACH (Instance, instance, scene->instances)
        FOR_EACH (Component, part, scene->assets->frames.items[instance.frame].components)
            if (instance.is_visible)
                place_component(&instance, part, picture->oam[instance.slots.items[part_at]]);
    uint64_t taken = picture->owned_slots = scene->owned;
    for (; scene->drawn.count; scene->drawn.count -= 4) {
        int slot = take_slot(&taken);
        if (slot == SLOT_COUNT)
            return false;
        memcpy(picture->oam[slot], scene->drawn.items + scene->drawn.count - 4, 4);
    }
    return true;
}

static void draw_for_a_frame(Evaluator *e, Instance instance, const Component *parts, int count) {
    uint8_t entry[4];
    instance.palette = OWN_PALETTES;
    for (int i = 0; i < count; i++)
        if (place_component(&instance, parts[i], entry))
            bytes_append(e->arena, &e->scene->drawn, entry, sizeof entry);
}

static void select_frame(const Scene *scene, Instance *instance, int frame) {
    instance->frame = frame;
    instance->timer = scene->assets->frames.items[frame].duration;
    instance->is_finished = false;
}

void tick_animations(Scene *scene) {
    for (int i = 0; i < scene->instances.count && !scene->is_paused; i++) {
        Instance *instance = &scene->instances.items[i];
        if (instance->animation == NO_ANIMATION || instance->is_finished || --instance->timer)
            continue;
        const Animation *animation = &scene->assets->animations.items[instance->animation];
        if (instance->frame + 1 < animation->first_frame + animation->frame_count)
            select_frame(scene, instance, instance->frame + 1);
        else if (animation->loops)
            select_frame(scene, instance, animation->first_frame);
        else
            instance->is_finished = true;
    }
}

static bool is_valid(Box box) {
    return box.x >= 0 && box.y >= 0 && box.width && box.height && box.x + box.width <= 256 && box.y + box.height <= 256;
}

static Box read_box(const uint8_t *rect) { return (Box){rect[0], rect[1], rect[2], rect[3]}; }

static void write_box(uint8_t *rect, Box box) {
    if (!is_valid(box))
        box = (Box){0};
    memcpy(rect, (uint8_t[]){box.x, box.y, box.width, box.height}, 4);
}

static bool overlap(Box a, Box b) {
    return is_valid(a) && is_valid(b) && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

static void change_sprite(Scene *scene, const char *name, uint8_t **arguments) {
    uint8_t *slot = scene->slots[*arguments[0] % SLOT_COUNT], *saved_y = &scene->saved_y[*arguments[0] % SLOT_COUNT];
    if (is_named(name, "set_x") || is_named(name, "set_position"))
        slot[OAM_X] = *arguments[1];
    if (is_named(name, "set_y") || is_named(name, "set_position")) {
        *saved_y = *arguments[is_named(name, "set_y") ? 1 : 2];
        slot[OAM_Y] = slot[OAM_Y] == HIDDEN ? HIDDEN : *saved_y;
    } else if (is_named(name, "set_tile")) {
        slot[OAM_TILE] = *arguments[1];
    } else if (is_named(name, "set_attributes")) {
        slot[OAM_ATTRIBUTES] = *arguments[1];
    } else if (is_named(name, "set_palette") && *arguments[1] <= 3) {
        set_bits(&slot[OAM_ATTRIBUTES], ATTRIBUTE_PALETTE, *arguments[1]);
    } else if (is_named(name, "set_behind_background")) {
        set_bits(&slot[OAM_ATTRIBUTES], ATTRIBUTE_BEHIND, -*arguments[1]);
    } else if (is_named(name, "set_flip_horizontal")) {
        set_bits(&slot[OAM_ATTRIBUTES], ATTRIBUTE_FLIP_H, -*arguments[1]);
    } else if (is_named(name, "set_flip_vertical")) {
        set_bits(&slot[OAM_ATTRIBUTES], ATTRIBUTE_FLIP_V, -*arguments[1]);
    } else if (is_named(name, "hide") && slot[OAM_Y] != HIDDEN) {
        *saved_y = slot[OAM_Y];
        slot[OAM_Y] = HIDDEN;
    } else if (is_named(name, "show")) {
        slot[OAM_Y] = *saved_y;
    } else if (is_named(name, "bounds")) {
        write_box(arguments[5],
                  (Box){slot[OAM_X] + *arguments[1], *saved_y + *arguments[2], *arguments[3], *arguments[4]});
    }
}

static Box instance_box(const Scene *scene, const Instance *instance) {
    Box box = scene->assets->frames.items[instance->frame].box;
    box.x = instance->x + (instance->flips_h ? -box.x - box.width : box.x);
    box.y = instance->y + (instance->flips_v ? -box.y - box.height : box.y);
    return box;
}

static void change_instance(Scene *scene, Instance *instance, const char *name, uint8_t **arguments) {
    const Assets *assets = scene->assets;
    int asset = assets->frames.items[instance->frame].asset;
    bool starts = is_named(name, "set_animation") && assets->animations.items[*arguments[1]].asset == asset &&
                  *arguments[1] != instance->animation;
    if (starts)
        instance->animation = *arguments[1];
    if (starts || (is_named(name, "restart_animation") && instance->animation != NO_ANIMATION)) {
        select_frame(scene, instance, assets->animations.items[instance->animation].first_frame);
    } else if (is_named(name, "set_frame") && assets->frames.items[*arguments[1]].asset == asset) {
        select_frame(scene, instance, *arguments[1]);
        instance->animation = NO_ANIMATION;
    } else if (is_named(name, "set_position")) {
        instance->x = *arguments[1];
        instance->y = *arguments[2];
    } else if (is_named(name, "set_palette") && *arguments[1] <= 3) {
        instance->palette = *arguments[1];
    } else if (is_named(name, "show") || is_named(name, "hide")) {
        instance->is_visible = is_named(name, "show");
    } else if (is_named(name, "set_flip_horizontal")) {
        instance->flips_h = *arguments[1];
    } else if (is_named(name, "set_flip_vertical")) {
        instance->flips_v = *arguments[1];
    } else if (is_named(name, "bounds")) {
        write_box(arguments[1], instance_box(scene, instance));
    }
}

static bool is_solid(const Assets *assets, int x, int y) {
    const Map *map = assets->maps.items[assets->collision_map];
    return y < MAP_ROWS * 8 && map->kinds[map->cells[y / 8 * MAP_COLUMNS + x / 8]] == CELL_SOLID;
}

static const char *after_prefix(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) ? NULL : name + strlen(prefix);
}

int run_builtin(Evaluator *e, const Expr *call, uint8_t **arguments) {
    Scene *scene = e->scene;
    const char *name = call->routine->name, *action = NULL;
    if ((action = after_prefix(name, "sprite_"))) {
        change_sprite(scene, action, arguments);
    } else if ((action = after_prefix(name, "metasprite_"))) {
        if (*arguments[0] >= scene->instances.count)
            give_up(e, call->span, "a metasprite was never created");
        Instance *instance = &scene->instances.items[*arguments[0]];
        change_instance(scene, instance, action, arguments);
        return instance->is_finished;
    } else if (is_named(name, "point_in_rect")) {
        return overlap((Box){*arguments[0], *arguments[1], 1, 1}, read_box(arguments[2]));
    } else if (is_named(name, "collides")) {
        return overlap(read_box(arguments[0]), read_box(arguments[1]));
    } else if (is_named(name, "background_collision")) {
        return is_solid(scene->assets, *arguments[0], *arguments[1]);
    } else if (is_named(name, "draw_sprite")) {
        Component part = {.tile = *arguments[2], .attributes = *arguments[3]};
        draw_for_a_frame(e, (Instance){.x = *arguments[0], .y = *arguments[1]}, &part, 1);
    } else if (is_named(name, "draw_metasprite")) {
        const Frame *frame = &scene->assets->frames.items[*arguments[0]];
        Instance instance = {
            .x = *arguments[1], .y = *arguments[2], .flips_h = *arguments[3], .flips_v = *arguments[4]};
        draw_for_a_frame(e, instance, frame->components.items, frame->components.count);
    } else if (strstr(name, "_animations")) {
        scene->is_paused = is_named(name, "pause_animations");
    } else {
        return run_background_builtin(e, call, arguments);
    }
    return 0;
}
