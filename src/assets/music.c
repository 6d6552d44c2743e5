/* Reads FamiTracker text a line at a time, then checks each cell that an order list reaches. */
#include "assets/music.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MAX_MACROS = 256, MAX_MACRO_LENGTH = 256, MAX_SAMPLES = 256, MAX_SAMPLE_BYTES = 4081, MAX_ORDERS = 256 };
enum { MIN_TICK_RATE = 10, MAX_TICK_RATE = 180 };
/* Dn-FamiTracker's ^-n and &&, which are refused once it is known that they are played. */
enum { NOTE_ECHO = -4, INSTRUMENT_HOLD = -2 };

static const char *const export_again = "export the module again with File > Export text, or correct this line";
static const char *const channel_names[CHANNEL_COUNT] = {"pulse 1", "pulse 2", "triangle", "noise", "DPCM"};

typedef struct {
    const char *text;
    int length;
} Word;

typedef struct {
    Bytes bytes;
    int size;
    const char *text; /* NULL until it is defined */
} SampleSlot;

typedef struct {
    AssetFile *file;
    Arena *arena;
    const char *at, *line, *line_end;
    MusicFile *music;
    Tracks tracks;
    VEC(const char *) track_lines;
    Macro *macros[MACRO_KINDS][MAX_MACROS]; /* each may be named before it is defined */
    SampleSlot samples[MAX_SAMPLES], *sample;
    Instrument *instruments[MAX_INSTRUMENTS];
    int pattern; /* of the last track, or -1 */
    int frame_rate;
    bool is_pal, has_old_vibrato;
    const char *expansion; /* the line that asks for one */
} Reader;

#define MALFORMED(reader, at, ...) asset_error_at((reader)->file, at, E_MUSIC_FORMAT, export_again, __VA_ARGS__)
#define UNSUPPORTED(reader, at, ...) asset_error_at((reader)->file, at, E_MUSIC_UNSUPPORTED, __VA_ARGS__)

/* Words */

static bool at_line_end(Reader *reader) {
    while (*reader->at == ' ' || *reader->at == '\t')
        reader->at++;
    return reader->at == reader->line_end || reader->file->failed;
}

static bool at_column_end(Reader *reader) { return at_line_end(reader) || *reader->at == ':'; }

static Word read_word(Reader *reader) {
    if (at_line_end(reader))
        return (Word){reader->at, 0};
    Word word = {reader->at, 1};
    while (*word.text != ':' && (unsigned char)word.text[word.length] > ' ' && word.text[word.length] != ':')
        word.length++;
    reader->at += word.length;
    return word;
}

static bool word_is(Word word, const char *text) {
    return (size_t)word.length == strlen(text) && strncasecmp(word.text, text, word.length) == 0;
}

static void expected(Reader *reader, Word word, const char *what) {
    if (word.length)
        MALFORMED(reader, word.text, "expected %s, but found '%.*s'", what, MIN(word.length, 20), word.text);
    else
        MALFORMED(reader, word.text, "expected %s, but the line ends", what);
}

/* Gives `low` after an error. */
static int word_number(Reader *reader, Word word, int base, int low, int high, const char *what) {
    char digits[16] = "", *end = NULL;
    memcpy(digits, word.text, MIN(word.length, COUNT_OF(digits) - 1));
    long value = strtol(digits, &end, base);
    if (word.length && end - digits == word.length && value >= low && value <= high)
        return (int)value;
    expected(reader, word,
             arena_format(reader->arena, base == 16 ? "%s from %02X to %02X" : "%s from %d to %d", what, low, high));
    return low;
}

static int read_number(Reader *reader, int low, int high, const char *what) {
    return word_number(reader, read_word(reader), 10, low, high, what);
}

static int read_hex(Reader *reader, int high, const char *what) {
    return word_number(reader, read_word(reader), 16, 0, high, what);
}

static void read_colon(Reader *reader, const char *what) {
    Word word = read_word(reader);
    if (!word_is(word, ":"))
        expected(reader, word, what);
}

/* Settings */

static void read_machine(Reader *reader) { reader->is_pal = read_number(reader, 0, 1, "a machine"); }
static void read_vibrato(Reader *reader) { reader->has_old_vibrato = !read_number(reader, 0, 1, "a vibrato style"); }
static void read_split(Reader *reader) { reader->music->first_tempo = read_number(reader, 0, 255, "a split point"); }

static void read_frame_rate(Reader *reader) {
    int rate = reader->frame_rate = read_number(reader, 0, 1000, "an engine speed");
    if (rate && (rate < MIN_TICK_RATE || rate > MAX_TICK_RATE))
        UNSUPPORTED(reader, reader->line, "choose Tracker > Engine Speed > Default",
                    "an engine speed of %d Hz is not supported, only %d to %d", rate, MIN_TICK_RATE, MAX_TICK_RATE);
}

static void read_expansion(Reader *reader) {
    reader->expansion = read_number(reader, 0, 255, "a set of expansion chips") ? reader->line : NULL;
}

static void refuse_tuning(Reader *reader) {
    while (!at_line_end(reader))
        if (!word_is(read_word(reader), "0"))
            UNSUPPORTED(reader, reader->line, "turn it off in the Module menu, and export again",
                        "custom tuning, detune tables and linear pitch are not supported");
}

static void refuse_groove(Reader *reader) {
    UNSUPPORTED(reader, reader->line, "use a speed instead, changing it with Fxx where it should swing",
                "grooves are not supported");
}

/* Instruments */

static Macro *macro_slot(Reader *reader, int kind, int number) {
    if (!reader->macros[kind][number])
        reader->macros[kind][number] = NEW(reader->arena, Macro);
    return reader->macros[kind][number];
}

static void read_macro(Reader *reader) {
    int kind = read_number(reader, 0, MACRO_KINDS - 1, "a macro type");
    Macro *slot = macro_slot(reader, kind, read_number(reader, 0, MAX_MACROS - 1, "a macro number"));
    Macro macro = {0};
    macro.loop = read_number(reader, -1, MAX_MACRO_LENGTH, "a loop point");
    macro.release = read_number(reader, -1, MAX_MACRO_LENGTH, "a release point");
    macro.mode = read_number(reader, 0, 255, "a macro setting");
    read_colon(reader, "':' before the macro's values");
    while (!at_line_end(reader)) {
        if (macro.values.count == MAX_MACRO_LENGTH)
            MALFORMED(reader, reader->at, "a macro has at most %d values", MAX_MACRO_LENGTH);
        PUSH(reader->arena, macro.values,
             kind == MACRO_VOLUME ? read_number(reader, 0, 15, "a volume") : read_number(reader, -128, 127, "a value"));
    }
    /* The tracker drops points that lie past the end. */
    if (macro.loop >= macro.values.count)
        macro.loop = -1;
    if (macro.release >= macro.values.count)
        macro.release = -1;
    if (kind != MACRO_ARPEGGIO && kind != MACRO_PITCH)
        macro.mode = 0;
    *slot = macro;
}

static void read_instrument(Reader *reader) {
    Instrument *instrument = NEW(reader->arena, Instrument);
    reader->instruments[read_number(reader, 0, MAX_INSTRUMENTS - 1, "an instrument number")] = instrument;
    for (int kind = 0; kind < MACRO_KINDS; kind++) {
        int number = read_number(reader, -1, MAX_MACROS - 1, "a macro number");
        if (number >= 0)
            instrument->macros[kind] = macro_slot(reader, kind, number);
    }
}

static void read_sample_header(Reader *reader) {
    reader->sample = &reader->samples[read_number(reader, 0, MAX_SAMPLES - 1, "a sample number")];
    *reader->sample = (SampleSlot){.size = read_number(reader, 0, MAX_SAMPLE_BYTES, "a size"), .text = reader->line};
}

static void read_sample_bytes(Reader *reader) {
    if (!reader->sample)
        MALFORMED(reader, reader->line, "DPCM bytes come before any DPCMDEF line");
    read_colon(reader, "':' before the sample's bytes");
    while (!at_line_end(reader))
        PUSH(reader->arena, reader->sample->bytes, read_hex(reader, 255, "a byte"));
}

static void read_sample_key(Reader *reader) {
    int number = read_number(reader, 0, MAX_INSTRUMENTS - 1, "an instrument number");
    int note = 12 * read_number(reader, 0, 7, "an octave");
    note += read_number(reader, 0, 11, "a note");
    const SampleSlot *sample = &reader->samples[read_number(reader, 0, MAX_SAMPLES - 1, "a sample number")];
    SampleKey *key = NEW(reader->arena, SampleKey);
    key->pitch = read_number(reader, 0, 15, "a pitch");
    key->loops = read_number(reader, 0, 1, "a loop flag");
    read_number(reader, 0, 0xFFFF, "a loop point"); /* which no tracker lets its user set */
    key->level = at_line_end(reader) ? -1 : read_number(reader, -1, 127, "a delta counter");
    /* The tracker keeps the keys of a sample that was removed, and they play nothing. */
    key->sample = arena_copy(reader->arena, &sample->bytes, sizeof sample->bytes);
    if (!reader->instruments[number])
        MALFORMED(reader, reader->line, "instrument %d has no INST2A03 line before this one", number);
    else if (sample->bytes.count)
        reader->instruments[number]->keys[note] = key;
}

/* Tracks */

static void read_track(Reader *reader) {
    Track *track = NEW(reader->arena, Track);
    track->file = reader->music;
    track->row_count = read_number(reader, 1, MAX_ROWS, "a number of rows");
    track->speed = read_number(reader, 1, 255, "a speed");
    track->tempo = read_number(reader, 0, 255, "a tempo");
    const char *first = at_line_end(reader) ? reader->line_end : reader->at + (*reader->at == '"');
    const char *last = reader->line_end;
    while (last > first && strchr("\" \t", last[-1]))
        last--;
    track->name = arena_string(reader->arena, first, last - first);
    if (reader->tracks.count == MAX_TRACKS)
        MALFORMED(reader, reader->line, "a file has at most %d tracks", MAX_TRACKS);
    PUSH(reader->arena, reader->tracks, track);
    PUSH(reader->arena, reader->track_lines, reader->line);
    reader->pattern = -1;
}

static Track *current_track(Reader *reader) {
    if (reader->tracks.count)
        return LAST(reader->tracks);
    MALFORMED(reader, reader->line, "this line comes before any TRACK line");
    return NULL;
}

static void read_order(Reader *reader) {
    Track *track = current_track(reader);
    int number = read_hex(reader, MAX_ORDERS - 1, "an order number");
    if (!track)
        return;
    if (number != track->orders.count)
        MALFORMED(reader, reader->line, "expected order %02X, but found %02X", track->orders.count, number);
    read_colon(reader, "':' before the order's patterns");
    TrackerOrder order;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        order.patterns[channel] = read_hex(reader, MAX_PATTERNS - 1, "a pattern number");
    PUSH(reader->arena, track->orders, order);
}

static void read_pattern(Reader *reader) {
    if (current_track(reader))
        reader->pattern = read_hex(reader, MAX_PATTERNS - 1, "a pattern number");
}

static int read_note(Reader *reader, int channel) {
    static const char letters[] = "C_D_EF_G_A_B";
    Word word = read_word(reader);
    if (word.length == 3) {
        if (word_is(word, "..."))
            return NOTE_NONE;
        if (word_is(word, "---"))
            return NOTE_CUT;
        if (word_is(word, "==="))
            return NOTE_RELEASE;
        if (word.text[0] == '^')
            return NOTE_ECHO;
        if (channel == CHANNEL_NOISE)
            return word_number(reader, (Word){word.text, 1}, 16, 0, 15, "a noise pitch");
        const char *letter = strchr(letters, toupper((unsigned char)word.text[0]));
        int sharp = strchr("#+", word.text[1]) ? 1 : strchr("bf", word.text[1]) ? -1 : 0;
        int octave = word.text[2] - '0';
        if (letter && *letter != '_' && (sharp || strchr("-.", word.text[1])) && octave >= 0 && octave <= 7)
            return 12 * octave + ((int)(letter - letters) + sharp + 12) % 12;
    }
    expected(reader, word, "a note such as C-4, C#4, --- or ...");
    return NOTE_NONE;
}

static TrackerCell read_cell(Reader *reader, int channel) {
    at_line_end(reader);
    TrackerCell cell = {.text = reader->at};
    cell.note = read_note(reader, channel);
    Word word = read_word(reader);
    cell.instrument = word_is(word, "..")   ? -1
                      : word_is(word, "&&") ? INSTRUMENT_HOLD
                                            : word_number(reader, word, 16, 0, MAX_INSTRUMENTS - 1, "an instrument");
    word = read_word(reader);
    cell.volume = word_is(word, ".") ? -1 : word_number(reader, word, 16, 0, 15, "a volume");
    do {
        word = read_word(reader);
        if (word_is(word, "..."))
            continue;
        if (word.length != 3 || !isgraph((unsigned char)*word.text))
            expected(reader, word, "an effect such as F06, or ...");
        else if (cell.effect_count == MAX_EFFECT_COLUMNS)
            MALFORMED(reader, word.text, "a channel has at most %d effect columns", MAX_EFFECT_COLUMNS);
        else
            cell.effects[cell.effect_count++] =
                (TrackerEffect){(char)toupper((unsigned char)*word.text),
                                word_number(reader, (Word){word.text + 1, 2}, 16, 0, 255, "an argument")};
    } while (!at_column_end(reader));
    return cell;
}

static const char *describe_row(Reader *reader, int track, int pattern, int row) {
    return arena_format(reader->arena, "track %d (\"%s\"), pattern %02X, row %02X", track,
                        reader->tracks.items[track]->name, pattern, row);
}

static void refuse_expansion(Reader *reader, const char *at, const char *where) {
    UNSUPPORTED(reader, at, "set Module Properties > Expansion sound to none, and use the five 2A03 channels",
                "%s uses an expansion chip, which is not supported", where);
}

static void read_row(Reader *reader) {
    Track *track = current_track(reader);
    int number = read_hex(reader, MAX_ROWS - 1, "a row number");
    if (!track || reader->pattern < 0) {
        MALFORMED(reader, reader->line, "this row comes before any PATTERN line");
        return;
    }
    TrackerRow *row = NEW(reader->arena, TrackerRow);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        read_colon(reader, "':' and a cell for each of the five channels");
        row->cells[channel] = read_cell(reader, channel);
    }
    const char *extra = reader->at + strspn(reader->at, " \t:.");
    if (extra != reader->line_end)
        refuse_expansion(reader, extra, describe_row(reader, reader->tracks.count - 1, reader->pattern, number));
    if (!track->patterns[reader->pattern])
        track->patterns[reader->pattern] = NEW(reader->arena, TrackerPattern);
    track->patterns[reader->pattern]->rows[number] = row;
}

/* Lines */

static const struct {
    const char *keyword;
    void (*read)(Reader *reader);
} line_kinds[] = {
    {"ROW", read_row},
    {"DPCM", read_sample_bytes},
    {"PATTERN", read_pattern},
    {"ORDER", read_order},
    {"TRACK", read_track},
    {"MACRO", read_macro},
    {"INST2A03", read_instrument},
    {"DPCMDEF", read_sample_header},
    {"KEYDPCM", read_sample_key},
    {"MACHINE", read_machine},
    {"FRAMERATE", read_frame_rate},
    {"EXPANSION", read_expansion},
    {"VIBRATO", read_vibrato},
    {"SPLIT", read_split},
    {"TUNING", refuse_tuning},
    {"DETUNE", refuse_tuning},
    {"LINEARPITCH", refuse_tuning},
    {"USEGROOVE", refuse_groove},
};

/* These change nothing that the 2A03 plays. */
static const char *const ignored_keywords[] = {
    "TITLE",   "AUTHOR",    "COPYRIGHT", "COMMENT",  "COLUMNS",         "PLAYBACKRATE", "GROOVE",   "BOOKMARK",
    "JSON",    "MACROVRC6", "MACRON163", "MACROS5B", "INSTVRC6",        "INSTVRC7",     "INSTFDS",  "INSTN163",
    "INSTS5B", "FDSWAVE",   "FDSMOD",    "FDSMACRO", "USEEXTERNALOPLL", "N163CHANNELS", "N163WAVE", "OPLLPATCH",
};

static void read_line(Reader *reader) {
    Word keyword = read_word(reader);
    if (!keyword.length)
        return;
    if (*keyword.text == '#') {
        if (strncmp(keyword.text, "# Dn-FamiTracker", 16) == 0 || strncmp(keyword.text, "# 0CC-FamiTracker", 17) == 0)
            reader->music->halts_after_row = true;
        return;
    }
    for (int i = 0; i < COUNT_OF(line_kinds); i++) {
        if (word_is(keyword, line_kinds[i].keyword)) {
            line_kinds[i].read(reader);
            return;
        }
    }
    for (int i = 0; i < COUNT_OF(ignored_keywords); i++)
        if (word_is(keyword, ignored_keywords[i]))
            return;
    asset_error_at(reader->file, keyword.text, E_MUSIC_FORMAT,
                   "use File > Export text in FamiTracker, or Export > FamiTracker Text in FamiStudio",
                   "'%.*s' does not start any line of a FamiTracker text export", MIN(keyword.length, 20),
                   keyword.text);
}

/* Checks on the whole file */

static void finish_instruments(Reader *reader) {
    for (int number = 0; number < MAX_SAMPLES; number++) {
        const SampleSlot *sample = &reader->samples[number];
        if (sample->bytes.count != sample->size)
            MALFORMED(reader, sample->text, "sample %d should have %d bytes, but has %d", number, sample->size,
                      sample->bytes.count);
    }
    for (int number = 0; number < MAX_INSTRUMENTS; number++) {
        Instrument *instrument = reader->instruments[number];
        reader->music->instruments[number] = instrument;
        /* An empty macro is not exported. */
        for (int kind = 0; instrument && kind < MACRO_KINDS; kind++)
            if (instrument->macros[kind] && !instrument->macros[kind]->values.count)
                instrument->macros[kind] = NULL;
    }
}

/* What the player cannot do in this cell, or NULL. */
static const char *unplayable_part(Reader *reader, const TrackerCell *cell) {
    if (cell->note == NOTE_ECHO)
        return "an echo note";
    if (cell->instrument == INSTRUMENT_HOLD)
        return "a held instrument (&&)";
    const Instrument *instrument = cell->instrument >= 0 ? reader->instruments[cell->instrument] : NULL;
    if (instrument && instrument->macros[MACRO_ARPEGGIO] &&
        instrument->macros[MACRO_ARPEGGIO]->mode > ARPEGGIO_RELATIVE)
        return "an instrument with an arpeggio scheme";
    if (instrument && instrument->macros[MACRO_PITCH] && instrument->macros[MACRO_PITCH]->mode > PITCH_ABSOLUTE)
        return "an instrument with a sweep for its pitch macro";
    for (int i = 0; i < cell->effect_count; i++) {
        TrackerEffect effect = cell->effects[i];
        /* From S80 up, Dn-FamiTracker sets the triangle's linear counter. */
        bool is_counter = effect.letter == 'S' && effect.argument >= 0x80 && reader->music->halts_after_row;
        if (!strchr(PLAYABLE_EFFECTS, effect.letter) || is_counter)
            return arena_format(reader->arena, "effect %c%02X", effect.letter, effect.argument);
        if (effect.letter == '4' && effect.argument && reader->has_old_vibrato)
            return "vibrato in the old style of Module Properties";
        reader->music->uses_effect[(int)effect.letter] = true;
    }
    return NULL;
}

static void check_cell(Reader *reader, int number, int order, int row, int channel) {
    const Track *track = reader->tracks.items[number];
    const TrackerCell *cell = track_cell(track, order, row, channel);
    int pattern = track->orders.items[order].patterns[channel];
    const char *part = unplayable_part(reader, cell);
    if (part)
        UNSUPPORTED(reader, cell->text, "remove it; the effects that can be played are 0-4, A-D, F, G, P-S and V",
                    "%s, %s: %s is not supported", describe_row(reader, number, pattern, row), channel_names[channel],
                    part);
    else if (cell->instrument >= 0 && cell->note >= NOTE_NONE && !reader->instruments[cell->instrument])
        asset_error_at(reader->file, cell->text, E_MUSIC_FORMAT, "use an instrument that the module has",
                       "%s, %s: there is no 2A03 instrument %02X", describe_row(reader, number, pattern, row),
                       channel_names[channel], cell->instrument);
}

static void check_track(Reader *reader, int number) {
    const Track *track = reader->tracks.items[number];
    if (!track->orders.count)
        MALFORMED(reader, reader->track_lines.items[number], "track %d has no ORDER lines", number);
    for (int order = 0; order < track->orders.count; order++)
        for (int row = 0; row < track->row_count && !reader->file->failed; row++)
            for (int channel = 0; channel < CHANNEL_COUNT; channel++)
                check_cell(reader, number, order, row, channel);
}

int read_music(AssetFile *file, Tracks *tracks) {
    Reader *reader = NEW(file->arena, Reader);
    reader->file = file;
    reader->arena = file->arena;
    reader->music = NEW(file->arena, MusicFile);
    reader->music->asked = file->asked;
    reader->music->first_tempo = 32;
    const char *start = (const char *)file->bytes.items;
    if (strncmp(start, "FamiTracker Module", 18) == 0 || strncmp(start, "Dn-FamiTracker Module", 21) == 0 ||
        strncmp(start, "FMS!", 4) == 0)
        asset_error(file, E_MUSIC_FILE, "export it as FamiTracker text, and name that file",
                    "this is the tracker's own module, not its text export");

    for (const char *line = asset_text(file); *line && !file->failed; line = reader->line_end + !!*reader->line_end) {
        reader->at = reader->line = line;
        reader->line_end = line + strcspn(line, "\r\n");
        read_line(reader);
    }
    if (reader->expansion)
        refuse_expansion(reader, reader->expansion, "this module");
    if (!reader->tracks.count)
        asset_error(file, E_MUSIC_FORMAT, "name a FamiTracker text export", "this file has no tracks");
    if (tracks->count + reader->tracks.count > MAX_TRACKS)
        asset_error(file, E_MUSIC_SIZE, "remove some tracks", "a program has at most %d songs and %d effects",
                    MAX_TRACKS, MAX_TRACKS);
    reader->music->ticks_per_second = reader->frame_rate ? reader->frame_rate : reader->is_pal ? 50 : 60;
    finish_instruments(reader);
    for (int number = 0; number < reader->tracks.count; number++)
        check_track(reader, number);
    if (file->failed)
        return 0;
    FOR_EACH (Track *, track, reader->tracks)
        PUSH(file->arena, *tracks, track);
    return reader->tracks.count;
}

const TrackerCell *track_cell(const Track *track, int order, int row, int channel) {
    static const TrackerCell empty = {.note = NOTE_NONE, .instrument = -1, .volume = -1};
    const TrackerPattern *pattern = track->patterns[track->orders.items[order].patterns[channel]];
    return pattern && pattern->rows[row] ? &pattern->rows[row]->cells[channel] : &empty;
}

int cell_effect(const TrackerCell *cell, char letter) {
    for (int i = cell->effect_count - 1; i >= 0; i--)
        if (cell->effects[i].letter == letter)
            return cell->effects[i].argument;
    return -1;
}
