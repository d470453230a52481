// A case's report as bytes, to get it from a worker process to its parent. Both ends are the same
// program, so plain structs go as they are.
#pragma once

#include "scenario/report.h"

void parcel_pack(Buffer *out, const Report *report);

// Adds what the worker found to the parent's own report of the case.
void parcel_unpack(Report *report, Bytes parcel);
