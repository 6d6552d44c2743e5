#include "cli/player.h"

#include <string.h>

#include "base/file.h"
#include "cli/code_map.h"
#include "cli/codes.h"
#include "cli/files.h"
#include "cli/screenshot.h"

void player_start(Player *player, Region region, uint32_t seed) {
    Bytes rom = player->build->rom;
    player->console = console_new(player->arena, rom.items, (size_t)rom.count, region, seed);
    player->ahead = NEW(player->arena, Console);
    assert(player->console);
}

static Console *copy_console(Player *player) {
    Console *copy = player->ahead;
    *copy = *player->console;
    copy->on_instruction = NULL;
    copy->on_write = NULL;
    return copy;
}

const Console *player_picture(Player *player, bool with_pixels) {
    Console *copy = copy_console(player);
    copy->draws = with_pixels;
    console_run_frame(copy);
    return copy;
}

const Console *player_last_picture(Player *player) {
    enum { FRAMES_TO_SHOW_TRAP = 10 };
    if (!player->has_trapped && !player->console->stopped)
        return player_picture(player, true);
    Console *copy = copy_console(player);
    copy->draws = true;
    copy->stopped = false;
    console_run_cycles(copy, FRAMES_TO_SHOW_TRAP * region_frame_cycles(copy->region));
    return copy;
}

static void stop(void *context, Console *console) {
    (void)context;
    console->stopped = true;
}

const Console *player_memory(Player *player) {
    enum { LONGEST_UPDATE_FRAMES = 30 };
    if (player->console->figures.idle)
        return player->console;
    Console *copy = copy_console(player);
    copy->on_wait = stop;
    console_run_cycles(copy, LONGEST_UPDATE_FRAMES * region_frame_cycles(copy->region));
    return copy->stopped ? copy : player->console;
}

bool was_slow_frame(const Console *console) {
    return console->frame > 1 && !console->figures.idle && console_is_rendering(console);
}

uint8_t read_variable_byte(const Build *build, const Console *console, const Variable *variable, int offset) {
    ByteLocation location;
    int address = build_locate(build, variable, offset, &location);
    return address == NO_ADDRESS ? location.constant : console_peek(console, (uint16_t)address) & location.mask;
}

static const char *frame_name(Player *player, int frame) {
    return frame < 0 ? "start-up" : arena_format(player->arena, "frame %d", frame);
}

static bool report_trap(Player *player) {
    const Lowered *lowered = player->build->lowered;
    int address = lowered->trap_cell ? object_address(player->build->cartridge.image, lowered->trap_cell) : NO_ADDRESS;
    if (address == NO_ADDRESS)
        return false;
    /* The two bytes are settled only once the program waits. */
    if (!console_peek(player->console, address) && !console_peek(player->console, address + 1))
        return false;
    const Console *settled = player_memory(player);
    int number = console_peek(settled, address) + 256 * console_peek(settled, address + 1);
    if (number < 1 || number > lowered->traps.count)
        return false;
    player->has_trapped = true;
    Trap trap = lowered->traps.items[number - 1];
    diag_error(player->diag, trap.span, E_TRAP, "the program stopped in %s: %s",
               frame_name(player, player->console->frame - 1), trap_message(trap.cause));
    diag_fix(player->diag, "correct the program here; `nespc explain E%d` describes each kind of stop", E_TRAP);
    return true;
}

static bool report_fault(Player *player, Span step) {
    Fault fault = player->console->fault;
    if (!player->console->fault_count)
        return false;
    const Origin *origin = NULL;
    if (fault.pc >= PRG_START)
        origin = user_origin(map_code(player->arena, player->build->cartridge.image)[fault.pc - PRG_START].origin);
    diag_error(player->diag, origin ? origin->span : step, E_HARDWARE_RULE,
               "%s, in %s at line %d of the picture ($%04X)", fault.what, frame_name(player, fault.frame), fault.line,
               fault.pc);
    diag_fix(player->diag, player->console->frame < 0
                               ? "make sure that the main block reaches nes.run"
                               : "use the PPU only from the VBlank callback, or through the nes calls");
    return true;
}

static bool is_at_limit(const Player *player) {
    return player->console->stopped || (player->frame_limit && player->console->frame >= player->frame_limit);
}

static bool play_frame(Player *player, const Step *step) {
    Console *console = player->console;
    memcpy(console->pads, step->pads, sizeof console->pads);
    console_run_frame(console);
    if (report_trap(player) || report_fault(player, step->span))
        return false;
    if (player->after_frame)
        player->after_frame(player->context, console);
    if (player->times_frames && player->forbids_slow_frames && was_slow_frame(console)) {
        diag_error(player->diag, step->span, E_SLOW_FRAME, "frame %d is slow: its work took more than %d cycles",
                   console->frame - 1, console->figures.busy);
        diag_fix(player->diag, "run `nespc profile` with this test as --input to see where they go");
        return false;
    }
    return true;
}

static bool hold(Player *player, const Step *step, int frames) {
    for (int i = 0; i < frames && !is_at_limit(player); i++)
        if (!play_frame(player, step))
            return false;
    return true;
}

static bool finish_start_up(Player *player, Span span) {
    return player->console->frame >= 0 || player->console->stopped || play_frame(player, &(Step){.span = span});
}

/* An expectation is the same as waiting for it for no frames. */
static bool await(Player *player, const Step *step) {
    if (!finish_start_up(player, step->span))
        return false;
    const char *shortfall = NULL;
    for (int left = step->frames; !is_at_limit(player); left--) {
        if (!test_condition(player, &step->condition, left == 0, &shortfall))
            return false;
        if (!shortfall)
            return true;
        if (left == 0) {
            const char *when = step->frames ? arena_format(player->arena, "within %d frames, ", step->frames) : "";
            diag_error(player->diag, step->span, E_EXPECTATION, "%s%s after %d frames", when, shortfall,
                       player->console->frame);
            diag_fix(player->diag, "correct the program, or the test if the program is right");
            return false;
        }
        if (!play_frame(player, step))
            return false;
    }
    return true;
}

static bool expect_screenshot(Player *player, const Step *step) {
    enum { MAX_PNG_BYTES = 4 << 20 };
    Arena *arena = player->arena;
    if (!finish_start_up(player, step->span))
        return false;
    const Console *picture = player_picture(player, true);
    Bytes png;
    int problem = read_file(arena, step->path, MAX_PNG_BYTES, &png);
    const char *difference = problem ? strerror(problem) : compare_screenshot(arena, picture, png);
    if (!difference)
        return true;
    if (player->updates_screenshots) {
        png = encode_screenshot(arena, picture);
        StringList inputs = build_inputs(arena, player->build);
        PUSH(arena, inputs, step->span.source->path);
        return write_one_file(player->diag, (OutputFile){step->path, png.items, (size_t)png.count}, &inputs);
    }
    diag_error(player->diag, step->span, E_SCREENSHOT, "the picture after %d frames does not match '%s': %s",
               player->console->frame, step->path, difference);
    diag_fix(player->diag, "if the picture is right, save it with `nespc test --update`");
    return false;
}

/* FCEUX runs two frames with no VBlank after power-on, and starts each later one with its VBlank. */
static int movie_frames_in_start_up(Player *player) {
    Console *copy = copy_console(player);
    console_run_frame(copy);
    return copy->vblank_count;
}

static bool play_step(Player *player, const Step *step, int *frames_to_skip) {
    switch (step->kind) {
    case STEP_HOLD: {
        int skipped = MIN(*frames_to_skip, step->frames);
        *frames_to_skip -= skipped;
        return hold(player, step, step->frames - skipped);
    }
    case STEP_HOLD_UNTIL: return await(player, step);
    case STEP_EXPECT: return !player->checks || await(player, step);
    case STEP_SCREENSHOT: return !player->checks || expect_screenshot(player, step);
    case STEP_FORBID_SLOW_FRAMES:
    case STEP_ALLOW_SLOW_FRAMES: player->forbids_slow_frames = step->kind == STEP_FORBID_SLOW_FRAMES; return true;
    }
    UNREACHABLE();
}

bool player_play(Player *player, const Script *script) {
    int frames_to_skip = script->counts_from_power_on ? movie_frames_in_start_up(player) : 0;
    for (int i = 0; i < script->steps.count; i++)
        if (!play_step(player, &script->steps.items[i], &frames_to_skip))
            return false;
    return hold(player, &(Step){0}, player->frame_limit) && finish_start_up(player, (Span){0});
}
