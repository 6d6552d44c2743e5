/* Random loops. Each one ends, whatever its body does. */
#include "generator.h"

static int affordable_trips(const Generator *g) { return (g->cost_limit - g->routine->cost) / (g->repeats * 3); }

/* `counter`, unless its text is NULL, can be read in the body. */
static void body(Generator *g, Place counter, int trips) {
    int scope = g->scope.count, repeats = g->repeats;
    bool may_break = g->may_break;
    if (counter.text)
        PUSH(g->arena, g->scope, counter);
    g->repeats *= MAX(trips, 1);
    g->may_break = true;
    block(g, 4);
    g->scope.count = scope;
    g->repeats = repeats;
    g->may_break = may_break;
}

static bool is_array(const Shape *shape) { return shape->kind == SHAPE_ARRAY; }

/* The values that a counter runs over: mostly an array's bounds, or those of its type. */
static const Shape *counter_range(Generator *g) {
    static const int trip_counts[] = {1, 2, 2, 3, 4, 7, 8, 9, 16, 127, 128, 129, 255, 256, 256, 257};
    int most = affordable_trips(g);
    Place array;
    if (chance(g, 60) && find_place(g, (Wanted){.accepts = is_array}, -2, &array) &&
        array.shape->high - array.shape->low < most) {
        if (array.shape->index)
            return array.shape->index;
        int low = array.shape->low + chance(g, 15);
        int high = array.shape->high - chance(g, 20);
        return narrow_shape(g, low, MAX(low, high));
    }
    int trips = PICK(g, trip_counts);
    if (trips > most)
        trips = roll(g, 1, MIN(most, 12));
    const Shape *type = trips > 256 ? g->word : integer_shape(g);
    int low = chance(g, 50)   ? 0
              : chance(g, 30) ? type->high - trips + 1
                              : edgy_number(g, type->low, type->high - trips + 1);
    low = MIN(low, type->high - trips + 1);
    return narrow_shape(g, low, low + trips - 1);
}

static bool counted_loop(Generator *g) {
    const Shape *range = counter_range(g);
    const char *first = spell(g, range, range->low), *last = spell(g, range, range->high);
    if (!g->in_vblank && chance(g, 25)) {
        g->routine->is_unbounded = true;
        if (chance(g, 40))
            first = value_of(g, range, 1);
        last = value_of(g, range, 1);
    }
    Shape *declared = arena_copy(g->arena, range, sizeof *range);
    if (range->is_narrow && range->high < 32768 && g->has[FEATURE_WORDS] && chance(g, 15)) {
        declared->name = "integer";
        declared->size = 2;
    }
    int shared = roll(g, 0, SHARED_COUNTERS * 2);
    bool is_shared = shared < SHARED_COUNTERS && !(g->held_counters >> shared & 1) && !g->in_vblank &&
                     declared->name == g->byte->name;
    unsigned held = g->held_counters;
    Place counter = {.text = is_shared ? FORMAT(g, "I%d", shared) : new_local(g, declared).text,
                     .shape = range->is_narrow ? declared : range};
    if (is_shared) {
        g->held_counters |= 1U << shared;
        g->routine->counters |= 1U << shared;
    }
    bool counts_down = chance(g, 30), is_backward = counts_down != chance(g, 4);
    line(g, "for %s := %s %s %s do begin", counter.text, is_backward ? last : first, counts_down ? "downto" : "to",
         is_backward ? first : last);
    body(g, counter, range->high - range->low + 1);
    line(g, "end;");
    g->held_counters = held;
    if (!is_shared && chance(g, 25))
        PUSH(g->arena, g->scope, counter);
    return true;
}

/* Starts a body that something other than the loop's own test must be able to end. */
static void burn_fuel(Generator *g, const char *fuel, int trips) {
    line(g, "  inc(%s); if %s > %d then break;", fuel, fuel, trips);
}

/* The counter is an ordinary variable, which a callee or an alias may write. */
static bool exposed_loop(Generator *g) {
    Place counter;
    if (!find_place(g, (Wanted){.accepts = is_full_integer, .is_writable = true, .is_plain = true}, 0, &counter))
        return false;
    int trips = roll(g, 1, MIN(affordable_trips(g), 12)), at = 0;
    while (g->scope.items[at].text != counter.text)
        at++;
    const char *fuel = new_local(g, g->byte).text, *first = value_of(g, counter.shape, roll(g, -3, 0));
    const char *last = value_of(g, counter.shape, roll(g, -3, 1));
    line(g, "%s := 0;", fuel);
    line(g, "for %s := %s %s %s do begin", counter.text, first, chance(g, 30) ? "downto" : "to", last);
    burn_fuel(g, fuel, trips);
    g->scope.items[at].is_writable = false;
    body(g, (Place){0}, trips);
    g->scope.items[at].is_writable = true;
    line(g, "end;");
    return true;
}

static bool conditional_loop(Generator *g) {
    int trips = roll(g, 1, MIN(affordable_trips(g), 12)), repeats = g->repeats;
    const char *fuel = new_local(g, g->byte).text;
    g->repeats *= trips;
    const char *test = condition(g, 1);
    g->repeats = repeats;
    bool is_while = chance(g, 60);
    line(g, "%s := 0;", fuel);
    line(g, is_while ? "while %s do begin" : "repeat%.0s", test);
    burn_fuel(g, fuel, trips);
    body(g, (Place){.text = fuel, .shape = narrow_shape(g, 1, trips)}, trips);
    line(g, is_while ? "end;%.0s" : "until %s;", test);
    return true;
}

/* A `while` or `repeat` that steps its own counter, by any stride and across the wrap. */
static bool stepped_loop(Generator *g) {
    const Shape *type = integer_shape(g);
    int trips =
        affordable_trips(g) >= 256 && chance(g, 25) ? roll(g, 255, 256) : roll(g, 1, MIN(affordable_trips(g), 20));
    int stride = trips > 20 || chance(g, 60) ? 1 : roll(g, 2, 8);
    if (chance(g, 40))
        stride = -stride;
    int first = chance(g, 30) ? 0 : edgy_number(g, type->low, type->high);
    int end = first + trips * stride, count = type->high - type->low + 1;
    bool wraps = end < type->low || end > type->high, steps_first = chance(g, 50);
    const char *name = new_local(g, type).text,
               *step = FORMAT(g, "%s(%s, %d);", stride > 0 ? "inc" : "dec", name, abs(stride));
    Shape *range =
        arena_copy(g->arena, wraps ? type : narrow_shape(g, MIN(first, end), MAX(first, end)), sizeof *range);
    range->size = type->size;
    end = (end - type->low + count) % count + type->low;
    bool is_exact = wraps || chance(g, 40), is_while = chance(g, 50);
    line(g, "%s := %d;", name, first);
    if (is_while)
        line(g, "while (%s %s %d) do begin", name, is_exact ? "<>" : stride > 0 ? "<" : ">", end);
    else
        line(g, "repeat");
    /* A `continue` would skip a step at the end. */
    bool has_jumps = g->has[FEATURE_JUMPS];
    g->has[FEATURE_JUMPS] &= steps_first;
    if (steps_first)
        line(g, "  %s", step);
    body(g, (Place){.text = name, .shape = range}, trips);
    if (!steps_first)
        line(g, "  %s", step);
    g->has[FEATURE_JUMPS] = has_jumps;
    if (is_while)
        line(g, "end;");
    else
        line(g, "until (%s %s %d);", name, is_exact ? "=" : stride > 0 ? ">=" : "<=", end);
    if (chance(g, 30))
        PUSH(g->arena, g->scope, (Place){name, type, .is_writable = true, .is_plain = true});
    return true;
}

bool loop_statement(Generator *g) {
    if (affordable_trips(g) < 2)
        return false;
    if (g->in_vblank || chance(g, 60))
        return counted_loop(g);
    g->routine->is_unbounded = true;
    return chance(g, 45) ? stepped_loop(g) : chance(g, 55) ? conditional_loop(g) : exposed_loop(g);
}
