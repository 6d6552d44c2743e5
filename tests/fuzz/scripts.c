/* A libFuzzer target: any text, read as a play test, an .fm2 or a .pads file, plays or gives errors that print. */
#include "cli/player.h"
#include "cli/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char game[] = "program Game;\n"
                           "const Top = 9; Table: array[-1..1] of integer = (-300, 0, 300);\n"
                           "type Mode = (Idle, Busy); Foe = record X: shortint; Name: string; On: boolean; end;\n"
                           "var State: Mode; Foes: array[Mode, 1..2] of Foe; N: word;\n"
                           "procedure Update; begin inc(N); Foes[Busy, N].Name := 'Ann'; end;\n"
                           "begin N := 0; State := Busy; nes.print(1, 1, 'HI'); nes.on_update(Update); nes.run; end.\n";

/* Built and booted once, and kept for the life of the process. */
static const Player *booted_player(void) {
    static Arena arena;
    static Diagnostics diag = {.arena = &arena};
    static Player player = {.arena = &arena, .diag = &diag, .checks = true};
    if (!player.build) {
        CompileOptions options = {0};
        setting_add(&arena, &options.flags, SETTING_DEBUG, (SettingValue){.text = ""});
        player.build = compile(&arena, &diag, source_new(&arena, "game.nsp", game, sizeof game - 1), &options);
        assert(player.build);
        player_start(&player, REGION_NTSC, 1);
        player_play(&player, &(Script){0});
    }
    return &player;
}

static void play(Arena *arena, Diagnostics *diag, Script *script) {
    enum { MAX_STEPS = 30 };
    Player player = *booted_player();
    player.arena = arena;
    player.diag = diag;
    player.console = arena_copy(arena, player.console, sizeof(Console));
    player.frame_limit = 3;
    script->steps.count = MIN(script->steps.count, MAX_STEPS);
    /* A screenshot would open whatever path the input names. */
    for (int i = 0; i < script->steps.count; i++)
        if (script->steps.items[i].kind == STEP_SCREENSHOT)
            script->steps.items[i].kind = STEP_HOLD;
    player_play(&player, script);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Script *(*const readers[])(Arena *, Diagnostics *, const Source *) = {parse_play_test, parse_fm2, parse_pads};
    Arena arena = {0};
    const Source *source = source_new(&arena, "a.test", arena_string(&arena, (const char *)data, size), (int)size);
    for (int i = 0; i < COUNT_OF(readers); i++) {
        Diagnostics diag = {.arena = &arena};
        Script *script = readers[i](&arena, &diag, source);
        assert(!script == (diag.error_count > 0));
        if (script)
            play(&arena, &diag, script);
        FOR_EACH (Diagnostic, diagnostic, diag.list)
            assert(diagnostic.fix);
        format_diagnostics(&diag, true);
        format_diagnostics_as_json(&diag);
    }
    arena_free(&arena);
    return 0;
}
