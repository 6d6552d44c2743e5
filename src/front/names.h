/* Interned identifiers: every spelling of a name, in any case, gives one Name. */
#pragma once
#include "base/table.h"
#include "base/vec.h"

/* clang-format off */
#define RESERVED_WORDS(X) \
    X(AND, and) X(ARRAY, array) X(BEGIN, begin) X(BREAK, break) X(CONST, const) X(CONTINUE, continue) X(DEC, dec) \
    X(DO, do) X(DOWNTO, downto) X(ELSE, else) X(END, end) X(FALSE, false) X(FOR, for) X(FUNCTION, function) \
    X(IF, if) X(INC, inc) X(NOT, not) X(OF, of) X(OR, or) X(PROCEDURE, procedure) X(PROGRAM, program) \
    X(RECORD, record) X(REPEAT, repeat) X(THEN, then) X(TO, to) X(TRUE, true) X(TYPE, type) X(UNTIL, until) \
    X(VAR, var) X(WHILE, while)
/* These have a meaning in some places, and are ordinary names everywhere else. */
#define SOFT_WORDS(X) \
    X(ABSOLUTE, absolute) X(ASM, asm) X(ASSEMBLER, assembler) X(CASE, case) X(DIV, div) X(EXTERNAL, external) \
    X(FORWARD, forward) X(IMPLEMENTATION, implementation) X(IN, in) X(INITIALIZATION, initialization) \
    X(INLINE, inline) X(INTERFACE, interface) X(MOD, mod) X(NES, nes) X(OTHERWISE, otherwise) X(PACKED, packed) \
    X(PUBLIC, public) X(SHL, shl) X(SHR, shr) X(UNIT, unit) X(USES, uses) X(WITH, with) X(XOR, xor)

typedef enum {
    WORD_NONE,
#define X(id, text) WORD_##id,
    RESERVED_WORDS(X)
    SOFT_WORDS(X)
#undef X
    WORD_COUNT,
} Word;
/* clang-format on */

typedef struct {
    const char *text; /* lower case */
    int length;
    int id;
    Word word;
    /* An error has already cast doubt on what this name means or holds, so more about it would be noise. */
    bool is_doubted;
} Name;

typedef struct {
    Arena *arena;
    Table table;
    Text folded;
    const Name *words[WORD_COUNT];
} Names;

static inline bool is_reserved(Word word) { return word != WORD_NONE && word <= WORD_WHILE; }

void names_start(Names *names, Arena *arena);
Name *intern(Names *names, const char *text, int length);
Name *intern_string(Names *names, const char *text);

/* The code point at `text`, with its size in bytes; -1, of size 1, when the bytes are not UTF-8. */
int decode_utf8(const char *text, int *size);

/* Finds the likeliest misspelling: offer every candidate, then read `best`, which is NULL when none is close. */
typedef struct {
    const char *wrong, *best;
    int distance;
} Suggestion;
void offer_spelling(Suggestion *suggestion, const char *candidate);
/* "did you mean 'best'?", or `otherwise`. */
const char *suggestion_or(Arena *arena, const Suggestion *suggestion, const char *otherwise);
