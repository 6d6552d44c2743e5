/* Rewrites Tiled's XML as the tree that its JSON forms have. */
#include <expat.h>

#include "assets/codes.h"
#include "assets/tiled.h"

enum { MAX_DEPTH = 64 };

typedef struct {
    AssetFile *file;
    json_t *root;
    struct {
        json_t *node; /* NULL for an element that nothing needs */
        bool holds_data;
    } open[MAX_DEPTH];
    int depth;
    Text text;
} Converter;

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static void set_attributes(json_t *node, const XML_Char **attributes) {
    static const char *const numeric[] = {"x",  "y",         "width",      "height", "gid",     "firstgid", "offsetx",
                                          "id", "tilewidth", "tileheight", "margin", "spacing", "offsety",  NULL};
    for (; *attributes; attributes += 2) {
        json_t *number = is_one_of(attributes[0], numeric) ? json_loads(attributes[1], JSON_DECODE_ANY, NULL) : NULL;
        json_object_set_new(node, attributes[0], number ? number : json_string(attributes[1]));
    }
}

static void append(json_t *parent, const char *key, json_t *child) {
    if (!json_is_array(json_object_get(parent, key)))
        json_object_set_new(parent, key, json_array());
    json_array_append_new(json_object_get(parent, key), child);
}

/* Hangs an element where the JSON form has it. Returns the node that takes its children, or NULL. */
static json_t *attach(json_t *parent, bool parent_holds_data, const char *name, json_t *node) {
    static const struct {
        const char *element, *list, *type;
    } lists[] = {
        {"tileset", "tilesets", NULL}, {"layer", "layers", "tilelayer"}, {"objectgroup", "layers", "objectgroup"},
        {"group", "layers", "group"},  {"object", "objects", NULL},      {"chunk", "chunks", NULL},
        {"tile", "tiles", NULL},
    };
    if (parent_holds_data && strcmp(name, "tile") == 0) {
        json_t *gid = json_object_get(node, "gid");
        append(parent, "data", gid ? json_incref(gid) : json_integer(0));
        return NULL;
    }
    if (strcmp(name, "data") == 0) {
        json_object_update_missing(parent, node);
        return parent;
    }
    if (strcmp(name, "image") == 0) {
        json_object_set(parent, "image", json_object_get(node, "source"));
        json_object_set(parent, "transparentcolor", json_object_get(node, "trans"));
    }
    for (int i = 0; i < COUNT_OF(lists); i++)
        if (strcmp(name, lists[i].element) == 0) {
            if (lists[i].type)
                json_object_set_new(node, "type", json_string(lists[i].type));
            append(parent, lists[i].list, json_incref(node));
            return node;
        }
    return NULL;
}

static void start_element(void *data, const XML_Char *name, const XML_Char **attributes) {
    Converter *converter = data;
    int depth = converter->depth++;
    if (depth >= MAX_DEPTH) {
        asset_error(converter->file, E_MAP_FORMAT, "use fewer groups", "elements nest more than %d deep", MAX_DEPTH);
        return;
    }
    json_t *node = json_object(), *parent = depth ? converter->open[depth - 1].node : NULL;
    set_attributes(node, attributes);
    if (depth) {
        converter->open[depth].node = parent ? attach(parent, converter->open[depth - 1].holds_data, name, node) : NULL;
        json_decref(node);
    } else {
        json_object_set_new(node, "type", json_string(name));
        converter->open[0].node = converter->root = node;
    }
    converter->open[depth].holds_data = strcmp(name, "data") == 0 || strcmp(name, "chunk") == 0;
    converter->text.count = 0;
}

static void end_element(void *data, const XML_Char *name) {
    (void)name;
    Converter *converter = data;
    int depth = --converter->depth;
    if (depth >= MAX_DEPTH || !converter->open[depth].holds_data || !converter->text.count)
        return;
    json_t *node = converter->open[depth].node;
    if (node && !json_object_get(node, "data"))
        json_object_set_new(node, "data", json_stringn_nocheck(converter->text.items, (size_t)converter->text.count));
}

static void add_text(void *data, const XML_Char *text, int length) {
    Converter *converter = data;
    text_append(converter->file->arena, &converter->text, text, (size_t)length);
}

static Json parse_xml(AssetFile *file, const char *text) {
    Converter converter = {.file = file};
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        abort();
    XML_SetUserData(parser, &converter);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    int length = (int)strlen(text);
    if (XML_Parse(parser, text, length, true) != XML_STATUS_OK)
        asset_error_at(file, text + MIN(MAX(XML_GetCurrentByteIndex(parser), 0), length), E_MAP_FORMAT,
                       "save the file again from Tiled", "this is not XML: %s",
                       XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    return (Json){.file = file, .value = converter.root};
}

Json parse_tiled(AssetFile *file) {
    const char *text = skip_blank_lines(asset_text(file));
    return *text == '<' ? parse_xml(file, text) : parse_json(file, E_MAP_FORMAT);
}
