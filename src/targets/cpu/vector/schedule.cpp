#include "targets/cpu/vector/schedule.h"

#include "targets/cpu/passes/waiting.h"

#include <llvm/ADT/PostOrderIterator.h>

using namespace llvm;

namespace gridkiln::cpu {

DenseMap<const BasicBlock *, Fate> findFates(const Function &function) {
  DenseMap<const BasicBlock *, Fate> fates;
  for (const BasicBlock *block : post_order(&function)) {
    const auto leadsOnlyTo = [&](Fate fate) {
      return all_of(successors(block), [&](const BasicBlock *next) { return fates.lookup(next) == fate; });
    };
    Fate fate = Fate::GoesOn;
    if (!isa<ReturnInst>(block->back()) && leadsOnlyTo(Fate::Faults))
      fate = Fate::Faults;
    else if (leadsOnlyTo(Fate::Ends) && none_of(*block, [](const Instruction &i) { return i.mayHaveSideEffects(); }))
      fate = Fate::Ends;
    fates[block] = fate;
  }
  return fates;
}

Schedule::Schedule(const ThreadFunction &thread, const LoopInfo &loops) : shapes(thread) {
  const auto fates = findFates(*thread.function);
  const std::vector<BasicBlock *> order = inFlowOrder(*thread.function, loops);
  for (BasicBlock *block : order) {
    indices[block] = steps.size();
    steps.push_back({block, fates.at(block), loops.getLoopFor(block) != nullptr, BitVector(order.size())});
  }
  // Each round carries what it learns once around the loops. Real kernels need a handful.
  constexpr unsigned mostRounds = 256;
  for (unsigned round = 0; std::exchange(changed, false); ++round) {
    if (round == mostRounds) throw NotVectorizable{"its loops are too tangled"};
    for (Step &step : steps)
      if (step.fate != Fate::Ends) visit(step);
  }
}

bool Schedule::splits(const BranchInst &branch) const {
  return branch.isConditional() && !shapes[branch.getCondition()].isUniform() &&
         none_of(successors(&branch), [&](const BasicBlock *next) { return (*this)[next].fate == Fate::Faults; });
}

BitVector Schedule::waitingAfter(const Step &from, ArrayRef<BasicBlock *> targets) const {
  BitVector waiting = from.waiting;
  for (const BasicBlock *target : targets)
    if ((*this)[target].fate == Fate::GoesOn) waiting.set(indexOf(target));
  return waiting;
}

void Schedule::visit(Step &step) {
  for (const Instruction &instruction : *step.block)
    if (!instruction.getType()->isVoidTy()) changed |= shapes.update(instruction, step.isJoin);
  if (step.mayBeEmpty || isa<ReturnInst>(step.block->back())) leave(step, {}, false);
  const auto *branch = dyn_cast<BranchInst>(&step.block->back());
  if (!branch) return;
  if (splits(*branch)) return leave(step, {branch->getSuccessor(0), branch->getSuccessor(1)}, false);
  for (BasicBlock *next : successors(step.block))
    if ((*this)[next].fate != Fate::Faults) leave(step, next, true);
}

void Schedule::leave(const Step &from, ArrayRef<BasicBlock *> targets, bool allGo) {
  for (const BasicBlock *target : targets)
    if (from.waiting.test(indexOf(target))) set(steps[indexOf(target)].isJoin);
  BitVector waiting = waitingAfter(from, targets);
  const int first = waiting.find_first();
  if (first < 0) return;
  Step &next = steps[first];
  if (!allGo || next.block != targets.front()) set(next.mayBeEmpty);
  if (from.someHaveEnded || isa<ReturnInst>(from.block->back()) ||
      any_of(targets, [&](const BasicBlock *target) { return (*this)[target].fate == Fate::Ends; }))
    set(next.someHaveEnded);
  waiting.reset(first);
  changed |= waiting.test(next.waiting);
  next.waiting |= waiting;
}

} // namespace gridkiln::cpu
