/* draw_sprite and draw_metasprite: each frame shows what it drew, and whatever does not fit takes turns. */
#include "art.h"

#include <string.h>

enum { DRAW_SPRITE, DRAW_METASPRITE, SLOTS = 64, OWNED_TILE = 77 };

typedef struct {
    uint8_t entries[256][4];
    int count;
} Drawn;

static const Assets *start(Rig *rig, int owned_slot, bool waits_in_main) {
    static const char *const statements[] = {"nes.draw_sprite(A, B, C, D)",
                                             "nes.draw_metasprite(Frames[A], B, C, D = 64, E = 128)", NULL};
    const char *grid = write_art(rig, "ant", ART_GRID, 3, 3), *varied = write_art(rig, "bat", ART_VARIED, 3, 3);
    const char *directives = arena_format(&rig->arena, "%s%s%s", write_chr(rig), grid, varied);
    const Assets *assets = read_art(rig, directives);
    rig_start(rig, (Driver){arena_format(&rig->arena, "%s%s", directives, declare_symbols(rig, assets)),
                            arena_format(&rig->arena, "nes.sprite_set_tile($%02X, %d);", owned_slot, OWNED_TILE),
                            statements, waits_in_main});
    return assets;
}

static void draw_at_random(Rig *rig, const Assets *assets, Drawn *drawn) {
    int x = rig_coordinate(rig), y = rig_coordinate(rig), flips = rig_random(rig, 0, 3) << 6;
    if (rig_random(rig, 0, 2) == 0) {
        Component sprite = {.tile = rig_random(rig, 0, 255), .attributes = flips};
        RIG_DO(rig, DRAW_SPRITE, x, y, sprite.tile, flips);
        drawn->count += draw_component(assets, sprite, x, y, 0, drawn->entries[drawn->count]);
        return;
    }
    int frame = rig_random(rig, 0, assets->frames.count - 1);
    RIG_DO(rig, DRAW_METASPRITE, frame, x, y, flips & ATTRIBUTE_FLIP_H, flips & ATTRIBUTE_FLIP_V);
    FOR_EACH (Component, component, assets->frames.items[frame].components)
        drawn->count += draw_component(assets, component, x, y, flips, drawn->entries[drawn->count]);
}

static void check_shown(const Rig *rig, Drawn *drawn, int owned_slot) {
    int shown = 0, wanted = MIN(drawn->count, SLOTS - 1);
    for (int slot = 0; slot < SLOTS; slot++) {
        const uint8_t *entry = &rig->console->ppu.oam[(size_t)slot * 4];
        if (slot == owned_slot)
            assert_memory_equal(entry, ((uint8_t[]){0xFF, OWNED_TILE, 0, 0}), 4);
        if (entry[0] == 0xFF)
            continue;
        int at = 0;
        while (at < drawn->count && memcmp(drawn->entries[at], entry, 4) != 0)
            at++;
        assert_true(at < drawn->count);
        memmove(drawn->entries[at], drawn->entries[--drawn->count], 4);
        shown++;
    }
    assert_int_equal(shown, wanted);
}

/* Gives a hash of which slots showed what. */
static uint32_t play(Rig *rig, int owned_slot) {
    uint32_t hash = 0;
    const Assets *assets = start(rig, owned_slot, true);
    for (int round = 0; round < 400; round++) {
        Drawn drawn = {0};
        for (int left = rig_random(rig, 0, round % 50 < 25 ? 8 : 40); left; left--)
            draw_at_random(rig, assets, &drawn);
        rig_turn_frame(rig);
        check_shown(rig, &drawn, owned_slot);
        for (int i = 0; i < 4 * SLOTS; i++)
            hash = hash * 31 + (rig->console->ppu.oam[i & ~3] == 0xFF ? 0 : rig->console->ppu.oam[i]);
    }
    return hash;
}

static void shows_what_the_frame_drew(void **state) { play(*state, 0); }

static void works_round_an_owned_slot(void **state) { play(*state, 30); }

static void the_order_is_the_same_at_every_level(void **state) {
    Rig *rig = *state;
    uint32_t seed = rig->random_state, for_speed = play(rig, 0);
    rig->random_state = seed;
    rig->level = "s";
    assert_int_equal(play(rig, 0), for_speed);
}

/* Over `frames`, each sprite must be among the first eight of its line at least once, and again after that. */
static void check_turns(Rig *rig, int count, int per_line, int frames) {
    start(rig, 0, false);
    for (int pass = 0; pass < 2; pass++) {
        bool seen[256] = {false};
        for (int frame = 0; frame < frames; frame++) {
            int on_line[256] = {0};
            for (int i = 0; i < count; i++)
                RIG_DO(rig, DRAW_SPRITE, i % per_line * 8, 1 + i / per_line * 8, i, 0);
            rig_end_update(rig);
            for (const uint8_t *entry = rig->console->ppu.oam; entry < rig->console->ppu.oam + 256; entry += 4)
                seen[entry[1]] |= entry[0] != 0xFF && on_line[entry[0]]++ < SPRITES_PER_LINE;
        }
        assert_null(memchr(seen, false, count));
    }
}

static void a_crowded_line_flickers(void **state) {
    check_turns(*state, 9, 9, 4);
    check_turns(*state, 30, 30, 9);
}

static void surplus_sprites_flicker(void **state) {
    check_turns(*state, 70, 8, 2);
    check_turns(*state, 200, 8, 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(shows_what_the_frame_drew), RIG_TEST(works_round_an_owned_slot),
                                       RIG_TEST_AT(the_order_is_the_same_at_every_level, "2"),
                                       RIG_TEST(a_crowded_line_flickers), RIG_TEST(surplus_sprites_flicker)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
