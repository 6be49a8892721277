#include "compiler/passes/expand_integer_intrinsics.h"

#include "compiler/passes/rewrite.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

Value *expandFunnelShift(IRBuilderBase &builder, IntrinsicInst &call) {
  Type *type = call.getType();
  const unsigned width = type->getScalarSizeInBits();
  if (width == 1) return call.getArgOperand(call.getIntrinsicID() == Intrinsic::fshl ? 0 : 1);
  if (isPowerOf2_32(width)) return nullptr;
  Value *high = call.getArgOperand(0);
  Value *low = call.getArgOperand(1);
  Value *count = builder.CreateURem(call.getArgOperand(2), ConstantInt::get(type, width));
  // The other half moves in two steps, as a shift by the whole width would be poison.
  Value *rest = builder.CreateSub(ConstantInt::get(type, width - 1), count);
  if (call.getIntrinsicID() == Intrinsic::fshl)
    return builder.CreateOr(builder.CreateShl(high, count), builder.CreateLShr(builder.CreateLShr(low, 1), rest));
  return builder.CreateOr(builder.CreateShl(builder.CreateShl(high, 1), rest), builder.CreateLShr(low, count));
}

/// Computes in a type where nothing overflows, and rounds toward negative infinity as LLVM's own expansion does.
Value *expandFixedPoint(IRBuilderBase &builder, IntrinsicInst &call) {
  const StringRef name = Intrinsic::getBaseName(call.getIntrinsicID());
  const bool isSigned = name.starts_with("llvm.s");
  const unsigned width = call.getType()->getScalarSizeInBits();
  const unsigned wideWidth = PowerOf2Ceil(std::max(32U, 2 * width));
  Type *wide = call.getType()->getWithNewBitWidth(wideWidth);
  Value *left = builder.CreateIntCast(call.getArgOperand(0), wide, isSigned);
  Value *right = builder.CreateIntCast(call.getArgOperand(1), wide, isSigned);
  const uint64_t scale = cast<ConstantInt>(call.getArgOperand(2))->getZExtValue();

  Value *result = nullptr;
  if (name.contains("mul")) {
    Value *product = builder.CreateMul(left, right);
    result = isSigned ? builder.CreateAShr(product, scale) : builder.CreateLShr(product, scale);
  } else if (left = builder.CreateShl(left, scale); isSigned) {
    Value *quotient = builder.CreateSDiv(left, right);
    Value *roundedUp = builder.CreateAnd(builder.CreateICmpNE(builder.CreateMul(quotient, right), left),
                                         builder.CreateIsNeg(builder.CreateXor(left, right)));
    result = builder.CreateSub(quotient, builder.CreateZExt(roundedUp, wide));
  } else {
    result = builder.CreateUDiv(left, right);
  }

  const auto limit = [&](Intrinsic::ID id, const APInt &bound) {
    result = builder.CreateBinaryIntrinsic(id, result, ConstantInt::get(wide, bound));
  };
  if (name.ends_with(".sat") && isSigned) {
    limit(Intrinsic::smin, APInt::getSignedMaxValue(width).sext(wideWidth));
    limit(Intrinsic::smax, APInt::getSignedMinValue(width).sext(wideWidth));
  } else if (name.ends_with(".sat")) {
    limit(Intrinsic::umin, APInt::getMaxValue(width).zext(wideWidth));
  }
  return builder.CreateTrunc(result, call.getType());
}

} // namespace

Value *expandIntegerIntrinsic(IRBuilderBase &builder, Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call) return nullptr;
  switch (call->getIntrinsicID()) {
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return expandFunnelShift(builder, *call);
  case Intrinsic::smul_fix:
  case Intrinsic::umul_fix:
  case Intrinsic::smul_fix_sat:
  case Intrinsic::umul_fix_sat:
  case Intrinsic::sdiv_fix:
  case Intrinsic::udiv_fix:
  case Intrinsic::sdiv_fix_sat:
  case Intrinsic::udiv_fix_sat:
    return expandFixedPoint(builder, *call);
  case Intrinsic::clmul:
    return scalarize(builder, *call);
  default:
    return nullptr;
  }
}

} // namespace gridkiln::compiler
