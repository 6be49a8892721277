#include "targets/cpu/vector/hazards.h"

#include "compiler/passes/rewrite.h"
#include "targets/cpu/passes/entries.h"
#include "targets/cpu/vector/meetings.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridkiln::cpu {
namespace {

void require(bool condition, const char *reason) {
  if (!condition) throw NotVectorizable{reason};
}

bool hasVectorForm(Type *type, const DataLayout &layout) {
  constexpr std::uint64_t mostBytes = 256;
  const auto isUnusual = [](Type *part) {
    if (part->isIntegerTy()) return part->getIntegerBitWidth() > 128;
    if (part->isFloatingPointTy()) return part->getScalarSizeInBits() > 64;
    return !isa<PointerType, FixedVectorType, ArrayType, StructType>(part);
  };
  return type->isVoidTy() || (!compiler::containsType(type, isUnusual) && layout.getTypeAllocSize(type) <= mostBytes);
}

void checkCall(const CallInst &call, Fate fate, SmallPtrSetImpl<const Value *> &checked) {
  const auto *callee = dyn_cast<Function>(call.getCalledOperand());
  const StringRef service = calledService(call);
  // A thread's lines stay together on the scalar path.
  require(service != "vprintf" || fate == Fate::Faults, "it prints");
  if (!service.empty()) {
    require(!service.starts_with("matrix"), "it uses matrix instructions");
    require(service != "memoryBarrier", "it uses barriers in memory");
    require(!service.contains_insensitive("cluster") && service != "mapShared" && service != "blockRankOf",
            "it uses clusters");
    require(!serviceWaits(service) || is_contained({"warp", "converge", "poll"}, service), "its warps work together");
    require(service != "warp" || isa<ConstantInt>(call.getArgOperand(1)), "it chooses between warp operations");
    require(service != "warp" || fate != Fate::Faults, "its threads meet on the way to a fault");
    return;
  }
  if (!checked.insert(callee).second) return;
  const auto waits = [](const Function &function) { return !function.isDeclaration() && traitsOf(function).waits; };
  const auto mayBeCalledAndWaits = [&](const Function &function) {
    return !isEntry(function) && function.hasAddressTaken() && waits(function);
  };
  require(callee ? !waits(*callee) : none_of(*call.getModule(), mayBeCalledAndWaits),
          "it calls a function that waits for other threads and cannot be inlined");
}

const Value *withoutBitCast(const Value *value) {
  return isa<BitCastInst>(value) ? cast<BitCastInst>(value)->getOperand(0) : value;
}

/// The usual way to make an atomic operation of an exchange: it turns again only because another thread got ahead.
bool leavesOnceExchanged(const BranchInst &exit, const Loop &loop) {
  Value *tried = nullptr;
  if (!match(exit.getCondition(), m_ExtractValue<1>(m_Value(tried))) || loop.contains(exit.getSuccessor(0)))
    return false;
  const auto *exchange = dyn_cast<AtomicCmpXchgInst>(tried);
  const auto *expected = exchange ? dyn_cast<PHINode>(withoutBitCast(exchange->getCompareOperand())) : nullptr;
  return expected && expected->getParent() == loop.getHeader() && loop.isLoopInvariant(exchange->getPointerOperand()) &&
         match(withoutBitCast(expected->getIncomingValueForBlock(loop.getLoopLatch())),
               m_ExtractValue<0>(m_Specific(exchange)));
}

/// Whether nothing that another thread does while the loop runs can change the value.
bool isOwnAffair(const Value *value, const Loop &loop, bool trustsLoads) {
  SmallSetVector<const Value *, 16> sources;
  sources.insert(value);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto *source = dyn_cast<Instruction>(sources[i]);
    if (!source || !loop.contains(source)) continue;
    if (const auto *load = dyn_cast<LoadInst>(source)) {
      if (!trustsLoads || !load->isSimple() || isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand())))
        return false;
    } else if (source->mayReadOrWriteMemory() ||
               (isa<PHINode>(source) && source->getParent() != loop.getHeader() && source->getNumOperands() > 1)) {
      return false;
    }
    sources.insert_range(source->operand_values());
  }
  return true;
}

/// What a lane may come to first from some block on.
enum Next : unsigned { Exit = 1, Barrier = 2, Exchange = 4 };

std::vector<unsigned> findNextMeetings(const Schedule &schedule) {
  std::vector<unsigned> next(schedule.steps.size());
  for (bool changed = true; std::exchange(changed, false);)
    for (const Schedule::Step &step : reverse(schedule.steps)) {
      unsigned found = succ_empty(step.block) ? unsigned{Exit} : 0;
      for (const BasicBlock *after : successors(step.block))
        if (schedule[after].fate != Fate::Faults) found |= next[schedule.indexOf(after)];
      for (const Instruction &instruction : reverse(*step.block))
        if (const auto meeting = Meeting::of(instruction)) found = meeting->isBarrier() ? Barrier : Exchange;
      changed |= std::exchange(next[schedule.indexOf(step.block)], found) != found;
    }
  return next;
}

} // namespace

void checkInstructions(const Function &function) {
  const auto fates = findFates(function);
  const DataLayout &layout = function.getDataLayout();
  SmallPtrSet<const Value *, 8> checked;
  const Value *barrier = nullptr;
  for (const Instruction &instruction : instructions(function)) {
    require(hasVectorForm(instruction.getType(), layout), "it has a value of a type that no vector holds");
    require(!instruction.isTerminator() || isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(instruction),
            "it has an indirect branch");
    // Allocating registers across the cases can take time that grows with the cube of their number.
    constexpr unsigned mostCases = 512;
    const auto *choice = dyn_cast<SwitchInst>(&instruction);
    require(!choice || choice->getNumCases() <= mostCases, "it has a switch with too many cases");
    const auto *slot = dyn_cast<AllocaInst>(&instruction);
    require(!slot || slot->isStaticAlloca(), "it allocates on the stack as it runs");
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (!call) continue;
    checkCall(*call, fates.lookup(call->getParent()), checked);
    if (const auto meeting = Meeting::of(*call); meeting && meeting->isBarrier()) {
      const auto *number = dyn_cast<ConstantInt>(meeting->extra);
      require(meeting->operation == WarpOperation::BarrierWait && number && number->getZExtValue() < barrierCount &&
                  (!barrier || barrier == number),
              "it uses several barriers, or one for a part of the block");
      barrier = number;
    }
  }
}

void checkLoops(const Function &function, const LoopInfo &loops, const DominatorTree &dominators) {
  const auto fates = findFates(function);
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    bool observes = false, trustsLoads = true;
    for (const BasicBlock *block : loop->blocks())
      for (const Instruction &instruction : *block) {
        if (!observesOthers(instruction)) continue;
        observes = true;
        trustsLoads &= isa<AtomicRMWInst>(instruction);
      }
    const auto polls = [](const Instruction &instruction) { return calledService(instruction) == "poll"; };
    if (!observes) {
      if (none_of(loop->blocks(), [&](const BasicBlock *block) { return any_of(*block, polls); })) continue;
      trustsLoads = false;
    }
    SmallVector<Loop::Edge> exits;
    loop->getExitEdges(exits);
    erase_if(exits, [&](const Loop::Edge &exit) { return fates.lookup(exit.second) == Fate::Faults; });
    const auto isAlwaysTried = [&](const Loop::Edge &exit) {
      return dominators.dominates(exit.first, loop->getLoopLatch());
    };
    const auto retries = [&](const Loop::Edge &exit) {
      return isAlwaysTried(exit) && leavesOnceExchanged(cast<BranchInst>(exit.first->back()), *loop);
    };
    const auto counts = [&](const Loop::Edge &exit) {
      return isAlwaysTried(exit) &&
             isOwnAffair(cast<BranchInst>(exit.first->back()).getCondition(), *loop, trustsLoads);
    };
    require(!exits.empty() && (any_of(exits, retries) || all_of(exits, counts)),
            "it has a loop that may wait for another thread");
  }
}

SmallPtrSet<const Instruction *, 4> checkMeetings(const Schedule &schedule, const LoopInfo &loops) {
  SmallPtrSet<const Instruction *, 4> mayDeadlock;
  std::vector<unsigned> next;
  PostDominatorTree postDominators;
  for (const Schedule::Step &step : schedule.steps) {
    if (step.waiting.none()) continue;
    for (const Instruction &instruction : *step.block) {
      const std::optional<Meeting> meeting = Meeting::of(instruction);
      if (!meeting) continue;
      require(!meeting->isBarrier(), "the threads of a warp may come to a barrier by different ways");
      if (next.empty()) {
        next = findNextMeetings(schedule);
        postDominators.recalculate(*step.block->getParent());
      }
      if (const auto *active = dyn_cast<Instruction>(meeting->partners);
          active && asksForActiveLanes(*active) && postDominators.dominates(step.block, active->getParent()) &&
          loops.getLoopFor(step.block) == loops.getLoopFor(active->getParent()))
        continue;
      unsigned others = 0;
      for (const unsigned index : step.waiting.set_bits()) others |= next[index];
      require(others == Exit || others == Barrier, "the lanes of a warp operation may come to it by different ways");
      if (others == Barrier) mayDeadlock.insert(&instruction);
    }
  }
  return mayDeadlock;
}

} // namespace gridkiln::cpu
