/* PNG2CHR Studio's animation JSON, versions 2 to 5. Version 2 is also written by hand, so it is held to every rule;
 * of later versions, only what a ROM needs is checked. */
#include <limits.h>
#include <string.h>

#include "assets/codes.h"
#include "assets/metasprite.h"
#include "assets/tiles.h"

typedef struct {
    Assets *assets;
    AssetFile *file;
    int version, tile_count;
} Export;

static int any_integer(Json at) { return integer_in(at, INT_MIN, INT_MAX); }

static int integer_with_code(Json at, int low, int high, int code, const char *expected) {
    int value = any_integer(at);
    if (value < low || value > high)
        json_fault(at, code, expected);
    return value;
}

static void allow_only(const Json *object, const char *const *keys, int key_count) {
    for (void *at = json_object_iter(object->value); at; at = json_object_iter_next(object->value, at)) {
        const char *key = json_object_iter_key(at);
        int known = 0;
        while (known < key_count && strcmp(key, keys[known]) != 0)
            known++;
        if (known == key_count)
            json_fault(member(object, key), E_METASPRITE_RULE, "left out, as the format has no such key");
    }
}

static Component read_component(const Export *export, Json sprite) {
    Component component = {.x = integer_in(member(&sprite, "x"), -128, 120)};
    component.y = integer_in(member(&sprite, "y"), -128, 120);
    component.tile = (uint8_t)integer_with_code(member(&sprite, "tile"), 0, export->tile_count - 1, E_METASPRITE_TILES,
                                                "one of the tiles that chr.final_tile_count counts, up to 255");
    component.attributes = (uint8_t)integer_in(member(&sprite, "attributes"), 0, 255);
    int palette = component.attributes & ATTRIBUTE_PALETTE;
    integer_in(member(&sprite, "palette"), palette, palette);
    for (int vertical = 0; vertical < 2; vertical++) {
        Json flip = member(&sprite, vertical ? "vertical_flip" : "horizontal_flip");
        bool expected = component.attributes & (vertical ? ATTRIBUTE_FLIP_V : ATTRIBUTE_FLIP_H);
        if (boolean_of(flip) != expected)
            json_fault(flip, E_METASPRITE_RULE, expected ? "true, as in attributes" : "false, as in attributes");
    }
    return component;
}

static Box read_box(Json object) {
    static const char *const keys[] = {"x", "y", "width", "height"};
    Box box = {.x = integer_in(member(&object, "x"), -128, 127)};
    box.y = integer_in(member(&object, "y"), -128, 127);
    box.width = integer_in(member(&object, "width"), 1, 255);
    box.height = integer_in(member(&object, "height"), 1, 255);
    allow_only(&object, keys, COUNT_OF(keys));
    return box;
}

static void read_frame(const Export *export, Json object, int default_duration) {
    Frame frame = {.duration = integer_or(member(&object, "duration"), 1, 255, default_duration)};
    integer_in(member(&object, "width"), 1, 255);
    integer_in(member(&object, "height"), 1, 255);
    Json sprites = member(&object, "sprites"), box = member(&object, "collision_box");
    for (int i = 0, count = array_of(sprites, 0, MAX_COMPONENTS); i < count; i++)
        PUSH(export->file->arena, frame.components, read_component(export, element(&sprites, i)));
    if (box.value)
        frame.box = read_box(box);
    add_frame(export->assets, export->file, frame);
}

static const char *read_name(Json at) {
    const char *name = string_of(at);
    if (!*name)
        json_fault(at, E_METASPRITE_RULE, "a name");
    return name;
}

static void read_animation(const Export *export, Json object) {
    static const char *const keys[] = {"name",        "default_frame_duration",       "loop",  "frames", "type",
                                       "direction",   "generated_by_horizontal_flip", "width", "height", "width_tiles",
                                       "height_tiles"};
    const char *name = read_name(member(&object, "name"));
    if (export->version == 2) {
        allow_only(&object, keys, COUNT_OF(keys));
        if (has_animation(export->assets, export->file->arena, name))
            json_fault(member(&object, "name"), E_METASPRITE_RULE, "different from the other animations' names");
    }
    int duration = integer_or(member(&object, "default_frame_duration"), 1, 255, 1);
    const char *playback = string_or(member(&object, "playback"), "loop");
    bool loops = strcmp(playback, "loop") == 0;
    if (!loops && strcmp(playback, "once") != 0)
        json_fault(member(&object, "playback"), E_METASPRITE_RULE, "\"loop\" or \"once\"");
    add_animation(export->assets, export->file, name, boolean_or(member(&object, "loop"), loops));
    Json frames = member(&object, "frames");
    for (int i = 0, count = array_of(frames, 1, MAX_ANIMATION_FRAMES); i < count; i++)
        read_frame(export, element(&frames, i), duration);
}

/* Returns how many tiles the sprites may use. */
static int check_version_2_header(const Json *root) {
    Json source = member(root, "source"), chr = member(root, "chr");
    Json flags = member(root, "attribute_flags"), origin = member(root, "origin");
    integer_in(member(&source, "tile_width"), 8, 8);
    integer_in(member(&source, "tile_height"), 8, 8);
    integer_with_code(member(&chr, "capacity_tiles"), TABLE_TILES, TABLE_TILES, E_METASPRITE_TILES, "256");
    integer_with_code(member(&chr, "final_size_bytes"), CHR_BYTES, CHR_BYTES, E_METASPRITE_TILES, "8192");
    int tile_count =
        integer_with_code(member(&chr, "final_tile_count"), 0, TABLE_TILES, E_METASPRITE_TILES, "from 0 to 256");
    integer_in(member(&flags, "flip_horizontal"), ATTRIBUTE_FLIP_H, ATTRIBUTE_FLIP_H);
    integer_in(member(&flags, "flip_vertical"), ATTRIBUTE_FLIP_V, ATTRIBUTE_FLIP_V);
    integer_in(member(&flags, "palette_mask"), ATTRIBUTE_PALETTE, ATTRIBUTE_PALETTE);
    any_integer(member(&origin, "x"));
    any_integer(member(&origin, "y"));
    return MAX(tile_count, 0);
}

void read_png2chr(Assets *assets, const Json *root) {
    Export export = {assets, root->file, .tile_count = TABLE_TILES};
    if (strcmp(read_name(member(root, "format")), "png2chr-studio-animation") != 0)
        json_fault(member(root, "format"), E_METASPRITE_KIND, "\"png2chr-studio-animation\"");
    export.version = integer_with_code(member(root, "version"), 2, 5, E_METASPRITE_VERSION, "from 2 to 5");
    begin_metasprite(assets, root->file, read_name(member(root, "name")));
    if (export.version == 2)
        export.tile_count = check_version_2_header(root);
    Json table = member(root, "pattern_table");
    if (export.version > 2 && table.value)
        require_sprite_table(root->file, integer_in(table, 0, 1));
    Json animations = member(root, "animations");
    for (int i = 0, count = array_of(animations, 1, INT_MAX); i < count && !root->file->failed; i++)
        read_animation(&export, element(&animations, i));
}
