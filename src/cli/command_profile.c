/* `nespc profile`. */
#include "base/file.h"
#include "cli/command.h"
#include "cli/profiler.h"

int command_profile(Invocation *invocation) {
    enum { DEFAULT_FRAMES = 600 };
    Arena *arena = invocation->arena;
    Player player;
    const Script *script = prepare_to_play(invocation, &player, DEFAULT_FRAMES);
    const Profile *profile = script ? profile_play(&player, script) : NULL;
    if (!profile)
        return STATUS_FAILED;
    fputs(profile_as_text(arena, profile).items, stdout);
    const char *path = invocation->options[OPTION_HTML];
    if (!path)
        return STATUS_OK;
    path = *path ? path : invocation->options[OPTION_OUTPUT];
    path = path ? path : path_with_extension(arena, player.build->program->sources.items[0]->path, ".profile.html");
    Text page = profile_as_page(arena, profile);
    if (!write_play_result(invocation, &player, (OutputFile){path, page.items, (size_t)page.count}))
        return STATUS_FAILED;
    printf("\nwrote %s\n", path);
    return STATUS_OK;
}
