#include "compiler/passes/kernels_using.h"

#include "compiler/kernels.h"

#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace gridkiln::compiler {

SmallVector<Function *> kernelsUsing(GlobalValue &symbol) {
  SmallVector<Function *> kernels;
  SmallSetVector<Value *, 16> reached;
  reached.insert(&symbol);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (auto *function = dyn_cast<Function>(reached[next]); function && isKernel(*function)) {
      kernels.push_back(function);
      continue;
    }
    for (User *user : reached[next]->users())
      reached.insert(isa<Instruction>(user) ? cast<Instruction>(user)->getFunction() : user);
  }
  return kernels;
}

} // namespace gridkiln::compiler
