#include "compiler/passes/math_flags.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridkiln::compiler {

void applyMathFlags(Module &module, const Options &options) {
  if (!options.flushDenormals && !options.approximateSqrt && !options.fuseMultiplyAdd) return;
  for (Function &function : module) {
    if (function.isDeclaration()) continue;
    if (options.flushDenormals) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    for (Instruction &instruction : instructions(function)) {
      if (!isa<FPMathOperator>(instruction)) continue;
      if (options.fuseMultiplyAdd) instruction.setHasAllowContract(true);
      if (options.fastMath) {
        instruction.setHasApproxFunc(true);
        instruction.setHasAllowReciprocal(true);
      }
      if (const auto *call = dyn_cast<IntrinsicInst>(&instruction); options.approximateSqrt && call &&
                                                                    call->getIntrinsicID() == Intrinsic::sqrt &&
                                                                    call->getType()->getScalarType()->isFloatTy())
        instruction.setHasApproxFunc(true);
    }
  }
}

} // namespace gridkiln::compiler
