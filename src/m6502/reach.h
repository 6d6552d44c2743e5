/* Distances within one routine. */
#pragma once
#include "m6502/machine.h"

/* Sets the routine's size, and leaves addresses counted from its start. */
void settle_jumps(Machine *machine, RoutineCode *routine);
/* Returns the address after the code. */
int assign_addresses(const Machine *machine, Code *code, int address);
/* The lowest and highest targets of the table that follows the JMP with that index. */
void find_case_bounds(const Code *code, int jump, int *low, int *high);
