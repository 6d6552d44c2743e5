/* Symbols and source lines for the debuggers of Mesen and FCEUX. */
#include "output/names.h"
#include "output/output.h"

#include <string.h>

enum { BANK_BYTES = PRG_BYTES / NL_BANK_COUNT };
enum { SEGMENT_PRG, SEGMENT_RAM };

static bool is_in_rom(const Symbol *symbol) { return symbol->address >= PRG_START; }

/* A debugger takes one name for an address, so bytes that several things share go to the first. */
static Symbols distinct_symbols(Arena *arena, const Image *image) {
    Symbols symbols = symbols_by_address(arena, image);
    int count = 0, end = 0;
    FOR_EACH (const Symbol *, symbol, symbols)
        if (symbol->address >= end && symbol->size && (symbol->kind != SYMBOL_PORT || symbol->needs.is_used)) {
            symbols.items[count++] = symbol;
            end = symbol->address + symbol->size;
        }
    symbols.count = count;
    return symbols;
}

Text output_mesen_labels(Arena *arena, const Image *image) {
    const char **names = unique_names(arena, image, false);
    Symbols symbols = distinct_symbols(arena, image);
    Text text = {0};
    FOR_EACH (const Symbol *, symbol, symbols) {
        int start = is_in_rom(symbol) ? symbol->address - PRG_START : symbol->address;
        text_format(arena, &text, "%s:%04X",
                    is_in_rom(symbol)   ? "NesPrgRom"
                    : start < RAM_BYTES ? "NesInternalRam"
                                        : "NesMemory",
                    start);
        if (symbol->size > 1 && symbol->kind != SYMBOL_ROUTINE)
            text_format(arena, &text, "-%04X", start + symbol->size - 1);
        text_format(arena, &text, ":%s\n", names[symbol->id]);
    }
    return text;
}

Text output_fceux_labels(Arena *arena, const Image *image, int bank) {
    const char **names = unique_names(arena, image, false);
    Symbols symbols = distinct_symbols(arena, image);
    Text text = {0};
    text_append(arena, &text, "", 0);
    FOR_EACH (const Symbol *, symbol, symbols) {
        if ((is_in_rom(symbol) ? (symbol->address - PRG_START) / BANK_BYTES : NL_RAM) != bank)
            continue;
        text_format(arena, &text, "$%04X", symbol->address);
        if (symbol->size > 1 && symbol->kind != SYMBOL_ROUTINE)
            text_format(arena, &text, "/%X", symbol->size);
        text_format(arena, &text, "#%s#\n", names[symbol->id]);
    }
    return text;
}

typedef struct {
    const Source *source;
    int id; /* -1 when it is left out */
} File;

typedef struct {
    Arena *arena;
    SourcePath *path_of;
    void *context;
    VEC(File) known;
    Text files, spans, lines;
    int file_count, span_count, line_count;
} DebugInfo;

static int file_id(DebugInfo *info, const Source *source) {
    FOR_EACH (File, file, info->known)
        if (file.source == source)
            return file.id;
    const char *path = info->path_of(info->context, source);
    /* The format has no way to escape these. */
    File file = {source, path && !strpbrk(path, "\"\r\n") ? info->file_count++ : -1};
    if (file.id >= 0)
        text_format(info->arena, &info->files, "file\tid=%d,name=\"%s\",size=%d,mtime=0x0,mod=0\n", file.id, path,
                    source->size);
    PUSH(info->arena, info->known, file);
    return file.id;
}

/* Code from a file that is left out belongs to the line that called it. */
static const Origin *visible_origin(DebugInfo *info, const Origin *origin) {
    while (origin && (!origin->span.source || file_id(info, origin->span.source) < 0))
        origin = origin->inlined_at;
    return origin;
}

/* There is a span for every instruction, so these avoid the cost of formatting. */
static inline char *write_field(char *at, const char *before, int number) {
    size_t length = strlen(before);
    memcpy(at, before, length + 1);
    at += length + 1;
    for (int rest = number / 10; rest; rest /= 10)
        at++;
    char *digit = at;
    do
        *--digit = (char)('0' + number % 10);
    while (number /= 10);
    return at;
}

static int add_span(DebugInfo *info, int address, int size, bool is_data) {
    char row[80], *end = write_field(row, "span\tid=", info->span_count);
    end = write_field(write_field(end, ",seg=0,start=", address - PRG_START), ",size=", size);
    if (is_data)
        end = write_field(end, ",type=", 0);
    *end++ = '\n';
    text_append(info->arena, &info->spans, row, (size_t)(end - row));
    return info->span_count++;
}

static void add_routine(DebugInfo *info, const Code *code) {
    const Origin *last = NULL;
    int file = -1, line = 0;
    FOR_EACH (Instruction, instruction, *code) {
        if (instruction.mnemonic == M_LABEL)
            continue;
        int span = add_span(info, instruction.address, instruction_size(instruction.mnemonic, instruction.mode),
                            instruction.mnemonic == M_BYTE);
        const Origin *origin = visible_origin(info, instruction.origin);
        if (!origin)
            continue;
        int own_file = file_id(info, origin->span.source), own_line = origin == last ? line : span_line(origin->span);
        char row[96], *end = row;
        if (own_file == file && own_line == line) {
            end = write_field(end, "+", span);
        } else {
            end = write_field(write_field(end, "\nline\tid=", info->line_count++), ",file=", own_file);
            end = write_field(write_field(end, ",line=", own_line), ",type=1,span=", span);
        }
        text_append(info->arena, &info->lines, row, (size_t)(end - row));
        file = own_file;
        line = own_line;
        last = origin;
    }
}

Text output_debug_info(Arena *arena, const Image *image, const char *rom_name, SourcePath *path_of, void *context) {
    DebugInfo info = {.arena = arena, .path_of = path_of, .context = context};
    const char **names = unique_names(arena, image, false);
    Symbols symbols = distinct_symbols(arena, image);
    info.spans.items = vec_grow(arena, NULL, &info.spans.capacity, 20 * image->rom_used, 1);
    FOR_EACH (RoutineCode, routine, image->routines)
        add_routine(&info, &routine.code);
    FOR_EACH (const Symbol *, symbol, symbols)
        if (symbol->kind == SYMBOL_DATA)
            add_span(&info, symbol->address, symbol->size, true);
    Text text = {0};
    text.items =
        vec_grow(arena, NULL, &text.capacity, info.spans.count + info.lines.count + 100 * symbols.count + 1024, 1);
    text_format(
        arena, &text,
        "version\tmajor=2,minor=0\ninfo\tcsym=0,file=%d,lib=0,line=%d,mod=1,scope=1,seg=2,span=%d,sym=%d,type=1\n",
        info.file_count, info.line_count, info.span_count, symbols.count);
    text_append(arena, &text, info.files.count ? info.files.items : "", (size_t)info.files.count);
    text_format(arena, &text,
                "mod\tid=0,name=\"program\",file=0\n"
                "seg\tid=%d,name=\"CODE\",start=0x%06X,size=0x%04X,addrsize=absolute,type=ro,oname=\"%s\",ooffs=%d\n"
                "seg\tid=%d,name=\"BSS\",start=0x000000,size=0x%04X,addrsize=absolute,type=rw\n",
                SEGMENT_PRG, PRG_START, PRG_BYTES, strpbrk(rom_name, "\"\r\n") ? "" : rom_name, INES_HEADER_BYTES,
                SEGMENT_RAM, RAM_BYTES);
    text_append(arena, &text, info.spans.items, (size_t)info.spans.count);
    text_append(arena, &text, "scope\tid=0,name=\"\",mod=0", strlen("scope\tid=0,name=\"\",mod=0"));
    text_append(arena, &text, info.lines.count ? info.lines.items : "", (size_t)info.lines.count);
    FOR_EACH (const Symbol *, symbol, symbols) {
        text_format(arena, &text, "\nsym\tid=%d,name=\"%s\",addrsize=%s,size=%d,scope=0,val=0x%X", symbol_at,
                    names[symbol->id], symbol->address < PAGE_BYTES ? "zeropage" : "absolute",
                    symbol->kind == SYMBOL_ROUTINE ? 1 : symbol->size, symbol->address);
        if (is_in_rom(symbol) || symbol->address < RAM_BYTES)
            text_format(arena, &text, ",seg=%d,type=lab", is_in_rom(symbol) ? SEGMENT_PRG : SEGMENT_RAM);
        else
            text_format(arena, &text, ",type=equ");
    }
    text_format(arena, &text, "\ntype\tid=0,val=\"800120\"\n");
    return text;
}
