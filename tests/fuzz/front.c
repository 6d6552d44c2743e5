/* A libFuzzer target: any text gives either a well-formed tree, or errors that each have a fix. */
#include <ctype.h>
#include <string.h>

#include "front/front.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static void verify_type(const Type *type) {
    assert(type->kind != TYPE_POISON && type->size > 0);
    assert(type->kind != TYPE_INTEGER || type->high - type->low + 1 == 1 << 8 * type->size);
    assert(type->kind != TYPE_STRING || type->high > 0);
    if (type->element)
        verify_type(type->element);
}

static void verify_expr(const Expr *expr) {
    if (!expr)
        return;
    assert(expr->type || expr->kind == EXPR_CALL);
    if (expr->type)
        verify_type(expr->type);
    if (expr->kind == EXPR_CONSTANT)
        assert(expr->type && expr->value >= expr->type->low && expr->value <= expr->type->high && !expr->left);
    if (expr->kind >= EXPR_NEGATE && expr->kind <= EXPR_MAX) {
        bool is_shift = expr->kind == EXPR_SHIFT_LEFT || expr->kind == EXPR_SHIFT_RIGHT;
        assert(expr->left->type == expr->type && (!expr->right || is_shift || expr->right->type == expr->type));
    }
    if (expr->kind >= EXPR_EQUAL && expr->kind <= EXPR_GREATER_EQUAL)
        assert(expr->left->type->size == expr->right->type->size);
    if (expr->kind == EXPR_CALL)
        assert(expr->arguments.count == expr->routine->parameters.count);
    FOR_EACH (const Expr *, argument, expr->arguments)
        verify_expr(argument);
    verify_expr(expr->left);
    verify_expr(expr->right);
}

static void verify_block(const StmtList *block) {
    FOR_EACH (const Stmt *, statement, *block) {
        verify_expr(statement->target);
        verify_expr(statement->value);
        verify_expr(statement->limit);
        if (statement->target && statement->value)
            assert(statement->target->type->size == statement->value->type->size);
        verify_block(&statement->body);
        verify_block(&statement->otherwise);
        FOR_EACH (CaseArm, arm, statement->arms)
            verify_block(&arm.body);
    }
}

/* Keeps units and assets within the folder of the made-up source path. */
static bool may_leave_folder(const char *text, size_t size) {
    for (size_t i = 0; i + 1 < size; i++)
        if (text[i + 1] == '/' && strchr("'\" \t\r\n.", text[i]) && text[i + 2] != '/' && text[i + 2] != ' ')
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Diagnostics diag = {.arena = &arena};
    const char *text = arena_string(&arena, (const char *)data, size);
    if (!may_leave_folder(text, size)) {
        const Source *source = source_new(&arena, "tests/programs/fuzzed.nsp", text, (int)size);
        const Program *program = read_program(&arena, &diag, source, &(Settings){0});
        assert(!program == (diag.error_count > 0));
        FOR_EACH (Diagnostic, item, diag.list)
            assert(item.fix && (!item.span.source || item.span.offset + item.span.length <= item.span.source->size));
        if (program) {
            FOR_EACH (const Variable *, variable, program->variables)
                verify_type(variable->type);
            FOR_EACH (const Routine *, routine, program->routines)
                verify_block(&routine->body);
        }
    }
    arena_free(&arena);
    return 0;
}

typedef struct {
    size_t start, length;
} Word;

/* The first name or number that touches or follows `at`. */
static Word word_near(const uint8_t *data, size_t size, size_t at) {
    while (at < size && !isalnum(data[at]))
        at++;
    Word word = {at, 0};
    while (word.start > 0 && isalnum(data[word.start - 1]))
        word.start--;
    while (word.start + word.length < size && isalnum(data[word.start + word.length]))
        word.length++;
    return word;
}

/* Changed bytes seldom get past the parser, so most mutations put one of the program's words in place of another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    uint8_t copy[32];
    if (!size || rand_r(&seed) % 3 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    Word old = word_near(data, size, rand_r(&seed) % size), new = word_near(data, size, rand_r(&seed) % size);
    if (new.length > sizeof copy || size - old.length + new.length > max_size)
        return size;
    memcpy(copy, data + new.start, new.length);
    memmove(data + old.start + new.length, data + old.start + old.length, size - old.start - old.length);
    memcpy(data + old.start, copy, new.length);
    return size - old.length + new.length;
}
