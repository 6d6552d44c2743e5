/* Growable arrays and text in an arena. A zeroed one is empty. Growing moves the items. */
#pragma once
#include "base/arena.h"

#define VEC(Type)     \
    struct {          \
        Type *items;  \
        int count;    \
        int capacity; \
    }

/* The item is evaluated once, and must not itself push to the same vector. */
#define PUSH(arena, vec, ...)                                                                                  \
    do {                                                                                                       \
        if ((vec).count == (vec).capacity)                                                                     \
            (vec).items = vec_grow(arena, (vec).items, &(vec).capacity, (vec).count + 1, sizeof *(vec).items); \
        (vec).items[(vec).count] = (__VA_ARGS__);                                                              \
        (vec).count++;                                                                                         \
    } while (0)
#define POP(vec) ((vec).items[--(vec).count])
#define LAST(vec) ((vec).items[(vec).count - 1])

/* Declares `name` as a copy of each item in turn, those pushed meanwhile included. `break` works. */
#define FOR_EACH(Type, name, vec)                                                                  \
    for (int name##_at = 0, name##_open = 0; !name##_open && name##_at < (vec).count; name##_at++) \
        for (Type name = (name##_open = 1, (vec).items[name##_at]); name##_open; name##_open = 0)

void *vec_grow(Arena *arena, const void *items, int *capacity, int needed, size_t item_size);

typedef VEC(uint8_t) Bytes;
typedef VEC(int) IntList;
typedef VEC(const char *) StringList;
/* Once anything is written, items[count] is NUL. */
typedef VEC(char) Text;

void bytes_append(Arena *arena, Bytes *bytes, const void *data, size_t size);
void text_append(Arena *arena, Text *text, const char *data, size_t size);
void text_format(Arena *arena, Text *text, const char *format, ...) PRINTF_LIKE(3);
