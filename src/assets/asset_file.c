#include "assets/asset_file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "assets/codes.h"
#include "assets/music.h"
#include "base/file.h"

enum { MAX_ASSET_BYTES = 32 << 20 };

static const struct {
    const char *noun;
    int missing, unreadable, format;
} roles[] = {
    [ROLE_CHR] = {"CHR", E_CHR_MISSING, E_CHR_UNREADABLE, E_CHR_FORMAT},
    [ROLE_SCREEN] = {"screen", E_SCREEN_MISSING, E_SCREEN_UNREADABLE, E_SCREEN_FORMAT},
    [ROLE_METASPRITE] = {"metasprite", E_METASPRITE_MISSING, E_METASPRITE_UNREADABLE, E_METASPRITE_RULE},
    [ROLE_MAP] = {"map", E_MAP_MISSING, E_MAP_UNREADABLE, E_MAP_FORMAT},
    [ROLE_PALETTES] = {"palette", E_PALETTE_FILE, E_PALETTE_FILE, E_PALETTE_FILE},
    [ROLE_IMAGE] = {"image", E_IMAGE_FILE, E_IMAGE_FILE, E_IMAGE_FILE},
    [ROLE_MUSIC] = {"music", E_MUSIC_FILE, E_MUSIC_FILE, E_MUSIC_FORMAT},
};

static AssetFile *read_asset(AssetFile wanted, const char *advice) {
    AssetFile *file = arena_copy(wanted.arena, &wanted, sizeof wanted);
    PUSH(file->arena, file->assets->files, file->path);
    int problem = read_file(file->arena, file->path, MAX_ASSET_BYTES, &file->bytes);
    if (problem) {
        bool missing = problem == ENOENT || problem == ENOTDIR;
        file->bytes = (Bytes){.items = NEW(file->arena, uint8_t)};
        asset_error(file, missing ? roles[file->role].missing : roles[file->role].unreadable,
                    missing ? advice : "name a file that you may read, of at most 32 MB",
                    "cannot read this %s file: %s", roles[file->role].noun, strerror(problem));
    }
    return file;
}

AssetFile *open_asset(Assets *assets, AssetRole role, const char *path, Span asked) {
    return read_asset((AssetFile){.assets = assets, .arena = assets->arena, .role = role, .path = path, .asked = asked},
                      "check the name; a relative path starts from the source file's folder");
}

/* Case does not matter where the link was made, on Windows or macOS. */
static const char *find_beside(Arena *arena, const char *file, const char *name) {
    const char *found = NULL;
    DIR *folder = opendir(path_beside(arena, file, "."));
    for (const struct dirent *entry; folder && (entry = readdir(folder)) != NULL;)
        if (strcasecmp(entry->d_name, name) == 0 && (!found || strcmp(entry->d_name, found) < 0))
            found = arena_format(arena, "%s", entry->d_name);
    if (folder)
        closedir(folder);
    const char *exact = path_beside(arena, file, name);
    return found && access(exact, F_OK) != 0 ? path_beside(arena, file, found) : exact;
}

AssetFile *open_linked_asset(AssetFile *parent, AssetRole role, const char *link) {
    Arena *arena = parent->arena;
    char *portable = arena_string(arena, link, strlen(link));
    for (char *at = portable; (at = strchr(at, '\\')) != NULL;)
        *at = '/';
    const char *path = path_beside(arena, parent->path, portable);
    if (access(path, F_OK) != 0)
        path = find_beside(arena, parent->path, path_base_name(portable));
    return read_asset((AssetFile){.assets = parent->assets,
                                  .arena = arena,
                                  .parent = parent,
                                  .role = role,
                                  .path = path,
                                  .asked = parent->asked},
                      arena_format(arena, "%s names it as '%s'; put it there, or beside that file",
                                   path_base_name(parent->path), link));
}

static const char *after_mark(const AssetFile *file) {
    const char *text = (const char *)file->bytes.items;
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

bool asset_has_extension(const AssetFile *file, const char *extension) {
    return strcasecmp(path_extension(file->path), extension) == 0;
}

bool asset_starts_with(const AssetFile *file, const char *signature) {
    return strncmp(after_mark(file), signature, strlen(signature)) == 0;
}

const char *asset_stem(const AssetFile *file) {
    return path_with_extension(file->arena, path_base_name(file->path), "");
}

const char *asset_text(AssetFile *file) {
    const char *text = (const char *)file->bytes.items;
    if (strlen(text) != (size_t)file->bytes.count) {
        asset_error(file, roles[file->role].unreadable, "save it as UTF-8 text",
                    "this is not UTF-8 text: it holds zero bytes, as UTF-16 and binary files do");
        return text + file->bytes.count;
    }
    return after_mark(file);
}

int asset_format_code(const AssetFile *file) { return roles[file->role].format; }

static void report(AssetFile *file, const char *at, int code, const char *fix, const char *message) {
    if (file->failed)
        return;
    for (AssetFile *failing = file; failing; failing = failing->parent)
        failing->failed = true;
    if (at) {
        const Source *source = source_new(file->arena, file->path, (const char *)file->bytes.items, file->bytes.count);
        diag_error(file->assets->diag, (Span){source, (int)(at - source->text), *at != '\0'}, code, "%s", message);
    } else {
        diag_error(file->assets->diag, file->asked, code, "%s: %s", file->path, message);
    }
    diag_fix(file->assets->diag, "%s", fix);
}

bool asset_error(AssetFile *file, int code, const char *fix, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(file, NULL, code, fix, arena_vformat(file->arena, format, arguments));
    va_end(arguments);
    return false;
}

bool asset_error_at(AssetFile *file, const char *at, int code, const char *fix, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(file, at, code, fix, arena_vformat(file->arena, format, arguments));
    va_end(arguments);
    return false;
}

const char *spell_name(Arena *arena, const char *text) {
    Text name = {0};
    bool after_gap = false;
    for (const char *at = text; *at; at++) {
        if (!isalnum((unsigned char)*at) && (*at != '_' || !name.count)) {
            after_gap = name.count > 0;
            continue;
        }
        if (after_gap || (!name.count && isdigit((unsigned char)*at)))
            text_append(arena, &name, after_gap ? "_" : "n", 1);
        text_append(arena, &name, at, 1);
        after_gap = false;
    }
    return name.count ? name.items : "unnamed";
}
