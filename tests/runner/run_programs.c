/* run_programs [-O0|-Os|-O2] [PATH...]: runs the Pascal tests in files or folders; by default all of tests/programs. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "cli/codes.h"
#include "cli/files.h"
#include "cli/player.h"
#include "cli/report.h"
#include "ir/analysis.h"
#include "notes.h"

#define PROGRAMS PROJECT_DIR "/tests/programs"
enum { PROBE_BYTE = 0x5000, PROBE_LOW, PROBE_WORD_HIGH, PROBE_INTEGER_HIGH, PROBE_DONE };

typedef struct {
    Arena *arena;
    Diagnostics *diag;
    const Source *source;
    Notes notes;
    IntList values;
    uint8_t low;
    bool is_done;
    Player player;
} Run;

static void probe(void *context, Console *console, uint16_t address, uint8_t value) {
    Run *run = context;
    if (address < PROBE_BYTE || address > PROBE_DONE || run->is_done)
        return;
    if (address == PROBE_DONE)
        run->is_done = console->stopped = true;
    else if (address == PROBE_LOW)
        run->low = value;
    else if (address == PROBE_BYTE)
        PUSH(run->arena, run->values, value);
    else
        PUSH(run->arena, run->values, run->low + 256 * (address == PROBE_WORD_HIGH ? value : (int8_t)value));
}

static void verify(void *context, Module *module, const char *pass) {
    Run *run = context;
    Arena scratch = {0};
    FOR_EACH (Function *, function, module->functions) {
        const char *problem = ir_verify(function, &scratch);
        if (problem) {
            fprintf(stderr, "%s: invalid IR in %s after %s: %s\n", run->source->path, function->name, pass, problem);
            abort();
        }
    }
    arena_free(&scratch);
}

static bool is_on_line_of(Span span, Note note) {
    return span.source == note.span.source && span_line(span) == span_line(note.span);
}

/* Takes what the notes expect out of the diagnostics, and adds an error for each that did not come. */
static void match_diagnostics(Run *run, const NoteList *notes) {
    Diagnostics *diag = run->diag;
    FOR_EACH (Note, note, *notes) {
        int at = 0;
        for (; at < diag->list.count; at++) {
            const Diagnostic *found = &diag->list.items[at];
            bool is_same =
                note.text ? found->code == E_TRAP && strstr(found->message, note.text) : found->code == note.value;
            if (is_same && found->fix && is_on_line_of(found->span, note))
                break;
        }
        if (at == diag->list.count)
            diag_error(diag, note.span, 0, "this did not come on this line, or came with no fix");
        else
            diag->list.items[at] = LAST(diag->list), diag->list.count--;
    }
}

static void match_values(Run *run) {
    const NoteList *expected = &run->notes.values;
    for (int i = 0; i < MAX(expected->count, run->values.count); i++) {
        if (i == expected->count) {
            diag_error(run->diag, (Span){run->source, 0, 0}, 0, "%d more values came than expected, the first %d",
                       run->values.count - i, run->values.items[i]);
            return;
        }
        Note note = expected->items[i];
        if (i == run->values.count) {
            diag_error(run->diag, note.span, 0, "only %d values came, and not this one", i);
            return;
        }
        if ((uint16_t)note.value != (uint16_t)run->values.items[i])
            diag_error(run->diag, note.span, 0, "got %d ($%02X)", run->values.items[i], run->values.items[i] & 0xFFFF);
    }
}

static void run_checks(Run *run, const Build *build, uint32_t seed) {
    Player *player = &run->player;
    *player = (Player){.arena = run->arena, .diag = run->diag, .build = build, .frame_limit = run->notes.frames};
    player_start(player, REGION_NTSC, seed);
    player->console->on_write = probe;
    player->console->context = run;
    if (player_play(player, run->notes.pads) && !run->is_done && !run->notes.traps.count)
        diag_error(run->diag, (Span){run->source, 0, 0}, 0, "Done was not called within %d frames", run->notes.frames);
    match_diagnostics(run, &run->notes.traps);
    match_values(run);
}

static void run_play_test(Run *run, const Build *build, const char *path, bool times_frames, uint32_t seed) {
    const Source *source = read_source(run->arena, run->diag, path);
    const Script *script = source ? parse_play_test(run->arena, run->diag, source) : NULL;
    if (!script)
        return;
    Player player = {
        .arena = run->arena, .diag = run->diag, .build = build, .checks = true, .times_frames = times_frames};
    player_start(&player, script->region, seed);
    player_play(&player, script);
}

static void run_at_level(Run *run, const char *level) {
    Arena *arena = run->arena;
    const Notes *notes = &run->notes;
    CompileOptions options = {.after_pass = verify, .context = run};
    setting_add(arena, &options.flags, SETTING_UNITS, (SettingValue){.text = PROGRAMS});
    setting_add(arena, &options.flags, SETTING_OPTIMIZE, (SettingValue){.text = level});
    if (notes->traps.count)
        setting_add(arena, &options.flags, SETTING_DEBUG, (SettingValue){.text = ""});
    const Build *build = compile(arena, run->diag, run->source, &options);
    match_diagnostics(run, &notes->diagnostics);
    if (!build)
        return;
    /* Warnings matter only to tests that are about them. */
    if (!notes->diagnostics.count)
        run->diag->list.count = 0;
    const char *play_test = path_with_extension(arena, run->source->path, ".test");
    bool has_checks = notes->values.count || notes->traps.count;
    if (has_checks)
        run_checks(run, build, (uint8_t)*level);
    if (is_file(play_test))
        run_play_test(run, build, play_test, *level != '0', (uint8_t)*level);
    else if (!has_checks && !notes->diagnostics.count)
        diag_error(run->diag, (Span){run->source, 0, 0}, 0, "this test expects nothing");
}

static bool is_unit(const Source *source) {
    for (int line = 1; line <= source->line_starts.count; line++)
        if (strncasecmp(source->text + source_line(source, line).offset, "unit ", 5) == 0)
            return true;
    return false;
}

/* Adds to `count` unless the file is a unit. */
static bool run_file(const char *path, const char *only_level, int *count) {
    Arena arena = {0};
    Diagnostics diag = {.arena = &arena};
    const Source *source = read_source(&arena, &diag, path);
    Notes notes;
    const char *level = "";
    if (source && !is_unit(source) && read_notes(&arena, &diag, source, &notes)) {
        ++*count;
        for (const char *next = notes.levels; *next && !diag.list.count; next++) {
            if (*next == ' ' || (only_level && *only_level != *next))
                continue;
            level = arena_string(&arena, next, 1);
            run_at_level(&(Run){.arena = &arena, .diag = &diag, .source = source, .notes = notes}, level);
        }
    }
    bool passed = !diag.list.count;
    if (!passed)
        printf("FAIL %s -O%s\n", path, level);
    print_diagnostics(&diag, stdout);
    arena_free(&arena);
    return passed;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    StringList paths = {0};
    const char *only_level = NULL;
    for (int i = 1; i < argc; i++)
        if (strncmp(argv[i], "-O", 2) == 0)
            only_level = argv[i] + 2;
        else if (is_folder(argv[i]))
            find_files(&arena, argv[i], ".nsp", &paths);
        else
            PUSH(&arena, paths, argv[i]);
    if (argc == 1 + (only_level != NULL))
        find_files(&arena, PROGRAMS, ".nsp", &paths);
    int count = 0, failures = 0;
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    FOR_EACH (const char *, path, paths)
        failures += !run_file(path, only_level, &count);
    printf("%d programs, %d failed\n", count, failures);
    arena_free(&arena);
    return failures > 0;
}
