#include "targets/cpu/passes/faults.h"

#include "targets/cpu/imports.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

constexpr StringLiteral checkedKind = "gridkiln.checked";

/// The builder stays before the same instruction.
void faultIf(IRBuilderBase &builder, Value *condition, ArrayRef<Value *> arguments) {
  Instruction *next = &*builder.GetInsertPoint();
  if (condition->getType()->isVectorTy()) condition = builder.CreateOrReduce(condition);
  IRBuilder<> failing(SplitBlockAndInsertIfThen(condition, next->getIterator(), /*Unreachable=*/true,
                                                MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  callService(failing, "fault", builder.getVoidTy(), arguments);
  builder.SetInsertPoint(next);
}

void checkDivision(Instruction &division) {
  Value *divisor = division.getOperand(1);
  Type *type = division.getType();
  if (const APInt *known = nullptr;
      match(divisor, PatternMatch::m_APInt(known)) && !known->isZero() && !known->isAllOnes())
    return;
  IRBuilder<> builder(&division);
  faultIf(builder, builder.CreateIsNull(divisor), enumerator(builder, Cause::DivisionByZero));
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
    // Only -1 can overflow. A test of the divisor alone keeps it the same for all threads, where it was.
    Value *negates = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
    division.setOperand(1, builder.CreateSelect(negates, ConstantInt::get(type, 1), divisor));
    if (division.getOpcode() == Instruction::SDiv) {
      const SmallVector<Use *> uses(make_pointer_range(division.uses()));
      builder.SetInsertPoint(division.getNextNode());
      Value *quotient = builder.CreateSelect(negates, builder.CreateNeg(&division), &division);
      for (Use *use : uses) use->set(quotient);
    }
  }
  division.setMetadata(checkedKind, MDNode::get(division.getContext(), {}));
}

bool isTrap(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && is_contained({Intrinsic::trap, Intrinsic::debugtrap, Intrinsic::ubsantrap}, call->getIntrinsicID());
}

/// Checks that `count` more items of `size` bytes fit.
void checkRoom(Instruction &before, Value *count, std::uint64_t size) {
  IRBuilder<> builder(&before);
  Type *wide = builder.getInt64Ty();
  Value *top = builder.CreatePtrToInt(builder.CreateStackSave(), wide);
  Value *room = builder.CreateSub(top, loadThreadMember(builder, wide, offsetof(Thread, stackLimit)));
  Value *overflows = builder.CreateIsNeg(room);
  if (count) {
    Value *fitting = builder.CreateUDiv(room, builder.getInt64(std::max<std::uint64_t>(size, 1)));
    overflows = builder.CreateOr(overflows, builder.CreateICmpUGT(builder.CreateZExtOrTrunc(count, wide), fitting));
  }
  faultIf(builder, overflows, {before.getFunction()->getArg(0), enumerator(builder, Cause::StackOverflow)});
}

} // namespace

void checkTrapsAndDivisions(Module &module) {
  SmallVector<Instruction *> found;
  for (Function &function : module) {
    const size_t before = found.size();
    for (Instruction &instruction : instructions(function))
      if (isTrap(instruction) || (instruction.isIntDivRem() && !instruction.hasMetadata(checkedKind)))
        found.push_back(&instruction);
    if (found.size() != before) hoistStaticSlots(function);
  }
  // A split moves the rest of a block, so going backward keeps the time linear.
  for (Instruction *instruction : reverse(found)) {
    if (instruction->isIntDivRem()) {
      checkDivision(*instruction);
      continue;
    }
    IRBuilder<> builder(instruction);
    callFault(builder, Cause::Trap);
    instruction->eraseFromParent();
  }
}

void checkUnreachables(Module &module) {
  for (Function &function : module)
    for (BasicBlock &block : function) {
      const auto *call = dyn_cast_or_null<CallInst>(block.back().getPrevNode());
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      if (!isa<UnreachableInst>(block.back()) || (callee && !serviceName(*callee).empty() && call->doesNotReturn()))
        continue;
      IRBuilder<> builder(&block.back());
      callFault(builder, Cause::Unreachable);
    }
}

void checkStackDepth(Module &module) {
  for (Function &function : module) {
    SmallVector<AllocaInst *> dynamicSlots;
    Instruction *firstCall = nullptr;
    for (Instruction &instruction : instructions(function)) {
      if (auto *slot = dyn_cast<AllocaInst>(&instruction); slot && !slot->isStaticAlloca())
        dynamicSlots.push_back(slot);
      const auto *call = dyn_cast<CallInst>(&instruction);
      if (call && !firstCall && !(call->getCalledFunction() && call->getCalledFunction()->isDeclaration()))
        firstCall = &instruction;
    }
    if (!firstCall && dynamicSlots.empty()) continue;
    Instruction *start = hoistStaticSlots(function);
    if (firstCall) {
      if (!start->getDebugLoc()) start->setDebugLoc(firstCall->getDebugLoc());
      checkRoom(*start, nullptr, 0);
    }
    for (AllocaInst *slot : reverse(dynamicSlots))
      checkRoom(*slot, slot->getArraySize(), module.getDataLayout().getTypeAllocSize(slot->getAllocatedType()));
  }
}

Instruction *hoistStaticSlots(Function &function) {
  Instruction *start = nullptr;
  for (Instruction &instruction : make_early_inc_range(function.front())) {
    const auto *slot = dyn_cast<AllocaInst>(&instruction);
    if (!slot || !slot->isStaticAlloca())
      start = start ? start : &instruction;
    else if (start)
      instruction.moveBefore(start->getIterator());
  }
  return start;
}

} // namespace gridkiln::cpu
