#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { STACK_BYTES = 8 << 20 }; /* The default on macOS is too small for recursive parsers. */

typedef struct {
    ParallelTask *task;
    void *context;
    size_t count, first_failure;
    atomic_size_t next;
    atomic_uint workers;
    pthread_mutex_t failure_lock;
    Error *error;
} Loop;

static void work(Loop *loop, unsigned worker) {
    Error error;
    for (size_t index = loop->next++; index < loop->count; index = loop->next++) {
        if (loop->task(loop->context, index, worker, &error)) continue;
        loop->next = loop->count;
        pthread_mutex_lock(&loop->failure_lock);
        if (index < loop->first_failure) loop->first_failure = index, *loop->error = error;
        pthread_mutex_unlock(&loop->failure_lock);
    }
}

static void *help(void *loop) {
    work(loop, ++((Loop *)loop)->workers);
    return NULL;
}

unsigned available_threads(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = CPU_COUNT(&allowed);
#endif
    return count < 1 ? 1 : count > MAX_THREADS ? MAX_THREADS : (unsigned)count;
}

bool parallel_for(unsigned threads, size_t count, ParallelTask *task, void *context, Error *error) {
    Loop loop = {.task = task,
                 .context = context,
                 .count = count,
                 .first_failure = count,
                 .failure_lock = PTHREAD_MUTEX_INITIALIZER,
                 .error = error};
    pthread_t helpers[MAX_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    unsigned started = 0;
    /* If the system refuses a thread, the others take its share. */
    while (started + 1 < threads && started + 1 < count && started < MAX_THREADS &&
           pthread_create(&helpers[started], &attributes, help, &loop) == 0)
        started++;
    work(&loop, 0);
    while (started) pthread_join(helpers[--started], NULL);
    pthread_attr_destroy(&attributes);
    return loop.first_failure == count;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
