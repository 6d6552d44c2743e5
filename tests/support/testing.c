#include "support/testing.h"

#include <stdlib.h>

#include "base/file.h"

const char *scratch_folder(Arena *arena) {
    char *path = arena_format(arena, "scratch/XXXXXX");
    assert_int_equal(make_parent_folders(arena, path), 0);
    assert_non_null(mkdtemp(path));
    return path_resolve(arena, path);
}
