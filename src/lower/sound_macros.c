/* Turns instrument macros into chains of steps. A macro with a release point has one chain for while the note is held
 * and one for after, so loops, waits and ends are all just a step's `next`. */
#include "lower/sound_bank.h"

typedef struct {
    const Macro *macro;
    int kind;
    bool released;
    bool value_stays; /* nothing else changes what it sets, so it may stop once it has no new values */
} Chain;

/* -1 at the end. */
static int next_position(Chain chain, int position) {
    const Macro *macro = chain.macro;
    bool loops_while_held = macro->loop >= 0 && macro->loop < macro->release;
    bool at_end = position + 1 == macro->values.count;
    if (!at_end && (position != macro->release || chain.released))
        return position + 1;
    if (loops_while_held)
        return chain.released ? -1 : macro->loop;
    return at_end ? macro->loop : position;
}

static bool has_new_values(Chain chain, int position) {
    const IntList *values = &chain.macro->values;
    for (int i = 0, at = position; i < values->count && at >= 0; i++, at = next_position(chain, at))
        if (values->items[at] != values->items[position])
            return true;
    return false;
}

static int add_step(SoundBank *bank, int kind, MacroStep step) {
    while (bank->steps[kind].count < FIRST_STEP)
        PUSH(bank->arena, bank->steps[kind], (MacroStep){0});
    PUSH(bank->arena, bank->steps[kind], step);
    bank->uses[USES_MACRO_MODES] |= step.mode != 0;
    return bank->steps[kind].count - 1;
}

/* Makes a step stand for its repeats too, and gives the position after them. */
static int hold_step(SoundBank *bank, Chain chain, int position, int step) {
    const int *values = chain.macro->values.items;
    int end = next_position(chain, position), repeats = 0;
    for (; values[end] == values[position]; end = next_position(chain, end))
        repeats++;
    bank->steps[MACRO_VOLUME].items[step].mode = repeats;
    return end;
}

static int step_at(SoundBank *bank, Chain chain, int position) {
    const Macro *macro = chain.macro;
    uintptr_t key[] = {(uintptr_t)macro, position, chain.released && macro->release >= 0};
    int *number = bank_number(bank, 'm', key, sizeof key);
    if (*number >= 0)
        return *number;
    int value = macro->values.items[position];
    if (chain.kind == MACRO_DUTY)
        value = 0x30 | (value & 3) << 6;
    if (chain.kind == MACRO_ARPEGGIO && macro->mode == ARPEGGIO_FIXED)
        value = MIN(MAX(value, 0), NOTE_COUNT - 1);
    *number = add_step(bank, chain.kind, (MacroStep){.value = value, .mode = macro->mode});

    bool holds = chain.kind == MACRO_VOLUME && bank->uses[USES_HOLDS];
    int following = next_position(chain, position), next = STEP_NONE;
    if (following >= 0 && (!chain.value_stays || has_new_values(chain, position)))
        next = step_at(bank, chain, holds ? hold_step(bank, chain, position, *number) : following);
    else if (chain.kind == MACRO_ARPEGGIO && macro->mode == ARPEGGIO_FIXED)
        next = add_step(bank, chain.kind, (MacroStep){.mode = ARPEGGIO_ABSOLUTE}); /* back to the note */
    bank->steps[chain.kind].items[*number].next = next;
    return *number;
}

static const Macro *macro_of(const Instrument *instrument, int kind) {
    return instrument ? instrument->macros[kind] : NULL;
}

static int start_step(SoundBank *bank, const MusicFile *file, const Macro *macro, int kind, bool released, int at) {
    if (!macro)
        return STEP_NONE;
    /* A release restarts only the volume macro once it has stopped. */
    bool stays = kind == MACRO_VOLUME || (kind == MACRO_DUTY && !file->uses_effect['V'] && macro->release < 0);
    return step_at(bank, (Chain){macro, kind, released, stays}, at);
}

static int patch_number(SoundBank *bank, Patch patch) {
    int *number = bank_number(bank, 'p', &patch, sizeof patch);
    if (*number < 0) {
        *number = bank->patches.count;
        PUSH(bank->arena, bank->patches, patch);
    }
    return *number;
}

int note_patch(SoundBank *bank, const MusicFile *file, const Instrument *instrument) {
    int *number = bank_number(bank, 'i', &instrument, sizeof instrument);
    if (*number < 0) {
        Patch patch;
        for (int kind = 0; kind < MACRO_KINDS; kind++)
            patch.steps[kind] = start_step(bank, file, macro_of(instrument, kind), kind, false, 0);
        *number = patch_number(bank, patch);
    }
    return *number;
}

int release_patch(SoundBank *bank, const MusicFile *file, const Instrument *instrument) {
    Patch patch;
    for (int kind = 0; kind < MACRO_KINDS; kind++) {
        const Macro *macro = macro_of(instrument, kind);
        bool releases = macro && macro->release >= 0;
        patch.steps[kind] = releases ? start_step(bank, file, macro, kind, true, macro->release) : STEP_UNCHANGED;
    }
    return patch_number(bank, patch);
}

int switch_patch(SoundBank *bank, const MusicFile *file, const Instrument *from, const Instrument *to, bool released) {
    Patch patch;
    for (int kind = 0; kind < MACRO_KINDS; kind++) {
        const Macro *macro = macro_of(to, kind);
        patch.steps[kind] =
            macro == macro_of(from, kind) ? STEP_UNCHANGED : start_step(bank, file, macro, kind, released, 0);
    }
    return patch_number(bank, patch);
}

int ticks_until_silent(const Instrument *instrument) {
    const Macro *macro = macro_of(instrument, MACRO_VOLUME);
    if (!macro || macro->loop >= 0 || macro->release >= 0 || LAST(macro->values))
        return -1;
    return macro->values.count - 1;
}
