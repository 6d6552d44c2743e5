/* Every opcode, on random registers and operands, against the Nestopia core. Each ROM runs one opcode many times in an
 * NMI, logs the results, then counts until the next NMI, so a single wrong cycle shows in the count. */
#include "console/instructions.h"
#include "handmade.h"

enum {
    CASES = 96,
    LOG = 0x500,
    LOG_COLUMNS = 6,
    COUNT = 0,
    ENTERED = 2,
    FINISHED = 3,
    FIRST_FREE = 4,
    POINTER = 0x3FF
};

static uint8_t random_byte(Handmade *rom) {
    static const uint8_t edges[] = {0, 1, 0x7F, 0x80, 0xFF};
    return next_random(rom, 3) ? next_random(rom, 256) : edges[next_random(rom, COUNT_OF(edges))];
}

static void emit_pointer(Handmade *rom, int at, int target) {
    emit_poke(rom, at, target & 0xFF);
    emit_poke(rom, at + 1, target >> 8);
}

/* Sets up memory so that the returned operand names `target`. */
static int emit_operand(Handmade *rom, Addressing addressing, int target, int x, int y) {
    int pointer = FIRST_FREE + next_random(rom, 250);
    switch (addressing) {
    case IMM: return random_byte(rom);
    case ZPX:
    case ABX: return target - x;
    case ZPY:
    case ABY: return target - y;
    case IZX: emit_pointer(rom, pointer, target); return pointer - x;
    case IZY: emit_pointer(rom, pointer, target - y); return pointer;
    default: return target;
    }
}

static void emit_case(Handmade *rom, int opcode, int number) {
    enum { SET_UP_BYTES = 10 };
    Operation operation = instructions[opcode].operation;
    Addressing addressing = instructions[opcode].addressing;
    bool in_zero_page = addressing == ZP || addressing == ZPX || addressing == ZPY, is_branch = opcode % 32 == 16;
    int size = addressing <= ACC ? 1 : addressing == IND || (addressing >= ABS && addressing <= ABY) ? 3 : 2;
    int target = in_zero_page ? FIRST_FREE + next_random(rom, 256 - FIRST_FREE) : 0x200 + next_random(rom, 0x1F0);
    int x = random_byte(rom), y = random_byte(rom), skipped = is_branch ? next_random(rom, 60) : 0;
    emit_poke(rom, target, random_byte(rom));
    int operand = emit_operand(rom, addressing, target, x, y);

    /* Whatever jumps lands after an INX that follows it. */
    bool jumps = operation == JMP || operation == JSR || operation == RTS || operation == RTI || operation == BRK;
    int landing = rom->pc + 22 + SET_UP_BYTES + size + 1, pushed = landing - (operation == RTS);
    emit_pointer(rom, POINTER - 1, landing);
    EMIT(rom, LDX_IMM, 0xF0, TXS_, LDA_IMM, pushed >> 8, PHA_, LDA_IMM, pushed & 0xFF, PHA_);
    EMIT(rom, LDA_IMM, random_byte(rom), operation == RTS ? INX_ : PHA_);
    if (jumps || is_branch || operation == LXA)
        operand = jumps ? (addressing == IND ? POINTER - 1 : landing) : skipped;

    EMIT(rom, LDX_IMM, x, LDY_IMM, y, LDA_IMM, random_byte(rom), PHA_, LDA_IMM, random_byte(rom), PLP_);
    emit_bytes(rom, (const uint8_t[]){opcode, operand & 0xFF, operand >> 8 & 0xFF}, size);
    for (int i = 0; i < skipped + jumps; i++)
        EMIT(rom, INX_);

    int log = LOG + number * LOG_COLUMNS;
    emit_absolute(rom, STA_ABS, log);
    emit_absolute(rom, STX_ABS, log + 1);
    emit_absolute(rom, STY_ABS, log + 2);
    EMIT(rom, PHP_, PLA_, TSX_);
    emit_absolute(rom, STA_ABS, log + 3);
    emit_absolute(rom, STX_ABS, log + 4);
    emit_absolute(rom, LDA_ABS, target);
    emit_absolute(rom, STA_ABS, log + 5);
}

static Handmade *rom_for_opcode(Arena *arena, int opcode) {
    Handmade *rom = handmade_new(arena, opcode);
    emit_poke(rom, 0x2000, 0x80);
    emit_spin(rom);
    int finish = rom->pc;
    emit_poke(rom, 0x2000, 0);
    EMIT(rom, INC_ZP, FINISHED);
    emit_spin(rom);
    begin_nmi(rom);
    emit_absolute(rom, LDA_ABS, ENTERED);
    emit_branch(rom, BNE_, finish);
    EMIT(rom, INC_ZP, ENTERED);
    for (int i = 0; i < CASES; i++)
        emit_case(rom, opcode, i);
    int loop = rom->pc;
    EMIT(rom, INC_ZP, COUNT);
    emit_branch(rom, BNE_, loop);
    EMIT(rom, INC_ZP, COUNT + 1);
    emit_absolute(rom, JMP_ABS, loop);
    return rom;
}

static void compare_opcode(int opcode, Region region) {
    Arena arena = {0};
    Handmade *rom = rom_for_opcode(&arena, opcode);
    Console *console = handmade_console(&arena, rom, region);
    console_run_cycles(console, 8 * region_frame_cycles(region));
    Nestopia *nestopia = handmade_nestopia(&arena, rom, region);
    for (int i = 0; i < 10 && (i < 2 || !nestopia->ram[FINISHED]); i++)
        nestopia_run_frame(nestopia);

    const uint8_t *ours = console->ram, *theirs = nestopia->ram;
    assert_int_equal(ours[FINISHED], 1);
    for (int at = ENTERED; at < CONSOLE_RAM_BYTES; at = at == 0xFF ? 0x200 : at + 1)
        if (ours[at] != theirs[at])
            fail_msg("opcode $%02X: $%04X holds $%02X, and $%02X in Nestopia", opcode, at, ours[at], theirs[at]);
    int our_count = ours[COUNT] + 256 * ours[COUNT + 1], their_count = theirs[COUNT] + 256 * theirs[COUNT + 1];
    if (our_count == 0 || abs(our_count - their_count) > 1)
        fail_msg("opcode $%02X: %d rounds were left, and %d in Nestopia", opcode, our_count, their_count);
    nestopia_close(nestopia);
    arena_free(&arena);
}

static void every_opcode_matches_nestopia(void **state) {
    (void)state;
    for (int opcode = 0; opcode < 256; opcode++)
        if (instructions[opcode].operation != JAM)
            compare_opcode(opcode, REGION_NTSC);
}

static void other_regions_have_the_same_frame_length(void **state) {
    (void)state;
    compare_opcode(LDA_IMM, REGION_PAL);
    compare_opcode(LDA_IMM, REGION_DENDY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_opcode_matches_nestopia),
        cmocka_unit_test(other_regions_have_the_same_frame_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
