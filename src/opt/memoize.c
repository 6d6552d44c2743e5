/* Replaces a hot function of one byte with tables of what it returns and stores, found by running it on every argument.
 * This reaches the loops and branches that tabulate.c cannot, such as division by repeated subtraction. */
#include "opt/cost.h"
#include "opt/edit.h"

enum { MAX_OUTPUTS = 4, MAX_STEPS = 600, MAX_VALUES = 300, UNSET = -1 };
#define LOOKUP_CYCLES 8.0F

typedef struct {
    const Value *source; /* a store or a return */
    int number;          /* in this run, or UNSET */
    uint8_t results[256];
} Output;

typedef struct {
    const Function *function;
    Output outputs[MAX_OUTPUTS];
    int output_count;
    uint8_t numbers[CONSTANT_COUNT + MAX_VALUES], staged[CONSTANT_COUNT + MAX_VALUES];
    float cycles;
} Run;

static Output *find_output(Run *run, const Value *value) {
    for (int i = 0; i < run->output_count; i++) {
        const Value *source = run->outputs[i].source;
        if (source->object == value->object && source->number == value->number)
            return &run->outputs[i];
    }
    return NULL;
}

static bool is_closed(Run *run, const Value *value) {
    if (value->op == OP_LOAD && value->object->kind == OBJECT_ROM)
        return value->object->data && !ir_page(value);
    if (ir_is_access(value) && (value->object->sharing || ir_index(value)))
        return false;
    bool is_output = value->op == OP_STORE || (value->op == OP_RETURN && value->arg_count);
    if (is_output && !find_output(run, value)) {
        if (run->output_count == MAX_OUTPUTS)
            return false;
        run->outputs[run->output_count++].source = value;
    }
    return !ir_is_address(value->op) && (value->op <= OP_STORE || value->op >= OP_JUMP);
}

static int argument(const Run *run, const Value *value, int index) {
    return index < value->arg_count ? run->numbers[value->args[index]->id] : 0;
}

/* UNSET when the result depends on more than the argument. */
static int load(Run *run, const Value *value) {
    int at = value->number + argument(run, value, 0);
    if (value->object->kind == OBJECT_ROM)
        return at >= 0 && at < value->object->size ? value->object->data[at] : UNSET;
    const Output *output = find_output(run, value);
    return output ? output->number : UNSET;
}

static bool execute(Run *run, const Value *value) {
    int number = run->numbers[value->id], first = argument(run, value, 0);
    if (ir_is_pure(value->op))
        number = ir_evaluate(value->op, first, argument(run, value, 1), argument(run, value, 2));
    else if (value->op == OP_LOAD)
        number = load(run, value);
    else if (value->op == OP_STORE || (value->op == OP_RETURN && value->arg_count))
        find_output(run, value)->number = first;
    run->numbers[value->id] = number;
    run->cycles += value_cost(value).cycles;
    return number != UNSET;
}

static const Block *take_edge(Run *run, const Block *block) {
    const Value *ending = block->last;
    int tested = argument(run, ending, 0);
    const Block *next =
        block->succs.items[ending->op == OP_SWITCH ? ending->cases[tested] : ending->op == OP_BRANCH && !tested];
    FOR_EACH_PHI (phi, next)
        run->staged[phi->id] = argument(run, phi, ir_pred_index(next, block));
    FOR_EACH_PHI (phi, next)
        run->numbers[phi->id] = run->staged[phi->id];
    return next;
}

static bool run_once(Run *run, const Value *param, int x) {
    for (int i = 0; i < run->output_count; i++)
        run->outputs[i].number = UNSET;
    run->numbers[param->id] = x;
    int steps = 0;
    const Block *block = run->function->blocks.items[0];
    for (;; block = take_edge(run, block)) {
        for (const Value *value = first_non_phi(block); value; value = value->next)
            if (steps++ == MAX_STEPS || !execute(run, value))
                return false;
        if (!block->succs.count)
            break;
    }
    for (int i = 0; i < run->output_count; i++) {
        if (run->outputs[i].number == UNSET)
            return false;
        run->outputs[i].results[x] = run->outputs[i].number;
    }
    return block->last->op == OP_RETURN;
}

static void rewrite(Function *function, Value *param, const Run *run) {
    Module *module = function->module;
    Block *entry = function->blocks.items[0];
    Builder builder = {function, entry, NULL, entry->last->origin};
    FOR_EACH_VALUE (value, entry)
        if (value != param)
            ir_remove(value);
    entry->succs.count = 0;
    Value *result = NULL;
    Range domain = param->range;
    for (const Output *output = run->outputs; output < run->outputs + run->output_count; output++) {
        const Value *source = output->source;
        const char *name =
            arena_format(module->arena, "%s.%s", function->name, source->object ? source->object->name : "results");
        Object *table = ir_new_object(module, name, OBJECT_ROM, domain.high - domain.low + 1);
        table->data = arena_copy(module->arena, output->results + domain.low, (size_t)table->size);
        Value *value = build_load(&builder, (Address){table, -domain.low, param, NULL});
        if (source->object)
            build_store(&builder, (Address){source->object, source->number, NULL, NULL}, value);
        else
            result = value;
    }
    build_return(&builder, result);
}

bool memoize(Optimizer *opt, Function *function) {
    Value *param = function->blocks.items[0]->first;
    if (function->param_count != 1 || param->op != OP_PARAM || function->blocks.count == 1 ||
        function->frequency < COLD_FREQUENCY || function->value_count > CONSTANT_COUNT + MAX_VALUES)
        return false;
    Run *run = NEW(&opt->scratch, Run);
    run->function = function;
    FOR_EACH (Block *, block, function->blocks)
        for (const Value *value = block->first; value; value = value->next)
            if (!is_closed(run, value))
                return false;
    for (int i = 0; i < CONSTANT_COUNT; i++)
        run->numbers[i] = i;
    for (int x = param->range.low; x <= param->range.high; x++)
        if (range_allows(param->range, x) && !run_once(run, param, x))
            return false;
    int size = param->range.high - param->range.low + 1;
    float saved = run->cycles / (float)size - LOOKUP_CYCLES * (float)run->output_count;
    if (saved <= 0 || !buy(opt, function->frequency * saved, size * run->output_count, LOWEST_RATE))
        return false;
    rewrite(function, param, run);
    return true;
}
