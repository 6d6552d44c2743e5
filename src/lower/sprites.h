/* Gives out the 64 OAM slots: to literals, then sprite_create sites, then metasprite instances. The rest are the pool.
 */
#pragma once
#include "lower/supply.h"

enum { OAM_SLOTS = 64, OAM_SLOT_BYTES = 4, SPRITE_WIDTH = 8 };

typedef struct {
    int frame; /* at reset */
    int asset;
    IntList slots;
} Instance;

typedef struct {
    IntList *handles; /* by create site: slots, or instance numbers */
    VEC(Instance) instances;
    IntList pool;
    int owned_count;
} SpritePlan;

/* Also supplies the tables of slots. False after an error. */
bool plan_sprites(Supply *supply, SpritePlan *plan);
bool slots_are_adjacent(const IntList *slots);
