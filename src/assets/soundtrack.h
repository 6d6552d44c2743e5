/* The program's tracks. A value of type nes_song or nes_effect is an index into its list here. */
#pragma once
#include "assets/music.h"

struct Soundtrack {
    Tracks songs, effects;
};
