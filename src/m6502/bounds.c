/* Worst cases, from the finished code: the depth of the stack, and the cycles from the start of VBlank to the NMI's
 * last access to the PPU. Ways that never return, such as traps, are left out of the second. */
#include "m6502/codes.h"
#include "m6502/machine.h"

enum { INTERRUPT_STACK_BYTES = 3, INTERRUPT_CYCLES = 7 + 7, DMA_CYCLES = 514, OAM_DMA_PORT = 0x4014 };
static const double endless = 1e12, never = -1e18;

static int stack_of_call(const Instruction *instruction, const int *depths) {
    const Function *callee = instruction->part == PART_WHOLE ? callee_of(instruction) : NULL;
    return (instruction->mnemonic == M_JSR ? 2 : 0) + (callee ? depths[callee->id] : 0);
}

static void add_deepest_calls(Machine *machine, const Function *function, const int *depths, UserList *users) {
    while (function) {
        const Function *deepest = NULL;
        int most = 0;
        FOR_EACH (Instruction, instruction, compiled_of(machine, function)->code)
            if (stack_of_call(&instruction, depths) > most) {
                most = stack_of_call(&instruction, depths);
                deepest = callee_of(&instruction);
            }
        PUSH(machine->scratch, *users, (User){function->name, function->span, depths[function->id]});
        function = deepest;
    }
}

bool measure_stack(Machine *machine) {
    const Module *module = machine->module;
    int *depths = NEW_ARRAY(machine->scratch, int, module->functions.count);
    FOR_EACH (Function *, function, module->functions) {
        int pushed = 0, most = 0;
        FOR_EACH (Instruction, instruction, compiled_of(machine, function)->code) {
            pushed += instruction.mnemonic == M_PHA || instruction.mnemonic == M_PHP;
            most = MAX(most, stack_of_call(&instruction, depths));
        }
        FOR_EACH (const Assembly *, assembly, compiled_of(machine, function)->assemblies) {
            most = MAX(most, assembly->stack_bytes);
            FOR_EACH (AsmSymbol, named, assembly->symbols)
                if (named.function && assembly->stack_bytes)
                    most = MAX(most, assembly->stack_bytes + depths[named.function->id]);
        }
        depths[function->id] = pushed + most;
    }
    int used = machine->image->stack_used =
        depths[module->reset->id] + INTERRUPT_STACK_BYTES + (module->nmi ? depths[module->nmi->id] : 0);
    if (used <= PAGE_BYTES)
        return true;
    UserList users = {0};
    add_deepest_calls(machine, module->reset, depths, &users);
    add_deepest_calls(machine, module->nmi, depths, &users);
    report_shortage(machine, SHORT_OF_STACK, used, PAGE_BYTES, users);
    return false;
}

/* Each is `never` when no way leads there. */
typedef struct {
    double to_return, to_last_access;
    const Origin *unbounded; /* of a loop with no bound, the user's if there is one */
} Timing;

/* The nodes are the instructions, by index. */
typedef struct {
    Machine *machine;
    const Code *code;
    const Timing *timings; /* by function */
    int *label_index;      /* by symbol id */
    IntList *succs, order;
    int *rank;              /* the index in `order`, which is a reverse postorder */
    double *repeats, *when; /* the cycles of going round the loop that it heads; the latest that it starts */
    bool *returns;
} Timer;

static bool is_users(const Origin *origin) { return origin && origin->span.source && !origin->span.source->is_runtime; }

static bool is_local(const Instruction *instruction) {
    return instruction->symbol && instruction->symbol->kind == SYMBOL_LABEL;
}

static const Timing *timing_called(const Timer *timer, const Instruction *instruction) {
    return callee_of(instruction) && instruction->mode == MODE_ABSOLUTE ? &timer->timings[callee_of(instruction)->id]
                                                                        : NULL;
}

static bool is_return(const Timer *timer, const Instruction *instruction) {
    const Timing *called = timing_called(timer, instruction);
    return instruction->mnemonic == M_RTS || instruction->mnemonic == M_RTI ||
           (instruction->mnemonic == M_JMP && called && called->to_return >= 0);
}

/* Assembly may aim some bytes past a label, or before it. */
static int target_of(const Timer *timer, const Instruction *jump) {
    const Instruction *code = timer->code->items;
    int at = timer->label_index[jump->symbol->id];
    while (at + 1 < timer->code->count && code[at].address < operand_value(jump))
        at++;
    while (at > 0 && code[at].address > operand_value(jump))
        at--;
    return at;
}

static void find_successors(Timer *timer, int at) {
    const Instruction *code = timer->code->items, *instruction = &code[at];
    const Timing *called = timing_called(timer, instruction);
    Arena *arena = timer->machine->scratch;
    Mnemonic mnemonic = instruction->mnemonic;
    if (is_local(instruction) && (instruction->mode == MODE_RELATIVE || mnemonic == M_JMP || mnemonic == M_JSR))
        PUSH(arena, timer->succs[at], target_of(timer, instruction));
    for (int i = at + 2; instruction->mode == MODE_INDIRECT && i < timer->code->count && code[i].mnemonic == M_BYTE;
         i++)
        if (is_local(&code[i]))
            PUSH(arena, timer->succs[at], timer->label_index[code[i].symbol->id]);
    if (at + 1 < timer->code->count && mnemonic != M_JMP && !is_return(timer, instruction) &&
        !(instruction->flags & ALWAYS_TAKEN) && !(called && called->to_return < 0))
        PUSH(arena, timer->succs[at], at + 1);
}

static void order_instructions(Timer *timer) {
    Arena *arena = timer->machine->scratch;
    int count = timer->code->count, first = count;
    int *visited = NEW_ARRAY(arena, int, count), *order = NEW_ARRAY(arena, int, count);
    IntList stack = {0};
    PUSH(arena, stack, 0);
    visited[0] = 1;
    while (stack.count) {
        int at = LAST(stack), index = visited[at]++ - 1;
        if (index == timer->succs[at].count) {
            order[--first] = POP(stack);
        } else if (!visited[timer->succs[at].items[index]]) {
            visited[timer->succs[at].items[index]] = 1;
            PUSH(arena, stack, timer->succs[at].items[index]);
        }
    }
    timer->order = (IntList){order + first, count - first, count - first};
    FOR_EACH (int, at, timer->order)
        timer->rank[at] = at_at;
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = count - 1; i >= first; i--) {
            bool returns = is_return(timer, &timer->code->items[order[i]]);
            FOR_EACH (int, succ, timer->succs[order[i]])
                returns |= timer->returns[succ];
            changed |= returns != timer->returns[order[i]];
            timer->returns[order[i]] = returns;
        }
    }
}

static bool is_access(const Instruction *instruction) {
    return instruction->mode >= MODE_ABSOLUTE && instruction->mode <= MODE_ABSOLUTE_Y &&
           instruction->mnemonic != M_JMP && instruction->mnemonic != M_JSR;
}

static bool starts_dma(const Instruction *instruction) {
    return is_access(instruction) && operand_value(instruction) == OAM_DMA_PORT;
}

static bool touches_ppu(const Instruction *instruction) {
    int address = operand_value(instruction);
    return starts_dma(instruction) || (is_access(instruction) && address >= 0x2000 && address < 0x4000);
}

/* With the callee's, when `succ` (an index, or NONE) comes next. */
static double cycles_of(const Timer *timer, int at, int succ) {
    const Instruction *instruction = &timer->code->items[at];
    const Timing *called = timing_called(timer, instruction);
    int target = operand_value(instruction);
    double cycles = price_of(timer->machine, instruction)->cycles + (called ? called->to_return : 0);
    if (instruction->mode == MODE_RELATIVE && (succ != at + 1 || target == instruction->address + 2))
        cycles += 1 + (target >> 8 != (instruction->address + 2) >> 8);
    if (pays_for_crossing(instruction->mnemonic, instruction->mode))
        cycles += instruction->mode == MODE_INDIRECT_Y || (target & 0xFF) + instruction->last_index > 0xFF;
    return cycles + (starts_dma(instruction) ? DMA_CYCLES : 0);
}

/* Finds the latest start of each instruction after the one ranked `first`, and returns the longest way back to that. */
static double spread_from(const Timer *timer, int first, int last) {
    double longest = never;
    for (int i = first; i <= last; i++)
        timer->when[timer->order.items[i]] = i == first ? 0 : never;
    for (int i = first; i <= last; i++) {
        int at = timer->order.items[i];
        timer->when[at] += timer->repeats[at];
        FOR_EACH (int, succ, timer->succs[at]) {
            double arrival = timer->when[at] + cycles_of(timer, at, succ);
            if (timer->rank[succ] == first)
                longest = MAX(longest, arrival);
            else if (timer->rank[succ] > i && timer->rank[succ] <= last)
                timer->when[succ] = MAX(timer->when[succ], arrival);
        }
    }
    return longest;
}

/* Inner loops first. A bound stands at the label after the one that the loop goes back to. */
static const Origin *time_loops(const Timer *timer) {
    const Origin *unbounded = NULL;
    int *last_latch = NEW_ARRAY(timer->machine->scratch, int, timer->order.count);
    for (int i = timer->order.count - 1; i >= 0; i--) {
        int at = timer->order.items[i];
        FOR_EACH (int, succ, timer->succs[at])
            if (timer->rank[succ] <= i)
                last_latch[timer->rank[succ]] = MAX(last_latch[timer->rank[succ]], i);
        if (!last_latch[i] || !timer->returns[at])
            continue;
        const Instruction *bound = &timer->code->items[at + 1];
        timer->repeats[at] =
            bound->flags & BOUNDS_LOOP ? spread_from(timer, i, last_latch[i]) * bound->offset : endless;
        const Origin *origin = timer->code->items[timer->order.items[last_latch[i]]].origin;
        if (!(bound->flags & BOUNDS_LOOP) && !is_users(unbounded))
            unbounded = origin;
    }
    return unbounded;
}

static Timing time_function(Timer timer) {
    Arena *arena = timer.machine->scratch;
    int count = timer.code->count;
    Timing timing = {never, never, NULL};
    if (!count)
        return timing;
    timer.succs = NEW_ARRAY(arena, IntList, count);
    timer.rank = NEW_ARRAY(arena, int, count);
    timer.repeats = NEW_ARRAY(arena, double, count);
    timer.when = NEW_ARRAY(arena, double, count);
    timer.returns = NEW_ARRAY(arena, bool, count);
    FOR_EACH (Instruction, instruction, *timer.code)
        if (instruction.mnemonic == M_LABEL)
            timer.label_index[instruction.symbol->id] = instruction_at;
    for (int at = 0; at < count; at++)
        find_successors(&timer, at);
    order_instructions(&timer);
    timing.unbounded = time_loops(&timer);
    spread_from(&timer, 0, timer.order.count - 1);
    FOR_EACH (int, at, timer.order) {
        const Instruction *instruction = &timer.code->items[at];
        const Timing *called = timing_called(&timer, instruction);
        double start = timer.when[at], end = start + cycles_of(&timer, at, NONE);
        if (!timer.returns[at])
            continue;
        if (is_return(&timer, instruction))
            timing.to_return = MAX(timing.to_return, end);
        if (touches_ppu(instruction))
            timing.to_last_access = MAX(timing.to_last_access, end);
        if (called && called->to_last_access >= 0)
            timing.to_last_access = MAX(timing.to_last_access, end - called->to_return + called->to_last_access);
        if (called && called->unbounded && !is_users(timing.unbounded))
            timing.unbounded = called->unbounded;
    }
    return timing;
}

/* The user's part of the NMI, or else the NMI. */
static Span blame_for_overrun(const Machine *machine) {
    FOR_EACH (Function *, function, machine->module->functions)
        FOR_EACH (Instruction, instruction, compiled_of(machine, function)->code) {
            if (function->in_nmi && is_users(instruction.origin))
                return instruction.origin->span;
        }
    return machine->module->nmi->span;
}

bool measure_vblank(Machine *machine) {
    const Module *module = machine->module;
    if (!module->nmi)
        return true;
    Timing *timings = NEW_ARRAY(machine->scratch, Timing, module->functions.count);
    int *label_index = NEW_ARRAY(machine->scratch, int, machine->image->symbols.count);
    FOR_EACH (Function *, function, module->functions)
        if (bits_has(compiled_of(machine, module->nmi)->reach, function->id))
            timings[function->id] = time_function((Timer){.machine = machine,
                                                          .code = &compiled_of(machine, function)->code,
                                                          .timings = timings,
                                                          .label_index = label_index});
    const Timing *timing = &timings[module->nmi->id];
    double cycles = timing->to_last_access < 0 ? 0 : INTERRUPT_CYCLES + timing->to_last_access;
    if (is_users(timing->unbounded) || (cycles >= endless && timing->unbounded)) {
        diag_error(machine->diag, timing->unbounded->span, E_VBLANK_UNBOUNDED,
                   "this loop runs during VBlank, and its worst case is not known");
        diag_fix(machine->diag,
                 "use a Pascal 'for' loop with constant bounds, or move the work to the update callback");
        return false;
    }
    machine->image->vblank_cycles = (int)MIN(cycles, 1e9);
    if (cycles <= VBLANK_CYCLES)
        return true;
    machine->image->shortage = SHORT_OF_VBLANK;
    machine->image->excess = machine->image->vblank_cycles - VBLANK_CYCLES;
    diag_error(machine->diag, blame_for_overrun(machine), E_VBLANK_OVERRUN,
               "the VBlank handler can take %.0f cycles to finish with the PPU, and VBlank lasts %d", cycles,
               VBLANK_CYCLES);
    diag_fix(machine->diag, "do less in the VBlank callback: shorten its loops, or move work to the update callback");
    return false;
}
