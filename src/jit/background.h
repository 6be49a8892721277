#pragma once

#include <functional>

namespace gridkiln::jit {

/// Queues `work`, which must not throw, for a pool of threads. When the process exits, it waits for the work that has
/// begun and drops the rest.
void runInBackground(std::function<void()> work);

} // namespace gridkiln::jit
