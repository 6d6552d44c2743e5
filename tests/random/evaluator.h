/* What the evaluator's parts share. */
#pragma once
#include <setjmp.h>

#include "evaluate.h"
#include "support/dice.h"

typedef struct Scene Scene;

typedef struct {
    Arena *arena;
    const Program *program;
    Trace trace;
    uint8_t **storage; /* by variable id; a reference points into another variable's */
    Scene *scene;
    Dice input;
    int waits;
    jmp_buf finish;
} Evaluator;

_Noreturn void give_up(Evaluator *e, Span span, const char *reason);
/* Counts a step, and gives up on a program that seems not to end. */
void take_step(Evaluator *e, Span span);
/* Byte `offset` of a variable or port. */
uint8_t read_byte(Evaluator *e, const Variable *variable, int offset, Span span);
void write_byte(Evaluator *e, const Variable *variable, int offset, uint8_t value, Span span);
void run_routine(Evaluator *e, const Routine *routine);

/* evaluate_assembly.c */
void run_assembly(Evaluator *e, const Stmt *stmt);

/* evaluate_builtins.c */
/* NULL if the program names slots of its own, or needs too many. */
Scene *new_scene(Arena *arena, const Program *program);
int first_handle(const Scene *scene, int site);
/* All of OAM. */
const uint8_t *draw_scene(Arena *arena, const Scene *scene);
void tick_animations(Scene *scene);
/* Each argument points to its value, or to its place. */
int run_builtin(Evaluator *e, const Expr *call, uint8_t **arguments);
