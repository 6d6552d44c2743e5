/* The solid cells of one map, for a program that only calls background_collision.
 *
 * Any map packs into one bit a cell. Many are also the union of a few lattices, each the crossings of some rows with
 * some columns. With a bit for each lattice, a cell is solid when its row's byte and its column's share one. */
#include "lower/supply_state.h"

enum { MOST_LATTICES = 8 };

/* Bit N of a row is column N. */
typedef struct {
    uint32_t rows[MAP_ROWS];
} Walls;

static Walls find_walls(const Map *map) {
    Walls walls = {0};
    int scale = map->cell_size / SMALL_CELL;
    for (int row = 0; row < MAP_ROWS; row++)
        for (int column = 0; column < MAP_COLUMNS; column++)
            if (map->kinds[map->cells[row / scale * (MAP_COLUMNS / scale) + column / scale]] == CELL_SOLID)
                walls.rows[row] |= (uint32_t)1 << column;
    return walls;
}

/* A lattice is named by its columns, and has every row in which they are all solid. */
static bool lattice_has_row(const Walls *walls, uint32_t columns, int row) { return !(columns & ~walls->rows[row]); }

/* The columns that are solid in every row in which all of these are. */
static uint32_t widen(const Walls *walls, uint32_t columns) {
    uint32_t common = UINT32_MAX;
    for (int row = 0; row < MAP_ROWS; row++)
        if (lattice_has_row(walls, columns, row))
            common &= walls->rows[row];
    return common;
}

static int newly_covered(const Walls *walls, const Walls *left, uint32_t columns) {
    int count = 0;
    for (int row = 0; row < MAP_ROWS; row++)
        for (uint32_t bits = lattice_has_row(walls, columns, row) ? left->rows[row] & columns : 0; bits;
             bits &= bits - 1)
            count++;
    return count;
}

/* The best of the lattices that the uncovered part of a row, or else a column, gives; 0 when none covers anything. */
static uint32_t choose_lattice(const Walls *walls, const Walls *left, bool by_rows) {
    uint32_t best = 0;
    for (int i = 0, most = 0; i < (by_rows ? MAP_ROWS : MAP_COLUMNS); i++) {
        uint32_t columns = widen(walls, by_rows ? left->rows[i] : (uint32_t)1 << i);
        int count = newly_covered(walls, left, columns);
        if (count > most) {
            most = count;
            best = columns;
        }
    }
    return best;
}

static bool supply_lattices(Supply *supply, const Walls *walls, bool by_rows) {
    uint8_t *of_x = supply_bytes(supply, "LatticesAtX", PAGE_BYTES),
            *of_y = supply_bytes(supply, "LatticesAtY", PAGE_BYTES);
    Walls left = *walls;
    for (int bit = 0; bit < MOST_LATTICES; bit++) {
        uint32_t columns = choose_lattice(walls, &left, by_rows);
        for (int pixel = 0; columns && pixel < PAGE_BYTES; pixel++) {
            int cell = pixel / SMALL_CELL;
            of_x[pixel] |= (columns >> cell & 1) << bit;
            if (cell < MAP_ROWS && lattice_has_row(walls, columns, cell)) {
                of_y[pixel] |= 1 << bit;
                left.rows[cell] &= ~columns;
            }
        }
    }
    return !choose_lattice(walls, &left, true);
}

void supply_walls(Supply *supply, const Map *map) {
    Walls walls = find_walls(map);
    uint8_t *bits =
        supply_bytes(supply, "SolidBits", MAP_COLUMNS * (favors_speed(supply) ? MAP_COLUMNS : MAP_ROWS) / 8);
    for (int i = 0; i < MAP_COLUMNS * MAP_ROWS; i++)
        bits[i / 8] |= (walls.rows[i / MAP_COLUMNS] >> i % MAP_COLUMNS & 1) << (7 - i % 8);
    supply_scalar(supply, "WallsAreLattices",
                  favors_speed(supply) && can_call(supply, "background_collision") &&
                      (supply_lattices(supply, &walls, true) || supply_lattices(supply, &walls, false)));
}
