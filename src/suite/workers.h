// Jobs in forked processes, so that one that crashes or runs away costs only itself. A worker
// shares all that was loaded before, compiled code included, and takes job after job.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef enum { JOB_DONE, JOB_OUT_OF_TIME, JOB_OUT_OF_MEMORY, JOB_CRASHED } JobEnd;

typedef struct {
    JobEnd end;
    Bytes output;   // if done
    int status;     // as wait gives it, if it crashed
    int64_t time;   // of the processor, so that a busy machine does not count against it
    int64_t memory; // the most seen resident
} JobResult;

typedef struct {
    size_t count, workers;
    int64_t time_budget, wall_limit, memory_budget; // a job that is blocked uses no processor time
    void (*work)(void *context, size_t job, Buffer *output); // in a worker
    void (*done)(void *context, size_t job, const JobResult *result);
    void *context;
} Jobs;

bool workers_run(const Jobs *jobs, Error *error);
