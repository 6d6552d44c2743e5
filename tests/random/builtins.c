/* Random calls of the sprite, metasprite and collision builtins, and the handles that they need. */
#include <string.h>

#include "art.h"
#include "generator.h"

/* Arguments: s sprite, m metasprite, f frame, a animation, r rectangle, R one to write, p position, e byte, b boolean,
 * w word, t text, k colour, P port, B buttons, and numbers that may pass their limits: c to 3, 7 to 7, h to 14, x
 * to 29. n is from 1 to 5. */
typedef struct {
    const char *name, *arguments;
    Feature needs;
} Builtin;

static const Builtin procedures[] = {
    {"sprite_set_x", "sp", FEATURE_SPRITES},
    {"sprite_set_y", "sp", FEATURE_SPRITES},
    {"sprite_set_position", "spp", FEATURE_SPRITES},
    {"sprite_set_tile", "se", FEATURE_SPRITES},
    {"sprite_set_attributes", "se", FEATURE_SPRITES},
    {"sprite_set_palette", "sc", FEATURE_SPRITES},
    {"sprite_set_behind_background", "sb", FEATURE_SPRITES},
    {"sprite_set_flip_horizontal", "sb", FEATURE_SPRITES},
    {"sprite_set_flip_vertical", "sb", FEATURE_SPRITES},
    {"sprite_hide", "s", FEATURE_SPRITES},
    {"sprite_show", "s", FEATURE_SPRITES},
    {"sprite_bounds", "seeeeR", FEATURE_SPRITES},
    {"metasprite_set_position", "mpp", FEATURE_METASPRITES},
    {"metasprite_set_position", "mpp", FEATURE_METASPRITES},
    {"metasprite_set_frame", "mf", FEATURE_METASPRITES},
    {"metasprite_show", "m", FEATURE_METASPRITES},
    {"metasprite_hide", "m", FEATURE_METASPRITES},
    {"metasprite_set_flip_horizontal", "mb", FEATURE_METASPRITES},
    {"metasprite_set_flip_vertical", "mb", FEATURE_METASPRITES},
    {"metasprite_set_animation", "ma", FEATURE_METASPRITES},
    {"metasprite_set_animation", "ma", FEATURE_METASPRITES},
    {"metasprite_restart_animation", "m", FEATURE_METASPRITES},
    {"metasprite_bounds", "mR", FEATURE_METASPRITES},
    {"metasprite_set_palette", "mc", FEATURE_METASPRITES},
    {"draw_metasprite", "fppbb", FEATURE_METASPRITES},
    {"pause_animations", "", FEATURE_METASPRITES},
    {"resume_animations", "", FEATURE_METASPRITES},
    {"draw_sprite", "ppee", FEATURE_SPRITES},
    {"set_tile", "xxe", FEATURE_BACKGROUND},
    {"set_tile", "77e", FEATURE_BACKGROUND},
    {"set_attribute", "77e", FEATURE_BACKGROUND},
    {"set_cell_palette", "hhc", FEATURE_BACKGROUND},
    {"fill_tiles", "xxnne", FEATURE_BACKGROUND},
    {"print", "xxt", FEATURE_BACKGROUND},
    {"print_number", "xxwn", FEATURE_BACKGROUND},
    {"set_scroll", "pp", FEATURE_BACKGROUND},
    {"set_background_color", "k", FEATURE_BACKGROUND},
    {"set_background_palette", "ckkkk", FEATURE_BACKGROUND},
    {"set_sprite_palette_color", "cck", FEATURE_BACKGROUND},
};

static const Builtin functions[] = {
    {"metasprite_animation_finished", "m", FEATURE_METASPRITES},
    {"point_in_rect", "ppr", FEATURE_COLLISION},
    {"collides", "rr", FEATURE_COLLISION},
    {"collides", "rr", FEATURE_COLLISION},
    {"background_collision", "pp", FEATURE_MAP},
    {"controller_down", "PB", FEATURE_PADS},
    {"controller_pressed", "PB", FEATURE_PADS},
    {"controller_released", "PB", FEATURE_PADS},
};

static const Builtin byte_functions[] = {{"get_tile", "77", FEATURE_BACKGROUND}, {"controller", "P", FEATURE_PADS}};

static const char *symbol(Generator *g, int art, bool is_frame) {
    int animation = roll(g, 0, ART_ANIMATIONS - 1);
    const char *text = FORMAT(g, "art%d.%c", art, 'a' + animation);
    return is_frame ? FORMAT(g, "%s_%d", text, roll(g, 0, art_frame_count(art, animation) - 1)) : text;
}

const char *handle_constant(Generator *g, const Shape *shape) {
    if (shape == g->sprite || shape == g->metasprite)
        return shape == g->sprite ? "Spark" : "Hero";
    return symbol(g, PICK_ITEM(g, g->art), shape == g->frame);
}

static const char *limited(Generator *g, int limit, int depth) {
    return chance(g, 75) ? in_range(g, 0, limit, depth) : FORMAT(g, "(Input mod %d)", limit + 4);
}

static const char *argument(Generator *g, char letter, int depth) {
    Place place;
    switch (letter) {
    case 's': return value_of(g, g->sprite, depth);
    case 'm': return value_of(g, g->metasprite, depth);
    case 'f': return chance(g, 60) ? constant(g, g->frame) : value_of(g, g->frame, depth);
    case 'a': return chance(g, 60) ? constant(g, g->animation) : value_of(g, g->animation, depth);
    case 'b': return value_of(g, g->boolean, chance(g, 40) ? -2 : depth);
    case 'c': return limited(g, 3, depth);
    case '7': return limited(g, 7, depth);
    case 'h': return limited(g, 14, depth);
    case 'x': return limited(g, 29, depth);
    case 'n': return in_range(g, 1, 5, depth);
    case 'w': return value_of(g, g->word, depth);
    case 't': return value_of(g, g->string, depth);
    case 'k': return FORMAT(g, "$%d%X", roll(g, 0, 3), g->serial++ % 13);
    case 'P': return chance(g, 90) ? FORMAT(g, "%d", 1 + chance(g, 20)) : "(Input and 3)";
    case 'B': return chance(g, 90) ? FORMAT(g, "%d", 1 << roll(g, 0, 7)) : "Input";
    case 'e': return value_of(g, g->byte, chance(g, 50) ? -2 : depth);
    case 'p': return chance(g, 25) ? "Input" : value_of(g, g->byte, depth);
    default:
        return find_place(g, (Wanted){.shape = g->rect, .is_writable = letter == 'R'}, depth, &place) ? place.text
                                                                                                      : NULL;
    }
}

static const char *builtin_call(Generator *g, Builtin builtin, int depth) {
    bool may_overflow = builtin.needs == FEATURE_BACKGROUND || !strncmp(builtin.name, "draw_", strlen("draw_"));
    if (!g->has[builtin.needs] || g->in_vblank || (may_overflow && g->repeats > 4))
        return NULL;
    g->routine->is_unbounded = true;
    g->routine->cost += 4 * g->repeats;
    Text text = {0};
    for (const char *letter = builtin.arguments; *letter; letter++) {
        const char *value = argument(g, *letter, depth);
        if (!value)
            return NULL;
        text_format(g->arena, &text, "%s%s", text.count ? ", " : "", value);
    }
    return FORMAT(g, "nes.%s(%s)", builtin.name, text.count ? text.items : "");
}

bool builtin_statement(Generator *g) {
    /* Leaving most builtins out of each program lets the compiler specialise the rest. */
    int chosen = roll(g, 0, COUNT_OF(procedures) - 1);
    const char *text = g->usable_builtins >> chosen & 1 ? builtin_call(g, procedures[chosen], 1) : NULL;
    if (text)
        line(g, "%s;", text);
    return text != NULL;
}

const char *builtin_condition(Generator *g, int depth) { return builtin_call(g, PICK(g, functions), depth); }

const char *builtin_byte(Generator *g, int depth) { return builtin_call(g, PICK(g, byte_functions), depth); }

static const Shape *declare_handle(Generator *g, const char *type, const char *variable, const char *array, int count) {
    Shape *shape = NEW(g->arena, Shape), *array_shape = NEW(g->arena, Shape);
    *shape = (Shape){.kind = SHAPE_HANDLE, .name = type, .size = 1};
    *array_shape = (Shape){
        .kind = SHAPE_ARRAY, .name = FORMAT(g, "T%s", array), .size = count, .high = count - 1, .element = shape};
    bool is_writable = chance(g, 30);
    text_format(g->arena, &g->declarations, "var %s: %s;\n", variable, type);
    PUSH(g->arena, g->scope, (Place){variable, shape, is_writable, .is_plain = true});
    PUSH(g->arena, g->handles, shape);
    if (count) {
        text_format(g->arena, &g->declarations, "type T%s = array[0..%d] of %s;\nvar %s: T%s;\n", array, count - 1,
                    type, array, array);
        PUSH(g->arena, g->scope, (Place){array, array_shape, is_writable, .is_plain = true});
    }
    return shape;
}

static void create_handles(Generator *g, const char *type, const char *variable, const char *array, int count) {
    bool is_sprite = !strcmp(type, "sprite"), is_at_once = chance(g, 50);
    for (int i = -1; i < count; i++) {
        const char *place = i < 0 ? variable : FORMAT(g, "%s[%d]", array, i);
        const char *frame = is_sprite ? "" : constant(g, g->frame);
        if (i < 0 && is_sprite && chance(g, 30))
            line(g, "%s := %d;", place, edgy_number(g, 0, 63));
        else if (i < 0 || !is_at_once)
            line(g, "%s := nes.%s_create(%s);", place, type, frame);
        else if (i == 0)
            line(g, "nes.%s_create_all(%s%s%s);", type, array, is_sprite ? "" : ", ", frame);
        if (chance(g, 70))
            line(g, "nes.%s_set_position(%s, Input, %d);", type, place, roll(g, 0, 255));
        if (chance(g, 90))
            line(g, "nes.%s_show(%s);", type, place);
    }
}

void declare_handles(Generator *g) {
    g->usable_builtins = (uint64_t)dice_bits(&g->dice) << 32;
    g->usable_builtins |= chance(g, 25) ? UINT32_MAX : dice_bits(&g->dice);
    if (g->has[FEATURE_MAP])
        text_format(g->arena, &g->directives, "{$collision-map 'walls.cmap'}\n");
    if (g->has[FEATURE_SPRITES]) {
        int count = chance(g, 60) ? MIN(g->actor_count, 16) : 0;
        g->sprite = declare_handle(g, "sprite", "Spark", "Sparks", count);
        create_handles(g, "sprite", "Spark", "Sparks", count);
    }
    if (!g->has[FEATURE_METASPRITES])
        return;
    text_format(g->arena, &g->directives, "{$chr 'tiles.chr'}\n");
    for (int art = roll(g, 0, ART_COUNT - 2), count = roll(g, 1, 2); count > 0; count--, art++) {
        PUSH(g->arena, g->art, art);
        text_format(g->arena, &g->directives, "{$metasprite 'art%d.json'}\n", art);
        line(g, "nes.import_metasprite(art%d);", art);
    }
    int count = chance(g, 60) ? MIN(g->actor_count, 5) : 0;
    g->metasprite = declare_handle(g, "metasprite", "Hero", "Foes", count);
    g->frame = declare_handle(g, "nes_frame", "Pose", "", 0);
    g->animation = declare_handle(g, "nes_animation", "Dance", "", 0);
    line(g, "Pose := %s;", constant(g, g->frame));
    line(g, "Dance := %s;", constant(g, g->animation));
    create_handles(g, "metasprite", "Hero", "Foes", count);
}
