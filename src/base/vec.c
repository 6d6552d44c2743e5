#include "base/vec.h"

#include <stdio.h>
#include <string.h>

void *vec_grow(Arena *arena, const void *items, int *capacity, int needed, size_t item_size) {
    int grown = MAX(MAX(needed, 2), *capacity * 2);
    void *moved = arena_alloc(arena, (size_t)grown * item_size);
    if (*capacity)
        memcpy(moved, items, (size_t)*capacity * item_size);
    *capacity = grown;
    return moved;
}

void bytes_append(Arena *arena, Bytes *bytes, const void *data, size_t size) {
    if (!size)
        return;
    if (bytes->count + (int)size > bytes->capacity)
        bytes->items = vec_grow(arena, bytes->items, &bytes->capacity, bytes->count + (int)size, 1);
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += (int)size;
}

static char *text_room(Arena *arena, Text *text, int size) {
    if (text->count + size >= text->capacity)
        text->items = vec_grow(arena, text->items, &text->capacity, text->count + size + 1, 1);
    return text->items + text->count;
}

void text_append(Arena *arena, Text *text, const char *data, size_t size) {
    char *end = text_room(arena, text, (int)size);
    if (size)
        memcpy(end, data, size);
    end[size] = '\0';
    text->count += (int)size;
}

void text_format(Arena *arena, Text *text, const char *format, ...) {
    for (int length = 80;;) {
        char *end = text_room(arena, text, length);
        int room = text->capacity - text->count;
        va_list arguments;
        va_start(arguments, format);
        length = vsnprintf(end, (size_t)room, format, arguments);
        va_end(arguments);
        if (length < room) {
            text->count += length;
            return;
        }
    }
}
