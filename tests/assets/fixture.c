#include "fixture.h"

#include <png.h>
#include <stdio.h>

#include "base/file.h"

int set_up_fixture(void **state) {
    Fixture *fixture = *state = calloc(1, sizeof *fixture);
    Arena *arena = fixture->diag.arena = &fixture->arena;
    fixture->program = source_new(arena, arena_format(arena, "%s/main.nsp", scratch_folder(arena)), "", 0);
    fixture->assets = new_assets(arena, &fixture->diag);
    return 0;
}

int tear_down_fixture(void **state) {
    arena_free(&((Fixture *)*state)->arena);
    free(*state);
    return 0;
}

static const char *path_of(Fixture *fixture, const char *name) {
    const char *path = path_beside(&fixture->arena, fixture->program->path, name);
    assert_int_equal(make_parent_folders(&fixture->arena, path), 0);
    return path;
}

void write_bytes(Fixture *fixture, const char *name, const void *bytes, size_t size) {
    FILE *file = fopen(path_of(fixture, name), "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

void write_text(Fixture *fixture, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&fixture->arena, format, arguments);
    va_end(arguments);
    write_bytes(fixture, name, text, strlen(text));
}

static const uint8_t *to_rgba(Arena *arena, const uint8_t *colors, int count) {
    Bytes rgba = {0};
    for (int i = 0; i < count; i++) {
        uint32_t rgb = colors[i] == CLEAR ? 0xFF00FF : nes_rgb[colors[i]];
        uint8_t bytes[] = {(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, colors[i] == CLEAR ? 0 : 255};
        bytes_append(arena, &rgba, bytes, sizeof bytes);
    }
    return rgba.items;
}

void write_png(Fixture *fixture, const char *name, int width, int height, const uint8_t *pixels,
               const uint8_t *palette) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = palette ? PNG_FORMAT_RGBA_COLORMAP : PNG_FORMAT_RGBA,
                       .colormap_entries = palette ? 16 : 0};
    Arena *arena = &fixture->arena;
    assert_true(png_image_write_to_file(&image, path_of(fixture, name), false,
                                        palette ? pixels : to_rgba(arena, pixels, width * height), 0,
                                        palette ? to_rgba(arena, palette, 16) : NULL));
}

AssetFile *open_fixture(Fixture *fixture, AssetRole role, const char *name) {
    return open_asset(fixture->assets, role, path_of(fixture, name), (Span){fixture->program, 0, 0});
}

void set_flag(Fixture *fixture, SettingId id, const char *text) {
    setting_add(&fixture->arena, &fixture->settings, id, (SettingValue){.text = text});
}

Assets *load_flags(Fixture *fixture) {
    fixture->assets = load_assets(&fixture->arena, &fixture->diag, fixture->program, &fixture->settings);
    fixture->settings = (Settings){0};
    return fixture->assets;
}

Diagnostic expect_diagnostic(Fixture *fixture, int code, const char *text) {
    if (!fixture->diag.list.count)
        fail_msg("expected E%d, '%s'", code, text);
    Diagnostic last = POP(fixture->diag.list);
    if (last.code != code || !strstr(last.message, text))
        fail_msg("expected E%d, '%s', but got E%d: %s", code, text, last.code, last.message);
    assert_non_null(last.fix);
    assert_non_null(last.span.source);
    expect_quiet(fixture);
    return last;
}

void expect_quiet(const Fixture *fixture) {
    if (fixture->diag.list.count)
        fail_msg("unexpected E%d: %s", fixture->diag.list.items[0].code, fixture->diag.list.items[0].message);
}

int tile_value(const Assets *assets, int tile, int x, int y) {
    const uint8_t *row = assets->chr + tile * TILE_BYTES + y;
    return (row[0] >> (7 - x) & 1) | (row[8] >> (7 - x) & 1) << 1;
}

int next_random(uint32_t *seed, int limit) {
    *seed = *seed * 1664525 + 1013904223;
    return (int)(*seed >> 16) % limit;
}
