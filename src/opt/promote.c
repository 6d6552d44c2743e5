/* Keeps a byte that a loop stores to in SSA values while the loop runs. Its loads go when nothing else in the loop can
 * write it, and its stores move to the exits when nothing else can read it either. Needs shape_loops. */
#include "opt/edit.h"
#include "opt/loops.h"
#include "opt/memory.h"
#include "opt/passes.h"

enum { MAX_CELLS = 32, MAX_EXITS = 4 };

typedef struct {
    const Value *store; /* one of them, for the address */
    bool is_loaded, others_read, others_write;
} Cell;

typedef struct {
    Cell items[MAX_CELLS];
    int count;
} Cells;

static int find_cell(const Cells *cells, const Value *access) {
    for (int i = 0; i < cells->count; i++)
        if (same_address(cells->items[i].store, access))
            return i;
    return -1;
}

static void note_use(Cell *cell, const Value *value) {
    if (ir_is_access(value) && same_address(value, cell->store)) {
        cell->is_loaded |= value->op == OP_LOAD;
    } else {
        cell->others_write |= may_change(value, cell->store);
        cell->others_read |=
            value->op == OP_LOAD ? may_overlap(value, cell->store) : ir_may_read(value, cell->store->object);
    }
}

static void choose_cells(const Loop *loop, Cells *cells) {
    FOR_EACH (Block *, block, loop->blocks)
        for (const Value *value = block->first; value && cells->count < MAX_CELLS; value = value->next)
            if (value->op == OP_STORE && !ir_index(value) && value->object->sharing != SHARED_VOLATILE &&
                find_cell(cells, value) < 0)
                cells->items[cells->count++] = (Cell){.store = value};
    FOR_EACH (Block *, block, loop->blocks)
        for (const Value *value = block->first; value; value = value->next)
            for (int i = 0; i < cells->count && value->op >= OP_LOAD && value->op <= OP_SYNC; i++)
                note_use(&cells->items[i], value);
    bool has_few_exits = loop_exit_count(loop) <= MAX_EXITS;
    int kept = 0;
    FOR_EACH (Cell, cell, *cells) {
        cell.others_read |= cell.store->object->sharing || !has_few_exits;
        if (!cell.others_write && (cell.is_loaded || !cell.others_read))
            cells->items[kept++] = cell;
    }
    cells->count = kept;
}

static Address address_of(const Cell *cell) { return (Address){cell->store->object, cell->store->number, NULL, NULL}; }

static void store_at_exit(const Cells *cells, Variables *variables, Block *from, Block *to) {
    Block *exit = NULL;
    FOR_EACH (Cell, cell, *cells) {
        if (cell.others_read)
            continue;
        exit = exit ? exit : to->preds.count > 1 ? ir_split_edge(from, to) : to;
        Builder builder = {from->function, exit, first_non_phi(exit), cell.store->origin};
        build_store(&builder, address_of(&cell), variables_read(variables, from, cell_at));
    }
}

static void promote(Optimizer *opt, const Loop *loop, const Cells *cells) {
    Variables *variables = variables_new(&opt->scratch, loop->header->function);
    Builder entry = builder_before(loop_entry(loop)->last);
    FOR_EACH (Cell, cell, *cells) {
        if (!cell.others_read && cell.store->block != loop->header)
            allow_early_read(opt, cell.store->object, cell.store->number);
        variables_write(variables, entry.block, cell_at, build_load(&entry, address_of(&cell)));
    }
    FOR_EACH (Block *, block, loop->blocks) {
        if (ir_is_header(block))
            variables_open(variables, block);
        FOR_EACH_VALUE (value, block) {
            int cell = ir_is_access(value) ? find_cell(cells, value) : -1;
            if (cell >= 0 && value->op == OP_LOAD) {
                ir_replace(value, variables_read(variables, block, cell));
            } else if (cell >= 0) {
                variables_write(variables, block, cell, value->args[0]);
                if (!cells->items[cell].others_read)
                    ir_remove(value);
            }
        }
    }
    FOR_EACH (Block *, block, loop->blocks)
        variables_seal(variables, block);
    FOR_EACH (Block *, block, loop->blocks)
        FOR_EACH (Block *, succ, block->succs)
            if (!ir_loop_contains(loop, succ))
                store_at_exit(cells, variables, block, succ);
}

/* A promoted loop has new blocks that its neighbours' lists lack, so each run takes at most one loop from a nest. */
bool promote_cells(Optimizer *opt, Function *function) {
    bool *is_stale = NEW_ARRAY(&opt->scratch, bool, function->blocks.count), changed = false;
    FOR_EACH (Loop *, loop, function->loops) {
        if (loop->parent && is_stale[loop->parent->header->id]) {
            is_stale[loop->header->id] = true;
            continue;
        }
        Cells cells = {.count = 0};
        if (!loop_waits(loop))
            choose_cells(loop, &cells);
        if (cells.count) {
            promote(opt, loop, &cells);
            changed = is_stale[loop->header->id] = true;
        }
    }
    return changed;
}
