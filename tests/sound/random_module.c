#include "random_module.h"

#include <string.h>

enum { MACROS = 6, INSTRUMENTS = 6, SAMPLES = 3, PATTERNS = 3, ORDERS = 6 };

typedef struct {
    Arena *arena;
    ModuleRecipe recipe;
    Text text;
} Maker;

#define WRITE(maker, ...) text_format((maker)->arena, &(maker)->text, __VA_ARGS__)

static int pick(Maker *maker, int low, int high) {
    maker->recipe.seed = maker->recipe.seed * 1664525 + 1013904223;
    return low + (int)(maker->recipe.seed >> 12) % (high - low + 1);
}

static bool one_in(Maker *maker, int count) { return pick(maker, 1, count) == 1; }
static bool has(const Maker *maker, char feature) { return strchr(maker->recipe.features, feature) != NULL; }

static void write_macro(Maker *maker, int kind, int number) {
    static const int lows[] = {0, -12, -20, -3, 0}, highs[] = {15, 12, 20, 3, 3}, modes[] = {0, 2, 1, 0, 0};
    int length = has(maker, 'l') ? pick(maker, 40, 80) : pick(maker, 1, 10);
    int loop = one_in(maker, 2) ? pick(maker, 0, length - 1) : -1;
    int release = has(maker, 'r') && one_in(maker, 2) ? pick(maker, 0, length - 1) : -1;
    int mode = has(maker, 'm') ? pick(maker, 0, modes[kind]) : 0;
    WRITE(maker, "MACRO %d %d %d %d %d :", kind, number, loop, release, mode);
    for (int i = 0, value = 0; i < length; i++) {
        if (!i || !one_in(maker, 3))
            value = pick(maker, lows[kind], highs[kind]) + (kind == 1 && mode == 1 ? 40 : 0);
        WRITE(maker, " %d", value);
    }
    WRITE(maker, "\n");
}

static void write_samples(Maker *maker) {
    for (int sample = 0; sample < SAMPLES; sample++) {
        int size = pick(maker, 1, 200);
        WRITE(maker, "DPCMDEF %d %d \"sample\"\nDPCM :", sample, size);
        for (int i = 0; i < size; i++)
            WRITE(maker, " %02X", pick(maker, 0, 255));
        WRITE(maker, "\n");
    }
}

static void write_instrument(Maker *maker, int number) {
    WRITE(maker, "INST2A03 %d", number);
    for (const char *kind = "vaphd"; *kind; kind++)
        WRITE(maker, " %d",
              has(maker, *kind) && one_in(maker, *kind == 'v' ? 1 : 3) ? pick(maker, -1, MACROS - 1) : -1);
    WRITE(maker, " \"instrument\"\n");
    for (int note = 0; note < 96 && has(maker, 's'); note += pick(maker, 1, 2)) {
        int sample = pick(maker, 0, SAMPLES - 1), pitch = pick(maker, 0, 15), loops = one_in(maker, 4);
        WRITE(maker, "KEYDPCM %d %d %d %d %d %d 0 %d\n", number, note / 12, note % 12, sample, pitch, loops,
              one_in(maker, 2) ? -1 : pitch * 8);
    }
}

static int effect_argument(Maker *maker, char letter) {
    if (one_in(maker, 4) && letter != 'F')
        return letter == 'P' ? 0x80 : 0;
    switch (letter) {
    case 'B': return pick(maker, 0, ORDERS);
    case 'F': return has(maker, 't') && one_in(maker, 2) ? pick(maker, 80, 255) : pick(maker, 0, 8);
    case 'D':
    case 'G':
    case 'S':
    case 'V': return pick(maker, 0, 9);
    default: return pick(maker, 0, one_in(maker, 2) ? 255 : 20);
    }
}

static void write_effect(Maker *maker) {
    char letter = "01234ABDFGPQRSV"[pick(maker, 0, 14)];
    bool jumps = letter == 'B' || letter == 'D';
    if (has(maker, letter) && one_in(maker, jumps ? 40 : letter == 'F' ? 8 : 2) && !(jumps && has(maker, 'x')))
        WRITE(maker, " %c%02X", letter, effect_argument(maker, letter));
    else
        WRITE(maker, " ...");
}

static void write_cell(Maker *maker, int channel) {
    static const char names[][3] = {"C-", "C#", "D-", "D#", "E-", "F-", "F#", "G-", "G#", "A-", "A#", "B-"};
    int kind = pick(maker, 0, 11), note = one_in(maker, 8) ? pick(maker, 0, 95) : pick(maker, 24, 60);
    if (kind < 4 && channel == 3)
        WRITE(maker, " : %X-#", note % 16);
    else if (kind < 4)
        WRITE(maker, " : %s%d", names[note % 12], note / 12);
    else
        WRITE(maker, " : %s", kind == 4 ? "---" : kind < 7 && has(maker, 'r') ? "===" : "...");
    if (kind < 3 || (has(maker, 'i') && one_in(maker, 4)))
        WRITE(maker, " %02X", pick(maker, 0, INSTRUMENTS - 1));
    else
        WRITE(maker, " ..");
    WRITE(maker, " %c", has(maker, 'c') && one_in(maker, 4) ? "0123456789ABCDEF"[pick(maker, 0, 15)] : '.');
    write_effect(maker);
    write_effect(maker);
}

static void write_track(Maker *maker) {
    bool ends = has(maker, 'x');
    int rows = pick(maker, 4, ends ? 8 : 24), orders = ends ? 1 : ORDERS, speed = pick(maker, 1, 7);
    int channels = pick(maker, 1, 15) | (ends ? 0 : pick(maker, 1, 15)) | (has(maker, 's') && !one_in(maker, 4)) << 4;
    WRITE(maker, "TRACK %d %d %d \"track\"\n", rows, speed, has(maker, 't') ? pick(maker, 90, 200) : 150);
    for (int order = 0; order < orders; order++) {
        WRITE(maker, "ORDER %02X :", order);
        for (int channel = 0; channel < 5; channel++)
            WRITE(maker, " %02X", ends ? 0 : pick(maker, 0, PATTERNS));
        WRITE(maker, "\n");
    }
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        WRITE(maker, "PATTERN %02X\n", pattern);
        for (int row = 0; row < rows; row++) {
            WRITE(maker, "ROW %02X", row);
            for (int channel = 0; channel < 5; channel++) {
                if (channels >> channel & 1)
                    write_cell(maker, channel);
                else
                    WRITE(maker, " : ... .. . ... ...");
            }
            WRITE(maker, ends && row == rows - 1 ? " C00\n" : "\n");
        }
    }
}

const char *random_module(Arena *arena, ModuleRecipe recipe) {
    Maker maker = {.arena = arena, .recipe = recipe};
    WRITE(&maker, "# %sFamiTracker text export\n", has(&maker, 'n') ? "Dn-" : "");
    for (int kind = 0; kind < 5; kind++)
        for (int number = 0; number < MACROS; number++)
            write_macro(&maker, kind, number);
    write_samples(&maker);
    for (int number = 0; number < INSTRUMENTS; number++)
        write_instrument(&maker, number);
    for (int track = 0; track < recipe.tracks; track++)
        write_track(&maker);
    return maker.text.items;
}
