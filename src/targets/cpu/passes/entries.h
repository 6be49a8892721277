#pragma once

#include "gridkiln/artifact.h"
#include "runtime/drivers/cpu/abi.h"
#include "targets/cpu/passes/shared_memory.h"
#include "targets/cpu/passes/waiting.h"

namespace gridkiln::cpu {

struct KernelPlan {
  std::string symbol, name;
  std::vector<Parameter> parameters;
  KernelTraits traits;
  std::optional<Index3> block; ///< The shape that every launch has, if known.
};

struct ExportedKernel {
  llvm::GlobalVariable *symbol;
  llvm::Function *scalar;
  /// A copy of the kernel that runs one thread and that nothing uses, or null.
  llvm::Function *thread;
};

/// Turns each kernel, which has its `Thread` by now, into the function of a `KernelEntry`, and exports that entry.
std::vector<ExportedKernel> createEntries(llvm::Module &module, llvm::ArrayRef<KernelPlan> plans,
                                          const SharedLayout &shared, bool copiesThreads);

/// Whether only the runtime calls this function.
bool isEntry(const llvm::Function &function);

/// Makes `runner` the entry's `runBlocks`. Its scalar code is erased, unless it is to stay the `runThread`.
void setBlockRunner(const ExportedKernel &entry, llvm::Function &runner, bool keepsThreads);

} // namespace gridkiln::cpu
