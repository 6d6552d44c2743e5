/* The program as ca65 source, with its Pascal lines as comments, and the ld65 configuration that goes with it. */
#include "output/names.h"
#include "output/output.h"

#include <string.h>

enum { BYTES_PER_ROW = 16, LONGEST_COMMENT = 120 };

typedef struct {
    Arena *arena;
    Text text;
    const char **names;
    const Origin *origin; /* of the last instruction */
    const Source *source; /* of the last comment */
    int line;
} Listing;

/* Formatting is most of the cost of a listing, so the busy paths only append. */
static void add(Listing *listing, const char *text) { text_append(listing->arena, &listing->text, text, strlen(text)); }

static char *write_hex(char *at, int value, int digits) {
    *at++ = '$';
    while (digits--)
        *at++ = "0123456789ABCDEF"[value >> 4 * digits & 15];
    return at;
}

static void add_hex(Listing *listing, int value, int digits) {
    char text[8];
    text_append(listing->arena, &listing->text, text, (size_t)(write_hex(text, value, digits) - text));
}

static void add_decimal(Listing *listing, char before, int number) {
    char text[12], *first = text + sizeof text;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    *--first = before;
    text_append(listing->arena, &listing->text, first, (size_t)(text + sizeof text - first));
}

/* Only printable ASCII goes in, so nothing in a user's text can end the comment. */
static void add_comment_text(Listing *listing, const char *text, int length) {
    int start = listing->text.count;
    text_append(listing->arena, &listing->text, text, (size_t)MIN(length, LONGEST_COMMENT));
    for (char *c = &listing->text.items[start]; c < &listing->text.items[listing->text.count]; c++)
        if (*c < ' ' || *c > '~')
            *c = *c == '\t' ? ' ' : '?';
}

static void add_source_line(Listing *listing, const Origin *origin) {
    if (origin == listing->origin)
        return;
    listing->origin = origin;
    const Source *source = origin ? origin->span.source : NULL;
    int number = source ? span_line(origin->span) : 0;
    if (!source || (source == listing->source && number == listing->line))
        return;
    listing->source = source;
    listing->line = number;
    Span line = source_line(source, number);
    int indent = (int)strspn(source->text + line.offset, " \t");
    const char *slash = strrchr(source->path, '/'), *file = slash ? slash + 1 : source->path;
    add(listing, "; ");
    add_comment_text(listing, file, (int)strlen(file));
    add_decimal(listing, ':', number);
    add(listing, "  ");
    add_comment_text(listing, source->text + line.offset + indent, MAX(0, line.length - indent));
    add(listing, "\n");
}

static void add_operand_value(Listing *listing, const Instruction *instruction, int bytes) {
    int value = operand_value(instruction);
    if (!instruction->symbol) {
        add_hex(listing, value, 2 * bytes);
        return;
    }
    bool wraps = value < 0 || value >> 8 * bytes;
    const char *open = instruction->part == PART_HIGH                           ? ">("
                       : instruction->part == PART_LOW || (wraps && bytes == 1) ? "<("
                       : wraps                                                  ? ".loword("
                                                                                : "";
    if (*open)
        add(listing, open);
    add(listing, listing->names[instruction->symbol->id]);
    if (instruction->offset)
        add_decimal(listing, instruction->offset < 0 ? '-' : '+', abs(instruction->offset));
    if (*open)
        add(listing, ")");
}

static void add_instruction(Listing *listing, const Instruction *instruction) {
    static const char *const around[MODE_COUNT][2] = {
        [MODE_IMPLIED] = {"", "\n"},         [MODE_IMMEDIATE] = {" #", "\n"},    [MODE_ZERO_PAGE] = {" ", "\n"},
        [MODE_ZERO_PAGE_X] = {" ", ",x\n"},  [MODE_ZERO_PAGE_Y] = {" ", ",y\n"}, [MODE_ABSOLUTE] = {" ", "\n"},
        [MODE_ABSOLUTE_X] = {" ", ",x\n"},   [MODE_ABSOLUTE_Y] = {" ", ",y\n"},  [MODE_INDIRECT_X] = {" (", ",x)\n"},
        [MODE_INDIRECT_Y] = {" (", "),y\n"}, [MODE_INDIRECT] = {" (", ")\n"},    [MODE_RELATIVE] = {" ", "\n"}};
    Mnemonic mnemonic = instruction->mnemonic;
    Mode mode = instruction->mode;
    if (mnemonic == M_LABEL) {
        add(listing, listing->names[instruction->symbol->id]);
        add(listing, ":\n");
        return;
    }
    add_source_line(listing, instruction->origin);
    add(listing, "        ");
    add(listing, mnemonic_info[mnemonic].name);
    add(listing, mnemonic == M_BYTE ? " " : around[mode][0]);
    if (zero_page_mode(mnemonic, mode) != MODE_COUNT && (operand_value(instruction) & 0xFFFF) < PAGE_BYTES)
        add(listing, "a:");
    if (mode != MODE_IMPLIED)
        add_operand_value(listing, instruction, mode == MODE_RELATIVE || instruction_size(mnemonic, mode) == 3 ? 2 : 1);
    add(listing, around[mode][1]);
}

static void add_bytes(Listing *listing, const uint8_t *bytes, int count) {
    for (int first = 0; first < count; first += BYTES_PER_ROW) {
        char row[4 * BYTES_PER_ROW], *end = row;
        for (int i = first; i < MIN(count, first + BYTES_PER_ROW); i++) {
            end = write_hex(end, bytes[i], 2);
            *end++ = ',';
        }
        end[-1] = '\n';
        add(listing, "        .byte ");
        text_append(listing->arena, &listing->text, row, (size_t)(end - row));
    }
}

static void add_rom(Listing *listing, const Image *image, const Symbols *symbols) {
    int address = PRG_START, next_routine = 0;
    FOR_EACH (const Symbol *, symbol, *symbols) {
        if (symbol->kind < SYMBOL_DATA || symbol->is_alias)
            continue;
        if (symbol->address > address)
            text_format(listing->arena, &listing->text, "\n        .res %d, $%02X\n", symbol->address - address,
                        PRG_FILL);
        text_format(listing->arena, &listing->text, "\n%s: ; $%04X\n", listing->names[symbol->id], symbol->address);
        address = MAX(address, symbol->address + symbol->size);
        listing->source = NULL;
        if (symbol->kind == SYMBOL_DATA) {
            add_bytes(listing, symbol->data, symbol->size);
            continue;
        }
        const Code *code = &image->routines.items[next_routine++].code;
        for (int i = 0; i < code->count; i++)
            add_instruction(listing, &code->items[i]);
    }
}

Text output_listing(Arena *arena, const Cartridge *cartridge) {
    const Image *image = cartridge->image;
    Listing listing = {.arena = arena, .names = unique_names(arena, image, true)};
    Symbols symbols = symbols_by_address(arena, image);
    listing.text.items = vec_grow(arena, NULL, &listing.text.capacity, 24 * image->rom_used + 4096, 1);
    text_format(arena, &listing.text,
                "; Made by nespc. To rebuild the ROM:\n;   ca65 GAME.asm && ld65 -C GAME.cfg -o GAME.nes GAME.o\n\n"
                "        .setcpu \"6502X\"\n\n        .segment \"HEADER\"\n        .byte \"NES\", $1A, %d, %d, %d\n\n",
                PRG_BYTES / 0x4000, CARTRIDGE_CHR_BYTES / 0x2000, cartridge->vertical_mirroring);
    FOR_EACH (const Symbol *, symbol, symbols)
        if (symbol->kind < SYMBOL_DATA || symbol->is_alias) {
            add(&listing, listing.names[symbol->id]);
            add(&listing, " = ");
            add_hex(&listing, symbol->address, symbol->address < PAGE_BYTES ? 2 : 4);
            add(&listing, "\n");
        }
    add(&listing, "\n        .segment \"CODE\"\n");
    add_rom(&listing, image, &symbols);
    text_format(arena, &listing.text,
                "\n        .segment \"VECTORS\"\n        .word %s, %s, %s\n\n        .segment \"CHR\"\n",
                listing.names[image->nmi->id], listing.names[image->reset->id], listing.names[image->irq->id]);
    int used = CARTRIDGE_CHR_BYTES;
    while (used && !cartridge->chr[used - 1])
        used--;
    add_bytes(&listing, cartridge->chr, used);
    return listing.text;
}

Text output_linker_config(Arena *arena) {
    Text text = {0};
    text_format(arena, &text,
                "MEMORY {\n"
                "    HEADER: start = $0000, size = $%04X, file = %%O, fill = yes;\n"
                "    PRG:    start = $%04X, size = $%04X, file = %%O, fill = yes, fillval = $%02X;\n"
                "    CHR:    start = $0000, size = $%04X, file = %%O, fill = yes;\n"
                "}\n"
                "SEGMENTS {\n"
                "    HEADER:  load = HEADER, type = ro;\n"
                "    CODE:    load = PRG,    type = ro;\n"
                "    VECTORS: load = PRG,    type = ro, start = $%04X;\n"
                "    CHR:     load = CHR,    type = ro;\n"
                "}\n",
                INES_HEADER_BYTES, PRG_START, PRG_BYTES, PRG_FILL, CARTRIDGE_CHR_BYTES, VECTORS_START);
    return text;
}
