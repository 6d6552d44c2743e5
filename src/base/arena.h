/* Memory that is zeroed when taken and given back all at once. A zeroed Arena is ready to use. */
#pragma once
#include <assert.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define UNREACHABLE() (assert(!"unreachable"), abort())
#ifdef __GNUC__
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define PRINTF_LIKE(format_at)
#endif

typedef struct Chunk Chunk;
typedef struct {
    Chunk *chunks; /* in use, newest first */
    Chunk *spare;  /* kept by arena_reset */
    char *next, *end;
} Arena;

#define NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
/* A NUL-terminated copy of `length` bytes. */
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vformat(Arena *arena, const char *format, va_list arguments);
/* Drops every allocation but keeps the memory, for scratch arenas that are used again and again. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
