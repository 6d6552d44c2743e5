/* The providers' errors and warnings; see docs/errors/runtime.md. */
#pragma once

enum {
    E_OUT_OF_SLOTS = 3050,
    E_NO_METATILES = 3104,
    W_UNUSED_BACKGROUND = 6005,
    E_NO_BACKGROUND = 6009,
    E_NO_MAP = 6022,
    W_UNUSED_MAP = 6022,
};
