/* `nespc new`: copies templates/game/ into a folder. */
#include <string.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "base/file.h"
#include "cli/codes.h"
#include "cli/command.h"
#include "cli/files.h"

int command_new(Invocation *invocation) {
    static const char prefix[] = "templates/game/";
    Arena *arena = invocation->arena;
    const char *folder = *invocation->operands.items[0] ? invocation->operands.items[0] : ".";
    OutputFiles files = {0};
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (strncmp(file->path, prefix, strlen(prefix)) != 0)
            continue;
        const char *separator = *path_base_name(folder) ? "/" : "";
        const char *path = arena_format(arena, "%s%s%s", folder, separator, file->path + strlen(prefix));
        struct stat status;
        if (lstat(path, &status) == 0) {
            diag_error(&invocation->diag, (Span){0}, E_PROJECT_EXISTS, "'%s' already exists", path);
            diag_fix(&invocation->diag, "name a new or empty folder");
            return STATUS_FAILED;
        }
        PUSH(arena, files, (OutputFile){path, file->text, file->size});
    }
    if (!write_files(&invocation->diag, &files, &(StringList){0}))
        return STATUS_FAILED;
    FOR_EACH (OutputFile, file, files)
        printf("wrote %s\n", file.path);
    puts("\nIn that folder, `nespc run` plays the game, `nespc test` tests it and `nespc screenshot` takes its "
         "picture.");
    return STATUS_OK;
}
