/* Typed access to a JSON asset. A value of the wrong kind fails the file, with a message that gives the path to it,
 * and reads as something harmless. */
#pragma once
#include <jansson.h>

#include "assets/asset_file.h"

typedef struct Json Json;
struct Json {
    AssetFile *file;
    json_t *value;      /* NULL when absent */
    const Json *parent; /* with `key` or `index`, the path for messages */
    const char *key;
    int index;
};

/* The root object; release it with json_decref(root.value). */
Json parse_json(AssetFile *file, int syntax_code);

Json member(const Json *object, const char *key);
Json element(const Json *array, int index);
/* Says "PATH must be EXPECTED". Returns false. */
bool json_fault(Json at, int code, const char *expected);

/* `low` after a fault. */
int integer_in(Json at, int low, int high);
int integer_or(Json at, int low, int high, int absent);
double number_or(Json at, double absent);
bool boolean_of(Json at);
bool boolean_or(Json at, bool absent);
const char *string_of(Json at);
const char *string_or(Json at, const char *absent);
/* The length; 0 after a fault. */
int array_of(Json at, int min_length, int max_length);
/* Likewise, of an array that may be absent. */
int optional_array(Json at);
