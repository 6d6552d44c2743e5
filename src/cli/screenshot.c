#include "cli/screenshot.h"

#include <png.h>

#include "base/colors.h"

Bytes encode_screenshot(Arena *arena, const Console *console) {
    uint8_t colours[COUNT_OF(nes_rgb)][3];
    for (int i = 0; i < COUNT_OF(nes_rgb); i++)
        for (int channel = 0; channel < 3; channel++)
            colours[i][channel] = (uint8_t)(nes_rgb[i] >> (16 - 8 * channel));
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = SCREEN_WIDTH,
                       .height = SCREEN_HEIGHT,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = COUNT_OF(nes_rgb)};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *png = arena_alloc(arena, size);
    if (!png_image_write_to_memory(&image, png, &size, 0, console->pixels, 0, colours))
        UNREACHABLE();
    return (Bytes){png, (int)size, (int)size};
}

static const char *compare_pixels(Arena *arena, const Console *console, const uint8_t *rgb) {
    int count = 0, left = SCREEN_WIDTH, top = SCREEN_HEIGHT, right = 0, bottom = 0;
    for (int y = 0; y < SCREEN_HEIGHT; y++)
        for (int x = 0; x < SCREEN_WIDTH; x++, rgb += 3)
            if (nes_rgb[console->pixels[y][x]] != (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2])) {
                count++;
                left = MIN(left, x), right = MAX(right, x);
                top = MIN(top, y), bottom = y;
            }
    if (!count)
        return NULL;
    return arena_format(arena, "%d %s, from (%d, %d) to (%d, %d)", count,
                        count == 1 ? "pixel differs" : "pixels differ", left, top, right, bottom);
}

const char *compare_screenshot(Arena *arena, const Console *console, Bytes png) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&image, png.items, (size_t)png.count)) {
        if (image.width != SCREEN_WIDTH || image.height != SCREEN_HEIGHT) {
            png_image_free(&image);
            return arena_format(arena, "it is %ux%u, not 256x240", image.width, image.height);
        }
        image.format = PNG_FORMAT_RGB;
        uint8_t *rgb = arena_alloc(arena, PNG_IMAGE_SIZE(image));
        if (png_image_finish_read(&image, NULL, rgb, 0, NULL))
            return compare_pixels(arena, console, rgb);
    }
    return arena_format(arena, "it cannot be read as a PNG (%s)", image.message);
}
