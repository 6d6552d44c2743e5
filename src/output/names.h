/* Names for symbols that assemblers and debuggers accept. */
#pragma once
#include "m6502/image.h"

/* By symbol id; NULL for one with no address. Each is unique and made of letters, digits and underscores, and a user's
 * global keeps its own name wherever it can. */
const char **unique_names(Arena *arena, const Image *image, bool with_labels);

typedef VEC(const Symbol *) Symbols;
/* Those that have addresses, in order of them, without labels. */
Symbols symbols_by_address(Arena *arena, const Image *image);
