#include "support/building.h"

#include <string.h>

#include "base/file.h"
#include "support/testing.h"

const Build *build_text(Arena *arena, const char *path, const char *text, const char *level) {
    CompileOptions options = {0};
    setting_add(arena, &options.flags, SETTING_OPTIMIZE, (SettingValue){.text = level});
    Diagnostics diag = {.arena = arena};
    const Build *build = compile(arena, &diag, source_new(arena, path, text, (int)strlen(text)), &options);
    FOR_EACH (Diagnostic, error, diag.list) {
        if (error.is_warning)
            continue;
        Span line = error.span.source ? source_line(error.span.source, span_line(error.span)) : (Span){0};
        print_error("%s at -O%s: E%d: %s\n%.*s\n", path, level, error.code, error.message, line.length,
                    line.source ? line.source->text + line.offset : "");
    }
    assert_non_null(build);
    return build;
}

const Build *build_file(Arena *arena, const char *path, const char *level) {
    Bytes text = {0};
    assert_int_equal(read_file(arena, path, INT32_MAX, &text), 0);
    return build_text(arena, path, (const char *)text.items, level);
}

Console *power_on(Arena *arena, const Build *build, uint32_t seed) {
    Console *console = console_new(arena, build->rom.items, (size_t)build->rom.count, REGION_NTSC, seed);
    assert_non_null(console);
    return console;
}
