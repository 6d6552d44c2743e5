/* The reference meaning of a program: a plain walk over its typed tree. It shares no code with later stages.
 * The NMI comes only while the program waits, and builtins that only change the background are ignored. */
#pragma once
#include "front/tree.h"

/* `absolute` variables from here up are ports, whose every access is observed. */
enum { FIRST_PORT = 0x4018, LAST_PORT = 0x7FFF };

typedef enum { EVENT_READ, EVENT_WRITE, EVENT_WAIT } EventKind;

typedef struct {
    EventKind kind;
    int address, value;
    Span span;
    const uint8_t *globals; /* EVENT_WAIT: the packed bytes of Trace.globals, one after another */
    const uint8_t *sprites; /* EVENT_WAIT: OAM after the next NMI, or NULL in a program with no sprites */
} Event;

typedef struct {
    VEC(Event) events;     /* ends with a wait */
    VariableList globals;  /* those that must hold their true values at a wait */
    bool traps;            /* --debug would stop it */
    int steps;             /* statements and expressions run */
    const char *undefined; /* NULL, or why the program has no defined meaning; `events` is then incomplete */
    Span undefined_at;
} Trace;

Trace evaluate_program(Arena *arena, const Program *program);
