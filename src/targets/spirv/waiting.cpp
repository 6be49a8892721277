#include "targets/spirv/waiting.h"

#include "compiler/address_spaces.h"
#include "compiler/passes/add_parameter.h"
#include "compiler/passes/inline_calls.h"
#include "compiler/passes/lower_library_calls.h"
#include "targets/spirv/passes/lower_meetings.h"
#include "targets/spirv/passes/stock_passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::spirv {
namespace {

bool watchesMemory(const Instruction &instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
}

bool meets(const Instruction &instruction) { return isMeeting(undefinedCalleeName(instruction)); }

/// Whether doing this a second time could change anything that the first did not.
bool makesProgress(const Instruction &instruction, const Loop &loop) {
  if (isa<LoadInst, FenceInst>(instruction) || meets(instruction) || !instruction.mayWriteToMemory()) return false;
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction)) return !call->isAssumeLikeIntrinsic();
  if (isa<CallBase, StoreInst>(instruction) || !loop.hasLoopInvariantOperands(&instruction)) return true;
  const auto *const update = dyn_cast<AtomicRMWInst>(&instruction);
  if (!update || is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::Or}, update->getOperation())) return false;
  const auto *const amount = dyn_cast<ConstantInt>(update->getValOperand());
  return update->getOperation() != AtomicRMWInst::Add || !amount || !amount->isZero();
}

/// What the values are computed from within the loop.
SmallSetVector<const Instruction *, 8> sources(const Loop &loop, SmallVector<const Value *> pending) {
  SmallSetVector<const Instruction *, 8> found;
  while (!pending.empty())
    if (const auto *one = dyn_cast<Instruction>(pending.pop_back_val()); one && loop.contains(one) && found.insert(one))
      append_range(pending, one->operand_values());
  return found;
}

/// The read that the loop waits on, or null.
const Instruction *awaitedRead(const Loop &loop) {
  SmallVector<const Value *> conditions;
  for (const BasicBlock *block : loop.blocks()) {
    if (any_of(*block, [&](const Instruction &instruction) { return makesProgress(instruction, loop); }))
      return nullptr;
    // A way out that only fails is no end to the wait.
    const auto leaves = [&](const BasicBlock *next) {
      const auto *const last = dyn_cast_or_null<CallInst>(next->back().getPrevNode());
      return !loop.contains(next) && (!isa<UnreachableInst>(next->back()) || !last || next->size() != 2);
    };
    if (any_of(successors(block), leaves)) conditions.push_back(block->getTerminator());
  }
  const Instruction *read = nullptr;
  for (const Instruction *source : sources(loop, conditions)) {
    if (isa<PHINode>(source) && sources(loop, SmallVector<const Value *>(source->operand_values())).contains(source))
      return nullptr;
    if (watchesMemory(*source)) read = source;
  }
  // The rest of the block runs at each meeting, and only it can write shared memory.
  if (read && getUnderlyingObject(read->getOperand(0))->getType()->getPointerAddressSpace() == space::shared &&
      any_of(loop.blocks(), [](const BasicBlock *block) { return any_of(*block, meets); }))
    return nullptr;
  return read;
}

/// The functions that watch memory, themselves or through a call.
SmallSetVector<Function *, 8> watchersIn(Module &module) {
  SmallSetVector<Function *, 8> watchers;
  for (Function &function : module)
    if (any_of(instructions(function), watchesMemory)) watchers.insert(&function);
  for (size_t next = 0; next < watchers.size(); ++next)
    for (CallInst *call : callsOf(*watchers[next])) watchers.insert(call->getFunction());
  return watchers;
}

bool hasLoops(const Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

/// Inlines the small watchers that a loop calls, such as a `tryLock`. Returns whether there were any.
bool inlineWatchers(Function &function, const SmallSetVector<Function *, 8> &watchers) {
  constexpr unsigned largestCallee = 200, mostCalls = 256;
  SmallVector<CallBase *> calls;
  const LoopInfo loops((DominatorTree(function)));
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction); call && loops.getLoopFor(call->getParent()))
      calls.push_back(call);
  unsigned count = 0;
  while (!calls.empty() && count < mostCalls) {
    CallBase *const call = calls.pop_back_val();
    Function *const callee = call->getCalledFunction();
    if (!watchers.contains(callee) || callee->getInstructionCount() > largestCallee || hasLoops(*callee)) continue;
    InlineFunctionInfo inlined;
    count += InlineFunction(*call, inlined, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false).isSuccess();
    calls.append(inlined.InlinedCallSites);
  }
  return count != 0;
}

} // namespace

void refuseWaitingLoops(Compilation &compilation) {
  const SmallSetVector<Function *, 8> watchers = watchersIn(*compilation.module);
  for (Function &function : *compilation.module) {
    // A failing thread waits only for one that is already writing the report.
    if (function.hasFnAttribute(libraryAttribute) || !watchers.contains(&function) || !hasLoops(function)) continue;
    // A call, or a store to a variable on the stack, would pass for progress.
    if (inlineWatchers(function, watchers) || compilation.options.optimizationLevel == 0) promoteSlots(function);
    const LoopInfo loops((DominatorTree(function)));
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (const Instruction *read = awaitedRead(*loop))
        compilation.diagnostics.error(*read,
                                      "this loop waits for another thread, but OpenCL promises no forward progress",
                                      "use a barrier within a block, and a second launch across blocks");
  }
}

} // namespace gridkiln::spirv
