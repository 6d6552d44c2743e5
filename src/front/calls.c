/* Calls of routines, with the attributes that the runtime gives its builtins. */
#include <string.h>

#include "front/checker.h"

const Attribute *find_attribute(const Attributes *attributes, const char *name) {
    for (int i = 0; i < attributes->count; i++)
        if (strcmp(attributes->items[i].name, name) == 0)
            return &attributes->items[i];
    return NULL;
}

/* An attribute's argument, which is written like 31, $1F or E3042. */
static int attribute_number(const Attribute *attribute, int index, int otherwise) {
    if (!attribute || index >= attribute->arguments.count)
        return otherwise;
    const char *text = attribute->arguments.items[index];
    return (int)strtol(text + (*text == '$' || *text == 'E'), NULL, *text == '$' ? 16 : 10);
}

void note_callee(Checker *c, Routine *routine, Span span) {
    if (in_runtime(span) || !c->at.notes)
        return;
    if (!routine->is_runtime)
        PUSH(c->arena, c->at.notes->callees, (Callee){routine, span});
    else if (!find_attribute(&routine->attributes, "vblank"))
        note_main_thread_use(c, span, routine->name);
    routine->is_used = true;
}

void note_main_thread_use(Checker *c, Span span, const char *builtin) {
    if (!in_runtime(span) && c->at.notes)
        PUSH(c->arena, c->at.notes->main_thread_uses, (MainThreadUse){span, builtin});
}

Expr *failed_call(Checker *c, const Call *call) {
    Expr *expr = new_expr(c, EXPR_CALL, call->span, c->types.poison, NULL, NULL);
    FOR_EACH (Node *, node, call->arguments) {
        /* Only a name that means something is checked: it may be a callback's or an asset's. */
        const Symbol *symbol = node->kind == NODE_NAME ? lookup_node(c, node) : NULL;
        if (node->kind == NODE_REAL || (node->kind == NODE_NAME && (!symbol || symbol->kind != SYMBOL_VARIABLE)))
            continue;
        Expr *argument = check_operand(c, node, NULL);
        PUSH(c->arena, expr->arguments, argument);
    }
    return expr;
}

/* ---- Arguments ---- */

/* NES Pascal 0.5.13 checks only plain literals and constants, so a sum of `$` literals must still build. */
static void check_limit(Checker *c, const Call *call, const Variable *parameter, const Expr *value, bool is_plain) {
    const Attribute *limit = find_attribute(&parameter->attributes, "limit");
    int low = attribute_number(limit, 0, 0), high = attribute_number(limit, 1, 0);
    if (!limit || value->kind != EXPR_CONSTANT || is_poison(value) || (value->value >= low && value->value <= high))
        return;
    int code = attribute_number(limit, 2, E_RANGE);
    const char *message = say(c, "%s of '%s' is %d, outside %d..%d", parameter->name, quote(c->arena, call->span),
                              value->value, low, high);
    const char *fix = say(c, "use a value from %d to %d", low, high);
    if (is_plain)
        reject(c, code == E_TILE_RANGE || code == E_ATTRIBUTE_RANGE ? call->span : value->span, code, message, fix);
    else
        warn(c, value->span, W_IGNORED_ARGUMENT, message, fix);
}

static int mismatch_code(const Checker *c, const Call *call, const Variable *parameter) {
    bool is_builtin = in_runtime(parameter->span) && !in_runtime(call->span);
    int usual = is_builtin && parameter->type == c->types.frame       ? E_FRAME
                : is_builtin && parameter->type == c->types.animation ? E_ANIMATION
                                                                      : E_MISMATCH;
    return attribute_number(find_attribute(&parameter->attributes, "mismatch"), 0, usual);
}

static Expr *check_variable_argument(Checker *c, Node *node, const Variable *parameter, int code) {
    Expr *place = check_target(c, node, code);
    if (is_poison(place) || parameter->type->kind == TYPE_POISON || same_type(place->type, parameter->type))
        return place;
    reject(c, place->span, code,
           say(c, "the 'var' parameter %s is %s, but this is %s", parameter->name, describe(c, parameter->type),
               describe(c, place->type)),
           "pass a variable of exactly that type");
    return place;
}

/* A `table_of(Element)` parameter gets a constant array's place in Program.tables. */
static Expr *table_number(Checker *c, Expr *value, const char *element) {
    const Symbol *wanted = find_symbol(c->runtime, intern_string(&c->names, element));
    if (value->type->kind != TYPE_ARRAY || value->type->element != wanted->type || value->type->low < 0)
        return reject_type(c, value, say(c, "an array of %s", element), E_MISMATCH,
                           say(c, "declare a constant like 'array[0..15] of %s'", element));
    if (value->kind != EXPR_VARIABLE || value->variable->storage != STORAGE_CONSTANT)
        return reject(c, value->span, E_NOT_CONSTANT, "this table must be a constant of its own",
                      "declare it under 'const', and pass its name");
    VariableList *tables = &c->program->tables;
    FOR_EACH (const Variable *, table, *tables)
        if (table == value->variable)
            return new_constant(c, value->span, c->types.byte, table_at);
    if (tables->count == UINT8_MAX)
        return reject(c, value->span, E_LIMIT, "the program passes more than 255 tables to builtins", "merge some");
    PUSH(c->arena, *tables, value->variable);
    return new_constant(c, value->span, c->types.byte, tables->count - 1);
}

static Expr *check_argument(Checker *c, const Call *call, Node *node, const Variable *parameter) {
    const Type *type = parameter->type;
    int code = mismatch_code(c, call, parameter);
    if (parameter->storage == STORAGE_REFERENCE && !parameter->is_read_only)
        return check_variable_argument(c, node, parameter, code);
    Expr *value = check_operand(c, node, type);
    const Attribute *table = find_attribute(&parameter->attributes, "table_of");
    if (table && !is_poison(value))
        return table_number(c, value, table->arguments.items[0]);
    bool is_plain = is_exact(c, value) || node->kind == NODE_HEX || node->kind == NODE_NAME || node->kind == NODE_DOT;
    value = coerce(c, value, type, code);
    check_limit(c, call, parameter, value, is_plain);
    if (in_runtime(parameter->span))
        warn_of_unmapped(c, value);
    return value;
}

/* ---- Calls ---- */

static const char *count_arguments(Checker *c, int count) {
    return count == 0 ? "no arguments" : say(c, "%d argument%s", count, count == 1 ? "" : "s");
}

static const char *spell_call(Checker *c, const Call *call, const Routine *routine) {
    Text text = {0};
    text_format(c->arena, &text, "call it as %s", quote(c->arena, call->span));
    FOR_EACH (const Variable *, parameter, routine->parameters)
        if (parameter_at < 20)
            text_format(c->arena, &text, "%s%.40s: %.40s%s", parameter_at ? "; " : "(", parameter->name,
                        parameter->type->name, parameter_at == routine->parameters.count - 1 ? ")" : "");
    return text.items;
}

static Expr *reject_arity(Checker *c, const Call *call, int code, const char *wanted, const char *fix) {
    reject(c, call->span, code,
           say(c, "'%s' takes %s, but has %d here", quote(c->arena, call->span), wanted, call->arguments.count), fix);
    return failed_call(c, call);
}

static Expr *reject_as_value(Checker *c, const Call *call, int code) {
    reject(c, call->span, code, say(c, "'%s' gives no value", quote(c->arena, call->span)),
           "call it as a statement of its own");
    return failed_call(c, call);
}

static Expr *call_routine(Checker *c, const Call *call, Routine *routine, bool is_bare) {
    if (!routine->result && !call->is_statement)
        return reject_as_value(c, call,
                               routine->is_runtime ? E_BUILTIN_AS_VALUE
                               : is_bare           ? E_UNKNOWN_VALUE
                                                   : E_PROCEDURE_AS_VALUE);
    note_callee(c, routine, call->span);
    bool is_builtin = routine->is_runtime && !in_runtime(call->span);
    if (is_builtin)
        check_builtin_placement(c, call);
    if (call->arguments.count != routine->parameters.count) {
        int code = is_builtin ? attribute_number(find_attribute(&routine->attributes, "arity"), 0, E_BUILTIN_ARITY)
                   : routine->result ? E_FUNCTION_ARITY
                                     : E_PROCEDURE_ARITY;
        return reject_arity(c, call, code, count_arguments(c, routine->parameters.count), spell_call(c, call, routine));
    }
    Expr *expr = new_expr(c, EXPR_CALL, call->span, routine->result ? routine->result->type : NULL, NULL, NULL);
    expr->routine = routine;
    FOR_EACH (const Variable *, parameter, routine->parameters) {
        Expr *argument = check_argument(c, call, call->arguments.items[parameter_at], parameter);
        Variable *root = parameter->storage == STORAGE_REFERENCE ? root_variable(argument) : NULL;
        if (root)
            root->is_referenced = true;
        PUSH(c->arena, expr->arguments, argument);
    }
    if (!in_runtime(call->span))
        PUSH(c->arena, routine->calls, expr);
    if (is_builtin)
        check_builtin_arguments(c, expr);
    return expr;
}

static Expr *call_standard(Checker *c, const Call *call, const Standard *standard) {
    if (!standard->is_function && !call->is_statement)
        return reject_as_value(c, call, E_BUILTIN_AS_VALUE);
    int count = call->arguments.count;
    if (count >= standard->least && count <= standard->most)
        return standard->check(c, call);
    const char *wanted = standard->least == standard->most
                             ? count_arguments(c, standard->most)
                             : say(c, "from %d to %d arguments", standard->least, standard->most);
    return reject_arity(c, call, standard->arity_code ? standard->arity_code : E_BUILTIN_ARITY, wanted,
                        say(c, "give it %s", wanted));
}

static Expr *reject_callee(Checker *c, const Call *call, Node *callee, const Symbol *symbol) {
    enum { CALLABLE = 1 << SYMBOL_ROUTINE | 1 << SYMBOL_STANDARD };
    int code = call->is_statement ? E_UNKNOWN_PROCEDURE : E_UNKNOWN_FUNCTION;
    bool has_unknown_root = callee->kind == NODE_DOT && !is_name(c, callee) && callee->left->kind == NODE_NAME &&
                            !lookup_node(c, callee->left);
    if (has_unknown_root) {
        callee->name->is_doubted = true;
        reject_unknown_qualifier(c, callee, call->is_statement ? E_UNKNOWN_BUILTIN : E_UNKNOWN_VALUE);
    } else if (symbol || !is_name(c, callee)) {
        if (symbol ? symbol->kind != SYMBOL_BROKEN : !is_poison(check_operand(c, callee, NULL)))
            reject(c, call->span, code, say(c, "'%s' is not a routine", quote(c->arena, call->span)),
                   call->is_statement ? "assign to it with ':=', or call a procedure" : "index an array with '[...]'");
    } else if (qualifier_of(c, callee) == c->builtins) {
        reject_unknown(c, callee, call->is_statement ? E_UNKNOWN_BUILTIN : E_UNKNOWN_VALUE, "builtin", CALLABLE);
    } else {
        reject_unknown(c, callee, code, call->is_statement ? "procedure" : "function",
                       CALLABLE | (call->is_statement ? 0 : 1 << SYMBOL_TYPE));
    }
    return failed_call(c, call);
}

Expr *check_call(Checker *c, Node *node, bool is_statement) {
    Node *callee = node->kind == NODE_CALL ? node->left : node;
    Call call = {node_extent(callee), callee->name, node->list, is_statement};
    const Symbol *symbol = lookup_node(c, callee);
    if (symbol && symbol->kind == SYMBOL_ROUTINE)
        return call_routine(c, &call, symbol->routine, callee == node);
    if (symbol && symbol->kind == SYMBOL_STANDARD)
        return call_standard(c, &call, symbol->standard);
    /* A variable called `Word` or `Sprite` does not stand in the way of a cast. */
    const Symbol *type = symbol && symbol->kind == SYMBOL_TYPE ? symbol : lookup_type(c, callee);
    if (!type || type->kind != SYMBOL_TYPE || is_statement)
        return reject_callee(c, &call, callee, symbol);
    if (call.arguments.count != 1)
        return reject_arity(c, &call, E_CAST, "1 argument", "a cast converts one value");
    return check_cast(c, &call, type->type);
}
