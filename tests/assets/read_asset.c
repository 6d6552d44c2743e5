/* read_asset KIND FILE [LAYER] prints how nespc reads one file, as bytes or as lines. Errors go to stderr, with exit
 * status 1. */
#include <stdio.h>

#include "assets/background.h"
#include "assets/map.h"
#include "assets/tiled.h"

typedef struct {
    Assets *assets;
    const Source *program;
    const char *path, *layer;
} Job;

static AssetFile *open_job(const Job *job, AssetRole role) {
    return open_asset(job->assets, role, job->path, (Span){job->program, 0, 0});
}

static Assets *load_flag(const Job *job, SettingId id) {
    Settings settings = {0};
    setting_add(job->assets->arena, &settings, id, (SettingValue){.text = job->path});
    if (id == SETTING_METASPRITE && job->layer)
        setting_add(job->assets->arena, &settings, SETTING_CHR, (SettingValue){.text = job->layer});
    return load_assets(job->assets->arena, job->assets->diag, job->program, &settings);
}

static void print_chr(const Job *job) { fwrite(load_flag(job, SETTING_CHR)->chr, 1, CHR_BYTES, stdout); }

static void print_screen(const Job *job) {
    const Screen *screen = read_screen(open_job(job, ROLE_SCREEN), (ScreenOptions){.layer = job->layer});
    if (screen)
        fwrite(screen->bytes, 1, SCREEN_BYTES, stdout);
}

static void print_palettes(const Job *job) {
    fwrite(read_palettes(open_job(job, ROLE_PALETTES), job->layer, -1).colors, 1, 16, stdout);
}

static void print_pixels(const Job *job, int channels) {
    const Bitmap *image = read_png(open_job(job, ROLE_IMAGE));
    for (int i = 0; image && i < image->width * image->height * channels; i++)
        putchar((int)(image->rgba[i / channels] >> (24 - i % channels * 8) & 255));
}

static void print_rgb(const Job *job) { print_pixels(job, 3); }
static void print_rgba(const Job *job) { print_pixels(job, 4); }

static void print_gids(const Job *job) {
    const TiledMap *map = read_tiled(open_job(job, ROLE_MAP), false);
    const Layer *layer = map ? find_layer(map, job->layer, false) : NULL;
    for (int i = 0; layer && i < map->width * map->height * 4; i++)
        putchar((int)(layer->gids[i / 4] >> i % 4 * 8 & 255));
}

/* One cell a line, room by room. */
static void print_cells(const Job *job) {
    MapOptions options = default_map_options();
    options.layer = job->layer;
    read_rooms(open_job(job, ROLE_MAP), &options, &(Rooms){0});
    FOR_EACH (Map *, map, job->assets->maps)
        for (int i = 0; i < 256 * 240 / map->cell_size / map->cell_size; i++)
            printf("%d\n", map->cells[i]);
}

static void print_objects(const Job *job) {
    MapObjects objects = {0};
    read_objects(open_job(job, ROLE_MAP), &(MapOptions){.layer = job->layer}, (StringList){0}, &objects);
    FOR_EACH (MapObject, object, objects)
        printf("%d at %d,%d size %d,%d room %d,%d\n", object.kind, object.x, object.y, object.width, object.height,
               object.row, object.column);
}

static void print_metatiles(const Job *job) {
    Metatiles metatiles = {0};
    if (read_metatiles(open_job(job, ROLE_MAP), job->layer, &metatiles))
        fwrite(metatiles.items, sizeof(Metatile), (size_t)metatiles.count, stdout);
}

/* Here the third argument is a CHR file. */
static void print_frames(const Job *job) {
    Assets *assets = load_flag(job, SETTING_METASPRITE);
    finish_tiles(assets, &(ProgramNeeds){.background_table = -1, .sprite_table = -1});
    FOR_EACH (Frame, frame, assets->frames) {
        printf("%s %d %d", frame.name, frame.duration, frame.components.count);
        FOR_EACH (Component, sprite, frame.components)
            printf(" (%d,%d,%d,$%02X)", sprite.x, sprite.y, sprite.tile, sprite.attributes);
        putchar('\n');
    }
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*print)(const Job *job);
    } kinds[] = {{"chr", print_chr},      {"screen", print_screen},   {"palettes", print_palettes},
                 {"rgb", print_rgb},      {"rgba", print_rgba},       {"gids", print_gids},
                 {"cells", print_cells},  {"objects", print_objects}, {"metatiles", print_metatiles},
                 {"frames", print_frames}};
    int kind = 0;
    while (argc > 2 && kind < COUNT_OF(kinds) && strcmp(argv[1], kinds[kind].name) != 0)
        kind++;
    if (argc < 3 || kind == COUNT_OF(kinds)) {
        fputs("usage: read_asset KIND FILE [LAYER]\n", stderr);
        return 2;
    }
    Arena arena = {0};
    Diagnostics diag = {.arena = &arena};
    kinds[kind].print(&(Job){new_assets(&arena, &diag), source_new(&arena, "main.nsp", "", 0), argv[2], argv[3]});
    FOR_EACH (Diagnostic, found, diag.list)
        fprintf(stderr, "%s:%d: %c%d: %s (%s)\n", found.span.source->path, span_line(found.span),
                found.is_warning ? 'W' : 'E', found.code, found.message, found.fix);
    arena_free(&arena);
    return diag.error_count > 0;
}
