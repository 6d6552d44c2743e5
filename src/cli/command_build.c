/* `nespc SOURCE` and `nespc check`. */
#include <string.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/report.h"
#include "ir/analysis.h"
#include "link/link.h"

const char *source_operand(const Invocation *invocation) {
    return invocation->operands.count ? invocation->operands.items[0] : "main.nsp";
}

const char *rom_path(const Invocation *invocation) {
    const char *output = invocation->options[OPTION_OUTPUT];
    return output ? output : path_with_extension(invocation->arena, source_operand(invocation), ".nes");
}

typedef struct {
    const char *wanted; /* a pass's name, "all", or empty for the last */
    Arena arena;
    Text last;
} IrDump;

static void dump_ir(void *context, Module *module, const char *pass) {
    IrDump *dump = context;
    arena_reset(&dump->arena);
    dump->last = (Text){0};
    text_format(&dump->arena, &dump->last, "; after %s\n", pass);
    ir_print_module(&dump->arena, &dump->last, module);
    FOR_EACH (Function *, function, module->functions) {
        const char *problem = ir_verify(function, &dump->arena);
        if (problem) {
            fputs(dump->last.items, stdout);
            fflush(stdout);
            fprintf(stderr, "nespc: invalid IR in %s after %s: %s\n", function->name, pass, problem);
            abort();
        }
    }
    if (strcmp(dump->wanted, pass) == 0 || strcmp(dump->wanted, "all") == 0) {
        fputs(dump->last.items, stdout);
        fflush(stdout);
    }
}

Build *compile_file(Invocation *invocation, const char *path) {
    const Source *source = read_source(invocation->arena, &invocation->diag, path);
    if (!source)
        return NULL;
    IrDump dump = {.wanted = invocation->options[OPTION_DUMP_IR]};
    CompileOptions options = {.flags = invocation->flags, .after_pass = dump.wanted ? dump_ir : NULL, .context = &dump};
    Build *build = compile(invocation->arena, &invocation->diag, source, &options);
    if (dump.last.count && !*dump.wanted)
        fputs(dump.last.items, stdout);
    arena_free(&dump.arena);
    return build;
}

/* The absolute form of a path whose last folders may not exist yet. */
static const char *absolute_path(Arena *arena, const char *path) {
    const char *resolved = path_resolve(arena, *path ? path : ".");
    const char *name = path_base_name(path);
    if (resolved[0] == '/' || !*path)
        return resolved;
    const char *folder = arena_string(arena, path, (size_t)MAX(0, name - path - 1));
    return arena_format(arena, "%s/%s", absolute_path(arena, folder), name);
}

typedef struct {
    Arena *arena;
    const char *debug_file; /* absolute */
} DebugPaths;

static const char *path_from_debug_file(void *context, const Source *source) {
    const DebugPaths *paths = context;
    if (source->is_runtime)
        return NULL;
    const char *from = paths->debug_file, *to = absolute_path(paths->arena, source->path);
    int shared = 0;
    for (int i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    Text path = {0};
    for (const char *slash = strchr(from + shared, '/'); slash; slash = strchr(slash + 1, '/'))
        text_format(paths->arena, &path, "../");
    text_format(paths->arena, &path, "%s", to + shared);
    return path.items;
}

static void add_text(Arena *arena, OutputFiles *files, const char *path, Text text) {
    PUSH(arena, *files, (OutputFile){path, text.items, (size_t)text.count});
}

static void add_side_files(const Invocation *invocation, const Build *build, const char *rom, OutputFiles *files) {
    Arena *arena = invocation->arena;
    const Image *image = build->cartridge.image;
    add_text(arena, files, path_with_extension(arena, rom, ".asm"), output_listing(arena, &build->cartridge));
    add_text(arena, files, path_with_extension(arena, rom, ".cfg"), output_linker_config(arena));
    add_text(arena, files, path_with_extension(arena, rom, ".map"), output_map(arena, image));
    const char *debug_file = path_with_extension(arena, rom, ".dbg");
    DebugPaths paths = {arena, absolute_path(arena, debug_file)};
    add_text(arena, files, debug_file,
             output_debug_info(arena, image, path_base_name(rom), path_from_debug_file, &paths));
    Text header = link_header(arena, build->program);
    if (header.count)
        add_text(arena, files, path_with_extension(arena, rom, ".nespc.h"), header);
    if (invocation->options[OPTION_MLB])
        add_text(arena, files, path_with_extension(arena, rom, ".mlb"), output_mesen_labels(arena, image));
    for (int bank = NL_RAM; invocation->options[OPTION_NL] && bank < NL_BANK_COUNT; bank++) {
        const char *part = bank == NL_RAM ? "ram" : arena_format(arena, "%X", (unsigned)bank);
        add_text(arena, files, arena_format(arena, "%s.%s.nl", rom, part), output_fceux_labels(arena, image, bank));
    }
}

Build *build_rom(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Build *build = compile_file(invocation, source_operand(invocation));
    if (!build)
        return NULL;
    const char *rom = rom_path(invocation);
    OutputFiles files = {0};
    if (!is_stream(rom))
        add_side_files(invocation, build, rom, &files);
    /* Last, so that whatever watches the ROM finds the files beside it ready. */
    PUSH(arena, files, (OutputFile){rom, build->rom.items, (size_t)build->rom.count});
    StringList inputs = build_inputs(arena, build);
    if (!write_files(&invocation->diag, &files, &inputs))
        return NULL;
    print_diagnostics(&invocation->diag, stderr);
    const Image *image = build->cartridge.image;
    if (!is_stream(rom))
        printf("%s: ROM %d/%d, RAM %d/%d, zero page %d/%d, sprite slots %d/64\n", rom, image->rom_used, PRG_BYTES,
               image->ram_used, RAM_BYTES, image->zero_page_used, PAGE_BYTES, build->lowered->sprite_slots);
    return build;
}

int command_build(Invocation *invocation) { return build_rom(invocation) ? STATUS_OK : STATUS_FAILED; }

int command_check(Invocation *invocation) {
    const Build *build = compile_file(invocation, source_operand(invocation));
    if (invocation->options[OPTION_JSON]) {
        fputs(format_diagnostics_as_json(&invocation->diag).items, stdout);
        invocation->diag.list.count = 0;
    }
    return build ? STATUS_OK : STATUS_FAILED;
}
