#pragma once

#include <functional>

namespace gridkiln::cpu {

/// How many threads may work on one launch: the cores that this process may use, or `GRIDKILN_THREADS` if fewer.
unsigned workerLimit();

/// Calls `work(0)` on this thread and `work(1)` to `work(count - 1)` on helper threads, those that come free before the
/// first call has ended. Returns when all calls have. `work` must not throw.
void runWithHelpers(unsigned count, const std::function<void(unsigned index)> &work);

} // namespace gridkiln::cpu
