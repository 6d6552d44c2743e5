#include "rig.h"

#include <stdio.h>
#include <string.h>

enum { INPUT_PORT = 0x5000, OUTPUT_PORT = 0x5001, FRAME_LIMIT = 200 };
enum { REQUEST_NOTHING, REQUEST_TURN, FIRST_STATEMENT };

int rig_set_up(void **state) {
    Rig *rig = calloc(1, sizeof *rig);
    if (!rig)
        return 1;
    rig->level = *state;
    rig->folder = scratch_folder(&rig->arena);
    rig->random_state = (uint8_t)*rig->level;
    *state = rig;
    return 0;
}

int rig_tear_down(void **state) {
    Rig *rig = *state;
    arena_free(&rig->arena);
    free(rig);
    return 0;
}

int rig_random(Rig *rig, int low, int high) {
    rig->random_state = rig->random_state * 1664525U + 1013904223U;
    return low + (int)((uint64_t)rig->random_state * (uint32_t)(high - low + 1) >> 32);
}

int rig_coordinate(Rig *rig) {
    return rig_random(rig, 0, 1) ? rig_random(rig, 0, 255) : rig_random(rig, -44, 24) & 0xFF;
}

void rig_write(Rig *rig, const char *name, const void *data, size_t size) {
    FILE *file = fopen(arena_format(&rig->arena, "%s/%s", rig->folder, name), "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void rig_write_csv(Rig *rig, const char *name, const uint8_t *cells, int columns, int rows) {
    Text text = {0};
    for (int i = 0; i < columns * rows; i++)
        text_format(&rig->arena, &text, "%d%c", cells[i] == EMPTY_CELL ? -1 : cells[i], (i + 1) % columns ? ',' : '\n');
    rig_write(rig, name, text.items, text.count);
}

void rig_load(Rig *rig, const char *text) {
    Arena *arena = &rig->arena;
    rig_write(rig, "main.nsp", text, strlen(text));
    const char *path = arena_format(arena, "%s/main.nsp", rig->folder);
    CompileOptions options = {0};
    setting_add(arena, &options.flags, SETTING_OPTIMIZE, (SettingValue){.text = rig->level});
    Diagnostics diag = {.arena = arena};
    rig->build = compile(arena, &diag, source_new(arena, path, text, (int)strlen(text)), &options);
    FOR_EACH (Diagnostic, found, diag.list)
        if (!found.is_warning)
            fail_msg("%s:%d: %s", path, found.span.source ? span_line(found.span) : 0, found.message);
    rig->console = console_new(arena, rig->build->rom.items, rig->build->rom.count, REGION_NTSC, rig->random_state | 1);
}

static uint8_t on_read(void *context, Console *console, uint16_t address) {
    Rig *rig = context;
    assert_int_equal(address, INPUT_PORT);
    console->stopped = rig->request_read == rig->request_size;
    return console->stopped ? REQUEST_NOTHING : rig->request[rig->request_read++];
}

static void on_write(void *context, Console *console, uint16_t address, uint8_t value) {
    Rig *rig = context;
    (void)console;
    if (address == OUTPUT_PORT && rig->output_count < RIG_OUTPUTS)
        rig->outputs[rig->output_count++] = value;
}

static void on_instruction(void *context, Console *console) {
    Rig *rig = context;
    if (!console->nmi_depth && rig->nmi_countdown && --rig->nmi_countdown == 0)
        console_force_nmi(console);
}

static void serve_request(Rig *rig, int size) {
    Console *console = rig->console;
    rig->request_size = size;
    rig->request_read = rig->output_count = 0;
    console->stopped = false;
    console->on_instruction = rig->nmi_countdown ? on_instruction : NULL;
    for (int frames = 0; console_run_frame(console); frames++) {
        assert_true(frames < FRAME_LIMIT);
        if (rig->on_frame)
            rig->on_frame(rig->context);
    }
    if (console->fault_count)
        fail_msg("%s: %s, at $%04X", rig->folder, console->fault.what, console->fault.pc);
}

void rig_start(Rig *rig, Driver driver) {
    Text text = {0};
    text_format(&rig->arena, &text,
                "program Driver;\nvar\n    Input: byte absolute $5000;\n    Output: byte absolute $5001;\n%s\n"
                "procedure Serve;\nvar\n    Request, A, B, C, D, E, F: byte;\nbegin\n    repeat\n"
                "        Request := Input;\n        if Request < %d then continue;\n"
                "        A := Input; B := Input; C := Input; D := Input; E := Input; F := Input;\n"
                "        case Request of\n",
                driver.declarations, FIRST_STATEMENT);
    for (int i = 0; driver.statements[i]; i++)
        text_format(&rig->arena, &text, "            %d: begin %s end;\n", FIRST_STATEMENT + i, driver.statements[i]);
    text_format(&rig->arena, &text, "        end;\n    until Request = %d;\nend;\nbegin\n    %s\n    %s\nend.\n",
                REQUEST_TURN, driver.set_up ? driver.set_up : "",
                driver.waits_in_main ? "nes.run;\n    while true do begin nes.wait_frame; Serve; end;"
                                     : "nes.on_update(Serve);\n    nes.run;");
    rig_load(rig, text.items);
    rig->console->context = rig;
    rig->console->on_read = on_read;
    rig->console->on_write = on_write;
    serve_request(rig, 0);
}

int rig_do(Rig *rig, int statement, const int *arguments) {
    rig->request[0] = FIRST_STATEMENT + statement;
    for (int i = 0; i < RIG_ARGUMENTS; i++)
        rig->request[1 + i] = (uint8_t)arguments[i];
    serve_request(rig, 1 + RIG_ARGUMENTS);
    return rig->outputs[0];
}

void rig_end_update(Rig *rig) {
    rig->request[0] = REQUEST_TURN;
    serve_request(rig, 1);
}

void rig_turn_frame(Rig *rig) {
    int vblanks = rig->console->vblank_count;
    while (rig->console->vblank_count == vblanks)
        rig_end_update(rig);
}
