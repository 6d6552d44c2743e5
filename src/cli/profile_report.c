/* A profile as text for the terminal, and as one HTML page with no script and nothing to fetch. */
#include <string.h>

#include "base/embedded.h"
#include "cli/profiler.h"
#include "cli/report.h"

enum { SHOWN_ROUTINES = 30, SHOWN_LINES = 20, SHOWN_FRAME_NUMBERS = 8, FACT_COUNT = 5 };

typedef struct {
    const char *label, *value;
} Fact;

static double per_frame(const Profile *profile, int64_t cycles) { return (double)cycles / profile->frames.count; }
static double share(const Profile *profile, int64_t cycles) {
    return 100.0 * (double)cycles / (double)MAX(1, profile->cycles);
}
static bool is_slow(FrameCost frame) { return frame.is_slow; }
static bool is_crowded(FrameCost frame) { return frame.crowded_lines > 0; }

static const char *list_frames(Arena *arena, const Profile *profile, bool (*is_listed)(FrameCost frame)) {
    Text numbers = {0};
    int count = 0;
    for (int i = 0; i < profile->frames.count; i++)
        if (is_listed(profile->frames.items[i]) && count++ < SHOWN_FRAME_NUMBERS)
            text_format(arena, &numbers, "%s%d", numbers.count ? ", " : "", i + 1);
    if (!count)
        return "none";
    return arena_format(arena, "%d of %d frames: %s%s", count, profile->frames.count, numbers.items,
                        count > SHOWN_FRAME_NUMBERS ? ", ..." : "");
}

static const char *of_budget(Arena *arena, double cycles, int budget) {
    return arena_format(arena, "%.0f of %d cycles (%.1f%%)", cycles, budget, 100 * cycles / budget);
}

static void gather_facts(Arena *arena, const Profile *profile, Fact facts[FACT_COUNT]) {
    int vblank_use = 0, crowded_lines = 0;
    FOR_EACH (FrameCost, frame, profile->frames) {
        vblank_use = MAX(vblank_use, frame.figures.vblank_use);
        crowded_lines = MAX(crowded_lines, frame.crowded_lines);
    }
    const char *worst =
        of_budget(arena, profile->frames.items[profile->worst_frame].figures.busy, profile->frame_budget);
    const char *crowded = list_frames(arena, profile, is_crowded);
    facts[0] = (Fact){"Mean frame", of_budget(arena, per_frame(profile, profile->cycles), profile->frame_budget)};
    facts[1] = (Fact){"Worst frame", arena_format(arena, "%s, in frame %d", worst, profile->worst_frame + 1)};
    facts[2] = (Fact){"Slow frames", list_frames(arena, profile, is_slow)};
    facts[3] =
        (Fact){"VBlank use", arena_format(arena, "%s at most", of_budget(arena, vblank_use, profile->vblank_budget))};
    facts[4] =
        (Fact){"Over 8 sprites",
               crowded_lines ? arena_format(arena, "up to %d lines, in %s", crowded_lines, crowded) : "on no line"};
}

static const char *routine_label(Arena *arena, RoutineCost routine) {
    return arena_format(arena, "%s%s%s", routine.is_runtime ? "nes." : "", routine.name,
                        routine.has_own_code ? "" : " (inlined)");
}

Text profile_as_text(Arena *arena, const Profile *profile) {
    enum { SHOWN_SOURCE_BYTES = 70 };
    Text text = {0};
    Fact facts[FACT_COUNT];
    gather_facts(arena, profile, facts);
    text_format(arena, &text, "%-16s%d\n", "Frames", profile->frames.count);
    for (int i = 0; i < FACT_COUNT; i++)
        text_format(arena, &text, "%-16s%s\n", facts[i].label, facts[i].value);

    text_format(arena, &text, "\nCycles a frame, by routine\n%9s %6s %9s %12s\n", "total", "share", "self",
                "worst frame");
    int shown = 0;
    FOR_EACH (RoutineCost, routine, profile->routines) {
        if (routine.is_detail || shown++ >= SHOWN_ROUTINES)
            continue;
        text_format(arena, &text, "%9.1f %5.1f%% %9.1f %12lld  %s\n", per_frame(profile, routine.total),
                    share(profile, routine.total), per_frame(profile, routine.self), (long long)routine.in_worst_frame,
                    routine_label(arena, routine));
    }

    text_format(arena, &text, "\nCycles a frame, by line\n");
    for (int i = 0; i < MIN(SHOWN_LINES, profile->lines.count); i++) {
        LineCost line = profile->lines.items[i];
        Span span = source_line(line.source, line.line);
        const char *code = line.source->text + span.offset;
        int indent = (int)strspn(code, " \t"), length = MIN(span.length - indent, SHOWN_SOURCE_BYTES);
        while (length > 0 && ((uint8_t)code[indent + length] & 0xC0) == 0x80)
            length--;
        text_format(arena, &text, "%9.1f %5.1f%%  %s:%-5d ", per_frame(profile, line.cycles),
                    share(profile, line.cycles), line.source->path, line.line);
        append_printable(arena, &text, code + indent, length);
        text_append(arena, &text, "\n", 1);
    }
    return text;
}

/* The page */

static const char *escaped(Arena *arena, const char *bytes, int size) {
    Text text = {0};
    text_append(arena, &text, "", 0);
    for (int i = 0; i < size; i++)
        if (bytes[i] && strchr("<>&\"'", bytes[i]))
            text_format(arena, &text, "&#%d;", bytes[i]);
        else
            append_printable(arena, &text, bytes + i, 1);
    return text.items;
}

static const char *escaped_string(Arena *arena, const char *text) { return escaped(arena, text, (int)strlen(text)); }

/* When there are more frames than bars, a bar stands for the worst of several. */
static void append_chart(Arena *arena, Text *page, const Profile *profile, int top_cycles, const char *top_label) {
    enum { MAX_BARS = 1200, LEFT = 56, WIDTH = 930, TOP = 16, HEIGHT = 160, TICKS = 4 };
    int count = profile->frames.count, per_bar = (count + MAX_BARS - 1) / MAX_BARS, base = TOP + HEIGHT;
    text_format(arena, page, "<svg viewBox=\"0 0 1000 202\" role=\"img\" aria-label=\"Busy cycles in each frame\">\n");
    for (int i = 0; i <= TICKS; i++) {
        int y = base - HEIGHT * i / TICKS;
        text_format(arena, page,
                    "<path class=\"%s\" d=\"M%d %dh%d\"/><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%d</text>",
                    i == TICKS ? "budget" : "grid", LEFT, y, WIDTH, LEFT - 6, y + 4, top_cycles * i / TICKS);
        text_format(arena, page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%d</text>\n", LEFT + WIDTH * i / TICKS,
                    base + 18, 1 + (count - 1) * i / TICKS);
    }
    text_format(arena, page, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", LEFT + WIDTH, TOP - 5,
                top_label);
    for (int first = 0; first < count; first += per_bar) {
        int end = MIN(count, first + per_bar), worst = first;
        for (int i = first; i < end; i++)
            worst = profile->frames.items[i].figures.busy > profile->frames.items[worst].figures.busy ? i : worst;
        FrameCost frame = profile->frames.items[worst];
        double height = (double)HEIGHT * frame.figures.busy / top_cycles;
        text_format(
            arena, page,
            "<rect%s x=\"%.2f\" y=\"%.1f\" width=\"%.2f\" height=\"%.1f\"><title>frame %d: %d cycles</title></rect>\n",
            frame.is_slow ? " class=\"slow\"" : "", LEFT + (double)WIDTH * first / count, base - height,
            (double)WIDTH * (end - first) / count, height, worst + 1, frame.figures.busy);
    }
    text_format(arena, page, "</svg>\n");
}

static void append_routines(Arena *arena, Text *page, const Profile *profile, bool are_details) {
    text_format(arena, page,
                "<table class=\"routines\"><tr><th>Routine<th>Total"
                "<th>Self<th>In the worst frame<th>Share<th>\n");
    FOR_EACH (RoutineCost, routine, profile->routines) {
        if (routine.is_detail != are_details)
            continue;
        double percent = share(profile, routine.total);
        text_format(arena, page, "<tr><td>%s<td>%.1f<td>%.1f<td>%lld<td>%.1f%%<td><div style=\"width:%.1f%%\"></div>\n",
                    escaped_string(arena, routine_label(arena, routine)), per_frame(profile, routine.total),
                    per_frame(profile, routine.self), (long long)routine.in_worst_frame, percent, percent);
    }
    text_format(arena, page, "</table>\n");
}

static void append_source(Arena *arena, Text *page, const Profile *profile, const Source *source) {
    int64_t *cycles = NEW_ARRAY(arena, int64_t, source->line_starts.count + 1);
    FOR_EACH (LineCost, line, profile->lines)
        if (line.source == source)
            cycles[line.line] = line.cycles;
    text_format(arena, page, "<h2>%s</h2>\n<table class=\"source\"><tr><th>Cycles<th>Line<th>\n",
                escaped_string(arena, source->path));
    for (int line = 1; line <= source->line_starts.count; line++) {
        Span span = source_line(source, line);
        if (cycles[line])
            text_format(arena, page, "<tr style=\"--heat:%.2f\"><td>%.1f",
                        (double)cycles[line] / (double)profile->lines.items[0].cycles,
                        per_frame(profile, cycles[line]));
        else
            text_format(arena, page, "<tr><td>");
        text_format(arena, page, "<td>%d<td>%s</td>\n", line, escaped(arena, source->text + span.offset, span.length));
    }
    text_format(arena, page, "</table>\n");
}

Text profile_as_page(Arena *arena, const Profile *profile) {
    const Program *program = profile->build->program;
    const EmbeddedFile *style = embedded_files;
    while (strcmp(style->path, "templates/profile.css") != 0)
        style++;
    Text page = {0};
    const char *name = escaped_string(arena, program->name);
    text_format(arena, &page,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
                "content=\"width=device-width\">\n<title>Profile of %s</title>\n<style>\n%s</style>\n"
                "<h1>Profile of %s, over %d frames</h1>\n<dl>\n",
                name, style->text, name, profile->frames.count);
    Fact facts[FACT_COUNT];
    gather_facts(arena, profile, facts);
    for (int i = 0; i < FACT_COUNT; i++)
        text_format(arena, &page, "<dt>%s<dd>%s\n", facts[i].label, facts[i].value);
    text_format(arena, &page, "</dl>\n<h2>Busy cycles in each frame</h2>\n");
    append_chart(arena, &page, profile, profile->frame_budget, "one whole frame");
    int worst = profile->frames.items[profile->worst_frame].figures.busy;
    if (worst > 0 && worst < profile->frame_budget / 3)
        append_chart(arena, &page, profile, worst, "the worst frame");
    text_format(arena, &page, "<h2>Cycles a frame, by routine</h2>\n");
    append_routines(arena, &page, profile, false);
    text_format(arena, &page, "<details><summary>Inside the runtime</summary>\n");
    append_routines(arena, &page, profile, true);
    text_format(arena, &page, "</details>\n");
    FOR_EACH (const Source *, source, program->sources)
        if (!source->is_runtime)
            append_source(arena, &page, profile, source);
    text_format(arena, &page, "</html>\n");
    return page;
}
