#include "base/parallel.h"

#include "base/bytes.h"
#include "proctor/proctor.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 256 };

typedef struct {
    atomic_size_t next;
    size_t count;
    void (*job)(void *context, size_t index);
    void *context;
} Queue;

size_t processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

static void *drain(void *argument) {
    Queue *queue = argument;
    for (size_t index; (index = queue->next++) < queue->count;) queue->job(queue->context, index);
    return NULL;
}

void parallel_for(size_t count, size_t threads, void (*job)(void *context, size_t index),
                  void *context) {
    Queue queue = {0, count, job, context};
    pthread_t helpers[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PROCTOR_STACK_SIZE);
    size_t started = 0;
    while (started + 1 < MIN(MIN(threads, count), MOST_THREADS) &&
           pthread_create(&helpers[started], &attributes, drain, &queue) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    drain(&queue);
    while (started) pthread_join(helpers[--started], NULL);
}
