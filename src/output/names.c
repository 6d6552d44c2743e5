#include "output/names.h"

#include "base/table.h"

#include <ctype.h>
#include <string.h>

/* ca65 reads these as instructions, registers or address sizes, in any case. */
static bool is_reserved(const char *name, size_t length) {
    static const char *const others[] = {"a",   "x",   "y",   "z",   "f",   "s",   "sp",
                                         "ane", "jam", "las", "sha", "shx", "shy", "tas"};
    char lower[4] = {0};
    if (length >= sizeof lower)
        return false;
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    for (int i = 0; i < COUNT_OF(others); i++)
        if (!strcmp(lower, others[i]))
            return true;
    return find_mnemonic(lower) != M_COUNT;
}

static const char *plain_name(Arena *arena, const Symbol *symbol) {
    const char *name = symbol->name ? symbol->name : arena_format(arena, "%s_temporary", symbol->function->name);
    char *plain = NEW_ARRAY(arena, char, strlen(name) + 3), *end = plain;
    for (const char *c = name; *c; c++)
        *end++ = isalnum((unsigned char)*c) && !(*c & 0x80) ? *c : '_';
    if (end == plain || isdigit((unsigned char)*plain) || is_reserved(plain, (size_t)(end - plain)))
        return arena_format(arena, "_%s", plain);
    return plain;
}

static int turn_of(const Symbol *symbol) {
    return symbol->object && symbol->object->is_kept ? 0 : symbol->kind == SYMBOL_LABEL ? 2 : 1;
}

const char **unique_names(Arena *arena, const Image *image, bool with_labels) {
    const char **names = NEW_ARRAY(arena, const char *, image->symbols.count);
    Table taken = {0}; /* to how many namesakes each has had */
    for (int turn = 0; turn < 2 + with_labels; turn++)
        FOR_EACH (Symbol *, symbol, image->symbols) {
            if (symbol->address == NO_ADDRESS || turn_of(symbol) != turn)
                continue;
            const char *base = turn == 2 ? arena_format(arena, "L%04X", symbol->address) : plain_name(arena, symbol),
                       *name = base;
            int *namesakes = table_get(&taken, base, strlen(base));
            while (namesakes && table_get(&taken, name, strlen(name)))
                name = arena_format(arena, "%s_%d", base, ++*namesakes + 1);
            table_put(arena, &taken, name, strlen(name), NEW(arena, int));
            names[symbol->id] = name;
        }
    return names;
}

static int lower_address_first(const void *left, const void *right) {
    const Symbol *a = *(const Symbol *const *)left, *b = *(const Symbol *const *)right;
    return a->address != b->address ? a->address - b->address : a->size != b->size ? a->size - b->size : a->id - b->id;
}

Symbols symbols_by_address(Arena *arena, const Image *image) {
    Symbols symbols = {0};
    FOR_EACH (Symbol *, symbol, image->symbols)
        if (symbol->address != NO_ADDRESS && symbol->kind != SYMBOL_LABEL)
            PUSH(arena, symbols, symbol);
    qsort(symbols.items, (size_t)symbols.count, sizeof(Symbol *), lower_address_first);
    return symbols;
}
