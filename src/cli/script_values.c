/* Works out what a play test names: the program's variables and constants, and the console's state under `nes.`. */
#include <string.h>
#include <strings.h>

#include "cli/codes.h"
#include "cli/player.h"
#include "front/front.h"

enum { NONE = -1 };

typedef struct {
    int number;
    const Type *type;         /* NULL for a plain number */
    const Variable *variable; /* when set, `number` is an offset in it */
    const char *text;         /* when set, the value is this text */
    bool is_screen_text;      /* the text that starts at tile `number` of the screen */
} Reading;

typedef struct {
    Player *player;
    bool failed;
} Scope;

static const Type boolean_type = {.kind = TYPE_BOOLEAN, .name = "boolean", .size = 1, .high = 1};
static const Type colour_type = {.kind = TYPE_COLOR, .name = "nes_color", .size = 1, .high = 63};

static Reading evaluate(Scope *scope, const Operand *operand, const Type *expected);

static bool is_named(const char *name, const char *wanted) { return strcasecmp(name, wanted) == 0; }

static const char *spelling(Scope *scope, const Operand *operand) {
    Span span = operand->span;
    return arena_string(scope->player->arena, span.source->text + span.offset, (size_t)span.length);
}

static Reading fail(Scope *scope, const Operand *operand, const char *cause, const char *fix) {
    if (!scope->failed) {
        diag_error(scope->player->diag, operand->span, E_SCRIPT_NAME, "'%s' %s", spelling(scope, operand), cause);
        diag_fix(scope->player->diag, "%s", fix);
    }
    scope->failed = true;
    return (Reading){0};
}

static int evaluate_index(Scope *scope, const Operand *index, const Type *type, int low, int high) {
    Reading value = evaluate(scope, index, type);
    if (!value.text && !value.is_screen_text && value.number >= low && value.number <= high)
        return value.number;
    Arena *arena = scope->player->arena;
    fail(scope, index, "is out of range as an index", arena_format(arena, "use one from %d to %d", low, high));
    return low;
}

/* The console */

static bool is_console_name(const Operand *operand, const char *name) {
    return operand->kind == OPERAND_FIELD && operand->whole->kind == OPERAND_NAME &&
           is_named(operand->whole->text, "nes") && is_named(operand->text, name);
}

/* Whether the operand is nes.NAME with that many indexes. */
static bool is_console_array(const Operand *operand, const char *name, int indexes) {
    for (; indexes > 0 && operand->kind == OPERAND_ELEMENT; indexes--)
        operand = operand->whole;
    return indexes == 0 && is_console_name(operand, name);
}

static int evaluate_grid(Scope *scope, const Operand *operand, int width, int height) {
    int x = evaluate_index(scope, operand->whole->index, NULL, 0, width - 1);
    return x + width * evaluate_index(scope, operand->index, NULL, 0, height - 1);
}

static const Console *picture(Scope *scope) { return player_picture(scope->player, false); }
static bool is_on_screen(const uint8_t *sprite) { return sprite[0] < SCREEN_HEIGHT - 1; }

static Reading sprite_field(Scope *scope, const Operand *operand) {
    static const char *const fields[] = {"y", "tile", "attributes", "x"};
    int slot = evaluate_index(scope, operand->whole->index, NULL, 0, 63);
    const uint8_t *sprite = &picture(scope)->ppu.oam[slot * 4];
    for (int i = 0; i < COUNT_OF(fields); i++)
        if (is_named(operand->text, fields[i]))
            return (Reading){.number = sprite[i]};
    if (is_named(operand->text, "visible"))
        return (Reading){.number = is_on_screen(sprite), .type = &boolean_type};
    return fail(scope, operand, "is no field of a sprite", "use x, y, tile, attributes or visible");
}

static int count_sprites(const Console *console) {
    int count = 0;
    for (int slot = 0; slot < 64; slot++)
        count += is_on_screen(&console->ppu.oam[slot * 4]);
    return count;
}

/* The sound player keeps 1 more than a song's or an effect's number, and 0 for none. */
static int sound_number(Scope *scope, const Console *console, const char *name, int offset) {
    const Build *build = scope->player->build;
    return read_variable_byte(build, console, find_runtime_variable(build->program, name), offset) - 1;
}

static Reading effect_is_playing(Scope *scope, const Operand *operand) {
    enum { CHANNELS = 5 };
    int effect = evaluate_index(scope, operand->index, NULL, 0, 253);
    const Console *console = picture(scope);
    bool is_playing = false;
    for (int channel = 0; channel < CHANNELS; channel++)
        is_playing |= sound_number(scope, console, "SoundOwner", channel) == effect;
    return (Reading){.number = is_playing, .type = &boolean_type};
}

static Reading console_value(Scope *scope, const Operand *operand) {
    if (operand->kind == OPERAND_FIELD && is_console_array(operand->whole, "sprite", 1))
        return sprite_field(scope, operand);
    if (is_console_name(operand, "sprites"))
        return (Reading){.number = count_sprites(picture(scope))};
    if (is_console_array(operand, "tile", 2)) {
        int cell = evaluate_grid(scope, operand, 32, 30);
        return (Reading){.number = console_peek_ppu(picture(scope), 0x2000 + cell)};
    }
    if (is_console_array(operand, "text", 2))
        return (Reading){.number = evaluate_grid(scope, operand, 32, 30), .is_screen_text = true};
    if (is_console_array(operand, "pixel", 2)) {
        int at = evaluate_grid(scope, operand, SCREEN_WIDTH, SCREEN_HEIGHT);
        const Console *console = player_picture(scope->player, true);
        return (Reading){.number = console->pixels[at / SCREEN_WIDTH][at % SCREEN_WIDTH], .type = &colour_type};
    }
    if (is_console_array(operand, "palette", 1)) {
        int entry = evaluate_index(scope, operand->index, NULL, 0, 31);
        return (Reading){.number = console_peek_ppu(picture(scope), 0x3F00 + entry), .type = &colour_type};
    }
    if (is_console_name(operand, "song"))
        return (Reading){.number = sound_number(scope, picture(scope), "SoundSong", 0)};
    if (is_console_array(operand, "effect", 1))
        return effect_is_playing(scope, operand);
    if (is_console_name(operand, "cycles"))
        return (Reading){.number = scope->player->console->figures.busy};
    return fail(scope, operand, "is nothing that a test can look at",
                "use nes.sprite[N].x, nes.sprites, nes.tile[Column, Row], nes.text[Column, Row], nes.pixel[X, Y], "
                "nes.palette[N], nes.song, nes.effect[N] or nes.cycles");
}

/* The program */

static Reading evaluate_name(Scope *scope, const Operand *operand, const Type *expected) {
    const Program *program = scope->player->build->program;
    const char *name = operand->text;
    for (int i = 0; expected && i < expected->members.count; i++)
        if (is_named(expected->members.items[i], name))
            return (Reading){.number = expected->low + i, .type = expected};
    const Variable *found = NULL;
    FOR_EACH (const Variable *, variable, program->variables) {
        const Source *source = variable->span.source;
        if (!variable->owner && source && !source->is_runtime && is_named(variable->name, name))
            found = !found || source == program->sources.items[0] ? variable : found;
    }
    int number = 0;
    if (found)
        return (Reading){.type = found->type, .variable = found};
    if (find_constant(program, name, &number))
        return (Reading){.number = number};
    if (is_named(name, "true") || is_named(name, "false"))
        return (Reading){.number = is_named(name, "true"), .type = &boolean_type};
    if (is_named(name, "none"))
        return (Reading){.number = NONE};
    return fail(scope, operand, "is no global variable or constant of the program",
                "check the spelling; a routine's locals cannot be tested");
}

static Reading evaluate_place(Scope *scope, const Operand *operand, const Type *expected) {
    if (!operand->whole)
        return operand->kind == OPERAND_NAME ? evaluate_name(scope, operand, expected) : (Reading){0};
    Reading whole = evaluate_place(scope, operand->whole, NULL);
    const Type *type = whole.variable ? whole.type : &boolean_type;
    if (operand->kind == OPERAND_ELEMENT) {
        if (type->kind != TYPE_ARRAY)
            return fail(scope, operand->whole, "is not an array", "take the index away");
        int index = evaluate_index(scope, operand->index, type->index, type->low, type->high);
        whole.number += (index - type->low) * type->element->size;
        whole.type = type->element;
        return whole;
    }
    Text names = {0};
    FOR_EACH (Field, field, type->fields)
        if (is_named(field.name, operand->text))
            return (Reading){.number = whole.number + field.offset, .type = field.type, .variable = whole.variable};
    FOR_EACH (Field, field, type->fields)
        text_format(scope->player->arena, &names, "%s %s", names.count ? "," : "use one of", field.name);
    return fail(scope, operand, "names no field", names.count ? names.items : "only a record has fields");
}

static Reading load(Scope *scope, const Operand *operand, Reading place) {
    const Type *type = place.type;
    const Build *build = scope->player->build;
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD)
        return fail(scope, operand, "is not a single value", "name one element or field of it");
    const Console *console = player_memory(scope->player);
    int number = 0;
    for (int i = type->size - 1; i >= 0; i--)
        number = number * 256 + read_variable_byte(build, console, place.variable, place.number + i);
    if (type->is_signed && number > type->high)
        number -= 1 << 8 * type->size;
    const Bytes *strings = &build->program->strings;
    if (type->kind != TYPE_STRING || number >= strings->count || number + strings->items[number] >= strings->count)
        return (Reading){.number = number, .type = type};
    const uint8_t *string = strings->items + number;
    return (Reading){.text = arena_string(scope->player->arena, (const char *)string + 1, string[0])};
}

static Reading evaluate(Scope *scope, const Operand *operand, const Type *expected) {
    if (operand->kind == OPERAND_NUMBER)
        return (Reading){.number = operand->number};
    if (operand->kind == OPERAND_TEXT)
        return (Reading){.text = operand->text};
    const Operand *root = operand;
    while (root->whole)
        root = root->whole;
    if (root != operand && root->kind == OPERAND_NAME && is_named(root->text, "nes"))
        return console_value(scope, operand);
    Reading value = evaluate_place(scope, operand, expected);
    return value.variable ? load(scope, operand, value) : value;
}

/* Comparing */

static int tile_of(const Scope *scope, char character) {
    const uint8_t *charmap = scope->player->build->program->charmap;
    return charmap ? charmap[(uint8_t)character] : (uint8_t)character;
}

static bool is_blank_tile(const Console *console, int tile) {
    int address = (console->ppu.control & 0x10 ? 0x1000 : 0) + tile * 16, bits = 0;
    for (int i = 0; i < 16; i++)
        bits |= console_peek_ppu(console, address + i);
    return !bits;
}

/* As many characters as `model` has. Any blank tile passes for a space. A tile that is no character reads as '?'. */
static const char *read_screen_text(Scope *scope, int cell, const char *model) {
    const Console *console = picture(scope);
    char *text = arena_string(scope->player->arena, model, strlen(model));
    for (int i = 0; model[i]; i++) {
        int tile = console_peek_ppu(console, 0x2000 + cell + i);
        if (tile == tile_of(scope, model[i]) || (model[i] == ' ' && is_blank_tile(console, tile)))
            continue;
        text[i] = model[i] == '?' ? '*' : '?';
        for (char c = '~'; c >= ' '; c--)
            if (tile == tile_of(scope, c))
                text[i] = c;
    }
    return text;
}

static const char *show(Scope *scope, Reading value, const Type *type) {
    Arena *arena = scope->player->arena;
    if (value.text)
        return arena_format(arena, "'%s'", value.text);
    if (type && type->kind == TYPE_BOOLEAN && (value.number == 0 || value.number == 1))
        return value.number ? "true" : "false";
    if (type && value.number >= type->low && value.number - type->low < type->members.count)
        return type->members.items[value.number - type->low];
    return arena_format(arena, type && type->kind == TYPE_COLOR ? "$%02X" : "%d", value.number);
}

static bool holds(Relation relation, int order) {
    switch (relation) {
    case RELATION_EQUAL: return order == 0;
    case RELATION_NOT_EQUAL: return order != 0;
    case RELATION_LESS: return order < 0;
    case RELATION_LESS_EQUAL: return order <= 0;
    case RELATION_GREATER: return order > 0;
    case RELATION_GREATER_EQUAL: return order >= 0;
    case RELATION_COUNT: break;
    }
    UNREACHABLE();
}

bool test_condition(Player *player, const Condition *condition, bool explains, const char **shortfall) {
    Scope scope = {.player = player};
    Reading left = evaluate(&scope, condition->left, NULL), right = evaluate(&scope, condition->right, left.type);
    if (left.is_screen_text && right.text)
        left = (Reading){.text = read_screen_text(&scope, left.number, right.text)};
    if (!left.text && right.text && strlen(right.text) == 1) {
        bool is_tile = is_console_array(condition->left, "tile", 2);
        right = (Reading){.number = is_tile ? tile_of(&scope, right.text[0]) : (uint8_t)right.text[0]};
    }
    if (!left.text != !right.text || left.is_screen_text || right.is_screen_text)
        fail(&scope, condition->right, "cannot be compared with what stands before it",
             "compare text with text, and numbers with numbers");
    if (scope.failed)
        return false;
    int order = left.text ? strcmp(left.text, right.text) : (left.number > right.number) - (left.number < right.number);
    *shortfall = holds(condition->relation, order) ? NULL : "";
    if (*shortfall && explains)
        *shortfall = arena_format(player->arena, "expected %s %s %s, but it is %s", spelling(&scope, condition->left),
                                  relation_names[condition->relation], show(&scope, right, left.type),
                                  show(&scope, left, left.type));
    return true;
}
