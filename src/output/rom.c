/* The iNES file. */
#include "output/output.h"

Bytes output_rom(Arena *arena, const Cartridge *cartridge) {
    const uint8_t header[INES_HEADER_BYTES] = {
        'N', 'E', 'S', 0x1A, PRG_BYTES / 0x4000, CARTRIDGE_CHR_BYTES / 0x2000, cartridge->vertical_mirroring};
    int size = INES_HEADER_BYTES + PRG_BYTES + CARTRIDGE_CHR_BYTES;
    Bytes rom = {NEW_ARRAY(arena, uint8_t, size), 0, size};
    bytes_append(arena, &rom, header, sizeof header);
    bytes_append(arena, &rom, cartridge->image->prg, PRG_BYTES);
    bytes_append(arena, &rom, cartridge->chr, CARTRIDGE_CHR_BYTES);
    return rom;
}
