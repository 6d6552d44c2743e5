/* Gives each supplied constant of the player its contents, in the layout of its Pascal type. */
#include "lower/sound.h"

#include <math.h>
#include <string.h>

#include "assets/soundtrack.h"
#include "front/front.h"
#include "lower/sound_bank.h"

enum { MAX_PERIOD = 0x7FF, FIRST_SAMPLE_ADDRESS = 0xC000 };

static const char *const feature_names[FEATURE_COUNT] = {
    [MACRO_VOLUME] = "VolumeMacros",
    [MACRO_ARPEGGIO] = "ArpeggioMacros",
    [MACRO_PITCH] = "PitchMacros",
    [MACRO_HIGH_PITCH] = "HighPitchMacros",
    [MACRO_DUTY] = "DutyMacros",
    [USES_MACRO_MODES] = "MacroModes",
    [USES_HOLDS] = "Holds",
    [USES_RELEASE] = "Release",
    [USES_SWITCH] = "Switch",
    [USES_VOLUME] = "Volume",
    [USES_FADE] = "Fade",
    [USES_DELAY] = "Delay",
    [USES_CUT_AFTER] = "CutAfter",
    [USES_DUTY] = "Duty",
    [USES_DETUNE] = "Detune",
    [USES_VIBRATO] = "Vibrato",
    [USES_CHORD] = "Chord",
    [USES_SWEEP] = "Sweep",
    [USES_GLIDE] = "Glide",
    [USES_SLIDE] = "Slide",
    [USES_UNEVEN_ROWS] = "UnevenRows",
    [USES_OTHER_RATES] = "OtherRates",
    [USES_LONG_ARGUMENTS] = "LongArguments",
    [USES_SAMPLES] = "Samples",
    [USES_COMMANDS] = "Commands",
    [USES_TEMPO] = "Tempo",
    [USES_REPLAY] = "Replay",
    [USES_BEEP] = "Beep",
    [USES_NOISE] = "Noise",
};

/* A constant being written. */
typedef struct {
    const SoundBank *bank;
    Bytes bytes;
    Supplied *supplied;
} Writer;

static void put_byte(Writer *writer, int value) { PUSH(writer->bank->arena, writer->bytes, (uint8_t)value); }

static void put_word(Writer *writer, int value) {
    put_byte(writer, value);
    put_byte(writer, value >> 8);
}

static const TrackSet *track_set(const Writer *writer, bool effects) {
    return effects ? &writer->bank->effects : &writer->bank->songs;
}

static void write_voice_count(Writer *writer, int with_effects) {
    writer->supplied->value = writer->bank->songs.channels.count + with_effects * writer->bank->effects.channels.count;
}

static void write_channels(Writer *writer, int unused) {
    (void)unused;
    for (int effects = 0; effects <= 1; effects++)
        FOR_EACH (int, channel, track_set(writer, effects)->channels)
            put_byte(writer, channel);
}

static void write_usage(Writer *writer, int unused) {
    (void)unused;
    for (int effects = 0; effects <= 1; effects++)
        FOR_EACH (int, channel, track_set(writer, effects)->channels)
            for (int feature = 0; feature < VOICE_FEATURE_COUNT; feature++)
                put_byte(writer, track_set(writer, effects)->uses[channel][feature]);
}

static void write_starts(Writer *writer, int effects) {
    FOR_EACH (int, start, track_set(writer, effects)->starts)
        put_word(writer, start);
}

static void write_rates(Writer *writer, int effects) {
    FOR_EACH (int, rate, track_set(writer, effects)->rates)
        put_byte(writer, rate);
}

static void write_first_tempos(Writer *writer, int unused) {
    (void)unused;
    FOR_EACH (int, tempo, writer->bank->first_tempos)
        put_byte(writer, tempo);
}

static void write_bytes(Writer *writer, int samples) {
    writer->bytes = samples ? writer->bank->samples : writer->bank->stream;
    writer->supplied->lowest_address = samples ? FIRST_SAMPLE_ADDRESS : 0;
}

static void write_steps(Writer *writer, int kind) {
    FOR_EACH (MacroStep, step, writer->bank->steps[kind]) {
        put_byte(writer, step.value);
        put_byte(writer, step.mode);
        put_word(writer, step.next);
    }
}

static void write_patches(Writer *writer, int unused) {
    (void)unused;
    FOR_EACH (Patch, patch, writer->bank->patches)
        for (int kind = 0; kind < MACRO_KINDS; kind++)
            put_word(writer, patch.steps[kind]);
}

static void write_tempos(Writer *writer, int unused) {
    (void)unused;
    FOR_EACH (Tempo, tempo, writer->bank->tempos) {
        put_word(writer, tempo.row);
        put_word(writer, tempo.tick);
        put_byte(writer, tempo.row / tempo.tick);
    }
}

static void write_keys(Writer *writer, int unused) {
    (void)unused;
    FOR_EACH (PackedKey, key, writer->bank->keys) {
        put_byte(writer, key.control);
        put_byte(writer, key.level);
        put_byte(writer, key.offset);
        put_byte(writer, key.length);
    }
}

static void write_periods(Writer *writer, int cpu_hertz) {
    for (int i = 0; i < writer->bank->note_count; i++) {
        double hertz = 32.7032 * pow(2, (writer->bank->lowest_note + i) / 12.0);
        put_word(writer, MIN((int)(cpu_hertz / 16.0 / hertz - 0.5), MAX_PERIOD));
    }
}

/* By column, then macro. What is not silent stays audible. */
static void write_volume_products(Writer *writer, int unused) {
    (void)unused;
    for (int i = 0; i < 256; i++) {
        int product = (i >> 4) * (i & 15);
        put_byte(writer, product ? MAX(product / 15, 1) : 0);
    }
}

/* A quarter of a sine wave for each depth, with the tracker's amplitudes and its value of pi. */
static void write_vibrato(Writer *writer, int unused) {
    static const double amplitudes[] = {1, 1.5, 2.5, 4, 5, 7, 10, 12, 14, 17, 22, 30, 44, 64, 96, 128};
    (void)unused;
    for (int depth = 0; depth <= writer->bank->deepest_vibrato; depth++)
        for (int phase = 0; phase < 16; phase++)
            put_byte(writer, (int)(sin(phase / 16.0 * (3.1415 / 2)) * amplitudes[depth]));
}

static const struct {
    const char *name;
    void (*write)(Writer *writer, int which);
    int which, element_bytes;
} constants[] = {
    {"SongVoices", write_voice_count, 0, 1},
    {"VoiceCount", write_voice_count, 1, 1},
    {"Channels", write_channels, 0, 1},
    {"Usage", write_usage, 0, VOICE_FEATURE_COUNT},
    {"SongStarts", write_starts, 0, 2},
    {"EffectStarts", write_starts, 1, 2},
    {"SongTempos", write_first_tempos, 0, 1},
    {"SongRates", write_rates, 0, 1},
    {"EffectRates", write_rates, 1, 1},
    {"Stream", write_bytes, 0, 1},
    {"Samples", write_bytes, 1, 1},
    {"VolumeSteps", write_steps, MACRO_VOLUME, 4},
    {"ArpeggioSteps", write_steps, MACRO_ARPEGGIO, 4},
    {"PitchSteps", write_steps, MACRO_PITCH, 4},
    {"HighPitchSteps", write_steps, MACRO_HIGH_PITCH, 4},
    {"DutySteps", write_steps, MACRO_DUTY, 4},
    {"Patches", write_patches, 0, 2 * MACRO_KINDS},
    {"Tempos", write_tempos, 0, 5},
    {"Keys", write_keys, 0, 4},
    {"NtscPeriods", write_periods, 1789773, 2},
    {"PalPeriods", write_periods, 1662607, 2},
    {"DendyPeriods", write_periods, 1773448, 2},
    {"VolumeProducts", write_volume_products, 0, 1},
    {"VibratoWaves", write_vibrato, 0, 1},
};

static bool is_called(const Supply *supply, const char *builtin) {
    return find_runtime_routine(supply->program, builtin)->is_used;
}

static SoundBank *encode_program(Supply *supply) {
    static const Tracks none = {0};
    const Assets *assets = supply->program->assets;
    const Tracks *songs = is_called(supply, "play_music") ? &assets->soundtrack->songs : &none;
    const Tracks *effects = is_called(supply, "play_sfx") ? &assets->soundtrack->effects : &none;
    SoundBank *bank = encode_sound(supply->arena, songs, effects, is_called(supply, "beep"));
    bank->uses[USES_NOISE] = is_called(supply, "noise");
    if (bank->overflow) {
        diag_error(supply->diag, LAST(*(songs->count ? songs : effects))->file->asked, E_MUSIC_SIZE,
                   "the songs and effects need more than %s", bank->overflow);
        diag_fix(supply->diag, "remove the tracks that the program does not play, or make some simpler");
    }
    return bank;
}

bool supply_sound_constant(Supply *supply, SoundBank **bank, const Variable *constant, Supplied *supplied) {
    if (strncmp(constant->name, "Sound", 5) != 0)
        return false;
    const char *name = constant->name + 5;
    if (!*bank)
        *bank = encode_program(supply);
    *supplied = (Supplied){0};
    for (int feature = 0; feature < FEATURE_COUNT && strncmp(name, "Has", 3) == 0; feature++) {
        if (strcmp(name + 3, feature_names[feature]) == 0) {
            supplied->value = (*bank)->uses[feature];
            return true;
        }
    }
    for (int i = 0; i < COUNT_OF(constants); i++) {
        if (strcmp(name, constants[i].name) == 0) {
            Writer writer = {.bank = *bank, .supplied = supplied};
            constants[i].write(&writer, constants[i].which);
            supplied->data = writer.bytes.items;
            supplied->count = writer.bytes.count / constants[i].element_bytes;
            return true;
        }
    }
    return false;
}
