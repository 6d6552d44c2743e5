#include "front/names.h"

#include <ctype.h>
#include <string.h>

void names_start(Names *names, Arena *arena) {
#define X(id, text) [WORD_##id] = #text,
    static const char *const spellings[] = {RESERVED_WORDS(X) SOFT_WORDS(X)};
#undef X
    *names = (Names){.arena = arena};
    for (int word = WORD_NONE + 1; word < WORD_COUNT; word++) {
        Name *name = intern_string(names, spellings[word]);
        name->word = (Word)word;
        names->words[word] = name;
    }
}

int decode_utf8(const char *text, int *size) {
    static const int least[] = {0, 0, 0x80, 0x800, 0x10000};
    int first = (uint8_t)text[0];
    *size = 1;
    if (first < 0x80)
        return first;
    if (first < 0xC0 || first > 0xF4)
        return -1;
    int length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    int point = first & 0x7F >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return -1;
        point = point << 6 | (text[i] & 0x3F);
    }
    if (point < least[length])
        return -1;
    *size = length;
    return point;
}

/* Latin, Greek and Cyrillic, whose two cases both take two bytes. The C library's answer depends on the locale. */
static int small_letter(int point) {
    if ((point >= 0xC0 && point <= 0xDE) || (point >= 0x391 && point <= 0x3AB) || (point >= 0x410 && point <= 0x42F))
        return point + 0x20;
    if (point >= 0x400 && point <= 0x40F)
        return point + 0x50;
    if ((point >= 0x139 && point <= 0x148) || (point >= 0x179 && point <= 0x17E))
        return point + (point & 1);
    if (point >= 0x100 && point <= 0x177 && point != 0x130 && point != 0x138 && point != 0x149)
        return point | 1;
    return point;
}

static void fold_case(char *text, int length) {
    for (int i = 0; i < length; i++) {
        if (text[i] >= 'A' && text[i] <= 'Z') {
            text[i] += 'a' - 'A';
        } else if ((text[i] & 0xE0) == 0xC0 && i + 1 < length) {
            int point = small_letter((text[i] & 0x1F) << 6 | (text[i + 1] & 0x3F));
            text[i] = (char)(0xC0 | point >> 6);
            text[++i] = (char)(0x80 | (point & 0x3F));
        }
    }
}

Name *intern(Names *names, const char *text, int length) {
    names->folded.count = 0;
    text_append(names->arena, &names->folded, text, length);
    fold_case(names->folded.items, length);
    Name *name = table_get(&names->table, names->folded.items, length);
    if (!name) {
        name = NEW(names->arena, Name);
        name->text = arena_string(names->arena, names->folded.items, length);
        name->length = length;
        name->id = names->table.count;
        table_put(names->arena, &names->table, name->text, length, name);
    }
    return name;
}

Name *intern_string(Names *names, const char *text) { return intern(names, text, (int)strlen(text)); }

enum { LONGEST_SUGGESTION = 48 };

static bool same_letter(char a, char b) { return tolower((uint8_t)a) == tolower((uint8_t)b); }

/* Insertions, deletions, changes and swaps of neighbours each count one. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    uint8_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i && j)
                best =
                    MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a_length][b_length];
}

void offer_spelling(Suggestion *suggestion, const char *candidate) {
    int wrong_length = (int)strlen(suggestion->wrong), length = (int)strlen(candidate);
    int allowed = suggestion->best ? suggestion->distance - 1 : MIN(MAX(wrong_length, length) / 3, 4);
    if (MAX(wrong_length, length) > LONGEST_SUGGESTION || abs(wrong_length - length) > allowed)
        return;
    int distance = edit_distance(suggestion->wrong, wrong_length, candidate, length);
    if (distance > 0 && distance <= allowed) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_or(Arena *arena, const Suggestion *suggestion, const char *otherwise) {
    return suggestion->best ? arena_format(arena, "did you mean '%s'?", suggestion->best) : otherwise;
}
