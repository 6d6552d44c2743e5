/* Makes a failing program smaller by editing its text. Edits need not be valid: the test rejects those that are not. */
#pragma once
#include "base/vec.h"

typedef bool StillFails(void *context, const char *text);

const char *shrink(Arena *arena, const char *text, StillFails *still_fails, void *context);
