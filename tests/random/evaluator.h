/* What the evaluator's parts share. */
#pragma once
#include <setjmp.h>
#include <string.h>

#include "evaluate.h"
#include "support/dice.h"

typedef struct Scene Scene;

typedef struct {
    Arena *arena;
    const Program *program;
    Trace trace;
    uint8_t **storage; /* by variable id; a reference points into another variable's */
    Scene *scene;
    Picture picture;      /* as the program has left it, but for sprites */
    const Picture *shown; /* at the last wait */
    int queued;           /* bytes in the tile queue, at most */
    Dice input;
    int waits;
    jmp_buf finish;
} Evaluator;

static inline bool is_named(const char *name, const char *other) { return !strcmp(name, other); }
static inline void set_bits(uint8_t *byte, int mask, int bits) { *byte = (*byte & ~mask) | (bits & mask); }

_Noreturn void give_up(Evaluator *e, Span span, const char *reason);
/* Ends the trace where the model ends, or gives up if that leaves too little of it. */
_Noreturn void cut_short(Evaluator *e, Span span, const char *reason);
/* Counts a step, and gives up on a program that seems not to end. */
void take_step(Evaluator *e, Span span);
/* Byte `offset` of a variable or port. */
uint8_t read_byte(Evaluator *e, const Variable *variable, int offset, Span span);
void write_byte(Evaluator *e, const Variable *variable, int offset, uint8_t value, Span span);
void run_routine(Evaluator *e, const Routine *routine);

/* evaluate_assembly.c */
void run_assembly(Evaluator *e, const Stmt *stmt);

/* evaluate_sprites.c */
/* NULL if the program needs too many slots. */
Scene *new_scene(Arena *arena, const Program *program);
int created_handle(const Scene *scene, int site, int index);
/* False when more sprites were drawn for this frame than fit. */
bool draw_scene(Scene *scene, Picture *picture);
void tick_animations(Scene *scene);
/* Each argument points to its value, or to its place. */
int run_builtin(Evaluator *e, const Expr *call, uint8_t **arguments);

/* evaluate_background.c */
int run_background_builtin(Evaluator *e, const Expr *call, uint8_t **arguments);
