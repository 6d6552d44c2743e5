/* FamiTracker's text export, read into plain structs. Whatever the player cannot play is refused here, so the tracks
 * of a file that was read hold only known instruments and the effects in PLAYABLE_EFFECTS. */
#pragma once
#include "assets/asset_file.h"

/* docs/errors/sound.md explains these. */
enum { E_MUSIC_FILE = 6100, E_MUSIC_FORMAT = 6101, E_MUSIC_UNSUPPORTED = 6102, E_MUSIC_SIZE = 6103 };

#define PLAYABLE_EFFECTS "01234ABCDFGPQRSV"

enum { CHANNEL_PULSE_1, CHANNEL_PULSE_2, CHANNEL_TRIANGLE, CHANNEL_NOISE, CHANNEL_DPCM, CHANNEL_COUNT };
enum { MACRO_VOLUME, MACRO_ARPEGGIO, MACRO_PITCH, MACRO_HIGH_PITCH, MACRO_DUTY, MACRO_KINDS };
enum { ARPEGGIO_ABSOLUTE, ARPEGGIO_FIXED, ARPEGGIO_RELATIVE };
enum { PITCH_RELATIVE, PITCH_ABSOLUTE };
/* Note 0 is the tracker's C-0, 32.7 Hz. A noise note is 0..15. */
enum { NOTE_NONE = -1, NOTE_CUT = -2, NOTE_RELEASE = -3, NOTE_COUNT = 96 };
enum { MAX_INSTRUMENTS = 256, MAX_PATTERNS = 256, MAX_ROWS = 256, MAX_EFFECT_COLUMNS = 4, MAX_TRACKS = 254 };

/* One value for each tick of a note. `loop` and `release` are positions, or -1. */
typedef struct {
    IntList values;
    int loop, release, mode;
} Macro;

/* What one note of an instrument plays on the DPCM channel. */
typedef struct {
    const Bytes *sample;
    int pitch;
    bool loops;
    int level; /* where the output starts, or -1 to leave it */
} SampleKey;

typedef struct {
    const Macro *macros[MACRO_KINDS]; /* NULL where it has none */
    const SampleKey *keys[NOTE_COUNT];
} Instrument;

typedef struct {
    char letter;
    uint8_t argument;
} TrackerEffect;

typedef struct {
    const char *text;             /* where it is in the file */
    int note, instrument, volume; /* -1 where the column is empty */
    int effect_count;
    TrackerEffect effects[MAX_EFFECT_COLUMNS];
} TrackerCell;

typedef struct {
    TrackerCell cells[CHANNEL_COUNT];
} TrackerRow;

typedef struct {
    const TrackerRow *rows[MAX_ROWS]; /* NULL for an empty row */
} TrackerPattern;

typedef struct {
    uint8_t patterns[CHANNEL_COUNT];
} TrackerOrder;

/* What the tracks of one file share. */
typedef struct {
    Span asked;
    int ticks_per_second;
    int first_tempo;      /* Fxx sets the speed below this, and otherwise the tempo */
    bool halts_after_row; /* the row with Cxx is still played, as in Dn-FamiTracker */
    const Instrument *instruments[MAX_INSTRUMENTS];
    bool uses_effect[128]; /* by letter */
} MusicFile;

typedef struct {
    const MusicFile *file;
    const char *name;
    int row_count, speed, tempo; /* with tempo 0, a row is `speed` ticks */
    VEC(TrackerOrder) orders;
    TrackerPattern *patterns[MAX_PATTERNS]; /* NULL for an empty pattern */
} Track;

typedef VEC(Track *) Tracks;

/* Appends the file's tracks and returns how many, or 0 after an error. */
int read_music(AssetFile *file, Tracks *tracks);

/* Never NULL. */
const TrackerCell *track_cell(const Track *track, int order, int row, int channel);
/* The argument of the cell's last effect with this letter, or -1. */
int cell_effect(const TrackerCell *cell, char letter);
