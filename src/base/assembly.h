/* The lines of an `asm` block, as parsed. The typed tree and the IR share them, and each keeps its own table of
 * the symbols that they name. Mnemonics are checked when the block is encoded. */
#pragma once
#include "base/source.h"

typedef enum {
    SYNTAX_NONE, /* also `asl a` */
    SYNTAX_IMMEDIATE,
    SYNTAX_DIRECT,
    SYNTAX_DIRECT_X,
    SYNTAX_DIRECT_Y,
    SYNTAX_INDIRECT,
    SYNTAX_INDIRECT_X,
    SYNTAX_INDIRECT_Y,
} AsmSyntax;

typedef enum { PART_WHOLE, PART_LOW, PART_HIGH } AsmPart;

typedef struct {
    Span span;
    int defines_label;    /* a label's number, from 0, or -1 */
    const char *mnemonic; /* lower case; ".byte" for one byte of data; NULL on a line that only has a label */
    AsmSyntax syntax;
    /* The operand is `part` of the sum of `number` and at most one of `label` and `symbol` (each -1 when absent). */
    AsmPart part;
    int number, label, symbol;
} AsmLine;

typedef struct {
    VEC(AsmLine) lines;
    int label_count;
} AsmCode;
