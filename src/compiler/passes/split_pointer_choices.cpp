// SROA does this for single loads, with a branch for each. Here neighbouring loads share one branch, so that they can
// still become one vector load, and a `memcpy` counts as a read.

#include "compiler/passes/split_pointer_choices.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr std::size_t maxReads = 64;

bool isStackSlot(const Value *pointer) {
  const auto *slot = dyn_cast<AllocaInst>(pointer->stripInBoundsConstantOffsets());
  return slot && slot->isStaticAlloca() && slot->getType() == pointer->getType();
}

/// For each load or copy through the choice, its offset. Empty if the choice has any other use.
using Reads = SmallMapVector<Instruction *, std::int64_t, 8>;

Reads readsThrough(Instruction &choice) {
  Reads reads;
  SmallVector<std::pair<Instruction *, std::int64_t>> addresses = {{&choice, 0}};
  while (!addresses.empty()) {
    const auto [address, offset] = addresses.pop_back_val();
    for (const Use &use : address->uses()) {
      auto *const user = cast<Instruction>(use.getUser());
      const auto *load = dyn_cast<LoadInst>(user);
      const auto *copy = dyn_cast<MemTransferInst>(user);
      APInt step(choice.getDataLayout().getIndexTypeSizeInBits(choice.getType()), 0);
      if (const auto *field = dyn_cast<GEPOperator>(user);
          field && field->accumulateConstantOffset(choice.getDataLayout(), step))
        addresses.emplace_back(user, offset + step.getSExtValue());
      else if ((load && load->isSimple()) || (copy && !copy->isVolatile() && &use == &copy->getRawSourceUse()))
        reads[user] = offset;
      else
        return {};
    }
  }
  return reads.size() <= maxReads ? reads : Reads();
}

/// Rewrites `phi [slot, a], [other, b]` as `select (phi [true, a], [false, b]), slot, (phi [poison, a], [other, b])`.
SelectInst *asSelect(PHINode &phi) {
  BasicBlock &block = *phi.getParent();
  if (block.getFirstInsertionPt() == block.end()) return nullptr;
  Value *const chosen = *find_if(phi.incoming_values(), isStackSlot);
  IRBuilder<> builder(&phi);
  PHINode *const isChosen = builder.CreatePHI(builder.getInt1Ty(), phi.getNumIncomingValues());
  for (const auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
    isChosen->addIncoming(builder.getInt1(value == chosen), from);
    if (value == chosen) value.set(PoisonValue::get(phi.getType()));
  }
  builder.SetInsertPoint(&block, block.getFirstInsertionPt());
  std::int64_t offset = 0;
  Value *const slot = GetPointerBaseWithConstantOffset(chosen, offset, phi.getDataLayout());
  SelectInst *const select =
      builder.Insert(SelectInst::Create(isChosen, builder.CreateConstGEP1_64(builder.getInt8Ty(), slot, offset), &phi));
  phi.replaceUsesWithIf(select, [&](Use &use) { return use.getUser() != select; });
  return select;
}

/// Puts a copy of each of `group`, which can all run where its first one stands, into both arms of a new branch.
void branchOn(SelectInst &choice, ArrayRef<Instruction *> group, const Reads &reads) {
  IRBuilder<> builder(group.front());
  Instruction *arms[2];
  SplitBlockAndInsertIfThenElse(builder.CreateFreeze(choice.getCondition()), group.front(), &arms[0], &arms[1]);
  BasicBlock *const join = group.front()->getParent();
  for (Instruction *read : group) {
    PHINode *const result = isa<LoadInst>(read) ? PHINode::Create(read->getType(), 2, "", join->begin()) : nullptr;
    for (const auto [arm, pointer] : zip(arms, std::array{choice.getTrueValue(), choice.getFalseValue()})) {
      builder.SetInsertPoint(arm);
      builder.SetCurrentDebugLocation(read->getDebugLoc());
      Value *const address = builder.CreateConstGEP1_64(builder.getInt8Ty(), pointer, reads.lookup(read));
      Instruction *const copy = builder.Insert(read->clone());
      copy->setOperand(result ? 0 : 1, address);
      if (result) result->addIncoming(copy, arm->getParent());
    }
    if (result) read->replaceAllUsesWith(result);
  }
}

void split(SelectInst &choice, const Reads &reads) {
  SmallPtrSet<Instruction *, 8> done;
  for (Instruction *read : make_first_range(reads)) {
    if (done.contains(read)) continue;
    SmallVector<Instruction *> group = {read};
    if (isa<LoadInst>(read)) {
      const auto isQuiet = [](Instruction *i) { return i && !i->isTerminator() && !i->mayHaveSideEffects(); };
      Instruction *next = read;
      for (unsigned steps = 0; steps < 2 * maxReads && isQuiet(next->getPrevNode()); ++steps)
        next = next->getPrevNode();
      group.clear();
      for (unsigned steps = 0; steps < 4 * maxReads && isQuiet(next); ++steps, next = next->getNextNode())
        if (reads.contains(next) && !done.contains(next)) group.push_back(next);
    }
    if (group.empty()) continue;
    branchOn(choice, group, reads);
    done.insert_range(group);
  }
  SmallVector<WeakTrackingVH> addresses;
  for (Instruction *read : make_first_range(reads)) {
    if (!done.contains(read)) continue;
    addresses.emplace_back(read->getOperand(isa<LoadInst>(read) ? 0 : 1));
    read->eraseFromParent();
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(addresses);
}

} // namespace

PreservedAnalyses SplitPointerChoicesPass::run(Function &function, FunctionAnalysisManager &analyses) {
  SmallVector<WeakVH> choices;
  for (Instruction &instruction : instructions(function))
    if (isa<PHINode, SelectInst>(instruction) && instruction.getType()->isPointerTy() &&
        any_of(instruction.operand_values(), isStackSlot))
      choices.emplace_back(&instruction);
  bool changed = false;
  for (const WeakVH &handle : choices) {
    auto *const choice = cast_or_null<Instruction>(handle);
    const Reads reads = choice && any_of(choice->operand_values(), isStackSlot) ? readsThrough(*choice) : Reads();
    if (reads.empty()) continue;
    SelectInst *const select = isa<PHINode>(choice) ? asSelect(*cast<PHINode>(choice)) : cast<SelectInst>(choice);
    if (!select) continue;
    split(*select, reads);
    changed = true;
  }
  if (!changed) return PreservedAnalyses::all();
  analyses.invalidate(function, PreservedAnalyses::none());
  SROAPass(SROAOptions::ModifyCFG).run(function, analyses);
  return PreservedAnalyses::none();
}

} // namespace gridkiln::compiler
