/* Makes every branch reach its target, and keeps the cases of a quick switch within one page's length. */
#include "m6502/reach.h"

#include <string.h>

/* A stepping stone is chosen well within reach, since code still grows. */
enum { JUMP_BYTES = 3, MAX_GATHERINGS = 8, STONE_REACH = 108, STONE_ROUNDS = 2 };

static int size_of(const Machine *machine, const Instruction *instruction) {
    return price_of(machine, instruction)->bytes;
}

int assign_addresses(const Machine *machine, Code *code, int address) {
    for (Instruction *instruction = code->items; instruction < code->items + code->count; instruction++) {
        instruction->address = address;
        if (instruction->mnemonic == M_LABEL)
            instruction->symbol->address = address;
        address += size_of(machine, instruction);
    }
    return address;
}

static bool reaches(const Instruction *branch, const Instruction *jump) {
    int distance = operand_value(jump) - (branch->address + 2);
    return jump->symbol->kind == SYMBOL_LABEL && distance >= -128 && distance <= 127;
}

static bool is_too_far(const Instruction *instruction) {
    return instruction->mode == MODE_RELATIVE && !reaches(instruction, instruction);
}

static Instruction as_jump(Instruction branch) {
    branch.mnemonic = M_JMP;
    branch.mode = MODE_ABSOLUTE;
    return branch;
}

/* A JMP put before an instruction, or the label of one that is there already. */
typedef struct Stone {
    Symbol *label;
    Instruction jump; /* M_LABEL when it is there already */
    struct Stone *next;
} Stone;

typedef struct {
    Machine *machine;
    const Function *function;
    Code *code;
    Stone **stones; /* by instruction */
} Stretcher;

static bool goes_to(const Instruction *jump, const Instruction *branch) {
    return jump->mnemonic == M_JMP && jump->mode == MODE_ABSOLUTE && jump->symbol == branch->symbol &&
           jump->offset == branch->offset;
}

static bool is_dead_end(const Instruction *instruction) {
    return !(instruction->flags & HAND_WRITTEN) && instruction->mode != MODE_INDIRECT &&
           (instruction->mnemonic == M_JMP || instruction->mnemonic == M_RTS || instruction->flags & ALWAYS_TAKEN);
}

static Stone *add_stone(const Stretcher *s, int at, Instruction jump) {
    Stone *stone = NEW(s->machine->scratch, Stone);
    *stone = (Stone){new_label(s->machine, s->function), jump, s->stones[at]};
    return s->stones[at] = stone;
}

/* A JMP nearby for a rare branch to go by, so that the usual way is still a branch not taken; or NULL. */
static Stone *find_stone(const Stretcher *s, int from) {
    const Instruction *code = s->code->items, *branch = &code[from];
    int gap = NONE;
    for (int direction = 1; direction >= -1; direction -= 2)
        for (int at = from; at > 0 && at < s->code->count && abs(code[at].address - branch->address) < STONE_REACH;
             at += direction) {
            for (Stone *stone = s->stones[at]; stone; stone = stone->next)
                if (goes_to(stone->jump.mnemonic == M_LABEL ? &code[at] : &stone->jump, branch))
                    return stone;
            if (goes_to(&code[at], branch) && !(code[at].flags & HAND_WRITTEN) && !s->stones[at])
                return add_stone(s, at, (Instruction){.mnemonic = M_LABEL});
            if (gap == NONE && code[at].mnemonic == M_LABEL && is_dead_end(&code[at - 1]))
                gap = at;
        }
    return gap == NONE ? NULL : add_stone(s, gap, as_jump(*branch));
}

/* The NMI's loops have to keep their shape, for measure_vblank. */
static void use_stones(const Stretcher *s) {
    for (int at = 0; at + 1 < s->code->count && !s->function->in_nmi; at++) {
        Instruction *branch = &s->code->items[at];
        const Instruction *next = branch + 1 + (branch[1].mnemonic == M_LABEL && at + 2 < s->code->count);
        if (!is_too_far(branch) || branch->flags & (ALWAYS_TAKEN | HAND_WRITTEN) ||
            (next->flags & ALWAYS_TAKEN && reaches(branch, next)) ||
            (branch->frequency > next->frequency && !is_optimised_for_size(s->machine)))
            continue;
        const Stone *stone = find_stone(s, at);
        if (stone) {
            branch->symbol = stone->label;
            stone->label->address = branch->address;
        }
    }
}

static void lengthen_branches(Machine *machine, const Function *function, Code *code, bool wants_stones) {
    Stretcher s = {machine, function, code, NEW_ARRAY(machine->scratch, Stone *, code->count)};
    Code longer = {NEW_ARRAY(machine->scratch, Instruction, code->capacity), 0, code->capacity};
    if (wants_stones)
        use_stones(&s);
    for (int i = 0; i < code->count; i++) {
        Instruction branch = code->items[i], *next = i + 1 < code->count ? &code->items[i + 1] : NULL;
        for (const Stone *stone = s.stones[i]; stone; stone = stone->next) {
            PUSH(machine->scratch, longer, (Instruction){.mnemonic = M_LABEL, .symbol = stone->label});
            if (stone->jump.mnemonic == M_JMP)
                PUSH(machine->scratch, longer, stone->jump);
        }
        if (!is_too_far(&branch)) {
            PUSH(machine->scratch, longer, branch);
            continue;
        }
        Instruction around = branch;
        around.mnemonic = opposite_branch(branch.mnemonic);
        bool has_other_way = next && next->flags & ALWAYS_TAKEN && !s.stones[i + 1] && reaches(&branch, next);
        if (!(branch.flags & ALWAYS_TAKEN)) {
            around.symbol = has_other_way ? next->symbol : new_label(machine, function);
            around.offset = 0;
            around.frequency = has_other_way ? next->frequency : 0;
            PUSH(machine->scratch, longer, around);
            i += has_other_way;
        }
        PUSH(machine->scratch, longer, as_jump(branch));
        if (!(branch.flags & ALWAYS_TAKEN) && !has_other_way)
            PUSH(machine->scratch, longer, (Instruction){.mnemonic = M_LABEL, .symbol = around.symbol});
    }
    if (longer.count > code->capacity)
        code->items = vec_grow(machine->arena, code->items, &code->capacity, longer.count, sizeof(Instruction));
    code->count = longer.count;
    memcpy(code->items, longer.items, sizeof(Instruction) * (size_t)longer.count);
}

static void size_routine(Machine *machine, RoutineCode *routine) {
    for (int round = 0;; round++) {
        routine->symbol->size = assign_addresses(machine, &routine->code, 0);
        int at = 0;
        while (at < routine->code.count && !is_too_far(&routine->code.items[at]))
            at++;
        if (at == routine->code.count)
            return;
        lengthen_branches(machine, routine->symbol->function, &routine->code, round < STONE_ROUNDS);
    }
}

void find_case_bounds(const Code *code, int jump, int *low, int *high) {
    *low = *high = code->items[jump + 2].symbol->address;
    for (int i = jump + 2; i < code->count && code->items[i].mnemonic == M_BYTE && code->items[i].part; i++) {
        *low = MIN(*low, code->items[i].symbol->address);
        *high = MAX(*high, code->items[i].symbol->address);
    }
}

/* The first JMP that counts on its cases sharing a page, where no start of the routine would allow it; or NONE. */
static int find_broken_switch(const Code *code) {
    bool is_barred[PAGE_BYTES] = {0};
    for (int at = 0; at < code->count; at++) {
        if (!(code->items[at].flags & KEEPS_PAGE))
            continue;
        int low, high, allowed = 0;
        find_case_bounds(code, at, &low, &high);
        for (int start = 0; start < PAGE_BYTES; start++)
            allowed += !(is_barred[start] |= (start + low) >> 8 != (start + high) >> 8);
        if (!allowed)
            return at;
    }
    return NONE;
}

/* Sends the cases that are not in the 256 bytes after the table through jumps that are. False if too many are not. */
static bool gather_cases(Machine *machine, RoutineCode *routine, int jump) {
    Code *code = &routine->code, jumps = {0};
    int first = jump + 2, end = first + 2 * (code->items[jump - 2].last_index - code->items[jump - 2].first_index + 1);
    int start = code->items[end - 1].address + 1;
    Symbol **targets = NEW_ARRAY(machine->scratch, Symbol *, end - first);
    for (int settled = NONE; settled != jumps.count;) {
        settled = jumps.count;
        for (int i = first; i < end; i++) {
            Instruction entry = code->items[i];
            int distance = entry.symbol->address - start;
            if (targets[i - first] || (distance >= 0 && distance + jumps.count / 2 * JUMP_BYTES < PAGE_BYTES))
                continue;
            Symbol *label = new_label(machine, routine->symbol->function);
            PUSH(machine->scratch, jumps, (Instruction){.mnemonic = M_LABEL, .symbol = label});
            PUSH(machine->scratch, jumps,
                 (Instruction){
                     .mnemonic = M_JMP, .mode = MODE_ABSOLUTE, .symbol = entry.symbol, .origin = entry.origin});
            for (int other = i; other < end; other++)
                if (code->items[other].symbol == entry.symbol)
                    targets[other - first] = label;
        }
    }
    if (!jumps.count || jumps.count / 2 * JUMP_BYTES >= PAGE_BYTES)
        return false;
    for (int i = first; i < end; i++)
        code->items[i].symbol = targets[i - first] ? targets[i - first] : code->items[i].symbol;
    while (jumps.count)
        insert_instruction(machine->arena, code, end, POP(jumps));
    return true;
}

/* Where that fails, a switch has to load its high byte too, as the two instructions before the JMP do the low. */
void settle_jumps(Machine *machine, RoutineCode *routine) {
    Code *code = &routine->code;
    size_routine(machine, routine);
    for (int at, tries = MAX_GATHERINGS; (at = find_broken_switch(code)) != NONE; size_routine(machine, routine)) {
        if (tries-- > 0 && gather_cases(machine, routine, at))
            continue;
        Instruction load = code->items[at - 2], store = code->items[at - 1];
        load.offset += load.last_index - load.first_index + 1;
        store.offset++;
        code->items[at].flags = 0;
        insert_instruction(machine->arena, code, at, store);
        insert_instruction(machine->arena, code, at, load);
    }
    for (int at = 0; at < code->count; at++)
        for (int i = 0; code->items[at].flags & KEEPS_PAGE && i < code->count; i++)
            if (code->items[i].part == PART_HIGH && code->items[i].symbol == code->items[at + 1].symbol)
                code->items[i].symbol = code->items[at + 2].symbol;
}
