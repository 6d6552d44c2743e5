/* Checks the model against Free Pascal, on the same expressions, wherever the two languages mean the same. */
#include "support/testing.h"

#include <stdio.h>

#include "batches.h"

/* Free Pascal stops at a zero divisor, so it is told which terms to compute: one byte each, after the two values. */
static void write_procedure(Arena *arena, FILE *file, const Batch *batch, int number) {
    fprintf(file, "procedure Batch%d;\nvar A: %s; B: %s; R: %s; Pair: longint;\nbegin\n", number,
            kinds[batch->variables[0]].name, kinds[batch->variables[1]].name, kinds[batch->destination].name);
    fprintf(file, "  for Pair := 1 to %d do begin\n    A := Value;\n    B := Value;\n", pair_count(batch));
    FOR_EACH (const Term *, term, batch->terms)
        fprintf(file, "    if Wanted then begin R := %s(%s); Put(R) end;\n", is_comparison(term) ? "ord" : "",
                term_text(arena, term));
    fprintf(file, "  end;\nend;\n");
}

static void write_program(Arena *arena, const char *folder, const BatchList *batches) {
    FILE *file = fopen(arena_format(arena, "%s/check.pas", folder), "w");
    assert_non_null(file);
    fputs("{$R-}{$Q-}\nprogram Check;\nuses Classes, BufStream;\nvar Source, Sink: TStream;\n"
          "function Min(A, B: int64): int64; begin if A < B then Min := A else Min := B end;\n"
          "function Max(A, B: int64): int64; begin if A > B then Max := A else Max := B end;\n"
          "function Value: longint; begin Value := longint(Source.ReadDWord) end;\n"
          "function Wanted: boolean; begin Wanted := Source.ReadByte <> 0 end;\n"
          "procedure Put(R: longint); begin Sink.WriteDWord(dword(R)) end;\n",
          file);
    for (int i = 0; i < batches->count; i++)
        write_procedure(arena, file, &batches->items[i], i);
    fputs("begin\n  Source := TReadBufStream.Create(TFileStream.Create('input', fmOpenRead));\n"
          "  Sink := TWriteBufStream.Create(TFileStream.Create('output', fmCreate));\n",
          file);
    for (int i = 0; i < batches->count; i++)
        fprintf(file, "  Batch%d;\n", i);
    fputs("  Sink.Free;\nend.\n", file);
    assert_int_equal(fclose(file), 0);
}

/* Writes the input, or checks the output and gives the number of results in it. */
static int walk(Arena *arena, const Batch *batch, FILE *file, bool is_output) {
    int results = 0;
    for (int pair = 0, values[2]; pair < pair_count(batch); pair++) {
        pair_values(batch, pair, values);
        if (!is_output)
            fwrite(values, sizeof values, 1, file);
        FOR_EACH (const Term *, term, batch->terms) {
            bool is_standard = false;
            int32_t expected = term_value(term, batch->destination, values, &is_standard), seen = 0;
            results += is_standard;
            if (!is_output)
                fputc(is_standard, file);
            else if (is_standard && (fread(&seen, sizeof seen, 1, file) != 1 || seen != expected))
                fail_msg("%s := %s with A: %s = %d and B: %s = %d is %d in the model and %d in Free Pascal",
                         kinds[batch->destination].name, term_text(arena, term), kinds[batch->variables[0]].name,
                         values[0], kinds[batch->variables[1]].name, values[1], expected, seen);
        }
    }
    return results;
}

static int walk_file(Arena *arena, const char *folder, const BatchList *batches, bool is_output) {
    FILE *file = fopen(arena_format(arena, "%s/%s", folder, is_output ? "output" : "input"), is_output ? "rb" : "wb");
    assert_non_null(file);
    int results = 0;
    for (int i = 0; i < batches->count; i++)
        results += walk(arena, &batches->items[i], file, is_output);
    assert_int_equal(fclose(file), 0);
    return results;
}

static void agrees_with_free_pascal(void **state) {
    Arena arena = {0};
    BatchList batches = make_batches(&arena, *(Group *)*state);
    const char *folder = scratch_folder(&arena);
    write_program(&arena, folder, &batches);
    walk_file(&arena, folder, &batches, false);
    assert_int_equal(system(arena_format(&arena, "cd '%s' && '%s' -v0 -l- check.pas && ./check", folder, FPC_PATH)), 0);
    int results = walk_file(&arena, folder, &batches, true);
    print_message("%d results\n", results);
    assert_true(results > 0);
    remove(arena_format(&arena, "%s/input", folder));
    remove(arena_format(&arena, "%s/output", folder));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"every pair of bytes", agrees_with_free_pascal, NULL, NULL, &(Group){GROUP_BYTE_PAIRS}},
        {"words at their edges", agrees_with_free_pascal, NULL, NULL, &(Group){GROUP_WORD_EDGES}},
        {"compound expressions", agrees_with_free_pascal, NULL, NULL, &(Group){GROUP_COMPOUNDS}},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
