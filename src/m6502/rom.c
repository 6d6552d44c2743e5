/* Gives routines and tables their addresses, and encodes them. While there is room, what is busy goes where its
 * branches and indexed reads cross the fewest pages. */
#include "base/table.h"
#include "m6502/reach.h"

#include <string.h>

/* In cycles a frame: what a byte of padding must save. */
static const float padding_cost = 0.01F, forbidden = 1e9F;

typedef struct {
    Symbol *symbol;
    float *penalties; /* cycles lost in a frame, by the low byte of its address; NULL when that never matters */
    float heat;       /* the most that it can lose */
} Item;
typedef VEC(Item) Items;

/* Charges each start at which offsets `a` and `b` of the item are in different pages. */
static void add_crossing(Machine *machine, Item *item, int a, int b, float cycles) {
    int low = MIN(a, b), length = MIN(abs(a - b), PAGE_BYTES);
    if (cycles < 0.02F || !length || length == PAGE_BYTES)
        return;
    if (!item->penalties)
        item->penalties = NEW_ARRAY(machine->scratch, float, PAGE_BYTES);
    for (int i = 1; i <= length; i++)
        item->penalties[(-low - i) & 0xFF] += cycles;
    item->heat += cycles;
}

static Item routine_item(Machine *machine, const RoutineCode *routine) {
    Item item = {.symbol = routine->symbol};
    FOR_EACH (Instruction, instruction, routine->code) {
        int target = operand_value(&instruction);
        /* A loop that polls a port can fall in step with it if a crossing slows it. */
        float least = instruction.flags & HAND_WRITTEN && target < instruction.address ? 1 : 0;
        if (instruction.flags & KEEPS_PAGE) {
            int low, high;
            find_case_bounds(&routine->code, instruction_at, &low, &high);
            add_crossing(machine, &item, low, high, forbidden);
        }
        if (instruction.mode == MODE_RELATIVE)
            add_crossing(machine, &item, instruction.address + 2, target, MAX(least, instruction.frequency));
        else if (pays_for_crossing(instruction.mnemonic, instruction.mode) && instruction.symbol &&
                 instruction.symbol->kind == SYMBOL_LABEL)
            add_crossing(machine, &item, target, target + instruction.last_index, instruction.frequency / 2);
    }
    return item;
}

static int alignment_of(const Symbol *symbol) { return symbol->object ? MAX(1, symbol->object->alignment) : 1; }
static int lowest_address_of(const Symbol *symbol) { return symbol->object ? symbol->object->lowest_address : 0; }
static bool is_constrained(const Symbol *symbol) { return alignment_of(symbol) > 1 || lowest_address_of(symbol); }

/* `originals` gets, for each alias, the table that it shares. */
static void add_tables(Machine *machine, Items *items, Symbol **originals) {
    Table by_contents = {0};
    FOR_EACH (Symbol *, symbol, machine->image->symbols) {
        if (symbol->kind != SYMBOL_DATA || !symbol->needs.is_used)
            continue;
        bool is_private = symbol->object && symbol->object->is_pinned;
        Symbol *twin =
            is_private || is_constrained(symbol) ? NULL : table_get(&by_contents, symbol->data, (size_t)symbol->size);
        if (twin) {
            symbol->is_alias = true;
            originals[symbol->id] = twin;
            twin->needs.indexed_reads += symbol->needs.indexed_reads;
            twin->needs.lead = MAX(twin->needs.lead, symbol->needs.lead);
            continue;
        }
        if (!is_private)
            table_put(machine->scratch, &by_contents, symbol->data, (size_t)symbol->size, symbol);
        PUSH(machine->scratch, *items, (Item){.symbol = symbol});
    }
    for (Item *item = items->items; item < items->items + items->count; item++) {
        int size = item->symbol->size;
        if (item->symbol->kind == SYMBOL_DATA && size > 1)
            add_crossing(machine, item, -item->symbol->needs.lead, MIN(size, PAGE_BYTES) - 1,
                         item->symbol->needs.indexed_reads / 2 + (size > PAGE_BYTES ? 3.0F : 0));
    }
}

static int most_demanding_first(const void *left, const void *right) {
    const Item *a = left, *b = right;
    if (is_constrained(a->symbol) != is_constrained(b->symbol))
        return is_constrained(a->symbol) ? -1 : 1;
    return a->heat > b->heat ? -1 : a->heat < b->heat ? 1 : a->symbol->id - b->symbol->id;
}

static int largest_first(const void *left, const void *right) {
    const Item *a = left, *b = right;
    if (is_constrained(a->symbol) != is_constrained(b->symbol))
        return is_constrained(a->symbol) ? -1 : 1;
    return a->symbol->size != b->symbol->size ? b->symbol->size - a->symbol->size : a->symbol->id - b->symbol->id;
}

typedef struct {
    int start, end;
} Gap;
typedef VEC(Gap) Gaps;

static bool place_item(Machine *machine, Gaps *gaps, const Item *item, bool pads) {
    Symbol *symbol = item->symbol;
    int alignment = alignment_of(symbol), best_gap = NONE;
    bool cares = item->penalties && (pads || item->heat >= forbidden);
    float least = forbidden;
    FOR_EACH (Gap, gap, *gaps) {
        int first = (MAX(gap.start, lowest_address_of(symbol)) + alignment - 1) / alignment * alignment;
        int last = MIN(gap.end - symbol->size, cares ? first + PAGE_BYTES - 1 : first);
        for (int start = first; start <= last; start += alignment) {
            float cost = cares ? item->penalties[start & 0xFF] + padding_cost * (float)(start - first) : 0;
            if (cost < least || (cost == least && best_gap != NONE && start < symbol->address)) {
                least = cost;
                best_gap = gap_at;
                symbol->address = start;
            }
        }
    }
    if (best_gap == NONE)
        return false;
    Gap before = {gaps->items[best_gap].start, symbol->address};
    gaps->items[best_gap].start = symbol->address + symbol->size;
    if (before.end > before.start)
        PUSH(machine->scratch, *gaps, before);
    return true;
}

static bool place_items(Machine *machine, Items *items, bool pads) {
    Gaps gaps = {0};
    PUSH(machine->scratch, gaps, (Gap){PRG_START, VECTORS_START});
    qsort(items->items, (size_t)items->count, sizeof(Item), pads ? most_demanding_first : largest_first);
    FOR_EACH (Item, item, *items)
        if (!place_item(machine, &gaps, &item, pads))
            return false;
    return true;
}

static void encode_routine(Image *image, const Machine *machine, const RoutineCode *routine) {
    FOR_EACH (Instruction, instruction, routine->code) {
        uint8_t *bytes = &image->prg[instruction.address - PRG_START];
        int size = price_of(machine, &instruction)->bytes, value = operand_value(&instruction);
        if (instruction.mode == MODE_RELATIVE)
            value -= instruction.address + 2;
        assert(size == 0 || instruction.mnemonic == M_BYTE || has_mode(instruction.mnemonic, instruction.mode));
        if (size > 0)
            bytes[0] =
                instruction.mnemonic == M_BYTE ? value : mnemonic_info[instruction.mnemonic].opcodes[instruction.mode];
        for (int i = 1; i < size; i++)
            bytes[i] = (unsigned)value >> 8 * (i - 1);
    }
}

static int lower_address_first(const void *left, const void *right) {
    const Symbol *a = ((const RoutineCode *)left)->symbol, *b = ((const RoutineCode *)right)->symbol;
    return a->address != b->address ? a->address - b->address : a->size != b->size ? a->size - b->size : a->id - b->id;
}

static void encode(Machine *machine, Symbol **originals, int symbol_count) {
    Image *image = machine->image;
    memset(image->prg, PRG_FILL, sizeof image->prg);
    for (int id = 0; id < symbol_count; id++) {
        Symbol *symbol = image->symbols.items[id];
        if (originals[id])
            symbol->address = originals[id]->address;
        else if (symbol->kind == SYMBOL_DATA && symbol->address != NO_ADDRESS && symbol->size)
            memcpy(&image->prg[symbol->address - PRG_START], symbol->data, (size_t)symbol->size);
    }
    qsort(image->routines.items, (size_t)image->routines.count, sizeof(RoutineCode), lower_address_first);
    FOR_EACH (RoutineCode, routine, image->routines)
        assign_addresses(machine, &routine.code, routine.symbol->address);
    FOR_EACH (RoutineCode, routine, image->routines)
        encode_routine(image, machine, &routine);
    const Symbol *vectors[] = {image->nmi, image->reset, image->irq};
    for (int i = 0; i < 2 * COUNT_OF(vectors); i++)
        image->prg[VECTORS_START - PRG_START + i] = vectors[i / 2]->address >> 8 * (i % 2);
}

static void gather_routines(Machine *machine) {
    Image *image = machine->image;
    FOR_EACH (Function *, function, machine->module->functions) {
        Compiled *compiled = compiled_of(machine, function);
        RoutineCode routine = {compiled->symbol, compiled->code};
        settle_jumps(machine, &routine);
        compiled->code = routine.code;
        PUSH(machine->arena, image->routines, routine);
    }
    RoutineCode ignore = {.symbol = image->irq = new_symbol(machine, SYMBOL_ROUTINE, "ignore_interrupt", 1)};
    PUSH(machine->arena, ignore.code, (Instruction){.mnemonic = M_RTI});
    PUSH(machine->arena, image->routines, ignore);
    image->reset = compiled_of(machine, machine->module->reset)->symbol;
    image->nmi = machine->module->nmi ? compiled_of(machine, machine->module->nmi)->symbol : image->irq;
}

bool place_rom(Machine *machine) {
    Image *image = machine->image;
    bool pads = machine->options.level != OPTIMIZE_SIZE;
    gather_routines(machine);
    Items items = {0};
    FOR_EACH (RoutineCode, routine, image->routines)
        PUSH(machine->scratch, items, pads ? routine_item(machine, &routine) : (Item){.symbol = routine.symbol});
    Symbol **originals = NEW_ARRAY(machine->scratch, Symbol *, image->symbols.count);
    add_tables(machine, &items, originals);
    image->rom_used = PRG_START + PRG_BYTES - VECTORS_START;
    FOR_EACH (Item, item, items)
        image->rom_used += item.symbol->size;
    if (image->rom_used <= PRG_BYTES &&
        ((pads && place_items(machine, &items, true)) || place_items(machine, &items, false))) {
        encode(machine, originals, image->symbols.count);
        return true;
    }
    UserList users = {0};
    FOR_EACH (Item, item, items)
        PUSH(machine->scratch, users, user_of(item.symbol));
    report_shortage(machine, SHORT_OF_ROM, image->rom_used, PRG_BYTES, users);
    return false;
}
