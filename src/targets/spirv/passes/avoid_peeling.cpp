#include "targets/spirv/passes/avoid_peeling.h"

#include "targets/spirv/builtins.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Cloning.h>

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

bool mayBePeeled(Function &kernel, ArrayRef<Instruction *> barriers) {
  const PostDominatorTree postDominators(kernel);
  const LoopInfo loops((DominatorTree(kernel)));
  return any_of(barriers, [&](const Instruction *barrier) {
    return loops.getLoopFor(barrier->getParent()) || !postDominators.dominates(barrier->getParent(), &kernel.front());
  });
}

Function &copyForNarrowBlocks(Function &kernel) {
  ValueToValueMapTy map;
  Function &copy = *CloneFunction(&kernel, map);
  copy.setCallingConv(CallingConv::C);
  copy.setLinkage(GlobalValue::InternalLinkage);
  for (Argument &argument : copy.args()) argument.removeAttr(Attribute::ByVal);

  BasicBlock &entry = kernel.front();
  for (Instruction &instruction : make_early_inc_range(drop_begin(entry)))
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(entry.begin());
  BasicBlock *const wide = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  BasicBlock *const narrow = BasicBlock::Create(kernel.getContext(), "", &kernel);
  entry.getTerminator()->eraseFromParent();
  IRBuilder<> builder(&entry);
  if (DISubprogram *scope = kernel.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(kernel.getContext(), 0, 0, scope));
  builder.CreateCondBr(isNarrow(builder), narrow, wide);
  builder.SetInsertPoint(narrow);
  builder.CreateCall(&copy, SmallVector<Value *>(make_pointer_range(kernel.args())));
  builder.CreateRetVoid();
  return copy;
}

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
