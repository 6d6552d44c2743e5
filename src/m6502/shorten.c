/* Rewrites the SSA so that fewer values are live together, which matters with three registers. A cheap operation moves
 * into the blocks that use it; and once a + k exists, later sums and indexes start from that, so that `a` can die. */
#include "ir/builder.h"
#include "m6502/machine.h"

enum { MAX_USES = 40 };

typedef struct Use {
    Value *user;
    int arg;
    struct Use *next;
} Use;

typedef struct {
    Machine *machine;
    Function *function;
    Use **uses; /* by id, for the values that were there at first; some may be stale */
    int value_count, block_count;
    bool has_changed;
} Shortener;

static void add_use(Shortener *s, Value *user, int arg) {
    int id = user->args[arg]->id;
    if (id < CONSTANT_COUNT || id >= s->value_count)
        return;
    Use *use = NEW(s->machine->scratch, Use);
    *use = (Use){user, arg, s->uses[id]};
    s->uses[id] = use;
}

static void find_uses(Shortener *s) {
    s->value_count = s->function->value_count;
    s->block_count = s->function->blocks.count;
    s->uses = NEW_ARRAY(s->machine->scratch, Use *, s->value_count);
    FOR_EACH (Block *, block, s->function->blocks)
        FOR_EACH_VALUE (value, block)
            for (int i = 0; i < value->arg_count; i++)
                add_use(s, value, i);
}

/* Returns how many there are, or NONE when they are too many. */
static int gather_uses(const Shortener *s, const Value *value, Use *list) {
    int count = 0, seen = 0;
    for (const Use *use = s->uses[value->id]; use; use = use->next) {
        if (seen++ == MAX_USES)
            return NONE;
        if (use->user->block && use->user->args[use->arg] == value)
            list[count++] = *use;
    }
    return count;
}

static Block *block_of(Use use) {
    return use.user->op == OP_PHI ? use.user->block->preds.items[use.arg] : use.user->block;
}
static bool is_on_edge(Use use) { return use.user->op == OP_PHI && block_of(use)->succs.count > 1; }

static float frequency_of(Use use) {
    const Block *block = block_of(use);
    return block->frequency * (is_on_edge(use) ? ir_edge_chance(block, ir_succ_index(block, use.user->block)) : 1);
}

/* Also for the blocks put on edges since the function was analysed. */
static bool dominates(const Shortener *s, const Block *a, const Block *b) {
    return a == b || (a->id < s->block_count && ir_dominates(a, b->id < s->block_count ? b : b->dominator));
}

static bool is_offset(const Value *value) {
    return value->op == OP_ADD && ir_is_const(value->args[1]) && ir_is(value->args[2], 0) &&
           !ir_is_const(value->args[0]);
}

static bool is_cheap(const Value *value) {
    return is_offset(value) ||
           (value->op >= OP_AND && value->op <= OP_XOR && ir_is_const(value->args[1]) && !ir_is_const(value->args[0]));
}

/* Whether another block below the value's wants its operand too, and none wants the carry that it leaves. */
static bool operand_lives_on(const Shortener *s, const Value *value, bool *shares_carry) {
    Use list[MAX_USES];
    int count = gather_uses(s, value->args[0], list);
    bool lives_on = count == NONE || value->args[0]->block->loop != value->block->loop;
    for (int i = 0; i < count; i++) {
        const Value *user = list[i].user;
        lives_on |= block_of(list[i]) != value->block && dominates(s, value->block, block_of(list[i]));
        *shares_carry |=
            user->block == value->block && (user->op == OP_CARRY || user->op == OP_GE) && is_offset(value) &&
            ir_is(user->args[1], user->op == OP_GE ? 256 - value->args[1]->number : value->args[1]->number);
    }
    return lives_on;
}

/* The block that a copy for this use belongs in: its own, or that of an earlier use which dominates it. */
static int leading_use(const Shortener *s, const Use *list, int count, int at) {
    int lead = at;
    for (int i = 0; i < count; i++)
        if (!is_on_edge(list[i]) && dominates(s, block_of(list[i]), block_of(list[lead])) &&
            (block_of(list[i]) != block_of(list[lead]) || is_on_edge(list[lead]) || i < lead))
            lead = i;
    return lead;
}

static Value *copy_for(Shortener *s, const Value *value, Use use) {
    Block *block = block_of(use);
    if (is_on_edge(use)) {
        float frequency = frequency_of(use);
        Block *from = block;
        block = ir_split_edge(from, use.user->block);
        block->frequency = frequency;
        block->dominator = from;
    }
    Value *copy = ir_new_value(s->function, value->op, value->arg_count, value->origin), *before = block->first;
    for (int i = 0; i < value->arg_count; i++)
        copy->args[i] = value->args[i];
    copy->range = value->range;
    copy->carry_out = value->carry_out;
    while (before->op == OP_PHI)
        before = before->next;
    ir_insert(block, before, copy);
    add_use(s, copy, 0);
    return copy;
}

static void try_sinking(Shortener *s, Value *value) {
    Use list[MAX_USES];
    int count = gather_uses(s, value, list), leads[MAX_USES];
    float cost = 0;
    for (int i = 0; i < count; i++) {
        if (block_of(list[i]) == value->block && !is_on_edge(list[i]))
            return;
        leads[i] = leading_use(s, list, count, i);
        bool closes_loop = is_on_edge(list[i]) && list[i].user->block->id <= block_of(list[i])->id;
        if (leads[i] == i)
            cost += load_cost(weights_at(s->machine, frequency_of(list[i]))) * (closes_loop           ? 3.0F
                                                                                : is_on_edge(list[i]) ? 1.5F
                                                                                                      : 1.0F);
    }
    bool shares_carry = false, lives_on = count > 0 && operand_lives_on(s, value, &shares_carry);
    if (count <= 0 || shares_carry ||
        cost > load_cost(weights_at(s->machine, value->block->frequency)) * (lives_on ? 1.5F : 0.9F))
        return;
    Value *copies[MAX_USES];
    for (int i = 0; i < count; i++)
        copies[i] = leads[i] == i ? copy_for(s, value, list[i]) : NULL;
    for (int i = 0; i < count; i++)
        list[i].user->args[list[i].arg] = copies[leads[i]];
    ir_remove(value);
    s->has_changed = true;
}

static bool is_hardware(const Value *access) {
    return access->object->kind == OBJECT_PORT && access->object->address >= RAM_BYTES;
}

/* An index that crosses a page first reads from the page before, and below the APU that is the PPU. */
static void keep_index_in_page(Shortener *s, Value *access) {
    if (!is_hardware(access) || !ir_index(access) || access->number >= 0 || access->number <= -PAGE_BYTES)
        return;
    Builder builder = {s->function, access->block, access, access->origin};
    Value **index = &access->args[access->op == OP_STORE];
    *index = build_add(&builder, *index, build_const(&builder, access->number));
    access->number = 0;
    s->has_changed = true;
}

/* Whether the use of `a` could take the sum a + k instead. */
static bool can_rebase(Use use, const Value *sum) {
    const Value *user = use.user;
    if (ir_is_access(user))
        return sum->carry_out >= 0 && !is_hardware(user) && !ir_page(user) && use.arg == (user->op == OP_STORE);
    return is_offset(user) || (user->op == OP_EQ && ir_is_const(user->args[1])) ||
           (user->op == OP_SUB && use.arg == 1 && ir_is_const(user->args[0]) && ir_is(user->args[2], 1));
}

static void rebase(Shortener *s, Use use, Value *sum) {
    Value *user = use.user;
    int amount = sum->args[1]->number;
    user->args[use.arg] = sum;
    add_use(s, user, use.arg);
    if (ir_is_access(user)) {
        user->number -= amount - PAGE_BYTES * sum->carry_out;
        return;
    }
    Value **constant = &user->args[user->op != OP_SUB];
    *constant = ir_const(s->function->module, (*constant)->number + (user->op == OP_ADD ? -amount : amount));
    int number = (*constant)->number;
    user->carry_out = user->op != OP_ADD               ? -1
                      : sum->range.high + number < 256 ? 0
                      : sum->range.low + number >= 256 ? 1
                                                       : -1;
}

static void try_rebasing(Shortener *s, Value *sum) {
    Use list[MAX_USES];
    int count = sum->args[0]->block->loop == sum->block->loop ? gather_uses(s, sum->args[0], list) : 0, later = 0;
    for (int i = 0; i < count; i++) {
        const Block *block = block_of(list[i]);
        const Value *user = list[i].user;
        bool is_here = block == sum->block && user->op != OP_PHI;
        /* Scheduling puts the other uses in this block first. */
        if (is_here ? user->id <= sum->id || !is_offset(user) : block->id < sum->block->id)
            continue;
        if (!ir_dominates(sum->block, block))
            continue;
        if (!can_rebase(list[i], sum))
            return;
        list[later++] = list[i];
    }
    for (int i = 0; i < later; i++)
        rebase(s, list[i], sum);
}

static Value *find_difference(const Block *arm, const Value *a, const Value *b) {
    int budget = MAX_USES;
    for (Value *value = arm->first; value && arm->preds.count == 1 && budget--; value = value->next)
        if (value->op == OP_SUB && value->args[0] == a && value->args[1] == b && ir_is(value->args[2], 1))
            return value;
    return NULL;
}

/* When a >= b chooses between a - b and b - a, one subtraction does the test and gives both. */
static void try_sharing_difference(Shortener *s, Block *block) {
    const Value *test = block->last->op == OP_BRANCH ? block->last->args[0] : NULL;
    if (!test || test->op != OP_GE || !ir_is(test->args[2], 1))
        return;
    Value *forward = find_difference(block->succs.items[0], test->args[0], test->args[1]);
    Value *backward = find_difference(block->succs.items[1], test->args[1], test->args[0]);
    if (!forward || !backward)
        return;
    Value *shared = ir_new_value(s->function, OP_SUB, 3, forward->origin);
    for (int i = 0; i < 3; i++)
        shared->args[i] = test->args[i];
    ir_insert(block, block->last, shared);
    ir_replace(forward, shared);
    backward->args[0] = ir_const(s->function->module, 0);
    backward->args[1] = shared;
    backward->carry_out = -1;
    s->has_changed = true;
}

void shorten_lives(Machine *machine, Function *function) {
    Shortener s = {.machine = machine, .function = function};
    find_uses(&s);
    for (int id = function->blocks.count - 1; id >= 0; id--)
        FOR_EACH_VALUE_BACKWARD (value, function->blocks.items[id])
            if (value->id < s.value_count && is_cheap(value))
                try_sinking(&s, value);
    FOR_EACH (Block *, block, function->blocks) {
        try_sharing_difference(&s, block);
        FOR_EACH_VALUE (value, block)
            if (ir_is_access(value))
                keep_index_in_page(&s, value);
    }
    if (s.has_changed) {
        ir_analyze(function, machine->scratch);
        find_uses(&s);
    }
    FOR_EACH (Block *, block, function->blocks)
        FOR_EACH_VALUE (value, block)
            if (is_offset(value))
                try_rebasing(&s, value);
}
