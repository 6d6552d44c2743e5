/* What features cost in ROM and RAM: nothing when unused, and no more than their ceilings when used. */
#include "art.h"

#include <string.h>

static const Image *build(Rig *rig, const char *declarations, const char *set_up, const char *update) {
    rig_load(rig, arena_format(&rig->arena,
                               "program Sized;\nvar Port: byte absolute $5000;\n%s\nprocedure Update;\nbegin %s end;\n"
                               "begin %s nes.on_update(Update); nes.run; end.\n",
                               declarations, update, set_up));
    return rig->build->cartridge.image;
}

/* The bytes of the runtime's variables or tables with one of these names, which stand between spaces. */
static int bytes_named(Rig *rig, SymbolKind kind, const char *names) {
    int total = 0;
    FOR_EACH (const Symbol *, symbol, rig->build->cartridge.image->symbols)
        if (symbol->kind == kind && symbol->name && symbol->address != NO_ADDRESS &&
            strstr(names, arena_format(&rig->arena, " %s ", symbol->name)))
            total += symbol->size;
    return total;
}

static const char *write_collision_map(Rig *rig) {
    Text text = {0};
    for (int i = 0; i < SCREEN_TILES; i++)
        text_format(&rig->arena, &text, "%d%s", rig_random(rig, 0, 1), (i + 1) % MAP_COLUMNS ? "" : "\n");
    rig_write(rig, "level.cmap", text.items, text.count);
    return "{$collision-map 'level.cmap'}";
}

static void an_empty_program_is_tiny(void **state) {
    const Image *empty = build(*state, "", "", "");
    assert_in_range(empty->rom_used, 0, 400);
    assert_in_range(empty->ram_used, 0, 32);
}

static void an_uncalled_builtin_costs_nothing(void **state) {
    Rig *rig = *state;
    const Image *empty = build(rig, "", "", "");
    const char *declarations = arena_format(
        &rig->arena,
        "%s%s%s\nprocedure Unused;\nvar R: nes_rect; S: nes_score;\nbegin\nnes.set_tile(Port, 1, nes.get_tile(1, "
        "Port)); "
        "nes.set_scroll(1, 2); nes.set_brightness(Port); nes.print_score(1, 1, S, 5); nes.map_set(1, 1, Port);\n"
        "nes.draw_metasprite(ant.a0_0, 1, 2, true, true); Port := nes.move(R, 1, 1) + nes.random_byte();\n"
        "Port := ord(nes.collides(R, R) or nes.background_collision(1, 2)); nes.draw_map; "
        "nes.set_background_color($01);\nend;",
        write_chr(rig), write_art(rig, "ant", ART_VARIED, 4, 4), write_collision_map(rig));
    const Image *unused = build(rig, declarations, "", "");
    assert_int_equal(unused->rom_used, empty->rom_used);
    assert_int_equal(unused->ram_used, empty->ram_used);
}

static void one_feature_does_not_bring_another(void **state) {
    Rig *rig = *state;
    const char *art =
        arena_format(&rig->arena, "%s%s M: metasprite;", write_chr(rig), write_art(rig, "ant", ART_GRID, 4, 4));
    build(rig, art, "M := nes.metasprite_create(ant.a0_0); nes.metasprite_show(M);",
          "nes.metasprite_set_position(M, Port, Port); nes.set_tile(1, 1, nes.controller(1));");
    assert_int_equal(bytes_named(rig, SYMBOL_RAM,
                                 " Timers Selections Playbacks SavedY ShownNametable Attributes Pad2 LastPad1 "
                                 "FadedColors PoolCursor PalettesChanged "),
                     0);
    assert_int_equal(bytes_named(rig, SYMBOL_DATA, " FrameDuration FollowingFrame AnimationFrame BoxX BoxWidth "), 0);
    assert_true(bytes_named(rig, SYMBOL_RAM, " Queue ") > 0);
}

static void collision_helpers_keep_their_ceilings(void **state) {
    Rig *rig = *state;
    int empty = build(rig, "", "", "")->ram_used;
    const char *map = write_collision_map(rig), *look_up = "Port := ord(nes.background_collision(Port, Port));";
    assert_in_range(build(rig, map, "", look_up)->ram_used - empty, 0, 2);
    if (*rig->level == 's')
        assert_int_equal(bytes_named(rig, SYMBOL_DATA, " SolidBits BitMasks MapCells CellKinds "), 120 + 8);
    const Image *tests = build(rig, "A, B: nes_rect;", "",
                               "A.X := Port; A.Y := Port; A.Width := Port; A.Height := Port; "
                               "Port := ord(nes.collides(A, B) or nes.point_in_rect(Port, Port, A)); B := A;");
    assert_in_range(tests->ram_used - empty - 2 * 4, 0, 10);
}

static const Image *build_animated(Rig *rig, int instances, const char *art) {
    return build(
        rig, arena_format(&rig->arena, "%s%s M: array[1..%d] of metasprite;", write_chr(rig), art, instances),
        "nes.metasprite_create_all(M, ant.a0_0);",
        "nes.metasprite_show(M[Port]); nes.metasprite_set_position(M[Port], Port, Port); "
        "nes.metasprite_set_flip_horizontal(M[Port], Port = 1); "
        "nes.metasprite_set_animation(M[Port], nes_animation(Port)); nes.metasprite_restart_animation(M[Port]); "
        "Port := ord(nes.metasprite_animation_finished(M[Port]));");
}

static void animation_keeps_its_ceilings(void **state) {
    static const char variables[] = " AnchorX AnchorY Frames Styles Shapes Timers Selections Playbacks ";
    Rig *rig = *state;
    const char *art = write_art(rig, "ant", ART_GRID, 6, 9);
    int few = build_animated(rig, 2, art)->ram_used, many = build_animated(rig, 16, art)->ram_used;
    /* The program's own array has a byte for each. */
    assert_in_range(many - few, 1, 14 * (8 + 1));
    assert_in_range(bytes_named(rig, SYMBOL_RAM, variables), 1, 16 * 8);
    const Assets *assets = rig->build->program->assets;
    int tables =
        bytes_named(rig, SYMBOL_DATA, " FrameDuration FollowingFrame FrameChanges AnimationFrame AnimationPlayback ");
    if (*rig->level == 's')
        assert_in_range(tables, 1, 5 * assets->animations.count + 2 * assets->frames.count);
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(an_empty_program_is_tiny), RIG_TEST(an_uncalled_builtin_costs_nothing),
                                       RIG_TEST(one_feature_does_not_bring_another),
                                       RIG_TEST(collision_helpers_keep_their_ceilings),
                                       RIG_TEST(animation_keeps_its_ceilings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
