#pragma once
#include "base/error.h"

#include <stddef.h>

enum { MAX_THREADS = 1024 };

/* worker is below the thread count, and no two calls with the same worker overlap. The caller is worker 0. */
typedef bool ParallelTask(void *context, size_t index, unsigned worker, Error *error);

/* The cores that this process may use. */
unsigned available_threads(void);

/* Runs task for each index below count, starting them in order, on up to `threads` threads, the caller's included.
 * After a failure no more are started, and the error is that of the lowest index that failed. */
bool parallel_for(unsigned threads, size_t count, ParallelTask *task, void *context, Error *error);

/* Seconds on a clock that never jumps. */
double seconds_now(void);
