#include "front/lexer.h"

#include <limits.h>
#include <string.h>

#include "front/codes.h"

static bool is_digit(int c) { return c >= '0' && c <= '9'; }
static bool is_ascii_letter(int c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
static bool is_line_end(int c) { return c == '\n' || c == '\r'; }

/* The end of the run of ASCII letters, digits and `_` at `at`. */
static inline int skip_name_bytes(const char *text, int at) {
    static const char is_name_byte[256] = "................................................xxxxxxxxxx......"
                                          ".xxxxxxxxxxxxxxxxxxxxxxxxxx....x.xxxxxxxxxxxxxxxxxxxxxxxxxx.....";
    while (is_name_byte[(uint8_t)text[at]] == 'x')
        at++;
    return at;
}

static int digit_value(int c) { return is_digit(c) ? c - '0' : is_ascii_letter(c) ? (c | 0x20) - 'a' + 10 : INT_MAX; }

static bool is_wide_space(int point) {
    return point == 0x85 || point == 0xA0 || point == 0x1680 || (point >= 0x2000 && point <= 0x200A) ||
           point == 0x2028 || point == 0x2029 || point == 0x202F || point == 0x205F || point == 0x3000 ||
           point == 0xFEFF;
}

/* Everything outside the blocks of punctuation and symbols. */
static bool is_wide_letter(int point) {
    if (point < 0xC0)
        return point == 0xAA || point == 0xB5 || point == 0xBA;
    return point != 0xD7 && point != 0xF7 && point != 0x1680 && !(point >= 0x2000 && point < 0x2C00) &&
           !(point >= 0x3000 && point < 0x3005) && !(point >= 0x3008 && point < 0x3040) &&
           !(point >= 0xD800 && point < 0xF900) && !(point >= 0xFE00 && point < 0xFF21) &&
           !(point >= 0xFFF0 && point < 0x10000) && !(point >= 0x1F000 && point < 0x20000);
}

static TokenKind fail(const Lexer *lexer, int start, int length, int code, const char *message, const char *fix) {
    if (lexer->diag) {
        diag_error(lexer->diag, (Span){lexer->source, start, length}, code, "%s", message);
        diag_fix(lexer->diag, "%s", fix);
    }
    return TOKEN_ERROR;
}

/* `{$FF is the top}` is a comment. */
static bool starts_directive(const char *text) {
    if (text[0] != '{' || text[1] != '$' || !is_ascii_letter(text[2]))
        return false;
    for (text += 2; digit_value(*text) < 16;)
        text++;
    return is_ascii_letter(*text);
}

static bool may_start_comment(int c) { return c == '{' || c == '(' || c == '/' || c == ';'; }

/* The offset after the comment at `at`; `at` when none starts there; -1 when it never closes. */
static int comment_end(const Lexer *lexer, int at) {
    const char *text = lexer->source->text;
    int size = lexer->source->size;
    if (text[at] == '{') {
        const char *close = memchr(text + at, '}', size - at);
        return close ? (int)(close + 1 - text) : -1;
    }
    if (text[at] == '(' && text[at + 1] == '*') {
        for (at += 2; at < size; at++)
            if (text[at] == '*' && text[at + 1] == ')')
                return at + 2;
        return -1;
    }
    if ((text[at] == '/' && text[at + 1] == '/') || (text[at] == ';' && lexer->in_asm))
        while (at < size && !is_line_end(text[at]))
            at++;
    return at;
}

/* A `}` between quotes belongs to the directive. */
static int directive_end(const Lexer *lexer, int start) {
    const char *text = lexer->source->text;
    bool is_quoted = false;
    for (int at = start; at < lexer->source->size && !is_line_end(text[at]); at++) {
        is_quoted ^= text[at] == '\'';
        if (text[at] == '}' && !is_quoted)
            return at + 1;
    }
    return comment_end(lexer, start);
}

/* False at a comment that never closes. */
static bool skip_blanks(Lexer *lexer, bool *crossed_line) {
    const char *text = lexer->source->text;
    for (;;) {
        int at = lexer->offset, size;
        while (text[at] == ' ')
            at++;
        lexer->offset = at;
        int c = (uint8_t)text[at];
        if ((c >= '\t' && c <= '\r') || (c >= 0x1C && c <= 0x1F)) {
            *crossed_line |= is_line_end(c);
            lexer->offset++;
        } else if (c >= 0x80 && is_wide_space(decode_utf8(text + at, &size))) {
            lexer->offset += size;
        } else if (!may_start_comment(c)) {
            return true;
        } else {
            bool is_directive = starts_directive(text + at);
            int end = is_directive ? directive_end(lexer, at) : comment_end(lexer, at);
            if (end <= at)
                return end == at;
            if (is_directive && lexer->directives)
                PUSH(lexer->names->arena, *lexer->directives, (Span){lexer->source, at, end - at});
            *crossed_line |= memchr(text + at, '\n', end - at) != NULL;
            lexer->offset = end;
        }
    }
}

static TokenKind read_name(Lexer *lexer, Token *token) {
    const char *text = lexer->source->text;
    int start = lexer->offset, at = start + (text[start] == '@');
    for (int size;; at += size) {
        at = skip_name_bytes(text, at);
        if (!(text[at] & 0x80) || !is_wide_letter(decode_utf8(text + at, &size)))
            break;
    }
    lexer->offset = at;
    token->name = intern(lexer->names, text + start, at - start);
    token->word = token->name->word;
    return TOKEN_NAME;
}

/* The value stops growing once it is past INT_MAX. */
static int64_t read_digits(const char *text, int *at, int base) {
    int64_t value = 0;
    for (; digit_value(text[*at]) < base; ++*at)
        if (value <= INT_MAX)
            value = value * base + digit_value(text[*at]);
    return value;
}

static TokenKind read_number(Lexer *lexer, Token *token) {
    const char *text = lexer->source->text;
    int start = lexer->offset;
    int base = text[start] == '$' ? 16 : text[start] == '%' ? 2 : 10;
    int digits = lexer->offset += base != 10;
    int64_t value = read_digits(text, &lexer->offset, base);
    if (lexer->offset == digits && base == 16)
        return fail(lexer, start, 1, E_NO_DIGITS, "'$' has no hexadecimal digit after it", "write a number like $0F");
    if (lexer->offset == digits)
        return fail(lexer, start, 1, E_STRAY_CHARACTER, "'%' has no binary digit after it",
                    "write a number like %1010, or 'mod' for a remainder");
    if (base == 10 && text[start] == '0' && (text[start + 1] | 0x20) == 'x' && digit_value(text[start + 2]) < 16) {
        lexer->offset = start + 2;
        read_digits(text, &lexer->offset, 16);
        return fail(lexer, start, 2, E_STRAY_CHARACTER, "'0x' does not start a number", "write '$', as in $0F");
    }
    if (base == 10 && text[lexer->offset] == '.' && is_digit(text[lexer->offset + 1])) {
        lexer->offset++;
        read_digits(text, &lexer->offset, 10);
        return TOKEN_REAL;
    }
    if (value > INT_MAX)
        return fail(lexer, start, lexer->offset - start, E_RANGE, "this number is too large for any type",
                    "use a number up to 65535");
    token->value = (int)value;
    return base == 16 ? TOKEN_HEX : TOKEN_NUMBER;
}

static bool starts_code(const char *text) {
    return text[0] == '#' && (is_digit(text[1]) || (text[1] == '$' && digit_value(text[2]) < 16));
}

static int64_t read_code(const char *text, int *at) {
    int base = text[*at + 1] == '$' ? 16 : 10;
    *at += base == 16 ? 2 : 1;
    return read_digits(text, at, base);
}

static TokenKind read_string(Lexer *lexer) {
    const char *text = lexer->source->text;
    int start = lexer->offset, size;
    const char *fault = NULL, *fix = NULL;
    for (;;) {
        char quote = text[lexer->offset];
        if (!lexer->in_asm && starts_code(text + lexer->offset)) {
            if (read_code(text, &lexer->offset) > UINT8_MAX)
                fault = "a character code is above 255", fix = "use a code from #0 to #255";
            continue;
        }
        if (quote != '\'' && !(quote == '"' && lexer->in_asm))
            break;
        for (lexer->offset++; text[lexer->offset] != quote; lexer->offset += size) {
            if (lexer->offset == lexer->source->size || is_line_end(text[lexer->offset]))
                return fail(lexer, start, 1, E_BAD_STRING, "this string does not close on its line",
                            "end it with a quote; a quote inside a string is written twice");
            if (decode_utf8(text + lexer->offset, &size) < 0)
                fault = "this string is not UTF-8", fix = "save the file as UTF-8";
        }
        lexer->offset++;
    }
    return fault ? fail(lexer, start, lexer->offset - start, E_BAD_STRING, fault, fix) : TOKEN_STRING;
}

IntList string_characters(Arena *arena, Span token) {
    const char *text = token.source->text;
    IntList points = {0};
    for (int at = token.offset, size; at < token.offset + token.length;) {
        if (text[at] == '#') {
            PUSH(arena, points, -1 - (int)read_code(text, &at));
            continue;
        }
        char quote = text[at++];
        for (; text[at] != quote; at += size)
            PUSH(arena, points, decode_utf8(text + at, &size));
        if (text[++at] == quote)
            PUSH(arena, points, (uint8_t)quote);
    }
    return points;
}

const char *unquote(Arena *arena, Span token) {
    const char *text = token.source->text + token.offset;
    char *plain = arena_alloc(arena, token.length), *next = plain;
    for (int at = 1; at < token.length - 1; at += 1 + (text[at] == text[0]))
        *next++ = text[at];
    return plain;
}

static const char *stray_fix(int point) {
    switch (point) {
    case -1: return "save the file as UTF-8";
    case '"':
    case 0x2018:
    case 0x2019:
    case 0x201C:
    case 0x201D: return "put text between straight single quotes, as in 'HELLO'";
    case '!': return "write '<>' for 'is not equal', or 'not'";
    case '&': return "write 'and'";
    case '|': return "write 'or'";
    case '~': return "write 'not'";
    case '^':
    case '@': return "there are no pointers; use an index or a 'var' parameter, or 'xor' for exclusive or";
    case '}': return "remove it; comments do not nest, so an earlier '}' ended this one";
    case 0x2013:
    case 0x2212: return "write a plain '-'";
    default: return "remove it, or put it in a comment";
    }
}

static TokenKind read_stray(Lexer *lexer) {
    const char *text = lexer->source->text + lexer->offset;
    int start = lexer->offset, size;
    int point = decode_utf8(text, &size);
    lexer->offset += size;
    if (!lexer->diag)
        return TOKEN_ERROR;
    Arena *arena = lexer->names->arena;
    const char *message = point < 0 ? arena_format(arena, "the byte $%02X is not UTF-8", (uint8_t)*text)
                          : point > ' ' && point < 0x7F ? arena_format(arena, "unexpected character '%c'", point)
                                                        : arena_format(arena, "unexpected character U+%04X", point);
    return fail(lexer, start, size, E_STRAY_CHARACTER, message, stray_fix(point));
}

static TokenKind read_punctuation(Lexer *lexer) {
    static const uint8_t single[128] = {
        [';'] = TOKEN_SEMICOLON, ['.'] = TOKEN_DOT,   [','] = TOKEN_COMMA,        [':'] = TOKEN_COLON,
        ['('] = TOKEN_OPEN,      [')'] = TOKEN_CLOSE, ['['] = TOKEN_OPEN_BRACKET, [']'] = TOKEN_CLOSE_BRACKET,
        ['+'] = TOKEN_PLUS,      ['-'] = TOKEN_MINUS, ['*'] = TOKEN_STAR,         ['/'] = TOKEN_SLASH,
        ['='] = TOKEN_EQUAL,     ['<'] = TOKEN_LESS,  ['>'] = TOKEN_GREATER,      ['#'] = TOKEN_HASH,
        ['&'] = TOKEN_AMPERSAND, ['|'] = TOKEN_BAR,   ['^'] = TOKEN_CARET,        ['~'] = TOKEN_TILDE,
    };
    static const struct {
        char first, second;
        TokenKind kind;
    } pairs[] = {{':', '=', TOKEN_ASSIGN},        {'<', '>', TOKEN_NOT_EQUAL},  {'<', '=', TOKEN_LESS_EQUAL},
                 {'>', '=', TOKEN_GREATER_EQUAL}, {'<', '<', TOKEN_SHIFT_LEFT}, {'>', '>', TOKEN_SHIFT_RIGHT}};
    const char *text = lexer->source->text + lexer->offset;
    TokenKind kind = text[0] & 0x80 ? 0 : single[(int)text[0]];
    if (!kind || (kind >= TOKEN_HASH && !lexer->in_asm))
        return read_stray(lexer);
    lexer->offset++;
    for (int i = 0; i < COUNT_OF(pairs) && text[1] >= '<' && text[1] <= '>'; i++)
        if (text[0] == pairs[i].first && text[1] == pairs[i].second) {
            lexer->offset++;
            return pairs[i].kind;
        }
    if (kind == TOKEN_DOT) {
        int gap = (int)strspn(text + 1, " \t\r\n");
        if (text[1 + gap] == '.') {
            lexer->offset += gap + 1;
            return TOKEN_RANGE;
        }
    }
    return kind;
}

static TokenKind read_token(Lexer *lexer, Token *token) {
    const char *text = lexer->source->text + lexer->offset;
    int size;
    if (is_ascii_letter(*text) || *text == '_' || (*text == '@' && lexer->in_asm) ||
        (*text & 0x80 && is_wide_letter(decode_utf8(text, &size))))
        return read_name(lexer, token);
    if (is_digit(*text) || *text == '$' || *text == '%')
        return read_number(lexer, token);
    if (*text == '\'' || (lexer->in_asm ? *text == '"' : starts_code(text)))
        return read_string(lexer);
    return lexer->offset == lexer->source->size ? TOKEN_END_OF_FILE : read_punctuation(lexer);
}

Token next_token(Lexer *lexer) {
    Token token = {0};
    bool is_closed = skip_blanks(lexer, &token.starts_line);
    int start = lexer->offset;
    if (is_closed) {
        token.kind = read_token(lexer, &token);
    } else {
        lexer->offset = lexer->source->size;
        token.kind = fail(lexer, start, 1, E_OPEN_COMMENT, "this comment never closes",
                          lexer->source->text[start] == '{' ? "end it with '}'" : "end it with '*)'");
    }
    token.span = (Span){lexer->source, start, lexer->offset - start};
    return token;
}
