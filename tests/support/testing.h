/* cmocka with the headers that it needs first, and a scratch folder for tests that write files. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/arena.h"

/* A new, empty folder under the test's working directory, which is in the build tree. */
const char *scratch_folder(Arena *arena);
