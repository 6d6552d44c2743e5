#include "cli/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/codes.h"

enum { MAX_TEXT_BYTES = 16 << 20 };

Source *read_source(Arena *arena, Diagnostics *diag, const char *path) {
    Bytes bytes;
    int problem = read_file(arena, path, MAX_TEXT_BYTES, &bytes);
    if (!problem)
        return source_new(arena, path, (const char *)bytes.items, bytes.count);
    diag_error(diag, (Span){0}, E_FILE, "cannot read '%s': %s", path, strerror(problem));
    if (problem == EFBIG)
        diag_fix(diag, "keep the file under %d MB", MAX_TEXT_BYTES >> 20);
    else if (problem == EISDIR)
        diag_fix(diag, "name a file in that folder, such as '%s/main.nsp'", path);
    else
        diag_fix(diag, "check the path, which starts from the current folder; `nespc --help` lists the commands");
    return NULL;
}

StringList build_inputs(Arena *arena, const Build *build) {
    StringList inputs = {0};
    FOR_EACH (const Source *, source, build->program->sources)
        if (!source->is_runtime)
            PUSH(arena, inputs, source->path);
    FOR_EACH (const char *, path, build->program->assets->files)
        PUSH(arena, inputs, path);
    return inputs;
}

static mode_t file_mode(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode : 0;
}

bool is_file(const char *path) { return S_ISREG(file_mode(path)); }
bool is_folder(const char *path) { return S_ISDIR(file_mode(path)); }

bool is_stream(const char *path) {
    mode_t mode = file_mode(path);
    return mode && !S_ISREG(mode) && !S_ISDIR(mode);
}

void find_files(Arena *arena, const char *folder, const char *extension, StringList *found) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    const char *separator = *path_base_name(folder) ? "/" : "";
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path = strcmp(folder, ".") == 0 ? arena_format(arena, "%s", name)
                                                    : arena_format(arena, "%s%s%s", folder, separator, name);
        struct stat status;
        /* Links to folders are not followed, since they can form a circle. */
        if (name[0] != '.' && lstat(path, &status) == 0) {
            if (S_ISDIR(status.st_mode))
                find_files(arena, path, extension, found);
            else if (strcasecmp(path_extension(name), extension) == 0)
                PUSH(arena, *found, path);
        }
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
}

static bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return strcmp(path, other) == 0 ||
           (stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

static bool would_overwrite(Diagnostics *diag, const char *path, const char *other, const char *role) {
    if (!is_same_file(path, other))
        return false;
    diag_error(diag, (Span){0}, E_OUTPUT_IS_INPUT, "writing '%s' would overwrite %s", path, role);
    diag_fix(diag, "give the output another name or folder with -o");
    return true;
}

static bool has_clash(Diagnostics *diag, const OutputFiles *files, const StringList *inputs) {
    for (int i = 0; i < files->count; i++) {
        const char *path = files->items[i].path;
        FOR_EACH (const char *, input, *inputs)
            if (would_overwrite(diag, path, input, "one of the inputs"))
                return true;
        for (int other = 0; other < i; other++)
            if (would_overwrite(diag, path, files->items[other].path, "another output of this build"))
                return true;
    }
    return false;
}

static int write_and_close(int descriptor, const OutputFile *file) {
    int problem = 0;
    for (size_t done = 0; !problem && done < file->size;) {
        ssize_t written = write(descriptor, (const char *)file->data + done, file->size - done);
        problem = written < 0 ? errno : 0;
        done += (size_t)written;
    }
    return close(descriptor) != 0 && !problem ? errno : problem;
}

typedef struct {
    const char *target;
    const char *draft; /* NULL until it exists, and when the target needs no change */
} Replacement;

static bool already_holds(Arena *arena, const char *path, const OutputFile *file) {
    struct stat status;
    Bytes old;
    return stat(path, &status) == 0 && (size_t)status.st_size == file->size &&
           read_file(arena, path, file->size, &old) == 0 && (!file->size || !memcmp(old.items, file->data, file->size));
}

static int write_draft(Arena *arena, const OutputFile *file, int number, Replacement *replacement) {
    const char *target = replacement->target = path_resolve(arena, file->path);
    mode_t old_mode = file_mode(target);
    if (old_mode && !S_ISREG(old_mode))
        return S_ISDIR(old_mode) ? EISDIR : EEXIST;
    if (old_mode && access(target, W_OK) != 0)
        return errno;
    /* Replacing a file makes some file systems flush it, which takes longer than a small build. */
    if (old_mode && already_holds(arena, target, file))
        return 0;
    int problem = old_mode ? 0 : make_parent_folders(arena, target);
    for (; !problem; number++) {
        const char *draft = path_beside(arena, target, arena_format(arena, ".nespc-%d-%d", (int)getpid(), number));
        int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL, old_mode ? old_mode & 0777 : 0666);
        if (descriptor >= 0) {
            replacement->draft = draft;
            return write_and_close(descriptor, file);
        }
        problem = errno == EEXIST ? 0 : errno;
    }
    return problem;
}

/* An unchanged file still gets a new time, for make. */
static int put_in_place(Replacement replacement) {
    if (replacement.draft)
        return rename(replacement.draft, replacement.target) != 0 ? errno : 0;
    return utimensat(AT_FDCWD, replacement.target, NULL, 0) != 0 ? errno : 0;
}

static bool report_write(Diagnostics *diag, const char *path, int problem) {
    if (problem) {
        diag_error(diag, (Span){0}, E_FILE, "cannot write '%s': %s", path, strerror(problem));
        bool is_full = problem == ENOSPC || problem == EDQUOT || problem == EFBIG;
        diag_fix(diag, is_full ? "free some space" : "name a file in a folder that you can write to");
    }
    return !problem;
}

static bool replace_files(Diagnostics *diag, const OutputFiles *files) {
    Replacement *replacements = NEW_ARRAY(diag->arena, Replacement, files->count);
    bool ok = true;
    for (int i = 0; ok && i < files->count; i++)
        ok = report_write(diag, files->items[i].path, write_draft(diag->arena, &files->items[i], i, &replacements[i]));
    for (int i = 0; i < files->count; i++) {
        ok = ok && report_write(diag, files->items[i].path, put_in_place(replacements[i]));
        if (!ok && replacements[i].draft)
            unlink(replacements[i].draft);
    }
    return ok;
}

bool write_files(Diagnostics *diag, const OutputFiles *files, const StringList *inputs) {
    if (has_clash(diag, files, inputs))
        return false;
    const OutputFile *first = files->items;
    if (files->count == 1 && is_stream(first->path)) {
        int descriptor = open(first->path, O_WRONLY);
        return report_write(diag, first->path, descriptor < 0 ? errno : write_and_close(descriptor, first));
    }
    /* A signal waits until no draft is left. Passing a limit on file size is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool ok = replace_files(diag, files);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}

bool write_one_file(Diagnostics *diag, OutputFile file, const StringList *inputs) {
    return write_files(diag, &(OutputFiles){&file, 1, 1}, inputs);
}
