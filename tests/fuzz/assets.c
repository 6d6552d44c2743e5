/* libFuzzer target for the asset readers. The first byte picks the reader, and the rest is the file. Files that it
 * names are those of examples/rooms. */
#include "assets/aseprite.h"
#include "assets/background.h"
#include "assets/map.h"
#include "assets/metasprite.h"
#include "assets/session.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void fuzz_screen(AssetFile *file) { read_screen(file, (ScreenOptions){0}); }
static void fuzz_screen_part(AssetFile *file) { read_screen(file, (ScreenOptions){NULL, true, 1, 1}); }
static void fuzz_metatiles(AssetFile *file) { read_metatiles(file, NULL, &(Metatiles){0}); }
static void fuzz_rooms(AssetFile *file) { read_rooms(file, &(MapOptions){0}, &(Rooms){0}); }
static void fuzz_objects(AssetFile *file) { read_objects(file, &(MapOptions){0}, (StringList){0}, &(MapObjects){0}); }
static void fuzz_palettes(AssetFile *file) { read_palettes(file, NULL, -1); }

static void fuzz_tile_sheet(AssetFile *file) {
    const Bitmap *image = read_png(file);
    if (image)
        read_tile_sheet(image);
}

static void fuzz_json(AssetFile *file) {
    Json root = parse_json(file, 0);
    Drawings drawings = {0};
    const Sheet *sheet = NULL;
    if (is_aseprite_sheet(&root))
        sheet = read_aseprite_sheet(&root, &drawings);
    else
        read_png2chr(file->assets, &root);
    json_decref(root.value);
    if (sheet) {
        cut_sprites(file->assets, &drawings, 0x0F);
        add_aseprite_sheet(sheet);
    }
}

/* Paths that could lead out of the examples' folder. */
static bool names_other_folders(const char *text) {
    return strstr(text, "..") || strstr(text, "&#") || strstr(text, "\\u") || strstr(text, "\"\\") ||
           strstr(text, "'\\") || strstr(text, "=\"/") || strstr(text, "='/") || (*text != '<' && strstr(text, "\"/"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        const char *extension;
        void (*read)(AssetFile *file);
    } readers[] = {
        {"rle", fuzz_screen},
        {"h", fuzz_screen},
        {"mrle", fuzz_screen_part},
        {"nss", fuzz_screen},
        {"nss", fuzz_screen_part},
        {"nss", read_session_metasprites},
        {"png", fuzz_screen},
        {"png", fuzz_tile_sheet},
        {"json", fuzz_json},
        {"csv", fuzz_rooms},
        {"cmap", fuzz_rooms},
        {"tmx", fuzz_rooms},
        {"tmx", fuzz_objects},
        {"tmx", fuzz_screen},
        {"tsx", fuzz_metatiles},
        {"pal", fuzz_palettes},
        {"msb", read_session_metasprites},
        {"col", fuzz_rooms},
        {"tmj", fuzz_rooms},
        {"tmj", fuzz_objects},
        {"map", fuzz_screen_part},
    };
    if (!size)
        return 0;
    Arena arena = {0};
    Diagnostics diag = {.arena = &arena};
    int which = data[0] % COUNT_OF(readers);
    /* Not in the arena, so that the sanitizer sees a read past the end. */
    char *text = calloc(size, 1);
    memcpy(text, data + 1, size - 1);
    AssetFile file = {.assets = new_assets(&arena, &diag),
                      .arena = &arena,
                      .path = arena_format(&arena, "examples/rooms/fox.%s", readers[which].extension),
                      .bytes = {(uint8_t *)text, (int)size - 1, (int)size}};
    if (!names_other_folders(text))
        readers[which].read(&file);
    finish_tiles(file.assets, &(ProgramNeeds){.background_table = -1, .sprite_table = -1});
    assert(file.failed == (diag.error_count > 0));
    free(text);
    arena_free(&arena);
    return 0;
}
