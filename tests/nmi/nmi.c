/* Lands an NMI before every instruction of a sample's update, and checks that no result changes.
 *
 * A sample reads the port Go as each update starts, does its work only if that gives 1, and writes Go when it has
 * finished. Its VBlank callback writes the port Echo, with the same values in every frame. Globals whose names start
 * with "Blank" depend on the number of frames, and are not compared. */
#include "support/testing.h"

#include <string.h>

#include "support/building.h"

enum { GO_PORT = 0x4020, ECHO_PORT = 0x4021, SEED_PORT = 0x4022, SEED = 173 };
enum { UPDATES = 3, IDLE_UPDATES = 3, MOST_CYCLES = 1000000 };

/* What must show either the whole of an update or none of it. */
typedef struct {
    uint8_t oam[256], palette[32];
    int scroll, fine_x;
} Picture;

typedef struct {
    Console console;
    int starts;       /* updates begun since the last one that was told to work, inclusive */
    bool is_finished; /* the working update has ended */
    bool has_waited;
    uint32_t echo; /* a hash of this NMI's writes */
} State;

static uint8_t on_read(void *context, Console *console, uint16_t address) {
    State *state = context;
    if (address == SEED_PORT)
        return SEED;
    console->stopped = state->starts == IDLE_UPDATES;
    return state->starts++ == 0;
}

static void on_write(void *context, Console *console, uint16_t address, uint8_t value) {
    State *state = context;
    (void)console;
    state->is_finished |= address == GO_PORT;
    if (address == ECHO_PORT)
        state->echo = state->echo * 31 + value + 1;
}

static void on_wait(void *context, Console *console) {
    (void)console;
    ((State *)context)->has_waited = true;
}

static void copy_state(State *copy, const State *state) {
    *copy = *state;
    copy->console.context = copy;
}

static void step(State *state) {
    console_run_cycles(&state->console, 1);
    assert_false(state->console.stopped);
}

static Picture picture_of(const Console *console) {
    Picture picture = {.scroll = console->ppu.next_address, .fine_x = console->ppu.fine_x};
    for (int i = 0; i < COUNT_OF(picture.oam); i++)
        picture.oam[i] = console->ppu.oam[i & ~3] < SCREEN_HEIGHT - 1 ? console->ppu.oam[i] : 0xFF;
    memcpy(picture.palette, console->ppu.palette, sizeof picture.palette);
    return picture;
}

static bool same_picture(Picture a, Picture b) { return !memcmp(&a, &b, sizeof a); }

static void take_nmi(State *state) {
    state->echo = 0;
    console_force_nmi(&state->console);
    do
        step(state);
    while (state->console.nmi_depth);
}

static void run_to_wait(State *state) {
    for (state->has_waited = false; !state->has_waited;)
        step(state);
}

/* Runs idle updates, so that whatever was queued or staged reaches the PPU. */
static void settle(State *state) {
    console_run_cycles(&state->console, MOST_CYCLES);
    assert_int_equal(state->starts, IDLE_UPDATES + 1);
    state->console.stopped = false;
    if (state->console.fault_count)
        fail_msg("%s at $%04X", state->console.fault.what, state->console.fault.pc);
}

typedef struct {
    const char *name;
    IntList addresses;
} Global;
typedef VEC(Global) Globals;

static Globals find_globals(Arena *arena, const Build *build) {
    Globals globals = {0};
    FOR_EACH (Variable *, variable, build->program->variables) {
        if (variable->storage != STORAGE_GLOBAL || !variable->is_assigned || variable->span.source->is_runtime ||
            !strncmp(variable->name, "Blank", strlen("Blank")))
            continue;
        Global global = {.name = variable->name};
        for (int offset = 0; offset < variable->type->size; offset++) {
            ByteLocation location;
            int address = build_locate(build, variable, offset, &location);
            if (address != NO_ADDRESS)
                PUSH(arena, global.addresses, address);
        }
        PUSH(arena, globals, global);
    }
    assert_true(globals.count > 0);
    return globals;
}

static const char *find_difference(const Globals *globals, const Console *seen, const Console *expected) {
    FOR_EACH (Global, global, *globals)
        FOR_EACH (int, address, global.addresses)
            if (seen->ram[address] != expected->ram[address])
                return global.name;
    if (memcmp(seen->ppu.nametables, expected->ppu.nametables, sizeof seen->ppu.nametables) != 0)
        return "the background";
    return same_picture(picture_of(seen), picture_of(expected)) ? NULL : "sprites, scroll or palettes";
}

/* `state` is just after an NMI, and is left just after the one that shows the update. Gives the NMIs injected. */
static int check_update(Arena *arena, const char *level, const Globals *globals, State *state) {
    State *expected = NEW(arena, State), *trial = NEW(arena, State);
    state->starts = 0;
    state->is_finished = false;
    copy_state(expected, state);
    for (run_to_wait(expected); !expected->is_finished; run_to_wait(expected))
        take_nmi(expected);
    take_nmi(expected);
    Picture before = picture_of(&state->console), after = picture_of(&expected->console);
    uint32_t echo = expected->echo;
    assert_false(same_picture(before, after));
    settle(expected);
    run_to_wait(expected);

    int injected = 0;
    do {
        copy_state(trial, state);
        take_nmi(trial);
        Picture shown = picture_of(&trial->console);
        const char *changed = trial->echo != echo ? "the callback's results" : NULL;
        if (!same_picture(shown, before) && !same_picture(shown, after))
            changed = "the picture, which shows part of the update";
        settle(trial);
        run_to_wait(trial);
        if (changed || (changed = find_difference(globals, &trial->console, &expected->console)))
            fail_msg("at -O%s, an NMI before $%04X, %d instructions in, changes %s", level, state->console.cpu.pc,
                     injected, changed);
        injected++;
        state->has_waited = false;
        step(state);
        if (state->has_waited)
            take_nmi(state);
    } while (!state->has_waited || !state->is_finished);
    return injected;
}

static void check_sample(void **name) {
    static const char *const levels[] = {"0", "2", "s"};
    for (int i = 0; i < COUNT_OF(levels); i++) {
        Arena arena = {0};
        const Build *build =
            build_file(&arena, arena_format(&arena, PROJECT_DIR "/tests/nmi/%s", (char *)*name), levels[i]);
        Globals globals = find_globals(&arena, build);
        State *state = NEW(&arena, State);
        Console *console = &state->console;
        *console = *power_on(&arena, build, 1 + i);
        console->context = state;
        console->on_read = on_read;
        console->on_write = on_write;
        console->on_wait = on_wait;
        settle(state);
        run_to_wait(state);
        take_nmi(state);
        int injected = 0;
        for (int update = 0; update < UPDATES; update++) {
            console->pads[0] = (uint8_t)(PAD_A << update | PAD_RIGHT);
            injected += check_update(&arena, levels[i], &globals, state);
            /* The next update starts from a queue that has drained. */
            settle(state);
            run_to_wait(state);
            take_nmi(state);
        }
        print_message("-O%s: %d NMIs\n", levels[i], injected);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"arithmetic shared with the callback", check_sample, NULL, NULL, "arithmetic.nsp"},
        {"tiles, palettes and scroll", check_sample, NULL, NULL, "background.nsp"},
        {"sprites and metasprites", check_sample, NULL, NULL, "sprites.nsp"},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
