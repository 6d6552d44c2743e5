/* Checks the arguments of nes.screen and its like, and turns what src/assets reads into typed constants. */
#include "front/asset_constants.h"

#include <unistd.h>

#include "assets/background.h"
#include "assets/codes.h"
#include "assets/map.h"
#include "assets/soundtrack.h"
#include "base/file.h"
#include "front/front.h"

enum { MAX_SCREENS = 256 };

/* A call whose arguments are being taken from the left. */
typedef struct {
    const AssetCall *call;
    const char *usage;
    int next;
    bool failed;
    const char *path, *layer;
} Request;

static void reject(Request *request, Span span, const char *problem) {
    if (!request->failed) {
        diag_error(request->call->diag, span, E_ASSET_ARGUMENT, "%s", problem);
        diag_fix(request->call->diag, "write nes.%s%s", request->call->name, request->usage);
    }
    request->failed = true;
}

/* The next argument if it is of that kind. */
static const AssetArgument *take(Request *request, AssetArgumentKind kind) {
    const AssetCall *call = request->call;
    bool matches = request->next < call->arguments.count && call->arguments.items[request->next].kind == kind;
    return matches ? &call->arguments.items[request->next++] : NULL;
}

static int take_number(Request *request, int high, int absent) {
    const AssetArgument *argument = take(request, ARGUMENT_NUMBER);
    if (argument && (argument->number < 0 || argument->number > high))
        reject(request, argument->span, arena_format(request->call->arena, "this must be from 0 to %d", high));
    return argument ? argument->number : absent;
}

static const char *full_path(const AssetCall *call, const char *path) {
    return path_beside(call->arena, path_resolve(call->arena, call->span.source->path), path);
}

static void take_path(Request *request) {
    const AssetCall *call = request->call;
    const AssetArgument *argument = take(request, ARGUMENT_TEXT);
    if (!argument) {
        reject(request, call->span, "the first argument must be a file's name in quotes");
        return;
    }
    request->path = full_path(call, argument->text);
    const char *mark = strchr(argument->text, '#');
    while (mark && access(request->path, F_OK) != 0) {
        request->path = full_path(call, arena_string(call->arena, argument->text, (size_t)(mark - argument->text)));
        request->layer = mark + 1;
        mark = strchr(mark + 1, '#');
    }
}

/* Once every argument is taken. NULL after an error. */
static AssetFile *open_request(Request *request, AssetRole role) {
    const AssetCall *call = request->call;
    if (request->next < call->arguments.count)
        reject(request, call->arguments.items[request->next].span, "this argument does not belong here");
    AssetFile *file = request->failed ? NULL : open_asset(call->assets, role, request->path, call->span);
    return file && !file->failed ? file : NULL;
}

/* The handles from `first` on. */
static AssetConstant handles(const AssetCall *call, const Type *type, int first) {
    uint8_t *data = NEW_ARRAY(call->arena, uint8_t, type->size);
    for (int i = 0; i < type->size; i++)
        data[i] = (uint8_t)(first + i);
    return (AssetConstant){type, data};
}

static const Type *array_of_type(const AssetCall *call, int count, const Type *element) {
    return array_type(call->arena, count > 256 ? call->types->word : call->types->byte, 0, count - 1, element);
}

static void read_attribute_file(const AssetCall *call, const char *path, Screen *screen) {
    AssetFile *file = open_asset(call->assets, ROLE_SCREEN, full_path(call, path), call->span);
    if (file->bytes.count == SCREEN_BYTES - SCREEN_TILES)
        memcpy(screen->bytes + SCREEN_TILES, file->bytes.items, SCREEN_BYTES - SCREEN_TILES);
    else
        asset_error(file, E_SCREEN_FORMAT, "name the screen's .atr file", "attributes are 64 bytes, not %d",
                    file->bytes.count);
}

static AssetConstant screen_constant(Request *request) {
    const AssetCall *call = request->call;
    const AssetArgument *attributes = take(request, ARGUMENT_TEXT);
    int row = take_number(request, 255, -1), column = take_number(request, 255, -1);
    if (row >= 0 && column < 0)
        reject(request, call->span, "a row of screens needs a column too");
    if (call->assets->screens.count == MAX_SCREENS)
        reject(request, call->span, "a program can have at most 256 screens");
    AssetFile *file = open_request(request, ROLE_SCREEN);
    ScreenOptions options = {request->layer, row >= 0, MAX(row, 0), MAX(column, 0)};
    Screen *screen = file ? read_screen(file, options) : NULL;
    if (!screen)
        return (AssetConstant){0};
    if (attributes)
        read_attribute_file(call, attributes->text, screen);
    PUSH(call->arena, call->assets->screens, screen);
    return handles(call, call->types->screen, call->assets->screens.count - 1);
}

static void mark_cells(Request *request, const AssetArgument *cells, CellKind kind, MapOptions *options) {
    FOR_EACH (Interval, range, cells->set)
        if (range.low < 0 || range.high > EMPTY_CELL)
            reject(request, cells->span, "cells hold 0 to 255");
        else
            memset(options->kinds + range.low, (int)kind, (size_t)range.high - (size_t)range.low + 1);
}

static void take_cell_size(Request *request, MapOptions *options) {
    const AssetArgument *size = take(request, ARGUMENT_NUMBER);
    if (size && size->number != 8 && size->number != 16)
        reject(request, size->span, "a cell is 8 or 16 pixels");
    options->cell_size = size ? size->number : 0;
    options->layer = request->layer;
}

static MapOptions take_map_options(Request *request) {
    MapOptions options = default_map_options();
    const AssetArgument *solid = take(request, ARGUMENT_SET), *platforms = take(request, ARGUMENT_SET);
    if (solid) {
        memset(options.kinds, CELL_PASSABLE, sizeof options.kinds);
        mark_cells(request, solid, CELL_SOLID, &options);
    }
    if (platforms)
        mark_cells(request, platforms, CELL_PLATFORM, &options);
    take_cell_size(request, &options);
    return options;
}

static AssetConstant map_constant(Request *request) {
    MapOptions options = take_map_options(request);
    AssetFile *file = open_request(request, ROLE_MAP);
    int map = file ? read_single_map(file, &options) : -1;
    return map < 0 ? (AssetConstant){0} : handles(request->call, request->call->types->map, map);
}

static AssetConstant rooms_constant(Request *request) {
    const AssetCall *call = request->call;
    MapOptions options = take_map_options(request);
    AssetFile *file = open_request(request, ROLE_MAP);
    Rooms rooms;
    if (!file || !read_rooms(file, &options, &rooms))
        return (AssetConstant){0};
    return handles(call, array_of_type(call, rooms.rows, array_of_type(call, rooms.columns, call->types->map)),
                   rooms.first);
}

static AssetConstant objects_constant(Request *request) {
    const AssetCall *call = request->call;
    StringList classes = {0};
    for (const AssetArgument *name; (name = take(request, ARGUMENT_TEXT)) != NULL;)
        PUSH(call->arena, classes, name->text);
    MapOptions options = {0};
    take_cell_size(request, &options);
    AssetFile *file = open_request(request, ROLE_MAP);
    MapObjects objects = {0};
    if (!file || !read_objects(file, &options, classes, &objects))
        return (AssetConstant){0};
    assert(call->types->object->size == (int)sizeof(MapObject));
    return (AssetConstant){array_of_type(call, objects.count, call->types->object), (const uint8_t *)objects.items};
}

static AssetConstant metatiles_constant(Request *request) {
    const AssetCall *call = request->call;
    AssetFile *file = open_request(request, ROLE_MAP);
    Metatiles metatiles = {0};
    if (!file || !read_metatiles(file, request->layer, &metatiles))
        return (AssetConstant){0};
    assert(call->types->metatile->size == (int)sizeof(Metatile));
    return (AssetConstant){array_of_type(call, metatiles.count, call->types->metatile),
                           (const uint8_t *)metatiles.items};
}

static AssetConstant palettes_constant(Request *request) {
    const AssetCall *call = request->call;
    int set = take_number(request, 3, -1);
    AssetFile *file = open_request(request, ROLE_PALETTES);
    if (!file)
        return (AssetConstant){0};
    Palettes palettes = read_palettes(file, request->layer, set);
    if (file->failed)
        return (AssetConstant){0};
    return (AssetConstant){array_of_type(call, COUNT_OF(palettes.colors), call->types->color),
                           arena_copy(call->arena, palettes.colors, sizeof palettes.colors)};
}

static AssetConstant tracks_constant(Request *request, Tracks *tracks, const Type *type) {
    AssetFile *file = open_request(request, ROLE_MUSIC);
    int first = tracks->count, count = file && refuse_layer(file, request->layer) ? read_music(file, tracks) : 0;
    return count ? handles(request->call, array_of_type(request->call, count, type), first) : (AssetConstant){0};
}

static AssetConstant music_constant(Request *request) {
    return tracks_constant(request, &request->call->assets->soundtrack->songs, request->call->types->song);
}

static AssetConstant effects_constant(Request *request) {
    return tracks_constant(request, &request->call->assets->soundtrack->effects, request->call->types->effect);
}

#define ASSET_CONSTANTS(X)                                                                   \
    X(screen, "('title.png'), ('a.nam', 'a.atr') or ('wide.nss', Row, Column)")              \
    X(map, "('level.tmx#Layer', [Solid], [Platforms], CellSize); only the file is needed")   \
    X(rooms, "('world.tmx#Layer', [Solid], [Platforms], CellSize); only the file is needed") \
    X(objects, "('level.tmx#Layer', 'class', ..., CellSize); only the file is needed")       \
    X(metatiles, "('level.tmx')")                                                            \
    X(palettes, "('title.pal') or ('title.nss', Set)")                                       \
    X(music, "('songs.txt')")                                                                \
    X(effects, "('sounds.txt')")

#define NAME_OF(name, usage) #name,
const char *const asset_constant_names[] = {ASSET_CONSTANTS(NAME_OF) NULL};

AssetConstant read_asset_constant(const AssetCall *call) {
#define READER_OF(name, usage) {name##_constant, usage},
    static const struct {
        AssetConstant (*read)(Request *request);
        const char *usage;
    } readers[] = {ASSET_CONSTANTS(READER_OF)};
    int which = 0;
    while (strcmp(asset_constant_names[which], call->name) != 0)
        which++;
    Request request = {.call = call, .usage = readers[which].usage};
    take_path(&request);
    return readers[which].read(&request);
}

/* The constant that every call of nes.set_pattern_tables passes in that place; -1 if there is none. */
static int chosen_table(const Routine *setter, int argument) {
    int table = -1;
    for (int i = 0; setter && i < setter->calls.count; i++) {
        const Expr *value = setter->calls.items[i]->arguments.items[argument];
        if (value->kind != EXPR_CONSTANT || (i && value->value != table))
            return -1;
        table = value->value & 1;
    }
    return table;
}

static bool is_used(const Program *program, const char *builtin) {
    const Routine *routine = find_runtime_routine(program, builtin);
    return routine && routine->is_used;
}

static void note_printed(const Program *program, ProgramNeeds *needs, int character) {
    needs->printed[program->charmap ? program->charmap[character] : character] = true;
}

void finish_assets(Arena *arena, Diagnostics *diag, Program *program) {
    assert(arena == program->assets->arena && diag == program->assets->diag);
    const Routine *setter = find_runtime_routine(program, "set_pattern_tables");
    ProgramNeeds needs = {.background_table = chosen_table(setter, 0), .sprite_table = chosen_table(setter, 1)};
    if (is_used(program, "print_number") || is_used(program, "print_score"))
        for (int digit = '0'; digit <= '9'; digit++)
            note_printed(program, &needs, digit);
    const Bytes *strings = &program->strings;
    if (is_used(program, "print"))
        for (int at = 0; at < strings->count; at += 1 + strings->items[at])
            for (int i = 1; i <= strings->items[at]; i++)
                note_printed(program, &needs, strings->items[at + i]);
    finish_tiles(program->assets, &needs);
}
