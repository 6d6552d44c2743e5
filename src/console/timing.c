/* The frame's three events, and the figures taken at the start of each VBlank. The PPU's position is worked out from
 * the CPU's cycle count, in fifths of a dot because a PAL cycle is 3.2 dots. */
#include "console/parts.h"

enum { FIFTHS = 5 };
typedef enum { EVENT_VBLANK_START, EVENT_VBLANK_END, EVENT_PICTURE_START, EVENT_COUNT } Event;

typedef struct {
    int cycle_fifths, lines, vblank_line, warm_up_cycles;
} Timing;

const char *const region_names[REGION_COUNT] = {"ntsc", "pal", "dendy"};

static const Timing timings[] = {
    [REGION_NTSC] = {15, 262, 241, 29658},
    [REGION_PAL] = {16, 312, 241, 33132},
    [REGION_DENDY] = {15, 312, 291, 33132},
};

static int event_dot(Region region, Event event) {
    const Timing *timing = &timings[region];
    if (event == EVENT_PICTURE_START)
        return timing->lines * LINE_DOTS;
    return (event == EVENT_VBLANK_START ? timing->vblank_line : timing->lines - 1) * LINE_DOTS + 1;
}

int region_frame_cycles(Region region) {
    int fifths = timings[region].cycle_fifths;
    return (event_dot(region, EVENT_PICTURE_START) * FIFTHS + fifths - 1) / fifths;
}

int region_vblank_cycles(Region region) {
    int dots = event_dot(region, EVENT_VBLANK_END) - event_dot(region, EVENT_VBLANK_START);
    return dots * FIFTHS / timings[region].cycle_fifths;
}

int timing_dot(const Console *console) {
    return (int)((console->cycles * timings[console->region].cycle_fifths - console->picture_start) / FIFTHS);
}

Period timing_period(const Console *console) {
    if (console->next_event == EVENT_VBLANK_START)
        return timing_dot(console) < SCREEN_HEIGHT * LINE_DOTS ? PERIOD_PICTURE : PERIOD_AFTER_PICTURE;
    return console->next_event == EVENT_VBLANK_END ? PERIOD_VBLANK : PERIOD_BEFORE_PICTURE;
}

bool timing_is_warming_up(const Console *console) { return console->cycles < timings[console->region].warm_up_cycles; }

static void schedule(Console *console, Event event) {
    int fifths = timings[console->region].cycle_fifths;
    int64_t due = console->picture_start + event_dot(console->region, event) * FIFTHS;
    console->next_event = event;
    console->next_event_cycle = (due + fifths - 1) / fifths;
}

void timing_reset(Console *console) {
    console->ppu.sprite_zero_dot = NO_HIT;
    schedule(console, EVENT_VBLANK_START);
}

static void start_vblank(Console *console) {
    picture_advance(console, SCREEN_HEIGHT * LINE_DOTS);
    int64_t now = console->next_event_cycle - 1;
    if (console->frame >= 0) {
        FrameFigures *figures = &console->figures;
        *figures = console->running;
        figures->cycles = (int)(now - console->vblank_start);
        figures->busy = MAX(0, figures->cycles - figures->idle - figures->dma);
        console->frame++;
        console->frame_ended = true;
    }
    console->running = (FrameFigures){0};
    console->last_loop.changed = true;
    console->vblank_start = now;
    console->vblank_count++;
    console->ppu.in_vblank = true;
    console->ppu.oam_decayed = !console_is_rendering(console);
    console->nmi_taken = false;
    console->nmi_pending = console->ppu.control & CONTROL_NMI;
}

static void start_picture(Console *console) {
    Ppu *ppu = &console->ppu;
    ppu->odd_frame = !ppu->odd_frame;
    bool skips_dot = ppu->odd_frame && console_is_rendering(console) && console->region == REGION_NTSC;
    console->picture_start += (event_dot(console->region, EVENT_PICTURE_START) - skips_dot) * FIFTHS;
    if (console->frame < 0 && console->nmi_taken && console_is_rendering(console))
        console->frame = 0;
    picture_begin(console);
}

void timing_catch_up(Console *console) {
    while (console->cycles >= console->next_event_cycle) {
        if (console->next_event == EVENT_VBLANK_START) {
            start_vblank(console);
        } else if (console->next_event == EVENT_VBLANK_END) {
            console->ppu.in_vblank = false;
            console->ppu.sprite_zero_dot = NO_HIT;
        } else {
            start_picture(console);
        }
        schedule(console, (console->next_event + 1) % EVENT_COUNT);
    }
}

void console_force_nmi(Console *console) {
    for (int count = console->vblank_count; count == console->vblank_count;) {
        console->cycles = console->next_event_cycle;
        timing_catch_up(console);
    }
}
