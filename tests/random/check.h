/* Checks one program against the evaluator, in this process. */
#pragma once
#include "base/vec.h"

typedef enum {
    OUTCOME_AGREES,
    OUTCOME_UNDEFINED, /* the program has no meaning to check */
    OUTCOME_TOO_LARGE, /* it does not fit the console, or VBlank */
    OUTCOME_REJECTED,  /* this and those below are failures */
    OUTCOME_WRONG,
    OUTCOME_CRASH,
    OUTCOME_HANG,
    OUTCOME_COUNT,
} Outcome;

enum { LEVEL_COUNT = 3, EVERY_LEVEL = -1 };

/* How to check. Plain data, like Verdict, so that both can pass between processes. */
typedef struct {
    int level; /* an index into level_names, or EVERY_LEVEL */
    bool official_opcodes;
    bool debug;      /* build with --debug, if the program would not trap */
    bool interrupts; /* run each ROM again with NMIs at random instructions, as is always done with an isolated callback
                      */
    bool interprets; /* interpret the optimised IR too, which shows reads of dead memory that a ROM gets away with */
    bool finds_stage; /* after a wrong result, interpret the IR after each pass */
    uint32_t noise;   /* seeds power-on memory and the NMIs */
} Plan;

typedef struct {
    Outcome outcome;
    int level;      /* the last one tried, or EVERY_LEVEL before the first */
    char stage[48]; /* the stage or pass at fault, or an error's code */
    char detail[400];
} Verdict;

extern const char *const level_names[LEVEL_COUNT];

/* The text is as generate_program gives it; its unit and assets are written to `folder`. `verdict` says how far the
 * check has come at every moment, in case the process dies. */
void check_program(Arena *arena, const char *text, const char *folder, const Plan *plan, Verdict *verdict);
/* Writes the program, and its unit and assets beside it. */
void save_program(Arena *arena, const char *text, const char *path);
/* The reverse. NULL when the file cannot be read. */
const char *load_program(Arena *arena, const char *path);
