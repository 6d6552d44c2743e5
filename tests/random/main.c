/* Checks random programs, or saved ones, against the evaluator. docs/correctness.md describes its use. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/table.h"
#include "generate.h"
#include "shrink.h"
#include "worker.h"

static const char usage[] = "usage: random_programs [options] FIRST_SEED [COUNT]\n"
                            "       random_programs [options] FILE.nsp...\n"
                            "  --output FOLDER  where shrunk failures go (default: failures)\n"
                            "  --shrink N       shrink the first N failures of each kind (default: 2)\n"
                            "  --stop N         stop after N failures\n"
                            "  --print          print the programs and check nothing\n"
                            "  --verbose        also report programs that are skipped\n";

static const char *const outcome_names[OUTCOME_COUNT] = {
    "agree", "undefined", "too large", "rejected", "wrong", "crash", "hang",
};

typedef struct {
    Arena *arena;
    Worker *worker;
    const char *output;
    int shrink_limit, stop_after;
    bool prints, is_verbose;
    Table kinds; /* how many failures there were of each */
    int counts[OUTCOME_COUNT], failures;
} Session;

typedef struct {
    Worker *worker;
    Plan plan;
    Verdict verdict;
} Failure;

static bool fails_alike(void *context, const char *text) {
    const Failure *failure = context;
    Verdict verdict = worker_check(failure->worker, text, &failure->plan);
    return verdict.outcome == failure->verdict.outcome &&
           (verdict.outcome == OUTCOME_WRONG || !strcmp(verdict.stage, failure->verdict.stage));
}

static void report(const char *name, const Plan *plan, const Verdict *verdict) {
    printf("%s: %s%s%s%s%s: %s: %s\n", name, outcome_names[verdict->outcome],
           verdict->level == EVERY_LEVEL ? "" : " at -O",
           verdict->level == EVERY_LEVEL ? "" : level_names[verdict->level],
           plan->official_opcodes ? " --official-opcodes" : "", plan->debug ? " --debug" : "", verdict->stage,
           verdict->detail);
    fflush(stdout);
}

static bool is_worth_shrinking(Session *session, const Verdict *verdict) {
    const char *kind = arena_format(session->arena, "%d %s", verdict->outcome, verdict->stage);
    int *count = table_get(&session->kinds, kind, strlen(kind));
    if (!count)
        table_put(session->arena, &session->kinds, kind, strlen(kind), count = NEW(session->arena, int));
    return ++*count <= session->shrink_limit;
}

static void shrink_and_save(Session *session, Arena *scratch, const char *name, const char *text, Failure failure) {
    failure.plan.level = failure.verdict.level;
    failure.plan.finds_stage = false;
    if (failure.verdict.outcome != OUTCOME_HANG && failure.verdict.outcome != OUTCOME_REJECTED)
        text = shrink(scratch, text, fails_alike, &failure);
    const char *path = arena_format(scratch, "%s/%s/main.nsp", session->output, name);
    save_program(scratch, text, path);
    failure.plan.finds_stage = true;
    Verdict verdict = worker_check(session->worker, text, &failure.plan);
    report(path, &failure.plan, &verdict);
}

static void check(Session *session, Arena *scratch, const char *name, const char *text, Plan plan) {
    Verdict verdict = worker_check(session->worker, text, &plan);
    session->counts[verdict.outcome]++;
    bool failed = verdict.outcome >= OUTCOME_REJECTED;
    session->failures += failed;
    if (failed || (session->is_verbose && verdict.outcome != OUTCOME_AGREES))
        report(name, &plan, &verdict);
    if (failed && is_worth_shrinking(session, &verdict))
        shrink_and_save(session, scratch, path_base_name(name), text, (Failure){session->worker, plan, verdict});
}

static void check_seeds(Session *session, uint32_t first, uint32_t count) {
    Arena scratch = {0};
    for (uint32_t seed = first; seed - first < count && session->failures < session->stop_after; seed++) {
        const char *text = generate_program(&scratch, seed);
        Plan plan = {EVERY_LEVEL,
                     .official_opcodes = seed % 5 == 0,
                     .debug = seed % 23 == 0,
                     .interrupts = seed % 8 == 0,
                     .interprets = seed % 3 == 0,
                     .finds_stage = true,
                     .noise = seed};
        if (session->prints)
            fputs(text, stdout);
        else
            check(session, &scratch, arena_format(&scratch, "%u", seed), text, plan);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

/* A saved program must have a meaning, and is built plainly, with --official-opcodes and with --debug. */
static void check_file(Session *session, const char *path) {
    const char *text = load_program(session->arena, path);
    if (!text) {
        fprintf(stderr, "cannot read %s\n", path);
        session->failures++;
        return;
    }
    session->is_verbose = true;
    int agreed = session->counts[OUTCOME_AGREES];
    for (int i = 0; i < 3 && session->counts[OUTCOME_AGREES] == agreed + i; i++)
        check(session, session->arena, path, text,
              (Plan){EVERY_LEVEL, i == 1, i == 2, .interrupts = true, .interprets = true, .finds_stage = true,
                     .noise = 1 + i});
    session->failures += session->counts[OUTCOME_AGREES] != agreed + 3;
}

static bool read_options(Session *session, int argc, char **argv) {
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"shrink", required_argument, NULL, 's'},
        {"stop", required_argument, NULL, 'n'},   {"print", no_argument, NULL, 'p'},
        {"verbose", no_argument, NULL, 'v'},      {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'o': session->output = optarg; break;
        case 's': session->shrink_limit = (int)strtol(optarg, NULL, 10); break;
        case 'n': session->stop_after = (int)strtol(optarg, NULL, 10); break;
        case 'p': session->prints = true; break;
        case 'v': session->is_verbose = true; break;
        default: return false;
        }
    }
    return optind < argc;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Session session = {.arena = &arena, .output = "failures", .shrink_limit = 2, .stop_after = INT32_MAX};
    if (!read_options(&session, argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }
    session.worker = worker_new(&arena);
    char *end = NULL;
    uint32_t first = (uint32_t)strtoul(argv[optind], &end, 10);
    if (!*end)
        check_seeds(&session, first, optind + 1 < argc ? (uint32_t)strtoul(argv[optind + 1], NULL, 10) : 1);
    for (int i = optind; *end && i < argc; i++)
        check_file(&session, argv[i]);
    for (int i = 0; i < OUTCOME_COUNT && !session.prints; i++)
        printf("%d %s%s", session.counts[i], outcome_names[i], i < OUTCOME_COUNT - 1 ? ", " : "\n");
    worker_stop(session.worker);
    arena_free(&arena);
    /* A run in which most programs were skipped has checked too little to pass. */
    int skipped = session.counts[OUTCOME_UNDEFINED] + session.counts[OUTCOME_TOO_LARGE];
    return session.failures || skipped > 1 + session.counts[OUTCOME_AGREES] / 10;
}
