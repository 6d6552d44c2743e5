/* Explained in docs/errors/machine.md. */
#pragma once

enum {
    E_OUT_OF_ROM = 5002,
    E_OUT_OF_RAM = 5003,
    E_OUT_OF_STACK = 5007,
    E_OUT_OF_ZERO_PAGE = 5008,
    E_VBLANK_OVERRUN = 5009,
    E_VBLANK_UNBOUNDED = 5010,
    E_UNKNOWN_MNEMONIC = 5011,
    E_BAD_OPERAND = 5012,
};
