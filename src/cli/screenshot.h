/* The console's picture as a PNG, whose palette indexes are the NES's colour numbers. */
#pragma once
#include "base/vec.h"
#include "console/console.h"

Bytes encode_screenshot(Arena *arena, const Console *console);
/* NULL when a PNG of any kind shows the console's picture; otherwise how they differ. */
const char *compare_screenshot(Arena *arena, const Console *console, Bytes png);
