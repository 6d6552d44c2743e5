/* Gives every variable an address. Zero page goes to those that it speeds up most for their size; frames overlay each
 * other wherever their routines cannot be active together; and the bottom of the stack's page is the last resort. */
#include "m6502/machine.h"

#include <string.h>

/* Zero page that is promised to no array before selection, and stack that is never given away. */
enum { ZERO_PAGE_FOR_FRAMES = 40, STACK_MARGIN = 4 };

static bool is_in_ram(const Symbol *symbol) { return symbol->kind == SYMBOL_RAM || symbol->kind == SYMBOL_FRAME; }

typedef VEC(Symbol *) SymbolList;

static int best_for_zero_page_first(const void *left, const void *right) {
    const Symbol *a = *(Symbol *const *)left, *b = *(Symbol *const *)right;
    float own = a->needs.zero_page_saving / (float)MAX(a->size, 1),
          other = b->needs.zero_page_saving / (float)MAX(b->size, 1);
    if (a->needs.zero_page != b->needs.zero_page)
        return a->needs.zero_page ? -1 : 1;
    return own > other ? -1 : own < other ? 1 : a->id - b->id;
}

static int alignment_of(const Symbol *symbol) { return symbol->object ? MAX(1, symbol->object->alignment) : 1; }

static int hardest_first(const void *left, const void *right) {
    const Symbol *a = *(Symbol *const *)left, *b = *(Symbol *const *)right;
    if (alignment_of(a) != alignment_of(b))
        return alignment_of(b) - alignment_of(a);
    return a->size != b->size ? b->size - a->size : a->id - b->id;
}

static void sort_symbols(SymbolList *list, int (*compare)(const void *, const void *)) {
    if (list->count)
        qsort(list->items, (size_t)list->count, sizeof(Symbol *), compare);
}

static void estimate_savings(Machine *machine, const Function *function) {
    FOR_EACH (Block *, block, function->blocks) {
        Weights weights = weights_at(machine, block->frequency);
        FOR_EACH_VALUE (value, block) {
            if (!ir_is_access(value) || ir_page(value))
                continue;
            Needs *needs = &object_symbol(machine, value->object)->needs;
            float cycles = !ir_index(value) ? 1 : value->op == OP_STORE ? 0.8F : 0.05F;
            needs->zero_page_saving += cycles * weights.cycle + weights.byte;
            needs->is_used |= value->op == OP_STORE && value->object->is_kept;
        }
    }
}

void promise_zero_page(Machine *machine) {
    FOR_EACH (Function *, function, machine->module->functions)
        estimate_savings(machine, function);
    SymbolList list = {0};
    int room = PAGE_BYTES - ZERO_PAGE_FOR_FRAMES;
    FOR_EACH (Symbol *, symbol, machine->image->symbols)
        if (is_in_ram(symbol) &&
            (symbol->needs.zero_page || (symbol->needs.zero_page_saving > 0 && alignment_of(symbol) == 1)))
            PUSH(machine->scratch, list, symbol);
        else if (symbol->kind == SYMBOL_PORT && symbol->address < PAGE_BYTES)
            room -= 2 * symbol->size + 64;
    sort_symbols(&list, best_for_zero_page_first);
    FOR_EACH (Symbol *, symbol, list) {
        machine->in_zero_page[symbol->id] = symbol->size <= room;
        room -= symbol->size <= room || symbol->needs.zero_page ? symbol->size : 0;
    }
    FOR_EACH (Symbol *, symbol, machine->image->symbols)
        symbol->needs.zero_page_saving = 0;
}

static void note_access(const Machine *machine, const Instruction *instruction) {
    Needs *needs = &instruction->symbol->needs;
    Mode mode = instruction->mode;
    needs->is_used = true;
    if (instruction->part != PART_WHOLE)
        return;
    needs->zero_page |= mode_needs_zero_page(mode);
    if (mode != MODE_INDIRECT_Y && pays_for_crossing(instruction->mnemonic, mode)) {
        needs->indexed_reads += instruction->frequency;
        if (instruction->frequency > 0.05F && instruction->symbol->size - instruction->offset <= PAGE_BYTES)
            needs->lead = MAX(needs->lead, -instruction->offset);
    }
    const Price *whole = price_of(machine, instruction), *shorter = &machine->prices[1][instruction->mnemonic][mode];
    Weights weights = weights_at(machine, instruction->frequency);
    needs->zero_page_saving += (float)(whole->cycles - shorter->cycles) * weights.cycle +
                               (float)(whole->bytes - shorter->bytes) * weights.byte;
}

typedef enum { BYTE_FREE, BYTE_MAIN_FRAMES, BYTE_NMI_FRAMES, BYTE_TAKEN, BYTE_RESERVED } ByteUse;

typedef struct {
    Machine *machine;
    uint8_t use[RAM_BYTES];
    Bits *owners,
        *spans; /* for each byte of frames: the functions whose slots are there, and the union of their spans */
} Memory;

static ByteUse use_of(const Symbol *symbol) {
    return symbol->kind != SYMBOL_FRAME ? BYTE_TAKEN : symbol->function->in_nmi ? BYTE_NMI_FRAMES : BYTE_MAIN_FRAMES;
}

static bool can_use(const Memory *memory, const Symbol *symbol, int address) {
    if (memory->use[address] == BYTE_FREE)
        return true;
    int words = memory->machine->function_words;
    if (memory->use[address] >= BYTE_TAKEN || memory->use[address] != use_of(symbol) ||
        bits_has(&memory->spans[address * words], symbol->function->id))
        return false;
    for (int word = 0; word < words; word++)
        if (memory->owners[address * words + word] & symbol->needs.spans[word])
            return false;
    return true;
}

static void occupy(Memory *memory, Symbol *symbol, int start) {
    int words = memory->machine->function_words;
    symbol->address = start;
    for (int address = start; address < start + symbol->size; address++) {
        memory->use[address] = use_of(symbol);
        if (symbol->kind == SYMBOL_FRAME) {
            bits_add(&memory->owners[address * words], symbol->function->id);
            bits_unite(&memory->spans[address * words], symbol->needs.spans, words);
        }
    }
}

static bool try_place(Memory *memory, Symbol *symbol, int from, int end, bool within_page) {
    for (int start = from, address = from; start + symbol->size <= end; address++) {
        if (address == start + symbol->size) {
            occupy(memory, symbol, start);
            return true;
        }
        if (within_page && address % PAGE_BYTES == 0)
            start = address;
        if (!can_use(memory, symbol, address) || start % alignment_of(symbol) ||
            (within_page && start % PAGE_BYTES < symbol->needs.lead))
            start = address + 1;
    }
    return false;
}

static void clear_memory(Memory *memory, const SymbolList *list) {
    const Machine *machine = memory->machine;
    size_t words = (size_t)machine->function_words * RAM_BYTES;
    memset(memory->use, BYTE_FREE, sizeof memory->use);
    memory->owners = NEW_ARRAY(machine->scratch, Bits, words);
    memory->spans = NEW_ARRAY(machine->scratch, Bits, words);
    int stack = MIN(PAGE_BYTES, machine->image->stack_used + STACK_MARGIN);
    memset(&memory->use[STACK_END - stack], BYTE_RESERVED, (size_t)stack);
    FOR_EACH (Symbol *, symbol, machine->image->symbols)
        for (int i = 0; symbol->kind == SYMBOL_PORT && symbol->needs.is_used && i < symbol->size &&
                        symbol->address + i < 4 * RAM_BYTES;
             i++)
            memory->use[(symbol->address + i) % RAM_BYTES] = BYTE_TAKEN;
    FOR_EACH (Symbol *, symbol, *list)
        symbol->address = NO_ADDRESS;
}

/* Returns the bytes left without a place. When `is_tight`, large things choose first and speed counts for nothing. */
static int place_all(Memory *memory, SymbolList *list, bool is_tight, int *zero_page_missing) {
    clear_memory(memory, list);
    sort_symbols(list, best_for_zero_page_first);
    int missing = *zero_page_missing = 0;
    FOR_EACH (Symbol *, symbol, *list)
        if ((symbol->needs.zero_page ||
             (!is_tight && symbol->needs.zero_page_saving > 0 && alignment_of(symbol) < PAGE_BYTES)) &&
            !try_place(memory, symbol, 0, PAGE_BYTES, false) && symbol->needs.zero_page)
            *zero_page_missing += symbol->size;
    sort_symbols(list, hardest_first);
    FOR_EACH (Symbol *, symbol, *list) {
        bool wants_page = !is_tight && symbol->needs.indexed_reads > 0.1F && symbol->size <= PAGE_BYTES;
        if (symbol->address == NO_ADDRESS && !(wants_page && try_place(memory, symbol, STACK_END, RAM_BYTES, true)) &&
            !try_place(memory, symbol, STACK_END, RAM_BYTES, false) && !try_place(memory, symbol, 0, STACK_END, false))
            missing += symbol->size;
    }
    return missing;
}

static int count_used(const Memory *memory, int end) {
    int used = 0;
    for (int address = 0; address < end; address++)
        used += memory->use[address] != BYTE_FREE && memory->use[address] != BYTE_RESERVED;
    return used;
}

static void report(Machine *machine, const SymbolList *list, Shortage shortage, int needed, int available) {
    UserList users = {0};
    FOR_EACH (Symbol *, symbol, *list)
        if (shortage == SHORT_OF_RAM || symbol->needs.zero_page)
            PUSH(machine->scratch, users, user_of(symbol));
    report_shortage(machine, shortage, needed, available, users);
}

/* A zero-page index wraps, which also makes a negative offset come out right. */
static void shorten_addresses(Code *code) {
    for (Instruction *instruction = code->items; instruction < code->items + code->count; instruction++) {
        const Symbol *symbol = instruction->symbol;
        Mode shorter = zero_page_mode(instruction->mnemonic, instruction->mode);
        if (shorter == MODE_COUNT || (symbol && symbol->kind > SYMBOL_PORT))
            continue;
        int value = operand_value(instruction);
        bool is_inside = symbol && instruction->part == PART_WHOLE && symbol->address + symbol->size <= PAGE_BYTES;
        bool is_low = value >= 0 && value < PAGE_BYTES;
        if (instruction->mode == MODE_ABSOLUTE ? is_low : symbol ? is_inside && value < PAGE_BYTES : is_low)
            instruction->mode = shorter;
    }
}

bool place_ram(Machine *machine) {
    Image *image = machine->image;
    FOR_EACH (Function *, function, machine->module->functions)
        FOR_EACH (Instruction, instruction, compiled_of(machine, function)->code)
            if (instruction.symbol)
                note_access(machine, &instruction);
    SymbolList list = {0};
    FOR_EACH (Symbol *, symbol, image->symbols)
        if (is_in_ram(symbol) && symbol->needs.is_used)
            PUSH(machine->scratch, list, symbol);
    Memory *memory = NEW(machine->scratch, Memory);
    memory->machine = machine;
    int zero_page_missing, missing = place_all(memory, &list, false, &zero_page_missing);
    if (missing)
        missing = place_all(memory, &list, true, &zero_page_missing);
    image->zero_page_used = count_used(memory, PAGE_BYTES);
    image->ram_used = count_used(memory, RAM_BYTES);
    if (zero_page_missing)
        report(machine, &list, SHORT_OF_ZERO_PAGE, image->zero_page_used + zero_page_missing, PAGE_BYTES);
    else if (missing)
        report(machine, &list, SHORT_OF_RAM, image->ram_used + missing,
               RAM_BYTES - MIN(PAGE_BYTES, image->stack_used + STACK_MARGIN));
    if (image->shortage)
        return false;
    FOR_EACH (Function *, function, machine->module->functions)
        shorten_addresses(&compiled_of(machine, function)->code);
    return true;
}
