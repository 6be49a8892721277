#include "compiler/passes/relax_cuda_atomics.h"

#include "compiler/diagnostics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace gridkiln::compiler {

void relaxCudaAtomics(Module &module) {
  for (Function &function : module) {
    if (!function.getName().contains("Atomic")) continue;
    const std::string name = readableName(function.getName());
    SmallVector<StringRef> parts;
    if (!Regex("^__(d|f|i|u|us|ll|ill|ull)Atomic(Add|And|CAS|Dec|Exch|Inc|Max|Min|Or|Xor)(_block|_system)?$")
             .match(name, &parts))
      continue;
    const SyncScope::ID scope = parts[3] == "_system"
                                    ? SyncScope::System
                                    : module.getContext().getOrInsertSyncScopeID(parts[3].empty() ? "device" : "block");
    for (Instruction &instruction : instructions(function)) {
      if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
        update->setOrdering(AtomicOrdering::Monotonic);
        update->setSyncScopeID(scope);
      } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
        exchange->setSuccessOrdering(AtomicOrdering::Monotonic);
        exchange->setFailureOrdering(AtomicOrdering::Monotonic);
        exchange->setSyncScopeID(scope);
      }
    }
  }
}

} // namespace gridkiln::compiler
