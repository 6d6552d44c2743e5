#include "assets/aseprite.h"

#include <limits.h>
#include <strings.h>

#include "assets/codes.h"
#include "assets/metasprite.h"
#include "assets/tiles.h"
#include "base/file.h"

enum { MAX_COORDINATE = 65535, MAX_MILLISECONDS = 65535, MAX_DURATION = 255 };

typedef struct {
    Drawing drawing;
    int duration; /* in video frames */
    Box hitbox;   /* from the anchor; no width when there is none */
    bool is_shown;
} SheetFrame;

typedef struct {
    const char *name;
    bool loops;
    IntList frames; /* in playing order */
} Tag;

struct Sheet {
    AssetFile *file;
    const Bitmap *image;
    VEC(SheetFrame) frames;
    VEC(Tag) tags;
};

bool is_aseprite_sheet(const Json *root) {
    return !json_object_get(root->value, "format") && json_object_get(root->value, "frames");
}

static Point read_point(Json object) {
    Point point = {.x = integer_in(member(&object, "x"), -MAX_COORDINATE, MAX_COORDINATE)};
    point.y = integer_in(member(&object, "y"), -MAX_COORDINATE, MAX_COORDINATE);
    return point;
}

static Box read_rectangle(Json object) {
    Point corner = read_point(object);
    int width = integer_in(member(&object, "w"), 0, MAX_COORDINATE);
    return (Box){corner.x, corner.y, width, integer_in(member(&object, "h"), 0, MAX_COORDINATE)};
}

static void read_frame(Sheet *sheet, Json object) {
    SheetFrame frame = {.drawing.rectangle = read_rectangle(member(&object, "frame"))};
    Json trimmed = member(&object, "spriteSourceSize"), rotated = member(&object, "rotated");
    if (trimmed.value)
        frame.drawing.offset = read_point(trimmed);
    if (boolean_or(rotated, false))
        json_fault(rotated, E_METASPRITE_RULE, "false");
    frame.duration = MAX(1, (integer_or(member(&object, "duration"), 0, MAX_MILLISECONDS, 100) * 60 + 500) / 1000);
    PUSH(sheet->file->arena, sheet->frames, frame);
}

static void read_frames(Sheet *sheet, Json frames) {
    if (!json_object_size(frames.value))
        for (int i = 0, count = array_of(frames, 1, INT_MAX); i < count; i++)
            read_frame(sheet, element(&frames, i));
    for (void *at = json_object_iter(frames.value); at; at = json_object_iter_next(frames.value, at))
        read_frame(sheet, member(&frames, json_object_iter_key(at)));
}

/* A key holds from its frame until the next key. */
static Json key_at_frame(const Json *keys, int frame) {
    Json found = element(keys, 0);
    for (int i = 1, count = array_of(*keys, 1, INT_MAX); i < count; i++) {
        Json key = element(keys, i);
        if (integer_in(member(&key, "frame"), 0, INT_MAX) <= frame)
            found = key;
    }
    return found;
}

static void apply_slices(SheetFrame *frame, int index, Json slices) {
    bool has_anchor = false;
    for (int i = 0, count = optional_array(slices); i < count; i++) {
        Json slice = element(&slices, i), keys = member(&slice, "keys");
        if (!optional_array(keys))
            continue;
        Json key = key_at_frame(&keys, index), pivot = member(&key, "pivot");
        Box bounds = read_rectangle(member(&key, "bounds"));
        if (pivot.value && !has_anchor) {
            Point point = read_point(pivot);
            frame->drawing.anchor = (Point){bounds.x + point.x, bounds.y + point.y};
            has_anchor = true;
        }
        if (bounds.height &&
            strcasecmp(spell_name(slices.file->arena, string_of(member(&slice, "name"))), "hitbox") == 0)
            frame->hitbox = bounds;
    }
    frame->hitbox.x -= frame->drawing.anchor.x;
    frame->hitbox.y -= frame->drawing.anchor.y;
}

/* How many times the tag plays, each leg of a ping-pong counting once; 0 is for ever. */
static int read_repeat(Json repeat) {
    if (!json_is_string(repeat.value))
        return integer_or(repeat, 0, MAX_ANIMATION_FRAMES, 0);
    char *end;
    long count = strtol(json_string_value(repeat.value), &end, 10);
    if (*end || count < 0 || count > MAX_ANIMATION_FRAMES)
        return json_fault(repeat, E_METASPRITE_RULE, "a count up to 255");
    return (int)count;
}

static void read_tag(Sheet *sheet, Json object) {
    Tag tag = {.name = string_of(member(&object, "name"))};
    int from = integer_in(member(&object, "from"), 0, sheet->frames.count - 1);
    int length = integer_in(member(&object, "to"), from, sheet->frames.count - 1) - from + 1;
    const char *direction = string_or(member(&object, "direction"), "forward");
    bool bounces = strcmp(direction, "pingpong") == 0 || strcmp(direction, "pingpong_reverse") == 0;
    bool backward = strcmp(direction, "reverse") == 0 || strcmp(direction, "pingpong_reverse") == 0;
    if (!bounces && !backward && strcmp(direction, "forward") != 0)
        json_fault(member(&object, "direction"), E_METASPRITE_RULE, "forward, reverse, pingpong or pingpong_reverse");
    int repeat = read_repeat(member(&object, "repeat"));
    tag.loops = repeat == 0;
    /* A ping-pong shows the frame at which it turns only once. */
    int steps = length * MAX(repeat, 1), period = length;
    if (bounces && length > 1) {
        period = 2 * (length - 1);
        steps = tag.loops ? period : repeat * (length - 1) + 1;
    }
    for (int step = 0; step < MIN(steps, MAX_FRAMES); step++) {
        int position = step % period < length ? step % period : period - step % period;
        PUSH(sheet->file->arena, tag.frames, from + (backward ? length - 1 - position : position));
    }
    PUSH(sheet->file->arena, sheet->tags, tag);
}

static void read_tags(Sheet *sheet, Json tags) {
    for (int i = 0, count = tags.value ? array_of(tags, 0, MAX_FRAMES) : 0; i < count && !sheet->file->failed; i++)
        read_tag(sheet, element(&tags, i));
    if (sheet->tags.count)
        return;
    Tag all = {.name = "all", .loops = true};
    for (int i = 0; i < MIN(sheet->frames.count, MAX_FRAMES); i++)
        PUSH(sheet->file->arena, all.frames, i);
    PUSH(sheet->file->arena, sheet->tags, all);
}

static bool lies_in_image(AssetFile *file, const Bitmap *image, Box box) {
    if (box.x >= 0 && box.y >= 0 && box.x + box.width <= image->width && box.y + box.height <= image->height)
        return true;
    return asset_error(file, E_IMAGE_SIZE, "export the JSON and the image together",
                       "the %dx%d frame at pixel (%d, %d) lies outside %s, which is %dx%d", box.width, box.height,
                       box.x, box.y, path_base_name(image->file->path), image->width, image->height);
}

Sheet *read_aseprite_sheet(const Json *root, Drawings *drawings) {
    AssetFile *file = root->file;
    Sheet *sheet = NEW(file->arena, Sheet);
    sheet->file = file;
    Json meta = member(root, "meta");
    read_frames(sheet, member(root, "frames"));
    read_tags(sheet, member(&meta, "frameTags"));
    const char *link = string_or(member(&meta, "image"), arena_format(file->arena, "%s.png", asset_stem(file)));
    const Bitmap *image = file->failed ? NULL : read_png(open_linked_asset(file, ROLE_IMAGE, link));
    if (!image)
        return NULL;
    sheet->image = image;
    FOR_EACH (Tag, tag, sheet->tags)
        FOR_EACH (int, index, tag.frames) {
            SheetFrame *frame = &sheet->frames.items[index];
            if (frame->is_shown || !lies_in_image(file, image, frame->drawing.rectangle))
                continue;
            frame->is_shown = true;
            frame->drawing.image = image;
            apply_slices(frame, index, member(&meta, "slices"));
            PUSH(file->arena, *drawings, &frame->drawing);
        }
    return file->failed ? NULL : sheet;
}

void add_aseprite_sheet(const Sheet *sheet) {
    AssetFile *file = sheet->file;
    offer_palettes(file, file->assets->sprite_palettes);
    offer_palettes(sheet->image->file, file->assets->sprite_palettes);
    begin_metasprite(file->assets, file, asset_stem(file));
    FOR_EACH (Tag, tag, sheet->tags) {
        add_animation(file->assets, file, tag.name, tag.loops);
        FOR_EACH (int, index, tag.frames) {
            const SheetFrame *shown = &sheet->frames.items[index];
            Frame frame = {.box = shown->hitbox};
            FOR_EACH (Component, component, shown->drawing.components)
                PUSH(file->arena, frame.components, component);
            /* A duration is one byte, so a longer one shows the picture again. */
            for (int rest = shown->duration; rest > 0 && !file->failed; rest -= MAX_DURATION) {
                frame.duration = MIN(rest, MAX_DURATION);
                add_frame(file->assets, file, frame);
            }
        }
    }
}
