#include "assets/tiled.h"

#include <limits.h>
#include <strings.h>

#include "assets/codes.h"
#include "base/table.h"

enum { MAX_SIDE = 8192, MAX_CELLS = 1 << 23, MAX_TILE_SIZE = 4096 };

/* A rectangle of a layer's cells. A finite layer is one; an infinite layer has many, anywhere. */
typedef struct {
    int layer;
    Box box;
    uint32_t *gids;
} Piece;

/* What an object takes from its template. */
typedef struct {
    TiledObject object;
    const char *name;
    bool is_tile;
} Template;

typedef struct {
    TiledMap *map;
    Arena *arena;
    bool wants_objects, is_infinite;
    VEC(Piece) pieces;
    long long cell_count;
    Table templates;
} Reader;

/* What a layer takes from the groups around it. */
typedef struct {
    const char *prefix;
    double x, y;
} Group;

bool is_tiled(const AssetFile *file) {
    const char *text = (const char *)file->bytes.items;
    char first = text[strspn(text, "\xEF\xBB\xBF \t\r\n")];
    if (asset_has_extension(file, ".tmx") || asset_has_extension(file, ".tmj") || asset_has_extension(file, ".json"))
        return first != '0' && first != '1';
    return (first == '<' || first == '{') && strlen(text) == (size_t)file->bytes.count;
}

static bool count_cells(Reader *reader, int width, int height) {
    reader->cell_count += (long long)width * height;
    if (reader->cell_count > MAX_CELLS)
        asset_error(reader->map->file, E_MAP_SIZE, "make the map smaller, or remove layers",
                    "the layers have too many cells; the limit is %d", MAX_CELLS);
    return !reader->map->file->failed;
}

static void read_piece(Reader *reader, const Json *layer, const Json *holder, Box box) {
    if (count_cells(reader, box.width, box.height))
        PUSH(reader->arena, reader->pieces,
             (Piece){reader->map->layers.count, box,
                     decode_gids(layer, member(holder, "data"), box.width * box.height)});
}

static void read_cells(Reader *reader, const Json *layer) {
    if (!reader->is_infinite) {
        read_piece(reader, layer, layer, (Box){0, 0, reader->map->width, reader->map->height});
        return;
    }
    Json chunks = member(layer, "chunks");
    for (int i = 0, count = optional_array(chunks); i < count; i++) {
        Json chunk = element(&chunks, i);
        Box box = {.x = integer_in(member(&chunk, "x"), -MAX_SIDE, MAX_SIDE)};
        box.y = integer_in(member(&chunk, "y"), -MAX_SIDE, MAX_SIDE);
        box.width = integer_in(member(&chunk, "width"), 1, MAX_SIDE);
        box.height = integer_in(member(&chunk, "height"), 1, MAX_SIDE);
        read_piece(reader, layer, &chunk, box);
    }
}

static const char *text_or(Json at, const char *absent) {
    const char *text = string_or(at, "");
    return *text ? text : absent;
}

static Template override(Template base, const Json *object) {
    base.object.class_name = text_or(member(object, "type"), text_or(member(object, "class"), base.object.class_name));
    base.name = text_or(member(object, "name"), base.name);
    base.object.width = number_or(member(object, "width"), base.object.width);
    base.object.height = number_or(member(object, "height"), base.object.height);
    base.is_tile |= member(object, "gid").value != NULL;
    return base;
}

static Template read_template(Reader *reader, const char *link) {
    Template blank = {.object.class_name = "", .name = ""};
    if (!link)
        return blank;
    Template *known = table_get(&reader->templates, link, strlen(link));
    if (known)
        return *known;
    Json root = parse_tiled(open_linked_asset(reader->map->file, ROLE_MAP, link));
    Json objects = member(&root, "objects"), object = objects.value ? element(&objects, 0) : member(&root, "object");
    Template template = override(blank, &object);
    json_decref(root.value);
    table_put(reader->arena, &reader->templates, link, strlen(link),
              arena_copy(reader->arena, &template, sizeof template));
    return template;
}

static TiledObject read_object(Reader *reader, Json json, Group group) {
    Template merged = override(read_template(reader, string_or(member(&json, "template"), NULL)), &json);
    TiledObject object = merged.object;
    object.id = integer_or(member(&json, "id"), 0, INT_MAX, 0);
    object.x = group.x + number_or(member(&json, "x"), 0);
    /* An object that shows a tile stands on its position. */
    object.y = group.y + number_or(member(&json, "y"), 0) - (merged.is_tile ? object.height : 0);
    uint32_t gid = (uint32_t)json_integer_value(member(&json, "gid").value) & TILED_NUMBER;
    Tileset *tileset = *object.class_name ? NULL : tileset_of(reader->map, gid);
    if (tileset)
        object.class_name = tile_class(tileset, (int)(gid - tileset->first_gid));
    if (!*object.class_name)
        object.class_name = merged.name;
    return object;
}

static void read_layers(Reader *reader, Json layers, Group outer) {
    for (int i = 0, count = optional_array(layers); i < count && !layers.file->failed; i++) {
        Json json = element(&layers, i), objects = member(&json, "objects");
        const char *type = string_of(member(&json, "type"));
        Layer layer = {.name = string_or(member(&json, "name"), ""), .holds_objects = strcmp(type, "objectgroup") == 0};
        layer.full_name = arena_format(reader->arena, "%s%s", outer.prefix, layer.name);
        Group group = {.prefix = arena_format(reader->arena, "%s/", layer.full_name)};
        group.x = outer.x + number_or(member(&json, "offsetx"), 0);
        group.y = outer.y + number_or(member(&json, "offsety"), 0);
        if (strcmp(type, "group") == 0)
            read_layers(reader, member(&json, "layers"), group);
        if (strcmp(type, "tilelayer") == 0)
            read_cells(reader, &json);
        else if (!layer.holds_objects)
            continue;
        for (int j = 0; reader->wants_objects && j < optional_array(objects) && !layers.file->failed; j++)
            PUSH(reader->arena, layer.objects, read_object(reader, element(&objects, j), group));
        PUSH(reader->arena, reader->map->layers, layer);
    }
}

/* An infinite map reaches from cell (0, 0), or from further up and left if it is painted there, to its last tile. */
static Box painted_bounds(const Reader *reader) {
    int left = 0, top = 0, right = 1, bottom = 1;
    FOR_EACH (Piece, piece, reader->pieces)
        for (int i = 0; i < piece.box.width * piece.box.height; i++)
            if (piece.gids[i]) {
                int x = piece.box.x + i % piece.box.width, y = piece.box.y + i / piece.box.width;
                left = MIN(left, x);
                top = MIN(top, y);
                right = MAX(right, x + 1);
                bottom = MAX(bottom, y + 1);
            }
    return (Box){left, top, right - left, bottom - top};
}

static void join_chunks(Reader *reader) {
    TiledMap *map = reader->map;
    Box bounds = painted_bounds(reader);
    map->width = bounds.width;
    map->height = bounds.height;
    for (int i = 0; i < map->layers.count; i++) {
        Layer *layer = &map->layers.items[i];
        if (!layer->holds_objects && !count_cells(reader, map->width, map->height))
            return;
        if (!layer->holds_objects)
            layer->gids = NEW_ARRAY(reader->arena, uint32_t, map->width * map->height);
        for (int j = 0; j < layer->objects.count; j++) {
            layer->objects.items[j].x -= bounds.x * map->tile_width;
            layer->objects.items[j].y -= bounds.y * map->tile_height;
        }
    }
    FOR_EACH (Piece, piece, reader->pieces)
        for (int i = 0; i < piece.box.width * piece.box.height; i++) {
            int x = piece.box.x + i % piece.box.width - bounds.x, y = piece.box.y + i / piece.box.width - bounds.y;
            if (piece.gids[i])
                map->layers.items[piece.layer].gids[y * map->width + x] = piece.gids[i];
        }
}

static void read_map(Reader *reader, const Json *root) {
    TiledMap *map = reader->map;
    if (strcmp(string_or(member(root, "orientation"), "orthogonal"), "orthogonal") != 0)
        json_fault(member(root, "orientation"), E_MAP_FORMAT, "\"orthogonal\"");
    Json infinite = member(root, "infinite"), tilesets = member(root, "tilesets");
    reader->is_infinite = json_is_string(infinite.value) ? *string_of(infinite) == '1' : boolean_or(infinite, false);
    map->width = integer_in(member(root, "width"), !reader->is_infinite, MAX_SIDE);
    map->height = integer_in(member(root, "height"), !reader->is_infinite, MAX_SIDE);
    map->tile_width = integer_in(member(root, "tilewidth"), 1, MAX_TILE_SIZE);
    map->tile_height = integer_in(member(root, "tileheight"), 1, MAX_TILE_SIZE);
    for (int i = 0, count = optional_array(tilesets); i < count; i++) {
        Json json = element(&tilesets, i);
        Tileset tileset = {.first_gid = (uint32_t)integer_in(member(&json, "firstgid"), 1, (int)TILED_NUMBER)};
        tileset.source = string_or(member(&json, "source"), NULL);
        read_tileset(&tileset, &json);
        PUSH(reader->arena, map->tilesets, tileset);
    }
    read_layers(reader, member(root, "layers"), (Group){.prefix = ""});
    if (map->file->failed)
        return;
    if (reader->is_infinite)
        join_chunks(reader);
    else
        FOR_EACH (Piece, piece, reader->pieces)
            map->layers.items[piece.layer].gids = piece.gids;
}

TiledMap *read_tiled(AssetFile *file, bool wants_objects) {
    TiledMap *map = NEW(file->arena, TiledMap);
    map->file = file;
    Json root = parse_tiled(file);
    const char *type = string_or(member(&root, "type"), "map");
    if (strcmp(type, "tileset") == 0) {
        PUSH(file->arena, map->tilesets, (Tileset){.first_gid = 1});
        read_tileset(map->tilesets.items, &root);
    } else if (strcmp(type, "map") == 0) {
        read_map(&(Reader){.map = map, .arena = file->arena, .wants_objects = wants_objects}, &root);
    } else {
        asset_error(file, E_MAP_FORMAT, "name a map that Tiled saved", "this is a '%s', not a Tiled map", type);
    }
    json_decref(root.value);
    return file->failed ? NULL : map;
}

const Layer *find_layer(const TiledMap *map, const char *name, bool holds_objects) {
    const Layer *found = NULL;
    Text names = {0};
    for (int i = 0; i < map->layers.count; i++) {
        const Layer *layer = &map->layers.items[i];
        if (layer->holds_objects != holds_objects)
            continue;
        if (!name || strcmp(layer->full_name, name) == 0)
            return layer;
        if (!found && (strcasecmp(layer->name, name) == 0 || strcasecmp(layer->full_name, name) == 0))
            found = layer;
        text_format(map->file->arena, &names, "%s '%s'", names.count ? "," : "name one of", layer->full_name);
    }
    const char *kind = holds_objects ? "object" : "tile";
    if (!found && names.count)
        asset_error(map->file, E_MAP_LAYER, names.items, "there is no %s layer named '%s'", kind, name);
    else if (!found)
        asset_error(map->file, E_MAP_LAYER, "name a map that has such a layer", "the file has no %s layer", kind);
    return found;
}

Tileset *tileset_of(const TiledMap *map, uint32_t gid) {
    gid &= TILED_NUMBER;
    Tileset *found = NULL;
    for (int i = 0; i < map->tilesets.count; i++) {
        Tileset *tileset = &map->tilesets.items[i];
        if (tileset->first_gid <= gid && (!found || tileset->first_gid > found->first_gid))
            found = tileset;
    }
    if (gid && !found)
        asset_error(map->file, E_MAP_CELL, "save the map again from Tiled", "tile %u belongs to no tileset", gid);
    return found;
}

bool layer_grid(const TiledMap *map, const Layer *layer, Grid *grid) {
    *grid = (Grid){map->width, map->height, .declared_size = map->tile_width};
    bool has_warned = false;
    for (int i = 0; i < map->width * map->height; i++) {
        uint32_t gid = layer->gids[i];
        const Tileset *tileset = tileset_of(map, gid);
        uint32_t number = tileset ? (gid & TILED_NUMBER) - tileset->first_gid : EMPTY_CELL;
        if (tileset && number >= EMPTY_CELL)
            return asset_error(map->file, E_MAP_CELL, "use the first 255 tiles of the tileset",
                               "layer '%s' has tile %u at column %d, row %d; the limit is 254", layer->name, number,
                               i % map->width, i / map->width);
        if (tileset && gid > TILED_NUMBER && !has_warned) {
            warn_of_flip(map->file, i % map->width, i / map->width);
            has_warned = true;
        }
        PUSH(map->file->arena, grid->cells, (uint8_t)number);
    }
    return !map->file->failed;
}
