#include "support/nestopia.h"

#include <libretro.h>
#include <string.h>

#include "support/testing.h"

/* Libretro's callbacks take no context. */
static Nestopia *current;

/* The core keeps a megabyte from each game that it loads. It is the only C++ in the process. */
// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) { return "leak:libstdc++"; }
// NOLINTEND(bugprone-reserved-identifier)

static const char *core_option(const char *key) {
    static const char *const regions[] = {[REGION_NTSC] = "ntsc", [REGION_PAL] = "pal", [REGION_DENDY] = "dendy"};
    const char *const options[][2] = {
        {"nestopia_palette", "raw"},
        {"nestopia_overscan_v", "disabled"},
        {"nestopia_overscan_h", "disabled"},
        {"nestopia_blargg_ntsc_filter", "disabled"},
        {"nestopia_favored_system", regions[current->region]},
    };
    for (int i = 0; i < COUNT_OF(options); i++)
        if (strcmp(key, options[i][0]) == 0)
            return options[i][1];
    return NULL;
}

static bool answer(unsigned question, void *data) {
    switch (question) {
    case RETRO_ENVIRONMENT_GET_VARIABLE: {
        struct retro_variable *variable = data;
        variable->value = core_option(variable->key);
        return variable->value != NULL;
    }
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
    case RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY: *(const char **)data = "."; return true;
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT: return *(enum retro_pixel_format *)data == RETRO_PIXEL_FORMAT_XRGB8888;
    default: return false;
    }
}

/* The raw palette spreads the hue over red and the brightness over green. */
static void take_picture(const void *data, unsigned width, unsigned height, size_t pitch) {
    assert_true(data && width == SCREEN_WIDTH && height == SCREEN_HEIGHT);
    for (int y = 0; y < SCREEN_HEIGHT; y++) {
        const uint32_t *line = (const uint32_t *)data + y * (pitch / sizeof *line);
        for (int x = 0; x < SCREEN_WIDTH; x++)
            current->pixels[y][x] = ((line[x] >> 16 & 0xFF) + 8) / 17 + ((line[x] >> 8 & 0xFF) + 42) / 85 * 16;
    }
}

static size_t take_samples(const int16_t *stereo, size_t count) {
    for (size_t i = 0; i < count; i++)
        PUSH(current->arena, current->samples, stereo[2 * i]);
    return count;
}

static void poll_input(void) {}

static int16_t read_input(unsigned port, unsigned device, unsigned index, unsigned id) {
    static const uint8_t buttons[] = {
        [RETRO_DEVICE_ID_JOYPAD_A] = PAD_A,           [RETRO_DEVICE_ID_JOYPAD_B] = PAD_B,
        [RETRO_DEVICE_ID_JOYPAD_SELECT] = PAD_SELECT, [RETRO_DEVICE_ID_JOYPAD_START] = PAD_START,
        [RETRO_DEVICE_ID_JOYPAD_UP] = PAD_UP,         [RETRO_DEVICE_ID_JOYPAD_DOWN] = PAD_DOWN,
        [RETRO_DEVICE_ID_JOYPAD_LEFT] = PAD_LEFT,     [RETRO_DEVICE_ID_JOYPAD_RIGHT] = PAD_RIGHT,
    };
    (void)index;
    return device == RETRO_DEVICE_JOYPAD && port < 2 && id < sizeof buttons && (current->pads[port] & buttons[id]);
}

Nestopia *nestopia_open(Arena *arena, const uint8_t *rom, size_t size, Region region) {
    current = NEW(arena, Nestopia);
    current->arena = arena;
    current->region = region;
    retro_set_environment(answer);
    retro_set_video_refresh(take_picture);
    retro_set_audio_sample_batch(take_samples);
    retro_set_input_poll(poll_input);
    retro_set_input_state(read_input);
    retro_init();
    assert_true(retro_load_game(&(struct retro_game_info){.path = "game.nes", .data = rom, .size = size}));
    retro_set_controller_port_device(0, RETRO_DEVICE_JOYPAD);
    retro_set_controller_port_device(1, RETRO_DEVICE_JOYPAD);
    current->ram = retro_get_memory_data(RETRO_MEMORY_SYSTEM_RAM);
    return current;
}

void nestopia_run_frame(Nestopia *nestopia) {
    assert_ptr_equal(nestopia, current);
    retro_run();
}

void nestopia_close(Nestopia *nestopia) {
    assert_ptr_equal(nestopia, current);
    retro_unload_game();
    retro_deinit();
    current = NULL;
}
