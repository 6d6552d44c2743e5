/* The tiles that runtime/text.nsp prints, and the built-in tiles of a program that has no CHR file. */
#include "lower/supply_state.h"

enum { TILE_ROWS = 8, DIGITS = 10, SPRITE_ZERO_TILE = 1 };

/* From ' ' to '~'. A byte is a row, the top one first. */
static const uint64_t font[] = {
    0x0000000000000000, 0x1818181818001800, 0x2828000000000000, 0x2828FE28FE282800, 0x183E783C1E7C1800,
    0xE6E6081020CECE00, 0x20D0D020D6C83600, 0x1818000000000000, 0x0C18303030180C00, 0x30180C0C0C183000,
    0x00D638FE38D60000, 0x0018187E18180000, 0x00000000001C1C38, 0x0000007E00000000, 0x0000000000383800,
    0x060C0C1830306000, 0x38C6C6D6C6C63800, 0x1838781818187E00, 0x3C66061C30607E00, 0x7C06063C06067C00,
    0x6C6C6C7E0C0C0C00, 0x7E60607C06067C00, 0x3C60607C66663C00, 0x7E060C0C18181800, 0x3C66663C66663C00,
    0x3C66663E06063C00, 0x0038380038380000, 0x0038380038387000, 0x060C1830180C0600, 0x00007E007E000000,
    0x6030180C18306000, 0x3C66061C18001800, 0x38C6DED6DEC03E00, 0x3C66667E66666600, 0x7C66667C66667C00,
    0x3E60606060603E00, 0x7C66666666667C00, 0x7E60607C60607E00, 0x7E60607C60606000, 0x3E60606E66663E00,
    0x6666667E66666600, 0x7E18181818187E00, 0x1E06060606663C00, 0x66666C786C666600, 0x6060606060607E00,
    0xC6EED6D6C6C6C600, 0x6676767E6E6E6600, 0x3C66666666663C00, 0x7C66667C60606000, 0x3C666666666C3E00,
    0x7C66667C66666600, 0x3E60603C06067C00, 0x7E18181818181800, 0x6666666666663C00, 0x666666663C3C1800,
    0xC6C6C6D6D6EEC600, 0x66663C183C666600, 0x66663C1818181800, 0x7E060C1830607E00, 0x3C30303030303C00,
    0x603030180C0C0600, 0x3C0C0C0C0C0C3C00, 0x183C660000000000, 0x000000000000007E, 0x3018000000000000,
    0x00003E66666E3E00, 0x60607C6666667C00, 0x00003E6060603E00, 0x06063E6666663E00, 0x00003C667E603E00,
    0x1E307C3030303000, 0x00003E66663E067C, 0x60607C6666666600, 0x1800381818183C00, 0x0C001C0C0C0C0C78,
    0x6060666C786C6600, 0x3818181818180E00, 0x0000F8D6D6D6D600, 0x00007C6666666600, 0x00003C6666663C00,
    0x00007C66667C6060, 0x00003E66663E0606, 0x00007E7060606000, 0x00003E603C067C00, 0x30307C3030301E00,
    0x0000666666663E00, 0x000066663C3C1800, 0x0000C6C6D6D62800, 0x0000663C183C6600, 0x00006666663E067C,
    0x00007E0C18307E00, 0x0E18187018180E00, 0x1818181818181800, 0x7018180E18187000, 0x0000307E0C000000,
};

/* A ball and a diamond. */
static const uint64_t sprite_zero_tiles[] = {0x3C7EFFFFFFFF7E3C, 0x183C7EFFFF7E3C18};

/* In colour 3, and in both pattern tables. */
static void draw_tile(Assets *assets, int number, uint64_t rows) {
    for (int tile = number; tile < 2 * TABLE_TILES; tile += TABLE_TILES)
        for (int at = 0; at < TILE_BYTES && !assets->tile_taken[tile]; at++)
            assets->chr[tile * TILE_BYTES + at] = (uint8_t)(rows >> 8 * (TILE_ROWS - 1 - at % TILE_ROWS));
}

static void draw_built_in_tiles(Supply *supply) {
    const Program *program = supply->program;
    if (names_builtin(supply, "set_sprite_zero"))
        for (int i = 0; i < COUNT_OF(sprite_zero_tiles); i++)
            draw_tile(program->assets, SPRITE_ZERO_TILE + i, sprite_zero_tiles[i]);
    if (!names_builtin(supply, "print") && !names_builtin(supply, "print_number") &&
        !names_builtin(supply, "print_score"))
        return;
    /* Where characters share a tile, the first wins: that is the space, for those that a charmap leaves out. */
    for (int i = COUNT_OF(font) - 1; i >= 0; i--)
        draw_tile(program->assets, program->charmap ? program->charmap[' ' + i] : ' ' + i, font[i]);
}

void supply_text(Supply *supply) {
    const Program *program = supply->program;
    const Bytes *strings = &program->strings;
    int highest = 0;
    for (int at = 0; at < strings->count; at += 1 + strings->items[at])
        for (int i = 1; i <= strings->items[at]; i++)
            highest = MAX(highest, strings->items[at + i]);
    uint8_t *characters = supply_bytes(supply, "CharacterTile", highest + 1);
    uint8_t *digits = supply_bytes(supply, "DigitTile", DIGITS);
    bool in_order = true;
    for (int i = 0; program->charmap && i <= highest; i++)
        characters[i] = program->charmap[i];
    for (int i = 0; program->charmap && i < DIGITS; i++) {
        digits[i] = program->charmap['0' + i];
        in_order &= digits[i] == digits[0] + i;
    }
    supply_scalar(supply, "MapsCharacters", program->charmap != NULL);
    supply_scalar(supply, "DigitsAreInOrder", in_order);
    if (!program->assets->has_chr)
        draw_built_in_tiles(supply);
}
