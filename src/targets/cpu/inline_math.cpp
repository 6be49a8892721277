#include "targets/cpu/inline_math.h"

#include "compiler/dialects/portable.h"
#include "compiler/link.h"
#include "compiler/passes/lower_math.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

constexpr StringLiteral prefix = "__gridkiln_math_";

Value *lowerIntrinsic(IRBuilderBase &builder, Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  const bool isCalled =
      call ? is_contained({Intrinsic::exp,    Intrinsic::exp2,     Intrinsic::exp10, Intrinsic::log,  Intrinsic::log2,
                           Intrinsic::log10,  Intrinsic::pow,      Intrinsic::sin,   Intrinsic::cos,  Intrinsic::tan,
                           Intrinsic::sincos, Intrinsic::sincospi, Intrinsic::asin,  Intrinsic::acos, Intrinsic::atan,
                           Intrinsic::atan2,  Intrinsic::sinh,     Intrinsic::cosh,  Intrinsic::tanh, Intrinsic::frexp},
                          call->getIntrinsicID())
           : instruction.getOpcode() == Instruction::FRem;
  if (!isCalled) return nullptr;
  const Type *type = instruction.getOperand(0)->getType();
  if (type->isScalableTy() || type->getScalarSizeInBits() > 64) return nullptr;
  return compiler::lowerMath(builder, instruction, /*fastMath=*/false);
}

Value *lowerReciprocalRoot(IRBuilderBase &builder, Instruction &instruction) {
  using namespace PatternMatch;
  Value *x = nullptr;
  if (!instruction.getType()->isFloatTy() || !match(&instruction, m_FDiv(m_FPOne(), m_Sqrt(m_Value(x)))) ||
      !instruction.hasApproxFunc())
    return nullptr;
  return compiler::callPure(builder, "__nv_rsqrtf", x->getType(), x);
}

} // namespace

std::optional<std::string> inlineMathSymbol(StringRef stem, bool isSingle) {
  constexpr StringRef inBoth =
      "exp exp2 exp10 expm1 sinh cosh tanh erf log log2 log10 log1p pow cbrt rcbrt rsqrt hypot "
      "sin cos tan sinpi cospi sincos sincospi asin acos atan atan2 round";
  const StringRef inOne = isSingle ? "erfc normcdf asinh acosh atanh fmod" : "powi";
  if (!is_contained(split(inBoth, ' '), stem) && !is_contained(split(inOne, ' '), stem)) return std::nullopt;
  return (prefix + stem + (isSingle ? "f" : "")).str();
}

bool isInlineMath(StringRef symbol) { return symbol.starts_with(prefix); }

void lowerMathIntrinsics(Module &module) {
  compiler::rewriteInstructions(module, {lowerIntrinsic, lowerReciprocalRoot});
}

void linkInlineMath(compiler::Compilation &compilation) {
  if (any_of(*compilation.module, [](const Function &function) {
        return function.isDeclaration() && !function.use_empty() && isInlineMath(function.getName());
      }))
    compiler::linkDeviceBitcode(compilation, compiler::embeddedBitcode("cpu_math"));
}

} // namespace gridkiln::cpu
