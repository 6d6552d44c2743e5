/* Counts where a game's busy cycles go. Frame 0, which holds the end of start-up, is left out. */
#pragma once
#include "cli/player.h"

typedef struct {
    const char *name;
    bool is_runtime;
    bool is_detail;         /* private to the runtime, and with no cycles of its own outside the user's calls */
    bool has_own_code;      /* false when every call of it that ran was inlined */
    int64_t self, total;    /* over all frames; the total adds what it calls */
    int64_t in_worst_frame; /* its total there */
} RoutineCost;

/* A line's cycles include the runtime routines that it calls, but not the user's own. */
typedef struct {
    const Source *source;
    int line;
    int64_t cycles;
} LineCost;

typedef struct {
    FrameFigures figures;
    bool is_slow;
    int crowded_lines;
} FrameCost;

typedef struct {
    const Build *build;
    int frame_budget, vblank_budget;
    VEC(FrameCost) frames;     /* the first is frame 1 */
    int worst_frame;           /* an index in `frames` */
    int64_t cycles;            /* in all of them */
    VEC(RoutineCost) routines; /* by total, largest first */
    VEC(LineCost) lines;       /* likewise; only those that ran */
} Profile;

/* Plays the script, and at least one frame after frame 0. NULL if playing failed. */
Profile *profile_play(Player *player, const Script *script);

/* profile_report.c */
Text profile_as_text(Arena *arena, const Profile *profile);
Text profile_as_page(Arena *arena, const Profile *profile);
