/* Plays a script on a build, and reports traps, broken hardware rules and unmet expectations as diagnostics. */
#pragma once
#include "cli/compile.h"
#include "cli/script.h"

typedef struct {
    /* Set by the caller. */
    Arena *arena;
    Diagnostics *diag;
    const Build *build;
    int frame_limit;          /* if not 0, play exactly this many, with no buttons once the script has ended */
    bool checks;              /* test the expectations, which are otherwise skipped */
    bool updates_screenshots; /* save them instead of comparing */
    bool times_frames;        /* a slow frame fails where it is forbidden */
    bool forbids_slow_frames;
    void (*after_frame)(void *context, Console *console); /* may be NULL */
    void *context;

    Console *console;
    bool has_trapped;
    Console *ahead; /* scratch, for player_picture and player_memory */
} Player;

/* Powers on; the caller may then set the console's hooks. */
void player_start(Player *player, Region region, uint32_t seed);
/* False at the first failure. A hook that stops the console ends the play early. */
bool player_play(Player *player, const Script *script);

/* A copy of the console one frame on, when the screen shows the last update. It lasts until the next such call. */
const Console *player_picture(Player *player, bool with_pixels);
/* The same after a failure, when it may take a few frames more for a trap's message to show. */
const Console *player_last_picture(Player *player);
/* The console, or after a slow frame a copy that has run on to its wait, where every global holds its true value. */
const Console *player_memory(Player *player);
/* The CPU never waited, though the picture was on. Frame 0, which holds the end of start-up, is never slow. */
bool was_slow_frame(const Console *console);

/* script_values.c. False after reporting an error; otherwise `shortfall` is NULL, or says how the condition failed. */
bool test_condition(Player *player, const Condition *condition, bool explains, const char **shortfall);

/* The byte of a variable, at an offset in its packed layout. */
uint8_t read_variable_byte(const Build *build, const Console *console, const Variable *variable, int offset);
