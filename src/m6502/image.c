/* Compiles each function, callees first so that callers know their registers, then places everything. */
#include "m6502/codes.h"
#include "m6502/machine.h"

#include <string.h>

enum { LISTED_USERS = 6, HOPELESS_VALUE_COUNT = 5 * PRG_BYTES };

Weights weights_at(const Machine *machine, float frequency) {
    if (is_optimised_for_size(machine))
        return (Weights){0.01F + 0.002F * MIN(frequency, 40), 1};
    return (Weights){frequency + 0.0005F, 0.04F};
}

Symbol *new_symbol(Machine *machine, SymbolKind kind, const char *name, int size) {
    Symbol *symbol = NEW(machine->arena, Symbol);
    *symbol =
        (Symbol){.kind = kind, .id = machine->image->symbols.count, .name = name, .address = NO_ADDRESS, .size = size};
    PUSH(machine->arena, machine->image->symbols, symbol);
    return symbol;
}

Symbol *new_label(Machine *machine, const Function *function) {
    Symbol *label = new_symbol(machine, SYMBOL_LABEL, NULL, 0);
    label->function = function;
    return label;
}

User user_of(const Symbol *symbol) {
    Span span = symbol->object ? symbol->object->span : symbol->function ? symbol->function->span : (Span){0};
    return (User){symbol->name ? symbol->name : symbol->function->name, span, symbol->size};
}

static int larger_user_first(const void *left, const void *right) {
    const User *a = left, *b = right;
    return a->size != b->size                 ? b->size - a->size
           : a->span.offset != b->span.offset ? a->span.offset - b->span.offset
                                              : strcmp(a->name, b->name);
}

static int by_name(const void *left, const void *right) {
    int order = strcmp(((const User *)left)->name, ((const User *)right)->name);
    return order ? order : larger_user_first(left, right);
}

/* The clones of a routine, and its temporaries, count as one. */
static void merge_namesakes(UserList *users) {
    qsort(users->items, (size_t)users->count, sizeof(User), by_name);
    int count = 0;
    FOR_EACH (User, user, *users)
        if (count && !strcmp(users->items[count - 1].name, user.name))
            users->items[count - 1].size += user.size;
        else
            users->items[count++] = user;
    users->count = count;
}

void report_shortage(Machine *machine, Shortage shortage, int needed, int available, UserList users) {
    static const struct {
        int code;
        const char *resource, *fix;
    } kinds[] = {
        [SHORT_OF_RAM] = {E_OUT_OF_RAM, "RAM",
                          "make the largest arrays smaller, or declare tables that never change as constants"},
        [SHORT_OF_ZERO_PAGE] = {E_OUT_OF_ZERO_PAGE, "zero page",
                                "use fewer or smaller variables in assembly's indirect and zero-page addressing modes"},
        [SHORT_OF_STACK] = {E_OUT_OF_STACK, "stack", "shorten this chain of calls; each takes two bytes"},
        [SHORT_OF_ROM] = {E_OUT_OF_ROM, "ROM",
                          "remove or shrink the largest tables and routines, or turn repeated code into loops"},
    };
    if (shortage != SHORT_OF_STACK)
        merge_namesakes(&users);
    qsort(users.items, (size_t)users.count, sizeof(User), larger_user_first);
    Text list = {0};
    Span span = users.items[0].span;
    for (int i = users.count - 1; i >= 0; i--)
        if (users.items[i].span.source && !users.items[i].span.source->is_runtime)
            span = users.items[i].span;
    for (int i = 0; i < MIN(users.count, LISTED_USERS); i++)
        text_format(machine->scratch, &list, "\n%7d  %s", users.items[i].size, users.items[i].name);
    machine->image->shortage = shortage;
    machine->image->excess = MAX(1, needed - available);
    diag_error(machine->diag, span, kinds[shortage].code,
               "the program needs %d bytes of %s, and %s %d%s; the largest users are:%s", needed,
               kinds[shortage].resource, needed > available ? "there are" : "the", available,
               needed > available ? "" : " that there are have no gap large enough", list.items);
    diag_fix(machine->diag, "%s", kinds[shortage].fix);
}

static void fill_prices(Machine *machine) {
    for (int mnemonic = 0; mnemonic < M_COUNT; mnemonic++)
        for (int mode = 0; mode < MODE_COUNT; mode++) {
            if (mnemonic < M_BYTE && !has_mode(mnemonic, mode))
                continue;
            Mode shorter = zero_page_mode(mnemonic, mode);
            for (int in_zero_page = 0; in_zero_page < 2; in_zero_page++) {
                Mode used = in_zero_page && shorter != MODE_COUNT ? shorter : (Mode)mode;
                machine->prices[in_zero_page][mnemonic][mode] =
                    (Price){instruction_cycles(mnemonic, used), instruction_size(mnemonic, used),
                            registers_read(mnemonic, used), registers_written(mnemonic, used)};
            }
        }
}

static void add_object_symbols(Machine *machine) {
    FOR_EACH (Object *, object, machine->module->objects) {
        SymbolKind kind = object->kind == OBJECT_ROM    ? SYMBOL_DATA
                          : object->kind == OBJECT_PORT ? SYMBOL_PORT
                                                        : SYMBOL_RAM;
        Symbol *symbol = new_symbol(machine, kind, object->name, object->size);
        symbol->object = object;
        symbol->data = object->data;
        symbol->needs.zero_page = object->needs_zero_page;
        if (kind == SYMBOL_PORT)
            symbol->address = object->address;
    }
}

static void note_call(Machine *machine, Compiled *caller, const Function *callee) {
    compiled_of(machine, callee)->call_count++;
    bits_unite(caller->reach, compiled_of(machine, callee)->reach, machine->function_words);
}

static void note_assembly(Machine *machine, Compiled *compiled, const Assembly *assembly) {
    FOR_EACH (AsmSymbol, named, assembly->symbols)
        if (named.function)
            note_call(machine, compiled, named.function);
        else
            object_symbol(machine, named.object)->needs.is_used = true;
    FOR_EACH (AsmLine, line, assembly->code->lines)
        if (line.mnemonic && line.symbol >= 0 && assembly->symbols.items[line.symbol].object &&
            line_needs_zero_page(&line))
            object_symbol(machine, assembly->symbols.items[line.symbol].object)->needs.zero_page = true;
    PUSH(machine->arena, compiled->assemblies, assembly);
}

static void survey_function(Machine *machine, Function *function) {
    Compiled *compiled = compiled_of(machine, function);
    compiled->symbol = new_symbol(machine, SYMBOL_ROUTINE, function->name, 0);
    compiled->symbol->function = function;
    compiled->parameters = NEW_ARRAY(machine->arena, Parameter, function->param_count);
    compiled->reach = NEW_ARRAY(machine->arena, Bits, machine->function_words);
    bits_add(compiled->reach, function->id);
    machine->value_count += function->value_count - CONSTANT_COUNT;
    FOR_EACH (Block *, block, function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (value->op == OP_CALL)
                note_call(machine, compiled, value->callee);
            else if (value->op == OP_ASM)
                note_assembly(machine, compiled, value->assembly);
        }
}

/* Spares the time and memory of compiling what is many times too large. Its sizes are estimates. */
static bool has_a_chance(Machine *machine) {
    if (machine->value_count < HOPELESS_VALUE_COUNT)
        return true;
    UserList users = {0};
    FOR_EACH (Function *, function, machine->module->functions)
        PUSH(machine->scratch, users,
             (User){function->name, function->span, 2 * (function->value_count - CONSTANT_COUNT)});
    report_shortage(machine, SHORT_OF_ROM, 2 * machine->value_count, PRG_BYTES, users);
    return false;
}

static bool compile_functions(Machine *machine) {
    int errors = machine->diag->error_count;
    FOR_EACH (Function *, function, machine->module->functions) {
        Graph graph = {.machine = machine, .function = function};
        shorten_lives(machine, function);
        select_code(&graph);
        tidy_code(&graph);
        share_slots(&graph);
        if (function == machine->module->nmi)
            save_registers(&graph);
        order_pieces(&graph);
        arena_reset(machine->scratch);
    }
    return machine->diag->error_count == errors;
}

Image *build_image(Module *module, const MachineOptions *options, Diagnostics *diag) {
    Arena scratch = {0};
    Machine *machine = NEW(module->arena, Machine);
    machine->module = module;
    machine->options = *options;
    machine->diag = diag;
    machine->image = NEW(module->arena, Image);
    machine->arena = module->arena;
    machine->scratch = &scratch;
    machine->compiled = NEW_ARRAY(module->arena, Compiled, module->functions.count);
    machine->function_words = bits_words(module->functions.count);
    machine->in_zero_page = NEW_ARRAY(module->arena, bool, module->objects.count);
    fill_prices(machine);
    add_object_symbols(machine);
    FOR_EACH (Function *, function, module->functions)
        survey_function(machine, function);
    find_local_owners(machine);
    promise_zero_page(machine);
    if (has_a_chance(machine) && compile_functions(machine) && measure_stack(machine) && place_ram(machine) &&
        place_rom(machine))
        measure_vblank(machine);
    machine->scratch = NULL;
    arena_free(&scratch);
    arena_free(&machine->tape);
    return machine->image;
}
