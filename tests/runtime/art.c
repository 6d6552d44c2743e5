#include "art.h"

#define WRITE(...) text_format(&rig->arena, text, __VA_ARGS__)

static void write_component(Rig *rig, Text *text, int x, int y, int attributes) {
    WRITE("{\"x\": %d, \"y\": %d, \"tile\": %d, \"attributes\": %d, \"palette\": %d, \"horizontal_flip\": %s, "
          "\"vertical_flip\": %s}",
          x, y, rig_random(rig, 0, 255), attributes, attributes & ATTRIBUTE_PALETTE,
          attributes & ATTRIBUTE_FLIP_H ? "true" : "false", attributes & ATTRIBUTE_FLIP_V ? "true" : "false");
}

static void write_frame(Rig *rig, Text *text, ArtStyle style, int animation) {
    int layout = style == ART_GRID ? 0 : rig_random(rig, 0, 3);
    int count = style == ART_SCATTERED ? rig_random(rig, 0, 7) : (int[]){4, 6, 1, 4}[layout];
    WRITE("{\"duration\": %d, \"width\": 16, \"height\": 16, ", rig_random(rig, 1, 4));
    if (style != ART_GRID && count && (style == ART_SCATTERED || rig_random(rig, 0, 1))) {
        int reach = style == ART_SCATTERED ? 128 : 12, x = rig_random(rig, -reach, reach - 1);
        int y = rig_random(rig, -reach, reach - 1);
        WRITE("\"collision_box\": {\"x\": %d, \"y\": %d, \"width\": %d, \"height\": %d}, ", x, y,
              rig_random(rig, 1, MIN(reach - x, 255)), rig_random(rig, 1, MIN(reach - y, 255)));
    }
    WRITE("\"sprites\": [");
    for (int k = 0; k < count; k++) {
        WRITE("%s", k ? ", " : "");
        if (style == ART_SCATTERED)
            write_component(rig, text, rig_random(rig, -128, 120), rig_random(rig, -128, 112),
                            rig_random(rig, 0, 255) & 0xE3);
        else
            write_component(rig, text, k % 2 * 8 - 8 + layout * 11, k / 2 * 8 - 8 - layout * 13,
                            style == ART_GRID ? animation % 4 : rig_random(rig, 0, 1) * 0x41);
    }
    WRITE("]}");
}

const char *write_art(Rig *rig, const char *name, ArtStyle style, int animations, int most_frames) {
    Text *text = &(Text){0};
    WRITE("{\"format\": \"png2chr-studio-animation\", \"version\": 2, \"name\": \"%s\",\n"
          "\"source\": {\"tile_width\": 8, \"tile_height\": 8}, \"origin\": {\"x\": 0, \"y\": 0},\n"
          "\"chr\": {\"capacity_tiles\": 256, \"final_size_bytes\": 8192, \"final_tile_count\": 256},\n"
          "\"attribute_flags\": {\"flip_horizontal\": 64, \"flip_vertical\": 128, \"palette_mask\": 3},\n"
          "\"animations\": [\n",
          name);
    for (int i = 0; i < animations; i++) {
        WRITE("%s{\"name\": \"a%d\", \"loop\": %s, \"frames\": [\n", i ? ",\n" : "", i, i % 3 == 1 ? "false" : "true");
        for (int left = i ? rig_random(rig, 1, most_frames) : most_frames; left; left--) {
            write_frame(rig, text, style, i);
            WRITE("%s", left > 1 ? ",\n" : "]}");
        }
    }
    WRITE("]}\n");
    rig_write(rig, arena_format(&rig->arena, "%s.json", name), text->items, text->count);
    return arena_format(&rig->arena, "{$metasprite '%s.json'}\n", name);
}

const char *write_chr(Rig *rig) {
    rig_write(rig, "tiles.chr", arena_alloc(&rig->arena, CHR_BYTES), CHR_BYTES);
    return "{$chr 'tiles.chr'}\n";
}

const Assets *read_art(Rig *rig, const char *directives) {
    rig_load(rig, arena_format(&rig->arena, "program Art;\n%sbegin nes.run; end.\n", directives));
    return rig->build->program->assets;
}

const char *declare_symbols(Rig *rig, const Assets *assets) {
    Text *text = &(Text){0};
    WRITE("const Frames: array[0..%d] of nes_frame = (", assets->frames.count - 1);
    FOR_EACH (Frame, frame, assets->frames)
        WRITE("%s%s.%s", frame_at ? ", " : "", assets->metasprites.items[frame.asset].name, frame.name);
    WRITE(");\nAnimations: array[0..%d] of nes_animation = (", assets->animations.count - 1);
    FOR_EACH (Animation, animation, assets->animations)
        WRITE("%s%s.%s", animation_at ? ", " : "", assets->metasprites.items[animation.asset].name, animation.name);
    WRITE(");\n");
    return text->items;
}

bool draw_component(const Assets *assets, Component component, int x, int y, int flips, uint8_t *entry) {
    int left = flips & ATTRIBUTE_FLIP_H ? x - component.x - 8 : x + component.x;
    int top = flips & ATTRIBUTE_FLIP_V ? y - component.y - assets->sprite_height : y + component.y;
    entry[0] = (uint8_t)(top - 1);
    entry[1] = component.tile;
    entry[2] = component.attributes ^ flips;
    entry[3] = (uint8_t)left;
    return left >= 0 && left <= 248 && top >= 1 && top + assets->sprite_height <= SCREEN_HEIGHT;
}
