/* The 2A03's instructions, each stated once: selection, analysis, encoding and the listing all read this. */
#pragma once
#include "base/arena.h"

typedef enum {
    MODE_IMPLIED, /* also `asl a` */
    MODE_IMMEDIATE,
    MODE_ZERO_PAGE,
    MODE_ZERO_PAGE_X,
    MODE_ZERO_PAGE_Y,
    MODE_ABSOLUTE,
    MODE_ABSOLUTE_X,
    MODE_ABSOLUTE_Y,
    MODE_INDIRECT_X,
    MODE_INDIRECT_Y,
    MODE_INDIRECT,
    MODE_RELATIVE,
    MODE_COUNT,
} Mode;

/* What an instruction reads or writes. R_M is its operand: memory, or A for a shift in MODE_IMPLIED. */
enum { R_A = 1, R_X = 2, R_Y = 4, R_C = 8, R_NZ = 16, R_V = 32, R_M = 64, R_STACK = 128 };
enum { R_AXY = R_A | R_X | R_Y, R_FLAGS = R_C | R_NZ | R_V, R_ALL = R_AXY | R_FLAGS };

/* Name, reads, writes, then the opcode in each Mode or -1. Those from ALR on are unofficial, and stable. */
// clang-format off
#define MNEMONICS(OP) \
    /*                                                  impl  #     zp    zp,x  zp,y  abs   abs,x abs,y (,x)  (),y  (abs) rel */ \
    OP(ADC, adc, R_A | R_M | R_C, R_A | R_FLAGS,        -1,   0x69, 0x65, 0x75, -1,   0x6D, 0x7D, 0x79, 0x61, 0x71, -1,   -1) \
    OP(AND, and, R_A | R_M,       R_A | R_NZ,           -1,   0x29, 0x25, 0x35, -1,   0x2D, 0x3D, 0x39, 0x21, 0x31, -1,   -1) \
    OP(ASL, asl, R_M,             R_M | R_NZ | R_C,     0x0A, -1,   0x06, 0x16, -1,   0x0E, 0x1E, -1,   -1,   -1,   -1,   -1) \
    OP(BCC, bcc, R_C,             0,                    -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   0x90) \
    OP(BCS, bcs, R_C,             0,                    -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   0xB0) \
    OP(BEQ, beq, R_NZ,            0,                    -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   0xF0) \
    OP(BIT, bit, R_A | R_M,       R_NZ | R_V,           -1,   -1,   0x24, -1,   -1,   0x2C, -1,   -1,   -1,   -1,   -1,   -1) \
    OP(BMI, bmi, R_NZ,            0,                    -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   0x30) \
    OP(BNE, bne, R_NZ,            0,                    -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   0xD0) \
    OP(BPL, bpl, R_NZ,            0,                    -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   0x10) \
    OP(BRK, brk, R_ALL,           R_ALL | R_STACK,      0x00, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(BVC, bvc, R_V,             0,                    -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   0x50) \
    OP(BVS, bvs, R_V,             0,                    -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   0x70) \
    OP(CLC, clc, 0,               R_C,                  0x18, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(CLD, cld, 0,               R_STACK,              0xD8, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(CLI, cli, 0,               R_STACK,              0x58, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(CLV, clv, 0,               R_V,                  0xB8, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(CMP, cmp, R_A | R_M,       R_NZ | R_C,           -1,   0xC9, 0xC5, 0xD5, -1,   0xCD, 0xDD, 0xD9, 0xC1, 0xD1, -1,   -1) \
    OP(CPX, cpx, R_X | R_M,       R_NZ | R_C,           -1,   0xE0, 0xE4, -1,   -1,   0xEC, -1,   -1,   -1,   -1,   -1,   -1) \
    OP(CPY, cpy, R_Y | R_M,       R_NZ | R_C,           -1,   0xC0, 0xC4, -1,   -1,   0xCC, -1,   -1,   -1,   -1,   -1,   -1) \
    OP(DEC, dec, R_M,             R_M | R_NZ,           -1,   -1,   0xC6, 0xD6, -1,   0xCE, 0xDE, -1,   -1,   -1,   -1,   -1) \
    OP(DEX, dex, R_X,             R_X | R_NZ,           0xCA, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(DEY, dey, R_Y,             R_Y | R_NZ,           0x88, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(EOR, eor, R_A | R_M,       R_A | R_NZ,           -1,   0x49, 0x45, 0x55, -1,   0x4D, 0x5D, 0x59, 0x41, 0x51, -1,   -1) \
    OP(INC, inc, R_M,             R_M | R_NZ,           -1,   -1,   0xE6, 0xF6, -1,   0xEE, 0xFE, -1,   -1,   -1,   -1,   -1) \
    OP(INX, inx, R_X,             R_X | R_NZ,           0xE8, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(INY, iny, R_Y,             R_Y | R_NZ,           0xC8, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(JMP, jmp, 0,               0,                    -1,   -1,   -1,   -1,   -1,   0x4C, -1,   -1,   -1,   -1,   0x6C, -1) \
    OP(JSR, jsr, 0,               R_STACK,              -1,   -1,   -1,   -1,   -1,   0x20, -1,   -1,   -1,   -1,   -1,   -1) \
    OP(LDA, lda, R_M,             R_A | R_NZ,           -1,   0xA9, 0xA5, 0xB5, -1,   0xAD, 0xBD, 0xB9, 0xA1, 0xB1, -1,   -1) \
    OP(LDX, ldx, R_M,             R_X | R_NZ,           -1,   0xA2, 0xA6, -1,   0xB6, 0xAE, -1,   0xBE, -1,   -1,   -1,   -1) \
    OP(LDY, ldy, R_M,             R_Y | R_NZ,           -1,   0xA0, 0xA4, 0xB4, -1,   0xAC, 0xBC, -1,   -1,   -1,   -1,   -1) \
    OP(LSR, lsr, R_M,             R_M | R_NZ | R_C,     0x4A, -1,   0x46, 0x56, -1,   0x4E, 0x5E, -1,   -1,   -1,   -1,   -1) \
    OP(NOP, nop, 0,               0,                    0xEA, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(ORA, ora, R_A | R_M,       R_A | R_NZ,           -1,   0x09, 0x05, 0x15, -1,   0x0D, 0x1D, 0x19, 0x01, 0x11, -1,   -1) \
    OP(PHA, pha, R_A,             R_STACK,              0x48, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(PHP, php, R_FLAGS,         R_STACK,              0x08, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(PLA, pla, 0,               R_A | R_NZ | R_STACK, 0x68, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(PLP, plp, 0,               R_FLAGS | R_STACK,    0x28, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(ROL, rol, R_M | R_C,       R_M | R_NZ | R_C,     0x2A, -1,   0x26, 0x36, -1,   0x2E, 0x3E, -1,   -1,   -1,   -1,   -1) \
    OP(ROR, ror, R_M | R_C,       R_M | R_NZ | R_C,     0x6A, -1,   0x66, 0x76, -1,   0x6E, 0x7E, -1,   -1,   -1,   -1,   -1) \
    OP(RTI, rti, 0,               R_FLAGS | R_STACK,    0x40, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(RTS, rts, 0,               R_STACK,              0x60, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(SBC, sbc, R_A | R_M | R_C, R_A | R_FLAGS,        -1,   0xE9, 0xE5, 0xF5, -1,   0xED, 0xFD, 0xF9, 0xE1, 0xF1, -1,   -1) \
    OP(SEC, sec, 0,               R_C,                  0x38, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(SED, sed, 0,               R_STACK,              0xF8, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(SEI, sei, 0,               R_STACK,              0x78, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(STA, sta, R_A,             R_M,                  -1,   -1,   0x85, 0x95, -1,   0x8D, 0x9D, 0x99, 0x81, 0x91, -1,   -1) \
    OP(STX, stx, R_X,             R_M,                  -1,   -1,   0x86, -1,   0x96, 0x8E, -1,   -1,   -1,   -1,   -1,   -1) \
    OP(STY, sty, R_Y,             R_M,                  -1,   -1,   0x84, 0x94, -1,   0x8C, -1,   -1,   -1,   -1,   -1,   -1) \
    OP(TAX, tax, R_A,             R_X | R_NZ,           0xAA, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(TAY, tay, R_A,             R_Y | R_NZ,           0xA8, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(TSX, tsx, 0,               R_X | R_NZ | R_STACK, 0xBA, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(TXA, txa, R_X,             R_A | R_NZ,           0x8A, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(TXS, txs, R_X,             R_STACK,              0x9A, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(TYA, tya, R_Y,             R_A | R_NZ,           0x98, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(ALR, alr, R_A | R_M,       R_A | R_NZ | R_C,     -1,   0x4B, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(ANC, anc, R_A | R_M,       R_A | R_NZ | R_C,     -1,   0x0B, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(ARR, arr, R_A | R_M | R_C, R_A | R_FLAGS,        -1,   0x6B, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(AXS, axs, R_A | R_X | R_M, R_X | R_NZ | R_C,     -1,   0xCB, -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1) \
    OP(DCP, dcp, R_A | R_M,       R_M | R_NZ | R_C,     -1,   -1,   0xC7, 0xD7, -1,   0xCF, 0xDF, 0xDB, 0xC3, 0xD3, -1,   -1) \
    OP(ISC, isc, R_A | R_M | R_C, R_A | R_M | R_FLAGS,  -1,   -1,   0xE7, 0xF7, -1,   0xEF, 0xFF, 0xFB, 0xE3, 0xF3, -1,   -1) \
    OP(LAX, lax, R_M,             R_A | R_X | R_NZ,     -1,   -1,   0xA7, -1,   0xB7, 0xAF, -1,   0xBF, 0xA3, 0xB3, -1,   -1) \
    OP(RLA, rla, R_A | R_M | R_C, R_A | R_M | R_NZ | R_C, -1, -1,   0x27, 0x37, -1,   0x2F, 0x3F, 0x3B, 0x23, 0x33, -1,   -1) \
    OP(RRA, rra, R_A | R_M | R_C, R_A | R_M | R_FLAGS,  -1,   -1,   0x67, 0x77, -1,   0x6F, 0x7F, 0x7B, 0x63, 0x73, -1,   -1) \
    OP(SAX, sax, R_A | R_X,       R_M,                  -1,   -1,   0x87, -1,   0x97, 0x8F, -1,   -1,   0x83, -1,   -1,   -1) \
    OP(SLO, slo, R_A | R_M,       R_A | R_M | R_NZ | R_C, -1, -1,   0x07, 0x17, -1,   0x0F, 0x1F, 0x1B, 0x03, 0x13, -1,   -1) \
    OP(SRE, sre, R_A | R_M,       R_A | R_M | R_NZ | R_C, -1, -1,   0x47, 0x57, -1,   0x4F, 0x5F, 0x5B, 0x43, 0x53, -1,   -1)

typedef enum {
#define OP(upper, ...) M_##upper,
    MNEMONICS(OP)
#undef OP
    M_BYTE,  /* one byte of data, in MODE_IMMEDIATE */
    M_LABEL, /* no bytes: its operand's symbol is here */
    M_COUNT,
} Mnemonic;
// clang-format on

typedef struct {
    const char *name;
    uint8_t reads, writes;
    int16_t opcodes[MODE_COUNT];
} MnemonicInfo;

extern const MnemonicInfo mnemonic_info[M_COUNT];

static inline bool has_mode(Mnemonic mnemonic, Mode mode) { return mnemonic_info[mnemonic].opcodes[mode] >= 0; }
static inline bool is_branch(Mnemonic mnemonic) { return has_mode(mnemonic, MODE_RELATIVE); }

/* Registers and flags, with R_M only for memory. */
int registers_read(Mnemonic mnemonic, Mode mode);
int registers_written(Mnemonic mnemonic, Mode mode);
int instruction_size(Mnemonic mnemonic, Mode mode);
/* With no page crossed and no branch taken. */
int instruction_cycles(Mnemonic mnemonic, Mode mode);
/* Whether an index that crosses a page adds a cycle. */
bool pays_for_crossing(Mnemonic mnemonic, Mode mode);
/* The branch that is taken when this one is not. */
Mnemonic opposite_branch(Mnemonic branch);
/* The same indexing with a one-byte address, or MODE_COUNT when the instruction has no such form. */
Mode zero_page_mode(Mnemonic mnemonic, Mode mode);
/* M_COUNT when no instruction has that lower-case name. */
Mnemonic find_mnemonic(const char *name);
