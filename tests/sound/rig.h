/* Builds a program that makes sound calls as its pads say, and runs it while watching the APU. */
#pragma once
#include "assets/soundtrack.h"
#include "cli/compile.h"
#include "model.h"

/* Pad 1 gives the call and pad 2 its argument. The NMI of the next frame acts on it. */
typedef enum {
    CALL_NONE,
    CALL_PLAY,
    CALL_STOP,
    CALL_PAUSE,
    CALL_RESUME,
    CALL_EFFECT,
    CALL_BEEP,
    CALL_NOISE,
    CALL_STALL,
    CALL_LOAD_SCREEN
} Call;
enum { TONE_FRAMES = 20, STALL_FRAMES = 5 };

typedef struct {
    const char *songs, *effects; /* the text of each module, or NULL */
    bool tones, screen;
    const char *level; /* as -O takes it, or NULL */
} Jukebox;

typedef struct {
    Console *console;
    uint8_t registers[0x18];
    bool loaded[CHANNEL_DPCM]; /* its length counter */
    bool sample_started;       /* in the last frame */
    int needless_restarts;     /* writes of the same value to a pulse's high period */
} Apu;

const char *write_scratch_file(Arena *arena, const char *folder, const char *name, const char *text);
/* Prints the errors and fails the test when it does not compile. */
Build *build_source(Arena *arena, const char *path, const char *text, const char *level);
Build *build_jukebox(Arena *arena, Jukebox jukebox);

/* From random memory. */
Apu *apu_new(Arena *arena, const Build *build, Region region);
void apu_run_frame(Apu *apu, Call call, int argument);
Tone apu_tone(const Apu *apu, int channel);

bool same_tone(Tone a, Tone b);
/* NULL when the APU is as the model says, on every channel; otherwise the first difference. */
const char *find_difference(Arena *arena, const Apu *apu, const Model *model);
bool started_sample_is(const Apu *apu, const SampleKey *key);
