#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */
#include "base/arena.h"

#include <stdio.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define EXACT_CHUNKS
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(EXACT_CHUNKS)
enum { CHUNK_BYTES = 0 }; /* one chunk an allocation, so that the sanitizer sees overruns */
#else
enum { CHUNK_BYTES = 64 * 1024 - 64 };
#endif
enum { ALIGNMENT = 8 };

struct Chunk {
    Chunk *next;
    size_t size;
    char bytes[];
};

/* Page faults are a quarter of a small build's time, and one call for a chunk is cheaper than one for each page. */
static void map_pages(char *bytes, size_t size) {
#ifdef MADV_POPULATE_WRITE
    enum { PAGE = 4096 };
    size_t skipped = -(uintptr_t)bytes % PAGE;
    if (size >= skipped + 2 * PAGE)
        madvise(bytes + skipped, size - skipped, MADV_POPULATE_WRITE);
#else
    (void)bytes, (void)size;
#endif
}

static char *take_chunk(Arena *arena, size_t size) {
    Chunk *chunk = arena->spare;
    if (chunk && size == CHUNK_BYTES) {
        arena->spare = chunk->next;
    } else if (!(chunk = malloc(sizeof(Chunk) + size))) {
        fputs("nespc: out of memory\n", stderr);
        exit(1);
    } else {
        map_pages(chunk->bytes, size);
    }
    *chunk = (Chunk){arena->chunks, size};
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t size) {
    size = (MAX(size, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > CHUNK_BYTES / 2)
        return memset(take_chunk(arena, size), 0, size);
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        arena->next = take_chunk(arena, CHUNK_BYTES);
        arena->end = arena->next + CHUNK_BYTES;
    }
    arena->next += size;
    return memset(arena->next - size, 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    char short_text[128];
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(short_text, sizeof short_text, format, arguments);
    char *text = arena_alloc(arena, length + 1);
    if (length < sizeof short_text)
        memcpy(text, short_text, length);
    else
        vsnprintf(text, length + 1, format, again);
    va_end(again);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_reset(Arena *arena) {
    for (Chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        if (chunk->size == CHUNK_BYTES) {
            chunk->next = arena->spare;
            arena->spare = chunk;
        } else {
            free(chunk);
        }
    }
    *arena = (Arena){.spare = arena->spare};
}

void arena_free(Arena *arena) {
    arena_reset(arena);
    for (Chunk *chunk = arena->spare, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    arena->spare = NULL;
}
