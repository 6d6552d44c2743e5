/* One asset file being read, and its errors. A file reports only its first error, so a reader may go on with
 * harmless values after a fault and look at `failed` when it matters. */
#pragma once
#include <string.h>

#include "assets/assets.h"

/* What a file is read as. It decides the error codes and the word in messages. */
typedef enum { ROLE_CHR, ROLE_SCREEN, ROLE_METASPRITE, ROLE_MAP, ROLE_PALETTES, ROLE_IMAGE, ROLE_MUSIC } AssetRole;

typedef struct AssetFile AssetFile;
struct AssetFile {
    Assets *assets;
    Arena *arena;
    AssetFile *parent; /* the file that names this one, and fails with it */
    AssetRole role;
    const char *path;
    Span asked;  /* the directive or call that names the file */
    Bytes bytes; /* followed by a NUL */
    bool failed;
};

/* Reads `path`, reporting a failure at `asked`. Never NULL. */
AssetFile *open_asset(Assets *assets, AssetRole role, const char *path, Span asked);
/* Opens a file that `parent` names, perhaps by a Windows path or one from the artist's own machine: a path that
 * leads nowhere stands for its last name, beside `parent`. */
AssetFile *open_linked_asset(AssetFile *parent, AssetRole role, const char *link);

/* In any case; `extension` has its dot. */
bool asset_has_extension(const AssetFile *file, const char *extension);
bool asset_starts_with(const AssetFile *file, const char *signature);
/* The file's name without its folder and extension. */
const char *asset_stem(const AssetFile *file);
/* The contents without a byte-order mark. A file with a NUL in it, as UTF-16 has, fails and gives no text. */
const char *asset_text(AssetFile *file);

/* The role's code for contents that are wrong. */
int asset_format_code(const AssetFile *file);
/* These return false. The first points at what asked for the file, the second at a place in asset_text(). */
bool asset_error(AssetFile *file, int code, const char *fix, const char *format, ...) PRINTF_LIKE(4);
bool asset_error_at(AssetFile *file, const char *at, int code, const char *fix, const char *format, ...) PRINTF_LIKE(5);

static inline const char *skip_spaces(const char *at) { return at + strspn(at, " \t"); }
static inline const char *skip_blank_lines(const char *at) { return at + strspn(at, " \t\r\n"); }
static inline bool ends_line(char c) { return c == '\0' || c == '\r' || c == '\n'; }

/* A Pascal name for any text: each run of other characters becomes `_`, none at the ends, and `n` goes before a
 * leading digit. */
const char *spell_name(Arena *arena, const char *text);
