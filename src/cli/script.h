/* What to play and what to expect: a play test, or a recording of the pads. docs/testing.md gives the language. */
#pragma once
#include "base/diag.h"
#include "console/console.h"

enum { MAX_SCRIPT_FRAMES = 1000000 };

typedef enum { OPERAND_NUMBER, OPERAND_TEXT, OPERAND_NAME, OPERAND_FIELD, OPERAND_ELEMENT } OperandKind;

typedef struct Operand {
    OperandKind kind;
    Span span;
    int number;
    const char *text;                    /* also a name, or a field's */
    const struct Operand *whole, *index; /* whole.text, or whole[index] */
} Operand;

typedef enum {
    RELATION_EQUAL,
    RELATION_NOT_EQUAL,
    RELATION_LESS,
    RELATION_LESS_EQUAL,
    RELATION_GREATER,
    RELATION_GREATER_EQUAL,
    RELATION_COUNT,
} Relation;
extern const char *const relation_names[RELATION_COUNT];

typedef struct {
    const Operand *left, *right;
    Relation relation;
} Condition;

typedef enum {
    STEP_HOLD,       /* pads, for frames */
    STEP_HOLD_UNTIL, /* pads, until condition, for at most frames */
    STEP_EXPECT,     /* condition */
    STEP_SCREENSHOT, /* path */
    STEP_FORBID_SLOW_FRAMES,
    STEP_ALLOW_SLOW_FRAMES,
} StepKind;

typedef struct {
    StepKind kind;
    Span span;
    uint8_t pads[2];
    int frames;
    Condition condition;
    const char *path;
} Step;

typedef struct {
    VEC(Step) steps;     /* `repeat` is unrolled */
    const char *program; /* the path that a test names, or NULL */
    bool has_region;
    Region region;
    bool counts_from_power_on; /* as FCEUX does; otherwise from Console's frame 0 */
} Script;

/* Each is NULL after any error. */
Script *parse_play_test(Arena *arena, Diagnostics *diag, const Source *source);
Script *parse_fm2(Arena *arena, Diagnostics *diag, const Source *source);
/* Lines of `COUNT PAD1 [PAD2]`, the pads in hexadecimal. */
Script *parse_pads(Arena *arena, Diagnostics *diag, const Source *source);
