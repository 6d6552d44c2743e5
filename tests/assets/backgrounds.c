/* CHR, screens, palettes and metatiles in each format. */
#include "fixture.h"

#include "assets/background.h"
#include "assets/codes.h"

enum { WIDTH = 256, HEIGHT = 240 };

static const uint8_t four_palettes[16] = {0x21, 0x07, 0x17, 0x27, 0x21, 0x0A, 0x1A, 0x27,
                                          0x21, 0x0F, 0x00, 0x30, 0x21, 0x04, 0x17, 0x30};

static Screen *screen_from(Fixture *fixture, const char *name) {
    return read_screen(open_fixture(fixture, ROLE_SCREEN, name), (ScreenOptions){0});
}

static int screen_color(const Assets *assets, const Screen *screen, int x, int y) {
    int tile = assets->background_table * TABLE_TILES + screen->bytes[y / 8 * 32 + x / 8];
    int value = tile_value(assets, tile, x % 8, y % 8);
    int palette = screen->bytes[SCREEN_TILES + y / 32 * 8 + x / 32] >> (y / 16 % 2 * 4 + x / 16 % 2 * 2) & 3;
    return screen->palettes.colors[value ? palette * 4 + value : 0];
}

static void expect_picture(const Fixture *fixture, const Screen *screen, const uint8_t *colors) {
    expect_quiet(fixture);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        assert_int_equal(screen_color(fixture->assets, screen, i % WIDTH, i / WIDTH), colors[i]);
}

/* Indexes into four_palettes, from `shapes` different tiles. */
static uint8_t *random_picture(Arena *arena, uint32_t seed, int shapes) {
    uint8_t *pixels = NEW_ARRAY(arena, uint8_t, WIDTH * HEIGHT);
    for (int tile = 0; tile < SCREEN_TILES; tile++) {
        int left = tile % 32 * 8, top = tile / 32 * 8, palette = (left / 16 + top / 16 * 3) % 4;
        uint32_t shape = (uint32_t)next_random(&seed, shapes) * 7919 + (uint32_t)shapes;
        for (int i = 0; i < 64; i++)
            pixels[(top + i / 8) * WIDTH + left + i % 8] = (uint8_t)(palette * 4 + next_random(&shape, 4));
    }
    return pixels;
}

static uint8_t *colored(Arena *arena, const uint8_t *indexes) {
    uint8_t *colors = NEW_ARRAY(arena, uint8_t, WIDTH * HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        colors[i] = four_palettes[indexes[i]];
    return colors;
}

static void every_colour_is_its_own_nearest(void **state) {
    (void)state;
    for (int color = 0; color < NES_COLOR_COUNT; color++)
        assert_int_equal(nearest_color(nes_rgb[color]), !nes_rgb[color] ? NES_BLACK : color == 0x20 ? 0x30 : color);
}

static void pictures_share_the_chr_with_raw_tiles(void **state) {
    Fixture *fixture = *state;
    uint8_t raw[100 * TILE_BYTES];
    memset(raw, 0x5A, sizeof raw);
    write_bytes(fixture, "raw.chr", raw, sizeof raw);
    set_flag(fixture, SETTING_CHR, "raw.chr");
    load_flags(fixture);
    const uint8_t *first = colored(&fixture->arena, random_picture(&fixture->arena, 1, 70));
    const uint8_t *second = random_picture(&fixture->arena, 2, 80);
    write_png(fixture, "first.PNG", WIDTH, HEIGHT, first, NULL);
    write_png(fixture, "second.png", WIDTH, HEIGHT, second, four_palettes);
    const Screen *from_rgba = screen_from(fixture, "first.PNG"), *from_indexes = screen_from(fixture, "second.png");
    expect_picture(fixture, from_rgba, first);
    expect_picture(fixture, from_indexes, colored(&fixture->arena, second));
    assert_memory_equal(from_indexes->palettes.colors, four_palettes, 16);
    assert_memory_equal(fixture->assets->chr, raw, sizeof raw);
    assert_memory_equal(read_palettes(open_fixture(fixture, ROLE_PALETTES, "first.PNG"), NULL, -1).colors,
                        from_rgba->palettes.colors, 16);

    /* A nametable read afterwards still sees the raw file's blank tiles. */
    uint8_t nametable[SCREEN_TILES];
    memset(nametable, 255, sizeof nametable);
    write_bytes(fixture, "blank.nam", nametable, sizeof nametable);
    assert_memory_equal(fixture->assets->chr + screen_from(fixture, "blank.nam")->bytes[0] * TILE_BYTES,
                        (uint8_t[TILE_BYTES]){0}, TILE_BYTES);
}

static void art_that_cannot_fit_is_located(void **state) {
    Fixture *fixture = *state;
    uint8_t *colors = colored(&fixture->arena, random_picture(&fixture->arena, 3, 20));
    colors[50 * WIDTH + 100] = 0x2C;
    write_png(fixture, "a.png", WIDTH, HEIGHT, colors, NULL);
    assert_null(screen_from(fixture, "a.png"));
    expect_diagnostic(fixture, E_IMAGE_COLORS, "a.png: the 16x16 area at pixel (96, 48)");
    for (int i = 0; i < 256; i++)
        colors[(48 + i / 16) * WIDTH + 96 + i % 16] = 0x2C;
    write_png(fixture, "a.png", WIDTH, HEIGHT, colors, NULL);
    assert_null(screen_from(fixture, "a.png"));
    expect_diagnostic(fixture, E_IMAGE_COLORS, "(96, 48) has the colours $2C; the limit is 4 palettes");
    write_png(fixture, "a.png", WIDTH + 8, 8, colors, NULL);
    assert_null(screen_from(fixture, "a.png"));
    expect_diagnostic(fixture, E_IMAGE_SIZE, "264x8");
    write_text(fixture, "a.png", "\x89PNG\r\n\x1A\n");
    assert_null(screen_from(fixture, "a.png"));
    expect_diagnostic(fixture, E_IMAGE_FILE, "cut short");
    write_png(fixture, "a.png", WIDTH, HEIGHT, random_picture(&fixture->arena, 4, 900), four_palettes);
    assert_null(screen_from(fixture, "a.png"));
    expect_diagnostic(fixture, E_CHR_FULL, "the limit is 256");
}

static void the_font_is_displaced_last(void **state) {
    Fixture *fixture = *state;
    ProgramNeeds needs = {.background_table = -1, .sprite_table = -1};
    memset(needs.printed + ' ', true, '~' - ' ' + 1);
    write_png(fixture, "a.png", WIDTH, HEIGHT, random_picture(&fixture->arena, 5, 150), four_palettes);
    assert_non_null(screen_from(fixture, "a.png"));
    finish_tiles(fixture->assets, &needs);
    expect_quiet(fixture);
    write_png(fixture, "b.png", WIDTH, HEIGHT, random_picture(&fixture->arena, 5, 20), four_palettes);
    assert_non_null(screen_from(fixture, "b.png"));
    finish_tiles(fixture->assets, &needs);
    expect_diagnostic(fixture, E_CHR_FULL, "font");
}

static void tile_sheets_are_numbered_by_rows(void **state) {
    Fixture *fixture = *state;
    static const uint8_t shades[] = {0x0F, 0x00, 0x10, 0x30};
    uint8_t indexes[16 * 16], colors[16 * 16];
    for (int i = 0; i < 256; i++) {
        indexes[i] = (uint8_t)(3 - (i / 128 * 2 + i / 8 % 2));
        colors[i] = shades[indexes[i]];
    }
    write_png(fixture, "indexed.png", 16, 16, indexes, four_palettes);
    write_png(fixture, "grey.png", 16, 16, colors, NULL);
    for (int i = 0; i < 2; i++) {
        set_flag(fixture, SETTING_CHR, i ? "grey.png" : "indexed.png");
        const Assets *assets = load_flags(fixture);
        expect_quiet(fixture);
        for (int tile = 0; tile < 4; tile++)
            assert_int_equal(tile_value(assets, tile, 3, 5), 3 - tile);
        assert_memory_equal(assets->background_palettes.colors, i ? shades : four_palettes, 4);
    }
}

static void flags_keep_their_error_codes(void **state) {
    Fixture *fixture = *state;
    static const struct {
        const char *text;
        SettingId id;
        int code;
    } cases[] = {
        {"absent", SETTING_CHR, 6002},
        {".", SETTING_CHR, 6003},
        {"short", SETTING_CHR, 6004},
        {"short", SETTING_NAMETABLE_TILES, 6005},
        {"absent", SETTING_NAMETABLE, 6006},
        {".", SETTING_NAMETABLE, 6007},
        {"short", SETTING_NAMETABLE, 6008},
        {"both", SETTING_MIRRORING, 6010},
        {"16", SETTING_SPRITE_SIZE, 6033},
        {"absent", SETTING_METASPRITE, 6011},
        {".", SETTING_METASPRITE, 6012},
        {"short", SETTING_METASPRITE, 6013},
        {"absent", SETTING_COLLISION_MAP, 6019},
        {".", SETTING_COLLISION_MAP, 6020},
        {"short", SETTING_COLLISION_MAP, 6021},
    };
    write_text(fixture, "short", "0101");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        set_flag(fixture, cases[i].id, cases[i].text);
        load_flags(fixture);
        expect_diagnostic(fixture, cases[i].code, "");
    }
}

static void screens_read_alike_in_every_format(void **state) {
    Fixture *fixture = *state;
    static const uint8_t packed[] = {9, 7, 1, 9, 255, 9, 255, 9, 255, 9, 192, 2, 0xE4, 9, 63, 9, 0, 32, 0, 30, 0};
    uint8_t plain[SCREEN_BYTES + 4] = {[SCREEN_BYTES] = 32, [SCREEN_BYTES + 2] = 30};
    memset(plain, 1, SCREEN_TILES);
    memset(plain + SCREEN_TILES, 0xE4, 64);
    plain[0] = 7;
    plain[SCREEN_TILES - 1] = 2;
    Text c_text = {0}, raw_text = {0};
    for (size_t i = 0; i < sizeof packed - 4; i++)
        text_format(&fixture->arena, &c_text, "0x%02x,%s", packed[i], i % 8 ? "" : "\r\n");
    for (int i = 0; i < SCREEN_BYTES; i++)
        text_format(&fixture->arena, &raw_text, "%s$%02x", i % 16 ? "," : " ; 16 more\n\t.byte ", plain[i]);
    write_bytes(fixture, "a.nam", plain, SCREEN_BYTES);
    write_bytes(fixture, "a.RLE", packed, sizeof packed - 4);
    write_bytes(fixture, "a.map", plain, sizeof plain);
    write_bytes(fixture, "a.mrle", packed, sizeof packed);
    write_text(fixture, "a.h", "\xEF\xBB\xBF/* {1} */\nconst unsigned char level2[17]={\r\n%s};\r\n", c_text.items);
    write_text(fixture, "a.s", "level2:%s\n", raw_text.items);
    write_text(fixture, "a.nss",
               "NSTssTXT\r\n\r\nNameTable=0701[3be]02\r\nAttrTable=e4[40]\r\nCHRMain=00[10]ff[1ff0]\r\n"
               "VarPalBank=1\r\nPalette=00[10]0d01020321[c]00[20]\r\n");
    static const char *const names[] = {"a.nam", "a.RLE", "a.map", "a.mrle", "a.h", "a.s", "a.nss"};
    const Screen *screen = NULL;
    for (int i = 0; i < COUNT_OF(names); i++) {
        screen = screen_from(fixture, names[i]);
        expect_quiet(fixture);
        assert_memory_equal(screen->bytes, plain, SCREEN_BYTES);
    }
    assert_memory_equal(screen->palettes.colors, "\x0F\x01\x02\x03\x21", 5);
    assert_int_equal(tile_value(fixture->assets, 7, 0, 0), 3);

    write_bytes(fixture, "tiles.nam", plain, SCREEN_TILES);
    write_bytes(fixture, "a.atr", plain + SCREEN_TILES, 64);
    assert_int_equal(screen_from(fixture, "tiles.nam")->bytes[SCREEN_TILES], 0);
    set_flag(fixture, SETTING_NAMETABLE_TILES, "tiles.nam");
    set_flag(fixture, SETTING_NAMETABLE_ATTRIBUTES, "a.atr");
    assert_memory_equal(load_flags(fixture)->screens.items[0]->bytes, plain, SCREEN_BYTES);
    write_bytes(fixture, "a.rle", packed, 12);
    assert_null(screen_from(fixture, "a.rle"));
    expect_diagnostic(fixture, E_SCREEN_FORMAT, "RLE");
}

static void a_large_session_is_read_a_screen_at_a_time(void **state) {
    Fixture *fixture = *state;
    write_text(fixture, "first.nss",
               "NSTssTXT\nNameTable=01[3c0]\nAttrTable=00[40]\nCHRMain=ff[2000]\nPalette=0f[10]\n"
               "VarBankActive=4096\n");
    write_text(fixture, "tall.nss",
               "NSTssTXT\nVarNameW=32\nVarNameH=60\nNameTable=00[3c0]05[3c0]\n"
               "AttrTable=00[38]f0[8]55[38]\nCHRMain=00[50]ff[1fb0]\nPalette=0f[10]\n");
    assert_non_null(screen_from(fixture, "first.nss"));
    assert_int_equal(fixture->assets->background_table, 1);
    assert_null(screen_from(fixture, "tall.nss"));
    expect_diagnostic(fixture, E_IMAGE_SIZE, "256x480");
    const Screen *lower =
        read_screen(open_fixture(fixture, ROLE_SCREEN, "tall.nss"), (ScreenOptions){NULL, true, 1, 0});
    expect_quiet(fixture);
    assert_int_equal(tile_value(fixture->assets, TABLE_TILES + lower->bytes[0], 0, 0), 3);
    assert_int_equal(lower->bytes[SCREEN_TILES], 0x5F);
}

static void palette_files_are_checked(void **state) {
    Fixture *fixture = *state;
    write_bytes(fixture, "a.pal", four_palettes, 16);
    assert_memory_equal(read_palettes(open_fixture(fixture, ROLE_PALETTES, "a.pal"), NULL, -1).colors, four_palettes,
                        16);
    write_bytes(fixture, "a.pal", (uint8_t[192]){0}, 192);
    read_palettes(open_fixture(fixture, ROLE_PALETTES, "a.pal"), NULL, -1);
    expect_diagnostic(fixture, E_PALETTE_FILE, "RGB table");
    write_bytes(fixture, "a.pal", (uint8_t[16]){[5] = 0x40}, 16);
    read_palettes(open_fixture(fixture, ROLE_PALETTES, "a.pal"), NULL, -1);
    expect_diagnostic(fixture, E_PALETTE_FILE, "colour 5 is $40");
}

/* Two tiles, doubled, with a margin of 1 and spacing of 2. */
static void tilesets_give_metatiles_and_screens(void **state) {
    Fixture *fixture = *state;
    const uint8_t *source = colored(&fixture->arena, random_picture(&fixture->arena, 6, 50));
    uint8_t sheet[34][68];
    memset(sheet, 0x14, sizeof sheet);
    for (int y = 0; y < 32; y++)
        for (int x = 0; x < 64; x++)
            sheet[1 + y][1 + x + x / 32 * 2] = source[y / 2 * WIDTH + x / 2];
    write_png(fixture, "art/tiles.png", 68, 34, &sheet[0][0], NULL);
    write_text(fixture, "art/tiles.tsx",
               "<tileset tilewidth='32' tileheight='32' margin='1' spacing='2'>"
               "<image source='C:\\Users\\art\\Tiles.PNG'/></tileset>");
    write_text(fixture, "a.tmx",
               "<map width='3' height='1' tilewidth='32' tileheight='32'>"
               "<tileset firstgid='5' source='art\\tiles.tsx'/>"
               "<layer><data encoding='csv'>5,2147483654,2684354565</data></layer></map>");
    Metatiles metatiles = {0};
    assert_true(read_metatiles(open_fixture(fixture, ROLE_MAP, "a.tmx"), NULL, &metatiles));
    assert_int_equal(metatiles.count, 2);
    const Screen *screen = screen_from(fixture, "a.tmx");
    expect_quiet(fixture);
    for (int y = 0; y < 16; y++)
        for (int x = 0; x < 16; x++) {
            Metatile second = metatiles.items[1];
            int value = tile_value(fixture->assets, second.tiles[y / 8 * 2 + x / 8], x % 8, y % 8);
            assert_int_equal(fixture->assets->background_palettes.colors[second.palette * 4 + value],
                             source[y * WIDTH + 16 + x]);
            assert_int_equal(screen_color(fixture->assets, screen, x, y), source[y * WIDTH + x]);
            assert_int_equal(screen_color(fixture->assets, screen, 16 + x, y), source[y * WIDTH + 31 - x]);
            /* Transposed and then mirrored is a quarter turn clockwise. */
            assert_int_equal(screen_color(fixture->assets, screen, 32 + x, y), source[(15 - x) * WIDTH + y]);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_colour_is_its_own_nearest), FIXTURE_TEST(pictures_share_the_chr_with_raw_tiles),
        FIXTURE_TEST(art_that_cannot_fit_is_located),      FIXTURE_TEST(the_font_is_displaced_last),
        FIXTURE_TEST(tile_sheets_are_numbered_by_rows),    FIXTURE_TEST(flags_keep_their_error_codes),
        FIXTURE_TEST(screens_read_alike_in_every_format),  FIXTURE_TEST(a_large_session_is_read_a_screen_at_a_time),
        FIXTURE_TEST(palette_files_are_checked),           FIXTURE_TEST(tilesets_give_metatiles_and_screens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
