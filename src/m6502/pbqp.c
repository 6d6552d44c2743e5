/* Folds away nodes with at most two neighbours, fixes one greedily when none is left, then unfolds in reverse. */
#include "m6502/pbqp.h"

#include <math.h>

typedef struct {
    int a, b;
    double *costs;
    bool is_gone;
} Edge;

typedef struct {
    int option_count, degree;
    float priority;
    double *costs;
    VEC(Edge *) edges; /* once it is folded away, only those that it had then */
    bool is_gone;
} Vertex;

struct Problem {
    Arena *arena;
    int count;
    Vertex *nodes;
    int *picks;
    IntList ready, folded;
};

Problem *problem_new(Arena *arena, int node_count) {
    Problem *problem = NEW(arena, Problem);
    *problem = (Problem){.arena = arena,
                         .count = node_count,
                         .nodes = NEW_ARRAY(arena, Vertex, node_count),
                         .picks = NEW_ARRAY(arena, int, node_count)};
    return problem;
}

double *problem_add_node(Problem *problem, int node, int option_count, float priority) {
    Vertex *vertex = &problem->nodes[node];
    vertex->option_count = option_count;
    vertex->priority = priority;
    return vertex->costs = NEW_ARRAY(problem->arena, double, option_count);
}

static int far_end(const Edge *edge, int node) { return edge->a == node ? edge->b : edge->a; }

/* An edge's costs as seen from one end. */
typedef struct {
    double *costs;
    int own_stride, far_stride, far_count;
} View;

static View view_from(const Problem *problem, const Edge *edge, int node) {
    int columns = problem->nodes[edge->b].option_count;
    return edge->a == node ? (View){edge->costs, columns, 1, columns}
                           : (View){edge->costs, 1, columns, problem->nodes[edge->a].option_count};
}

static double *cost_at(View view, int own, int far) {
    return &view.costs[own * view.own_stride + far * view.far_stride];
}

void problem_add_edge(Problem *problem, int a, int b, double *costs) {
    Vertex *first = &problem->nodes[a], *second = &problem->nodes[b];
    const Vertex *smaller = first->edges.count < second->edges.count ? first : second;
    FOR_EACH (Edge *, edge, smaller->edges)
        if (!edge->is_gone && (edge->a == a ? edge->b == b : edge->a == b && edge->b == a)) {
            View view = view_from(problem, edge, a);
            for (int i = 0; i < first->option_count; i++)
                for (int j = 0; j < second->option_count; j++)
                    *cost_at(view, i, j) += costs[i * second->option_count + j];
            return;
        }
    Edge *edge = NEW(problem->arena, Edge);
    *edge = (Edge){.a = a, .b = b};
    edge->costs = costs;
    PUSH(problem->arena, first->edges, edge);
    PUSH(problem->arena, second->edges, edge);
    first->degree++;
    second->degree++;
}

/* Takes the node out of the graph, and leaves it only the edges that it still had. */
static void detach(Problem *problem, int node) {
    Vertex *vertex = &problem->nodes[node];
    int count = 0;
    FOR_EACH (Edge *, edge, vertex->edges)
        if (!edge->is_gone) {
            edge->is_gone = true;
            vertex->edges.items[count++] = edge;
            problem->nodes[far_end(edge, node)].degree--;
            PUSH(problem->arena, problem->ready, far_end(edge, node));
        }
    vertex->edges.count = count;
    vertex->is_gone = true;
}

static void fold(Problem *problem, int node) {
    Vertex *vertex = &problem->nodes[node];
    detach(problem, node);
    PUSH(problem->arena, problem->folded, node);
    if (!vertex->edges.count)
        return;
    Edge *first = vertex->edges.items[0], *second = vertex->edges.count > 1 ? vertex->edges.items[1] : NULL;
    double nothing = 0;
    View left = view_from(problem, first, node),
         right = second ? view_from(problem, second, node) : (View){&nothing, 0, 0, 1};
    double *costs = NEW_ARRAY(problem->arena, double, left.far_count *right.far_count);
    for (int i = 0; i < left.far_count * right.far_count; i++)
        costs[i] = INFINITY;
    for (int own = 0; own < vertex->option_count; own++)
        for (int i = 0; i < left.far_count; i++) {
            double base = vertex->costs[own] + *cost_at(left, own, i), *row = &costs[i * right.far_count];
            for (int j = 0; j < right.far_count; j++)
                row[j] = MIN(row[j], base + *cost_at(right, own, j));
        }
    if (second)
        problem_add_edge(problem, far_end(first, node), far_end(second, node), costs);
    for (int i = 0; !second && i < left.far_count; i++)
        problem->nodes[far_end(first, node)].costs[i] += costs[i];
}

/* Adds to `sums`, for each option of the node, the least that lies beyond `edge` within `depth` further edges. */
static void look_along(const Problem *problem, int node, const Edge *edge, int depth, double *sums) {
    int far = far_end(edge, node);
    const Vertex *neighbour = &problem->nodes[far];
    double *beyond = arena_copy(problem->arena, neighbour->costs, sizeof(double) * (size_t)neighbour->option_count);
    if (depth && neighbour->degree <= 6)
        FOR_EACH (Edge *, onward, neighbour->edges)
            if (!onward->is_gone && onward != edge)
                look_along(problem, far, onward, depth - 1, beyond);
    View view = view_from(problem, edge, node);
    for (int own = 0; own < problem->nodes[node].option_count; own++) {
        double least = INFINITY;
        for (int i = 0; i < view.far_count; i++)
            least = MIN(least, *cost_at(view, own, i) + beyond[i]);
        sums[own] += least;
    }
}

static int cheapest(const double *costs, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (costs[i] < costs[best])
            best = i;
    return best;
}

static void fix_greedily(Problem *problem, int node) {
    Vertex *vertex = &problem->nodes[node];
    if (vertex->option_count > 1)
        FOR_EACH (Edge *, edge, vertex->edges)
            if (!edge->is_gone)
                look_along(problem, node, edge, 2, vertex->costs);
    int pick = problem->picks[node] = cheapest(vertex->costs, vertex->option_count);
    detach(problem, node);
    FOR_EACH (Edge *, edge, vertex->edges) {
        View view = view_from(problem, edge, node);
        for (int i = 0; i < view.far_count; i++)
            problem->nodes[far_end(edge, node)].costs[i] += *cost_at(view, pick, i);
    }
}

static void unfold(Problem *problem, int node) {
    Vertex *vertex = &problem->nodes[node];
    FOR_EACH (Edge *, edge, vertex->edges) {
        View view = view_from(problem, edge, node);
        for (int own = 0; own < vertex->option_count; own++)
            vertex->costs[own] += *cost_at(view, own, problem->picks[far_end(edge, node)]);
    }
    problem->picks[node] = cheapest(vertex->costs, vertex->option_count);
}

static void fold_all_ready(Problem *problem) {
    while (problem->ready.count) {
        int node = POP(problem->ready);
        if (!problem->nodes[node].is_gone && problem->nodes[node].degree <= 2)
            fold(problem, node);
    }
}

static int more_urgent_first(const void *left, const void *right) {
    const Vertex *a = *(Vertex *const *)left, *b = *(Vertex *const *)right;
    return a->priority > b->priority ? -1 : a->priority < b->priority ? 1 : (int)(a - b);
}

int *problem_solve(Problem *problem) {
    for (int node = 0; node < problem->count; node++) {
        PUSH(problem->arena, problem->ready, node);
        if (problem->nodes[node].option_count == 1)
            fix_greedily(problem, node);
    }
    fold_all_ready(problem);
    VEC(Vertex *) stuck = {0};
    for (int node = 0; node < problem->count; node++)
        if (!problem->nodes[node].is_gone)
            PUSH(problem->arena, stuck, &problem->nodes[node]);
    if (stuck.count)
        qsort(stuck.items, (size_t)stuck.count, sizeof(Vertex *), more_urgent_first);
    FOR_EACH (Vertex *, vertex, stuck)
        if (!vertex->is_gone) {
            fix_greedily(problem, (int)(vertex - problem->nodes));
            fold_all_ready(problem);
        }
    while (problem->folded.count)
        unfold(problem, POP(problem->folded));
    return problem->picks;
}
