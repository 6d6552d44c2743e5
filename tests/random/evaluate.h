/* The reference meaning of a program: a plain walk over its typed tree. It shares no code with later stages.
 * The NMI comes only while the program waits. */
#pragma once
#include "front/tree.h"

/* `absolute` variables from here up are ports, whose every access is observed. */
enum { FIRST_PORT = 0x4018, LAST_PORT = 0x7FFF };
/* Reads of a port give random bytes, and from this one only those near zero. */
enum { SMALL_INPUT_PORT = 0x401A };

typedef struct {
    uint8_t oam[64][4];
    uint64_t owned_slots; /* the sprites in other slots may be in any order */
    uint8_t nametable[SCREEN_BYTES], palette[32];
    uint8_t scroll_x, scroll_y;
} Picture;

typedef enum { EVENT_READ, EVENT_WRITE, EVENT_WAIT } EventKind;

typedef struct {
    EventKind kind;
    int address, value;
    Span span;
    const uint8_t *globals; /* EVENT_WAIT: the packed bytes of Trace.globals, one after another */
    const Picture *picture; /* EVENT_WAIT: what the next NMI shows */
} Event;

typedef struct {
    VEC(Event) events;
    VariableList globals;  /* those that must hold their true values at a wait */
    bool traps;            /* --debug would stop it */
    bool depends_on_nmi;   /* its results change if an NMI comes early */
    int steps;             /* statements and expressions run */
    const char *undefined; /* NULL, or why the program has no defined meaning; `events` is then incomplete */
    Span undefined_at;
} Trace;

Trace evaluate_program(Arena *arena, const Program *program);
/* What port 1 or 2 holds at a poll, counting from 1. */
uint8_t buttons_at(int poll, int port);
