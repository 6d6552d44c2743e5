/* Limits that bound the stack, time and memory that any input can take. docs/language.md states them. */
#pragma once

enum {
    MAX_SOURCE_BYTES = 4 << 20, /* a program and its units together */
    MAX_TOKENS = 500000,        /* likewise */
    MAX_UNITS = 500,
    MAX_NESTING = 1000,
    ELSE_IFS_PER_LEVEL = 4,
    LEVELS_PER_WITH = 10,  /* every name inside one is looked up in it */
    MAX_OPERATORS = 2000,  /* in one expression */
    MAX_VARIABLES = 10000, /* at the top level, and in each routine */
    MAX_CALL_DEPTH = 1000,
    MAX_TYPE_BYTES = 65536,
    MAX_CONSTANT_BYTES = 16 << 20,
    MAX_ERRORS = 100,
};
