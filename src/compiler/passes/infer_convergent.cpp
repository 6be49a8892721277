#include "compiler/passes/infer_convergent.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

using namespace llvm;

namespace gridkiln::compiler {

void inferConvergent(Module &module) {
  SmallVector<Function *> pending;
  const auto mark = [&](Function &function) {
    if (function.isConvergent()) return;
    function.setConvergent();
    pending.push_back(&function);
  };
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      auto *const call = dyn_cast<CallBase>(&instruction);
      if (!call) continue;
      // Inline assembly and an unknown callee may hold anything.
      if (!call->getCalledFunction()) call->setConvergent();
      if (call->isConvergent()) mark(function);
    }
  while (!pending.empty())
    for (User *user : pending.pop_back_val()->users())
      if (auto *call = dyn_cast<CallBase>(user)) mark(*call->getFunction());
}

} // namespace gridkiln::compiler
