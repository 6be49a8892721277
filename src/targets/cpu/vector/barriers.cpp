#include "targets/cpu/vector/barriers.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

BasicBlock *blockOf(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  return isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
}

SmallVector<BasicBlock *> barriersCrossed(const Instruction &value, ArrayRef<BasicBlock *> barriers) {
  SmallPtrSet<BasicBlock *, 16> live;
  SmallVector<BasicBlock *> work(map_range(value.uses(), blockOf));
  while (!work.empty())
    if (BasicBlock *block = work.pop_back_val(); block != value.getParent() && live.insert(block).second)
      append_range(work, predecessors(block));
  if (live.empty()) return {};
  return filter_to_vector(barriers, [&](BasicBlock *barrier) { return live.contains(barrier); });
}

void keepInFrame(Instruction &value, ArrayRef<BasicBlock *> crossed, Value *frame, std::uint64_t offset,
                 Align alignment, bool changesOften) {
  IRBuilder<> builder(value.getContext());
  const auto slot = [&] { return builder.CreatePtrAdd(frame, builder.getInt64(offset)); };
  SSAUpdater updater;
  updater.Initialize(value.getType(), "");
  updater.AddAvailableValue(value.getParent(), &value);
  for (BasicBlock *barrier : crossed) {
    builder.SetInsertPoint(barrier->getTerminator());
    updater.AddAvailableValue(barrier, builder.CreateAlignedLoad(value.getType(), slot(), alignment));
  }
  for (Use *use : SmallVector<Use *>(make_pointer_range(value.uses())))
    if (blockOf(*use) != value.getParent()) updater.RewriteUse(*use);
  if (!changesOften) {
    builder.SetInsertPoint(*value.getInsertionPointAfterDef());
    builder.CreateAlignedStore(&value, slot(), alignment);
    return;
  }
  for (BasicBlock *barrier : crossed) {
    BasicBlock *before = barrier->getSinglePredecessor();
    Value *current = updater.GetValueAtEndOfBlock(before);
    builder.SetInsertPoint(before->getTerminator());
    builder.CreateAlignedStore(current, slot(), alignment);
  }
}

} // namespace

std::uint64_t splitAtBarriers(const Turns &turns, std::uint64_t usedBytes) {
  Function &function = *turns.dispatch->getFunction();
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const BasicBlock *start = turns.dispatch->case_begin()->getCaseSuccessor();
  const auto stops = to_vector_of<BasicBlock *>(concat<BasicBlock *const>(turns.barriers, turns.pauses));
  std::vector<std::pair<Instruction *, SmallVector<BasicBlock *>>> kept;
  for (BasicBlock &block : function)
    if (dominators.isReachableFromEntry(&block) && dominators.dominates(start, &block))
      for (Instruction &value : block)
        if (auto crossed = barriersCrossed(value, stops); !crossed.empty())
          kept.emplace_back(&value, std::move(crossed));

  const DataLayout &layout = function.getDataLayout();
  const auto alignmentOf = [&](const Value *value) {
    return std::min(layout.getABITypeAlign(value->getType()), Align(64));
  };
  for (const auto &[value, crossed] : kept) {
    const Loop *loop = loops.getLoopFor(value->getParent());
    const bool changesOften =
        loop && none_of(turns.barriers, [&](BasicBlock *barrier) { return loop->contains(barrier); });
    usedBytes = alignTo(usedBytes, alignmentOf(value));
    keepInFrame(*value, crossed, turns.frame, usedBytes, alignmentOf(value), changesOften);
    usedBytes += layout.getTypeStoreSize(value->getType());
  }

  for (const auto [index, barrier] : enumerate(stops)) {
    Instruction *branch = barrier->getSinglePredecessor()->getTerminator();
    IRBuilder<> builder(branch);
    ConstantInt *number = builder.getInt32(2 * (index + 1) + (index >= turns.barriers.size()));
    builder.CreateStore(number, turns.place);
    branch->setSuccessor(0, turns.dispatch->getDefaultDest());
    turns.dispatch->addCase(number, barrier);
  }
  return usedBytes;
}

} // namespace gridkiln::cpu
