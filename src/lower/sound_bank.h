/* A program's songs and effects in the form that runtime/sound_voice.nsp plays.
 *
 * A voice is one channel of the music or of the effects. It reads a stream of events: commands, then a note, a cut or
 * a rest, after which it waits for the length last set. Songs count lengths in rows, effects in ticks. Order lists,
 * jumps, instrument changes and macro loops are all worked out here, so the player knows nothing of them. */
#pragma once
#include "assets/music.h"
#include "base/table.h"

/* The bytes of a stream. Those below STREAM_CUT are notes. */
enum {
    STREAM_CUT = 0x60,
    STREAM_REST,
    /* With one argument byte; a jump has an address, and an end has nothing. */
    STREAM_LENGTH,
    STREAM_PATCH,
    STREAM_JUMP,
    STREAM_END,
    STREAM_TEMPO,
    STREAM_RELEASE,
    STREAM_SWITCH,
    STREAM_DELAY,
    STREAM_CUT_AFTER,
    STREAM_DUTY,
    STREAM_DETUNE,
    STREAM_VIBRATO,
    STREAM_FADE,
    STREAM_MOTION = 0x71, /* plus the effect's place in MOTION_EFFECTS */
    /* With the argument in the low bits. */
    STREAM_VOLUME = 0x80,
    STREAM_SHORT_LENGTH = 0x90,
    STREAM_REPLAY = 0xB0, /* 1 to 16 times; then a number of events and an address */
    STREAM_SHORT_PATCH = 0xC0,
};

/* Each of these effects replaces the others. */
#define MOTION_EFFECTS "0123QR"

/* What the player must be able to do. The first are the kinds of macro. */
typedef enum {
    USES_VOLUME = MACRO_KINDS,
    USES_FADE,
    USES_DELAY,
    USES_CUT_AFTER,
    USES_DUTY,
    USES_DETUNE,
    USES_VIBRATO,
    USES_CHORD,
    USES_SWEEP,
    USES_GLIDE,
    USES_SLIDE,
    VOICE_FEATURE_COUNT, /* those above cost time in each tick, so they are also known for each voice */
    USES_MACRO_MODES = VOICE_FEATURE_COUNT,
    USES_HOLDS,
    USES_RELEASE,
    USES_SWITCH,
    USES_UNEVEN_ROWS,
    USES_OTHER_RATES,
    USES_LONG_ARGUMENTS,
    USES_SAMPLES,
    USES_COMMANDS,
    USES_TEMPO,
    USES_REPLAY,
    USES_BEEP,
    USES_NOISE,
    FEATURE_COUNT,
} SoundFeature;

/* One tick of a macro, and the step after it. Steps 0 and 1 are never played. */
enum { STEP_NONE, STEP_UNCHANGED, FIRST_STEP };
typedef struct {
    int value, next;
    int mode; /* or how many more ticks a volume is held */
} MacroStep;

/* The steps at which a note, a release or a change of instrument starts each macro. */
typedef struct {
    int steps[MACRO_KINDS];
} Patch;

/* A row is due when the clock is at or below zero, and adds `row`. Each tick takes off `tick`. */
typedef struct {
    int row, tick;
} Tempo;

typedef struct {
    int control, level, offset, length; /* as the APU wants them; `offset` is from the first sample */
} PackedKey;

/* Events are numbered, so that equal ones have equal numbers. */
typedef struct {
    bool is_used;
    IntList intro, loop; /* the voice ends after `intro` when `loop` is empty */
} Score;

/* The tracks of either kind. */
typedef struct {
    IntList channels; /* of each voice */
    IntList starts;   /* in `stream`, by track and then voice; 0 where the track does not use the voice */
    bool uses[CHANNEL_COUNT][FEATURE_COUNT];
    IntList rates; /* ticks a second, by track */
} TrackSet;

typedef struct SoundBank {
    Arena *arena;
    bool uses[FEATURE_COUNT];
    int lowest_note, note_count; /* the period tables' range; streams count notes from the lowest */
    int deepest_vibrato;
    TrackSet songs, effects;
    Bytes stream, samples;
    VEC(MacroStep) steps[MACRO_KINDS];
    VEC(Patch) patches; /* the first has no macros */
    VEC(Tempo) tempos;
    IntList first_tempos; /* by song */
    VEC(PackedKey) keys;
    const char *overflow; /* what there is too much of, or NULL */

    /* Used while encoding. */
    Table numbers; /* of what has been added already */
    VEC(Bytes) events;
} SoundBank;

/* sound_bank.c */

/* With `beeps`, the period tables hold every MIDI note from the tracker's lowest. */
SoundBank *encode_sound(Arena *arena, const Tracks *songs, const Tracks *effects, bool beeps);
/* The number kept for these bytes among those of one `kind`; -1 until the caller sets it. */
int *bank_number(SoundBank *bank, char kind, const void *key, size_t size);
int sample_key_number(SoundBank *bank, const SampleKey *key);

/* sound_macros.c. Each gives a place in `patches`; a NULL instrument has no macros. */

int note_patch(SoundBank *bank, const MusicFile *file, const Instrument *instrument);
int release_patch(SoundBank *bank, const MusicFile *file, const Instrument *instrument);
int switch_patch(SoundBank *bank, const MusicFile *file, const Instrument *from, const Instrument *to, bool released);
/* The ticks until its volume macro has faded to nothing for good, or -1. */
int ticks_until_silent(const Instrument *instrument);

/* sound_score.c */

/* A channel with no notes gets an empty score, but a song has at least one voice to keep its time. */
void score_track(SoundBank *bank, const Track *track, bool is_effect, Score scores[CHANNEL_COUNT]);

/* sound_pack.c */

typedef struct Packer Packer;
/* Call it once every event is numbered. */
Packer *packer_new(SoundBank *bank);
/* Appends to `stream`, and gives its address: a page, and the place in it before the first byte. */
int pack_score(Packer *packer, const Score *score);
