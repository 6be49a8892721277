#include "compiler/passes/lower_panics.h"

#include "compiler/address_spaces.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/validate.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

void removeUnwinding(Function &function) {
  for (BasicBlock &block : function)
    if (auto *invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
  removeUnreachableBlocks(function);
}

bool neverReturns(const Function &function) {
  // Front ends do not always mark these.
  return function.doesNotReturn() ||
         is_contained<StringRef>({"abort", "exit", "_exit", "_Exit", "__assert_fail", "__stack_chk_fail",
                                  "__cxa_pure_virtual", "__cxa_deleted_virtual"},
                                 function.getName());
}

bool isTrap(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::trap;
}

bool cannotReturn(const CallInst &call) {
  if (call.doesNotReturn()) return true;
  const Instruction *next = call.getNextNode();
  while (next->isLifetimeStartOrEnd()) next = next->getNextNode();
  if (const auto *branch = dyn_cast<BranchInst>(next); branch && branch->isUnconditional())
    next = &*branch->getSuccessor(0)->getFirstNonPHIIt();
  return isa<UnreachableInst>(next) || isTrap(*next);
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
    // An undefined weak function is at the null address, where a call faults.
    const bool always = neverReturns(function) || function.hasExternalWeakLinkage();
    if (always && !function.hasExternalWeakLinkage()) wrapAddressUses(function);
    for (const Use &use : function.uses())
      if (auto *call = dyn_cast<CallInst>(use.getUser());
          call && call->isCallee(&use) && (always || cannotReturn(*call)))
        panics.push_back(call);
  }
  for (CallInst *call : panics) {
    IRBuilder<>(call).CreateIntrinsic(Intrinsic::trap, {});
    if (!call->use_empty()) call->replaceAllUsesWith(PoisonValue::get(call->getType()));
    call->eraseFromParent();
  }
  for (GlobalObject &symbol : module.global_objects())
    if (symbol.hasExternalWeakLinkage() && symbol.getAddressSpace() != space::shared && !symbol.isThreadLocal() &&
        !compilation.target->provides(symbol.getName()))
      symbol.replaceAllUsesWith(Constant::getNullValue(symbol.getType()));
}

} // namespace gridkiln::compiler
