/* Lays scores out as streams. A run of events that is already in any stream is replayed from there. Replays do not
 * nest, so the player needs no stack and reading an event takes a bounded time. */
#include "lower/sound_bank.h"

enum { REPLAY_BYTES = 4, MAX_REPLAY_EVENTS = 255, MAX_REPLAY_TIMES = 16, MAX_CANDIDATES = 128, NO_EVENT = -1 };
enum { JUMP_BYTES = 3, STREAM_PAGE = 256 };

/* One event of the stream, or NO_EVENT where a run of them is broken. */
typedef struct {
    int event, offset;
    int previous; /* the place before this that has the same event, or -1 */
} Place;

struct Packer {
    SoundBank *bank;
    VEC(Place) places;
    int *latest; /* each event's last place, or -1 */
};

typedef struct {
    int place, events, times;
    int bytes; /* that it stands for */
} Replay;

Packer *packer_new(SoundBank *bank) {
    Packer *packer = NEW(bank->arena, Packer);
    packer->bank = bank;
    packer->latest = NEW_ARRAY(bank->arena, int, bank->events.count + 1);
    for (int event = 0; event < bank->events.count; event++)
        packer->latest[event] = -1;
    return packer;
}

/* The player steps its place before each read. */
static uint8_t place_before(int offset) { return (uint8_t)(offset - 1); }

/* The player steps only the low byte of its place, so what would cross a page moves to the next. */
static void make_room(SoundBank *bank, int size) {
    int left = STREAM_PAGE - bank->stream.count % STREAM_PAGE;
    if (size + JUMP_BYTES <= left)
        return;
    int next = bank->stream.count + left;
    bytes_append(bank->arena, &bank->stream, (uint8_t[]){STREAM_JUMP, place_before(next), next / STREAM_PAGE},
                 JUMP_BYTES);
    while (bank->stream.count < next)
        PUSH(bank->arena, bank->stream, STREAM_END);
}

static void add_event(Packer *packer, int event) {
    SoundBank *bank = packer->bank;
    make_room(bank, bank->events.items[event].count);
    PUSH(bank->arena, packer->places, (Place){event, bank->stream.count, packer->latest[event]});
    packer->latest[event] = packer->places.count - 1;
    bytes_append(bank->arena, &bank->stream, bank->events.items[event].items, bank->events.items[event].count);
}

static void add_control(Packer *packer, const uint8_t *bytes, int size) {
    make_room(packer->bank, size);
    PUSH(packer->bank->arena, packer->places, (Place){.event = NO_EVENT});
    bytes_append(packer->bank->arena, &packer->bank->stream, bytes, size);
}

static Replay replay_from(const Packer *packer, int place, const int *events, int count) {
    Replay replay = {.place = place};
    int limit = MIN(MIN(count, MAX_REPLAY_EVENTS), packer->places.count - place);
    while (replay.events < limit && packer->places.items[place + replay.events].event == events[replay.events])
        replay.bytes += packer->bank->events.items[events[replay.events++]].count;
    int covered = replay.events;
    while (covered < MIN(count, MAX_REPLAY_TIMES * replay.events) && events[covered] == events[covered - replay.events])
        covered++;
    replay.times = covered / MAX(replay.events, 1);
    replay.bytes *= replay.times;
    return replay;
}

static Replay best_replay(const Packer *packer, const int *events, int count) {
    Replay best = {0};
    int place = packer->latest[events[0]];
    for (int i = 0; i < MAX_CANDIDATES && place >= 0; i++, place = packer->places.items[place].previous) {
        Replay replay = replay_from(packer, place, events, count);
        if (replay.bytes > best.bytes)
            best = replay;
    }
    return best;
}

static void add_events(Packer *packer, const IntList *events, int shortest_replay) {
    for (int at = 0; at < events->count;) {
        Replay replay = best_replay(packer, events->items + at, events->count - at);
        if (replay.bytes < shortest_replay) {
            add_event(packer, events->items[at++]);
            continue;
        }
        int offset = packer->places.items[replay.place].offset;
        uint8_t bytes[REPLAY_BYTES] = {STREAM_REPLAY + replay.times - 1, replay.events, place_before(offset),
                                       offset / STREAM_PAGE};
        add_control(packer, bytes, sizeof bytes);
        packer->bank->uses[USES_REPLAY] = true;
        at += replay.events * replay.times;
    }
}

static void add_score(Packer *packer, const Score *score, int shortest_replay) {
    add_events(packer, &score->intro, shortest_replay);
    int loop = packer->bank->stream.count;
    add_events(packer, &score->loop, shortest_replay);
    if (score->loop.count)
        add_control(packer, (uint8_t[]){STREAM_JUMP, place_before(loop), loop / STREAM_PAGE}, JUMP_BYTES);
    else
        add_control(packer, (uint8_t[]){STREAM_END}, 1);
}

int pack_score(Packer *packer, const Score *score) {
    /* A short replay breaks up a run that a later, longer one could have used, so try several limits. */
    static const int shortest_replays[] = {REPLAY_BYTES + 2, 12, 24};
    SoundBank *bank = packer->bank;
    int start = bank->stream.count, first_place = packer->places.count;
    int best = 0, best_end = INT32_MAX;
    for (int i = 0; i < COUNT_OF(shortest_replays); i++) {
        add_score(packer, score, shortest_replays[i]);
        if (bank->stream.count <= best_end) {
            best = shortest_replays[i];
            best_end = bank->stream.count;
        }
        bank->stream.count = start;
        while (packer->places.count > first_place) {
            Place place = POP(packer->places);
            if (place.event != NO_EVENT)
                packer->latest[place.event] = place.previous;
        }
    }
    add_score(packer, score, best);
    return start - start % STREAM_PAGE + place_before(start);
}
