/* `nespc screenshot`, and the start that it shares with `nespc profile`. */
#include <strings.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/screenshot.h"

static const Script *read_input(Invocation *invocation, const char *path) {
    const Source *source = read_source(invocation->arena, &invocation->diag, path);
    const char *extension = path_extension(path);
    if (!source)
        return NULL;
    if (strcasecmp(extension, ".fm2") == 0)
        return parse_fm2(invocation->arena, &invocation->diag, source);
    if (strcasecmp(extension, ".pads") == 0)
        return parse_pads(invocation->arena, &invocation->diag, source);
    return parse_play_test(invocation->arena, &invocation->diag, source);
}

Region chosen_region(const Invocation *invocation, const Script *script) {
    return script->has_region && !invocation->options[OPTION_REGION] ? script->region : invocation->region;
}

const Script *prepare_to_play(Invocation *invocation, Player *player, int default_frames) {
    const char *input = invocation->options[OPTION_INPUT];
    const Script *script = input ? read_input(invocation, input) : NEW(invocation->arena, Script);
    if (!script)
        return NULL;
    const char *path = script->program && !invocation->operands.count ? script->program : source_operand(invocation);
    *player = (Player){.arena = invocation->arena,
                       .diag = &invocation->diag,
                       .build = compile_file(invocation, path),
                       .frame_limit = invocation->frames || input ? invocation->frames : default_frames};
    if (!player->build)
        return NULL;
    player_start(player, chosen_region(invocation, script), invocation->seed);
    return script;
}

bool write_play_result(Invocation *invocation, const Player *player, OutputFile file) {
    StringList inputs = build_inputs(invocation->arena, player->build);
    if (invocation->options[OPTION_INPUT])
        PUSH(invocation->arena, inputs, invocation->options[OPTION_INPUT]);
    return write_one_file(&invocation->diag, file, &inputs);
}

int command_screenshot(Invocation *invocation) {
    enum { DEFAULT_FRAMES = 60 };
    Player player;
    const Script *script = prepare_to_play(invocation, &player, DEFAULT_FRAMES);
    if (!script)
        return STATUS_FAILED;
    bool played = player_play(&player, script);
    Bytes png = encode_screenshot(invocation->arena, player_last_picture(&player));
    const char *path = invocation->options[OPTION_OUTPUT];
    if (!path)
        path = path_with_extension(invocation->arena, player.build->program->sources.items[0]->path, ".screenshot.png");
    if (!write_play_result(invocation, &player, (OutputFile){path, png.items, (size_t)png.count}))
        return STATUS_FAILED;
    if (!is_stream(path))
        printf("%s: the picture after %d frames\n", path, MAX(0, player.console->frame));
    return played ? STATUS_OK : STATUS_FAILED;
}
