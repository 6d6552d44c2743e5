/* What crosses between Pascal and linked code, and the stubs that carry it. */
#include "link/codes.h"
#include "link/parts.h"

/* A stub copies with one index register. */
enum { MAX_REFERENCE_BYTES = 256, POINTER_BYTES = 2 };

static bool holds_string(const Type *type) {
    FOR_EACH (Field, field, type->fields)
        if (holds_string(field.type))
            return true;
    return type->kind == TYPE_STRING || (type->kind == TYPE_ARRAY && holds_string(type->element));
}

static bool is_reference(const Variable *variable) { return variable->storage == STORAGE_REFERENCE; }

static void check_type(Diagnostics *diag, const Variable *variable, bool is_parameter) {
    const Type *type = variable->type;
    bool is_whole = type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
    if (holds_string(type)) {
        diag_error(diag, variable->span, E_LINK_TYPE, "'%s' holds a string, which linked code cannot use",
                   variable->name);
        diag_fix(diag, "use an array of byte");
    } else if (is_parameter && is_whole && !is_reference(variable)) {
        diag_error(diag, variable->span, E_LINK_TYPE, "C cannot pass '%s', an array or record, by value",
                   variable->name);
        diag_fix(diag, "make it a `const` or `var` parameter");
    } else if (is_parameter && type->size > MAX_REFERENCE_BYTES) {
        diag_error(diag, variable->span, E_LINK_TYPE, "'%s' is %d bytes, and linked code can be passed at most %d",
                   variable->name, type->size, MAX_REFERENCE_BYTES);
        diag_fix(diag, "share it as a `public` variable instead");
    }
}

static ForeignRoutine *describe_routine(Arena *arena, Diagnostics *diag, Routine *routine, int *bytes) {
    ForeignRoutine *linked = NEW(arena, ForeignRoutine);
    *linked = (ForeignRoutine){.routine = routine, .result_offset = *bytes};
    if (routine->result) {
        check_type(diag, routine->result, false);
        *bytes += routine->result->type->size;
    }
    FOR_EACH (Variable *, parameter, routine->parameters) {
        check_type(diag, parameter, true);
        PUSH(arena, linked->offsets, *bytes);
        *bytes += parameter->type->size + (is_reference(parameter) && !routine->is_external ? POINTER_BYTES : 0);
    }
    return linked;
}

bool describe_foreign(Arena *arena, Diagnostics *diag, const Program *program, Foreign *foreign, int *argument_bytes) {
    int old_error_count = diag->error_count;
    FOR_EACH (Variable *, variable, program->variables) {
        if (variable->is_public) {
            check_type(diag, variable, false);
            PUSH(arena, foreign->variables, variable);
        }
    }
    FOR_EACH (Routine *, routine, program->routines)
        if (!routine->is_runtime && (routine->is_public || routine->is_external))
            PUSH(arena, foreign->routines, describe_routine(arena, diag, routine, argument_bytes));
    return diag->error_count == old_error_count;
}

static int passed_bytes(const Variable *variable) {
    return is_reference(variable) ? POINTER_BYTES : variable->type->size;
}

static void write_load(Arena *arena, Text *text, const Variable *variable, int offset) {
    const Type *type = variable->type;
    const char *kind = is_reference(variable) ? "address"
                       : type->size == 2      ? "word"
                       : type->is_signed      ? "shortint"
                                              : "byte";
    text_format(arena, text, "load_%s %d\n", kind, offset);
}

static void write_external(Arena *arena, Text *text, const ForeignRoutine *linked) {
    const Routine *routine = linked->routine;
    text_format(arena, text, "begin_stub nespc_calls_%d\n", routine->id);
    FOR_EACH (Variable *, parameter, routine->parameters) {
        write_load(arena, text, parameter, linked->offsets.items[parameter_at]);
        if (parameter != LAST(routine->parameters))
            text_format(arena, text, "push %d\n", passed_bytes(parameter));
    }
    text_format(arena, text, "call_external _%s\n", c_name(arena, routine->name));
    if (routine->result)
        text_format(arena, text, "save %d, %d\n", linked->result_offset, routine->result->type->size);
}

static void write_public(Arena *arena, Text *text, const ForeignRoutine *linked, int address) {
    const Routine *routine = linked->routine;
    text_format(arena, text, "begin_stub _%s\n", c_name(arena, routine->name));
    for (int i = routine->parameters.count - 1; i >= 0; i--) {
        const Variable *parameter = routine->parameters.items[i];
        if (parameter != LAST(routine->parameters))
            text_format(arena, text, "pop %d\n", passed_bytes(parameter));
        text_format(arena, text, "%s %d, %d\n", is_reference(parameter) ? "copy_in" : "save", linked->offsets.items[i],
                    parameter->type->size);
    }
    text_format(arena, text, "call_pascal %d\n", address);
    FOR_EACH (Variable *, parameter, routine->parameters)
        if (is_reference(parameter) && !parameter->is_read_only)
            text_format(arena, text, "copy_out %d, %d\n", linked->offsets.items[parameter_at], parameter->type->size);
    if (routine->result)
        write_load(arena, text, routine->result, linked->result_offset);
}

/* Any address will do for a function that nothing can call. */
static int function_address(const Image *image, const Function *function) {
    for (int i = 0; image && function && i < image->symbols.count; i++) {
        const Symbol *symbol = image->symbols.items[i];
        if (symbol->kind == SYMBOL_ROUTINE && symbol->function == function && symbol->address != NO_ADDRESS)
            return symbol->address;
    }
    return PRG_START;
}

void write_stubs(Arena *arena, Text *text, const Foreign *foreign, int argument_bytes, const Image *image) {
    text_format(arena, text, "reserve_arguments %d\n", argument_bytes);
    FOR_EACH (Variable *, variable, foreign->variables)
        text_format(arena, text, "public_variable _%s, %d\n", c_name(arena, variable->name),
                    image ? object_address(image, foreign->variable_objects[variable_at]) : 0);
    FOR_EACH (ForeignRoutine *, linked, foreign->routines) {
        if (linked->routine->is_external)
            write_external(arena, text, linked);
        else
            write_public(arena, text, linked, function_address(image, linked->function));
        text_format(arena, text, "end_stub\n");
    }
}
