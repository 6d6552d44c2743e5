#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

int read_file(Arena *arena, const char *path, size_t max_size, Bytes *contents) {
    *contents = (Bytes){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return errno;
    int problem = 0;
    uint8_t piece[16384];
    for (size_t size; !problem && (size = fread(piece, 1, sizeof piece, file)) > 0;) {
        bytes_append(arena, contents, piece, size);
        if ((size_t)contents->count > max_size)
            problem = EFBIG;
    }
    if (ferror(file))
        problem = errno;
    fclose(file);
    PUSH(arena, *contents, 0);
    contents->count--;
    return problem;
}

int make_parent_folders(Arena *arena, const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *folder = arena_string(arena, path, (size_t)(slash - path) + 1);
        struct stat status;
        if (stat(folder, &status) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            return errno;
    }
    return 0;
}

const char *path_resolve(Arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    if (!resolved)
        return path;
    path = arena_string(arena, resolved, strlen(resolved));
    free(resolved);
    return path;
}

const char *path_beside(Arena *arena, const char *file, const char *path) {
    return path[0] == '/' ? path : arena_format(arena, "%.*s%s", (int)(path_base_name(file) - file), file, path);
}

const char *path_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *name = path_base_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

const char *path_with_extension(Arena *arena, const char *path, const char *extension) {
    return arena_format(arena, "%.*s%s", (int)(path_extension(path) - path), path, extension);
}
