#include "compiler/passes/split_pointer_choices.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/SROA.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr std::uint64_t maxBytes = 128;

bool choosesStackSlot(const Value *pointer) {
  return isa<PHINode, SelectInst>(pointer) && any_of(cast<User>(pointer)->operand_values(), [](const Value *choice) {
           return choice->getType()->isPointerTy() && isa<AllocaInst>(getUnderlyingObject(choice));
         });
}

/// One load of the whole, as a vector of words, so that each arm gets one wide access.
void expand(MemTransferInst &copy, std::uint64_t bytes) {
  IRBuilder<> builder(&copy);
  const Align from = copy.getSourceAlign().valueOrOne(), to = copy.getDestAlign().valueOrOne();
  const unsigned wordBytes = MinAlign(MinAlign(bytes, from.value()), from == 8 ? 8 : 4);
  Type *const type = FixedVectorType::get(builder.getIntNTy(8 * wordBytes), bytes / wordBytes);
  builder.CreateAlignedStore(builder.CreateAlignedLoad(type, copy.getRawSource(), from), copy.getRawDest(), to);
  copy.eraseFromParent();
}

} // namespace

PreservedAnalyses SplitPointerChoicesPass::run(Function &function, FunctionAnalysisManager &analyses) {
  bool changed = false;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *const copy = dyn_cast<MemTransferInst>(&instruction);
    const auto *length = copy && !copy->isVolatile() ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
    if (!length || length->isZero() || length->getValue().ugt(maxBytes) || !choosesStackSlot(copy->getRawSource()))
      continue;
    expand(*copy, length->getZExtValue());
    changed = true;
  }
  if (!changed) return PreservedAnalyses::all();
  analyses.invalidate(function, PreservedAnalyses::allInSet<CFGAnalyses>());
  SROAPass(SROAOptions::ModifyCFG).run(function, analyses);
  return PreservedAnalyses::none();
}

} // namespace gridkiln::compiler
