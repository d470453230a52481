// Compiling cannot be stopped once it has begun, and a few kilobytes can keep it going for hours.
// So a module is weighed first. docs/limits.md gives the measure.
#pragma once

#include "engine/outline.h"

// Neither needs the module to be valid.
bool bulk_check(const Outline *outline, Error *error);
bool bulk_suits_optimiser(const Outline *outline);
