#include "targets/cpu/vector/prepare.h"

#include "targets/cpu/passes/faults.h"
#include "targets/cpu/passes/pass_thread.h"
#include "targets/cpu/passes/special_registers.h"
#include "targets/cpu/vector/hazards.h"
#include "targets/cpu/vector/meetings.h"
#include "targets/cpu/vector/stack_slots.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridkiln::cpu {
namespace {

/// Beyond these, generating vector code would take too long.
constexpr unsigned mostInstructions = 30000, mostBlocks = 3000;

void checkSize(const Function &function) {
  if (function.getInstructionCount() > mostInstructions || function.size() > mostBlocks)
    throw NotVectorizable{"it is too large"};
}

template <typename Test> SmallVector<Instruction *> find(Function &function, Test test) {
  return SmallVector<Instruction *>(make_pointer_range(make_filter_range(instructions(function), test)));
}

/// A call that stays runs for one lane after another.
void inlineCallees(Function &function) {
  struct Site {
    CallBase *call;
    SmallVector<const Function *, 4> callers;
  };
  std::vector<Site> sites;
  for (Instruction *call : find(function, IsaPred<CallInst>)) sites.push_back({cast<CallInst>(call), {}});
  unsigned size = function.getInstructionCount();
  for (std::size_t i = 0; i < sites.size(); ++i) {
    auto [call, callers] = sites[i];
    const Function *callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || is_contained(callers, callee) || call->doesNotReturn()) continue;
    const auto recurs = [&](const User *user) {
      return isa<CallInst>(user) && cast<CallInst>(user)->getFunction() == callee;
    };
    if (any_of(callee->users(), recurs)) continue;
    size += callee->getInstructionCount();
    if (size > mostInstructions / 4) return;
    InlineFunctionInfo info;
    InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
    callers.push_back(callee);
    for (CallBase *inner : info.InlinedCallSites) sites.push_back({inner, callers});
  }
}

void returnInsteadOfExiting(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (calledService(instruction) == "exit") cast<CallInst>(instruction).setDoesNotReturn();
  removeUnreachableBlocks(function);
  for (Instruction *exit : find(function, [](Instruction &i) { return calledService(i) == "exit"; })) {
    BasicBlock *block = exit->getParent();
    block->erase(exit->getIterator(), block->end());
    ReturnInst::Create(function.getContext(), block);
  }
}

bool isHint(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->use_empty() && (call->isAssumeLikeIntrinsic() || call->getIntrinsicID() == Intrinsic::prefetch);
}

void giveEachThreadItsCarry(Function &function) {
  AllocaInst *carry = nullptr;
  for (Instruction *address : find(function, IsaPred<GetElementPtrInst>)) {
    if (offsetInThread(address, function) != offsetof(Thread, carry)) continue;
    IRBuilder<> builder(&function.front().front());
    if (!carry) carry = builder.CreateAlloca(builder.getInt8Ty());
    address->replaceAllUsesWith(carry);
  }
}

/// A short loop waits for its own results more than it computes, and a second register of lanes fills the gaps.
bool gainsFromTwoRegisters(const ThreadFunction &thread, unsigned lanes) {
  constexpr unsigned smallKernel = 150;
  if (!thread.block || (*thread.block)[0] % lanes != 0 || thread.hasBarriers ||
      thread.function->getInstructionCount() > smallKernel)
    return false;
  return !LoopInfo(DominatorTree(*thread.function)).empty();
}

/// As many lanes as a register has words, unless that would run out of registers or leave the processor idle.
unsigned chooseWidth(const ThreadFunction &thread) {
  constexpr unsigned manyDoubles = 200;
  const unsigned words = thread.processorLevel >= 4 ? 16 : 8, size = thread.function->getInstructionCount();
  if (gainsFromTwoRegisters(thread, 2 * words)) return 2 * words;
  const unsigned doubles =
      count_if(instructions(*thread.function), [](const Instruction &i) { return i.getType()->isDoubleTy(); });
  return doubles >= manyDoubles && 3 * doubles >= size ? words / 2 : words;
}

void chooseGangs(ThreadFunction &thread) {
  for (const Instruction &instruction : instructions(*thread.function)) {
    const std::optional<Meeting> meeting = Meeting::of(instruction);
    thread.hasBarriers |= meeting && meeting->isBarrier();
    thread.isWarp |= meeting ? !meeting->isBarrier() : asksForActiveLanes(instruction);
  }
  thread.width = thread.isWarp ? warpSize : chooseWidth(thread);
  if (!thread.block) return;
  const auto [x, y, z] = *thread.block;
  thread.spansRows = y * z > 1 && x % thread.width != 0 && (thread.isWarp || x < thread.width);
}

void addGangParameters(ThreadFunction &thread) {
  IRBuilder<> types(thread.function->getContext());
  SmallVector<Type *> parameters(ThreadFunction::Frame + 1, types.getInt32Ty());
  parameters.front() = parameters.back() = types.getPtrTy();
  Argument *old = thread.function->getArg(0);
  thread.function = retype(*thread.function, FunctionType::get(types.getVoidTy(), parameters, false),
                           [&](Function &replacement) { old->replaceAllUsesWith(replacement.getArg(0)); });
  constexpr unsigned mostThreads = warpSize * warpSize;
  const auto limit = [&](ThreadFunction::Parameter parameter, unsigned end) {
    thread[parameter]->addAttr(
        Attribute::get(types.getContext(), Attribute::Range, ConstantRange(APInt(32, 0), APInt(32, end))));
  };
  limit(ThreadFunction::Lane, thread.width);
  limit(ThreadFunction::Column, mostThreads / thread.width);
  for (const auto parameter : {ThreadFunction::Y, ThreadFunction::Z, ThreadFunction::Number})
    limit(parameter, mostThreads);
}

void replaceIndices(ThreadFunction &thread) {
  Function &function = *thread.function;
  IRBuilder<> builder(hoistStaticSlots(function));
  const auto withLane = [&](ThreadFunction::Parameter gang) {
    return builder.CreateOr(builder.CreateShl(thread[gang], Log2_32(thread.width), "", true, true),
                            thread[ThreadFunction::Lane], "", /*IsDisjoint=*/true);
  };
  Value *rank = withLane(ThreadFunction::Number);
  std::array<Value *, 3> index = {withLane(ThreadFunction::Column), thread[ThreadFunction::Y],
                                  thread[ThreadFunction::Z]};
  if (thread.spansRows) {
    Value *rest = rank;
    for (const auto [component, extent] : zip(index, *thread.block)) {
      component = isPowerOf2_32(extent) ? builder.CreateAnd(rest, extent - 1)
                                        : builder.CreateURem(rest, builder.getInt32(extent));
      rest = isPowerOf2_32(extent) ? builder.CreateLShr(rest, Log2_32(extent))
                                   : builder.CreateUDiv(rest, builder.getInt32(extent));
    }
  }
  for (Instruction &instruction : instructions(function)) {
    if (isThreadRank(instruction) && (thread.isWarp || thread.spansRows)) instruction.replaceAllUsesWith(rank);
    for (unsigned axis = 0; axis < 3 && isa<LoadInst>(instruction); ++axis) {
      if (isThreadMember(&instruction, offsetof(Thread, threadIndex) + axis * sizeof(std::uint32_t)))
        instruction.replaceAllUsesWith(index[axis]);
      if (thread.block && isThreadMember(&instruction, offsetof(Thread, blockShape) + axis * sizeof(std::uint32_t)))
        instruction.replaceAllUsesWith(builder.getInt32((*thread.block)[axis]));
    }
  }
}

/// The extension of a sum that cannot wrap, as a sum of extensions.
Value *extendParts(IRBuilderBase &builder, Value *value, Type *type, unsigned depth = 0) {
  constexpr unsigned deepest = 3;
  Value *a = nullptr, *b = nullptr;
  if (depth == deepest || !match(value, m_NSWAdd(m_Value(a), m_Value(b)))) return builder.CreateSExt(value, type);
  a = extendParts(builder, a, type, depth + 1);
  return builder.CreateNSWAdd(a, extendParts(builder, b, type, depth + 1));
}

/// A wide counter keeps an exact stride only if it starts with one, which a part may have where the sum has none.
void splitStartsOfCounters(Function &function) {
  for (Instruction *start : find(function, IsaPred<SExtInst>)) {
    if (none_of(start->users(), IsaPred<PHINode>)) continue;
    IRBuilder<> builder(start);
    start->replaceAllUsesWith(extendParts(builder, start->getOperand(0), start->getType()));
    start->eraseFromParent();
  }
}

bool handlesVectors(const Instruction &instruction) {
  return instruction.getType()->isVectorTy() ||
         (isa<StoreInst>(instruction) && instruction.getOperand(0)->getType()->isVectorTy());
}

} // namespace

std::optional<std::int64_t> offsetInThread(const Value *pointer, const Function &function) {
  std::int64_t offset = 0;
  if (!pointer->getType()->isPointerTy()) return std::nullopt;
  const Value *base = GetPointerBaseWithConstantOffset(pointer, offset, function.getDataLayout());
  return base == function.getArg(ThreadFunction::Thread) ? std::optional(offset) : std::nullopt;
}

bool isThreadMember(const Value *value, std::size_t offset) {
  const auto *load = dyn_cast<LoadInst>(value);
  return load && offsetInThread(load->getPointerOperand(), *load->getFunction()) == offset;
}

void prepare(ThreadFunction &thread, Passes &passes) {
  checkSize(*thread.function);
  hoistStaticSlots(*thread.function);
  inlineCallees(*thread.function);
  returnInsteadOfExiting(*thread.function);
  checkInstructions(*thread.function);
  chooseGangs(thread);
  addGangParameters(thread);

  Function &function = *thread.function;
  for (Instruction *hint : find(function, isHint)) hint->eraseFromParent();
  giveEachThreadItsCarry(function);
  replaceIndices(thread);
  if (any_of(function.front(), IsaPred<AllocaInst>)) passes.run(function, SROAPass(SROAOptions::PreserveCFG));
  expandShortCopies(function);
  splitStartsOfCounters(function);
  if (any_of(instructions(function), handlesVectors))
    passes.run(function, ScalarizerPass({.ScalarizeLoadStore = true}));
  passes.run(function, EarlyCSEPass(), LowerSwitchPass());
  // Also folds each branch whose two ways are one.
  removeUnreachableBlocks(function);
  passes.run(function, FixIrreduciblePass(), LoopSimplifyPass());
  checkSize(function);

  const DominatorTree dominators(function);
  checkLoops(function, LoopInfo(dominators), dominators);
  const auto onlyYields = [](const Instruction &instruction) {
    return calledService(instruction) == "poll" || (asksForActiveLanes(instruction) && instruction.use_empty());
  };
  for (Instruction *yield : find(function, onlyYields)) yield->eraseFromParent();
  placeStackSlots(thread);
  passes.run(function, LCSSAPass());
}

} // namespace gridkiln::cpu
