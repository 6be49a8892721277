#include "compiler/passes/expand_conversions.h"

#include "compiler/passes/rewrite.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// Keeps the integer's leading bits, ORs the rest into the last of them so that rounding still sees it, converts
/// those, and scales the result.
Value *integerToFloat(IRBuilderBase &builder, Value *integer, bool isSigned, Type *type) {
  const bool throughFloat = type->is16bitFPTy();
  const unsigned kept = type->isFP128Ty() ? 128 : throughFloat ? 24 : 64;
  const unsigned width = PowerOf2Ceil(std::max(integer->getType()->getIntegerBitWidth(), kept));
  Value *value = builder.CreateIntCast(builder.CreateFreeze(integer), builder.getIntNTy(width), isSigned);
  Value *leading = isSigned ? builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse()) : value;
  Value *exponent = builder.getInt32(0);
  if (width > kept) {
    Value *zeros = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, leading, builder.getFalse());
    exponent = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, builder.getInt32(width - kept),
                                             builder.CreateTrunc(zeros, builder.getInt32Ty()));
    Value *shift = builder.CreateZExt(exponent, value->getType());
    Value *shifted = builder.CreateLShr(leading, shift);
    Value *inexact = builder.CreateICmpNE(builder.CreateShl(shifted, shift), leading);
    leading = builder.CreateOr(builder.CreateTrunc(shifted, builder.getIntNTy(kept)),
                               builder.CreateZExt(inexact, builder.getIntNTy(kept)));
  }

  Value *result = nullptr;
  if (type->isFP128Ty()) {
    Value *bits = callLibrary(builder, "gridkiln_quad_from_integer", builder.getInt128Ty(), {leading, exponent});
    result = builder.CreateBitCast(bits, type);
  } else {
    Type *working = throughFloat ? builder.getFloatTy() : type;
    const fltSemantics &format = working->getFltSemantics();
    const int bias = APFloat::semanticsMaxExponent(format);
    // Too large an exponent makes the factor infinity.
    Value *field = builder.CreateAdd(
        builder.CreateBinaryIntrinsic(Intrinsic::umin, exponent, builder.getInt32(bias + 1)), builder.getInt32(bias));
    Value *factor = builder.CreateShl(builder.CreateZExt(field, builder.getIntNTy(working->getScalarSizeInBits())),
                                      APFloat::semanticsPrecision(format) - 1);
    result = builder.CreateFMul(builder.CreateUIToFP(leading, working), builder.CreateBitCast(factor, working));
    result = builder.CreateFPTrunc(result, type);
  }
  return isSigned ? builder.CreateSelect(builder.CreateIsNeg(value), builder.CreateFNeg(result), result) : result;
}

/// Shifts the significand into place.
Value *floatToInteger(IRBuilderBase &builder, Value *x, bool isSigned, bool saturates, IntegerType *type) {
  const fltSemantics &format = x->getType()->getFltSemantics();
  const unsigned size = x->getType()->getScalarSizeInBits();
  const unsigned fractionBits = APFloat::semanticsPrecision(format) - 1;
  const unsigned width = type->getBitWidth();
  Type *working = builder.getIntNTy(std::max(width, size));

  Value *bits = builder.CreateBitCast(builder.CreateFreeze(x), builder.getIntNTy(size));
  Value *negative = builder.CreateIsNeg(bits);
  Value *magnitude = builder.CreateAnd(bits, APInt::getSignedMaxValue(size));
  Value *field = builder.CreateZExtOrTrunc(builder.CreateLShr(magnitude, fractionBits), builder.getInt32Ty());
  Value *exponent = builder.CreateSub(field, builder.getInt32(APFloat::semanticsMaxExponent(format)));
  Value *fraction = builder.CreateAnd(bits, APInt::getLowBitsSet(size, fractionBits));
  Value *significand = builder.CreateZExt(builder.CreateOr(fraction, APInt::getOneBitSet(size, fractionBits)), working);
  Value *up = builder.CreateSub(exponent, builder.getInt32(fractionBits));
  Value *whole = builder.CreateSelect(
      builder.CreateIsNeg(up), builder.CreateLShr(significand, builder.CreateZExt(builder.CreateNeg(up), working)),
      builder.CreateShl(significand, builder.CreateZExt(up, working)));
  Value *result = builder.CreateTrunc(whole, type);
  if (isSigned) result = builder.CreateSelect(negative, builder.CreateNeg(result), result);

  Value *isZero = builder.CreateIsNeg(exponent);
  if (saturates) {
    Value *infinity = builder.getInt(APFloat::getInf(format).bitcastToAPInt());
    Value *overflows = builder.CreateOr(builder.CreateICmpSGE(exponent, builder.getInt32(width - isSigned)),
                                        builder.CreateICmpEQ(magnitude, infinity));
    Value *bound = isSigned ? builder.CreateSelect(negative, builder.getInt(APInt::getSignedMinValue(width)),
                                                   builder.getInt(APInt::getSignedMaxValue(width)))
                            : Constant::getAllOnesValue(type);
    result = builder.CreateSelect(overflows, bound, result);
    isZero = builder.CreateOr(isZero, builder.CreateICmpUGT(magnitude, infinity));
    if (!isSigned) isZero = builder.CreateOr(isZero, negative);
  }
  return builder.CreateSelect(isZero, Constant::getNullValue(type), result);
}

} // namespace

Value *expandConversion(IRBuilderBase &builder, Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  const bool saturates = id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat;
  const bool toFloat = isa<SIToFPInst, UIToFPInst>(instruction);
  if (!saturates && !toFloat && !isa<FPToSIInst, FPToUIInst>(instruction)) return nullptr;

  Value *operand = instruction.getOperand(0);
  Type *type = instruction.getType();
  Type *floating = (toFloat ? type : operand->getType())->getScalarType();
  const unsigned width = (toFloat ? operand->getType() : type)->getScalarSizeInBits();
  const bool isSigned = isa<SIToFPInst, FPToSIInst>(instruction) || id == Intrinsic::fptosi_sat;
  if (!floating->isIEEELikeFPTy()) return nullptr;
  // Code generation rounds twice on the way to bfloat, and gets the sign or the value of an i1 wrong.
  const bool special = toFloat ? floating->isBFloatTy() && (width > 24 || width == 1) : width == 1;
  if (width <= 64 && !floating->isFP128Ty() && !special) return nullptr;
  if (type->isVectorTy()) return scalarize(builder, instruction);
  if (toFloat) return integerToFloat(builder, operand, isSigned, type);
  if (floating->is16bitFPTy()) operand = builder.CreateFPExt(operand, builder.getFloatTy());
  return floatToInteger(builder, operand, isSigned, saturates, cast<IntegerType>(type));
}

} // namespace gridkiln::compiler
