/* The runtime's routines that have no body. Those not known here come from the providers. */
#include "lower/lowering.h"

#include <strings.h>

static bool is_named(const Routine *routine, const char *name) { return !strcasecmp(routine->name, name); }

static void call_if_present(Lowering *lower, Routine *routine) {
    if (routine)
        call_with_values(lower, &lower->builder, routine, NULL);
}

/* Its body is built last, when all the globals in use are known. */
static void call_initialiser(Lowering *lower, const Routine *routine) {
    if (!lower->initialiser) {
        lower->initialiser = ir_new_function(lower->module, routine->name);
        lower->initialiser->span = routine->span;
        lower->initialiser->is_runtime = lower->initialiser->is_cold = true;
    }
    build_call(&lower->builder, lower->initialiser, NULL);
}

Scalar lower_intrinsic(Lowering *lower, const Routine *routine, const Scalar *arguments) {
    const Program *program = lower->program;
    Scalar result = scalar_constant(lower, 0, routine->result ? routine->result->type->size : 1);
    if (is_named(routine, "in_vblank"))
        result.low = constant(lower, lower->builder.function->in_nmi);
    else if (is_named(routine, "sync"))
        build_value(&lower->builder, OP_SYNC, 0);
    else if (is_named(routine, "loop_bound"))
        bound_loop(lower, scalar_interval(arguments[0], false).high);
    else if (is_named(routine, "initialise_globals"))
        call_initialiser(lower, routine);
    else if (is_named(routine, "call_main"))
        call_if_present(lower, program->main);
    else if (is_named(routine, "call_update"))
        call_if_present(lower, program->update);
    else if (is_named(routine, "call_vblank"))
        call_if_present(lower, program->vblank);
    else if (!supply_intrinsic(&lower->supply, &lower->builder, routine, arguments, &result))
        runtime_fault(lower, routine->span, routine->name);
    return result;
}
