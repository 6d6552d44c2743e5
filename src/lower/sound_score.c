/* Follows a track through its orders and jumps, and writes each channel as a list of events. */
#include <string.h>

#include "lower/sound_bank.h"

enum { MAX_LENGTH = 255, MAX_SHORT_LENGTH = 32, MAX_SHORT_PATCH = 63, MAX_TIMER = 254, KEYS_PER_PATCH = 64 };
enum { UNKNOWN = -1 };

typedef struct {
    int order, row;
} Position;

/* The rows in the order that they are played. */
typedef struct {
    VEC(Position) rows;
    int loop; /* the one that follows the last, or -1 when the track halts */
} Route;

typedef struct {
    SoundBank *bank;
    const Track *track;
    const Route *route;
    int channel;
    bool is_effect;
    bool sets_tempo; /* one voice does so for a whole song */
    IntList *events;

    /* The tracker's state. */
    int speed, tempo, clock;
    const Instrument *instrument;
    bool released;

    /* What the player was last told. */
    int told_length, told_patch, told_tempo;

    /* The event whose length is not yet known. */
    Bytes commands;
    int ending, length;
    int audible_for; /* ticks from its start, or -1 when that is not known */
} Scorer;

/* The last cell with the effect counts. */
static int row_effect(const Track *track, Position at, char letter) {
    int argument = -1;
    for (int channel = CHANNEL_COUNT - 1; channel >= 0 && argument < 0 && track->file->uses_effect[(int)letter];
         channel--)
        argument = cell_effect(track_cell(track, at.order, at.row, channel), letter);
    return argument;
}

static Position next_row(const Track *track, Position at) {
    int jump = row_effect(track, at, 'B'), skip = row_effect(track, at, 'D');
    if (jump >= 0)
        return (Position){MIN(jump, track->orders.count - 1), 0};
    if (skip < 0 && at.row + 1 < track->row_count)
        return (Position){at.order, at.row + 1};
    return (Position){(at.order + 1) % track->orders.count, MIN(MAX(skip, 0), track->row_count - 1)};
}

static Route follow_orders(Arena *arena, const Track *track) {
    Route route = {.loop = -1};
    int *visits = NEW_ARRAY(arena, int, track->orders.count * track->row_count); /* 1 + the place in `rows` */
    for (Position at = {0, 0};; at = next_row(track, at)) {
        int *visit = &visits[at.order * track->row_count + at.row];
        if (*visit) {
            route.loop = *visit - 1;
            return route;
        }
        bool halts = row_effect(track, at, 'C') >= 0;
        if (!halts || track->file->halts_after_row)
            PUSH(arena, route.rows, at);
        if (halts)
            return route;
        *visit = route.rows.count;
    }
}

/* Events */

static void add_byte(Scorer *scorer, int byte) { PUSH(scorer->bank->arena, scorer->commands, (uint8_t)byte); }

static void use(Scorer *scorer, int feature) {
    TrackSet *set = scorer->is_effect ? &scorer->bank->effects : &scorer->bank->songs;
    scorer->bank->uses[feature] = set->uses[scorer->channel][feature] = true;
}

static int use_patch(Scorer *scorer, int patch) {
    for (int kind = 0; kind < MACRO_KINDS; kind++)
        if (scorer->bank->patches.items[patch].steps[kind] >= FIRST_STEP)
            use(scorer, kind);
    return patch;
}

static void add_command(Scorer *scorer, SoundFeature feature, int command, int argument) {
    use(scorer, feature);
    use(scorer, USES_COMMANDS);
    add_byte(scorer, command);
    add_byte(scorer, argument);
}

static void add_event(Scorer *scorer, int length) {
    SoundBank *bank = scorer->bank;
    if (length != scorer->told_length && length >= 1 && length <= MAX_SHORT_LENGTH)
        add_byte(scorer, STREAM_SHORT_LENGTH + length - 1);
    else if (length != scorer->told_length)
        add_command(scorer, USES_LONG_ARGUMENTS, STREAM_LENGTH, length);
    scorer->told_length = length;
    add_byte(scorer, scorer->ending);

    Bytes *bytes = &scorer->commands;
    int *number = bank_number(bank, 'e', bytes->items, bytes->count);
    if (*number < 0) {
        *number = bank->events.count;
        PUSH(bank->arena, bank->events,
             (Bytes){.items = arena_copy(bank->arena, bytes->items, bytes->count), .count = bytes->count});
    }
    PUSH(bank->arena, *scorer->events, *number);
    bytes->count = 0;
    scorer->ending = STREAM_REST;
}

/* Writes the open event, and opens a rest. */
static void close_event(Scorer *scorer) {
    while (scorer->length > 0 || scorer->commands.count || scorer->ending != STREAM_REST) {
        int length = MIN(scorer->length, MAX_LENGTH);
        scorer->bank->uses[USES_DELAY] |= length == 0;
        add_event(scorer, length);
        scorer->length -= length;
    }
}

static void tell_patch(Scorer *scorer, int patch) {
    if (patch != scorer->told_patch && patch <= MAX_SHORT_PATCH)
        add_byte(scorer, STREAM_SHORT_PATCH + patch);
    else if (patch != scorer->told_patch)
        add_command(scorer, USES_LONG_ARGUMENTS, STREAM_PATCH, patch);
    scorer->told_patch = patch;
}

/* Time */

static void follow_tempo(Scorer *scorer, Position at) {
    const MusicFile *file = scorer->track->file;
    for (int channel = 0; channel < CHANNEL_COUNT && file->uses_effect['F']; channel++) {
        const TrackerCell *cell = track_cell(scorer->track, at.order, at.row, channel);
        for (int i = 0; i < cell->effect_count; i++) {
            int value = MAX(cell->effects[i].argument, 1);
            if (cell->effects[i].letter == 'F')
                *(scorer->tempo && value >= file->first_tempo ? &scorer->tempo : &scorer->speed) = value;
        }
    }
}

/* Speed 6 at tempo 150 is ten rows a second, and never more than one row a tick. */
static Tempo current_tempo(const Scorer *scorer) {
    if (!scorer->tempo)
        return (Tempo){scorer->speed, 1};
    int rows_a_minute = 24 * scorer->tempo;
    int row = 60 * scorer->track->file->ticks_per_second - rows_a_minute % scorer->speed;
    return (Tempo){row, MIN(MAX(rows_a_minute / scorer->speed, 1), row)};
}

static int tempo_number(SoundBank *bank, Tempo tempo) {
    int *number = bank_number(bank, 't', &tempo, sizeof tempo);
    if (*number < 0) {
        *number = bank->tempos.count;
        PUSH(bank->arena, bank->tempos, tempo);
        bank->uses[USES_UNEVEN_ROWS] |= tempo.row % tempo.tick || tempo.row / tempo.tick > 255;
    }
    return *number;
}

static int count_row_ticks(Scorer *scorer) {
    Tempo tempo = current_tempo(scorer);
    int ticks = MAX((scorer->clock + tempo.row + tempo.tick - 1) / tempo.tick, 1);
    scorer->clock += tempo.row - ticks * tempo.tick;
    return ticks;
}

/* Cells */

static bool is_audible_effect(int channel, char letter) {
    return channel == CHANNEL_DPCM ? letter == 'S' : !strchr("BCDFG", letter);
}

static bool is_empty(const TrackerCell *cell, int channel) {
    for (int i = 0; i < cell->effect_count; i++)
        if (is_audible_effect(channel, cell->effects[i].letter))
            return false;
    return cell->note == NOTE_NONE && cell->instrument < 0 && (cell->volume < 0 || channel == CHANNEL_DPCM);
}

static void add_effects(Scorer *scorer, const TrackerCell *cell) {
    static const SoundFeature motion_features[] = {USES_CHORD, USES_SWEEP, USES_SWEEP,
                                                   USES_GLIDE, USES_SLIDE, USES_SLIDE};
    SoundBank *bank = scorer->bank;
    for (int i = cell->effect_count - 1; i >= 0; i--) {
        const char *motion = strchr(MOTION_EFFECTS, cell->effects[i].letter);
        if (motion) {
            int number = (int)(strlen(MOTION_EFFECTS) - strlen(motion));
            add_command(scorer, motion_features[number], STREAM_MOTION + number, cell->effects[i].argument);
            break;
        }
    }
    int vibrato = cell_effect(cell, '4'), fade = cell_effect(cell, 'A');
    int detune = cell_effect(cell, 'P'), duty = cell_effect(cell, 'V');
    if (vibrato >= 0) {
        add_command(scorer, USES_VIBRATO, STREAM_VIBRATO, vibrato);
        bank->deepest_vibrato = MAX(bank->deepest_vibrato, vibrato & 15);
    }
    if (fade >= 0)
        add_command(scorer, USES_FADE, STREAM_FADE, fade);
    if (detune >= 0)
        add_command(scorer, USES_DETUNE, STREAM_DETUNE, detune);
    if (duty >= 0)
        add_command(scorer, USES_DUTY, STREAM_DUTY, 0x30 | (duty & 3) << 6);
    if (cell->volume >= 0)
        add_byte(scorer, STREAM_VOLUME + cell->volume);
    if (cell->volume >= 0 || fade >= 0)
        use(scorer, USES_VOLUME);
}

static void add_tone(Scorer *scorer, const TrackerCell *cell, const Instrument *previous) {
    SoundBank *bank = scorer->bank;
    const MusicFile *file = scorer->track->file;
    add_effects(scorer, cell);
    if (cell->note >= 0) {
        tell_patch(scorer, use_patch(scorer, note_patch(bank, file, scorer->instrument)));
        scorer->ending = cell->note - (scorer->channel == CHANNEL_NOISE ? 0 : bank->lowest_note);
        scorer->released = false;
        scorer->audible_for = ticks_until_silent(scorer->instrument);
    } else if (cell->note == NOTE_RELEASE) {
        int patch = release_patch(bank, file, scorer->released ? NULL : scorer->instrument);
        add_command(scorer, USES_RELEASE, STREAM_RELEASE, use_patch(scorer, patch));
        scorer->released = true;
    } else if (scorer->instrument != previous) {
        int patch = switch_patch(bank, file, previous, scorer->instrument, scorer->released);
        add_command(scorer, USES_SWITCH, STREAM_SWITCH, use_patch(scorer, patch));
    }
}

/* A key's number is split between the patch and the note. */
static void add_sample(Scorer *scorer, const TrackerCell *cell) {
    const SampleKey *key = cell->note >= 0 && scorer->instrument ? scorer->instrument->keys[cell->note] : NULL;
    scorer->bank->uses[USES_SAMPLES] = true;
    if (key) {
        int number = sample_key_number(scorer->bank, key);
        tell_patch(scorer, number / KEYS_PER_PATCH);
        scorer->ending = number % KEYS_PER_PATCH;
    } else if (cell->note == NOTE_RELEASE) {
        add_command(scorer, USES_RELEASE, STREAM_RELEASE, 0);
    } else if (cell->note >= 0 && scorer->track->file->uses_effect['S']) {
        add_command(scorer, USES_CUT_AFTER, STREAM_CUT_AFTER, 0);
    }
}

static void add_cell(Scorer *scorer, const TrackerCell *cell) {
    const Instrument *previous = scorer->instrument;
    if (cell->instrument >= 0 && cell->note >= NOTE_NONE)
        scorer->instrument = scorer->track->file->instruments[cell->instrument];
    scorer->audible_for = -1;
    if (scorer->channel == CHANNEL_DPCM)
        add_sample(scorer, cell);
    else
        add_tone(scorer, cell, previous);
    if (cell->note == NOTE_CUT) {
        scorer->ending = STREAM_CUT;
        scorer->audible_for = 0;
    }
    int cut = cell_effect(cell, 'S');
    if (cut >= 0) {
        add_command(scorer, USES_CUT_AFTER, STREAM_CUT_AFTER, MIN(cut, MAX_TIMER) + 1);
        if (scorer->audible_for < 0 || cut < scorer->audible_for)
            scorer->audible_for = cut;
    }
}

/* Rows */

static void add_song_row(Scorer *scorer, const TrackerCell *cell) {
    int tempo = scorer->sets_tempo ? tempo_number(scorer->bank, current_tempo(scorer)) : scorer->told_tempo;
    bool has_cell = !is_empty(cell, scorer->channel);
    if (has_cell || tempo != scorer->told_tempo)
        close_event(scorer);
    if (tempo != scorer->told_tempo)
        add_command(scorer, USES_TEMPO, STREAM_TEMPO, tempo);
    scorer->told_tempo = tempo;
    if (has_cell) {
        int delay = cell_effect(cell, 'G');
        if (delay > 0)
            add_command(scorer, USES_DELAY, STREAM_DELAY, MIN(delay, MAX_TIMER) + 1);
        add_cell(scorer, cell);
    }
    scorer->length++;
}

static void add_effect_row(Scorer *scorer, const TrackerCell *cell) {
    int ticks = count_row_ticks(scorer);
    if (!is_empty(cell, scorer->channel)) {
        int delay = MIN(MAX(cell_effect(cell, 'G'), 0), ticks);
        scorer->length += delay;
        ticks -= delay;
        close_event(scorer);
        add_cell(scorer, cell);
    }
    scorer->length += ticks;
}

static IntList score_rows(Scorer *scorer, int first, int end) {
    IntList events = {0};
    scorer->events = &events;
    for (int i = first; i < end; i++) {
        Position at = scorer->route->rows.items[i];
        const TrackerCell *cell = track_cell(scorer->track, at.order, at.row, scorer->channel);
        if (scorer->is_effect || scorer->sets_tempo)
            follow_tempo(scorer, at);
        if (scorer->is_effect)
            add_effect_row(scorer, cell);
        else
            add_song_row(scorer, cell);
    }
    /* An effect with no Cxx gives its channel back as soon as it has nothing more to play. */
    if (scorer->is_effect && scorer->route->loop >= 0 && scorer->audible_for >= 0)
        scorer->length = MIN(scorer->length, MAX(scorer->audible_for, 1));
    close_event(scorer);
    scorer->events = NULL;
    return events;
}

static IntList score_loop(Scorer *scorer) {
    scorer->told_length = scorer->told_patch = UNKNOWN;
    if (scorer->track->file->uses_effect['F'])
        scorer->told_tempo = UNKNOWN;
    return score_rows(scorer, scorer->route->loop, scorer->route->rows.count);
}

static Score score_channel(Scorer *scorer) {
    const Route *route = scorer->route;
    if (scorer->sets_tempo) {
        scorer->told_tempo = tempo_number(scorer->bank, current_tempo(scorer));
        PUSH(scorer->bank->arena, scorer->bank->first_tempos, scorer->told_tempo);
    }
    if (scorer->is_effect || route->loop < 0)
        return (Score){.is_used = true, .intro = score_rows(scorer, 0, route->rows.count)};
    /* The first time round may inherit another instrument or tempo than the later times do. */
    Score score = {.is_used = true, .intro = score_rows(scorer, 0, route->loop)};
    IntList first = score_loop(scorer);
    score.loop = score_loop(scorer);
    if (first.count != score.loop.count || memcmp(first.items, score.loop.items, first.count * sizeof(int)) != 0)
        FOR_EACH (int, event, first)
            PUSH(scorer->bank->arena, score.intro, event);
    return score;
}

static bool has_notes(const Track *track, const Route *route, int channel) {
    FOR_EACH (Position, at, route->rows)
        if (track_cell(track, at.order, at.row, channel)->note >= 0)
            return true;
    return false;
}

void score_track(SoundBank *bank, const Track *track, bool is_effect, Score scores[CHANNEL_COUNT]) {
    Route route = follow_orders(bank->arena, track);
    int lead = 0;
    while (lead < CHANNEL_COUNT && !has_notes(track, &route, lead))
        lead++;
    lead %= CHANNEL_COUNT;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        Scorer scorer = {.bank = bank,
                         .track = track,
                         .route = &route,
                         .channel = channel,
                         .is_effect = is_effect,
                         .sets_tempo = !is_effect && channel == lead,
                         .speed = track->speed,
                         .tempo = track->tempo,
                         .instrument = track->file->instruments[0],
                         .told_length = UNKNOWN,
                         .told_patch = UNKNOWN,
                         .told_tempo = UNKNOWN,
                         .ending = STREAM_REST};
        scores[channel] = scorer.sets_tempo || has_notes(track, &route, channel) ? score_channel(&scorer) : (Score){0};
    }
}
