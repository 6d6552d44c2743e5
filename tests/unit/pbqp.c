/* The solver against trying every pick. */
#include "m6502/pbqp.h"
#include "support/testing.h"

enum { NODES = 6, OPTIONS = 3, COMBINATIONS = 729 };

/* A loop with a diamond in it, and one edge given twice. */
static const int ends[][2] = {{0, 1}, {1, 2}, {1, 3}, {2, 4}, {3, 4}, {4, 1}, {4, 5}, {5, 4}};

typedef struct {
    double nodes[NODES][OPTIONS], edges[COUNT_OF(ends)][OPTIONS * OPTIONS];
} Costs;

static int total(const Costs *costs, const int *picks) {
    double sum = 0;
    for (int node = 0; node < NODES; node++)
        sum += costs->nodes[node][picks[node]];
    for (int edge = 0; edge < COUNT_OF(ends); edge++)
        sum += costs->edges[edge][picks[ends[edge][0]] * OPTIONS + picks[ends[edge][1]]];
    return (int)sum;
}

static int least_total(const Costs *costs) {
    int least = INT32_MAX, picks[NODES];
    for (int combination = 0; combination < COMBINATIONS; combination++) {
        for (int node = 0, rest = combination; node < NODES; node++, rest /= OPTIONS)
            picks[node] = rest % OPTIONS;
        least = MIN(least, total(costs, picks));
    }
    return least;
}

static double next_cost(uint32_t *seed) { return (*seed = *seed * 1664525 + 1013904223) >> 26; }

static void structured_graphs_are_solved_exactly(void **state) {
    (void)state;
    Arena arena = {0};
    for (uint32_t trial = 0, seed = 1; trial < 200; trial++) {
        Costs costs;
        Problem *problem = problem_new(&arena, NODES);
        for (int node = 0; node < NODES; node++) {
            double *own = problem_add_node(problem, node, OPTIONS, 1);
            for (int i = 0; i < OPTIONS; i++)
                own[i] = costs.nodes[node][i] = next_cost(&seed);
        }
        for (int edge = 0; edge < COUNT_OF(ends); edge++) {
            for (int i = 0; i < OPTIONS * OPTIONS; i++)
                costs.edges[edge][i] = next_cost(&seed);
            problem_add_edge(problem, ends[edge][0], ends[edge][1],
                             arena_copy(&arena, costs.edges[edge], sizeof costs.edges[edge]));
        }
        assert_int_equal(total(&costs, problem_solve(problem)), least_total(&costs));
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(structured_graphs_are_solved_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
