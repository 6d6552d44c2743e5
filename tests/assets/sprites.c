/* Metasprites from PNG2CHR Studio, Aseprite and NEXXT. */
#include "fixture.h"

#include "assets/codes.h"
#include "assets/tiles.h"

static const char version_2[] =
    "{'format':'png2chr-studio-animation','version':2,'name':'moth','source':{'tile_width':8,'tile_height':8},"
    "'chr':{'capacity_tiles':256,'final_size_bytes':8192,'final_tile_count':4},'origin':{'x':0,'y':0},"
    "'attribute_flags':{'flip_horizontal':64,'flip_vertical':128,'palette_mask':3},"
    "'animations':[{'name':'flap','default_frame_duration':5,'loop':false,'frames':["
    "{'width':8,'height':8,'sprites':[{'x':-4,'y':2,'tile':3,'attributes':65,'palette':1,'horizontal_flip':true,"
    "'vertical_flip':false}]},{'duration':9,'width':8,'height':8,'sprites':[],"
    "'collision_box':{'x':1,'y':2,'width':3,'height':4}}]}]}";

/* JSON is written here with single quotes. */
static void write_json(Fixture *fixture, const char *name, const char *text) {
    char *json = arena_format(&fixture->arena, "%s", text);
    for (char *at = json; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    write_text(fixture, name, "%s", json);
}

static const char *replace(Fixture *fixture, const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    assert_non_null(at);
    return arena_format(&fixture->arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static Assets *load_with_chr(Fixture *fixture, const char *name) {
    uint8_t chr[TABLE_BYTES];
    memset(chr, 0x81, sizeof chr);
    write_bytes(fixture, "a.chr", chr, sizeof chr);
    set_flag(fixture, SETTING_CHR, "a.chr");
    set_flag(fixture, SETTING_METASPRITE, name);
    return load_flags(fixture);
}

static void png2chr_versions_are_read(void **state) {
    Fixture *fixture = *state;
    const char *version_5 = replace(fixture, version_2, "'version':2", "'version':5,'pattern_table':1");
    version_5 = replace(fixture, version_5, "'loop':false", "'playback':'once','palette_index':null");
    version_5 = replace(fixture, version_5, "'origin':{'x':0,'y':0},", "");
    for (int newer = 0; newer < 2; newer++) {
        write_json(fixture, "a.json", newer ? version_5 : version_2);
        const Assets *assets = load_with_chr(fixture, "a.json");
        expect_quiet(fixture);
        const Frame *frames = assets->frames.items;
        assert_int_equal(assets->sprite_table, newer);
        assert_false(assets->animations.items[0].loops);
        assert_string_equal(frames[1].name, "flap_1");
        assert_int_equal(frames[0].duration, 5);
        assert_int_equal(frames[1].duration, 9);
        assert_int_equal(frames[0].components.items[0].attributes, 65);
        assert_memory_equal(&frames[0].box, (&(Box){-4, 2, 8, 8}), sizeof(Box));
        assert_memory_equal(&frames[1].box, (&(Box){1, 2, 3, 4}), sizeof(Box));
    }
}

static void png2chr_faults_name_the_value(void **state) {
    Fixture *fixture = *state;
    static const struct {
        const char *old, *new, *message;
        int code;
    } cases[] = {
        {"png2chr-studio", "other", "format must be", 6014},
        {"'version':2", "'version':6", "but is 6", 6015},
        {"'x':-4", "'x':-4.0", "animations[0].frames[0].sprites[0].x", 6016},
        {"'loop'", "'loops'", "no such key", 6016},
        {"'palette':1", "'palette':2", "palette must be 1", 6016},
        {"'duration':9", "'duration':null", "from 1 to 255", 6016},
        {"'x':1,'y':2", "'x':126,'y':2", "within 128", 6016},
        {"'tile':3", "'tile':4", "tile must be", 6017},
        {"]}]}", "]},]}", "not JSON", 6013},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_json(fixture, "a.json", replace(fixture, version_2, cases[i].old, cases[i].new));
        assert_int_equal(load_with_chr(fixture, "a.json")->frames.count, 0);
        expect_diagnostic(fixture, cases[i].code, cases[i].message);
    }
    write_json(fixture, "a.json", version_2);
    set_flag(fixture, SETTING_METASPRITE, "a.json");
    load_flags(fixture);
    expect_diagnostic(fixture, 6017, "no CHR");
    set_flag(fixture, SETTING_METASPRITE, "a.json");
    assert_int_equal(load_with_chr(fixture, "a.json")->metasprites.count, 1);
    expect_diagnostic(fixture, 6018, "'moth'");
}

static int frame_color(const Assets *assets, const Frame *frame, int x, int y) {
    int height = assets->sprite_height;
    FOR_EACH (Component, sprite, frame->components) {
        int across = x - sprite.x, down = y - sprite.y;
        if (across < 0 || across >= 8 || down < 0 || down >= height)
            continue;
        across = sprite.attributes & ATTRIBUTE_FLIP_H ? 7 - across : across;
        down = sprite.attributes & ATTRIBUTE_FLIP_V ? height - 1 - down : down;
        int tile = height == 8 ? assets->sprite_table * TABLE_TILES + sprite.tile
                               : (sprite.tile & 1) * TABLE_TILES + (sprite.tile & ~1) + down / 8;
        int value = tile_value(assets, tile, across, down % 8);
        if (value)
            return assets->sprite_palettes.colors[(sprite.attributes & ATTRIBUTE_PALETTE) * 4 + value];
    }
    return CLEAR;
}

enum { SIDE = 13, SHEET_WIDTH = 3 * SIDE };

/* Three trimmed frames of random pixels; the second mirrors the first. */
static const uint8_t *write_sheet(Fixture *fixture, int color_count, const char *meta) {
    uint8_t *pixels = NEW_ARRAY(&fixture->arena, uint8_t, SHEET_WIDTH * SIDE);
    uint32_t seed = (uint32_t)color_count;
    for (int i = 0; i < SHEET_WIDTH * SIDE; i++) {
        int x = i % SHEET_WIDTH, pick = next_random(&seed, color_count + 1);
        pixels[i] = x / SIDE == 1 ? pixels[i - 2 * (x - SIDE) - 1] : pick ? (uint8_t)(0x0F + pick) : CLEAR;
    }
    write_png(fixture, "2 heroes.png", SHEET_WIDTH, SIDE, pixels, NULL);
    Text frames = {0};
    for (int i = 0; i < 3; i++)
        text_format(&fixture->arena, &frames,
                    "%s'hero %d':{'frame':{'x':%d,'y':0,'w':13,'h':13},'spriteSourceSize':{'x':5,'y':6},'duration':%d}",
                    i ? "," : "", 9 - i, i * SIDE, (int[]){100, 5, 250}[i]);
    write_json(fixture, "2 heroes.json",
               arena_format(&fixture->arena, "{'frames':{%s},'meta':{'image':'D:\\\\art\\\\2 heroes.png'%s}}",
                            frames.items, meta));
    set_flag(fixture, SETTING_METASPRITE, "2 heroes.json");
    return pixels;
}

static void expect_sheet(Fixture *fixture, const uint8_t *pixels, Point anchor) {
    Assets *assets = fixture->assets;
    finish_tiles(assets, &(ProgramNeeds){.background_table = -1, .sprite_table = -1});
    expect_quiet(fixture);
    for (int frame = 0; frame < 3; frame++)
        for (int y = -16; y < 32; y++)
            for (int x = -16; x < 32; x++)
                assert_int_equal(frame_color(assets, &assets->frames.items[assets->frames.count - 3 + frame],
                                             x + 5 - anchor.x, y + 6 - anchor.y),
                                 x >= 0 && y >= 0 && x < SIDE && y < SIDE ? pixels[y * SHEET_WIDTH + frame * SIDE + x]
                                                                          : CLEAR);
}

static void sheets_of_up_to_twelve_colours_are_drawn_exactly(void **state) {
    Fixture *fixture = *state;
    for (int colors = 1; colors <= 12; colors++) {
        const uint8_t *pixels = write_sheet(fixture, colors, "");
        const Assets *assets = load_flags(fixture);
        expect_sheet(fixture, pixels, (Point){0, 0});
        int layers = (colors + 2) / 3;
        assert_in_range(assets->metasprites.items[0].max_components, 4, 4 * layers);
        assert_in_range(assets->imports->sprite_patterns.count, 1, 8 * layers);
    }
    assert_string_equal(fixture->assets->metasprites.items[0].name, "n2_heroes");
    assert_string_equal(fixture->assets->frames.items[2].name, "all_2");
    write_sheet(fixture, 13, "");
    load_flags(fixture);
    expect_diagnostic(fixture, E_IMAGE_COLORS, "2 heroes.png: pixel (");
}

static void slices_give_the_anchor_and_the_box(void **state) {
    Fixture *fixture = *state;
    const uint8_t *pixels = write_sheet(
        fixture, 3,
        ",'slices':[{'name':'feet','keys':[{'frame':0,'bounds':{'x':4,'y':4,'w':9,'h':9},'pivot':{'x':7,'y':14}}]},"
        "{'name':'Hitbox','keys':[{'frame':0,'bounds':{'x':6,'y':8,'w':10,'h':11}},{'frame':2,'bounds':{'x':1,'y':2,'w'"
        ":3,'h':4}}]}]");
    const Frame *frames = load_flags(fixture)->frames.items;
    expect_sheet(fixture, pixels, (Point){11, 18});
    assert_memory_equal(&frames[1].box, (&(Box){-5, -10, 10, 11}), sizeof(Box));
    assert_memory_equal(&frames[2].box, (&(Box){-10, -16, 3, 4}), sizeof(Box));
}

static void sheets_keep_clear_of_raw_tiles_and_their_palettes(void **state) {
    Fixture *fixture = *state;
    const uint8_t *pixels = write_sheet(fixture, 6, "");
    uint8_t *bank = memset(NEW_ARRAY(&fixture->arena, uint8_t, 65538), 255, 65538);
    memcpy(bank, (uint8_t[]){64, 64, 60, 7, 0x5C, 70}, 6);
    write_bytes(fixture, "raw.msb", bank, 65538);
    const Assets *assets = load_with_chr(fixture, "raw.msb");
    Component raw = assets->frames.items[0].components.items[0];
    assert_true(raw.x == 6 && raw.y == -4 && raw.tile == 7 && raw.attributes == 0x40);
    FOR_EACH (Component, component, assets->frames.items[1].components)
        assert_int_not_equal(component.attributes & ATTRIBUTE_PALETTE, 0);
    /* The bank's tiles fill the table that it needs, but a sheet alone moves to the free one. */
    finish_tiles(fixture->assets, &(ProgramNeeds){.background_table = -1, .sprite_table = -1});
    expect_diagnostic(fixture, E_CHR_FULL, "sprite");
    assert_int_equal(load_with_chr(fixture, "2 heroes.json")->sprite_table, 0);
    expect_sheet(fixture, pixels, (Point){0, 0});
    assert_int_equal(fixture->assets->sprite_table, 1);
}

static void tags_are_played_in_their_direction(void **state) {
    Fixture *fixture = *state;
    /* The three frames last 6, 1 and 15 video frames, which tells them apart. */
    static const struct {
        const char *tag, *durations;
        bool loops;
    } cases[] = {
        {"'direction':'forward'", "61F", true},
        {"'direction':'reverse','repeat':'2'", "F16F16", false},
        {"'direction':'pingpong'", "61F1", true},
        {"'direction':'pingpong_reverse','repeat':'3'", "F161F16", false},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_sheet(
            fixture, 3,
            arena_format(&fixture->arena, ",'frameTags':[{'name':'run left!','from':0,'to':2,%s}]", cases[i].tag));
        const Assets *assets = load_flags(fixture);
        Text durations = {0};
        FOR_EACH (Frame, frame, assets->frames)
            text_format(&fixture->arena, &durations, "%X", frame.duration);
        assert_string_equal(durations.items, cases[i].durations);
        assert_string_equal(assets->animations.items[0].name, "run_left");
        assert_int_equal(assets->animations.items[0].loops, cases[i].loops);
    }
}

static void a_session_brings_names_tiles_and_palettes(void **state) {
    Fixture *fixture = *state;
    write_text(fixture, "cast.nss",
               "NSTssTXT\nVarBankActive=4096\nMetaSprite1=Big Bee\nMetaSprite10=Unused\n"
               "Palette=0f112233[d]\nCHRMain=00[1020]ff[8]00[fd8]\nMetaSprites=ff[100]4002003cff[fefc]\n");
    set_flag(fixture, SETTING_METASPRITE, "cast.nss");
    const Assets *assets = load_flags(fixture);
    expect_quiet(fixture);
    assert_int_equal(assets->frames.count, 1);
    assert_string_equal(assets->frames.items[0].name, "Big_Bee_0");
    assert_int_equal(frame_color(assets, assets->frames.items, -4, 0), 0x11);
    assert_int_equal(frame_color(assets, assets->frames.items, 4, 0), CLEAR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(png2chr_versions_are_read),
        FIXTURE_TEST(png2chr_faults_name_the_value),
        FIXTURE_TEST(sheets_of_up_to_twelve_colours_are_drawn_exactly),
        FIXTURE_TEST(slices_give_the_anchor_and_the_box),
        FIXTURE_TEST(sheets_keep_clear_of_raw_tiles_and_their_palettes),
        FIXTURE_TEST(tags_are_played_in_their_direction),
        FIXTURE_TEST(a_session_brings_names_tiles_and_palettes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
