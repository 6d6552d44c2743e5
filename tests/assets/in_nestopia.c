/* An imported screen and an imported sprite, built into a ROM, look like their source images in the Nestopia core. */
#include "fixture.h"

#include "cli/compile.h"
#include "support/nestopia.h"

enum { SPRITE_SIDE = 24, SPRITE_X = 101, SPRITE_Y = 67 };

static void compare(Fixture *fixture, const char *directive) {
    static const uint8_t palettes[4][4] = {
        {0x0C, 0x07, 0x17, 0x27}, {0x0C, 0x0A, 0x1A, 0x27}, {0x0C, 0x0F, 0x00, 0x30}, {0x0C, 0x04, 0x17, 0x30}};
    uint8_t(*picture)[SCREEN_WIDTH] = arena_alloc(&fixture->arena, (size_t)SCREEN_WIDTH * SCREEN_HEIGHT);
    uint8_t sprite[SPRITE_SIDE][SPRITE_SIDE];
    uint32_t seed = 1;
    for (int y = 0; y < SCREEN_HEIGHT; y++)
        for (int x = 0; x < SCREEN_WIDTH; x++)
            picture[y][x] = palettes[(x / 16 + y / 48) % 4][(x * x / 8 + y * 3 / 4) % 4];
    for (int i = 0; i < SPRITE_SIDE * SPRITE_SIDE; i++) {
        int pick = next_random(&seed, 7);
        sprite[i / SPRITE_SIDE][i % SPRITE_SIDE] = pick ? (uint8_t)(0x30 + pick) : CLEAR;
    }
    write_png(fixture, "picture.png", SCREEN_WIDTH, SCREEN_HEIGHT, &picture[0][0], NULL);
    write_png(fixture, "hero.png", SPRITE_SIDE, SPRITE_SIDE, &sprite[0][0], NULL);
    write_text(fixture, "hero.json", "{\"frames\":[{\"frame\":{\"x\":0,\"y\":0,\"w\":24,\"h\":24}}],\"meta\":{}}");
    const char *text = arena_format(&fixture->arena,
                                    "program Art; {$metasprite 'hero.json'} %s\n"
                                    "const Picture = nes.screen('picture.png'); var M: metasprite;\n"
                                    "begin nes.import_metasprite(hero); M := nes.metasprite_create(hero.all_0);\n"
                                    "nes.metasprite_set_position(M, %d, %d); nes.metasprite_show(M);\n"
                                    "nes.load_screen(Picture); nes.run; end.",
                                    directive, SPRITE_X, SPRITE_Y);
    const Source *source = source_new(&fixture->arena, fixture->program->path, text, (int)strlen(text));
    const Build *build = compile(&fixture->arena, &fixture->diag, source, &(CompileOptions){0});
    expect_quiet(fixture);

    for (int y = 0; y < SPRITE_SIDE; y++)
        for (int x = 0; x < SPRITE_SIDE; x++)
            if (sprite[y][x] != CLEAR)
                picture[SPRITE_Y + y][SPRITE_X + x] = sprite[y][x];
    Nestopia *nestopia = nestopia_open(&fixture->arena, build->rom.items, (size_t)build->rom.count, REGION_NTSC);
    for (int frame = 0; frame < 20; frame++)
        nestopia_run_frame(nestopia);
    int wrong = 0;
    for (int y = 0; y < SCREEN_HEIGHT; y++)
        for (int x = 0; x < SCREEN_WIDTH; x++)
            wrong += nes_rgb[nestopia->pixels[y][x]] != nes_rgb[picture[y][x]];
    nestopia_close(nestopia);
    assert_int_equal(wrong, 0);
}

static void with_small_sprites(void **state) { compare(*state, ""); }
static void with_tall_sprites(void **state) { compare(*state, "{$sprite-size 8x16}"); }

int main(void) {
    const struct CMUnitTest tests[] = {FIXTURE_TEST(with_small_sprites), FIXTURE_TEST(with_tall_sprites)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
