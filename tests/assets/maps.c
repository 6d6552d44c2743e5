/* Collision maps, CSV and Tiled. */
#include "fixture.h"

#include "assets/codes.h"
#include "assets/map.h"

#define TMX(attributes, body)                                                                                     \
    "<?xml version='1.0'?>\n<map width='3' height='2' " attributes "><tileset firstgid='1' source='absent.tsx'/>" \
    "<tileset firstgid='11' name='second'/>" body "</map>"
#define SIZE_16 "tilewidth='16' tileheight='16'"
#define TMJ(layers)                                                                                                   \
    "{\"width\":3,\"height\":2,\"tilewidth\":16,\"tileheight\":16,\"tilesets\":[{\"firstgid\":1},{\"firstgid\":11}]," \
    "\"layers\":[" layers "]}"

static const Map *map_from(Fixture *fixture, const char *name, const char *text, const char *layer) {
    write_text(fixture, name, "%s", text);
    MapOptions options = default_map_options();
    options.layer = layer;
    int index = read_single_map(open_fixture(fixture, ROLE_MAP, name), &options);
    return index < 0 ? NULL : fixture->assets->maps.items[index];
}

static void expect_six_cells(Fixture *fixture, const char *name, const char *text, const char *layer) {
    const Map *map = map_from(fixture, name, text, layer);
    expect_quiet(fixture);
    assert_int_equal(map->cell_size, 16);
    assert_memory_equal(map->cells, ((uint8_t[]){0, EMPTY_CELL, 2, EMPTY_CELL}), 4);
    assert_memory_equal(map->cells + 16, ((uint8_t[]){1, 0, 1, EMPTY_CELL}), 4);
    assert_int_equal(map->cells[239], EMPTY_CELL);
}

static void every_layer_encoding_reads_alike(void **state) {
    static const char *const encodings[][2] = {
        {"", "AQAAAAAAAAADAAAADAAAAAsAAAACAAAA"},
        {"zlib", "eJxjZIAAZiDmAWJuIGYCYgABUAAe"},
        {"gzip", "H4sIAAAAAAACA2NkgABmIOYBYm4gZgJiAKmCRfkYAAAA"},
        {"zstd", "KLUv/SAYwQAAAQAAAAAAAAADAAAADAAAAAsAAAACAAAA"},
    };
    Fixture *fixture = *state;
    for (int i = 0; i < COUNT_OF(encodings); i++) {
        expect_six_cells(
            fixture, "a.tmx",
            arena_format(&fixture->arena,
                         TMX(SIZE_16, "<layer><data encoding='base64' compression='%s'>\n %s\n</data></layer>"),
                         encodings[i][0], encodings[i][1]),
            NULL);
        expect_six_cells(
            fixture, "a.tmj",
            arena_format(&fixture->arena,
                         TMJ("{\"type\":\"tilelayer\",\"encoding\":\"base64\",\"compression\":\"%s\",\"data\":\"%s\"}"),
                         encodings[i][0], encodings[i][1]),
            NULL);
    }
    expect_six_cells(
        fixture, "a.TMX",
        "\xEF\xBB\xBF\r\n" TMX(SIZE_16, "<layer><data encoding='csv'>\r\n1,0,3,\r\n12, 11,2\r\n</data></layer>"), NULL);
    expect_six_cells(fixture, "a.tmx",
                     TMX(SIZE_16, "<layer><data> <tile gid='1'/><tile/><tile gid='3'/> <tile gid='12'/><tile "
                                  "gid='11'/><tile gid='2'/> </data></layer>"),
                     NULL);
    expect_six_cells(fixture, "a.json",
                     TMJ("{\"type\":\"imagelayer\"},{\"type\":\"tilelayer\",\"data\":[1,0,3,12,11,2]}"), NULL);
    expect_six_cells(fixture, "a.tmx",
                     TMX(SIZE_16 " infinite='1'",
                         "<layer><data encoding='csv'>"
                         "<chunk x='-2' y='-2' width='2' height='4'>0,0,0,1,0,12,0,0</chunk>"
                         "<chunk x='0' y='-1' width='2' height='2'>0,3,11,2</chunk></data></layer>"),
                     NULL);
}

static void layers_are_found_by_name(void **state) {
    Fixture *fixture = *state;
    static const char text[] = TMX(
        SIZE_16, "<layer name='Guide'><data encoding='csv'>0,0,0,0,0,0</data></layer>"
                 "<group name='Keep'><layer name='Walls'><data encoding='csv'>1,0,3,12,11,2</data></layer></group>");
    expect_six_cells(fixture, "a.tmx", text, "walls");
    expect_six_cells(fixture, "a.tmx", text, "Keep/Walls");
    assert_int_equal(map_from(fixture, "a.tmx", text, NULL)->cells[0], EMPTY_CELL);
    assert_null(map_from(fixture, "a.tmx", text, "Floor"));
    assert_string_equal(expect_diagnostic(fixture, E_MAP_LAYER, "'Floor'").fix, "name one of 'Guide', 'Keep/Walls'");
}

static void csv_is_read_as_people_save_it(void **state) {
    static const char *const texts[] = {"0,-1.0,2.00\n1,0,1", "\xEF\xBB\xBF 0,-1,2,\r\n\r\n1,0,1,\r\n,,,\r\n",
                                        " 0 ; -1 ; 2 \r1;0;1", "\"0\",\"-1\",\"2\"\n1\t0\t1\n"};
    for (int i = 0; i < COUNT_OF(texts); i++)
        expect_six_cells(*state, "a.CSV", texts[i], NULL);
}

static void faults_name_their_place_and_cause(void **state) {
    static const struct {
        const char *name, *text, *message;
        int code, line;
    } cases[] = {
        {"a.csv", "0,1\n0,wall\n", "'wall' is not", E_MAP_FORMAT, 2},
        {"a.csv", "0,1\n\n0,1,2\n", "3 cells", E_MAP_FORMAT, 3},
        {"a.csv", "0,,1\n", "blank", E_MAP_FORMAT, 1},
        {"a.csv", "0\n300\n", "300", E_MAP_CELL, 2},
        {"a.csv", "0,-2147483645\n", "column 1, row 0 is flipped", E_MAP_CELL, 1},
        {"a.csv", "0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0\n", "17x1", E_MAP_SIZE, 1},
        {"a.cmap", "\n0102", "only 0 and 1", E_MAP_FORMAT, 2},
        {"a.tmx", TMX(SIZE_16, "\n<layer>"), "mismatched tag", E_MAP_FORMAT, 3},
        {"a.tmx", TMX(SIZE_16, "<layer name='L'><data encoding='csv'>1,2</data></layer>"), "layer 'L'", E_MAP_FORMAT,
         1},
        {"a.tmx", TMX(SIZE_16, "<layer><data encoding='csv'>0,0,0,0,266,0</data></layer>"), "255 at column 1, row 1",
         E_MAP_CELL, 1},
        {"a.tmx", TMX(SIZE_16 " orientation='isometric'", ""), "isometric", E_MAP_FORMAT, 1},
        {"a.tmj", "{\n\"width\": 3,\n}", "not JSON", E_MAP_FORMAT, 3},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        map_from(*state, cases[i].name, cases[i].text, NULL);
        assert_int_equal(span_line(expect_diagnostic(*state, cases[i].code, cases[i].message).span), cases[i].line);
    }
}

static void collision_maps_have_small_cells(void **state) {
    Fixture *fixture = *state;
    Text text = {0};
    for (int row = 0; row < MAP_ROWS; row++)
        text_format(&fixture->arena, &text, "%0*d%0*d \r\n\r\n", row + 1, 1, MAP_COLUMNS - 1 - row, 0);
    const Map *map = map_from(fixture, "a.txt", arena_format(&fixture->arena, "\xEF\xBB\xBF%s", text.items), NULL);
    expect_quiet(fixture);
    assert_int_equal(map->cell_size, 8);
    for (int i = 0; i < MAP_COLUMNS * MAP_ROWS; i++)
        assert_int_equal(map->kinds[map->cells[i]], i % MAP_COLUMNS == i / MAP_COLUMNS ? CELL_SOLID : CELL_PASSABLE);
    char nibbles[481] = {0};
    memset(nibbles, 0x16, 480);
    assert_memory_equal(map_from(fixture, "a.col", nibbles, NULL)->cells + 958, "\x01\x06", 2);
}

static void rooms_are_cut_by_rows(void **state) {
    Fixture *fixture = *state;
    Text text = {0};
    for (int i = 0; i < 40 * 20; i++)
        text_format(&fixture->arena, &text, "%d%c", i % 251, i % 40 == 39 ? '\n' : ',');
    write_text(fixture, "a.csv", "%s", text.items);
    MapOptions options = default_map_options();
    Rooms rooms;
    assert_true(read_rooms(open_fixture(fixture, ROLE_MAP, "a.csv"), &options, &rooms));
    assert_int_equal(rooms.rows, 2);
    assert_int_equal(rooms.columns, 3);
    for (int y = 0; y < 30; y++)
        for (int x = 0; x < 48; x++)
            assert_int_equal(fixture->assets->maps.items[y / 15 * 3 + x / 16]->cells[y % 15 * 16 + x % 16],
                             x < 40 && y < 20 ? (y * 40 + x) % 251 : EMPTY_CELL);
}

static void objects_have_a_class_and_a_place(void **state) {
    Fixture *fixture = *state;
    write_text(fixture, "absent.tsx", "<tileset><tile id='2' class='Key'/></tileset>");
    write_text(fixture, "bat.tx", "<template><object type='bat' width='32' height='16'/></template>");
    write_text(
        fixture, "a.tmx",
        TMX("tilewidth='32' tileheight='32'",
            "<group offsetx='2'><objectgroup name='Things'><object class='coin' x='530.4' y='20'><point/></object>"
            "<object gid='3' x='62' y='544' width='32' height='32'/><object template='bat.tx' x='6' y='8'/>"
            "<object name='start' x='0' y='0'/></objectgroup></group>"));
    MapObjects all = {0}, some = {0};
    assert_true(read_objects(open_fixture(fixture, ROLE_MAP, "a.tmx"), &(MapOptions){0}, (StringList){0}, &all));
    static const MapObject expected[] = {
        {1, 10, 10, 0, 0, 0, 1}, {2, 32, 16, 16, 16, 1, 0}, {0, 4, 4, 16, 8, 0, 0}, {3, 1, 0, 0, 0, 0, 0}};
    assert_int_equal(all.count, 4);
    assert_memory_equal(all.items, expected, sizeof expected);
    StringList classes = {(const char *[]){"ghost", "key"}, 2, 2};
    assert_true(read_objects(open_fixture(fixture, ROLE_MAP, "a.tmx"), &(MapOptions){0}, classes, &some));
    assert_int_equal(some.count, 1);
    assert_int_equal(some.items[0].kind, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_layer_encoding_reads_alike), FIXTURE_TEST(layers_are_found_by_name),
        FIXTURE_TEST(csv_is_read_as_people_save_it),    FIXTURE_TEST(faults_name_their_place_and_cause),
        FIXTURE_TEST(collision_maps_have_small_cells),  FIXTURE_TEST(rooms_are_cut_by_rows),
        FIXTURE_TEST(objects_have_a_class_and_a_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
