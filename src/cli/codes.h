/* The errors of the commands. docs/errors/commands.md explains them. */
#pragma once

enum {
    E_FILE = 6001,
    E_OUTPUT_IS_INPUT = 7001,
    E_NO_EMULATOR = 7002,
    E_NO_SUCH_CODE = 7003,
    E_PROJECT_EXISTS = 7004,
    E_NO_TESTS = 7005,
    W_NO_ROOM_FOR_CHECKS = 7006,
    E_SCRIPT_SYNTAX = 7010,
    E_SCRIPT_NAME = 7011,
    E_RECORDING = 7012,
    E_EXPECTATION = 7020,
    E_TRAP = 7021,
    E_HARDWARE_RULE = 7022,
    E_SLOW_FRAME = 7023,
    E_SCREENSHOT = 7024,
};
