/* Runs the batches as ROMs against the model. By default a fixed sample of the builds runs; with --all, every one. */
#include "support/testing.h"

#include <string.h>

#include "batches.h"
#include "support/building.h"
#include "support/dice.h"

enum { NEXT_PORT = 0x4020, OPERAND_PORTS = 0x4030, RESULT_PORTS = 0x5000, MOST_CYCLES_A_PAIR = 200000 };

typedef struct {
    const char *level;
    bool is_hot; /* in the update callback, rather than before nes.run */
} Style;

static const Style styles[] = {{"2", true}, {"2", false}, {"s", true}, {"0", true}};

typedef struct {
    Group group;
    int sample; /* one build in this many runs by default */
    bool runs_all;
} Suite;

typedef struct {
    Arena *arena;
    const Batch *batch;
    Style style;
    int pair, values[2];
    int stores; /* bytes, for this pair */
    int wrong;
} Run;

static const char *program_text(Arena *arena, const Batch *batch, Style style) {
    const char *a = kinds[batch->variables[0]].name, *b = kinds[batch->variables[1]].name;
    Text text = {0};
    text_format(arena, &text, "program Operators;\nvar\n  Next: byte absolute %d;\n", NEXT_PORT);
    text_format(arena, &text, "  PortA: %s absolute %d;\n  PortB: %s absolute %d;\n", a, OPERAND_PORTS, b,
                OPERAND_PORTS + 2);
    for (int i = 0; i < batch->terms.count; i++)
        text_format(arena, &text, "  R%d: %s absolute %d;\n", i, kinds[batch->destination].name, RESULT_PORTS + 2 * i);
    text_format(arena, &text, "procedure Work;\nvar A: %s; B: %s;\nbegin\n  while Next <> 0 do begin\n", a, b);
    text_format(arena, &text, "    A := PortA;\n    B := PortB;\n");
    FOR_EACH (const Term *, term, batch->terms) {
        const char *expression = term_text(arena, term);
        if (!is_comparison(term))
            text_format(arena, &text, "    R%d := %s;\n", term_at, expression);
        else if (style.is_hot == (batch->destination % 2 == 0))
            text_format(arena, &text, "    if %s then R%d := 1 else R%d := 0;\n", expression, term_at, term_at);
        else
            text_format(arena, &text, "    R%d := ord%s;\n", term_at, expression);
    }
    text_format(arena, &text, "  end;\nend;\nbegin\n  nes.set_background_color($0F);\n  %s;\n  nes.run;\nend.\n",
                style.is_hot ? "nes.on_update(Work)" : "Work");
    return text.items;
}

static uint8_t on_read(void *context, Console *console, uint16_t address) {
    Run *run = context;
    if (address != NEXT_PORT)
        return (uint8_t)((unsigned)run->values[address / 2 % 2] >> address % 2 * 8);
    if (run->pair >= 0)
        assert_int_equal(run->stores, run->batch->terms.count * kinds[run->batch->destination].size);
    run->stores = 0;
    if (++run->pair < pair_count(run->batch))
        pair_values(run->batch, run->pair, run->values);
    console->stopped = run->pair == pair_count(run->batch) || run->wrong;
    return 1;
}

static void on_write(void *context, Console *console, uint16_t address, uint8_t value) {
    Run *run = context;
    (void)console;
    if (address < RESULT_PORTS)
        return;
    const Batch *batch = run->batch;
    const Term *term = batch->terms.items[(address - RESULT_PORTS) / 2];
    bool is_standard = false;
    int expected = term_value(term, batch->destination, run->values, &is_standard);
    run->stores++;
    if (value != (uint8_t)((unsigned)expected >> address % 2 * 8) && !run->wrong++)
        print_error("-O%s, %s: %s := %s with A: %s = %d and B: %s = %d is %d, but its %s byte was %d\n",
                    run->style.level, run->style.is_hot ? "hot" : "cold", kinds[batch->destination].name,
                    term_text(run->arena, term), kinds[batch->variables[0]].name, run->values[0],
                    kinds[batch->variables[1]].name, run->values[1], expected, address % 2 ? "high" : "low", value);
}

static bool agrees(Arena *arena, const Batch *batch, Style style) {
    const Build *build = build_text(arena, "operators.nsp", program_text(arena, batch, style), style.level);
    Run run = {.arena = arena, .batch = batch, .style = style, .pair = -1};
    Console *console = power_on(arena, build, 1);
    console->context = &run;
    console->on_read = on_read;
    console->on_write = on_write;
    console_run_cycles(console, (int64_t)(pair_count(batch) + 1) * MOST_CYCLES_A_PAIR);
    assert_int_equal(console->fault_count, 0);
    return !run.wrong && run.pair == pair_count(batch);
}

static void run_suite(void **state) {
    const Suite *suite = *state;
    Arena arena = {0}, scratch = {0};
    BatchList batches = make_batches(&arena, suite->group);
    Dice dice = {suite->group};
    int builds = 0, failures = 0;
    long long results = 0;
    for (int first = 0, total = batches.count * COUNT_OF(styles); first < total;) {
        int stride = suite->runs_all ? 1 : MIN(suite->sample, total - first);
        int chosen = first + dice_roll(&dice, 0, stride - 1);
        const Batch *batch = &batches.items[chosen / COUNT_OF(styles)];
        failures += !agrees(&scratch, batch, styles[chosen % COUNT_OF(styles)]);
        results += (long long)pair_count(batch) * batch->terms.count;
        builds++;
        first += stride;
        arena_reset(&scratch);
    }
    print_message("%d builds, %lld results\n", builds, results);
    arena_free(&arena);
    arena_free(&scratch);
    assert_int_equal(failures, 0);
}

int main(int argc, char **argv) {
    bool all = argc > 1 && !strcmp(argv[1], "--all");
    const struct CMUnitTest tests[] = {
        {"every pair of bytes", run_suite, NULL, NULL, &(Suite){GROUP_BYTE_PAIRS, 16, all}},
        {"every byte with every constant", run_suite, NULL, NULL, &(Suite){GROUP_BYTE_CONSTANTS, 64, all}},
        {"words at their edges", run_suite, NULL, NULL, &(Suite){GROUP_WORD_EDGES, 24, all}},
        {"words with constants", run_suite, NULL, NULL, &(Suite){GROUP_WORD_CONSTANTS, 64, all}},
        {"compound expressions", run_suite, NULL, NULL, &(Suite){GROUP_COMPOUNDS, 16, all}},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
