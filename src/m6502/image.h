/* A finished program: its bytes, and where everything went. */
#pragma once
#include "base/diag.h"
#include "base/settings.h"
#include "ir/ir.h"
#include "m6502/opcodes.h"

/* The cartridge is NROM-256. */
enum { PRG_START = 0x8000, PRG_BYTES = 0x8000, VECTORS_START = 0xFFFA, PRG_FILL = 0xFF };
enum { PAGE_BYTES = 256, STACK_END = 0x200, RAM_BYTES = 0x800, VBLANK_CYCLES = 2273, NO_ADDRESS = -1 };

typedef enum {
    SYMBOL_RAM,     /* a global */
    SYMBOL_FRAME,   /* a local or temporary, whose bytes other routines use too */
    SYMBOL_PORT,    /* at the address that the program gave */
    SYMBOL_DATA,    /* a table in ROM */
    SYMBOL_ROUTINE, /* its entry point */
    SYMBOL_LABEL,   /* a place inside a routine */
} SymbolKind;

/* What decides a symbol's address. */
typedef struct {
    bool is_used, zero_page;
    bool is_lent;           /* callees have its bytes while it is dead, so it cannot be the home of other values */
    float zero_page_saving; /* in the units of Weights */
    float indexed_reads;    /* in one frame */
    int lead;               /* how far before it the bases of those reads lie; they are quickest from the same page */
    const uint64_t *spans;  /* SYMBOL_FRAME: the functions, by id, that may run while it holds something */
} Needs;

typedef struct Symbol {
    SymbolKind kind;
    int id;           /* its index in Image.symbols */
    const char *name; /* as in the source, so not unique; NULL for a label or temporary */
    int address;      /* NO_ADDRESS when nothing uses it */
    int size;
    const Object *object;     /* NULL for what the compiler made */
    const Function *function; /* of a routine, label or SYMBOL_FRAME */
    const uint8_t *data;      /* SYMBOL_DATA */
    bool is_alias;            /* SYMBOL_DATA whose bytes are those of another table */
    Needs needs;
} Symbol;

/* The operand is `part` of symbol + offset; a branch's is its target. */
typedef struct {
    uint8_t mnemonic;                /* Mnemonic */
    uint8_t mode;                    /* Mode */
    uint8_t part;                    /* AsmPart */
    uint8_t flags;                   /* private to this folder */
    uint8_t first_index, last_index; /* the values that an index register can hold here */
    int offset;
    int address;
    float frequency;      /* expected runs in one frame; for a branch, those that take it */
    Symbol *symbol;       /* NULL for a plain number */
    const Origin *origin; /* may be NULL */
} Instruction;

typedef VEC(Instruction) Code;

/* Consecutive bytes of code. Its name, address and size are its symbol's. */
typedef struct {
    Symbol *symbol;
    Code code; /* by address, M_LABEL and M_BYTE included */
} RoutineCode;

typedef enum {
    SHORT_OF_NOTHING,
    SHORT_OF_RAM,
    SHORT_OF_ZERO_PAGE,
    SHORT_OF_STACK,
    SHORT_OF_ROM,
    SHORT_OF_VBLANK
} Shortage;

typedef struct {
    uint8_t prg[PRG_BYTES];
    VEC(RoutineCode) routines; /* by address */
    VEC(Symbol *) symbols;     /* the first are the module's objects, by id */
    Symbol *reset, *nmi, *irq;
    /* In bytes. RAM counts zero page but not the stack; the stack's is its worst case, with an NMI on top. */
    int rom_used, ram_used, zero_page_used, stack_used;
    int vblank_cycles; /* the worst case from the start of VBlank to the NMI's last PPU access */
    /* Why the program did not fit, and by how many bytes or cycles. */
    Shortage shortage;
    int excess;
} Image;

typedef struct {
    OptimizeLevel level;
    bool official_opcodes;
} MachineOptions;

/* Turns an optimised module, which it consumes, into an image in the module's arena. When it reports an error, only
 * `shortage` and `excess` mean anything: a caller that can retry should pass a Diagnostics that it may drop. */
Image *build_image(Module *module, const MachineOptions *options, Diagnostics *diag);

static inline int object_address(const Image *image, const Object *object) {
    return image->symbols.items[object->id]->address;
}

static inline int operand_value(const Instruction *instruction) {
    int value = instruction->offset + (instruction->symbol ? instruction->symbol->address : 0);
    return instruction->part == PART_LOW ? value & 0xFF : instruction->part == PART_HIGH ? value >> 8 & 0xFF : value;
}
