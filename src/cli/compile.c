/* Runs the stages, and runs the later ones again with less ambition when the result does not fit. */
#include "cli/compile.h"

#include "front/front.h"
#include "link/link.h"
#include "opt/opt.h"

typedef struct {
    OptimizeLevel level;
    int rom_budget, rom_spent, vblank_reserve;
    int vblank_attempts, vblank_excess; /* those that overran VBlank, and the last one's excess */
    Foreign *foreign;
} Attempt;

enum { FIRST_ROM_BUDGET = 12000, LEAST_ROM_BUDGET = 500, MAX_VBLANK_ATTEMPTS = 4 };

/* The image is NULL when lowering failed. */
static Image *try_attempt(Arena *arena, Diagnostics *diag, Build *build, const CompileOptions *options,
                          Attempt *attempt) {
    const Settings *settings = &build->program->settings;
    LowerOptions lower_options = {.level = attempt->level,
                                  .debug = setting_last(settings, SETTING_DEBUG),
                                  .vblank_reserve = attempt->vblank_reserve,
                                  .foreign = attempt->foreign};
    build->lowered = lower_program(arena, diag, build->program, &lower_options);
    if (!build->lowered)
        return NULL;
    Module *module = build->lowered->module;
    if (options->after_pass)
        options->after_pass(options->context, module, "lower");
    attempt->rom_spent = optimize(module, &(OptimizeOptions){.level = attempt->level,
                                                             .rom_budget = attempt->rom_budget,
                                                             .rom_size = PRG_BYTES,
                                                             .after_pass = options->after_pass,
                                                             .context = options->context});
    MachineOptions machine = {.level = attempt->level,
                              .official_opcodes = setting_last(settings, SETTING_OFFICIAL_OPCODES)};
    return build_image(module, &machine, diag);
}

/* False when nothing is left to try. */
static bool back_off(Attempt *attempt, const Image *image) {
    if (image->shortage == SHORT_OF_NOTHING)
        return false;
    if (image->shortage == SHORT_OF_VBLANK) {
        /* The tile queue gives up that much. Layout moves a few cycles between attempts, so one may not be enough. */
        bool is_gaining = attempt->vblank_attempts == 0 || image->excess < attempt->vblank_excess;
        attempt->vblank_reserve += image->excess;
        attempt->vblank_excess = image->excess;
        return is_gaining && ++attempt->vblank_attempts <= MAX_VBLANK_ATTEMPTS;
    }
    if (attempt->level != OPTIMIZE_SPEED)
        return false;
    if (attempt->rom_spent == 0) {
        attempt->level = OPTIMIZE_SIZE;
        attempt->vblank_attempts = 0;
        return true;
    }
    int budget = image->shortage == SHORT_OF_ROM ? (attempt->rom_spent - image->excess) * 2 / 3 : 0;
    attempt->rom_budget = budget < LEAST_ROM_BUDGET ? 0 : budget;
    return true;
}

Build *compile(Arena *arena, Diagnostics *diag, const Source *source, const CompileOptions *options) {
    Build *build = NEW(arena, Build);
    build->program = read_program(arena, diag, source, &options->flags);
    if (!build->program)
        return NULL;
    Attempt attempt = {.level = OPTIMIZE_SPEED, .rom_budget = FIRST_ROM_BUDGET};
    const SettingValue *level = setting_last(&build->program->settings, SETTING_OPTIMIZE);
    if (level)
        parse_optimize_level(level->text, &attempt.level);

    int kept_errors = diag->error_count;
    Linker *linker = link_start(arena, diag, build->program);
    if (diag->error_count > kept_errors)
        return NULL;
    attempt.foreign = linker ? link_foreign(linker) : NULL;

    int kept_count = diag->list.count;
    Image *image;
    do {
        diag->list.count = kept_count;
        diag->error_count = kept_errors;
        image = try_attempt(arena, diag, build, options, &attempt);
    } while (image && back_off(&attempt, image));
    if (linker)
        link_finish(linker, diag->error_count > kept_errors ? NULL : image);
    if (diag->error_count > kept_errors)
        return NULL;

    const Assets *assets = build->program->assets;
    build->cartridge =
        (Cartridge){.image = image, .chr = assets->chr, .vertical_mirroring = assets->vertical_mirroring};
    build->rom = output_rom(arena, &build->cartridge);
    return build;
}

int build_locate(const Build *build, const Variable *variable, int packed_offset, ByteLocation *location) {
    *location = locate_byte(build->lowered, variable, packed_offset);
    int address = location->object ? object_address(build->cartridge.image, location->object) : NO_ADDRESS;
    return address == NO_ADDRESS ? NO_ADDRESS : address + location->offset;
}
