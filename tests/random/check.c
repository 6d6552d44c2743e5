#include "check.h"

#include <stdio.h>
#include <string.h>

#include "art.h"
#include "base/file.h"
#include "compare.h"
#include "front/codes.h"
#include "front/front.h"
#include "generate.h"
#include "ir/analysis.h"

const char *const level_names[LEVEL_COUNT] = {"0", "2", "s"};

#define UNIT_FILE "parts.nsp"

static const char unit_start[] = "unit Parts;", program_start[] = "\nprogram ";

/* Writes the text's unit, if it has one, beside `path`, and gives the rest. */
static const char *save_unit(Arena *arena, const char *text, const char *path) {
    const char *program = strstr(text, program_start);
    if (strncmp(text, unit_start, strlen(unit_start)) != 0 || !program)
        return text;
    save_file(arena, path_beside(arena, path, UNIT_FILE), text, (size_t)(program + 1 - text));
    return program + 1;
}

void save_program(Arena *arena, const char *text, const char *path) {
    text = save_unit(arena, text, path);
    save_art(arena, text, path);
    save_file(arena, path, text, strlen(text));
}

const char *load_program(Arena *arena, const char *path) {
    Bytes program = {0}, unit = {0};
    if (read_file(arena, path, INT32_MAX, &program) != 0)
        return NULL;
    if (strstr((char *)program.items, "uses Parts;"))
        read_file(arena, path_beside(arena, path, UNIT_FILE), INT32_MAX, &unit);
    return arena_format(arena, "%s%s", unit.count ? (char *)unit.items : "", (char *)program.items);
}

typedef struct {
    Arena *arena;
    const Source *source;
    const Plan *plan;
    Verdict *verdict;
    Trace trace;
    bool has_assembly;
    CompileOptions options;
    /* While looking for the stage at fault. */
    const Lowered *lowered;
    const char *last_pass;
    bool examines_all;
    const char *faulty_pass, *difference;
} Check;

static void set_stage(Verdict *verdict, const char *prefix, const char *stage) {
    snprintf(verdict->stage, sizeof verdict->stage, "%s%s", prefix, stage);
}

static bool conclude(Check *check, Outcome outcome, const char *stage, const char *detail) {
    check->verdict->outcome = outcome;
    set_stage(check->verdict, "", stage);
    snprintf(check->verdict->detail, sizeof check->verdict->detail, "%s", detail);
    return false;
}

static const char *at_line(Check *check, const char *message, Span span) {
    if (!span.source)
        return message;
    Span line = source_line(span.source, span_line(span));
    return arena_format(check->arena, "%.*s (line %d:%d: %.*s)", (int)strcspn(message, "\n"), message, span_line(span),
                        span_column(span), line.length, span.source->text + line.offset);
}

static bool conclude_from_error(Check *check, const Diagnostics *diag) {
    const Diagnostic *error = diag->list.items;
    while (error->is_warning)
        error++;
    /* Machine errors say that something ran out. The generator does not foresee what entries of tables fold to. */
    bool is_folded = error->code == E_RANGE || error->code == E_INDEX_RANGE || error->code == E_ZERO_DIVISOR;
    return conclude(check,
                    error->code / 1000 == 5 ? OUTCOME_TOO_LARGE
                    : is_folded             ? OUTCOME_UNDEFINED
                                            : OUTCOME_REJECTED,
                    arena_format(check->arena, "E%d", error->code), at_line(check, error->message, error->span));
}

static void note_pass(void *context, Module *module, const char *name) {
    Check *check = context;
    (void)module;
    set_stage(check->verdict, "after ", name);
    if (!check->lowered)
        check->last_pass = name;
}

static void examine_pass(void *context, Module *module, const char *name) {
    Check *check = context;
    note_pass(context, module, name);
    if (!strcmp(name, "lower"))
        check->faulty_pass = check->difference = NULL;
    if (check->faulty_pass || (!check->examines_all && strcmp(name, check->last_pass) != 0))
        return;
    Arena scratch = {0};
    const char *difference = NULL;
    for (int i = 0; i < module->functions.count && !difference; i++)
        difference = ir_verify(module->functions.items[i], &scratch);
    if (!difference)
        difference = compare_module(&scratch, &check->trace, module, check->lowered);
    if (difference) {
        check->faulty_pass = arena_format(check->arena, "%s", name);
        check->difference = arena_format(check->arena, "%s", difference);
    }
    arena_free(&scratch);
}

/* The same source gives the same objects, so the first build's `lowered` says where globals are in this one. */
static bool find_faulty_pass(Check *check, const Build *build, bool examines_all) {
    Diagnostics diag = {.arena = check->arena};
    check->lowered = build->lowered;
    check->examines_all = examines_all;
    check->options.after_pass = examine_pass;
    compile(check->arena, &diag, check->source, &check->options);
    if (check->faulty_pass)
        conclude(check, OUTCOME_WRONG, check->faulty_pass, check->difference);
    check->lowered = NULL;
    return check->faulty_pass;
}

static bool check_build(Check *check, const Build *build) {
    const Plan *plan = check->plan;
    bool can_interpret = !check->has_assembly;
    set_stage(check->verdict, "", "console");
    const char *difference = compare_rom(check->arena, &check->trace, build, plan->noise);
    if (difference) {
        bool is_in_picture = strstr(difference, PICTURE_DIFFERENCE);
        conclude(check, OUTCOME_WRONG, is_in_picture ? "picture" : "ROM", difference);
        if (plan->finds_stage && can_interpret && !is_in_picture && !find_faulty_pass(check, build, true))
            set_stage(check->verdict, "", "back end");
        return false;
    }
    if (plan->interprets && can_interpret && find_faulty_pass(check, build, false))
        return plan->finds_stage && !find_faulty_pass(check, build, true);
    const Routine *vblank = build->program->vblank;
    if ((vblank ? !strcmp(vblank->name, ISOLATED_CALLBACK) : plan->interrupts) && !check->trace.depends_on_nmi)
        difference = compare_interrupted_rom(check->arena, &check->trace, build, plan->noise);
    return !difference || conclude(check, OUTCOME_WRONG, "interrupted", difference);
}

static bool check_level(Check *check, int level) {
    Arena *arena = check->arena;
    const Plan *plan = check->plan;
    check->verdict->level = level;
    set_stage(check->verdict, "", "lower");
    check->options = (CompileOptions){.after_pass = note_pass, .context = check};
    setting_add(arena, &check->options.flags, SETTING_OPTIMIZE, (SettingValue){.text = level_names[level]});
    if (plan->official_opcodes)
        setting_add(arena, &check->options.flags, SETTING_OFFICIAL_OPCODES, (SettingValue){.text = ""});
    if (plan->debug && !check->trace.traps)
        setting_add(arena, &check->options.flags, SETTING_DEBUG, (SettingValue){.text = ""});
    Diagnostics diag = {.arena = arena};
    const Build *build = compile(arena, &diag, check->source, &check->options);
    return build ? check_build(check, build) : conclude_from_error(check, &diag);
}

void check_program(Arena *arena, const char *text, const char *folder, const Plan *plan, Verdict *verdict) {
    *verdict = (Verdict){.outcome = OUTCOME_AGREES, .level = EVERY_LEVEL, .stage = "front"};
    const char *path = arena_format(arena, "%s/main.nsp", folder);
    bool has_assembly = strstr(text, " asm\n");
    text = save_unit(arena, text, path);
    save_art(arena, text, path);
    Check check = {.has_assembly = has_assembly,
                   .arena = arena,
                   .source = source_new(arena, path, text, (int)strlen(text)),
                   .plan = plan,
                   .verdict = verdict};
    Diagnostics diag = {.arena = arena};
    const Program *program = read_program(arena, &diag, check.source, &(Settings){0});
    if (!program) {
        conclude_from_error(&check, &diag);
        return;
    }
    set_stage(verdict, "", "evaluator");
    check.trace = evaluate_program(arena, program);
    if (check.trace.undefined) {
        conclude(&check, OUTCOME_UNDEFINED, "evaluator",
                 at_line(&check, check.trace.undefined, check.trace.undefined_at));
        return;
    }
    for (int level = 0; level < LEVEL_COUNT; level++)
        if ((plan->level == EVERY_LEVEL || plan->level == level) && !check_level(&check, level))
            return;
}
