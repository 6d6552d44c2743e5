#include "compare.h"

#include <string.h>

#include "console/console.h"
#include "ir/interpreter.h"
#include "support/dice.h"

enum { PPU_CONTROL = 0x2000, PAD_PORT = 0x4016, NMI_ON = 0x80, START_UP_CYCLES = 400000, CYCLES_PER_STEP = 1500 };

/* A place in the trace. */
typedef struct {
    Arena *arena;
    const Trace *trace;
    int next;
    bool skips_waits;
    int polls; /* of the controllers */
    const char *difference;
} Cursor;

static bool is_over(Cursor *cursor) {
    const Trace *trace = cursor->trace;
    while (cursor->skips_waits && cursor->next < trace->events.count &&
           trace->events.items[cursor->next].kind == EVENT_WAIT)
        cursor->next++;
    return cursor->difference || cursor->next == trace->events.count;
}

static const char *describe(Arena *arena, Event event) {
    switch (event.kind) {
    case EVENT_READ: return arena_format(arena, "a read of $%04X", event.address);
    case EVENT_WRITE: return arena_format(arena, "a write of %d to $%04X", event.value, event.address);
    case EVENT_WAIT: return "a wait";
    }
    UNREACHABLE();
}

static void expected_instead(Cursor *cursor, const char *seen) {
    Event event = cursor->trace->events.items[cursor->next];
    cursor->difference = arena_format(cursor->arena, "event %d is %s, not %s (line %d)", cursor->next, seen,
                                      describe(cursor->arena, event), event.span.source ? span_line(event.span) : 0);
}

/* The expected event, if what happened is that; otherwise NULL. */
static const Event *observe(Cursor *cursor, Event seen) {
    if (is_over(cursor))
        return NULL;
    const Event *event = &cursor->trace->events.items[cursor->next];
    if (seen.kind != event->kind || seen.address != event->address ||
        (seen.kind == EVENT_WRITE && seen.value != event->value)) {
        expected_instead(cursor, describe(cursor->arena, seen));
        return NULL;
    }
    cursor->next++;
    return event;
}

static uint8_t observe_read(Cursor *cursor, int address) {
    const Event *event = observe(cursor, (Event){.kind = EVENT_READ, .address = address});
    return event ? (uint8_t)event->value : 0;
}

static void observe_write(Cursor *cursor, int address, uint8_t value) {
    observe(cursor, (Event){.kind = EVENT_WRITE, .address = address, .value = value});
}

static void observe_strobe(Cursor *cursor, uint8_t value, uint8_t *pads) {
    cursor->polls += value & 1;
    for (int i = 0; i < 2; i++)
        pads[i] = buttons_at(cursor->polls, i + 1);
}

typedef uint8_t Peek(void *context, const Variable *variable, int offset);

static const Event *observe_wait(Cursor *cursor, Peek *peek, void *context) {
    const Event *event = observe(cursor, (Event){.kind = EVENT_WAIT});
    if (!event)
        return NULL;
    const uint8_t *expected = event->globals;
    FOR_EACH (Variable *, variable, cursor->trace->globals) {
        for (int offset = 0; offset < variable->type->size; offset++, expected++) {
            uint8_t seen = peek(context, variable, offset);
            if (seen != *expected) {
                cursor->difference = arena_format(cursor->arena, "at event %d, a wait, byte %d of %s is %d, not %d",
                                                  cursor->next - 1, offset, variable->name, seen, *expected);
                return NULL;
            }
        }
    }
    return event;
}

typedef struct {
    Cursor cursor;
    const Build *build;
    Console *console;
    bool wants_nmi; /* the program has turned it on, though the PPU is not told */
    bool is_waiting;
    const Event *last_wait;
} RomRun;

static uint8_t peek_rom(void *context, const Variable *variable, int offset) {
    const RomRun *run = context;
    ByteLocation location;
    int address = build_locate(run->build, variable, offset, &location);
    return address == NO_ADDRESS ? location.constant : console_peek(run->console, (uint16_t)address) & location.mask;
}

static uint8_t on_read(void *context, Console *console, uint16_t address) {
    RomRun *run = context;
    uint8_t value = observe_read(&run->cursor, address);
    console->stopped = is_over(&run->cursor);
    return value;
}

static void on_write(void *context, Console *console, uint16_t address, uint8_t value) {
    RomRun *run = context;
    if (address == PPU_CONTROL) {
        run->wants_nmi = value & NMI_ON;
        console->ppu.control &= ~NMI_ON;
    } else if (address == PAD_PORT) {
        observe_strobe(&run->cursor, value, console->pads);
    } else if (address >= FIRST_PORT) {
        observe_write(&run->cursor, address, value);
        console->stopped = is_over(&run->cursor);
    }
}

static void on_wait(void *context, Console *console) {
    RomRun *run = context;
    run->is_waiting = console->stopped = true;
}

static int compare_entries(const void *a, const void *b) { return memcmp(a, b, 4); }

/* Gives hidden sprites one value, and sorts those whose order is free to the end. */
static void tidy_oam(const uint8_t *oam, uint64_t owned, uint8_t (*tidy)[4]) {
    int count = 0, owned_count = 0;
    for (int is_owned = 1; is_owned >= 0; owned_count = is_owned-- ? count : owned_count) {
        for (int slot = 0; slot < 64; slot++) {
            const uint8_t *entry = oam + 4 * slot;
            if ((int)(owned >> slot & 1) == is_owned && entry[0] < SCREEN_HEIGHT - 1)
                memcpy(tidy[count++], (uint8_t[]){entry[0], entry[1], entry[2] & 0xE3, entry[3]}, 4);
            else if ((int)(owned >> slot & 1) == is_owned)
                memset(tidy[count++], 0xFF, 4);
        }
    }
    qsort(tidy + owned_count, (size_t)(count - owned_count), 4, compare_entries);
}

static void compare_part(RomRun *run, const char *part, const uint8_t *seen, const uint8_t *expected, int size) {
    if (run->cursor.difference || !memcmp(seen, expected, (size_t)size))
        return;
    int at = 0;
    while (seen[at] == expected[at])
        at++;
    run->cursor.difference =
        arena_format(run->cursor.arena, PICTURE_DIFFERENCE " after event %d, byte %d of %s is %d, not %d",
                     (int)(run->last_wait - run->cursor.trace->events.items), at, part, seen[at], expected[at]);
}

/* The PPU now holds what the program had drawn at its last wait. */
static void compare_picture(RomRun *run) {
    const Picture *expected = run->last_wait->picture;
    const Ppu *ppu = &run->console->ppu;
    uint8_t seen_oam[64][4], expected_oam[64][4], palette[32];
    tidy_oam(ppu->oam, expected->owned_slots, seen_oam);
    tidy_oam((const uint8_t *)expected->oam, expected->owned_slots, expected_oam);
    compare_part(run, "the sorted sprites", (uint8_t *)seen_oam, (uint8_t *)expected_oam, sizeof seen_oam);
    compare_part(run, "the nametable", ppu->nametables, expected->nametable, SCREEN_BYTES);
    for (int i = 0; i < COUNT_OF(palette); i++)
        palette[i] = i && i % 4 == 0 ? expected->palette[i] : ppu->palette[i];
    compare_part(run, "the palette", palette, expected->palette, sizeof palette);
    int address = ppu->next_address;
    uint8_t scroll[] = {address % 32 * 8 + ppu->fine_x, address / 32 % 32 * 8 + (address >> 12 & 7), address >> 10 & 3};
    compare_part(run, "the scroll", scroll, (uint8_t[]){expected->scroll_x, expected->scroll_y, 0}, sizeof scroll);
}

static void start_vblank(RomRun *run) {
    run->console->ppu.control |= run->wants_nmi ? NMI_ON : 0;
    console_force_nmi(run->console);
    run->console->ppu.control &= ~NMI_ON;
}

static const char *run_rom(RomRun *run, uint32_t seed) {
    Cursor *cursor = &run->cursor;
    Bytes rom = run->build->rom;
    Console *console = run->console = console_new(cursor->arena, rom.items, (size_t)rom.count, REGION_NTSC, seed | 1);
    console->context = run;
    console->on_read = on_read;
    console->on_write = on_write;
    console->on_wait = on_wait;
    Dice dice = {seed};
    int64_t cycles_left = START_UP_CYCLES + (int64_t)cursor->trace->steps * CYCLES_PER_STEP;
    while (!is_over(cursor)) {
        bool interrupts = cursor->skips_waits && run->wants_nmi && !console->nmi_depth && !console->nmi_pending;
        bool in_nmi = cursor->skips_waits && console->nmi_depth;
        int64_t start = console->cycles;
        run->is_waiting = console->stopped = false;
        console_run_cycles(console, !cursor->skips_waits ? cycles_left : interrupts ? dice_roll(&dice, 1, 600) : 50);
        cycles_left -= in_nmi ? 1 : console->cycles - start;
        if (console->fault_count)
            return arena_format(cursor->arena, "%s at $%04X", console->fault.what, console->fault.pc);
        if (run->is_waiting && run->wants_nmi && !cursor->skips_waits) {
            if (run->last_wait)
                compare_picture(run);
            run->last_wait = observe_wait(cursor, peek_rom, run);
        }
        if (run->is_waiting || (interrupts && run->wants_nmi))
            start_vblank(run);
        if ((cycles_left <= 0 || console->vblank_count > 50000) && !is_over(cursor))
            expected_instead(cursor, "never reached");
    }
    return cursor->difference;
}

const char *compare_rom(Arena *arena, const Trace *trace, const Build *build, uint32_t seed) {
    return run_rom(&(RomRun){.cursor = {.arena = arena, .trace = trace}, .build = build}, seed);
}

const char *compare_interrupted_rom(Arena *arena, const Trace *trace, const Build *build, uint32_t seed) {
    return run_rom(&(RomRun){.cursor = {.arena = arena, .trace = trace, .skips_waits = true}, .build = build}, seed);
}

typedef struct {
    Cursor cursor;
    const Module *module;
    const Lowered *lowered;
    Interpreter *interpreter;
    uint8_t ram[CONSOLE_RAM_BYTES]; /* for `absolute` variables */
    uint8_t pads[2];
} ModuleRun;

static uint8_t peek_module(void *context, const Variable *variable, int offset) {
    const ModuleRun *run = context;
    ByteLocation location = locate_byte(run->lowered, variable, offset);
    if (!location.object)
        return location.constant;
    return interpreter_bytes(run->interpreter, run->module->objects.items[location.object->id])[location.offset] &
           location.mask;
}

/* Other hardware reads as all ones, which ends a wait for VBlank. */
static uint8_t read_port(void *context, int address) {
    ModuleRun *run = context;
    if (address < CONSOLE_RAM_BYTES)
        return run->ram[address];
    if (address == PAD_PORT || address == PAD_PORT + 1) {
        uint8_t bits = run->pads[address - PAD_PORT];
        run->pads[address - PAD_PORT] = bits >> 1 | 0x80;
        return 0x40 | (bits & 1);
    }
    return address < FIRST_PORT ? 0xFF : observe_read(&run->cursor, address);
}

static void write_port(void *context, int address, uint8_t value) {
    ModuleRun *run = context;
    if (address < CONSOLE_RAM_BYTES)
        run->ram[address] = value;
    else if (address == PAD_PORT)
        observe_strobe(&run->cursor, value, run->pads);
    else if (address >= FIRST_PORT)
        observe_write(&run->cursor, address, value);
}

static bool on_sync(void *context, Interpreter *interpreter) {
    ModuleRun *run = context;
    observe_wait(&run->cursor, peek_module, run);
    return !is_over(&run->cursor) && interpret(interpreter, run->module->nmi) == RUN_RETURNED;
}

const char *compare_module(Arena *arena, const Trace *trace, const Module *module, const Lowered *lowered) {
    ModuleRun run = {.cursor = {.arena = arena, .trace = trace}, .module = module, .lowered = lowered};
    InterpreterHooks hooks = {
        .context = &run, .read_port = read_port, .write_port = write_port, .on_sync = on_sync, .checks_ranges = true};
    run.interpreter = interpreter_new(arena, module, &hooks, START_UP_CYCLES + (long)trace->steps * CYCLES_PER_STEP);
    if (interpret(run.interpreter, module->reset) == RUN_FAULT && !run.cursor.difference)
        return interpreter_fault(run.interpreter);
    if (!is_over(&run.cursor))
        expected_instead(&run.cursor, "never reached");
    return run.cursor.difference;
}
