/* Rectangles, map look-ups and nes.move, against pixel-by-pixel models. */
#include "rig.h"

enum { HIT_LEFT = 1, HIT_RIGHT = 2, HIT_TOP = 4, HIT_BOTTOM = 8, HIT_EDGE = 16, MAPS = 3, PLATFORM = 8 };

static bool covers(Box box, int x, int y) {
    return box.x + box.width <= 256 && box.y + box.height <= 256 && x >= box.x && x < box.x + box.width && y >= box.y &&
           y < box.y + box.height;
}

static int random_size(Rig *rig, int start) {
    int kind = rig_random(rig, 0, 9);
    return (kind == 0 ? 0 : kind < 4 ? 256 - start + kind - 2 : rig_random(rig, 1, kind < 7 ? 30 : 255)) & 0xFF;
}

static Box random_rect(Rig *rig) {
    Box box = {.x = rig_coordinate(rig)};
    box.y = rig_coordinate(rig);
    box.width = random_size(rig, box.x);
    box.height = random_size(rig, box.y);
    return box;
}

static void rectangles(void **state) {
    enum { SET, COLLIDES, POINT, SPRITE_BOUNDS };
    static const char *const statements[] = {
        "R[E].X := A; R[E].Y := B; R[E].Width := C; R[E].Height := D",
        "Output := ord(nes.collides(R[0], R[1])); Output := ord(nes.collides(R[1], R[0]))",
        "Output := ord(nes.point_in_rect(A, B, R[0]))",
        ("nes.sprite_set_position($05, A, B); if odd(C) then nes.sprite_show($05) else nes.sprite_hide($05); "
         "nes.sprite_bounds($05, C, D, E, F, R[0]); Output := R[0].X; "
         "Output := R[0].Y; Output := R[0].Width; Output := R[0].Height"),
        NULL};
    Rig *rig = *state;
    rig_start(rig, (Driver){"R: array[0..1] of nes_rect;", NULL, statements, false});
    for (int round = 0; round < 4000; round++) {
        Box a = random_rect(rig), b = random_rect(rig);
        RIG_DO(rig, SET, a.x, a.y, a.width, a.height, 0);
        RIG_DO(rig, SET, b.x, b.y, b.width, b.height, 1);
        /* Two rectangles that share a pixel share this one. */
        int x = MAX(a.x, b.x), y = MAX(a.y, b.y);
        assert_int_equal(RIG_DO(rig, COLLIDES, 0), covers(a, x, y) && covers(b, x, y));
        assert_int_equal(rig->outputs[1], rig->outputs[0]);
        x = (a.x + a.width * rig_random(rig, 0, 1) - rig_random(rig, 0, 1)) & 0xFF;
        y = (a.y + a.height * rig_random(rig, 0, 1) - rig_random(rig, 0, 1)) & 0xFF;
        assert_int_equal(RIG_DO(rig, POINT, x, y), covers(a, x, y));

        x = rig_random(rig, 0, 40), y = rig_random(rig, 0, 40);
        RIG_DO(rig, SPRITE_BOUNDS, a.x, a.y, x, y, b.width, b.height);
        Box bounds = {a.x + x, a.y + y, b.width, b.height};
        if (!covers(bounds, bounds.x, bounds.y))
            bounds = (Box){0};
        assert_memory_equal(rig->outputs, ((uint8_t[]){bounds.x, bounds.y, bounds.width, bounds.height}), 4);
    }
}

/* Random blocks, each repeated at random rows and columns. A few make a map that gets tables of its own. */
static void check_packed_map(Rig *rig, int blocks) {
    static const char *const statements[] = {"Output := ord(nes.background_collision(A, B))", NULL};
    char text[MAP_ROWS][MAP_COLUMNS + 1];
    for (int row = 0; row < MAP_ROWS; row++)
        for (int column = 0; column <= MAP_COLUMNS; column++)
            text[row][column] = column == MAP_COLUMNS ? '\n' : '0';
    for (int block = 0; block < blocks; block++) {
        int columns = rig_random(rig, 0, 0xFFFF);
        columns &= columns >> 3;
        for (int copies = rig_random(rig, 1, 3); copies; copies--) {
            char *row = text[rig_random(rig, 0, MAP_ROWS - 1)];
            for (int column = 0; column < MAP_COLUMNS; column++)
                if (columns >> (column + block) / 2 % 16 & 1)
                    row[column] = '1';
        }
    }
    rig_write(rig, "level.cmap", text, sizeof text);
    rig_start(rig, (Driver){"{$collision-map 'level.cmap'}", NULL, statements, false});
    for (int y = 0; y < 256; y++)
        for (int x = y % 8; x < 256; x += 8)
            assert_int_equal(RIG_DO(rig, 0, x, y), y < SCREEN_HEIGHT && text[y / 8][x / 8] == '1');
}

static void the_packed_map(void **state) {
    static const int blocks[] = {0, 1, 5, 7, 8, 9, 40};
    for (int i = 0; i < COUNT_OF(blocks); i++)
        check_packed_map(*state, blocks[i]);
}

static int cell_at(const Map *map, int x, int y) {
    return y < SCREEN_HEIGHT ? map->cells[y / map->cell_size * (256 / map->cell_size) + x / map->cell_size]
                             : EMPTY_CELL;
}

/* One pixel. Gives what stopped it, if anything did. */
static int step_box(const Map *map, Box *box, int dx, int dy) {
    int side = dx ? (dx < 0 ? HIT_LEFT : HIT_RIGHT) : (dy < 0 ? HIT_TOP : HIT_BOTTOM);
    int edge = dx ? box->x + (dx > 0) * (box->width - 1) : box->y + (dy > 0) * (box->height - 1), next = edge + dx + dy;
    if (next < 0 || next >= (dx ? SCREEN_WIDTH : SCREEN_HEIGHT))
        return side | HIT_EDGE;
    for (int i = 0; edge / map->cell_size != next / map->cell_size && i < (dx ? box->height : box->width); i++) {
        int kind = map->kinds[dx ? cell_at(map, next, box->y + i) : cell_at(map, box->x + i, next)];
        if (kind == CELL_SOLID || (kind == CELL_PLATFORM && dy > 0))
            return side;
    }
    box->x += dx;
    box->y += dy;
    return 0;
}

static int move_box(const Map *map, Box *box, int dx, int dy) {
    int across = 0, down = 0;
    for (int i = 0; i < abs(dx) && !across; i++)
        across = step_box(map, box, dx < 0 ? -1 : 1, 0);
    for (int i = 0; i < abs(dy) && !down; i++)
        down = step_box(map, box, 0, dy < 0 ? -1 : 1);
    return across | down;
}

/* Map 1 has the default kinds, and the others list theirs. */
static const char *write_map(Rig *rig, Map *map, int number, int cell_size) {
    int columns = 256 / cell_size, rows = SCREEN_HEIGHT / cell_size;
    *map = (Map){.cell_size = cell_size};
    for (int i = 0; i < columns * rows; i++)
        map->cells[i] =
            rig_random(rig, 0, 40 / cell_size * (number + 1)) ? rig_random(rig, -1, 0) : rig_random(rig, 1, 9);
    for (int value = 1; value < EMPTY_CELL; value++)
        map->kinds[value] = number == 1 || value == 1 || (value >= 4 && value <= 7) ? CELL_SOLID : CELL_PASSABLE;
    if (number != 1)
        map->kinds[PLATFORM] = CELL_PLATFORM;
    rig_write_csv(rig, arena_format(&rig->arena, "%d.csv", number), map->cells, columns, rows);
    return arena_format(&rig->arena, "M%d = nes.map('%d.csv'%s);\n", number, number,
                        number == 1 ? "" : ", [1, 4..7], [8]");
}

enum { USE_MAP, LOOK, MOVE, CHANGE };

static void check_move(Rig *rig, const Map *map) {
    int most = rig_random(rig, 0, 9) ? 33 : SCREEN_HEIGHT, fastest = rig_random(rig, 0, 1) ? 3 : 128;
    Box box = {.width = rig_random(rig, 1, most == 33 ? most : 255)};
    box.height = rig_random(rig, 1, most);
    box.x = rig_coordinate(rig) % (SCREEN_WIDTH + 1 - box.width);
    box.y = rig_coordinate(rig) % (SCREEN_HEIGHT + 1 - box.height);
    int dx = rig_random(rig, -fastest, fastest - 1), dy = rig_random(rig, -fastest, fastest - 1);
    RIG_DO(rig, MOVE, box.x, box.y, box.width, box.height, dx, dy);
    int hits = move_box(map, &box, dx, dy);
    assert_memory_equal(rig->outputs, ((uint8_t[]){hits, box.x, box.y, box.width, box.height}), 5);
}

static void play_maps(Rig *rig, const int *cell_sizes, bool changes) {
    const char *statements[] = {
        "nes.use_map(Maps[A])", "Output := nes.map_at(A, B); Output := ord(nes.background_collision(A, B))",
        ("R.X := A; R.Y := B; R.Width := C; R.Height := D; Output := nes.move(R, shortint(E), shortint(F)); "
         "Output := R.X; Output := R.Y; Output := R.Width; Output := R.Height"),
        changes ? "nes.map_set(A, B, C)" : "", NULL};
    Map maps[MAPS];
    Text text = {0};
    text_format(&rig->arena, &text, "R: nes_rect;\nconst\n");
    for (int i = 0; i < MAPS; i++)
        text_format(&rig->arena, &text, "%s", write_map(rig, &maps[i], i, cell_sizes[i]));
    text_format(&rig->arena, &text, "Maps: array[0..2] of nes_map = (M0, M1, M2);");
    rig_start(rig, (Driver){text.items, NULL, statements, false});
    for (int visit = 0; visit < 2 * MAPS; visit++) {
        Map map = maps[visit % MAPS];
        RIG_DO(rig, USE_MAP, visit % MAPS);
        for (int round = 0; round < 1000; round++) {
            int x = rig_coordinate(rig), y = rig_coordinate(rig), columns = 256 / map.cell_size;
            assert_int_equal(RIG_DO(rig, LOOK, x, y), cell_at(&map, x, y));
            assert_int_equal(rig->outputs[1], map.kinds[cell_at(&map, x, y)] == CELL_SOLID);
            check_move(rig, &map);
            if (!changes || round % 10)
                continue;
            int column = rig_random(rig, 0, columns + 1), row = rig_random(rig, 0, columns),
                value = rig_random(rig, 0, 9);
            RIG_DO(rig, CHANGE, column, row, value);
            if (column < columns && row < SCREEN_HEIGHT / map.cell_size)
                map.cells[row * columns + column] = value;
        }
    }
}

static void large_cells(void **state) { play_maps(*state, (int[]){16, 16, 16}, false); }

static void small_cells(void **state) { play_maps(*state, (int[]){8, 8, 8}, false); }

static void both_sizes(void **state) { play_maps(*state, (int[]){16, 8, 16}, false); }

static void changed_cells(void **state) {
    play_maps(*state, (int[]){16, 16, 16}, true);
    play_maps(*state, (int[]){8, 16, 8}, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(rectangles),  RIG_TEST(the_packed_map), RIG_TEST(large_cells),
                                       RIG_TEST(small_cells), RIG_TEST(both_sizes),     RIG_TEST(changed_cells)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
