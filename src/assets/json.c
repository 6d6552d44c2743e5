#include "assets/json.h"

#include <limits.h>
#include <string.h>

#include "assets/codes.h"

Json parse_json(AssetFile *file, int syntax_code) {
    const char *text = asset_text(file);
    json_error_t error;
    Json root = {.file = file, .value = json_loads(text, JSON_ALLOW_NUL, &error)};
    if (root.value)
        return root;
    if (json_error_code(&error) == json_error_invalid_utf8 && file->role == ROLE_METASPRITE)
        syntax_code = E_METASPRITE_UNREADABLE;
    asset_error_at(file, text + MIN((size_t)MAX(error.position - 1, 0), strlen(text)), syntax_code,
                   "export it again; JSON is UTF-8, with double quotes, no comments and no comma before ] or }",
                   "this is not JSON: %s", error.text);
    return root;
}

Json member(const Json *object, const char *key) {
    if (!json_is_object(object->value))
        json_fault(*object, asset_format_code(object->file), "an object");
    return (Json){object->file, json_object_get(object->value, key), object, key, 0};
}

Json element(const Json *array, int index) {
    return (Json){array->file, json_array_get(array->value, (size_t)index), array, NULL, index};
}

static const char *path_to(const Json *at) {
    if (!at->parent)
        return "the file";
    const char *outer = at->parent->parent ? path_to(at->parent) : "";
    return at->key ? arena_format(at->file->arena, "%s%s%s", outer, *outer ? "." : "", at->key)
                   : arena_format(at->file->arena, "%s[%d]", outer, at->index);
}

bool json_fault(Json at, int code, const char *expected) {
    if (at.file->failed)
        return false;
    char found[40] = "missing";
    if (at.value) {
        size_t size = json_dumpb(at.value, found, sizeof found - 1, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        if (size < sizeof found)
            found[size] = '\0';
        else
            memcpy(found, "something else", sizeof "something else");
    }
    return asset_error(at.file, code, "correct that value, or export the file again", "%s must be %s, but is %s",
                       path_to(&at), expected, found);
}

static bool require(Json at, bool holds, const char *expected) {
    return holds || json_fault(at, asset_format_code(at.file), expected);
}

int integer_in(Json at, int low, int high) {
    json_int_t value = json_integer_value(at.value);
    if (json_is_integer(at.value) && value >= low && value <= high)
        return (int)value;
    Arena *arena = at.file->arena;
    if (!at.file->failed)
        require(at, false,
                low == INT_MIN ? "an integer"
                : low == high  ? arena_format(arena, "%d", low)
                               : arena_format(arena, "an integer from %d to %d", low, high));
    return low;
}

int integer_or(Json at, int low, int high, int absent) { return at.value ? integer_in(at, low, high) : absent; }

double number_or(Json at, double absent) {
    return at.value && require(at, json_is_number(at.value), "a number") ? json_number_value(at.value) : absent;
}

bool boolean_of(Json at) { return require(at, json_is_boolean(at.value), "true or false") && json_is_true(at.value); }

bool boolean_or(Json at, bool absent) { return at.value ? boolean_of(at) : absent; }

const char *string_of(Json at) {
    if (!require(at, json_is_string(at.value), "a string"))
        return "";
    return arena_string(at.file->arena, json_string_value(at.value), json_string_length(at.value));
}

const char *string_or(Json at, const char *absent) { return at.value ? string_of(at) : absent; }

int array_of(Json at, int min_length, int max_length) {
    int length = (int)json_array_size(at.value);
    if (!require(at, json_is_array(at.value), "an array"))
        return 0;
    if (length >= min_length && length <= max_length)
        return length;
    return asset_error(at.file, asset_format_code(at.file), "change it in the editor and export the file again",
                       "%s has %d elements; the %s is %d", path_to(&at), length,
                       length < min_length ? "minimum" : "limit", length < min_length ? min_length : max_length);
}

int optional_array(Json at) { return at.value ? array_of(at, 0, INT_MAX) : 0; }
