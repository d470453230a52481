// Independent jobs, spread over threads.
#pragma once

#include <stddef.h>

// The processors that this process may use.
size_t processor_count(void);

// Calls `job` for each index below `count`, starting them in order, on at most `threads` threads.
void parallel_for(size_t count, size_t threads, void (*job)(void *context, size_t index),
                  void *context);
