/* The errors that linking raises; docs/errors/linking.md explains them. */
#pragma once

enum {
    E_LINK_FILE = 3210,
    E_LINK_TOOL = 3211,
    E_LINK_FAILED = 3212,
    E_NOT_LINKED = 3213,
    E_LINK_TYPE = 3214,
    W_LINKED_CODE = 3215,
};
