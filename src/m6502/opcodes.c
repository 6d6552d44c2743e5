/* The instruction table, and what follows from it. */
#include "m6502/opcodes.h"
#include <string.h>

const MnemonicInfo mnemonic_info[M_COUNT] = {
    [M_BYTE] = {".byte", 0, 0, {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}},
    [M_LABEL] = {"", 0, 0, {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}},
#define OP(upper, lower, reads, writes, ...) [M_##upper] = {#lower, reads, writes, {__VA_ARGS__}},
    MNEMONICS(OP)
#undef OP
};

typedef struct {
    uint8_t size, read_cycles, write_cycles, modify_cycles, index;
} ModeInfo;

static const ModeInfo mode_info[MODE_COUNT] = {
    [MODE_IMPLIED] = {1, 2, 2, 2, 0},       [MODE_IMMEDIATE] = {2, 2, 2, 2, 0},
    [MODE_ZERO_PAGE] = {2, 3, 3, 5, 0},     [MODE_ZERO_PAGE_X] = {2, 4, 4, 6, R_X},
    [MODE_ZERO_PAGE_Y] = {2, 4, 4, 6, R_Y}, [MODE_ABSOLUTE] = {3, 4, 4, 6, 0},
    [MODE_ABSOLUTE_X] = {3, 4, 5, 7, R_X},  [MODE_ABSOLUTE_Y] = {3, 4, 5, 7, R_Y},
    [MODE_INDIRECT_X] = {2, 6, 6, 8, R_X},  [MODE_INDIRECT_Y] = {2, 5, 6, 8, R_Y},
    [MODE_INDIRECT] = {3, 5, 5, 5, 0},      [MODE_RELATIVE] = {2, 2, 2, 2, 0},
};

static int resolve_operand(int set, Mode mode) {
    if (set & R_M && mode <= MODE_IMMEDIATE)
        return (set & ~R_M) | (mode == MODE_IMPLIED ? R_A : 0);
    return set;
}

int registers_read(Mnemonic mnemonic, Mode mode) {
    return resolve_operand(mnemonic_info[mnemonic].reads, mode) | mode_info[mode].index;
}

int registers_written(Mnemonic mnemonic, Mode mode) { return resolve_operand(mnemonic_info[mnemonic].writes, mode); }

int instruction_size(Mnemonic mnemonic, Mode mode) {
    return mnemonic == M_LABEL ? 0 : mnemonic == M_BYTE ? 1 : mode_info[mode].size;
}

int instruction_cycles(Mnemonic mnemonic, Mode mode) {
    static const uint8_t irregular[M_COUNT] = {
        [M_BRK] = 7, [M_JSR] = 6, [M_PHA] = 3, [M_PHP] = 3, [M_PLA] = 4, [M_PLP] = 4, [M_RTI] = 6, [M_RTS] = 6};
    if (mnemonic >= M_BYTE || irregular[mnemonic])
        return irregular[mnemonic];
    if (mnemonic == M_JMP && mode == MODE_ABSOLUTE)
        return 3;
    const MnemonicInfo *info = &mnemonic_info[mnemonic];
    if (!(info->writes & R_M))
        return mode_info[mode].read_cycles;
    return info->reads & R_M ? mode_info[mode].modify_cycles : mode_info[mode].write_cycles;
}

bool pays_for_crossing(Mnemonic mnemonic, Mode mode) {
    return (mode == MODE_ABSOLUTE_X || mode == MODE_ABSOLUTE_Y || mode == MODE_INDIRECT_Y) &&
           !(mnemonic_info[mnemonic].writes & R_M);
}

Mnemonic opposite_branch(Mnemonic branch) {
    static const uint8_t opposites[M_COUNT] = {[M_BCC] = M_BCS, [M_BCS] = M_BCC, [M_BEQ] = M_BNE, [M_BNE] = M_BEQ,
                                               [M_BMI] = M_BPL, [M_BPL] = M_BMI, [M_BVC] = M_BVS, [M_BVS] = M_BVC};
    assert(is_branch(branch));
    return opposites[branch];
}

Mode zero_page_mode(Mnemonic mnemonic, Mode mode) {
    if (mode < MODE_ABSOLUTE || mode > MODE_ABSOLUTE_Y)
        return MODE_COUNT;
    Mode shorter = mode - MODE_ABSOLUTE + MODE_ZERO_PAGE;
    return has_mode(mnemonic, shorter) ? shorter : MODE_COUNT;
}

Mnemonic find_mnemonic(const char *name) {
    for (int mnemonic = 0; mnemonic < M_LABEL; mnemonic++)
        if (!strcmp(mnemonic_info[mnemonic].name, name))
            return mnemonic;
    return M_COUNT;
}
