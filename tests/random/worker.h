/* Checks programs in a child process, which is started again whenever the compiler crashes or hangs. */
#pragma once
#include "check.h"

typedef struct Worker Worker;

Worker *worker_new(Arena *arena);
Verdict worker_check(Worker *worker, const char *text, const Plan *plan);
void worker_stop(Worker *worker);
