#include "compiler/passes/order_restricted_accesses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

bool maySynchronize(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && !call->hasFnAttr(Attribute::NoSync) && !call->doesNotReturn() &&
         !call->onlyAccessesInaccessibleMemOrArgMem();
}

bool isOnlyRead(const Argument &parameter) {
  SmallSetVector<const Value *, 16> derived;
  derived.insert(&parameter);
  for (size_t i = 0; i < derived.size(); ++i)
    for (const Use &use : derived[i]->uses()) {
      const User *user = use.getUser();
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
        derived.insert(user);
      } else if (const auto *call = dyn_cast<CallBase>(user); call && call->isArgOperand(&use)) {
        if (!call->onlyReadsMemory(use.getOperandNo()) || !call->doesNotCapture(use.getOperandNo())) return false;
      } else if (!isa<LoadInst, ICmpInst>(user)) {
        return false;
      }
    }
  return true;
}

} // namespace

PreservedAnalyses OrderRestrictedAccessesPass::run(Function &function, FunctionAnalysisManager &) {
  if (none_of(instructions(function), maySynchronize)) return PreservedAnalyses::all();
  // The inliner turns a callee's attributes into this metadata.
  for (Instruction &call : make_filter_range(instructions(function), maySynchronize))
    call.setMetadata(LLVMContext::MD_noalias, nullptr);
  for (Argument &parameter : function.args())
    if (parameter.hasNoAliasAttr() && !parameter.onlyReadsMemory() && !isOnlyRead(parameter))
      parameter.removeAttr(Attribute::NoAlias);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace gridkiln::compiler
