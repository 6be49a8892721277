#pragma once

#include "gridkiln/llvm.h"
#include "gridkiln/reflection.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace gridkiln::jit {

/// Calls `compile`, and tells the observers how it ended. `compile` clears `cached` if it does the work itself.
Artifact observeJob(const Job &job, const PassCallback &addPasses, llvm::function_ref<Artifact(bool &cached)> compile);

/// `work`, for another thread, where those that observe this thread now will see its jobs.
std::function<void()> keepingObservers(std::function<void()> work);

} // namespace gridkiln::jit
