/* Lowers whatever the runtime's entry points can reach, from a queue of functions. */
#include "lower/lower.h"

#include "front/front.h"
#include "ir/analysis.h"
#include "lower/codes.h"
#include "lower/lowering.h"

VariableFacts *variable_facts(Lowering *lower, const Variable *variable) {
    while (lower->variable_facts.count <= variable->id)
        PUSH(lower->arena, lower->variable_facts, NULL);
    VariableFacts **facts = &lower->variable_facts.items[variable->id];
    return *facts ? *facts : (*facts = NEW(lower->arena, VariableFacts));
}

RoutineFacts *routine_facts(Lowering *lower, const Routine *routine) {
    while (lower->routine_facts.count <= routine->id)
        PUSH(lower->arena, lower->routine_facts, NULL);
    RoutineFacts **facts = &lower->routine_facts.items[routine->id];
    return *facts ? *facts : (*facts = NEW(lower->arena, RoutineFacts));
}

void runtime_fault(Lowering *lower, Span span, const char *name) {
    diag_error(lower->diag, span, E_RUNTIME_FAULT, "the compiler and its runtime disagree about '%s'", name);
    diag_fix(lower->diag, "this is a fault in nespc; please report it, with the program");
}

const Origin *set_origin(Lowering *lower, Span span) {
    const Origin *old = lower->builder.origin;
    Origin *origin = NEW(lower->arena, Origin);
    *origin = (Origin){span, lower->activation->routine->name, lower->activation->inlined_at};
    lower->builder.origin = origin;
    return old;
}

static void start_function(Lowering *lower, Function *function) {
    lower->builder = (Builder){.function = function, .block = function->blocks.items[0]};
    lower->variables = variables_new(&lower->scratch, function);
    lower->slot_count = 0;
}

static void finish_function(Lowering *lower) {
    ir_analyze(lower->builder.function, &lower->scratch);
    arena_reset(&lower->scratch);
}

static void lower_initialiser(Lowering *lower) {
    start_function(lower, lower->initialiser);
    Activation activation = {.routine = find_runtime_routine(lower->program, "initialise_globals")};
    lower->activation = &activation;
    set_origin(lower, activation.routine->span);
    initialise_globals(lower);
    if (lower->options.foreign)
        initialise_foreign(lower);
    build_return(&lower->builder, NULL);
    lower->activation = NULL;
    finish_function(lower);
}

static void drain_queue(Lowering *lower) {
    FOR_EACH (Instance *, instance, lower->queue) {
        if (lower->diag->error_count > lower->old_error_count)
            break;
        start_function(lower, instance->function);
        if (instance->references)
            lower_instance(lower, instance);
        else
            lower_callback(lower, instance->routine);
        finish_function(lower);
    }
    lower->queue.count = 0;
}

static void lower_all(Lowering *lower) {
    Program *program = lower->program;
    FOR_EACH (Variable *, variable, program->variables)
        if (variable->storage == STORAGE_GLOBAL && variable->is_assigned && !is_runtime_variable(variable))
            variable_memory(lower, variable, false);
    pool_constants(lower);
    if (lower->options.foreign)
        start_foreign(lower);
    lower->module->reset = runtime_function(lower, "Reset", false);
    lower->module->nmi = runtime_function(lower, "Nmi", true);
    drain_queue(lower);
    if (lower->postponed.count) {
        provide_trap_screen(lower);
        FOR_EACH (Instance *, instance, lower->postponed)
            PUSH(lower->arena, lower->queue, instance);
        drain_queue(lower);
    }
    if (lower->initialiser)
        lower_initialiser(lower);
    if (lower->diag->error_count > lower->old_error_count)
        return;
    if (lower->options.foreign)
        check_foreign_recursion(lower);
    find_sharing(lower->module, &lower->scratch);
}

Lowered *lower_program(Arena *arena, Diagnostics *diag, Program *program, const LowerOptions *options) {
    Lowering *lower = NEW(arena, Lowering);
    Module *module = ir_new_module(arena);
    *lower = (Lowering){.arena = arena,
                        .diag = diag,
                        .program = program,
                        .options = *options,
                        .module = module,
                        .supply = {arena, diag, program, &lower->options, module, NULL, lower},
                        .result = NEW(arena, Lowered),
                        .old_error_count = diag->error_count,
                        .effect_bits = program->variables.count};
    *lower->result = (Lowered){.module = module, .lowering = lower};
    if (!supply_start(&lower->supply))
        return NULL;
    lower_all(lower);
    arena_free(&lower->scratch);
    lower->result->sprite_slots = supply_sprite_slots(&lower->supply);
    return diag->error_count > lower->old_error_count ? NULL : lower->result;
}
