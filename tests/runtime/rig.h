/* Lets a C test call builtins one at a time, with arguments that the compiler cannot know.
 *
 * The rig writes a program whose update runs numbered statements on demand. Each sees its arguments as the bytes A to
 * F, and answers by assigning to Output. */
#pragma once
#include "cli/compile.h"
#include "console/console.h"
#include "support/testing.h"

enum { RIG_ARGUMENTS = 6, RIG_OUTPUTS = 8, NAMETABLE = 0x2000, ATTRIBUTE_TABLE = 0x23C0 };

typedef struct {
    const char *declarations;
    const char *set_up;            /* statements before nes.run, each with its semicolon */
    const char *const *statements; /* ending in NULL */
    bool waits_in_main;            /* loop over nes.wait_frame, with no update callback */
} Driver;

typedef struct {
    Arena arena;
    const char *folder;
    const char *level; /* "0", "s" or "2" */
    uint32_t random_state;
    Build *build;
    Console *console;
    uint8_t outputs[RIG_OUTPUTS]; /* of the last statement */
    int output_count;
    /* When positive, an NMI is forced after this many more instructions of the main thread. */
    int nmi_countdown;
    /* Called after each whole frame. May be NULL. */
    void (*on_frame)(void *context);
    void *context;

    uint8_t request[1 + RIG_ARGUMENTS];
    int request_size, request_read;
} Rig;

/* cmocka fixtures. The test's initial state is its level, and its state a Rig. */
int rig_set_up(void **state);
int rig_tear_down(void **state);
#define RIG_TEST_AT(name, level) \
    { #name " -O" level, name, rig_set_up, rig_tear_down, level }
#define RIG_TEST(name) RIG_TEST_AT(name, "0"), RIG_TEST_AT(name, "s"), RIG_TEST_AT(name, "2")

/* Inclusive. */
int rig_random(Rig *rig, int low, int high);
/* A byte that is usually near an edge of the screen. */
int rig_coordinate(Rig *rig);
void rig_write(Rig *rig, const char *name, const void *data, size_t size);
/* Cells by rows, as Tiled exports them. */
void rig_write_csv(Rig *rig, const char *name, const uint8_t *cells, int columns, int rows);

/* Compiles a whole program and powers on, from random memory. Any error fails the test. */
void rig_load(Rig *rig, const char *text);
/* The same for a driver, which then runs to its first update. */
void rig_start(Rig *rig, Driver driver);
/* Runs one statement, and gives its first output. A broken hardware rule fails the test. */
#define RIG_DO(rig, statement, ...) rig_do(rig, statement, (int[RIG_ARGUMENTS]){__VA_ARGS__})
int rig_do(Rig *rig, int statement, const int *arguments);
/* Ends the update, and runs to the start of the next, which after an overrun may come before any NMI. */
void rig_end_update(Rig *rig);
/* The same, until an NMI has shown the update. */
void rig_turn_frame(Rig *rig);
