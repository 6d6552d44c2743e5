#include "assets/image.h"

#include <png.h>

#include "assets/codes.h"

enum { MAX_SIDE = 16384, MAX_PIXELS = 4096 * 4096 };

bool is_png(const AssetFile *file) { return asset_starts_with(file, "\x89PNG\r\n\x1A\n"); }

int brightness(uint32_t rgb) { return 299 * (int)(rgb >> 16) + 587 * (int)(rgb >> 8 & 255) + 114 * (int)(rgb & 255); }

/* Squared distance with the "redmean" weights, a close and cheap match to perception. */
static int distance(uint32_t a, uint32_t b) {
    int red = (int)(a >> 16) - (int)(b >> 16), green = (int)(a >> 8 & 255) - (int)(b >> 8 & 255);
    int blue = (int)(a & 255) - (int)(b & 255), mean = (int)((a >> 16) + (b >> 16)) / 2;
    return (512 + mean) * red * red + 1024 * green * green + (767 - mean) * blue * blue;
}

uint8_t nearest_color(uint32_t rgb) {
    int best = NES_BLACK, best_distance = distance(rgb, 0);
    /* Downward, so that white is the customary $30 and not $20. */
    for (int color = NES_COLOR_COUNT - 1; color >= 0; color--) {
        int d = distance(rgb, nes_rgb[color]);
        if (d < best_distance) {
            best = color;
            best_distance = d;
        }
    }
    return (uint8_t)best;
}

typedef struct {
    AssetFile *file;
    int offset;
} Stream;

static void read_stream(png_structp png, png_bytep bytes, size_t size) {
    Stream *stream = png_get_io_ptr(png);
    if (size > (size_t)(stream->file->bytes.count - stream->offset))
        png_error(png, "the file is cut short");
    memcpy(bytes, stream->file->bytes.items + stream->offset, size);
    stream->offset += (int)size;
}

static void on_error(png_structp png, png_const_charp message) {
    asset_error(png_get_error_ptr(png), E_IMAGE_FILE, "save it again as a PNG", "this is not a readable PNG: %s",
                message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static uint32_t pack_rgba(int red, int green, int blue, int alpha) {
    return alpha < 128 ? 0 : (uint32_t)red << 24 | (uint32_t)green << 16 | (uint32_t)blue << 8 | 0xFF;
}

static uint8_t color_of(uint32_t rgba) { return rgba ? nearest_color(rgba >> 8) : CLEAR; }

static void color_indexed(Bitmap *image, png_structp png, png_infop info) {
    png_colorp entries = NULL;
    png_bytep alphas = NULL;
    int entry_count = 0, alpha_count = 0;
    png_get_PLTE(png, info, &entries, &entry_count);
    png_get_tRNS(png, info, &alphas, &alpha_count, NULL);
    uint32_t rgba[256] = {0};
    memset(image->index_colors, CLEAR, sizeof image->index_colors);
    for (int i = 0; i < entry_count; i++) {
        rgba[i] = pack_rgba(entries[i].red, entries[i].green, entries[i].blue, i < alpha_count ? alphas[i] : 255);
        image->index_colors[i] = color_of(rgba[i]);
    }
    for (int i = 0; i < image->width * image->height; i++) {
        image->rgba[i] = rgba[image->indexes[i]];
        image->colors[i] = image->index_colors[image->indexes[i]];
    }
}

static void color_direct(Bitmap *image) {
    struct {
        uint32_t rgba;
        uint8_t color;
    } seen[256] = {{0, CLEAR}};
    for (int i = 0; i < image->width * image->height; i++) {
        const uint8_t *bytes = (const uint8_t *)&image->rgba[i];
        uint32_t rgba = pack_rgba(bytes[0], bytes[1], bytes[2], bytes[3]), slot = rgba * 0x9E3779B1U >> 24;
        if (seen[slot].rgba != rgba) {
            seen[slot].rgba = rgba;
            seen[slot].color = color_of(rgba);
        }
        image->rgba[i] = rgba;
        image->colors[i] = seen[slot].color;
    }
}

static void decode(Bitmap *image, png_structp png, png_infop info) {
    Arena *arena = image->file->arena;
    png_set_user_limits(png, MAX_SIDE, MAX_SIDE);
    /* Gamma and profiles would shift colours that the artist picked by value. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    image->width = (int)png_get_image_width(png, info);
    image->height = (int)png_get_image_height(png, info);
    int pixels = image->width * image->height;
    if (pixels > MAX_PIXELS)
        png_error(png, "it has more pixels than 4096x4096");
    image->colors = NEW_ARRAY(arena, uint8_t, pixels);
    image->rgba = NEW_ARRAY(arena, uint32_t, pixels);
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) {
        image->indexes = NEW_ARRAY(arena, uint8_t, pixels);
        png_set_packing(png);
    } else {
        png_set_expand(png);
        png_set_strip_16(png);
        png_set_gray_to_rgb(png);
        png_set_add_alpha(png, 0xFF, PNG_FILLER_AFTER);
    }
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
    png_bytepp rows = NEW_ARRAY(arena, png_bytep, image->height);
    for (int y = 0; y < image->height; y++)
        rows[y] = image->indexes ? image->indexes + y * image->width : (png_bytep)(image->rgba + y * image->width);
    png_read_image(png, rows);
    if (image->indexes)
        color_indexed(image, png, info);
    else
        color_direct(image);
}

Bitmap *read_png(AssetFile *file) {
    if (file->failed)
        return NULL;
    Bitmap *image = NEW(file->arena, Bitmap);
    image->file = file;
    Stream stream = {file, 0};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, file, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        abort();
    png_set_read_fn(png, &stream, read_stream);
    if (!setjmp(png_jmpbuf(png)))
        decode(image, png, info);
    png_destroy_read_struct(&png, &info, NULL);
    return file->failed ? NULL : image;
}

Bitmap *new_image_like(const Bitmap *source, int width, int height) {
    Arena *arena = source->file->arena;
    Bitmap *image = arena_copy(arena, source, sizeof *source);
    image->width = width;
    image->height = height;
    image->rgba = NULL;
    image->colors = memset(NEW_ARRAY(arena, uint8_t, width * height), CLEAR, (size_t)width * (size_t)height);
    image->indexes = source->indexes ? NEW_ARRAY(arena, uint8_t, width * height) : NULL;
    image->origins = NEW_ARRAY(arena, Point, width / AREA_SIZE * (height / AREA_SIZE));
    return image;
}

void copy_patch(Bitmap *image, Point to, int size, Patch patch) {
    const Bitmap *source = patch.image;
    if (image->origins)
        image->origins[to.y / AREA_SIZE * (image->width / AREA_SIZE) + to.x / AREA_SIZE] = patch.corner;
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++) {
            int across = patch.flip_h ? size - 1 - x : x, down = patch.flip_v ? size - 1 - y : y;
            int from_x = patch.corner.x + (patch.transposed ? down : across) * patch.scale;
            int from_y = patch.corner.y + (patch.transposed ? across : down) * patch.scale;
            if (from_x >= source->width || from_y >= source->height)
                continue;
            int at = (to.y + y) * image->width + to.x + x, from = from_y * source->width + from_x;
            image->colors[at] = source->colors[from];
            if (image->indexes)
                image->indexes[at] = source->indexes[from];
        }
}
