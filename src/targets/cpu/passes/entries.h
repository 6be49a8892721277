#pragma once

#include "gridkiln/artifact.h"
#include "targets/cpu/passes/shared_memory.h"
#include "targets/cpu/passes/waiting.h"

namespace gridkiln::cpu {

struct KernelPlan {
  std::string symbol, name;
  std::vector<Parameter> parameters;
  KernelTraits traits;
};

/// Turns each kernel, which has its `Thread` by now, into the function of a `KernelEntry`, and exports that entry.
void createEntries(llvm::Module &module, llvm::ArrayRef<KernelPlan> plans, const SharedLayout &shared);

} // namespace gridkiln::cpu
