#include "compiler/passes/lower_panics.h"

#include "compiler/validate.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

void removeUnwinding(Function &function) {
  for (BasicBlock &block : function)
    if (auto *invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
  removeUnreachableBlocks(function);
}

bool cannotReturn(const CallInst &call) {
  if (call.doesNotReturn()) return true;
  const Instruction *next = call.getNextNode();
  if (const auto *branch = dyn_cast<BranchInst>(next); branch && branch->isUnconditional())
    next = &*branch->getSuccessor(0)->getFirstNonPHIIt();
  return isa<UnreachableInst>(next);
}

} // namespace

void lowerPanics(Compilation &compilation) {
  Module &module = *compilation.module;
  for (Function &function : module)
    if (function.hasPersonalityFn()) removeUnwinding(function);

  SmallVector<CallInst *> panics;
  for (Function &function : module) {
    if (!function.isDeclaration() || function.isIntrinsic() || function.getName() == staticAssertName ||
        compilation.target->provides(function.getName()))
      continue;
    for (const Use &use : function.uses())
      if (auto *call = dyn_cast<CallInst>(use.getUser());
          call && call->isCallee(&use) && (function.doesNotReturn() || cannotReturn(*call)))
        panics.push_back(call);
  }
  for (CallInst *call : panics) {
    IRBuilder<>(call).CreateIntrinsic(Intrinsic::trap, {});
    if (!call->use_empty()) call->replaceAllUsesWith(PoisonValue::get(call->getType()));
    call->eraseFromParent();
  }
}

} // namespace gridkiln::compiler
