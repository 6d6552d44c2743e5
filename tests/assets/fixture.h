/* A scratch folder of asset files for one test, and ways to look at what they were read as. */
#pragma once
#include "support/testing.h"

#include "assets/asset_file.h"
#include "assets/image.h"

typedef struct {
    Arena arena;
    Diagnostics diag;
    Settings settings;
    const Source *program;
    Assets *assets;
} Fixture;

int set_up_fixture(void **state);
int tear_down_fixture(void **state);
#define FIXTURE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up_fixture, tear_down_fixture)

void write_bytes(Fixture *fixture, const char *name, const void *bytes, size_t size);
void write_text(Fixture *fixture, const char *name, const char *format, ...) PRINTF_LIKE(3);
/* Pixels are NES colours or CLEAR; with `palette` they index its 16 colours, and the PNG is indexed. */
void write_png(Fixture *fixture, const char *name, int width, int height, const uint8_t *pixels,
               const uint8_t *palette);

AssetFile *open_fixture(Fixture *fixture, AssetRole role, const char *name);
void set_flag(Fixture *fixture, SettingId id, const char *text);
/* Loads the flags set so far, then forgets them. */
Assets *load_flags(Fixture *fixture);

/* Asserts that exactly one diagnostic came since the last call, with that code and that text in its message. */
Diagnostic expect_diagnostic(Fixture *fixture, int code, const char *text);
void expect_quiet(const Fixture *fixture);

/* The value, 0 to 3, of a pixel of a tile counted over the whole CHR. */
int tile_value(const Assets *assets, int tile, int x, int y);
/* The next of a repeatable series, below `limit`. */
int next_random(uint32_t *seed, int limit);
