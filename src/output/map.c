/* Where everything went, for people. */
#include "output/names.h"
#include "output/output.h"

/* The runtime's names have their unit's before them, since a program may use the same ones. */
static const char *unit_of(Span span) { return span.source && !span.source->is_runtime ? "" : "nes."; }

static void add_row(Arena *arena, Text *text, const Symbol *symbol) {
    Span span = symbol->object ? symbol->object->span : symbol->function ? symbol->function->span : (Span){0};
    text_format(arena, text, "  $%04X %6d  %s%s", symbol->address, symbol->size, symbol->name ? unit_of(span) : "",
                symbol->name ? symbol->name : "(temporary)");
    if (symbol->kind == SYMBOL_FRAME)
        text_format(arena, text, "  in %s%s", unit_of(symbol->function->span), symbol->function->name);
    text_format(arena, text, symbol->is_alias ? "  shares its bytes\n" : "\n");
}

Text output_map(Arena *arena, const Image *image) {
    static const char *const headings[] = {[SYMBOL_RAM] = "Globals",
                                           [SYMBOL_FRAME] =
                                               "Locals and temporaries (routines that cannot run together share bytes)",
                                           [SYMBOL_PORT] = "Fixed addresses",
                                           [SYMBOL_DATA] = "Tables",
                                           [SYMBOL_ROUTINE] = "Routines"};
    Text text = {0};
    text_format(arena, &text,
                "ROM        %5d of %5d bytes\nRAM        %5d of %5d bytes, zero page included\n"
                "Zero page  %5d of %5d bytes\nStack      %5d of %5d bytes at worst\n"
                "VBlank     %5d of %5d cycles at worst, up to the last PPU access\n",
                image->rom_used, PRG_BYTES, image->ram_used, RAM_BYTES, image->zero_page_used, PAGE_BYTES,
                image->stack_used, PAGE_BYTES, image->vblank_cycles, VBLANK_CYCLES);
    Symbols symbols = symbols_by_address(arena, image);
    for (int kind = 0; kind < COUNT_OF(headings); kind++) {
        bool has_heading = false;
        FOR_EACH (const Symbol *, symbol, symbols) {
            if ((int)symbol->kind != kind || (kind == SYMBOL_PORT && !symbol->needs.is_used))
                continue;
            if (!has_heading)
                text_format(arena, &text, "\n%s\n  Start  Bytes  Name\n", headings[kind]);
            has_heading = true;
            add_row(arena, &text, symbol);
        }
    }
    return text;
}
