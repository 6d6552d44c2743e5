#include "model.h"

#include <math.h>
#include <string.h>

static int clamp(int value, int low, int high) { return MIN(MAX(value, low), high); }

int model_note_period(Region region, int note) {
    static const double cpu_hertz[] = {[REGION_NTSC] = 1789773, [REGION_PAL] = 1662607, [REGION_DENDY] = 1773448};
    return MIN((int)(cpu_hertz[region] / 16 / (32.7032 * pow(2, note / 12.0)) - 0.5), 0x7FF);
}

static bool is_noise(const Model *model, const ModelChannel *channel) {
    return channel == &model->channels[CHANNEL_NOISE];
}

static int limit_note(const Model *model, const ModelChannel *channel, int note) {
    return is_noise(model, channel) ? (int8_t)note : clamp(note, 0, NOTE_COUNT - 1);
}

static int limit_period(const Model *model, const ModelChannel *channel, int period) {
    return is_noise(model, channel) ? period : clamp(period, 0, 0x7FF);
}

static int period_of(const Model *model, const ModelChannel *channel, int note) {
    note = limit_note(model, channel, note);
    return is_noise(model, channel) ? 0x100 + note : model_note_period(model->region, note);
}

Model *model_new(Arena *arena, const Track *track, Region region, bool is_effect) {
    Model *model = NEW(arena, Model);
    *model = (Model){.track = track, .region = region, .is_effect = is_effect, .speed = track->speed};
    model->tempo = track->tempo;
    model->last_visits = NEW_ARRAY(arena, int, track->orders.count * track->row_count);
    for (int i = 0; i < CHANNEL_COUNT; i++)
        model->channels[i] = (ModelChannel){
            .instrument = track->file->instruments[0], .column_eighths = 0x7F, .fine_pitch = 0x80, .cut_in = -1};
    return model;
}

/* Cells */

static void cut(Model *model, ModelChannel *channel) {
    channel->gate = false;
    if (channel == &model->channels[CHANNEL_DPCM]) {
        model->sample_is_on = false;
        model->sample_was_cut = true;
        model->started = NULL;
    }
}

static void load_macros(ModelChannel *channel, bool restart) {
    for (int kind = 0; kind < MACRO_KINDS; kind++) {
        const Macro *macro = channel->instrument ? channel->instrument->macros[kind] : NULL;
        if (!restart && macro == channel->macros[kind].macro)
            continue;
        channel->macros[kind] = (MacroPlace){0, macro};
        if (kind == MACRO_ARPEGGIO)
            channel->leaves_fixed_note = false;
    }
}

static void release(ModelChannel *channel) {
    for (int kind = 0; kind < MACRO_KINDS && !channel->released; kind++) {
        MacroPlace *place = &channel->macros[kind];
        bool is_running = place->position >= 0 || (kind == MACRO_ARPEGGIO && channel->leaves_fixed_note);
        if (place->macro && place->macro->release >= 0 && is_running)
            place->position = place->macro->release;
    }
    channel->released = true;
}

static void start_note(Model *model, ModelChannel *channel, int note) {
    int period = period_of(model, channel, note);
    if (channel->motion == '3' && channel->motion_argument && channel->gate) {
        channel->target = period;
        channel->period = channel->period ? channel->period : period;
    } else {
        channel->period = period;
        channel->target = 0;
    }
    channel->note = note;
    channel->gate = true;
    channel->released = false;
    channel->macro_volume = 15;
    channel->duty = channel->default_duty;
    channel->chord_phase = 0;
    load_macros(channel, true);
}

/* True when the cell starts a slide. */
static bool apply_effects(Model *model, ModelChannel *channel, const TrackerCell *cell) {
    char motion = 0;
    for (int i = 0; i < cell->effect_count; i++) {
        int argument = cell->effects[i].argument;
        switch (cell->effects[i].letter) {
        case '0':
        case '1':
        case '2':
        case '3':
        case 'Q':
        case 'R':
            channel->motion = motion = cell->effects[i].letter;
            channel->motion_argument = argument;
            break;
        case '4': channel->vibrato = argument; break;
        case 'A': channel->fade = argument; break;
        case 'P': channel->fine_pitch = argument; break;
        case 'S': channel->cut_in = argument; break;
        case 'V': channel->duty = channel->default_duty = argument; break;
        default: break;
        }
    }
    if (cell_effect(cell, '4') == 0)
        channel->vibrato_phase = 0;
    if (motion == '3' && channel->motion_argument && channel->gate)
        channel->target = period_of(model, channel, channel->note);
    return motion == 'Q' || motion == 'R';
}

static void play_sample(Model *model, const ModelChannel *channel, int note) {
    const SampleKey *key = note >= 0 && channel->instrument ? channel->instrument->keys[note] : NULL;
    if (key) {
        model->started = key;
        model->sample_is_on = true;
        model->sample_was_cut = false;
    } else if (note == NOTE_RELEASE) {
        model->started = NULL;
        model->sample_is_on = model->sample_was_cut = false;
    }
}

static void play_cell(Model *model, ModelChannel *channel, const TrackerCell *cell) {
    if (cell->note != NOTE_NONE)
        channel->cut_in = -1;
    if (cell->note >= 0 && (channel->motion == 'Q' || channel->motion == 'R'))
        channel->motion = 0;
    bool slides = apply_effects(model, channel, cell);
    if (cell->volume >= 0)
        channel->column_eighths = 8 * cell->volume;
    if (cell->instrument >= 0 && cell->note != NOTE_CUT && cell->note != NOTE_RELEASE) {
        channel->instrument = model->track->file->instruments[cell->instrument];
        load_macros(channel, false);
    }
    if (cell->note == NOTE_CUT)
        cut(model, channel);
    else if (channel == &model->channels[CHANNEL_DPCM])
        play_sample(model, channel, cell->note);
    else if (cell->note == NOTE_RELEASE)
        release(channel);
    else if (cell->note >= 0)
        start_note(model, channel, cell->note);
    if (slides) {
        int semitones = channel->motion_argument & 15;
        channel->note = limit_note(model, channel, channel->note + (channel->motion == 'Q' ? semitones : -semitones));
        channel->target = period_of(model, channel, channel->note);
    }
}

static void play_delayed(Model *model, ModelChannel *channel) {
    if (channel->delayed)
        play_cell(model, channel, channel->delayed);
    channel->delayed = NULL;
}

/* Rows */

static void set_speed(Model *model, int argument) {
    argument = MAX(argument, 1);
    if (model->tempo && argument >= model->track->file->first_tempo)
        model->tempo = argument;
    else
        model->speed = argument;
}

static void play_row(Model *model) {
    const Track *track = model->track;
    int *visit = &model->last_visits[model->order * track->row_count + model->row];
    model->loops += *visit == model->loops + 1;
    *visit = model->loops + 1;
    model->halted = model->halts_next || (model->loops && model->is_effect);

    int jump = -1, skip = -1;
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        ModelChannel *channel = &model->channels[i];
        const TrackerCell *cell = track_cell(track, model->order, model->row, i);
        for (int column = 0; column < cell->effect_count; column++) {
            TrackerEffect effect = cell->effects[column];
            jump = effect.letter == 'B' ? effect.argument : jump;
            skip = effect.letter == 'D' ? effect.argument : skip;
            model->halts_next |= effect.letter == 'C';
            if (effect.letter == 'F')
                set_speed(model, effect.argument);
        }
        play_delayed(model, channel);
        channel->delayed = cell;
        channel->delay = MAX(cell_effect(cell, 'G'), 0);
    }
    model->halted |= model->halts_next && !track->file->halts_after_row;
    if (jump >= 0) {
        model->order = MIN(jump, track->orders.count - 1);
        model->row = 0;
    } else if (skip >= 0 || ++model->row == track->row_count) {
        model->order = (model->order + 1) % track->orders.count;
        model->row = clamp(skip, 0, track->row_count - 1);
    }
}

static void run_clock(Model *model) {
    bool starts_row = model->clock <= 0;
    if (starts_row)
        play_row(model);
    int rows_a_minute = 24 * model->tempo;
    int row = model->tempo ? 60 * model->track->file->ticks_per_second - rows_a_minute % model->speed : model->speed;
    model->clock += (starts_row ? row : 0) - (model->tempo ? MIN(rows_a_minute / model->speed, row) : 1);
}

/* Ticks */

static void run_motion(Model *model, ModelChannel *channel) {
    int argument = channel->motion_argument;
    if (channel->motion == '0' && argument) {
        int intervals[] = {0, argument >> 4, argument & 15};
        channel->period = period_of(model, channel, channel->note + intervals[channel->chord_phase]);
        channel->chord_phase = (channel->chord_phase + 1) % (argument & 15 ? 3 : 2) * (channel->chord_phase < 2);
    } else if (channel->motion == '1' || channel->motion == '2') {
        channel->period =
            limit_period(model, channel, channel->period + (channel->motion == '1' ? -argument : argument));
    } else if (channel->motion && channel->motion != '0' && channel->target) {
        int speed = channel->motion == '3' ? argument : 2 * (argument >> 4) + 1;
        channel->period += clamp(channel->target - channel->period, -speed, speed);
        if (channel->period == channel->target && channel->motion != '3')
            channel->motion = 0;
    }
}

static void apply_macro(Model *model, ModelChannel *channel, int kind, int mode, int value) {
    if (kind == MACRO_VOLUME) {
        channel->macro_volume = value;
    } else if (kind == MACRO_DUTY) {
        channel->duty = value;
    } else if (kind == MACRO_ARPEGGIO) {
        int note = mode == ARPEGGIO_FIXED ? clamp(value, 0, NOTE_COUNT - 1) : channel->note + value;
        channel->period = period_of(model, channel, note);
        if (mode == ARPEGGIO_RELATIVE)
            channel->note = limit_note(model, channel, note);
    } else {
        int from = mode == PITCH_ABSOLUTE ? period_of(model, channel, channel->note) : channel->period;
        channel->period = limit_period(model, channel, from + value * (kind == MACRO_HIGH_PITCH ? 16 : 1));
    }
}

static void run_macro(Model *model, ModelChannel *channel, int kind) {
    MacroPlace *place = &channel->macros[kind];
    const Macro *macro = place->macro;
    if (kind == MACRO_ARPEGGIO && channel->leaves_fixed_note && place->position < 0)
        channel->period = period_of(model, channel, channel->note);
    if (kind == MACRO_ARPEGGIO)
        channel->leaves_fixed_note = false;
    if (!macro || place->position < 0)
        return;
    apply_macro(model, channel, kind, macro->mode, macro->values.items[place->position++]);
    bool at_end = place->position == macro->values.count;
    if (!at_end && place->position != macro->release + 1)
        return;
    if (macro->loop >= 0 && macro->loop < macro->release && !channel->released)
        place->position = macro->loop;
    else if (at_end)
        place->position = macro->loop >= macro->release ? macro->loop : -1;
    else if (!channel->released)
        place->position--;
    if (kind == MACRO_ARPEGGIO && macro->mode == ARPEGGIO_FIXED && place->position < 0)
        channel->leaves_fixed_note = true;
}

static void run_channel(Model *model, ModelChannel *channel) {
    if (channel->delay-- == 0)
        play_delayed(model, channel);
    if (channel->cut_in >= 0 && channel->cut_in-- == 0)
        cut(model, channel);
    channel->column_eighths = MIN(MAX(channel->column_eighths - (channel->fade & 15), 0) + (channel->fade >> 4), 0x7F);
    channel->vibrato_phase = (channel->vibrato_phase + (channel->vibrato >> 4)) % 64;
    if (!channel->gate)
        return;
    run_motion(model, channel);
    for (int kind = 0; kind < MACRO_KINDS; kind++)
        run_macro(model, channel, kind);
}

static int vibrato_offset(const ModelChannel *channel) {
    static const double depths[] = {1, 1.5, 2.5, 4, 5, 7, 10, 12, 14, 17, 22, 30, 44, 64, 96, 128};
    int half = channel->vibrato_phase % 32;
    int offset = (int)(depths[channel->vibrato & 15] * sin(MIN(half, 31 - half) * 3.1415 / 32));
    return channel->vibrato_phase < 32 ? offset : -offset;
}

static Tone tone_of(const Model *model, int number) {
    const ModelChannel *channel = &model->channels[number];
    if (model->halted || !channel->gate || !channel->macro_volume || !channel->column_eighths)
        return (Tone){0};
    int volume = MAX(channel->macro_volume * (channel->column_eighths / 8) / 15, 1);
    int period = limit_period(model, channel, channel->period - vibrato_offset(channel) + 0x80 - channel->fine_pitch);
    return number == CHANNEL_TRIANGLE ? (Tone){1, 0, period}
           : number == CHANNEL_NOISE  ? (Tone){volume, channel->duty & 1, 15 - (period & 15)}
                                      : (Tone){volume, channel->duty & 3, period};
}

void model_tick(Model *model) {
    model->started = NULL;
    if (!model->halted && (model->has_started || model->is_effect))
        run_clock(model);
    model->has_started = true;
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        if (model->halted)
            cut(model, &model->channels[i]);
        else
            run_channel(model, &model->channels[i]);
    }
    if (model->sample_was_cut)
        model->sample_level = 0;
    if (model->started && model->started->level >= 0)
        model->sample_level = model->started->level;
    for (int i = 0; i < CHANNEL_DPCM; i++)
        model->tones[i] = tone_of(model, i);
}
