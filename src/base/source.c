#include "base/source.h"

#include <string.h>

Source *source_new(Arena *arena, const char *path, const char *text, int size) {
    Source *source = NEW(arena, Source);
    int mark = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    *source = (Source){.path = path, .text = text + mark, .size = size - mark};
    PUSH(arena, source->line_starts, 0);
    const char *end = text + size;
    for (const char *at = source->text; (at += strcspn(at, "\r\n")) < end; at++)
        if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            PUSH(arena, source->line_starts, (int)(at + 1 - source->text));
    return source;
}

int span_line(Span span) {
    int low = 0, high = span.source->line_starts.count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (span.source->line_starts.items[middle] <= span.offset)
            low = middle;
        else
            high = middle;
    }
    return low + 1;
}

int span_column(Span span) {
    int column = 1;
    for (int at = span.source->line_starts.items[span_line(span) - 1]; at < span.offset; at++)
        column += (span.source->text[at] & 0xC0) != 0x80;
    return column;
}

Span source_line(const Source *source, int line) {
    int start = source->line_starts.items[line - 1];
    int end = line < source->line_starts.count ? source->line_starts.items[line] : source->size;
    while (end > start && (source->text[end - 1] == '\n' || source->text[end - 1] == '\r'))
        end--;
    return (Span){source, start, end - start};
}
