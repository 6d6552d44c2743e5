/* `nespc test`: finds play tests, builds each one's program once, and plays them. */
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "cli/codes.h"
#include "cli/command.h"
#include "cli/report.h"
#include "cli/screenshot.h"

typedef struct {
    const char *path;     /* resolved */
    const Build *checked; /* with --debug; NULL if it failed */
    const Build *plain;   /* NULL until it is needed */
} BuiltProgram;

typedef struct {
    Invocation *invocation;
    const char *program; /* from the command line, or NULL */
    VEC(BuiltProgram) built;
    int frames;
} Tester;

static const Build *build_program(Invocation *invocation, const char *path, bool is_debug) {
    SettingValues *debug = &invocation->flags.values[SETTING_DEBUG];
    *debug = (SettingValues){0};
    if (is_debug)
        PUSH(invocation->arena, *debug, (SettingValue){.text = ""});
    return compile_file(invocation, path);
}

/* A game that fills the cartridge has no room for the checks, and is then tested without them. */
static BuiltProgram *build_once(Tester *tester, const char *path) {
    Invocation *invocation = tester->invocation;
    const char *resolved = path_resolve(invocation->arena, path);
    for (int i = 0; i < tester->built.count; i++)
        if (strcmp(tester->built.items[i].path, resolved) == 0)
            return &tester->built.items[i];
    BuiltProgram built = {.path = resolved, .checked = build_program(invocation, path, true)};
    if (!built.checked) {
        invocation->diag = (Diagnostics){.arena = invocation->arena};
        built.checked = built.plain = build_program(invocation, path, false);
    }
    if (built.plain) {
        diag_warning(&invocation->diag, (Span){0}, W_NO_ROOM_FOR_CHECKS,
                     "'%s' does not fit with the checks of --debug, so it is tested without them", path);
        diag_fix(&invocation->diag, "`nespc check --debug` shows what runs out");
    }
    print_diagnostics(&invocation->diag, stderr);
    PUSH(invocation->arena, tester->built, built);
    return &LAST(tester->built);
}

/* The source of the same name beside it, or the nearest main.nsp in its folder or above. */
static const char *find_program(Tester *tester, const char *test) {
    enum { MAX_FOLDERS_UP = 4 };
    Arena *arena = tester->invocation->arena;
    const char *path = path_with_extension(arena, test, ".nsp"), *up = "";
    for (int i = 0; !is_file(path); i++, up = arena_format(arena, "../%s", up)) {
        if (i > MAX_FOLDERS_UP) {
            diag_error(&tester->invocation->diag, (Span){0}, E_NO_TESTS, "no program found for '%s'", test);
            diag_fix(&tester->invocation->diag, "start the test with a line such as: program '../game.nsp'");
            return NULL;
        }
        path = path_beside(arena, test, arena_format(arena, "%smain.nsp", up));
    }
    const char *resolved = path_resolve(arena, path), *here = arena_format(arena, "%s/", path_resolve(arena, "."));
    return strncmp(resolved, here, strlen(here)) == 0 ? resolved + strlen(here) : path;
}

static void save_picture(Invocation *invocation, Player *player, const char *test) {
    Bytes png = encode_screenshot(player->arena, player_last_picture(player));
    const char *path = path_with_extension(invocation->arena, test, ".actual.png");
    print_diagnostics(&invocation->diag, stderr);
    if (write_play_result(invocation, player, (OutputFile){path, png.items, (size_t)png.count}))
        fprintf(stderr, "  the picture is in %s\n", path);
}

static bool play(Tester *tester, const char *test, const Script *script, const Build *build, bool times_frames) {
    Invocation *invocation = tester->invocation;
    if (!build)
        return false;
    Arena arena = {0};
    Player player = {.arena = &arena,
                     .diag = &invocation->diag,
                     .build = build,
                     .checks = true,
                     .updates_screenshots = invocation->options[OPTION_UPDATE] && !times_frames,
                     .times_frames = times_frames,
                     .forbids_slow_frames = invocation->options[OPTION_NO_SLOW_FRAMES]};
    player_start(&player, chosen_region(invocation, script), invocation->seed);
    bool passed = player_play(&player, script);
    if (!passed)
        save_picture(invocation, &player, test);
    tester->frames = player.console->frame;
    arena_free(&arena);
    return passed;
}

static bool run_test(Tester *tester, const char *test) {
    Invocation *invocation = tester->invocation;
    const Source *source = read_source(invocation->arena, &invocation->diag, test);
    const Script *script = source ? parse_play_test(invocation->arena, &invocation->diag, source) : NULL;
    if (!script)
        return false;
    const char *program = script->program ? script->program : tester->program;
    program = program ? program : find_program(tester, test);
    BuiltProgram *built = program ? build_once(tester, program) : NULL;
    if (!built || !play(tester, test, script, built->checked, false))
        return false;
    /* The checks of --debug cost cycles, so frames are timed on the ROM that players get. */
    bool times_frames = invocation->options[OPTION_NO_SLOW_FRAMES];
    FOR_EACH (Step, step, script->steps)
        times_frames |= step.kind == STEP_FORBID_SLOW_FRAMES;
    if (times_frames && !built->plain) {
        built->plain = build_program(invocation, program, false);
        /* Its warnings have been shown already. */
        invocation->diag.list.count = built->plain ? 0 : invocation->diag.list.count;
    }
    return !times_frames || play(tester, test, script, built->plain, true);
}

static StringList find_tests(Tester *tester) {
    Arena *arena = tester->invocation->arena;
    StringList tests = {0};
    bool named_any = false;
    FOR_EACH (const char *, path, tester->invocation->operands) {
        bool is_program = strcasecmp(path_extension(path), ".nsp") == 0;
        if (is_program)
            tester->program = path;
        else if (is_folder(path))
            find_files(arena, path, ".test", &tests);
        else
            PUSH(arena, tests, path);
        named_any |= !is_program;
    }
    const char *folder = tester->program ? path_beside(arena, tester->program, "") : "";
    if (!named_any)
        find_files(arena, *folder ? folder : ".", ".test", &tests);
    return tests;
}

int command_test(Invocation *invocation) {
    Tester tester = {.invocation = invocation};
    StringList tests = find_tests(&tester);
    if (!tests.count) {
        diag_error(&invocation->diag, (Span){0}, E_NO_TESTS, "no play tests found");
        diag_fix(&invocation->diag, "write one in a file such as tests/start.test; `nespc new` makes an example");
        return STATUS_FAILED;
    }
    int failures = 0;
    FOR_EACH (const char *, test, tests) {
        bool passed = run_test(&tester, test);
        print_diagnostics(&invocation->diag, stderr);
        if (passed)
            printf("ok    %s (%d frames)\n", test, tester.frames);
        else
            printf("FAIL  %s\n", test);
        failures += !passed;
    }
    printf("%d passed, %d failed\n", tests.count - failures, failures);
    return failures ? STATUS_FAILED : STATUS_OK;
}
