/* The tile queue, text, screens and drawn maps, against a model of the nametable, with NMIs landing anywhere. */
#include "rig.h"

#include <string.h>

enum { SET_TILE, SET_ATTRIBUTE, FILL, PRINT, NUMBER, RECOLOR, LOAD, DRAW_MAP, MAP_SET, PALETTES, GET_TILE, OVERFLOWED };
enum { SCREENS = 3, MAPS = 2, METATILES = 6, NO_MAP = -1, QUEUED_TILES = 24 };

static const char *const texts[] = {"", "Hi", "The quick brown fox jumps over the lazy dog"};

typedef struct {
    Rig *rig;
    uint8_t screens[SCREENS][SCREEN_BYTES], cells[MAPS][SCREEN_TILES], expected[SCREEN_BYTES];
    int drawn_map, blank_frames, slow_frames;
    bool reads_tiles;
} Stage;

static void put(Stage *stage, int column, int row, int tile) {
    if (column < MAP_COLUMNS && row < MAP_ROWS)
        stage->expected[row * MAP_COLUMNS + column] = tile;
}

static void recolor(Stage *stage, int column, int row, int palette) {
    int shift = row % 2 * 4 + column % 2 * 2;
    if (column > 15 || row > 14 || palette > 3)
        return;
    uint8_t *attribute = &stage->expected[SCREEN_TILES + row / 2 * 8 + column / 2];
    *attribute = (*attribute & ~(3 << shift)) | palette << shift;
}

/* Map 0 has large cells, and metatile N is tiles 10N + 1 to 10N + 4. */
static void put_cell(Stage *stage, int column, int row, int cell) {
    if (stage->drawn_map == 1)
        put(stage, column, row, cell == EMPTY_CELL ? 0 : cell);
    if (stage->drawn_map != 0 || column > 15 || row > 14)
        return;
    for (int i = 0; i < 4; i++)
        put(stage, 2 * column + i % 2, 2 * row + i / 2, cell < METATILES ? 10 * cell + i + 1 : 0);
    recolor(stage, column, row, cell < METATILES ? cell % 4 : 0);
}

static void count_frame(void *context) {
    Stage *stage = context;
    stage->slow_frames += !stage->rig->console->figures.idle;
    stage->blank_frames += !console_is_rendering(stage->rig->console);
}

/* The screens are noise with every byte value, runs of every length, and one value. */
static void write_assets(Stage *stage) {
    Rig *rig = stage->rig;
    for (int i = 0; i < SCREEN_BYTES; i++) {
        stage->screens[0][i] = i % 3 ? rig_random(rig, 0, 255) : i / 3 % 256;
        stage->screens[1][i] = i && rig_random(rig, 0, i / 8) ? stage->screens[1][i - 1] : rig_random(rig, 0, 255);
        stage->screens[2][i] = 7;
    }
    for (int i = 0; i < SCREENS; i++)
        rig_write(rig, arena_format(&rig->arena, "%d.nam", i), stage->screens[i], SCREEN_BYTES);
    for (int i = 0; i < MAPS * SCREEN_TILES; i++)
        stage->cells[i % MAPS][i / MAPS] = (uint8_t)rig_random(rig, -1, METATILES + 1);
    rig_write_csv(rig, "0.csv", stage->cells[0], 16, 15);
    rig_write_csv(rig, "1.csv", stage->cells[1], MAP_COLUMNS, MAP_ROWS);
}

/* A copy of the tiles and a copy of a map of small cells do not fit in RAM together. */
static Stage *start(Rig *rig, bool reads_tiles, bool waits_in_main, const char *vblank) {
    Stage *stage = NEW(&rig->arena, Stage);
    *stage = (Stage){.rig = rig, .drawn_map = NO_MAP, .reads_tiles = reads_tiles};
    write_assets(stage);
    const char *statements[] = {
        [SET_TILE] = "nes.set_tile(A, B, C)",
        [SET_ATTRIBUTE] = "nes.set_attribute(A, B, C)",
        [FILL] = "nes.fill_tiles(A, B, C, D, E)",
        [PRINT] = "nes.print(A, B, Texts[C])",
        [NUMBER] = "nes.print_number(A, B, (word(C) shl 8) + D, E)",
        [RECOLOR] = "nes.set_cell_palette(A, B, C)",
        [LOAD] = "nes.load_screen(Screens[A])",
        [DRAW_MAP] = "nes.use_map(Maps[A]); nes.draw_map",
        [MAP_SET] = reads_tiles ? "" : "nes.map_set(A, B, C)",
        [PALETTES] = "nes.set_brightness(A); nes.set_background_color($21); nes.set_scroll(B, C); nes.sprite_show($00)",
        [GET_TILE] = reads_tiles ? "Output := nes.get_tile(A, B)" : "",
        [OVERFLOWED] = "Output := ord(nes.background_updates_overflowed()); nes.clear_background_update_overflow",
        NULL};
    Text text = {0};
    text_format(&rig->arena, &text,
                "const S0 = nes.screen('0.nam'); S1 = nes.screen('1.nam'); S2 = nes.screen('2.nam');\n"
                "M0 = nes.map('0.csv'); M1 = nes.map('1.csv');\nScreens: array[0..2] of nes_screen = (S0, S1, S2);\n"
                "Maps: array[0..1] of nes_map = (M0, M1);\nTexts: array[0..2] of string = ('%s', '%s', '%s');\n"
                "Looks: array[0..%d] of nes_metatile = (",
                texts[0], texts[1], texts[2], METATILES - 1);
    for (int i = 0; i < METATILES; i++)
        text_format(&rig->arena, &text, "%s(TopLeft: %d; TopRight: %d; BottomLeft: %d; BottomRight: %d; Palette: %d)",
                    i ? ",\n" : "", 10 * i + 1, 10 * i + 2, 10 * i + 3, 10 * i + 4, i % 4);
    text_format(&rig->arena, &text,
                ");\nvar Sink: byte absolute $5002;\nprocedure VBlank;\nvar I: byte;\nbegin %s end;",
                vblank ? vblank : "");
    const char *set_up = vblank ? "nes.use_metatiles(Looks); nes.on_vblank(VBlank);" : "nes.use_metatiles(Looks);";
    rig_start(rig, (Driver){text.items, set_up, statements, waits_in_main});
    rig->on_frame = count_frame;
    rig->context = stage;
    return stage;
}

static void print_text(Stage *stage, int column, int row, const char *text) {
    for (int i = 0; text[i]; i++)
        put(stage, column + i, row, text[i]);
}

static void print_number(Stage *stage, int column, int row) {
    int value = rig_random(stage->rig, 0, 65535) >> rig_random(stage->rig, 0, 16),
        digits = rig_random(stage->rig, 1, 8);
    char *text = arena_format(&stage->rig->arena, "%0*d", digits, value);
    if ((int)strlen(text) > digits) {
        memset(text, '9', digits);
        text[digits] = '\0';
    }
    RIG_DO(stage->rig, NUMBER, column, row, value >> 8, value, digits);
    print_text(stage, column, row, text);
}

static void write_at_random(Stage *stage) {
    Rig *rig = stage->rig;
    int call = rig_random(rig, SET_TILE, LOAD), column = rig_random(rig, 0, 33), row = rig_random(rig, 0, 31);
    int value = rig_random(rig, 0, 255), width = rig_random(rig, 0, 34), height = rig_random(rig, 0, 4);
    if (call == SET_TILE) {
        for (int i = 0; i < height; i++) {
            RIG_DO(rig, call, column + i, row, value + i);
            put(stage, column + i, row, value + i);
        }
    } else if (call == SET_ATTRIBUTE) {
        RIG_DO(rig, call, column / 4, row % 9, value);
        if (column / 4 < 8 && row % 9 < 8)
            stage->expected[SCREEN_TILES + row % 9 * 8 + column / 4] = value;
    } else if (call == FILL) {
        RIG_DO(rig, call, column, row, width, height, value);
        for (int i = 0; i < width * height; i++)
            put(stage, column + i % width, row + i / width, value);
    } else if (call == PRINT) {
        RIG_DO(rig, call, column, row, value % COUNT_OF(texts));
        print_text(stage, column, row, texts[value % COUNT_OF(texts)]);
    } else if (call == NUMBER) {
        print_number(stage, column, row);
    } else if (call == RECOLOR) {
        RIG_DO(rig, call, column / 2, row / 2, height);
        recolor(stage, column / 2, row / 2, height);
    } else if (!stage->reads_tiles) {
        RIG_DO(rig, MAP_SET, column, row, value % 8);
        put_cell(stage, column, row, value % 8);
    }
}

static void replace_background(Stage *stage, int choice) {
    RIG_DO(stage->rig, choice < SCREENS ? LOAD : DRAW_MAP, choice % SCREENS);
    stage->drawn_map = choice < SCREENS ? NO_MAP : choice - SCREENS;
    if (choice < SCREENS) {
        memcpy(stage->expected, stage->screens[choice], SCREEN_BYTES);
        return;
    }
    memset(stage->expected, 0, SCREEN_BYTES);
    int columns = stage->drawn_map ? MAP_COLUMNS : 16;
    for (int i = 0; i < SCREEN_TILES; i++)
        put_cell(stage, i % columns, i / columns, stage->cells[stage->drawn_map][i]);
}

static void check_nametable(Stage *stage) {
    Rig *rig = stage->rig;
    rig_turn_frame(rig);
    assert_true(console_is_rendering(rig->console));
    assert_memory_equal(rig->console->ppu.nametables, stage->expected, SCREEN_BYTES);
    for (int i = 0; stage->reads_tiles && i < 8; i++) {
        int column = rig_random(rig, 0, 32), row = rig_random(rig, 0, 30);
        bool inside = column < MAP_COLUMNS && row < MAP_ROWS;
        assert_int_equal(RIG_DO(rig, GET_TILE, column, row), inside ? stage->expected[row * MAP_COLUMNS + column] : 0);
    }
}

static void play(Stage *stage) {
    Rig *rig = stage->rig;
    for (int round = 0; round < 250; round++) {
        for (int left = rig_random(rig, 0, 12); left; left--) {
            RIG_DO(rig, PALETTES, left % 5, round, left);
            rig->nmi_countdown = rig_random(rig, 0, 2) ? 0 : rig_random(rig, 1, 150);
            if (rig_random(rig, 0, 60) == 0)
                replace_background(stage, rig_random(rig, 0, SCREENS + MAPS - 1));
            write_at_random(stage);
        }
        check_nametable(stage);
    }
}

static void in_an_update(void **state) { play(start(*state, false, false, NULL)); }

static void in_the_main_block_with_get_tile(void **state) { play(start(*state, true, true, NULL)); }

static void beside_a_long_vblank_callback(void **state) {
    play(start(*state, true, false, "for I := 1 to 60 do Sink := I;"));
}

static void a_frame_takes_scattered_tiles_or_two_rows(void **state) {
    for (int reads_tiles = 0; reads_tiles < 2; reads_tiles++) {
        Stage *stage = start(*state, reads_tiles, false, NULL);
        Rig *rig = stage->rig;
        rig_turn_frame(rig);
        for (int pattern = 0; pattern < 3; pattern++) {
            int frame = rig->console->frame;
            RIG_DO(rig, PALETTES, pattern, 0, 0);
            for (int i = 0; i < (pattern ? 2 * MAP_COLUMNS : QUEUED_TILES); i++) {
                int column = pattern ? i % MAP_COLUMNS : i, row = pattern ? 7 + i / MAP_COLUMNS * pattern : i;
                RIG_DO(rig, SET_TILE, column, row, 1 + i + pattern);
                put(stage, column, row, 1 + i + pattern);
            }
            assert_false(RIG_DO(rig, OVERFLOWED, 0));
            check_nametable(stage);
            assert_int_equal(rig->console->frame, frame + 1);
        }
        RIG_DO(rig, FILL, 0, 0, MAP_COLUMNS, 3, 1);
        assert_true(RIG_DO(rig, OVERFLOWED, 0));
        assert_false(RIG_DO(rig, OVERFLOWED, 0));
    }
}

/* The worst case is worked out for scattered tiles, and must hold for the longest run too. */
static void a_full_queue_stays_within_the_computed_worst_case(void **state) {
    Stage *stage = start(*state, true, false, NULL);
    Rig *rig = stage->rig;
    for (int length = 1; length <= 3 * MAP_COLUMNS; length++) {
        RIG_DO(rig, PALETTES, length % 5, length, 0);
        int room = 3 * QUEUED_TILES;
        for (int i = 0; (room -= i % length ? 1 : 3) >= 0; i++)
            RIG_DO(rig, SET_TILE, (i + i / length) % MAP_COLUMNS, (i + i / length) / MAP_COLUMNS, length);
        assert_false(RIG_DO(rig, OVERFLOWED, 0));
        rig_turn_frame(rig);
        assert_in_range(rig->console->running.vblank_use, 1500, rig->build->cartridge.image->vblank_cycles);
    }
}

static void a_new_background_takes_one_blank_frame(void **state) {
    for (int reads_tiles = 0; reads_tiles < 2; reads_tiles++) {
        Stage *stage = start(*state, reads_tiles, false, NULL);
        for (int choice = 0; choice < SCREENS + MAPS; choice++) {
            stage->blank_frames = stage->slow_frames = 0;
            RIG_DO(stage->rig, SET_TILE, 1, 1, 99);
            replace_background(stage, choice);
            check_nametable(stage);
            assert_int_equal(stage->blank_frames, 1);
            assert_in_range(stage->slow_frames, 0, reads_tiles);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(in_an_update),
                                       RIG_TEST(in_the_main_block_with_get_tile),
                                       RIG_TEST(beside_a_long_vblank_callback),
                                       RIG_TEST(a_frame_takes_scattered_tiles_or_two_rows),
                                       RIG_TEST(a_full_queue_stays_within_the_computed_worst_case),
                                       RIG_TEST(a_new_background_takes_one_blank_frame)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
