/* String literals, the table of those that are used as values, and {$charmap}. */
#include "front/checker.h"

enum { FIRST_WIDE_CODE = 128 };

static Expr *new_text(Checker *c, Span span, Bytes text) {
    PUSH(c->arena, c->texts, text);
    return new_constant(c, span, c->loose.text, c->texts.count - 1);
}

/* -1 for a character outside ASCII that no {$charmap} lists. */
static int character_code(const Checker *c, int point) {
    if (point < FIRST_WIDE_CODE)
        return point < 0 ? -1 - point : point;
    FOR_EACH (int, listed, c->wide_characters)
        if (listed == point)
            return FIRST_WIDE_CODE + listed_at;
    return -1;
}

Expr *check_string(Checker *c, const Node *node) {
    Bytes text = {0};
    IntList points = string_characters(c->arena, node->span);
    FOR_EACH (int, point, points) {
        int code = character_code(c, point);
        if (code < 0)
            return reject(c, node->span, E_BAD_STRING, say(c, "the character U+%04X has no tile", point),
                          "use ASCII, or list it in a {$charmap} directive");
        PUSH(c->arena, text, (uint8_t)code);
    }
    return new_text(c, node->span, text);
}

bool constant_text(const Checker *c, const Expr *expr, Bytes *text) {
    if (expr->kind != EXPR_CONSTANT || expr->type->kind != TYPE_STRING)
        return false;
    if (expr->type == c->loose.text) {
        *text = c->texts.items[expr->value];
        return true;
    }
    uint8_t *entry = c->program->strings.items + expr->value;
    *text = (Bytes){entry + 1, entry[0], entry[0]};
    return true;
}

Expr *join_texts(Checker *c, Span span, const Bytes *left, const Bytes *right) {
    if (!reserve_constant_bytes(c, span, left->count + right->count))
        return poison(c, span);
    Bytes text = {0};
    FOR_EACH (uint8_t, code, *left)
        PUSH(c->arena, text, code);
    FOR_EACH (uint8_t, code, *right)
        PUSH(c->arena, text, code);
    return new_text(c, span, text);
}

Expr *store_text(Checker *c, const Expr *expr) {
    Bytes text = c->texts.items[expr->value], *strings = &c->program->strings;
    if (text.count > UINT8_MAX)
        return reject(c, expr->span, E_BAD_STRING,
                      say(c, "this string has %d characters, and 255 is the most", text.count),
                      "split it, or make it the value of an array of byte");
    if (!text.count)
        return new_constant(c, expr->span, c->types.string, 0);
    int *offset = table_get(&c->strings, text.items, text.count);
    if (!offset) {
        if (strings->count + text.count >= UINT16_MAX)
            return reject(c, expr->span, E_LIMIT, "the program's strings take more than 64 KiB",
                          "shorten them; a cartridge holds 32 KiB");
        offset = arena_copy(c->arena, &strings->count, sizeof strings->count);
        table_put(c->arena, &c->strings, text.items, text.count, offset);
        PUSH(c->arena, *strings, (uint8_t)text.count);
        bytes_append(c->arena, strings, text.items, text.count);
    }
    return new_constant(c, expr->span, c->types.string, *offset);
}

Expr *character_as_number(Checker *c, Expr *expr) {
    if (expr->type != c->loose.text || c->texts.items[expr->value].count != 1)
        return expr;
    return new_constant(c, expr->span, c->loose.exact, c->texts.items[expr->value].items[0]);
}

void add_to_charmap(Checker *c, Span characters, int first_tile) {
    if (!c->program->charmap) {
        for (int code = 0; code < COUNT_OF(c->charmap); code++)
            c->charmap[code] = (uint8_t)code;
        c->program->charmap = c->charmap;
    }
    IntList points = string_characters(c->arena, characters);
    if (first_tile > COUNT_OF(c->charmap) - points.count) {
        reject(c, characters, E_DIRECTIVE, "these characters run past tile 255",
               "list fewer, or start at a lower tile");
        return;
    }
    FOR_EACH (int, point, points) {
        if (character_code(c, point) < 0 && c->wide_characters.count == COUNT_OF(c->charmap) - FIRST_WIDE_CODE) {
            reject(c, characters, E_DIRECTIVE, "more than 128 characters are outside ASCII", "list fewer");
            return;
        }
        if (character_code(c, point) < 0)
            PUSH(c->arena, c->wide_characters, point);
        /* A character that is listed again only fills a gap. */
        int code = character_code(c, point);
        if (!bits_has(c->mapped_characters, code))
            c->charmap[code] = (uint8_t)(first_tile + point_at);
        bits_add(c->mapped_characters, code);
    }
}

void warn_of_unmapped(Checker *c, const Expr *expr) {
    Bytes text;
    if (!c->program->charmap || !constant_text(c, expr, &text))
        return;
    FOR_EACH (uint8_t, code, text)
        if (code >= ' ' && code <= '~' && !bits_has(c->mapped_characters, code)) {
            warn(c, expr->span, W_UNMAPPED_CHARACTER,
                 say(c, "no {$charmap} lists '%c', so it prints as tile %d", code, code), "add it to the list");
            return;
        }
}
