/* Slot allocation. The order of slots shows as sprite priority, so it is part of the language. */
#include "lower/supply_codes.h"
#include "lower/supply_state.h"
#include <string.h>

enum { LARGEST_USERS_LISTED = 5 };

typedef struct {
    Supply *supply;
    SpritePlan *plan;
    uint64_t taken;
} Allocator;

bool slots_are_adjacent(const IntList *slots) {
    return !slots->count || LAST(*slots) - slots->items[0] == slots->count - 1;
}

static IntList free_slots(const Allocator *allocator, int most) {
    IntList slots = {0};
    for (int slot = 0; slot < OAM_SLOTS && slots.count < most; slot++)
        if (!(allocator->taken >> slot & 1))
            PUSH(allocator->supply->arena, slots, slot);
    return slots;
}

static IntList take_slots(Allocator *allocator, int count) {
    IntList slots = free_slots(allocator, count);
    FOR_EACH (int, slot, slots)
        allocator->taken |= (uint64_t)1 << slot;
    return slots;
}

static int taken_count(const Allocator *allocator) { return OAM_SLOTS - free_slots(allocator, OAM_SLOTS).count; }

static int slots_of_site(const Assets *assets, CreateSite site) {
    if (!site.is_metasprite)
        return site.count;
    return site.count * assets->metasprites.items[assets->frames.items[site.frame].asset].max_components;
}

/* The users are each metasprite asset, then the hardware sprites. */
static void report_overflow(Supply *supply, CreateSite culprit, int literal_slots) {
    const Assets *assets = supply->program->assets;
    int hardware = assets->metasprites.count, total = literal_slots;
    int *slots = NEW_ARRAY(supply->arena, int, hardware + 1);
    slots[hardware] = literal_slots;
    FOR_EACH (CreateSite, site, supply->program->create_sites) {
        slots[site.is_metasprite ? assets->frames.items[site.frame].asset : hardware] += slots_of_site(assets, site);
        total += slots_of_site(assets, site);
    }
    Text users = {0};
    for (int listed = 0; listed < LARGEST_USERS_LISTED; listed++) {
        int largest = 0;
        for (int user = 1; user <= hardware; user++)
            if (slots[user] > slots[largest])
                largest = user;
        if (!slots[largest])
            break;
        if (largest == hardware)
            text_format(supply->arena, &users, "\n%5d  single sprites", slots[largest]);
        else
            text_format(supply->arena, &users, "\n%5d  metasprites of '%s', %d each", slots[largest],
                        assets->metasprites.items[largest].name, assets->metasprites.items[largest].max_components);
        slots[largest] = 0;
    }
    diag_error(supply->diag, culprit.span, E_OUT_OF_SLOTS,
               "the program needs %d sprite slots, and the NES has %d; the largest users are:%s", total, OAM_SLOTS,
               users.items);
    diag_fix(supply->diag, "create fewer, or draw short-lived objects with nes.draw_sprite or nes.draw_metasprite");
}

static void allocate_site(Allocator *allocator, CreateSite site, IntList *handles) {
    Arena *arena = allocator->supply->arena;
    const Assets *assets = allocator->supply->program->assets;
    if (!site.is_metasprite) {
        *handles = take_slots(allocator, site.count);
        return;
    }
    int asset = assets->frames.items[site.frame].asset;
    for (int i = 0; i < site.count; i++) {
        IntList slots = take_slots(allocator, assets->metasprites.items[asset].max_components);
        PUSH(arena, *handles, allocator->plan->instances.count);
        PUSH(arena, allocator->plan->instances, (Instance){site.frame, asset, slots});
    }
}

static bool allocate_sites(Allocator *allocator, bool metasprites, int literal_slots) {
    const Program *program = allocator->supply->program;
    for (int i = 0; i < program->create_sites.count; i++) {
        CreateSite site = program->create_sites.items[i];
        if (site.is_metasprite != metasprites)
            continue;
        if (taken_count(allocator) + slots_of_site(program->assets, site) > OAM_SLOTS) {
            report_overflow(allocator->supply, site, literal_slots);
            return false;
        }
        allocate_site(allocator, site, &allocator->plan->handles[i]);
    }
    return true;
}

static void supply_slot_tables(Supply *supply, const SpritePlan *plan) {
    int count = plan->instances.count;
    uint8_t *first = supply_bytes(supply, "FirstSlot", count), *sizes = supply_bytes(supply, "SlotCount", count);
    uint8_t *following = supply_bytes(supply, "FollowingSlot", OAM_SLOTS);
    bool adjacent = true;
    for (int i = 0; i < count; i++) {
        const IntList *slots = &plan->instances.items[i].slots;
        first[i] = slots->count ? slots->items[0] * OAM_SLOT_BYTES : 0;
        sizes[i] = slots->count;
        adjacent &= slots_are_adjacent(slots);
        for (int k = 1; k < slots->count; k++)
            following[slots->items[k - 1]] = slots->items[k] * OAM_SLOT_BYTES;
    }
    supply_scalar(supply, "SlotsAreAdjacent", adjacent);
    supply_scalar(supply, "HasInstances", count > 0);
    supply_scalar(supply, "InstanceCount", MAX(count, 1));

    uint8_t *pool = supply_bytes(supply, "PoolSlot", plan->pool.count);
    for (int i = 0; i < plan->pool.count; i++)
        pool[i] = plan->pool.items[i] * OAM_SLOT_BYTES;
    supply_scalar(supply, "PoolSize", plan->pool.count);
}

static bool uses_sprite_builtins(const Supply *supply) {
    static const char prefix[] = "sprite_";
    FOR_EACH (const Routine *, routine, supply->program->routines)
        if (routine->is_runtime && routine->is_used && !strncmp(routine->name, prefix, strlen(prefix)))
            return true;
    return names_builtin(supply, "set_sprite_zero") || can_call(supply, "draw_sprite") ||
           can_call(supply, "draw_metasprite");
}

bool plan_sprites(Supply *supply, SpritePlan *plan) {
    const Program *program = supply->program;
    Allocator allocator = {supply, plan, program->explicit_sprites | names_builtin(supply, "set_sprite_zero")};
    plan->handles = NEW_ARRAY(supply->arena, IntList, program->create_sites.count);
    int literal_slots = taken_count(&allocator), nameable = 1;
    if (!allocate_sites(&allocator, false, literal_slots))
        return false;
    while (nameable < OAM_SLOTS && allocator.taken >> nameable)
        nameable++;
    if (!allocate_sites(&allocator, true, literal_slots))
        return false;
    plan->pool = free_slots(&allocator, OAM_SLOTS);
    plan->owned_count = taken_count(&allocator);
    supply_scalar(supply, "SpriteCount", nameable);
    supply_scalar(supply, "SpriteHeight", program->assets->sprite_height);
    supply_scalar(supply, "UsesSprites", plan->instances.count > 0 || uses_sprite_builtins(supply));
    supply_slot_tables(supply, plan);
    return true;
}
