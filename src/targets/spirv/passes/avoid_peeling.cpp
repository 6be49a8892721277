#include "targets/spirv/passes/avoid_peeling.h"

#include "targets/spirv/builtins.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace gridkiln::spirv {
namespace {

bool hasBarrier(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &instruction) {
    return isa<CallInst>(instruction) && cast<CallInst>(instruction).getCalledOperand()->getName() == barrierName;
  });
}

Value *isNarrow(IRBuilderBase &builder) {
  return builder.CreateICmpEQ(callBuiltin(builder, "get_local_size", builder.getInt32(0)), builder.getInt64(1));
}

/// No grid is so large.
Value *buildNever(Function &function) {
  IRBuilder<> builder(function.getContext());
  builder.SetInsertPointPastAllocas(&function);
  Value *const narrow = isNarrow(builder);
  return builder.CreateAnd(narrow, builder.CreateIsNeg(callBuiltin(builder, "get_global_id", builder.getInt32(0))));
}

} // namespace

void disguiseLoops(Module &module) {
  for (Function &function : module) {
    if (function.size() < 2) continue;
    const LoopInfo loops((DominatorTree(function)));
    Value *never = nullptr;
    for (const Loop *loop : loops.getLoopsInPreorder()) {
      if (any_of(loop->blocks(), hasBarrier)) continue;
      SmallVector<BasicBlock *> exiting;
      loop->getExitingBlocks(exiting);
      if (exiting.empty()) continue;
      auto *const exit = cast<BranchInst>(exiting.back()->getTerminator());
      if (!never) never = buildNever(function);
      IRBuilder<> builder(exit);
      exit->setCondition(builder.CreateXor(exit->getCondition(), never));
    }
  }
}

} // namespace gridkiln::spirv
