#include "assets/grid.h"

#include <string.h>

#include "assets/codes.h"

static const char *skip_spaces(const char *at) { return at + strspn(at, " \t"); }
static const char *skip_blank_lines(const char *at) { return at + strspn(at, " \t\r\n"); }
static bool ends_line(char c) { return c == '\0' || c == '\r' || c == '\n'; }

bool read_collision_text(AssetFile *file, Grid *grid) {
    static const char fix[] = "write 30 lines of 32 characters, 0 for free and 1 for solid";
    *grid = (Grid){.width = MAP_COLUMNS};
    for (const char *at = skip_blank_lines(asset_text(file)); *at; at = skip_blank_lines(at)) {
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
