/* Runs the providers, answers lowering's questions, and supplies what the frame loop itself needs. */
#include "lower/supply_state.h"
#include <string.h>

enum { CONTROL_SPRITE_TABLE = 0x08, CONTROL_BACKGROUND_TABLE = 0x10, CONTROL_TALL_SPRITES = 0x20, CONTROL_NMI = 0x80 };
/* In bytes of runtime/queue.nsp. The largest holds 24 scattered tiles, and the smallest a whole score. */
enum { LARGEST_QUEUE = 72, SMALLEST_QUEUE = 9, SHORTEST_RUN = 3, CYCLES_FOR_A_RUN = 42 };

static void file_constant(Supply *supply, const char *name, Supplied supplied) {
    table_put(supply->arena, &supply->state->constants, name, strlen(name),
              arena_copy(supply->arena, &supplied, sizeof supplied));
}

void supply_scalar(Supply *supply, const char *name, int value) {
    file_constant(supply, name, (Supplied){.value = value});
}

void supply_table(Supply *supply, const char *name, const uint8_t *data, int count) {
    file_constant(supply, name, (Supplied){.data = data, .count = count});
}

uint8_t *supply_bytes(Supply *supply, const char *name, int count) {
    uint8_t *data = NEW_ARRAY(supply->arena, uint8_t, MAX(count, 1));
    supply_table(supply, name, data, MAX(count, 1));
    return data;
}

void supply_words(Supply *supply, const char *name, const IntList *words) {
    int count = MAX(words->count, 1);
    uint8_t *data = NEW_ARRAY(supply->arena, uint8_t, 2 * count), *next = data;
    FOR_EACH (int, word, *words) {
        *next++ = (uint8_t)word;
        *next++ = (uint8_t)(word >> 8);
    }
    supply_table(supply, name, data, count);
}

bool can_call(const Supply *supply, const char *builtin) { return usage_calls(&supply->state->usage, "ever", builtin); }

bool names_builtin(const Supply *supply, const char *builtin) {
    return usage_calls(&supply->state->usage, "named", builtin);
}

bool favors_speed(const Supply *supply) { return supply->options->level != OPTIMIZE_SIZE; }

bool report_missing(Supply *supply, const char *builtin, int code, const char *asset) {
    const Routine *routine = find_builtin(supply->program, builtin);
    if (routine->calls.count)
        diag_error(supply->diag, routine->calls.items[0]->span, code, "nes.%s needs %s, and the program has none",
                   builtin, asset);
    return routine->calls.count > 0;
}

static void supply_buttons(Supply *supply) {
    static const char *const queries[] = {"controller", "controller_down", "controller_pressed", "controller_released"};
    int wanted[2] = {0};
    bool singly = true;
    for (int i = 0; i < COUNT_OF(queries); i++)
        FOR_EACH (const Expr *, call, find_builtin(supply->program, queries[i])->calls) {
            const Expr *port = call->arguments.items[0], *mask = LAST(call->arguments);
            int buttons = call->arguments.count == 2 && mask->kind == EXPR_CONSTANT ? mask->value : UINT8_MAX;
            singly &= buttons && !(buttons & (buttons - 1));
            for (int pad = 0; pad < COUNT_OF(wanted); pad++)
                if (port->kind != EXPR_CONSTANT || port->value == pad + 1)
                    wanted[pad] |= buttons;
        }
    supply_scalar(supply, "Pad1Buttons", wanted[0]);
    supply_scalar(supply, "Pad2Buttons", wanted[1]);
    supply_scalar(supply, "AsksSingleButtons", singly);
}

static void supply_frame_loop(Supply *supply) {
    const Program *program = supply->program;
    const Assets *assets = program->assets;
    supply_scalar(supply, "FavorsSpeed", favors_speed(supply));
    supply_scalar(supply, "HasUpdate", program->update != NULL);
    supply_scalar(supply, "HasVBlank", program->vblank != NULL);
    supply_scalar(supply, "FirstControl",
                  CONTROL_NMI | (assets->background_table ? CONTROL_BACKGROUND_TABLE : 0) |
                      (assets->sprite_table ? CONTROL_SPRITE_TABLE : 0) |
                      (assets->sprite_height > SPRITE_WIDTH ? CONTROL_TALL_SPRITES : 0));
    int runs_given_up = (supply->options->vblank_reserve + CYCLES_FOR_A_RUN - 1) / CYCLES_FOR_A_RUN;
    int size = MAX(LARGEST_QUEUE - runs_given_up * SHORTEST_RUN, SMALLEST_QUEUE);
    supply_scalar(supply, "QueueSize", size);
    supply_scalar(supply, "QueueRuns", size / SHORTEST_RUN);
}

bool supply_start(Supply *supply) {
    int errors = supply->diag->error_count;
    SupplyState *state = supply->state = NEW(supply->arena, SupplyState);
    state->usage = find_usage(supply->arena, supply->program);
    supply_screens(supply);
    supply_maps(supply);
    if (!plan_sprites(supply, &state->sprites))
        return false;
    plan_drawing(supply, &state->drawing);
    supply_frames(supply);
    supply_text(supply);
    supply_buttons(supply);
    supply_frame_loop(supply);
    return supply->diag->error_count == errors;
}

int supply_sprite_slots(const Supply *supply) { return supply->state->sprites.owned_count; }

int supply_handle(const Supply *supply, int site, int element) {
    return supply->state->sprites.handles[site].items[element];
}

bool supply_constant(Supply *supply, const Variable *constant, Supplied *supplied) {
    const Attribute *calls = find_attribute(&constant->attributes, "calls");
    if (calls) {
        *supplied = (Supplied){0};
        for (int i = 1; i < calls->arguments.count; i++)
            supplied->value |= usage_calls(&supply->state->usage, calls->arguments.items[0], calls->arguments.items[i]);
        return true;
    }
    const Supplied *filed = table_get(&supply->state->constants, constant->name, strlen(constant->name));
    if (filed)
        *supplied = *filed;
    return filed || supply_sound_constant(supply, &supply->state->sound, constant, supplied);
}

bool supply_intrinsic(Supply *supply, Builder *builder, const Routine *routine, const Scalar *arguments,
                      Scalar *result) {
    if (strcmp(routine->name, "ShiftIn") != 0)
        return build_drawing_call(supply, builder, routine, arguments, result);
    Value *bit = build_op(builder, OP_AND, arguments[1].low, build_const(builder, 1), NULL);
    *result = (Scalar){build_op(builder, OP_ROR, arguments[0].low, bit, NULL), NULL};
    return true;
}
