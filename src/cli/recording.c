/* Reads recorded pads: FCEUX's text movies, and lists of counts and masks. */
#include <ctype.h>
#include <string.h>

#include "cli/codes.h"
#include "cli/script.h"

typedef struct {
    Arena *arena;
    Diagnostics *diag;
    Script *script;
    Span line;
    int frames;
} Recording;

static bool refuse(Recording *recording, const char *cause, const char *fix) {
    diag_error(recording->diag, recording->line, E_RECORDING, "%s", cause);
    diag_fix(recording->diag, "%s", fix);
    return false;
}

static bool add_frames(Recording *recording, long frames, uint8_t first, uint8_t second) {
    if (frames > MAX_SCRIPT_FRAMES - recording->frames)
        return refuse(recording, "the recording has over a million frames", "cut it short");
    recording->frames += (int)frames;
    Script *script = recording->script;
    if (script->steps.count && LAST(script->steps).pads[0] == first && LAST(script->steps).pads[1] == second)
        LAST(script->steps).frames += (int)frames;
    else
        PUSH(recording->arena, script->steps,
             (Step){.kind = STEP_HOLD, .span = recording->line, .pads = {first, second}, .frames = (int)frames});
    return true;
}

static Script *read_lines(Arena *arena, Diagnostics *diag, const Source *source,
                          bool (*read_line)(Recording *recording, const char *line)) {
    Recording recording = {.arena = arena, .diag = diag, .script = NEW(arena, Script)};
    for (int number = 1; number <= source->line_starts.count; number++) {
        recording.line = source_line(source, number);
        const char *line = arena_string(arena, source->text + recording.line.offset, (size_t)recording.line.length);
        line += strspn(line, " \t");
        if (*line && !read_line(&recording, line))
            return NULL;
    }
    return recording.script;
}

static bool read_pads_line(Recording *recording, const char *line) {
    long fields[3] = {0};
    int count = 0;
    for (char *end; count < 3 && isxdigit((uint8_t)*line); count++, line = end + strspn(end, " \t"))
        fields[count] = strtol(line, &end, count ? 16 : 10);
    if ((*line && *line != '#') || count == 1 || fields[1] > 255 || fields[2] > 255)
        return refuse(recording, "this line is not COUNT PAD1 [PAD2]",
                      "give a number of frames, then each pad as a hexadecimal byte: 30 81 00");
    return add_frames(recording, fields[0], (uint8_t)fields[1], (uint8_t)fields[2]);
}

Script *parse_pads(Arena *arena, Diagnostics *diag, const Source *source) {
    return read_lines(arena, diag, source, read_pads_line);
}

/* |commands|RLDUTSBA|RLDUTSBA|...; the field of a port with no pad is empty. */
static bool read_movie_frame(Recording *recording, const char *line) {
    enum { RESET_OR_POWER = 3 };
    char *field;
    if (strtol(line + 1, &field, 10) & RESET_OR_POWER && recording->frames > 0)
        return refuse(recording, "the movie resets the console here",
                      "record it again without a reset, or cut it here");
    uint8_t pads[2] = {0};
    for (int port = 0; port < 2; port++) {
        size_t length = *field == '|' ? strcspn(++field, "|") : 1;
        if ((length != 0 && length != 8) || field[length] != '|')
            return refuse(recording, "this line is not a frame of two pads", "a frame reads |0|RLDUTSBA|RLDUTSBA||");
        for (; *field != '|'; field++)
            pads[port] = pads[port] * 2 + (*field != '.' && *field != ' ');
    }
    return add_frames(recording, 1, pads[0], pads[1]);
}

static bool starts_with(const char *line, const char *start) { return strncmp(line, start, strlen(start)) == 0; }

static bool read_movie_line(Recording *recording, const char *line) {
    Script *script = recording->script;
    if (!script->counts_from_power_on && !starts_with(line, "version 3"))
        return refuse(recording, "this is not an FCEUX movie, which starts with 'version 3'", "record one in FCEUX");
    script->counts_from_power_on = true;
    if (*line == '|')
        return read_movie_frame(recording, line);
    if (starts_with(line, "binary 1") || starts_with(line, "binary true"))
        return refuse(recording, "the movie's frames are binary", "export it from FCEUX as a text .fm2");
    if (starts_with(line, "savestate "))
        return refuse(recording, "the movie starts from a saved state", "record it again from power-on");
    if (starts_with(line, "port0 2") || starts_with(line, "port1 2"))
        return refuse(recording, "the movie uses a Zapper", "record it again with gamepads");
    if (starts_with(line, "palFlag 1")) {
        script->has_region = true;
        script->region = REGION_PAL;
    }
    return true;
}

Script *parse_fm2(Arena *arena, Diagnostics *diag, const Source *source) {
    return read_lines(arena, diag, source, read_movie_line);
}
