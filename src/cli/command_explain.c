/* `nespc explain`: prints one entry of docs/errors/. */
#include <string.h>

#include "base/embedded.h"
#include "cli/codes.h"
#include "cli/command.h"

/* Where the entry's heading starts, after its "## ". */
static const char *find_entry(const char *text, const char *digits) {
    for (const char *at = strstr(text, "\n## "); at; at = strstr(at + 1, "\n## "))
        if ((at[4] == 'E' || at[4] == 'W') && strncmp(at + 5, digits, 4) == 0 && at[9] == ':')
            return at + 4;
    return NULL;
}

int command_explain(Invocation *invocation) {
    const char *code = invocation->operands.items[0], *digits = code + strspn(code, "EeWw");
    for (const EmbeddedFile *file = embedded_files; file->path && strlen(digits) == 4; file++) {
        const char *entry = strstr(file->path, "docs/errors/") ? find_entry(file->text, digits) : NULL;
        if (!entry)
            continue;
        const char *end = strstr(entry, "\n## ");
        int length = end ? (int)(end - entry) : (int)strlen(entry);
        while (entry[length - 1] == '\n')
            length--;
        printf("%.*s\n", length, entry);
        return STATUS_OK;
    }
    diag_error(&invocation->diag, (Span){0}, E_NO_SUCH_CODE, "'%s' is not a code that nespc reports", code);
    diag_fix(&invocation->diag, "give the code as a message shows it, such as E3008");
    return STATUS_FAILED;
}
