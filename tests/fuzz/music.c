/* A libFuzzer target: any text is either refused with one error that has a fix, or encoded as songs and as effects. */
#include "lower/sound_bank.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Diagnostics diag = {.arena = &arena};
    AssetFile file = {.arena = &arena, .assets = new_assets(&arena, &diag), .role = ROLE_MUSIC, .path = "fuzzed.txt"};
    file.bytes = (Bytes){.items = (uint8_t *)arena_string(&arena, (const char *)data, size), .count = (int)size};
    Tracks tracks = {0};
    if (read_music(&file, &tracks)) {
        const SoundBank *bank = encode_sound(&arena, &tracks, &tracks, false);
        assert(!diag.list.count && bank->first_tempos.count == tracks.count);
    } else {
        assert(diag.list.count == 1 && diag.list.items[0].fix);
    }
    arena_free(&arena);
    return 0;
}
