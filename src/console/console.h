/* A headless NES with an NROM cartridge: an exact CPU, a PPU that draws whole lines, two pads and no sound. A Console
 * points to nothing of its own, so a copy of the struct is a saved state.
 *
 * A frame runs from the start of one VBlank to the start of the next. Frame 0 is the first that has both an NMI and
 * rendering on. Buttons held in frame N therefore show in the picture of frame N + 1. */
#pragma once
#include "base/arena.h"

enum { SCREEN_WIDTH = 256, SCREEN_HEIGHT = 240, CONSOLE_RAM_BYTES = 2048, SPRITES_PER_LINE = 8 };
enum {
    PAD_A = 1,
    PAD_B = 2,
    PAD_SELECT = 4,
    PAD_START = 8,
    PAD_UP = 16,
    PAD_DOWN = 32,
    PAD_LEFT = 64,
    PAD_RIGHT = 128
};

typedef enum { REGION_NTSC, REGION_PAL, REGION_DENDY, REGION_COUNT } Region;
extern const char *const region_names[REGION_COUNT];

typedef struct Console Console;

typedef struct {
    uint16_t pc;
    uint8_t a, x, y, s, p;
} Cpu;

typedef struct {
    uint8_t control, mask;
    uint8_t nametables[2048], palette[32], oam[256];
    uint16_t address, next_address; /* known as v and t */
    uint8_t fine_x;

    /* The rest is the console's own. */
    uint8_t oam_address, read_buffer;
    bool second_write, in_vblank, odd_frame, oam_decayed;
    int half_lines_done, sprite_zero_dot;
} Ppu;

typedef struct {
    int cycles;
    int busy;       /* cycles less wait loops and the OAM DMA stall; the NMI counts */
    int idle;       /* in loops that came round with the same registers and no write; 0 in a slow frame */
    int dma;        /* stalled by OAM DMA */
    int vblank_use; /* the last PPU access while rendering was on, in cycles from the start of VBlank */
} FrameFigures;

/* A broken hardware rule. */
typedef struct {
    const char *what;
    int frame, line; /* the frame is -1 during start-up */
    uint16_t pc;     /* of the instruction */
} Fault;

struct Console {
    /* The caller may set these at any time. */
    uint8_t pads[2];
    bool draws; /* fill `pixels`, which is several times slower */
    /* Before each instruction, at cpu.pc. While it is set, wait loops are run and not skipped. */
    void (*on_instruction)(void *context, Console *console);
    bool always_skips_waits; /* even then; the skipped rounds count as the loop's last instruction */
    /* After each write from $2000 up: the PPU, the APU, and addresses such as $5000 where nothing answers. */
    void (*on_write)(void *context, Console *console, uint16_t address, uint8_t value);
    /* Answers reads from $4018 to $7FFF, where the console has nothing. */
    uint8_t (*on_read)(void *context, Console *console, uint16_t address);
    /* Each time that a wait loop comes round, before any time is skipped. */
    void (*on_wait)(void *context, Console *console);
    void *context;
    bool stopped; /* set by a hook or a halting opcode to end the run; clear it to go on */

    /* The caller may read these. */
    Cpu cpu;
    Ppu ppu;
    uint8_t ram[CONSOLE_RAM_BYTES];
    uint8_t pixels[SCREEN_HEIGHT][SCREEN_WIDTH]; /* colours 0..63 of the last picture drawn */
    int64_t cycles;
    int frame;            /* the one being run; -1 during start-up */
    FrameFigures figures; /* of the last whole frame */
    FrameFigures running; /* `idle`, `dma` and `vblank_use` of this frame so far */
    int nmi_depth;        /* NMI handlers entered and not yet left */
    int stack_use;        /* the deepest so far, in bytes */
    int fault_count;
    Fault fault; /* the first */

    /* The rest is the console's own. */
    uint8_t prg[0x8000], chr[0x2000];
    bool vertical_mirroring, has_chr_ram;
    Region region;
    int64_t picture_start, vblank_start, next_event_cycle;
    int next_event, vblank_count;
    bool nmi_pending, nmi_taken, frame_ended, strobe;
    uint8_t pad_bits[2];
    uint16_t instruction_pc;
    struct {
        Cpu cpu;
        int64_t cycles;
        bool changed, polled;
    } last_loop;
};

/* Powers on with a copy of an iNES image; NULL unless it is whole and NROM. With seed 0, RAM and nametables are 0,
 * the palette $0F and OAM $FF; any other seed fills them with noise, as on a real console. */
Console *console_new(Arena *arena, const uint8_t *rom, size_t size, Region region, uint32_t seed);

/* Runs to the end of the next frame, and through start-up the first time. False once the console has stopped.
 * A start-up that shows no picture within 20 seconds is a fault and stops it. */
bool console_run_frame(Console *console);
/* Runs until it has stopped or `cycles` more have passed, whether or not there is a picture. 1 runs one
 * instruction. */
void console_run_cycles(Console *console, int64_t cycles);
/* Between runs or from on_instruction: stalls the CPU until the next VBlank starts, as if the code so far had been that
 * slow. The frame ends, and an enabled NMI lands before this instruction, for which the hook is then called again. */
void console_force_nmi(Console *console);

/* RAM or ROM, with no side effect; 0 elsewhere. */
uint8_t console_peek(const Console *console, uint16_t address);
/* Pattern tables, nametables or palette, by PPU address. */
uint8_t console_peek_ppu(const Console *console, uint16_t address);
static inline bool console_is_rendering(const Console *console) { return console->ppu.mask & 0x18; }
/* How many lines of the picture hold more sprites than the PPU shows. */
int console_crowded_lines(const Console *console);

/* Cycles in a frame, and from the start of VBlank to its end. */
int region_frame_cycles(Region region);
int region_vblank_cycles(Region region);
