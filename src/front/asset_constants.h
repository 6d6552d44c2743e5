/* The constants that a program reads from files: `const Title = nes.screen('title.nam')` and its like. */
#pragma once
#include "front/tree.h"

/* The types that every program starts with. */
typedef struct {
    const Type *poison, *byte, *shortint, *word, *integer, *boolean, *color, *sprite, *metasprite, *string;
    const Type *frame, *animation, *screen, *map, *song, *effect; /* TYPE_ASSET */
    const Type *metatile, *object; /* the runtime's records nes_metatile and nes_object */
} BasicTypes;

typedef enum { ARGUMENT_TEXT, ARGUMENT_NUMBER, ARGUMENT_SET } AssetArgumentKind;

typedef struct {
    AssetArgumentKind kind;
    Span span;
    const char *text; /* ARGUMENT_TEXT */
    int number;       /* ARGUMENT_NUMBER */
    Intervals set;    /* ARGUMENT_SET: sorted and disjoint */
} AssetArgument;

typedef struct {
    Arena *arena;
    Diagnostics *diag;
    Assets *assets;
    const BasicTypes *types;
    const char *name; /* lower case, without `nes.` */
    Span span;        /* the call; paths are relative to its source */
    VEC(AssetArgument) arguments;
} AssetCall;

typedef struct {
    const Type *type;    /* NULL after an error, which has been reported */
    const uint8_t *data; /* type->size bytes */
} AssetConstant;

/* Lower case, without `nes.`; the last is NULL. */
extern const char *const asset_constant_names[];

/* `call->name` is one of asset_constant_names. */
AssetConstant read_asset_constant(const AssetCall *call);

/* Runs once the whole program has been checked without error. */
void finish_assets(Arena *arena, Diagnostics *diag, Program *program);

/* `array[low..high] of element`. Arrays with the same bounds and element type can be assigned to each other. */
const Type *array_type(Arena *arena, const Type *index, int low, int high, const Type *element);
