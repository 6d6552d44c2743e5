/* runtime_figures [LEVEL [PART OF A LABEL]]: prints the cycles that each builtin takes, as the table in
 * docs/runtime.md.
 *
 * A figure is how much the call adds to the mean busy cycles of a frame, NMI included. X and Y wander over the middle
 * of the screen, and K counts from 0 to 3. Figures with a ceiling make the exit status 1 when they pass it at -O2. */
#include "art.h"

#include <stdio.h>
#include <string.h>

enum { FRAMES = 512, WARM_UP_FRAMES = 4 };

typedef struct {
    const char *label;
    const char *statement;
    const char *baseline; /* what the program does in its place, or NULL */
    int ceiling;          /* or 0 */
} Figure;

#define SHOWN "nes.metasprite_set_position(One, 99, 99); "
#define BOXES "R.X := X; R.Y := Y; Other.X := Y; Other.Y := X; "
static const Figure figures[] = {
    {"`controller_down`, four directions, with the poll",
     "if nes.controller_down(1, nes.button_up) then Port := 1; if nes.controller_down(1, nes.button_down) then Port := "
     "2; "
     "if nes.controller_down(1, nes.button_left) then Port := 3; if nes.controller_down(1, nes.button_right) then Port "
     ":= 4;",
     NULL, 0},
    {"`set_scroll`", "nes.set_scroll(X, Y);", NULL, 0},
    {"`set_background_color`, with the upload", "nes.set_background_color(nes_color(K));", NULL, 0},
    {"`set_brightness`, a new level, without the upload",
     "nes.set_background_palette_color(K, Port, nes_color(K)); nes.set_sprite_palette_color(K, Port, nes_color(K)); "
     "nes.set_brightness(K);",
     "nes.set_background_palette_color(K, Port, nes_color(K)); nes.set_sprite_palette_color(K, Port, nes_color(K));",
     0},
    {"`set_tile`, with the upload", "nes.set_tile(K, K, X);", NULL, 0},
    {"`get_tile`", "nes.set_tile(K, K, X); Port := nes.get_tile(K, K); Port := nes.get_tile(Y and 31, X and 15);",
     "nes.set_tile(K, K, X); Port := nes.get_tile(K, K); Port := (Y and 31) + (X and 15);", 0},
    {"`sprite_set_position`", "nes.sprite_set_position(Dot, X, Y);", NULL, 0},
    {"`sprite_set_position`, handle from an array", "nes.sprite_set_position(Dots[K], X, Y);", NULL, 0},
    {"`metasprite_set_position`, 16x16", "nes.metasprite_set_position(One, X, Y);", NULL, 0},
    {"`metasprite_set_position`, handle from an array", "nes.metasprite_set_position(Many[K], X, Y);", NULL, 0},
    {"`metasprite_set_position`, half off the screen", "nes.metasprite_set_position(One, K, Y);", NULL, 0},
    {"`metasprite_set_frame`, a new one", SHOWN "nes.metasprite_set_frame(One, Frames[K and 1]);", SHOWN, 0},
    {"`metasprite_set_flip_horizontal`, a change", SHOWN "nes.metasprite_set_flip_horizontal(One, odd(K));", SHOWN, 0},
    {"`metasprite_bounds`", "nes.metasprite_set_position(One, X, Y); nes.metasprite_bounds(One, R);",
     "nes.metasprite_set_position(One, X, Y);", 0},
    {"`collides`", BOXES "if nes.collides(R, Other) then Port := 1;", BOXES, 0},
    {"`point_in_rect`", BOXES "if nes.point_in_rect(Y, X, R) then Port := 1;", BOXES, 0},
    {"`map_at`", "nes.use_map(Rooms[K and 1]); Port := nes.map_at(X, Y); Port := nes.map_at(Y, X);",
     "nes.use_map(Rooms[K and 1]); Port := nes.map_at(X, Y); Port := X;", 40},
    {"`use_map`", "nes.use_map(Rooms[K and 1]); Port := nes.map_at(X, Y);", "Port := nes.map_at(X, Y);", 50},
    {"`use_map`, with a RAM copy", "nes.use_map(Rooms[K and 1]); nes.map_set(K, K, X); Port := nes.map_at(Port, Port);",
     "nes.map_set(K, K, X); Port := nes.map_at(Port, Port);", 3300},
    {"`move`, 16x16, a pixel on each axis, bouncing",
     "Hits := nes.move(R, DX, DY); if (Hits and 3) <> 0 then DX := -DX; if (Hits and 12) <> 0 then DY := -DY;",
     "Hits := K and 16; if (Port and 3) = 3 then DX := -DX; if (Port and 12) = 12 then DY := -DY;", 150},
    {"`move`, the same, sliding along a wall", "Hits := nes.move(R, DX, DY); if (Hits and 3) <> 0 then DX := -DX;",
     "if (Port and 3) = 3 then DX := -DX;", 0},
    {"`score_add` of 1 and `print_score` of five digits, without the upload",
     "nes.score_add(Score, 1); nes.print_score(2, 2, Score, 5); nes.clear_background_updates;",
     "nes.set_tile(X, 40 + K, 0); nes.clear_background_updates;", 200},
    {"`print`, ten characters, with the upload", "nes.print(K, 2, 'GAME OVER!');", NULL, 0},
    {"`print_number`, five digits, with the upload", "nes.print_number(2, 2, (word(X) shl 8) + Y, 5);", NULL, 0},
    {"`random_byte`", "Port := nes.random_byte();", "Port := K;", 0},
    {"`random_range(1, 6)`", "Port := nes.random_range(1, 6);", "Port := K;", 0},
    {"`draw_sprite`", "nes.draw_sprite(X, Y, 1, 0); nes.draw_sprite(Y, X, 2, 0);", "nes.draw_sprite(X, Y, 1, 0);", 0},
    {"`draw_metasprite`, 16x16", "for I := 0 to 3 do nes.draw_metasprite(Frames[K], X, Y + I, odd(K), false);",
     "for I := 0 to 2 do nes.draw_metasprite(Frames[K], X, Y + I, odd(K), false);", 170},
    {"the pool's own work in a frame that draws", "nes.draw_sprite(X, Y, 1, 0); nes.draw_sprite(K - 8, Y, 1, 0);",
     "nes.sprite_set_position(Dot, X, Y);", 0},
};

static const char *write_assets(Rig *rig) {
    for (int room = 0; room < 2; room++) {
        uint8_t cells[240];
        for (int i = 0; i < COUNT_OF(cells); i++) {
            bool is_border = i < 16 || i >= 224 || i % 16 == 0 || i % 16 == 15;
            bool is_wall = is_border || (i > 64 && i < 190 && i % (23 + room) == 0);
            cells[i] = 8 * is_wall + 4 * room + rig_random(rig, 0, 3);
        }
        rig_write_csv(rig, room ? "b.csv" : "a.csv", cells, 16, 15);
    }
    const char *art = write_art(rig, "ant", ART_GRID, 1, 4);
    return arena_format(&rig->arena, "%s%s", write_chr(rig), art);
}

static double measure(Rig *rig, const char *directives, const char *statement) {
    rig_load(rig, arena_format(
                      &rig->arena,
                      "program Timed;\n%sconst A = nes.map('a.csv', [8..15]); B = nes.map('b.csv', [8..15]); Rooms: "
                      "array[0..1] of "
                      "nes_map = (A, B);\n"
                      "Frames: array[0..3] of nes_frame = (ant.a0_0, ant.a0_1, ant.a0_2, ant.a0_3);\n"
                      "var Port: byte absolute $5000; X: byte = 0; Y: byte = 0; K: byte = 0; Hits: byte = 0; DX: "
                      "shortint = 1; DY: shortint = 1;\n"
                      "R, Other: nes_rect; Score: nes_score; Dot: sprite; Dots: array[0..3] of sprite;\n"
                      "One: metasprite; Many: array[0..3] of metasprite; Each: byte;\n"
                      "procedure Update;\nvar I: byte;\nbegin\n%s\nX := ((X + 5) and 127) + 32; Y := ((Y + 3) and 127) "
                      "+ 32; K := (K + 1) and 3;\nend;\n"
                      "begin\nX := 40; Y := 40; R.X := 21; R.Y := 35; R.Width := 16; R.Height := 16; Other := R;\n"
                      "Dot := nes.sprite_create(); nes.sprite_show(Dot); nes.sprite_create_all(Dots);\n"
                      "One := nes.metasprite_create(ant.a0_0); nes.metasprite_show(One); "
                      "nes.metasprite_create_all(Many, ant.a0_0);\n"
                      "for Each := 0 to 3 do begin nes.metasprite_show(Many[Each]); nes.sprite_show(Dots[Each]); end;\n"
                      "nes.on_update(Update); nes.run;\nend.\n",
                      directives, statement));
    double busy = 0;
    for (int frame = -WARM_UP_FRAMES; frame < FRAMES; frame++) {
        assert_true(console_run_frame(rig->console));
        busy += frame >= 0 ? rig->console->figures.busy : 0;
    }
    return busy / FRAMES;
}

int main(int argument_count, char **arguments) {
    void *state = argument_count > 1 ? arguments[1] : "2";
    if (rig_set_up(&state))
        return 1;
    Rig *rig = state;
    const char *directives = write_assets(rig);
    bool all_met = true;
    printf("| Call | Cycles | Ceiling |\n| --- | --- | --- |\n");
    for (int i = 0; i < COUNT_OF(figures); i++) {
        const Figure *figure = &figures[i];
        if (argument_count > 2 && !strstr(figure->label, arguments[2]))
            continue;
        double baseline = measure(rig, directives, figure->baseline ? figure->baseline : "");
        double cycles = measure(rig, directives, figure->statement) - baseline;
        printf("| %s | %.0f | %.0d |\n", figure->label, cycles, figure->ceiling);
        all_met &= !figure->ceiling || cycles <= figure->ceiling || *rig->level != '2';
    }
    rig_tear_down(&state);
    return !all_met;
}
