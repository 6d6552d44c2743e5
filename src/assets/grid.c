#include "assets/grid.h"

#include <ctype.h>

#include "assets/codes.h"

enum { COL_BYTES = MAP_COLUMNS * MAP_ROWS / 2 };

void warn_of_flip(AssetFile *file, int column, int row) {
    diag_warning(file->assets->diag, file->asked, E_MAP_CELL,
                 "%s: the tile at column %d, row %d is flipped, but a cell holds only the tile's number", file->path,
                 column, row);
    diag_fix(file->assets->diag, "the NES cannot flip background tiles; add the flipped picture to the tileset");
}

static bool read_collision_text(AssetFile *file, const char *text, Grid *grid) {
    static const char fix[] = "write 30 lines of 32 characters, 0 for free and 1 for solid";
    grid->width = MAP_COLUMNS;
    for (const char *at = skip_blank_lines(text); *at; at = skip_blank_lines(at)) {
        const char *line = at;
        int count = 0;
        for (; !ends_line(*at); at = skip_spaces(at + 1), count++) {
            if (*at != '0' && *at != '1')
                return asset_error_at(file, at, E_MAP_FORMAT, fix, "a collision map holds only 0 and 1");
            PUSH(file->arena, grid->cells, (uint8_t)(*at - '0'));
        }
        if (count != MAP_COLUMNS)
            return asset_error_at(file, line, E_MAP_FORMAT, fix, "this row has %d cells, not 32", count);
        grid->height++;
    }
    if (grid->height != MAP_ROWS)
        return asset_error(file, E_MAP_FORMAT, fix, "the collision map has %d rows, not 30", grid->height);
    return true;
}

static const char *skip_padding(const char *at) { return at + strspn(at, " \""); }
static bool is_separator(char c) { return c == ',' || c == ';' || c == '\t'; }
/* Whether only separators remain on the line, as spreadsheets and Tiled leave them. */
static bool ends_row(const char *at) { return ends_line(at[strspn(at, ",; \t\"")]); }

/* Returns where the next cell starts, or NULL after an error. */
static const char *read_csv_cell(AssetFile *file, const char *at, Grid *grid, bool *is_flipped) {
    static const char fix[] = "a CSV map has no header and one tile number in each cell, with -1 for empty; in Tiled, "
                              "give no tile a 'name' property, or use the .tmx itself";
    at = skip_padding(at);
    char *digits_end = (char *)at;
    long long value = isdigit((unsigned char)at[*at == '-']) ? strtoll(at, &digits_end, 10) : 0;
    /* Spreadsheets and data frames may write 3 as 3.0. */
    const char *end = skip_padding(*digits_end == '.' ? digits_end + 1 + strspn(digits_end + 1, "0") : digits_end);
    if (digits_end == at || !(is_separator(*end) || ends_line(*end))) {
        int length = (int)strcspn(at, ",;\t\r\n");
        if (length)
            asset_error_at(file, at, E_MAP_FORMAT, fix, "'%.*s' is not a tile number", MIN(length, 40), at);
        else
            asset_error_at(file, at, E_MAP_FORMAT, fix, "this cell is blank");
        return NULL;
    }
    uint32_t number = (uint32_t)value & TILED_NUMBER;
    if (value != -1 && (value < INT32_MIN || value > UINT32_MAX || number >= EMPTY_CELL)) {
        asset_error_at(file, at, E_MAP_CELL, "use the first 255 tiles of the tileset, and -1 for an empty cell",
                       "%.*s is no tile number from 0 to 254", (int)MIN(digits_end - at, 40), at);
        return NULL;
    }
    *is_flipped = value != -1 && number != (uint32_t)value;
    PUSH(file->arena, grid->cells, value == -1 ? EMPTY_CELL : (uint8_t)number);
    return end + is_separator(*end);
}

static bool read_csv(AssetFile *file, const char *text, Grid *grid) {
    bool has_warned = false;
    for (const char *at = skip_blank_lines(text); *at; at = skip_blank_lines(at + strcspn(at, "\r\n"))) {
        const char *line = at;
        int count = 0;
        for (bool is_flipped; !ends_row(at); count++) {
            at = read_csv_cell(file, at, grid, &is_flipped);
            if (!at)
                return false;
            if (is_flipped && !has_warned)
                warn_of_flip(file, count, grid->height);
            has_warned |= is_flipped;
        }
        if (!count)
            continue;
        if (grid->height++ && count != grid->width)
            return asset_error_at(file, line, E_MAP_FORMAT, "give every row the same length, with -1 for an empty cell",
                                  "this row has %d cells, but the first has %d", count, grid->width);
        grid->width = count;
    }
    return grid->height || asset_error(file, E_MAP_FORMAT, "export the map again", "the file holds no cells");
}

bool read_plain_grid(AssetFile *file, Grid *grid) {
    *grid = (Grid){0};
    if (asset_has_extension(file, ".col") && file->bytes.count == COL_BYTES) {
        *grid = (Grid){.width = MAP_COLUMNS, .height = MAP_ROWS};
        for (int i = 0; i < 2 * COL_BYTES; i++)
            PUSH(file->arena, grid->cells, file->bytes.items[i / 2] >> (i % 2 ? 0 : 4) & 0x0F);
        return true;
    }
    const char *text = asset_text(file);
    bool is_csv = asset_has_extension(file, ".csv") ? strspn(skip_blank_lines(text), "01") != MAP_COLUMNS
                                                    : !asset_has_extension(file, ".cmap") && strpbrk(text, ",;");
    return is_csv ? read_csv(file, text, grid) : read_collision_text(file, text, grid);
}
