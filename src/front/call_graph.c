/* The rules that follow calls: no recursion, and nothing in VBlank code that belongs to the main thread. Each routine
 * is visited once, however many paths lead to it. */
#include "front/checker.h"

enum { UNVISITED = 0, ON_PATH = -1 };

typedef struct {
    Checker *c;
    int *height; /* by routine: the longest chain of calls from it, or one of the two marks */
    RoutineList path, finished;
    bool is_too_deep;
} Search;

static void reject_cycle(Search *search, Callee call) {
    Checker *c = search->c;
    if (c->diag->error_count > MAX_ERRORS)
        return;
    int first = search->path.count - 1;
    while (search->path.items[first] != call.routine)
        first--;
    Text cycle = {0};
    for (int i = first; i < search->path.count && i <= first + 8; i++)
        text_format(c->arena, &cycle, "%s -> ", i < first + 8 ? search->path.items[i]->name : "...");
    reject(c, call.span, E_RECURSION, say(c, "this call is recursive: %s%s", cycle.items, call.routine->name),
           call.routine->result && first == search->path.count - 1
               ? "use a loop; to read the result so far, write 'Result' with no parentheses"
               : "use a loop, with an array if it needs a stack");
}

static void reject_depth(Search *search, Span span) {
    if (!search->is_too_deep)
        reject(search->c, span, E_LIMIT, say(search->c, "calls nest more than %d deep here", MAX_CALL_DEPTH),
               "shorten the chain of calls");
    search->is_too_deep = true;
}

static void visit(Search *search, Routine *routine) {
    int height = 0;
    search->height[routine->id] = ON_PATH;
    PUSH(search->c->arena, search->path, routine);
    FOR_EACH (Callee, call, search->c->notes.items[routine->id]->callees) {
        int *below = &search->height[call.routine->id];
        if (*below == UNVISITED && search->path.count <= MAX_CALL_DEPTH)
            visit(search, call.routine);
        if (*below == ON_PATH)
            reject_cycle(search, call);
        else if (*below == UNVISITED || *below > MAX_CALL_DEPTH)
            reject_depth(search, call.span);
        height = MAX(height, *below);
    }
    search->path.count--;
    search->height[routine->id] = height + 1;
    PUSH(search->c->arena, search->finished, routine);
}

static void reject_in_vblank(Checker *c, const Routine *routine, MainThreadUse use) {
    const Routine *callback = c->program->vblank;
    const char *where = routine == callback
                            ? say(c, "'%s' is the VBlank callback", callback->name)
                            : say(c, "the VBlank callback '%s' reaches '%s'", callback->name, routine->name);
    reject(c, use.span, E_IN_VBLANK, say(c, "'nes.%s' is for the main thread, but %s", use.builtin, where),
           "call it from the update callback instead");
}

static void check_vblank_code(Checker *c) {
    bool *is_reached = NEW_ARRAY(c->arena, bool, c->notes.count);
    RoutineList reached = {0};
    PUSH(c->arena, reached, c->program->vblank);
    is_reached[c->program->vblank->id] = true;
    FOR_EACH (const Routine *, routine, reached) {
        const RoutineNotes *notes = c->notes.items[routine->id];
        FOR_EACH (MainThreadUse, use, notes->main_thread_uses)
            reject_in_vblank(c, routine, use);
        FOR_EACH (Callee, call, notes->callees) {
            if (call.routine == c->program->update) {
                reject(c, call.span, E_UPDATE_IN_VBLANK,
                       say(c, "VBlank code cannot call the update callback '%s'", call.routine->name),
                       "remove the call; the update callback already runs once a frame");
            } else if (!is_reached[call.routine->id]) {
                is_reached[call.routine->id] = true;
                PUSH(c->arena, reached, call.routine);
            }
        }
    }
}

RoutineList check_call_graph(Checker *c) {
    Search search = {c, .height = NEW_ARRAY(c->arena, int, c->notes.count)};
    FOR_EACH (Routine *, routine, c->program->routines)
        if (!routine->is_runtime && search.height[routine->id] == UNVISITED)
            visit(&search, routine);
    if (c->program->vblank)
        check_vblank_code(c);
    return search.finished;
}
