/* The tables from which runtime/debug.nsp shows a trap. A cartridge's tiles are fixed, so the font goes into tiles
 * that the program cannot show when there are any, and is otherwise drawn large, with one tile for each dot. */
#include "front/front.h"
#include "lower/lowering.h"

#include <string.h>

enum { FIRST_CHARACTER = ' ', GLYPH_COUNT = 64, FONT_ALIGNMENT = 16, NO_TILE = -1 };
enum { GLYPH_COLUMNS = 3, GLYPH_ROWS = 5, NEW_LINE = 0xFE, END_OF_TEXT = 0xFF, ALL_BUT_BACKDROP = 0xE };

/* From ' ' to '_'. Each octal digit is a row of three dots, from the top. */
static const uint16_t glyphs[GLYPH_COUNT] = {
    000000, 022202, 055000, 057575, 036362, 051245, 025253, 022000, 012221, 042224, 005250, 002720, 000024,
    000700, 000002, 011244, 075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122, 075757, 075717,
    002020, 002024, 012421, 007070, 042124, 061202, 025743, 025755, 065656, 034443, 065556, 074647, 074644,
    034553, 055755, 072227, 011152, 055655, 044447, 057755, 065555, 025552, 065644, 025573, 065655, 034216,
    072222, 055557, 055552, 055775, 055255, 055222, 071247, 032223, 044211, 062226, 025000, 000007,
};

static bool has_dot(int glyph, int column, int row) {
    return glyphs[glyph] >> (GLYPH_COLUMNS * (GLYPH_ROWS - row) - 1 - column) & 1;
}

/* Blank, or holding the font from an earlier run. */
static bool is_free(const Assets *assets, int first_tile, const uint8_t *font) {
    const uint8_t *tiles = assets->chr + first_tile * TILE_BYTES;
    for (int i = 0; i < GLYPH_COUNT * TILE_BYTES; i++)
        if (tiles[i] && tiles[i] != font[i])
            return false;
    return true;
}

/* Writes the font into blank tiles that the background cannot show. Returns the first, or NO_TILE. */
static int install_font(Program *program) {
    static const int rows[] = {0, 1, 1, 2, 3, 3, 4};
    uint8_t font[GLYPH_COUNT * TILE_BYTES] = {0};
    for (int glyph = 0; glyph < GLYPH_COUNT; glyph++)
        for (int y = 0; y < COUNT_OF(rows); y++)
            for (int column = 0; column < GLYPH_COLUMNS; column++)
                font[glyph * TILE_BYTES + y] |= has_dot(glyph, column, rows[y]) ? 0x60 >> 2 * column : 0;
    Assets *assets = program->assets;
    if (assets->has_chr && find_runtime_routine(program, "set_pattern_tables")->is_used)
        return NO_TILE;
    int table_start = assets->background_table ? 0 : TABLE_TILES;
    for (int tile = table_start + TABLE_TILES - GLYPH_COUNT; tile >= table_start; tile -= FONT_ALIGNMENT) {
        if (is_free(assets, tile, font)) {
            memcpy(assets->chr + tile * TILE_BYTES, font, sizeof font);
            return tile;
        }
    }
    return NO_TILE;
}

typedef struct {
    int half, ink, paper;
    int palette; /* which of the four colours are white, a bit each */
    int contrast;
} Dots;

static int white_pixels(const uint8_t *tile, int palette) {
    int count = 0;
    for (int y = 0; y < 8; y++)
        for (int colour = 0; colour < 4; colour++)
            if (palette >> colour & 1)
                count += __builtin_popcount((colour & 1 ? tile[y] : ~tile[y]) &
                                            (colour & 2 ? tile[y + 8] : ~tile[y + 8]) & 0xFF);
    return count;
}

/* The two tiles, and the palette, that differ most in brightness. */
static Dots choose_dots(const uint8_t *chr) {
    Dots best = {.contrast = -1};
    for (int half = 0; half < 2; half++) {
        for (int palette = ALL_BUT_BACKDROP; palette > 0; palette -= 2) {
            Dots dots = {.half = half, .palette = palette};
            int most = -1, least = 65;
            for (int tile = 0; tile < TABLE_TILES; tile++) {
                int white = white_pixels(chr + (half * TABLE_TILES + tile) * TILE_BYTES, palette);
                dots.ink = white > most ? tile : dots.ink;
                dots.paper = white < least ? tile : dots.paper;
                most = MAX(most, white);
                least = MIN(least, white);
            }
            dots.contrast = most - least;
            best = dots.contrast > best.contrast ? dots : best;
        }
    }
    return best;
}

typedef struct {
    Lowering *lower;
    bool is_large;
    Bytes text, starts;
} Texts;

/* Adds up to `max_lines` lines' worth of a text. */
static void add_text(Texts *texts, const char *text, size_t length, int max_lines) {
    Arena *arena = texts->lower->arena;
    size_t width = texts->is_large ? 8 : 28;
    PUSH(arena, texts->starts, texts->text.count & 0xFF);
    PUSH(arena, texts->starts, texts->text.count >> 8);
    for (size_t i = 0; i < MIN(length, width * max_lines); i++) {
        int letter = text[i] >= 'a' && text[i] <= 'z' ? text[i] - 'a' + 'A' : text[i];
        if (i && i % width == 0)
            PUSH(arena, texts->text, NEW_LINE);
        bool has_glyph = letter >= FIRST_CHARACTER && letter < FIRST_CHARACTER + GLYPH_COUNT;
        PUSH(arena, texts->text, (has_glyph ? letter : '?') - FIRST_CHARACTER);
    }
    PUSH(arena, texts->text, END_OF_TEXT);
}

static void add_cause(Texts *texts, TrapCause cause) {
    static const char *const brief[] = {"index", "div by 0", "assert", "carry", "sprite"};
    const char *text = texts->is_large ? brief[cause] : trap_message(cause);
    add_text(texts, text, strlen(text), 1);
}

static void add_file(Texts *texts, const Source *source) {
    const char *slash = strrchr(source->path, '/');
    const char *name = slash ? slash + 1 : source->path;
    const char *dot = strrchr(name, '.');
    add_text(texts, name, texts->is_large && dot && strlen(name) > 8 ? (size_t)(dot - name) : strlen(name), 2);
}

static void provide(Lowering *lower, const char *name, Supplied supplied) {
    VariableFacts *facts = variable_facts(lower, find_runtime_variable(lower->program, name));
    facts->is_supplied = true;
    facts->supplied = supplied;
}

static void provide_places(Lowering *lower, bool is_large) {
    Texts texts = {.lower = lower, .is_large = is_large};
    for (TrapCause cause = TRAP_INDEX; cause <= TRAP_HANDLE; cause++)
        add_cause(&texts, cause);
    VEC(const Source *) files = {0};
    Bytes places = {0};
    FOR_EACH (Trap, trap, lower->result->traps) {
        int file = 0;
        while (file < files.count && files.items[file] != trap.span.source)
            file++;
        if (file == files.count) {
            PUSH(&lower->scratch, files, trap.span.source);
            add_file(&texts, trap.span.source);
        }
        int line = MIN(span_line(trap.span), 0xFFFF), text = TRAP_HANDLE + 1 + file;
        uint8_t place[] = {line & 0xFF, line >> 8, MIN(text, 0xFF), trap.cause};
        bytes_append(lower->arena, &places, place, sizeof place);
    }
    provide(lower, "TrapPlaces", (Supplied){.data = places.items, .count = lower->result->traps.count});
    provide(lower, "TrapTexts", (Supplied){.data = texts.text.items, .count = texts.text.count});
    provide(lower, "TrapTextStarts", (Supplied){.data = texts.starts.items, .count = texts.starts.count / 2});
}

void provide_trap_screen(Lowering *lower) {
    int font = install_font(lower->program);
    bool is_large = font == NO_TILE;
    Dots dots = is_large ? choose_dots(lower->program->assets->chr)
                         : (Dots){font / TABLE_TILES, font % TABLE_TILES, font % TABLE_TILES, ALL_BUT_BACKDROP, 0};
    provide(lower, "TrapIsLarge", (Supplied){.value = is_large});
    provide(lower, "TrapPatternTable", (Supplied){.value = dots.half});
    provide(lower, "TrapInk", (Supplied){.value = dots.ink});
    provide(lower, "TrapPaper", (Supplied){.value = dots.paper});
    provide(lower, "TrapWhites", (Supplied){.value = dots.palette});
    uint8_t *columns = NEW_ARRAY(lower->arena, uint8_t, GLYPH_COUNT * GLYPH_COLUMNS);
    for (int i = 0; i < GLYPH_COUNT * GLYPH_COLUMNS; i++)
        for (int row = 0; row < GLYPH_ROWS; row++)
            columns[i] |= has_dot(i / GLYPH_COLUMNS, i % GLYPH_COLUMNS, row) << row;
    provide(lower, "TrapGlyphs", (Supplied){.data = columns, .count = GLYPH_COUNT * GLYPH_COLUMNS});
    provide_places(lower, is_large);
}
