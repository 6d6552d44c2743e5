#include "cli/code_map.h"

const CodePlace *map_code(Arena *arena, const Image *image) {
    CodePlace *places = NEW_ARRAY(arena, CodePlace, PRG_BYTES);
    for (int i = 0; i < image->routines.count; i++) {
        const Symbol *symbol = image->routines.items[i].symbol;
        Origin *whole = NEW(arena, Origin);
        *whole = (Origin){.span = symbol->function ? symbol->function->span : (Span){0}, .routine = symbol->name};
        const Origin *origin = whole;
        places[symbol->address - PRG_START].starts_routine = true;
        FOR_EACH (Instruction, instruction, image->routines.items[i].code) {
            origin = instruction.origin ? instruction.origin : origin;
            places[instruction.address - PRG_START].origin = origin;
            places[instruction.address - PRG_START].routine = i;
        }
    }
    return places;
}

const Origin *user_origin(const Origin *origin) {
    while (origin && (!origin->span.source || origin->span.source->is_runtime))
        origin = origin->inlined_at;
    return origin;
}
