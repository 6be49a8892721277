#include "targets/ptx/passes/approximate_doubles.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridkiln::ptx {
namespace {

Value *reciprocal(IRBuilder<> &builder, Value *x) {
  // The estimate has 20 good bits; r + r (e + e^2), where e = 1 - x r, triples them.
  Value *const estimate = builder.CreateIntrinsic(Intrinsic::nvvm_rcp_approx_ftz_d, {x});
  Value *const error = builder.CreateFMA(builder.CreateFNeg(x), estimate, ConstantFP::get(x->getType(), 1));
  Value *const refined = builder.CreateFMA(builder.CreateFMA(error, error, error), estimate, estimate);
  // For zero and infinity the step gives NaN, and the estimate is exact.
  return builder.CreateSelect(builder.CreateFCmpUNO(refined, refined), estimate, refined);
}

Value *reciprocalRoot(IRBuilder<> &builder, Value *x) {
  return builder.CreateIntrinsic(Intrinsic::nvvm_rsqrt_approx_d, {x});
}

bool isRoot(Value *value, Value *&operand) {
  return match(value, m_Sqrt(m_Value(operand))) ||
         match(value, m_Intrinsic<Intrinsic::nvvm_sqrt_rn_d>(m_Value(operand)));
}

Value *approximate(Instruction &instruction) {
  IRBuilder<> builder(&instruction);
  Value *x = nullptr;
  if (instruction.getOpcode() == Instruction::FDiv) {
    Value *const dividend = instruction.getOperand(0), *const divisor = instruction.getOperand(1);
    Value *const inverse = isRoot(divisor, x) ? reciprocalRoot(builder, x) : reciprocal(builder, divisor);
    return match(dividend, m_FPOne()) ? inverse : builder.CreateFMul(dividend, inverse);
  }
  if (!isRoot(&instruction, x)) return nullptr;
  Value *const special = builder.createIsFPClass(x, fcZero | fcPosInf);
  return builder.CreateSelect(special, x, builder.CreateFMul(x, reciprocalRoot(builder, x)));
}

} // namespace

PreservedAnalyses ApproximateDoublesPass::run(Function &function, FunctionAnalysisManager &) {
  SmallVector<WeakVH> candidates;
  for (Instruction &instruction : instructions(function))
    if (instruction.getType()->isDoubleTy() && isa<FPMathOperator>(instruction) && instruction.hasApproxFunc())
      candidates.emplace_back(&instruction);
  bool changed = false;
  // From the end, so that a division is seen while its divisor is still a root.
  for (const WeakVH &handle : reverse(candidates)) {
    auto *const instruction = cast_or_null<Instruction>(handle);
    Value *const replacement = instruction ? approximate(*instruction) : nullptr;
    if (!replacement) continue;
    instruction->replaceAllUsesWith(replacement);
    RecursivelyDeleteTriviallyDeadInstructions(instruction);
    changed = true;
  }
  return changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

} // namespace gridkiln::ptx
