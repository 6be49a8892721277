#pragma once

#include "targets/ptx/architecture.h"

#include <llvm/Target/TargetMachine.h>

namespace gridkiln::ptx {

/// A job's LLVM target machine. Making one is a tenth of a small job, so each thread keeps its last one.
class Machine {
public:
  Machine(const Architecture &architecture, unsigned ptxVersion, int optimizationLevel);

  llvm::TargetMachine &get() { return *machine; }

  /// Offers the machine, which has just generated `ptx` from `module`, to the thread's next job.
  void retire(const llvm::Module &module, llvm::StringRef ptx) &&;

private:
  std::tuple<const Architecture *, unsigned, bool> kind;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::size_t generatedBytes = 0;
};

} // namespace gridkiln::ptx
