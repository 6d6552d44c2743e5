/* What the readers of metasprite files share: they begin an asset, then add each animation and its frames. */
#pragma once
#include "assets/assets.h"
#include "assets/json.h"

enum { MAX_COMPONENTS = 64, MAX_FRAMES = 256, MAX_ANIMATION_FRAMES = 255 };

/* Names are spelled as Pascal names here. */
void begin_metasprite(Assets *assets, AssetFile *file, const char *name);
void add_animation(Assets *assets, AssetFile *file, const char *name, bool loops);
/* Takes the duration, the components and the box; a box with no width stands for the one around the components. */
void add_frame(Assets *assets, AssetFile *file, Frame frame);
/* Whether the asset being read has an animation with that name's spelling. */
bool has_animation(const Assets *assets, Arena *arena, const char *name);

void read_png2chr(Assets *assets, const Json *root);
