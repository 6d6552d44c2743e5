/* The provider of the constants in runtime/sound*.nsp. */
#pragma once
#include "lower/supply.h"

typedef struct SoundBank SoundBank;

/* As supply_constant. `*bank` starts as NULL, and keeps the encoded songs between calls. */
bool supply_sound_constant(Supply *supply, SoundBank **bank, const Variable *constant, Supplied *supplied);
