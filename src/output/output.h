/* The files of a build, each made in memory. */
#pragma once
#include "m6502/image.h"

enum { INES_HEADER_BYTES = 16, CARTRIDGE_CHR_BYTES = 8192, NL_RAM = -1, NL_BANK_COUNT = 2 };

typedef struct {
    const Image *image;
    const uint8_t *chr; /* CARTRIDGE_CHR_BYTES */
    bool vertical_mirroring;
} Cartridge;

Bytes output_rom(Arena *arena, const Cartridge *cartridge);
/* ca65 source, which ld65 links into the same ROM under output_linker_config. */
Text output_listing(Arena *arena, const Cartridge *cartridge);
Text output_linker_config(Arena *arena);
Text output_map(Arena *arena, const Image *image);

/* Gives the path by which a debugger finds a source file, relative to the .dbg; NULL leaves the file out. */
typedef const char *SourcePath(void *context, const Source *source);
/* The .dbg that Mesen reads. `rom_name` is the ROM's file name, without a folder. */
Text output_debug_info(Arena *arena, const Image *image, const char *rom_name, SourcePath *path_of, void *context);
/* The .mlb. */
Text output_mesen_labels(Arena *arena, const Image *image);
/* GAME.nes.ram.nl for NL_RAM, or GAME.nes.N.nl for a bank below NL_BANK_COUNT. */
Text output_fceux_labels(Arena *arena, const Image *image, int bank);
