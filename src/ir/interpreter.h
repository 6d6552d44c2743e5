/* Runs a module without selecting instructions, to tell which pass changed what a program does. Every object is taken
 * to start at address 0, for OP_PAGE. */
#pragma once
#include "ir/ir.h"

typedef struct Interpreter Interpreter;

/* Any may be NULL. A hook may itself call `interpret`, to run the NMI. */
typedef struct {
    void *context;
    uint8_t (*read_port)(void *context, int address);
    void (*write_port)(void *context, int address, uint8_t value);
    /* Before each load of RAM that the NMI writes, which is how the program waits for one. */
    void (*on_shared_load)(void *context, Interpreter *interpreter, const Object *object);
    /* At OP_SYNC. False stops the run. */
    bool (*on_sync)(void *context, Interpreter *interpreter);
    /* At OP_ASM. Without this hook, assembly does nothing but call the functions that it names by `jsr` or `jmp`. */
    void (*on_assembly)(void *context, Interpreter *interpreter, const Assembly *assembly);
    /* Makes it a fault for a value to lie outside its range, even one that is never used. */
    bool checks_ranges;
} InterpreterHooks;

typedef enum {
    RUN_RETURNED,
    RUN_STOPPED,      /* by a hook */
    RUN_OUT_OF_STEPS, /* counted over all runs of this interpreter */
    RUN_FAULT,        /* the module broke a rule of the IR; see interpreter_fault */
} RunResult;

/* Globals start as zeros, and locals as garbage. The module must not change while the interpreter is in use. */
Interpreter *interpreter_new(Arena *arena, const Module *module, const InterpreterHooks *hooks, long max_steps);
/* Runs a function that has no parameters. Once a run ends early, so do all that are under way. */
RunResult interpret(Interpreter *interpreter, const Function *function);
/* For a hook to end the run with. */
void interpreter_stop(Interpreter *interpreter);
/* The contents of an object in RAM. */
uint8_t *interpreter_bytes(Interpreter *interpreter, const Object *object);
/* An access outside its object, a value outside its range, or OP_HALT. */
const char *interpreter_fault(const Interpreter *interpreter);
