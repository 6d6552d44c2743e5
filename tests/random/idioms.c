/* Statements that games write and chance rarely would, as templates with random holes.
 *
 * Fixed for one use of a template:        Filled anew each time:
 *   @A @B  byte arrays, perhaps the same    @e  a byte expression
 *   @n     a last index of both, from 2     @c  a condition
 *   @m     @n - 1                           @k  a byte constant
 *   @x @y  byte places, perhaps the same    @s  a constant from 1 to 4
 *   @v     a place of any integer type      @S  on a line of its own: statements
 *   @i @j @t  new bytes                     @+  on a line of its own: @i is in 0..@n from here on
 *   @w @u  new words      @f  a new boolean
 *   @L     a byte array of more than 256    @r  an index of @L, at least 256 before its end
 */
#include <string.h>

#include "generator.h"

static const char *const idioms[] = {
    "@w := @r;\nfor @i := 1 to @e do begin\n  @L[@w] := @e;\n  inc(@w);\nend;\nProbe := lo(@w);\nProbe := hi(@w);",
    "@w := @r;\n@u := @r;\nfor @i := @k to @e do begin\n  @L[@w] := @L[@u];\n  inc(@w);\n  inc(@u);\nend;\n@x := "
    "hi(@u);",
    "@w := @r;\n@t := @e;\nrepeat\n  inc(@x, @L[@w]);\n  inc(@w);\n  dec(@t);\nuntil (@t = 0);\n@y := lo(@w);",
    "@w := @r;\n@t := @e;\nwhile (@t > 0) do begin\n  @L[@w] := @t;\n  inc(@w);\n  dec(@t);\nend;",
    "@w := @r;\nfor @i := 0 to @e do begin\n  @L[@w + @i] := (@L[@i] + @e);\nend;",
    "@w := @r;\nfor @i := @k downto @s do begin\n  if (@L[@w + @i] > @x) then Probe := @L[@w + @i - 1];\nend;",
    "for @w := @r to high(@L) do begin\n  @L[@w] := @e;\nend;",
    "for @w := high(@L) downto @s do begin\n  @L[@w] := @L[@w - 1];\nend;",
    "@w := @r;\n@u := (@w + byte(@e));\nwhile (@w < @u) do begin\n  @x := (@x xor @L[@w]);\n  inc(@w, @s);\nend;",
    "@t := (@x - @k);\nfor @i := 0 to @n do begin\n@+\n  if (byte(@A[@i] - @t) < @k) then begin\n    inc(@y);\n  "
    "end;\nend;",
    "for @i := 0 to @n do begin\n  case (@A[@i] and 15) of\n    0: inc(@x);\n    1: dec(@y);\n    2: @B[@i] := @e;\n   "
    " 3: Probe := @e;\n"
    "    4: @x := @e;\n    5, 9: @y := @e;\n    6: inc(@A[@i]);\n    7: Probe := @i;\n    8: @A[@i] := @e;\n    "
    "10..12: continue;\n  end;\n  inc(@A[@i], @s);\nend;",
    "for @i := 0 to @m do begin\n@+\n  @A[@i + 1] := @B[@i];\nend;",
    "for @i := @n downto 1 do begin\n@+\n  @A[@i] := @B[@i - 1];\nend;",
    "for @i := 1 to @n do begin\n@+\n  @A[@i - 1] := (@B[@i] + @e);\nend;",
    "for @i := 0 to @n do begin\n@+\n  @A[@n - @i] := @B[@i];\nend;",
    "for @i := 0 to @n do begin\n@+\n  @A[@i] := @e;\nend;",
    "for @i := 0 to @n do begin\n  @A[@i] := @k;\nend;",
    "for @i := 0 to @n do begin\n  inc(@x, @A[@i]);\n  @B[@i] := @y;\nend;",
    "for @i := 1 to @m do begin\n  @A[@i] := ((@B[@i - 1] + @B[@i]) + @B[@i + 1]);\nend;",
    "@w := 0;\nfor @i := 0 to @n do begin\n  @w := (@w + @A[@i]);\nend;\nProbe := hi(@w);\n@x := lo(@w);",
    "for @i := 0 to @n do begin\n@+\n  if (@A[@i] = 0) then continue;\n  dec(@A[@i]);\n  if (@A[@i] = 0) then "
    "begin\n@S\n  end;\nend;",
    "for @i := 0 to @n do begin\n@+\n  @A[@i] := (@A[@i] + @B[@i]);\n  if ((@A[@i] < @k) or (@A[@i] > @k)) then begin\n"
    "    @B[@i] := (-@B[@i]);\n  end;\n@S\nend;",
    "@f := false;\nfor @i := 0 to @n do begin\n@+\n  if (@A[@i] > @e) then begin\n    @f := true;\n    break;\n  "
    "end;\nend;\n"
    "if @f then begin\n  @B[@i] := @e;\nend else begin\n@S\nend;",
    "@i := 0;\nwhile ((@i < @n) and (@A[@i] <> @e)) do begin\n  inc(@i);\nend;\n@+\n@B[@i] := @e;",
    "@i := @n;\nrepeat\n  @A[@i] := (@B[@i] xor @x);\n  dec(@i);\nuntil (@i = 255);",
    "@i := 0;\nfor @j := 1 to @n do begin\n  if (@A[@j] < @A[@i]) then @i := @j;\nend;\n@+\n@x := @i;\n@B[@i] := @e;",
    "@j := 0;\nfor @i := 0 to @n do begin\n@+\n  if @c then begin\n    @A[@j] := @B[@i];\n    inc(@j);\n  "
    "end;\nend;\n@x := @j;",
    "for @i := 0 to @m do begin\n  if (@A[@i] > @A[@i + 1]) then begin\n    @t := @A[@i];\n    @A[@i] := @A[@i + 1];\n"
    "    @A[@i + 1] := @t;\n  end;\nend;",
    "@i := min(@x, @n);\n@t := @A[@i];\nwhile ((@i > 0) and (@A[@i - 1] > @t)) do begin\n  @A[@i] := @A[@i - 1];\n  "
    "dec(@i);\nend;\n@A[@i] := @t;",
    "for @i := 0 to min(@m, 5) do begin\n  for @j := @i + 1 to min(@n, 6) do begin\n    if (abs(@A[@i] - @A[@j]) < @k) "
    "then inc(@B[@j]);\n  end;\nend;",
    "@i := min(@x, @n);\n@j := min(@y, @n);\n@A[@i] := @e;\n@B[@j] := @e;\nProbe := @A[@i];\ninc(@A[@j]);\nProbe := "
    "@B[@i];",
    "@i := min(@x, @m);\n@A[@i + 1] := @e;\ninc(@i);\n@+\n@y := @B[@i];\n@A[@i - 1] := @A[@i];",
    "@i := @x;\n@j := @y;\nfor @t := 0 to @s do begin\n  @w := @i;\n  @i := @j;\n  @j := (lo(@w) + @k);\nend;\n@x := "
    "@i;\n@y := @j;",
    "@t := @k;\nif @c then begin\n  @t := @x;\n  if @c then begin\n    @t := @e;\n@S\n  end;\nend;\nProbe := @t;",
    "@t := @k;\nif @c then begin\n  @t := @k;\n  if (@x = @y) then begin\n    @t := @e;\n  end;\nend;\nProbe := @t;",
    "@t := (@e - @s);\nif (byte(@A[0] - @t) < @k) then Probe := 0;\nif (byte(@A[1] - @t) < @k) then Probe := 1;\n"
    "if (byte(@B[@n] - @t) < @k) then Probe := 2;",
    "@t := @x;\n@x := @y;\n@y := @t;",
    "@w := (@x * 256 + @y);\nfor @i := 0 to 7 do begin\n  if ((@w and $8000) <> 0) then begin\n    @w := ((@w shl 1) "
    "xor $1021);\n"
    "  end else begin\n    @w := (@w shl 1);\n  end;\nend;\n@x := hi(@w);\n@y := lo(@w);",
    "@t := @e;\n@j := 0;\nwhile (@t <> 0) do begin\n  if odd(@t) then inc(@j);\n  @t := (@t shr 1);\nend;\n@x := @j;",
    "@w := @v;\nfor @i := 2 downto 0 do begin\n  @A[@i] := byte(@w mod 10);\n  @w := (@w div 10);\nend;",
    "@w := (word(@x) + @e);\n@x := lo(@w);\ninc(@y, hi(@w));",
    "@t := @x;\ninc(@x, @e);\nif (@x < @t) then inc(@y);",
    "if (@x >= @y) then begin\n  @x := (@x - @y);\nend else begin\n  @x := (@y - @x);\n@S\nend;",
    "inc(@v, @s);\nif (@v > 100) then begin\n  @v := 100;\nend;",
    "dec(@v);\nif (@v = 0) then begin\n  @v := @s;\n@S\nend;",
    "if (@v < 0) then @v := (-@v);\n@v := (@v - (@v div 8));",
    "@f := @c;\nif @f then begin\n@S\nend;\n@x := @e;\nif (not @f) then begin\n@S\nend;",
    "@t := 0;\nif @c then @t := @s;\nif @c then @t := @s;\ncase @t of\n  0: inc(@x);\n  1, 2: @y := @e;\n  3: Probe := "
    "@x;\nend;",
    "if (@x < @k) then begin\n  if ((@x + @k) < @k) then Probe := @x;\n  if ((@x - @s) > @k) then Probe := @y;\nend;",
    "if (((@x + @s) > @y) and (@x < (@y + @k))) then begin\n@S\nend;",
    "for @i := 1 to @s do begin\n  @x := @e;\n  if @c then break;\n  inc(@y);\nend;",
};

typedef struct {
    const char *fixed[128]; /* by letter */
    int last_index, large_room;
} Holes;

static bool is_byte_array(const Shape *shape) {
    return shape->kind == SHAPE_ARRAY && !shape->index && shape->low == 0 && shape->high >= 2 &&
           is_full_integer(shape->element) && shape->element->high == 255;
}

static bool is_large_array(const Shape *shape) { return is_byte_array(shape) && shape->high > 255; }

static bool bind_places(Generator *g, const char *idiom, Holes *holes) {
    holes->last_index = MIN(255, (g->cost_limit - g->routine->cost) / (g->repeats * 4));
    for (const char *letter = "ABLxyv"; *letter; letter++) {
        Wanted wanted = {.is_writable = true};
        if (*letter == 'x' || *letter == 'y')
            wanted.shape = g->byte;
        else
            wanted.accepts = *letter == 'v' ? is_full_integer : *letter == 'L' ? is_large_array : is_byte_array;
        Place place;
        if (!strstr(idiom, FORMAT(g, "@%c", *letter)))
            continue;
        if (!find_place(g, wanted, 0, &place))
            return false;
        holes->fixed[(int)*letter] = place.text;
        if (*letter == 'L')
            holes->large_room = place.shape->high - 255;
        if (place.shape->element)
            holes->last_index = MIN(holes->last_index, place.shape->high);
    }
    if (holes->fixed['L'] && holes->last_index < 100)
        return false;
    if (!holes->fixed['A'] && !holes->fixed['L'])
        holes->last_index = MIN(holes->last_index, 8);
    holes->fixed['n'] = FORMAT(g, "%d", holes->last_index);
    holes->fixed['m'] = FORMAT(g, "%d", holes->last_index - 1);
    return holes->last_index >= 2;
}

static const char *fill(Generator *g, Holes *holes, char letter) {
    switch (letter) {
    case 'e': return value_of(g, g->byte, 1);
    case 'c': return condition(g, 1);
    case 'k': return constant(g, g->byte);
    case 'r': return in_range(g, 0, holes->large_room, 1);
    case 's': return FORMAT(g, "%d", roll(g, 1, 4));
    default:
        if (!holes->fixed[(int)letter])
            holes->fixed[(int)letter] = new_local(g, letter == 'w' || letter == 'u' ? g->word
                                                     : letter == 'f'                ? g->boolean
                                                                                    : g->byte)
                                            .text;
        return holes->fixed[(int)letter];
    }
}

static void write_idiom(Generator *g, const char *idiom, Holes *holes) {
    int nesting = 0; /* of the line that a block would follow */
    for (const char *at = idiom; *at; at += *at == '\n') {
        if (at[0] == '@' && at[1] == '+') {
            PUSH(g->arena, g->scope,
                 (Place){.text = holes->fixed['i'], .shape = narrow_shape(g, 0, holes->last_index)});
            at += 2;
        } else if (at[0] == '@' && at[1] == 'S') {
            nesting = (int)strspn(at + 3, " ") / 2;
            g->indent += nesting;
            block(g, 2);
            g->indent -= nesting;
            at += 2;
        } else {
            Text text = {0};
            for (; *at && *at != '\n'; at++)
                if (*at == '@')
                    text_format(g->arena, &text, "%s", fill(g, holes, *++at));
                else
                    text_append(g->arena, &text, at, 1);
            line(g, "%s", text.items);
        }
    }
}

bool idiom_statement(Generator *g) {
    Place large;
    bool has_large = find_place(g, (Wanted){.accepts = is_large_array, .is_plain = true}, 0, &large);
    const char *idiom = PICK(g, idioms);
    for (int tries = has_large ? 6 : 0; tries > 0 && !strstr(idiom, "@L"); tries--)
        idiom = PICK(g, idioms);
    Holes holes = {0};
    if (g->in_vblank || !bind_places(g, idiom, &holes))
        return false;
    int scope = g->scope.count, repeats = g->repeats;
    bool may_break = g->may_break;
    g->may_break = false;
    g->repeats *= holes.last_index + 1;
    g->routine->cost += g->repeats * 2;
    g->routine->is_unbounded = true;
    g->statements_left -= 2;
    write_idiom(g, idiom, &holes);
    g->scope.count = scope;
    g->repeats = repeats;
    g->may_break = may_break;
    return true;
}
