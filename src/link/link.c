/* Links the compiled files with the stubs, and reads back what ld65 found. */
#include <string.h>

#include "base/bitset.h"
#include "base/embedded.h"
#include "base/file.h"
#include "link/codes.h"
#include "link/parts.h"

enum { NO_FILE = -1 };

struct Linker {
    Workshop workshop;
    Program *program;
    Foreign foreign;
    int argument_bytes;
    StringList files, objects; /* file number N is compiled to N.o */
};

Foreign *link_foreign(Linker *linker) { return &linker->foreign; }

static const char *embedded_text(const char *path) {
    const EmbeddedFile *file = embedded_files;
    while (strcmp(file->path, path) != 0)
        file++;
    return file->text;
}

static void report_missing(Linker *linker, const Routine *routine) {
    Workshop *workshop = &linker->workshop;
    const char *name = c_name(workshop->arena, routine->name);
    diag_error(workshop->diag, routine->span, E_NOT_LINKED, "no linked file defines the external routine '%s'",
               routine->name);
    diag_fix(workshop->diag, "link one that defines '%s' in C or exports '_%s', spelt exactly so: {$link 'file.c'}",
             name, name);
}

/* ld65 knows each file by the path of its object. */
static const char *with_real_names(const Linker *linker, const char *output) {
    Arena *arena = linker->workshop.arena;
    FOR_EACH (const char *, object, linker->objects) {
        Text text = {0};
        for (const char *found; (found = strstr(output, object)); output = found + strlen(object))
            text_format(arena, &text, "%.*s%s", (int)(found - output), output, linker->files.items[object_at]);
        text_format(arena, &text, "%s", output);
        output = text.items;
    }
    return output;
}

static void report_link_failure(Linker *linker, const char *output) {
    Workshop *workshop = &linker->workshop;
    int old_error_count = workshop->diag->error_count;
    FOR_EACH (ForeignRoutine *, linked, linker->foreign.routines) {
        const char *name = c_name(workshop->arena, linked->routine->name);
        if (linked->routine->is_external && strstr(output, arena_format(workshop->arena, "external '_%s'", name)))
            report_missing(linker, linked->routine);
    }
    if (workshop->diag->error_count > old_error_count)
        return;
    diag_error(workshop->diag, workshop->span, E_LINK_FAILED, "ld65 cannot link the program:\n%s",
               with_real_names(linker, output));
    diag_fix(workshop->diag,
             "correct what it reports; each name needs one definition, in a linked file or as `public` in Pascal");
}

/* Leaves `code`, `labels` and `map` in the workshop. */
static bool run_linker(Linker *linker, const int addresses[FOREIGN_AREA_COUNT], const Image *image) {
    static const char *const areas[] = {"ROM", "RAM", "ZP"};
    Workshop *workshop = &linker->workshop;
    Arena *arena = workshop->arena;
    Text stubs = {0};
    text_format(arena, &stubs, "%s", embedded_text("runtime/link.s"));
    write_stubs(arena, &stubs, &linker->foreign, linker->argument_bytes, image);
    const char *object = workshop_path(workshop, "stubs.o");
    const char *source = workshop_path(workshop, "stubs.s");
    if (!workshop_write(workshop, "stubs.s", stubs.items, stubs.count) ||
        !build_object(workshop, workshop->span, source, "stubs.o"))
        return false;

    StringList arguments = {0};
    PUSH(arena, arguments, "ld65");
    for (ForeignArea area = 0; area < FOREIGN_AREA_COUNT; area++)
        PUSH(arena, arguments, arena_format(arena, "-D__NESPC_%s__=%d", areas[area], addresses[area]));
    static const char *const files[][2] = {{"-C", "link.cfg"}, {"-o", "code"}, {"-Ln", "labels"}, {"-m", "map"}};
    for (int i = 0; i < COUNT_OF(files); i++) {
        PUSH(arena, arguments, files[i][0]);
        PUSH(arena, arguments, workshop_path(workshop, files[i][1]));
    }
    PUSH(arena, arguments, object);
    FOR_EACH (const char *, path, linker->objects)
        PUSH(arena, arguments, path);
    PUSH(arena, arguments, "none.lib");
    PUSH(arena, arguments, NULL);
    bool succeeded = false;
    const char *output = workshop_run(workshop, arguments.items, &succeeded);
    if (output && !succeeded)
        report_link_failure(linker, output);
    if (succeeded && *output && !image) {
        diag_warning(workshop->diag, workshop->span, W_LINKED_CODE, "ld65 warns:\n%s", with_real_names(linker, output));
        diag_fix(workshop->diag, "correct what ld65 reports");
    }
    return succeeded;
}

static Bytes read_result(Workshop *workshop, const char *name) {
    Bytes bytes;
    if (read_file(workshop->arena, workshop_path(workshop, name), MAX_FILE_BYTES, &bytes))
        bytes = (Bytes){NEW(workshop->arena, uint8_t), 0, 0};
    return bytes;
}

/* Each line of the label file reads `al 00ABCD .name`. */
static int label_value(Workshop *workshop, Bytes labels, const char *name) {
    const char *found = strstr((const char *)labels.items, arena_format(workshop->arena, " .%s\n", name));
    assert(found);
    return (int)strtol(found - 6, NULL, 16);
}

typedef struct {
    const char *symbol;
    int exporter, importer;
} Import;
typedef VEC(Import) ImportList;

static int file_number(const char *name) {
    char *end;
    long number = strtol(name, &end, 10);
    return end != name && !strncmp(end, ".o", 2) ? (int)number : NO_FILE;
}

/* The map ends with a line `symbol (exporter):` for each symbol, followed by an indented line for each importer. */
static ImportList read_imports(Workshop *workshop) {
    ImportList imports = {0};
    Import import = {0};
    char *list = strstr((char *)read_result(workshop, "map").items, "Imports list:"), *rest = NULL;
    for (char *line = list ? strtok_r(list, "\n", &rest) : NULL; line; line = strtok_r(NULL, "\n", &rest)) {
        char *bracket = strstr(line, " (");
        if (line[0] == ' ' && import.symbol) {
            import.importer = file_number(line);
            PUSH(workshop->arena, imports, import);
        } else if (bracket) {
            *bracket = 0;
            import = (Import){line, file_number(bracket + 2), NO_FILE};
        }
    }
    return imports;
}

static bool imports_routine(Arena *arena, Import import, const Routine *routine) {
    return import.symbol[0] == '_' && !strcmp(import.symbol + 1, c_name(arena, routine->name));
}

/* The files that a call of the external routine can get to. */
static Bits *reached_files(Linker *linker, const ImportList *imports, const Routine *external) {
    Arena *arena = linker->workshop.arena;
    Bits *reached = bits_new(arena, linker->objects.count);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH (Import, import, *imports) {
            if (import.exporter == NO_FILE || bits_has(reached, import.exporter))
                continue;
            if (import.importer == NO_FILE ? imports_routine(arena, import, external)
                                           : bits_has(reached, import.importer)) {
                bits_add(reached, import.exporter);
                grew = true;
            }
        }
    }
    return reached;
}

static void find_callbacks(Linker *linker, const ImportList *imports, Routine *external) {
    Arena *arena = linker->workshop.arena;
    const Bits *reached = reached_files(linker, imports, external);
    FOR_EACH (Import, import, *imports) {
        if (import.exporter != NO_FILE || import.importer == NO_FILE)
            continue;
        FOR_EACH (ForeignRoutine *, linked, linker->foreign.routines) {
            if (!imports_routine(arena, import, linked->routine))
                continue;
            linked->is_imported = true;
            if (bits_has(reached, import.importer))
                PUSH(arena, linked->importers, external);
        }
    }
}

static bool measure(Linker *linker) {
    static const int addresses[] = {PRG_START, PAGE_BYTES, 0};
    Workshop *workshop = &linker->workshop;
    Foreign *foreign = &linker->foreign;
    if (!run_linker(linker, addresses, NULL))
        return false;
    Bytes code = read_result(workshop, "code"), labels = read_result(workshop, "labels");
    foreign->code = code.items;
    foreign->sizes[FOREIGN_ROM] = code.count;
    foreign->sizes[FOREIGN_RAM] = label_value(workshop, labels, "nespc_ram_end") - addresses[FOREIGN_RAM];
    foreign->sizes[FOREIGN_ZERO_PAGE] = label_value(workshop, labels, "nespc_zero_page_end");
    foreign->start_entry = label_value(workshop, labels, "nespc_start") - PRG_START;
    ImportList imports = read_imports(workshop);
    FOR_EACH (ForeignRoutine *, linked, foreign->routines) {
        if (!linked->routine->is_external)
            continue;
        const char *stub = arena_format(workshop->arena, "nespc_calls_%d", linked->routine->id);
        linked->entry = label_value(workshop, labels, stub) - PRG_START;
        find_callbacks(linker, &imports, linked->routine);
    }
    return true;
}

/* A file that is named twice is linked once. */
static bool add_file(Linker *linker, SettingValue setting) {
    Workshop *workshop = &linker->workshop;
    Arena *arena = workshop->arena;
    const Source *beside = setting.span.source ? setting.span.source : linker->program->sources.items[0];
    const char *path = path_beside(arena, beside->path, setting.text), *resolved = path_resolve(arena, path);
    FOR_EACH (const char *, other, linker->files)
        if (!strcmp(other, resolved))
            return true;
    const char *name = arena_format(arena, "%d.o", linker->objects.count);
    PUSH(arena, linker->files, resolved);
    PUSH(arena, linker->objects, workshop_path(workshop, name));
    PUSH(arena, linker->program->assets->files, path);
    return build_object(workshop, setting.span, path, name);
}

static bool build_objects(Linker *linker, const SettingValues *files) {
    Workshop *workshop = &linker->workshop;
    Text header = link_header(workshop->arena, linker->program);
    const char *config = embedded_text("runtime/link.cfg");
    if (!workshop_open(workshop) || !workshop_write(workshop, "nespc.h", header.items, header.count) ||
        !workshop_write(workshop, "link.cfg", config, strlen(config)))
        return false;
    bool succeeded = true;
    FOR_EACH (SettingValue, file, *files) {
        succeeded &= add_file(linker, file);
        if (!succeeded && LAST(workshop->diag->list).code == E_LINK_TOOL)
            break;
    }
    return succeeded;
}

Linker *link_start(Arena *arena, Diagnostics *diag, Program *program) {
    const SettingValues *files = &program->settings.values[SETTING_LINK];
    Linker *linker = NEW(arena, Linker);
    *linker =
        (Linker){.workshop = {.arena = arena, .diag = diag, .span = files->count ? files->items[0].span : (Span){0}},
                 .program = program};
    if (!files->count) {
        FOR_EACH (Routine *, routine, program->routines)
            if (routine->is_external)
                report_missing(linker, routine);
        return NULL;
    }
    if (describe_foreign(arena, diag, program, &linker->foreign, &linker->argument_bytes) &&
        build_objects(linker, files) && measure(linker))
        return linker;
    workshop_close(&linker->workshop);
    return NULL;
}

static void relink(Linker *linker, Image *image) {
    Foreign *foreign = &linker->foreign;
    int addresses[FOREIGN_AREA_COUNT];
    for (ForeignArea area = 0; area < FOREIGN_AREA_COUNT; area++)
        addresses[area] = object_address(image, foreign->areas[area]);
    if (!run_linker(linker, addresses, image))
        return;
    Bytes code = read_result(&linker->workshop, "code");
    assert(code.count == foreign->sizes[FOREIGN_ROM]);
    memcpy(foreign->code, code.items, code.count);
    memcpy(image->prg + (addresses[FOREIGN_ROM] - PRG_START), code.items, code.count);
}

void link_finish(Linker *linker, Image *image) {
    if (image)
        relink(linker, image);
    workshop_close(&linker->workshop);
}
