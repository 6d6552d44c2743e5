/* Sessions (.nss) and metasprite banks (.msb) of NES Screen Tool and NEXXT. A session whose screen or metasprites are
 * used brings its tiles along, unless --chr names others. */
#pragma once
#include "assets/nametable.h"

bool is_session(const AssetFile *file);
bool is_metasprite_bank(const AssetFile *file);

void read_session_chr(AssetFile *file);
/* `set` is 0 to 3, or -1 for the one that the editor showed. */
Palettes read_session_palettes(AssetFile *file, int set);
bool read_session_nametable(AssetFile *file, Nametable *nametable);
/* Makes the numbers of a screen cut from the session's nametable right for the CHR. */
void place_session_tiles(AssetFile *file, Screen *screen);
/* Of either kind of file. */
void read_session_metasprites(AssetFile *file);

/* A .pal file's colours, or a session's. */
Palettes palettes_from_bytes(AssetFile *file, const uint8_t bytes[16]);
