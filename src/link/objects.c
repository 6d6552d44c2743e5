/* Compiles one linked file, and shows the tools' messages at their lines. */
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "link/codes.h"
#include "link/parts.h"

typedef struct {
    Workshop *workshop;
    Span span;
    const Source *source;
    const char *input; /* the path by which the tools know it */
} Job;

/* A message about the file starts `path(12): ` or `path:12: `. Moves past that, and gives the line or 0. */
static int take_line_number(const Job *job, char **message) {
    size_t length = strlen(job->input);
    char *end = *message + length;
    if (strncmp(*message, job->input, length) != 0 || (*end != '(' && *end != ':'))
        return 0;
    long line = strtol(end + 1, &end, 10);
    if (line < 1 || line > job->source->line_starts.count)
        return 0;
    *message = end + strspn(end, "): ");
    return (int)line;
}

static void report(const Job *job, const char *tool, char *message, bool is_error) {
    Diagnostics *diag = job->workshop->diag;
    int line = take_line_number(job, &message);
    Span span = line ? source_line(job->source, line) : job->span;
    const char *label = is_error ? "Error: " : "Warning: ";
    if (!strncmp(message, label, strlen(label)))
        message += strlen(label);
    if (is_error)
        diag_error(diag, span, E_LINK_FAILED, "%s: %s", tool, message);
    else
        diag_warning(diag, span, W_LINKED_CODE, "%s: %s", tool, message);
    diag_fix(diag, "correct what %s reports", tool);
}

static bool run_tool(const Job *job, const char *const *arguments) {
    Workshop *workshop = job->workshop;
    bool succeeded = false;
    const char *output = workshop_run(workshop, arguments, &succeeded);
    if (!output)
        return false;
    int old_error_count = workshop->diag->error_count;
    char *lines = arena_format(workshop->arena, "%s", output), *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        report(job, arguments[0], line, !succeeded && !strstr(line, "Warning:"));
    if (!succeeded && workshop->diag->error_count == old_error_count)
        report(job, arguments[0], arena_format(workshop->arena, "stopped on '%s'", job->source->path), true);
    return succeeded;
}

/* The tools refuse a byte-order mark, so they get a copy without one. */
static bool choose_input(Job *job, Bytes contents) {
    const Source *source = job->source;
    bool looks_like_option = source->path[0] == '-' || source->path[0] == '@';
    job->input = arena_format(job->workshop->arena, "%s%s", looks_like_option ? "./" : "", source->path);
    if (source->size == contents.count)
        return true;
    job->input = workshop_path(job->workshop, "unmarked");
    return workshop_write(job->workshop, "unmarked", source->text, source->size);
}

bool build_object(Workshop *workshop, Span span, const char *path, const char *name) {
    Arena *arena = workshop->arena;
    Bytes contents;
    int problem = read_file(arena, path, MAX_FILE_BYTES, &contents);
    if (problem) {
        diag_error(workshop->diag, span, E_LINK_FILE, "cannot read '%s': %s", path, strerror(problem));
        diag_fix(workshop->diag, "check the path, which starts from the folder of the Pascal source");
        return false;
    }
    const char *extension = path_extension(path);
    if (!strcasecmp(extension, ".o"))
        return workshop_write(workshop, name, contents.items, contents.count);
    bool is_c = !strcasecmp(extension, ".c");
    if (!is_c && strcasecmp(extension, ".s") != 0 && strcasecmp(extension, ".asm") != 0) {
        diag_error(workshop->diag, span, E_LINK_FILE, "'%s' is not a kind of file that can be linked", path);
        diag_fix(workshop->diag, "link a .c, .s or .o file");
        return false;
    }

    Job job = {workshop, span, source_new(arena, path, (const char *)contents.items, contents.count), NULL};
    if (!choose_input(&job, contents))
        return false;
    const char *folder = path_beside(arena, path, "."), *object = workshop_path(workshop, name);
    const char *assembly = is_c ? workshop_path(workshop, "compiled.s") : job.input;
    const char *compile[] = {"cc65", "-tnone", "-Oirs",   "-I", workshop->folder, "-I", folder,
                             "-o",   assembly, job.input, NULL};
    const char *assemble[] = {"ca65", "-tnone", "-I",   folder,   "--bin-include-dir",
                              folder, "-o",     object, assembly, NULL};
    return (!is_c || run_tool(&job, compile)) && run_tool(&job, assemble);
}
