#pragma once

#include <chrono>
#include <functional>

namespace gridkiln::cpu {

/// How many threads may work on one launch: the cores that this process may use, or `GRIDKILN_THREADS` if fewer.
unsigned workerLimit();

/// How many threads are worth calling for work that would take one of them this long; at least one, at most `most`.
unsigned workersWorthCalling(std::chrono::duration<double, std::nano> work, unsigned most);

/// Calls `work(0)` on this thread and `work(1)` to `work(most - 1)` on helper threads, those that come before the first
/// call has ended. Of these `most` threads `atOnce` are called now, and the others if the work turns out to be long.
/// Returns when all calls have. `work` must not throw.
void runWithHelpers(unsigned atOnce, unsigned most, const std::function<void(unsigned index)> &work);

/// Calls `work` on ranges that together cover this many bytes, over the cores if that is worth it.
void forEachPiece(std::size_t bytes, const std::function<void(std::size_t first, std::size_t count)> &work);

} // namespace gridkiln::cpu
