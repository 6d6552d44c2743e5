/* Each instruction run is a sample, charged to its address and to the chain of calls that led there. A frame's samples
 * are kept until it ends, so that those which turn out to be a wait loop can be taken back. */
#include "cli/profiler.h"

#include <string.h>

#include "base/table.h"
#include "cli/code_map.h"
#include "front/front.h"

enum { JSR_OPCODE = 0x20, JMP_OPCODE = 0x4C, MAX_DEPTH = 256 };

/* One chain of calls. */
typedef struct Chain {
    struct Chain *caller, *first_callee, *next_sibling;
    int site;      /* the offset in PRG of the last call; -1 for the root of a thread */
    int user_site; /* that of the last call made from the user's text, or -1 */
    int depth;
    int64_t cycles; /* of its own samples */
} Chain;

typedef struct {
    Chain *chain;
    int at, cycles;
} Sample;
typedef VEC(Sample) Samples;

typedef struct {
    int64_t own[PRG_BYTES];     /* cycles of the instruction */
    int64_t called[PRG_BYTES];  /* and of all that it called */
    int64_t unlined[PRG_BYTES]; /* those of `own` that no line answers for */
    int64_t lined[PRG_BYTES];   /* and those of the runtime that its line answers for */
} Counts;

typedef struct {
    Chain *chain;
    uint8_t stack_pointer; /* on entry; the call has ended once the stack is shallower */
} OpenCall;

typedef struct {
    Arena *arena;
    Profile *profile;
    const CodePlace *places;
    bool *is_user_code;
    VEC(Chain *) chains;
    Chain *main_root, *nmi_root;
    VEC(OpenCall) calls;
    Samples samples, worst_samples;
    Counts *counts;
    /* The console as it was at the last sample. */
    int64_t cycles;
    FrameFigures running;
    int nmi_depth, last_at;
} Profiler;

static Chain *new_chain(Profiler *profiler, Chain *caller, int site) {
    Chain *chain = NEW(profiler->arena, Chain);
    *chain = (Chain){.caller = caller, .site = site, .user_site = -1};
    if (caller) {
        chain->user_site = profiler->is_user_code[site] ? site : caller->user_site;
        chain->depth = caller->depth + 1;
        chain->next_sibling = caller->first_callee;
        caller->first_callee = chain;
    }
    PUSH(profiler->arena, profiler->chains, chain);
    return chain;
}

static Chain *current_chain(const Profiler *profiler) {
    return profiler->calls.count ? LAST(profiler->calls).chain : profiler->main_root;
}

static void enter(Profiler *profiler, int site, uint8_t stack_pointer) {
    Chain *caller = current_chain(profiler), *chain = caller->first_callee;
    while (chain && chain->site != site)
        chain = chain->next_sibling;
    if (caller->depth < MAX_DEPTH)
        PUSH(profiler->arena, profiler->calls,
             (OpenCall){chain ? chain : new_chain(profiler, caller, site), stack_pointer});
}

static void follow_calls(Profiler *profiler, const Console *console, int at) {
    enum { NMI_PUSHES = 3 };
    bool entered_nmi = console->nmi_depth > profiler->nmi_depth;
    int stack_pointer = console->cpu.s + (entered_nmi ? NMI_PUSHES : 0);
    while (profiler->calls.count && LAST(profiler->calls).stack_pointer < stack_pointer)
        profiler->calls.count--;
    uint8_t last_opcode = console->prg[profiler->last_at];
    bool is_tail_call = last_opcode == JMP_OPCODE && profiler->places[at].starts_routine && !entered_nmi &&
                        profiler->places[at].routine != profiler->places[profiler->last_at].routine;
    if (last_opcode == JSR_OPCODE || is_tail_call)
        enter(profiler, profiler->last_at, (uint8_t)stack_pointer);
    if (entered_nmi)
        PUSH(profiler->arena, profiler->calls, (OpenCall){profiler->nmi_root, console->cpu.s});
    profiler->nmi_depth = console->nmi_depth;
    profiler->last_at = at;
}

/* Gives the last sample its cycles, less any DMA stall, and takes back the samples of a wait. */
static void close_sample(Profiler *profiler, const Console *console, FrameFigures running) {
    Samples *samples = &profiler->samples;
    if (samples->count) {
        LAST(*samples).cycles = (int)(console->cycles - profiler->cycles) - (running.dma - profiler->running.dma);
        profiler->cycles = console->cycles;
    }
    for (int idle = running.idle - profiler->running.idle; idle > 0 && samples->count;)
        idle -= POP(*samples).cycles;
    profiler->running = running;
}

static void take_sample(void *context, Console *console) {
    Profiler *profiler = context;
    int at = console->cpu.pc % PRG_BYTES;
    follow_calls(profiler, console, at);
    if (console->frame < 1)
        return;
    close_sample(profiler, console, console->running);
    PUSH(profiler->arena, profiler->samples, (Sample){current_chain(profiler), at, 0});
}

static void count_samples(const Profiler *profiler, const Samples *samples, Counts *counts) {
    FOR_EACH (Sample, sample, *samples) {
        int line_at = profiler->is_user_code[sample.at] ? sample.at : sample.chain->user_site;
        counts->own[sample.at] += sample.cycles;
        sample.chain->cycles += sample.cycles;
        if (line_at >= 0)
            counts->lined[line_at] += sample.cycles;
        else
            counts->unlined[sample.at] += sample.cycles;
    }
}

/* Callees come after their callers in the list. Leaves every chain at 0. */
static void count_calls(const Profiler *profiler, Counts *counts) {
    for (int i = profiler->chains.count - 1; i >= 0; i--) {
        Chain *chain = profiler->chains.items[i];
        if (chain->caller) {
            counts->called[chain->site] += chain->cycles;
            chain->caller->cycles += chain->cycles;
        }
        chain->cycles = 0;
    }
}

static void end_frame(void *context, Console *console) {
    Profiler *profiler = context;
    Profile *profile = profiler->profile;
    if (console->frame > 1) {
        close_sample(profiler, console, console->figures);
        count_samples(profiler, &profiler->samples, profiler->counts);
        FrameCost cost = {console->figures, was_slow_frame(console), console_crowded_lines(console)};
        PUSH(profiler->arena, profile->frames, cost);
        profile->cycles += cost.figures.busy;
        if (profile->frames.count == 1 ||
            cost.figures.busy > profile->frames.items[profile->worst_frame].figures.busy) {
            profile->worst_frame = profile->frames.count - 1;
            Samples spare = profiler->worst_samples;
            profiler->worst_samples = profiler->samples;
            profiler->samples = spare;
        }
    }
    profiler->samples.count = 0;
    profiler->cycles = console->cycles;
    profiler->running = console->running;
}

/* Routines of the same name in different files stay apart. */
static RoutineCost *routine_cost(Profiler *profiler, Table *table, const Origin *origin) {
    const Source *source = origin->span.source;
    const char *name = origin->routine ? origin->routine : "?";
    const char *key = arena_format(profiler->arena, "%s %s", name, source ? source->path : "");
    int *index = table_get(table, key, strlen(key));
    if (!index) {
        index = arena_copy(profiler->arena, &profiler->profile->routines.count, sizeof *index);
        table_put(profiler->arena, table, key, strlen(key), index);
        RoutineCost cost = {.name = name, .is_runtime = !source || source->is_runtime};
        const Routine *routine = cost.is_runtime ? find_runtime_routine(profiler->profile->build->program, name) : NULL;
        cost.is_detail = cost.is_runtime && !(routine && find_attribute(&routine->attributes, "public"));
        PUSH(profiler->arena, profiler->profile->routines, cost);
    }
    return &profiler->profile->routines.items[*index];
}

static void sum_routines(Profiler *profiler, const Counts *worst) {
    const Counts *all = profiler->counts;
    Table table = {0};
    for (int at = 0; at < PRG_BYTES; at++) {
        const Origin *innermost = all->own[at] || all->called[at] ? profiler->places[at].origin : NULL;
        for (const Origin *origin = innermost; origin; origin = origin->inlined_at) {
            RoutineCost *cost = routine_cost(profiler, &table, origin);
            cost->self += origin == innermost ? all->own[at] : 0;
            cost->total += all->own[at] + all->called[at];
            cost->in_worst_frame += worst->own[at] + worst->called[at];
            cost->is_detail &= origin != innermost || !all->unlined[at];
            cost->has_own_code |= !origin->inlined_at;
        }
    }
}

static void sum_lines(Profiler *profiler) {
    Profile *profile = profiler->profile;
    FOR_EACH (const Source *, source, profile->build->program->sources) {
        if (source->is_runtime)
            continue;
        int64_t *cycles = NEW_ARRAY(profiler->arena, int64_t, source->line_starts.count + 1);
        for (int at = 0; at < PRG_BYTES; at++) {
            const Origin *origin = profiler->counts->lined[at] ? user_origin(profiler->places[at].origin) : NULL;
            if (origin && origin->span.source == source)
                cycles[span_line(origin->span)] += profiler->counts->lined[at];
        }
        for (int line = 1; line <= source->line_starts.count; line++)
            if (cycles[line])
                PUSH(profiler->arena, profile->lines, (LineCost){source, line, cycles[line]});
    }
}

static int by_total(const void *left, const void *right) {
    const RoutineCost *a = left, *b = right;
    return a->total != b->total ? (a->total < b->total ? 1 : -1)
           : a->self != b->self ? (a->self > b->self ? 1 : -1)
                                : strcmp(a->name, b->name);
}

static int by_cycles(const void *left, const void *right) {
    const LineCost *a = left, *b = right;
    if (a->cycles != b->cycles)
        return a->cycles < b->cycles ? 1 : -1;
    return a->source == b->source ? a->line - b->line : strcmp(a->source->path, b->source->path);
}

static void sum_up(Profiler *profiler) {
    Profile *profile = profiler->profile;
    Counts *worst = NEW(profiler->arena, Counts);
    count_calls(profiler, profiler->counts);
    count_samples(profiler, &profiler->worst_samples, worst);
    count_calls(profiler, worst);
    sum_routines(profiler, worst);
    sum_lines(profiler);
    if (profile->routines.count)
        qsort(profile->routines.items, (size_t)profile->routines.count, sizeof(RoutineCost), by_total);
    if (profile->lines.count)
        qsort(profile->lines.items, (size_t)profile->lines.count, sizeof(LineCost), by_cycles);
}

Profile *profile_play(Player *player, const Script *script) {
    Arena *arena = player->arena;
    Console *console = player->console;
    Profiler *profiler = NEW(arena, Profiler);
    *profiler = (Profiler){.arena = arena,
                           .profile = NEW(arena, Profile),
                           .places = map_code(arena, player->build->cartridge.image),
                           .is_user_code = NEW_ARRAY(arena, bool, PRG_BYTES),
                           .counts = NEW(arena, Counts),
                           .last_at = console->cpu.pc % PRG_BYTES};
    *profiler->profile = (Profile){.build = player->build,
                                   .frame_budget = region_frame_cycles(console->region),
                                   .vblank_budget = region_vblank_cycles(console->region)};
    for (int at = 0; at < PRG_BYTES; at++)
        profiler->is_user_code[at] = user_origin(profiler->places[at].origin);
    profiler->main_root = new_chain(profiler, NULL, -1);
    profiler->nmi_root = new_chain(profiler, NULL, -1);
    console->on_instruction = take_sample;
    console->always_skips_waits = true;
    player->after_frame = end_frame;
    console->context = player->context = profiler;

    /* One frame more makes up for frame 0. */
    player->frame_limit += player->frame_limit > 0;
    if (!player_play(player, script))
        return NULL;
    player->frame_limit = MAX(2, console->frame);
    if (!player_play(player, &(Script){0}))
        return NULL;
    sum_up(profiler);
    return profiler->profile;
}
