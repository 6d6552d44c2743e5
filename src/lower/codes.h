/* The errors that lowering raises; docs/errors/lowering.md explains them. */
#pragma once

enum {
    E_TOO_MANY_COPIES = 3200,
    E_ASM_ROUTINE = 3201,
    E_RUNTIME_FAULT = 3203,
    E_EXTERNAL_IN_VBLANK = 3204,
    E_LINKED_RECURSION = 3205,
};
