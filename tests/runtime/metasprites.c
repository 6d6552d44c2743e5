/* Random calls on random assets, against a plain model of drawing, animation and bounds. */
#include "art.h"

#include <string.h>

enum { MOVE, SET_FRAME, SHOW, HIDE, ANIMATE, RESTART, FLIP_H, FLIP_V, RECOLOR, QUERY };
enum { INSTANCES = 5, ROUNDS = 1500, NONE = -1 };

typedef struct {
    int asset, x, y, frame, flips, palette, animation, timer;
    bool visible, finished;
    int slots[64];
} Model;

typedef struct {
    const char *directives;
    const char *created[INSTANCES]; /* assets */
    int flips;                      /* that the program can set */
    bool recolors, waits_in_main;
    int reserved_slot; /* or NONE */
} Scene;

static void start_animation(const Assets *assets, Model *model, int animation) {
    model->animation = animation;
    model->frame = assets->animations.items[animation].first_frame;
    model->timer = assets->frames.items[model->frame].duration;
    model->finished = false;
}

static void tick(const Assets *assets, Model *model) {
    if (model->animation == NONE || model->finished || --model->timer)
        return;
    const Animation *animation = &assets->animations.items[model->animation];
    if (model->frame + 1 < animation->first_frame + animation->frame_count)
        model->timer = assets->frames.items[++model->frame].duration;
    else if (animation->loops)
        start_animation(assets, model, model->animation);
    else
        model->finished = true;
}

static void check_query(Rig *rig, const Assets *assets, const Model *model, int instance) {
    Box box = assets->frames.items[model->frame].box;
    int x = model->x + (model->flips & ATTRIBUTE_FLIP_H ? -box.x - box.width : box.x);
    int y = model->y + (model->flips & ATTRIBUTE_FLIP_V ? -box.y - box.height : box.y);
    uint8_t expected[] = {(uint8_t)x, (uint8_t)y, box.width, box.height, model->finished};
    if (x < 0 || y < 0 || !box.width || x + box.width > 256 || y + box.height > 256)
        memset(expected, 0, 4);
    RIG_DO(rig, QUERY, instance);
    assert_memory_equal(rig->outputs, expected, sizeof expected);
}

static void check_slots(const Rig *rig, const Assets *assets, const Model *model) {
    const Frame *frame = &assets->frames.items[model->frame];
    for (int k = 0; k < assets->metasprites.items[model->asset].max_components; k++) {
        const uint8_t *shown = &rig->console->ppu.oam[(size_t)model->slots[k] * 4];
        uint8_t entry[4];
        if (!model->visible || k >= frame->components.count ||
            !draw_component(assets, frame->components.items[k], model->x, model->y, model->flips, entry)) {
            assert_int_equal(shown[0], 0xFF);
            continue;
        }
        if (model->palette != NONE)
            entry[2] = (entry[2] & ~ATTRIBUTE_PALETTE) | model->palette;
        assert_memory_equal(shown, entry, sizeof entry);
    }
}

static void call_at_random(Rig *rig, const Assets *assets, const Scene *scene, Model *model, int instance) {
    static const int calls[] = {MOVE,    MOVE,    MOVE,    SET_FRAME, SHOW,   SHOW,   HIDE,
                                ANIMATE, ANIMATE, RESTART, FLIP_H,    FLIP_V, RECOLOR};
    int call = calls[rig_random(rig, 0, COUNT_OF(calls) - 1)], first = rig_random(rig, 0, 1), second = 0;
    if (call == MOVE) {
        first = model->x = rig_random(rig, 0, 2) ? rig_coordinate(rig) : model->x;
        second = model->y = rig_random(rig, 0, 2) ? rig_coordinate(rig) : model->y;
    } else if (call == SET_FRAME) {
        first = rig_random(rig, 0, assets->frames.count - 1);
        if (assets->frames.items[first].asset == model->asset) {
            model->frame = first;
            model->animation = NONE;
            model->finished = false;
        }
    } else if (call == ANIMATE) {
        first = first ? rig_random(rig, 0, assets->animations.count - 1) : assets->animations.count - 1;
        if (assets->animations.items[first].asset == model->asset && first != model->animation)
            start_animation(assets, model, first);
    } else if (call == RESTART && model->animation != NONE) {
        start_animation(assets, model, model->animation);
    } else if (call == SHOW || call == HIDE) {
        model->visible = call == SHOW;
    } else if (call == FLIP_H || call == FLIP_V) {
        int bit = scene->flips & (call == FLIP_H ? ATTRIBUTE_FLIP_H : ATTRIBUTE_FLIP_V);
        model->flips = first ? model->flips | bit : model->flips & ~bit;
    } else if (call == RECOLOR && scene->recolors) {
        first = rig_random(rig, 0, 4);
        model->palette = first <= 3 ? first : model->palette;
    }
    RIG_DO(rig, call, instance, first, second);
}

static void start_scene(Rig *rig, const Assets *assets, const Scene *scene) {
    const char *statements[] = {
        [MOVE] = "nes.metasprite_set_position(M[A], B, C)",
        [SET_FRAME] = "nes.metasprite_set_frame(M[A], Frames[B])",
        [SHOW] = "nes.metasprite_show(M[A])",
        [HIDE] = "nes.metasprite_hide(M[A])",
        [ANIMATE] = "nes.metasprite_set_animation(M[A], Animations[B])",
        [RESTART] = "nes.metasprite_restart_animation(M[A])",
        [FLIP_H] = scene->flips & ATTRIBUTE_FLIP_H ? "nes.metasprite_set_flip_horizontal(M[A], B = 1)" : "",
        [FLIP_V] = scene->flips & ATTRIBUTE_FLIP_V ? "nes.metasprite_set_flip_vertical(M[A], B = 1)" : "",
        [RECOLOR] = scene->recolors ? "nes.metasprite_set_palette(M[A], B)" : "",
        [QUERY] = ("nes.metasprite_bounds(M[A], R); Output := R.X; Output := R.Y; Output := R.Width; "
                   "Output := R.Height; Output := ord(nes.metasprite_animation_finished(M[A]))"),
        NULL};
    Text set_up = {0};
    for (int i = 0; i < INSTANCES; i++)
        text_format(&rig->arena, &set_up, "M[%d] := nes.metasprite_create(%s.a0_0);\n", i, scene->created[i]);
    if (scene->reserved_slot != NONE)
        text_format(&rig->arena, &set_up, "nes.sprite_hide($%02X);\n", scene->reserved_slot);
    const char *declarations = arena_format(&rig->arena, "%s%svar M: array[0..%d] of metasprite; R: nes_rect;",
                                            scene->directives, declare_symbols(rig, assets), INSTANCES - 1);
    rig_start(rig, (Driver){declarations, set_up.items, statements, scene->waits_in_main});
}

static void play(Rig *rig, Scene scene) {
    const Assets *assets = read_art(rig, scene.directives);
    start_scene(rig, assets, &scene);
    Model models[INSTANCES];
    for (int i = 0, slot = 0; i < INSTANCES; i++) {
        int asset = 0;
        while (strcmp(assets->metasprites.items[asset].name, scene.created[i]) != 0)
            asset++;
        models[i] =
            (Model){asset, .frame = assets->metasprites.items[asset].first_frame, .palette = NONE, .animation = NONE};
        for (int k = 0; k < assets->metasprites.items[asset].max_components; k++) {
            slot += slot == scene.reserved_slot;
            models[i].slots[k] = slot++;
        }
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int left = rig_random(rig, 0, 5); left; left--) {
            int instance = rig_random(rig, 0, INSTANCES - 1);
            call_at_random(rig, assets, &scene, &models[instance], instance);
            check_query(rig, assets, &models[instance], instance);
        }
        rig_turn_frame(rig);
        for (int i = 0; i < INSTANCES; i++) {
            check_slots(rig, assets, &models[i]);
            tick(assets, &models[i]);
        }
    }
}

static const char *three_assets(Rig *rig, ArtStyle first, ArtStyle second, ArtStyle third) {
    Text text = {0};
    const char *const names[] = {"ant", "bat", "cod"};
    const ArtStyle styles[] = {first, second, third};
    text_format(&rig->arena, &text, "%s", write_chr(rig));
    for (int i = 0; i < COUNT_OF(names); i++)
        text_format(&rig->arena, &text, "%s", write_art(rig, names[i], styles[i], 4, 4));
    return text.items;
}

static void grids_share_code(void **state) {
    const char *directives = three_assets(*state, ART_GRID, ART_GRID, ART_GRID);
    play(*state, (Scene){directives, {"ant", "bat", "bat", "cod", "ant"}, ATTRIBUTE_FLIP_H, false, false, NONE});
}

static void only_vertical_flips(void **state) {
    const char *directives = three_assets(*state, ART_GRID, ART_VARIED, ART_GRID);
    play(*state, (Scene){directives, {"cod", "bat", "bat", "cod", "ant"}, ATTRIBUTE_FLIP_V, false, true, NONE});
}

static void mixed_assets_with_every_call(void **state) {
    const char *directives = three_assets(*state, ART_VARIED, ART_SCATTERED, ART_GRID);
    play(*state, (Scene){directives, {"ant", "bat", "cod", "bat", "ant"}, 0xC0, true, false, NONE});
}

static void slots_with_a_gap(void **state) {
    const char *directives = three_assets(*state, ART_VARIED, ART_GRID, ART_SCATTERED);
    play(*state, (Scene){directives, {"ant", "ant", "bat", "cod", "bat"}, 0xC0, true, false, 7});
}

static void tall_sprites(void **state) {
    Rig *rig = *state;
    const char *directives =
        arena_format(&rig->arena, "{$sprite-size 8x16}\n%s", three_assets(rig, ART_GRID, ART_VARIED, ART_SCATTERED));
    play(rig, (Scene){directives, {"ant", "bat", "cod", "bat", "ant"}, 0xC0, false, false, NONE});
    assert_true(rig->console->ppu.control & 0x20);
}

static void one_large_asset(Rig *rig, ArtStyle style, int animations, int frames) {
    const char *art = write_art(rig, "ant", style, animations, frames);
    const char *directives = arena_format(&rig->arena, "%s%s", write_chr(rig), art);
    play(rig, (Scene){directives, {"ant", "ant", "ant", "ant", "ant"}, 0xC0, false, false, NONE});
}

static void the_most_animations(void **state) { one_large_asset(*state, ART_VARIED, 256, 1); }

static void more_layouts_than_get_code(void **state) { one_large_asset(*state, ART_SCATTERED, 1, 60); }

static void component_lists_over_several_pages(void **state) { one_large_asset(*state, ART_SCATTERED, 1, 255); }

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(grids_share_code),
        RIG_TEST(only_vertical_flips),
        RIG_TEST(mixed_assets_with_every_call),
        RIG_TEST(slots_with_a_gap),
        RIG_TEST(tall_sprites),
        RIG_TEST(the_most_animations),
        RIG_TEST(more_layouts_than_get_code),
        RIG_TEST(component_lists_over_several_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
