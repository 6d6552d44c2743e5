/* The tracker's rules, followed as plainly as can be: straight from the patterns, with no encoding and no shortcuts. */
#pragma once
#include "assets/music.h"
#include "console/console.h"

/* What a pulse, triangle or noise channel is set to. All is 0 while it is silent. */
typedef struct {
    int volume; /* the triangle's is 0 or 1 */
    int duty;   /* or the noise mode */
    int period;
} Tone;

typedef struct {
    int position; /* -1 when it is not running */
    const Macro *macro;
} MacroPlace;

typedef struct {
    const Instrument *instrument;
    MacroPlace macros[MACRO_KINDS];
    bool gate, released, leaves_fixed_note;
    int note, period, target;
    int macro_volume, column_eighths, duty, default_duty;
    char motion;
    int motion_argument, chord_phase;
    int fade, fine_pitch, vibrato, vibrato_phase;
    int cut_in, delay;
    const TrackerCell *delayed;
} ModelChannel;

typedef struct {
    /* After each tick. */
    Tone tones[CHANNEL_DPCM];
    const SampleKey *started; /* in this tick */
    bool sample_is_on;
    int sample_level;
    bool halted;
    int loops; /* how often it has come back to a row */

    const Track *track;
    Region region;
    bool is_effect, has_started, sample_was_cut;
    int order, row, speed, tempo, clock;
    bool halts_next;
    int *last_visits;
    ModelChannel channels[CHANNEL_COUNT];
} Model;

/* An effect plays once. A song starts with one silent tick. */
Model *model_new(Arena *arena, const Track *track, Region region, bool is_effect);
void model_tick(Model *model);
int model_note_period(Region region, int note);
