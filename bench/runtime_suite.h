#pragma once

#include "gridkiln/jit.h"
#include "harness.h"

namespace gridkiln::bench {

void measureMemoryHits(Report &report);
void measureStartUp(Report &report);
void measureLaunches(Report &report);

/// Calls of `operator new` that this thread has made, in the program and its libraries.
std::size_t allocationCount();

} // namespace gridkiln::bench
