#include "art.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "assets/assets.h"
#include "base/file.h"
#include "support/dice.h"

void save_file(Arena *arena, const char *path, const void *bytes, size_t size) {
    make_parent_folders(arena, path);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        perror(path);
        exit(2);
    }
}

int art_frame_count(int number, int animation) { return 1 + (number >> 2 * animation) % 4; }

/* Most real sprites are a grid whose frames differ only in their tiles, which the compiler treats specially. */
typedef struct {
    Dice dice;
    int columns, count, left, top, attributes;
    bool varies_attributes, varies_layout, is_scattered, has_boxes;
} Style;

static json_t *component(Style *style, int index) {
    Dice *dice = &style->dice;
    int x = style->left + index % style->columns * 8, y = style->top + index / style->columns * 8;
    if (style->is_scattered || (style->varies_layout && dice_chance(dice, 30))) {
        int reach = style->is_scattered ? 120 : 12;
        x = dice_roll(dice, -reach, reach);
        y = dice_roll(dice, -reach, reach);
    }
    int attributes = style->varies_attributes ? dice_roll(dice, 0, 255) & 0xE3 : style->attributes;
    return json_pack("{si si si si si sb sb}", "x", x, "y", y, "tile", dice_roll(dice, 0, 7), "attributes", attributes,
                     "palette", attributes & ATTRIBUTE_PALETTE, "horizontal_flip", attributes & ATTRIBUTE_FLIP_H,
                     "vertical_flip", attributes & ATTRIBUTE_FLIP_V);
}

static json_t *frame(Style *style) {
    Dice *dice = &style->dice;
    json_t *components = json_array();
    for (int i = 0, count = style->varies_layout ? dice_roll(dice, 0, style->count) : style->count; i < count; i++)
        json_array_append_new(components, component(style, i));
    json_t *result =
        json_pack("{si si si so}", "duration", dice_roll(dice, 1, 3), "width", 16, "height", 16, "sprites", components);
    if (style->has_boxes) {
        int x = dice_roll(dice, -40, 20), y = dice_roll(dice, -40, 20);
        int width = dice_roll(dice, 1, 60), height = dice_roll(dice, 1, 60);
        json_object_set_new(result, "collision_box",
                            json_pack("{si si si si}", "x", x, "y", y, "width", width, "height", height));
    }
    return result;
}

static Style choose_style(int number) {
    static const int counts[] = {1, 2, 2, 4, 4, 4, 6}, corners[] = {0, 0, -4, -8, -8, -16, 3};
    Style style = {.dice = {number}};
    Dice *dice = &style.dice;
    style.count = DICE_PICK(dice, counts);
    style.columns = dice_roll(dice, 1, 3);
    style.left = DICE_PICK(dice, corners);
    style.top = DICE_PICK(dice, corners);
    style.attributes = dice_chance(dice, 50) ? 0 : dice_roll(dice, 0, 255) & 0xE3;
    style.varies_attributes = dice_chance(dice, 30);
    style.varies_layout = dice_chance(dice, 30);
    style.is_scattered = dice_chance(dice, 10);
    style.has_boxes = dice_chance(dice, 30);
    return style;
}

static const char *metasprite_json(Arena *arena, int number) {
    Style style = choose_style(number);
    json_t *animations = json_array();
    for (int i = 0; i < ART_ANIMATIONS; i++) {
        json_t *frames = json_array();
        for (int count = art_frame_count(number, i); count > 0; count--)
            json_array_append_new(frames, frame(&style));
        json_array_append_new(animations, json_pack("{ss sb so}", "name", arena_format(arena, "%c", 'a' + i), "loop",
                                                    dice_chance(&style.dice, 60), "frames", frames));
    }
    json_t *root =
        json_pack("{ss si ss s{sisi} s{sisisi} s{sisisi} s{sisi} so}", "format", "png2chr-studio-animation", "version",
                  2, "name", arena_format(arena, "art%d", number), "source", "tile_width", 8, "tile_height", 8, "chr",
                  "capacity_tiles", TABLE_TILES, "final_size_bytes", CHR_BYTES, "final_tile_count", TABLE_TILES,
                  "attribute_flags", "flip_horizontal", ATTRIBUTE_FLIP_H, "flip_vertical", ATTRIBUTE_FLIP_V,
                  "palette_mask", ATTRIBUTE_PALETTE, "origin", "x", 0, "y", 0, "animations", animations);
    char *dumped = json_dumps(root, JSON_COMPACT);
    const char *text = arena_format(arena, "%s\n", dumped);
    free(dumped);
    json_decref(root);
    return text;
}

static const char *collision_map(Arena *arena) {
    Text text = {0};
    Dice dice = {0};
    for (int cell = 0; cell < MAP_COLUMNS * MAP_ROWS; cell++)
        text_format(arena, &text, "%d%s", dice_roll(&dice, 0, 1), (cell + 1) % MAP_COLUMNS ? "" : "\n");
    return text.items;
}

void save_art(Arena *arena, const char *text, const char *path) {
    for (const char *at = text; (at = strstr(at, "{$")); at++) {
        const char *name = strchr(at, '\'') + 1;
        const char *file = path_beside(arena, path, arena_string(arena, name, strcspn(name, "'")));
        if (!strcmp(path_extension(file), ".chr")) {
            save_file(arena, file, arena_alloc(arena, CHR_BYTES), CHR_BYTES);
            continue;
        }
        bool is_map = !strcmp(path_extension(file), ".cmap");
        const char *contents =
            is_map ? collision_map(arena) : metasprite_json(arena, (int)strtol(name + strlen("art"), NULL, 10));
        save_file(arena, file, contents, strlen(contents));
    }
}
