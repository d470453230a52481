// A case's report as bytes, to get it from a worker process to its parent. Both ends are the same
// program, so plain structs go as they are.
#pragma once

#include "scenario/report.h"

// Frees the report. One that is null or ran out of memory fails the buffer.
void parcel_pack(Buffer *out, Report *report);

// Adds what the worker found to the parent's own report of the case.
void parcel_unpack(Report *report, Bytes parcel);
