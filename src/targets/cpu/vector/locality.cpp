#include "targets/cpu/vector/locality.h"

#include "targets/cpu/vector/addresses.h"
#include "targets/cpu/vector/meetings.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

constexpr std::uint64_t lineBytes = 64, pageBytes = 4096;

/// How far the address moves in each turn of the loop. A step that is not fixed counts as a page.
std::uint64_t advanceOf(const Address &address, const Loop &loop, ScalarEvolution &evolution) {
  std::uint64_t sum = 0;
  SmallVector<Address::Term> terms(address.terms.begin(), address.terms.end());
  if (address.root) terms.push_back({address.root, Address::Term::None, 1});
  for (const Address::Term &term : terms) {
    const SCEV *expression = evolution.getSCEV(term.value);
    while (const auto *cast = dyn_cast<SCEVCastExpr>(expression)) expression = cast->getOperand();
    const auto *recurrence = dyn_cast<SCEVAddRecExpr>(expression);
    if (!recurrence || recurrence->getLoop() != &loop) continue;
    const auto *step = dyn_cast<SCEVConstant>(recurrence->getStepRecurrence(evolution));
    if (!step) return pageBytes;
    sum += step->getAPInt().getSExtValue() * term.scale;
  }
  return std::min(sum, -sum);
}

struct Accesses {
  Accesses(const ThreadFunction &thread, const Shapes &shapes, const Loop &loop, ScalarEvolution &evolution) {
    for (BasicBlock *block : loop.blocks())
      for (Instruction &instruction : *block) {
        meets |= Meeting::of(instruction).has_value();
        work += !isa<PHINode, GetElementPtrInst, CastInst, BranchInst>(instruction);
        Value *pointer = getLoadStorePointerOperand(&instruction);
        if (!pointer || shapes[pointer].isUniform()) continue;
        const Address address(pointer, shapes, /*splitsIndices=*/true);
        if (address.isLocal(thread)) continue;
        const std::uint64_t advance = advanceOf(address, loop, evolution);
        const bool isScattered = !address.stride(shapes);
        scattered += isScattered;
        walks |= isScattered && advance != 0 && advance < lineBytes;
        jumps |= !isScattered && advance >= pageBytes;
      }
  }

  unsigned work = 0, scattered = 0;
  bool meets = false, walks = false, jumps = false;
};

} // namespace

Locality findLocality(const ThreadFunction &thread, const Schedule &schedule, LoopInfo &loops,
                      DominatorTree &dominators) {
  // The analysis of each loop looks at those before it.
  constexpr std::size_t mostLoops = 64;
  // A scattered access costs a gang about as much as this many other instructions cost its threads one by one.
  constexpr unsigned gatherCost = 4;
  const SmallVector<Loop *> all = loops.getLoopsInPreorder();
  if (all.empty() || all.size() > mostLoops) return {};
  const TargetLibraryInfoImpl noLibrary{Triple()};
  TargetLibraryInfo library(noLibrary);
  AssumptionCache assumptions(*thread.function);
  ScalarEvolution evolution(*thread.function, library, assumptions, dominators, loops);

  Locality locality = {.walksRows = true};
  for (const Loop *loop : all) {
    if (!loop->isInnermost()) continue;
    const Accesses accesses(thread, schedule.shapes, *loop, evolution);
    const bool endsRaggedly = schedule.splits(cast<BranchInst>(loop->getLoopLatch()->back()));
    locality.walksRows &= endsRaggedly && accesses.walks && accesses.work <= gatherCost * accesses.scattered;
    // An outer loop most often comes back to the same data.
    if (accesses.jumps && !accesses.meets && loop->isOutermost()) locality.strideLoops.insert(loop->getHeader());
  }
  return locality;
}

} // namespace gridkiln::cpu
