#include "compiler/passes/saturate.h"

#include "compiler/dialects/ptx/operation.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

void saturate(Instruction &conversion) {
  IRBuilder<> builder(&conversion);
  conversion.replaceAllUsesWith(
      ptx::truncateToInteger(builder, conversion.getOperand(0), conversion.getType(), isa<FPToSIInst>(conversion)));
  conversion.eraseFromParent();
}

/// The processor would take the amount modulo the width, and `(1 << lanes) - 1` is a common way to make a mask.
void clampShift(Instruction &shift) {
  Value *amount = shift.getOperand(1);
  const unsigned highest = shift.getType()->getScalarSizeInBits() - 1;
  if (highest >= 64 || computeKnownBits(amount, shift.getDataLayout()).getMaxValue().ule(highest)) return;
  IRBuilder<> builder(&shift);
  Constant *limit = ConstantInt::get(shift.getType(), highest);
  shift.setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umin, amount, limit));
  if (shift.isArithmeticShift()) return;
  shift.setOperand(0, builder.CreateSelect(builder.CreateICmpUGT(amount, limit),
                                           Constant::getNullValue(shift.getType()), shift.getOperand(0)));
}

} // namespace

void saturateShiftsAndConversions(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isa<FPToSIInst, FPToUIInst>(instruction) && instruction.getType()->getScalarSizeInBits() <= 64)
      saturate(instruction);
    else if (instruction.isShift())
      clampShift(instruction);
}

} // namespace gridkiln::compiler
