/* Encodes all of a program's songs and effects, and finds which of the player's features they need. */
#include "lower/sound_bank.h"

#include <string.h>

enum { BEEP_NOTE_COUNT = 104, SAMPLE_ALIGNMENT = 64, SAMPLE_LENGTH_UNIT = 16, SILENT_SAMPLE_BYTE = 0xAA };
enum { MAX_NUMBERED = 256, MAX_STREAM_BYTES = 0x8000, MAX_STEPS = 0x4000, MAX_SAMPLE_SPACE = 0xFFC0 - 0xC000 };

int *bank_number(SoundBank *bank, char kind, const void *key, size_t size) {
    char tagged[64] = {kind};
    assert(size < sizeof tagged);
    memcpy(tagged + 1, key, size);
    int *number = table_get(&bank->numbers, tagged, size + 1);
    if (!number) {
        number = NEW(bank->arena, int);
        *number = -1;
        table_put(bank->arena, &bank->numbers, arena_copy(bank->arena, tagged, size + 1), size + 1, number);
    }
    return number;
}

/* The APU plays 16 * length + 1 bytes. Equal samples from different files are kept once. */
static int sample_offset(SoundBank *bank, const Bytes *sample) {
    Bytes *all = &bank->samples;
    Bytes played = {0};
    bytes_append(bank->arena, &played, sample->items, sample->count);
    PUSH(bank->arena, played, SILENT_SAMPLE_BYTE);
    played.count = sample->count / SAMPLE_LENGTH_UNIT * SAMPLE_LENGTH_UNIT + 1;
    for (int at = 0; at + played.count <= all->count; at += SAMPLE_ALIGNMENT)
        if (memcmp(all->items + at, played.items, played.count) == 0)
            return at;
    while (all->count % SAMPLE_ALIGNMENT)
        PUSH(bank->arena, *all, SILENT_SAMPLE_BYTE);
    bytes_append(bank->arena, all, played.items, played.count);
    return all->count - played.count;
}

int sample_key_number(SoundBank *bank, const SampleKey *key) {
    int *number = bank_number(bank, 'k', &key, sizeof key);
    if (*number < 0) {
        *number = bank->keys.count;
        PUSH(bank->arena, bank->keys,
             (PackedKey){key->pitch | key->loops << 6, key->level, sample_offset(bank, key->sample) / SAMPLE_ALIGNMENT,
                         key->sample->count / SAMPLE_LENGTH_UNIT});
    }
    return *number;
}

typedef struct {
    int lowest, highest;
} NoteRange;

static void cover_cell(NoteRange *range, const MusicFile *file, const TrackerCell *cell) {
    const Instrument *instrument = file->instruments[MAX(cell->instrument, 0)];
    if (cell->note >= 0)
        *range = (NoteRange){MIN(range->lowest, cell->note), MAX(range->highest, cell->note)};
    if (instrument && instrument->macros[MACRO_ARPEGGIO])
        *range = (NoteRange){0, NOTE_COUNT - 1};
}

/* Arpeggios and slides may reach any note. */
static void cover_notes(NoteRange *range, const Tracks *tracks) {
    FOR_EACH (const Track *, track, *tracks) {
        const bool *uses = track->file->uses_effect;
        if (uses['0'] || uses['Q'] || uses['R'])
            *range = (NoteRange){0, NOTE_COUNT - 1};
        for (int order = 0; order < track->orders.count; order++)
            for (int row = 0; row < track->row_count; row++)
                for (int channel = 0; channel < CHANNEL_NOISE; channel++)
                    cover_cell(range, track->file, track_cell(track, order, row, channel));
    }
}

static Score *score_tracks(SoundBank *bank, const Tracks *tracks, TrackSet *set) {
    Score *scores = NEW_ARRAY(bank->arena, Score, tracks->count * CHANNEL_COUNT + 1);
    for (int i = 0; i < tracks->count; i++) {
        score_track(bank, tracks->items[i], set == &bank->effects, scores + i * CHANNEL_COUNT);
        PUSH(bank->arena, set->rates, tracks->items[i]->file->ticks_per_second);
        bank->uses[USES_OTHER_RATES] |= LAST(set->rates) != 60;
    }
    return scores;
}

static void pack_tracks(SoundBank *bank, Packer *packer, const Score *scores, TrackSet *set) {
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        int track = 0;
        while (track < set->rates.count && !scores[track * CHANNEL_COUNT + channel].is_used)
            track++;
        if (track < set->rates.count)
            PUSH(bank->arena, set->channels, channel);
    }
    for (int track = 0; track < set->rates.count; track++) {
        FOR_EACH (int, channel, set->channels) {
            const Score *score = &scores[track * CHANNEL_COUNT + channel];
            bool has_room = bank->stream.count <= MAX_STREAM_BYTES;
            PUSH(bank->arena, set->starts, score->is_used && has_room ? pack_score(packer, score) : 0);
        }
    }
}

static const char *find_overflow(const SoundBank *bank) {
    for (int kind = 0; kind < MACRO_KINDS; kind++)
        if (bank->steps[kind].count > MAX_STEPS)
            return "32 KB of macros";
    return bank->stream.count > MAX_STREAM_BYTES    ? "32 KB of notes"
           : bank->samples.count > MAX_SAMPLE_SPACE ? "16,320 bytes of DPCM samples"
           : bank->patches.count > MAX_NUMBERED ? "255 instruments, releases and changes of instrument within a note"
           : bank->tempos.count > MAX_NUMBERED  ? "256 pairs of speed and tempo"
           : bank->keys.count > MAX_NUMBERED    ? "256 DPCM keys"
                                                : NULL;
}

SoundBank *encode_sound(Arena *arena, const Tracks *songs, const Tracks *effects, bool beeps) {
    NoteRange range = {NOTE_COUNT - 1, 0};
    cover_notes(&range, songs);
    cover_notes(&range, effects);
    range = beeps ? (NoteRange){0, BEEP_NOTE_COUNT - 1} : (NoteRange){MIN(range.lowest, range.highest), range.highest};

    /* A table of steps that is longer than a page is slow to read. Long fades are mostly repeats, and holding each
     * value then costs less. */
    SoundBank *bank = NEW(arena, SoundBank);
    const Score *song_scores = NULL, *effect_scores = NULL;
    for (int holds = 0; !holds || (holds == 1 && bank->steps[MACRO_VOLUME].count > MAX_NUMBERED); holds++) {
        *bank =
            (SoundBank){.arena = arena, .lowest_note = range.lowest, .note_count = range.highest - range.lowest + 1};
        bank->uses[USES_BEEP] = beeps;
        bank->uses[USES_HOLDS] = holds;
        note_patch(bank, NULL, NULL);
        song_scores = score_tracks(bank, songs, &bank->songs);
        effect_scores = score_tracks(bank, effects, &bank->effects);
    }
    /* So that no stream is at address 0. */
    bytes_append(arena, &bank->stream, (uint8_t[]){STREAM_END, STREAM_END}, 2);
    Packer *packer = packer_new(bank);
    pack_tracks(bank, packer, song_scores, &bank->songs);
    pack_tracks(bank, packer, effect_scores, &bank->effects);
    bank->overflow = find_overflow(bank);
    return bank;
}
