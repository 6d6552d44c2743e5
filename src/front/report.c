/* The checker's errors and warnings. */
#include <string.h>

#include "front/checker.h"

const char *say(Checker *c, const char *format, ...) {
    if (c->diag->error_count > MAX_ERRORS)
        return "";
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(c->arena, format, arguments);
    va_end(arguments);
    return text;
}

Expr *poison(Checker *c, Span span) { return new_constant(c, span, c->types.poison, 0); }

Expr *reject(Checker *c, Span span, int code, const char *message, const char *fix) {
    if (c->diag->error_count <= MAX_ERRORS) {
        diag_error(c->diag, span, code, "%s", message);
        diag_fix(c->diag, "%s", fix);
    }
    return poison(c, span);
}

void warn(Checker *c, Span span, int code, const char *message, const char *fix) {
    if (in_runtime(span) || c->diag->list.count > MAX_ERRORS)
        return;
    diag_warning(c->diag, span, code, "%s", message);
    diag_fix(c->diag, "%s", fix);
}

const char *quote_node(Checker *c, const Node *node) { return quote(c->arena, node_extent(node)); }

const char *describe(Checker *c, const Type *type) {
    if (type->kind == TYPE_ENUM || type->kind == TYPE_RECORD)
        return say(c, "%s of type %s", type->kind == TYPE_ENUM ? "a value" : "a record", type->name);
    return say(c, "%s %s", strchr("aeiouAEIOU", type->name[0]) ? "an" : "a", type->name);
}

bool enter_level(Checker *c, Span span) {
    if (c->depth < MAX_OPERATORS + MAX_NESTING) {
        c->depth++;
        return true;
    }
    reject(c, span, E_LIMIT, "too many declarations depend on later ones here",
           "declare constants and types before those that use them");
    return false;
}
