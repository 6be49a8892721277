#include "targets/spirv/passes/expand_floats.h"

#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/rewrite.h"
#include "targets/spirv/builtins.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::spirv {
namespace {

bool isOrdinary(const Type *type) { return type->isFloatTy() || type->isDoubleTy(); }

Value *bitsOf(IRBuilderBase &builder, Value *x) {
  return builder.CreateBitCast(x, builder.getIntNTy(x->getType()->getScalarSizeInBits()));
}

Value *fuse(IRBuilderBase &builder, Instruction &sum) {
  if (!isOrdinary(sum.getType()) || !sum.hasAllowContract()) return nullptr;
  for (const unsigned side : {0, 1}) {
    auto *const product = dyn_cast<Instruction>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul || !product->hasAllowContract() || !product->hasOneUse())
      continue;
    Value *factor = product->getOperand(0), *addend = sum.getOperand(1 - side);
    if (Value *&subtracted = side == 0 ? addend : factor; sum.getOpcode() == Instruction::FSub)
      subtracted = builder.CreateFNeg(subtracted);
    return callBuiltin(builder, "fma", {factor, product->getOperand(1), addend});
  }
  return nullptr;
}

StringRef builtinName(StringRef stem) {
  return StringSwitch<StringRef>(stem)
      .Cases({"nearbyint", "roundeven"}, "rint")
      .Case("minnum", "fmin")
      .Case("maxnum", "fmax")
      .Case("fmuladd", "fma")
      .Case("powi", "pown")
      .Case("scalbn", "ldexp")
      .Default(stem);
}

Value *mapLibdeviceCall(IRBuilderBase &builder, CallInst &call, StringRef stem) {
  const SmallVector<Value *> arguments(call.args());
  if (arguments.empty() || !isOrdinary(arguments[0]->getType())) return nullptr;
  if (arguments[0]->getType()->isFloatTy() && !stem.consume_back("f")) return nullptr;
  const bool isFast = stem.consume_front("fast_");
  if (isFast && stem == "sincos") return callLibrary(builder, "__nv_sincosf", call.getType(), arguments);
  const std::string native = "native_" + (stem == "pow" ? "powr" : stem.str());
  const Builtin *builtin = isFast ? findBuiltin(native) : nullptr;
  if (!builtin) builtin = findBuiltin(builtinName(stem));
  if (!builtin || call.getType() != (builtin->shape.front() == 'i' ? builder.getInt32Ty() : arguments[0]->getType()))
    return nullptr;
  return callBuiltin(builder, builtin->name, arguments);
}

Value *toFloat(IRBuilderBase &builder, Value *x) {
  Value *const bits = builder.CreateZExt(bitsOf(builder, x), builder.getInt32Ty());
  return x->getType()->isHalfTy() ? callLibrary(builder, "__gridkiln_half_to_float", builder.getFloatTy(), {bits})
                                  : builder.CreateBitCast(builder.CreateShl(bits, 16), builder.getFloatTy());
}

Value *narrow(IRBuilderBase &builder, Value *x, Type *type) {
  if (x->getType()->isDoubleTy()) x = callLibrary(builder, "__gridkiln_double_to_odd", builder.getFloatTy(), {x});
  Value *const bits = callLibrary(builder, type->isHalfTy() ? "__gridkiln_float_to_half" : "__gridkiln_float_to_bfloat",
                                  builder.getInt32Ty(), {x});
  return builder.CreateBitCast(builder.CreateTrunc(bits, builder.getInt16Ty()), type);
}

/// A float has over twice the precision of either type, so a sum, product, quotient or root can be rounded twice.
Value *recomputeInFloat(IRBuilderBase &builder, Instruction &instruction) {
  auto *const call = dyn_cast<IntrinsicInst>(&instruction);
  Type *const single = builder.getFloatTy();
  SmallVector<Value *> operands(call ? call->args() : instruction.operands());
  for (Value *&operand : operands)
    if (operand->getType()->is16bitFPTy()) operand = builder.CreateFPExt(operand, single);
  Type *const type = instruction.getType();
  Type *const wide = type->is16bitFPTy() ? single : type;
  Value *result = nullptr;
  if (!call) {
    Instruction *const copy = instruction.clone();
    copy->mutateType(wide);
    for (auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
    result = builder.Insert(copy);
  } else if (call->getIntrinsicID() == Intrinsic::fma || call->getIntrinsicID() == Intrinsic::fmuladd) {
    result = callLibrary(builder, "__gridkiln_fma_to_odd", single, operands);
  } else {
    result = builder.CreateIntrinsic(wide, call->getIntrinsicID(), operands);
  }
  return wide == type ? result : builder.CreateFPTrunc(result, type);
}

/// Negative zero counts as less than positive zero.
Value *extreme(IRBuilderBase &builder, Value *x, Value *y, bool maximum, bool prefersNan) {
  Value *const isLess = builder.CreateSelect(builder.CreateFCmpOEQ(x, y), builder.CreateIsNeg(bitsOf(builder, x)),
                                             builder.CreateFCmpOLT(x, y));
  Value *result = builder.CreateSelect(isLess, maximum ? y : x, maximum ? x : y);
  result = builder.CreateSelect(builder.CreateFCmpUNO(x, x), prefersNan ? x : y, result);
  return builder.CreateSelect(builder.CreateFCmpUNO(y, y), prefersNan ? y : x, result);
}

/// Without its sign, each class is a range of encodings.
Value *testClass(IRBuilderBase &builder, Value *x, FPClassTest test) {
  const fltSemantics &format = x->getType()->getFltSemantics();
  const APInt infinity = APFloat::getInf(format).bitcastToAPInt(), quiet = APFloat::getQNaN(format).bitcastToAPInt();
  const APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
  const APInt zero = APInt::getZero(normal.getBitWidth()), sign = APInt::getSignMask(normal.getBitWidth());
  const std::tuple<FPClassTest, APInt, APInt> classes[] = {
      {fcZero, zero, zero + 1},        {fcSubnormal, zero + 1, normal}, {fcNormal, normal, infinity},
      {fcInf, infinity, infinity + 1}, {fcSNan, infinity + 1, quiet},   {fcQNan, quiet, sign}};
  Value *const bits = bitsOf(builder, x), *const size = builder.CreateAnd(bits, ~sign);
  Value *result = builder.getFalse();
  for (const auto &[both, begin, end] : classes) {
    const FPClassTest asked = test & both;
    if (asked == fcNone) continue;
    const APInt start = asked != both && (asked & fcNegative) != fcNone ? begin | sign : begin;
    Value *const offset = builder.CreateSub(asked == both ? size : bits, builder.getInt(start));
    result = builder.CreateOr(builder.CreateICmpULT(offset, builder.getInt(end - begin)), result);
  }
  return result;
}

Value *convertSaturating(IRBuilderBase &builder, Value *x, Type *type, bool isSigned) {
  const unsigned width = type->getIntegerBitWidth();
  const APInt least = isSigned ? APInt::getSignedMinValue(width) : APInt::getZero(width);
  const double limit = std::ldexp(1.0, int(width - isSigned));
  Value *result = isSigned ? builder.CreateFPToSI(x, type) : builder.CreateFPToUI(x, type);
  result = builder.CreateSelect(builder.CreateFCmpOGE(x, ConstantFP::get(x->getType(), limit)), builder.getInt(~least),
                                result);
  result = builder.CreateSelect(builder.CreateFCmpOLE(x, ConstantFP::get(x->getType(), isSigned ? -limit : 0)),
                                builder.getInt(least), result);
  return builder.CreateSelect(builder.CreateFCmpUNO(x, x), Constant::getNullValue(type), result);
}

Value *splitExponent(IRBuilderBase &builder, Value *x, Type *type) {
  Value *const slot = createStackSlot(builder, builder.getInt32Ty());
  Value *const fraction =
      callLibrary(builder, x->getType()->isFloatTy() ? "__nv_frexpf" : "__nv_frexp", x->getType(), {x, slot});
  Value *const exponent = builder.CreateLoad(builder.getInt32Ty(), slot);
  return buildAggregate(builder, type, {fraction, builder.CreateSExtOrTrunc(exponent, type->getContainedType(1))});
}

} // namespace

Value *mapMath(IRBuilderBase &builder, Instruction &instruction) {
  if (instruction.getOpcode() == Instruction::FAdd || instruction.getOpcode() == Instruction::FSub)
    return fuse(builder, instruction);
  if (StringRef name = undefinedCalleeName(instruction); name.consume_front("__nv_"))
    return mapLibdeviceCall(builder, cast<CallInst>(instruction), name);
  auto *const call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call || !call->getIntrinsicID() || !isOrdinary(call->getType())) return nullptr;
  const StringRef stem = Intrinsic::getBaseName(call->getIntrinsicID()).drop_front(strlen("llvm."));
  return callBuiltin(builder, builtinName(stem), SmallVector<Value *>(call->args()));
}

Value *widenNarrowFloat(IRBuilderBase &builder, Instruction &instruction) {
  const auto *const call = dyn_cast<IntrinsicInst>(&instruction);
  if (call ? !isTriviallyVectorizable(call->getIntrinsicID()) || call->getIntrinsicID() == Intrinsic::is_fpclass ||
                 call->getType()->isStructTy()
           : !isa<UnaryOperator, BinaryOperator, FCmpInst, CastInst>(instruction) || isa<BitCastInst>(instruction))
    return nullptr;
  Value *const x = instruction.getOperand(0);
  Type *const type = instruction.getType();
  if (!type->is16bitFPTy() && !x->getType()->is16bitFPTy()) return nullptr;
  if (isa<FPExtInst>(instruction)) return builder.CreateFPExt(toFloat(builder, x), type);
  if (isa<FPTruncInst>(instruction)) return isOrdinary(x->getType()) ? narrow(builder, x, type) : nullptr;

  // These keep the payload of a NaN.
  constexpr uint64_t sign = 0x8000;
  if (isa<UnaryOperator>(instruction)) return builder.CreateBitCast(builder.CreateXor(bitsOf(builder, x), sign), type);
  if (const Intrinsic::ID id = call ? call->getIntrinsicID() : 0; id == Intrinsic::fabs || id == Intrinsic::copysign) {
    Value *bits = builder.CreateAnd(bitsOf(builder, x), sign - 1);
    if (id == Intrinsic::copysign)
      bits = builder.CreateOr(bits, builder.CreateAnd(bitsOf(builder, call->getArgOperand(1)), sign));
    return builder.CreateBitCast(bits, type);
  }
  return recomputeInFloat(builder, instruction);
}

Value *expandFloatOperation(IRBuilderBase &builder, Instruction &instruction) {
  auto *const call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call || call->arg_empty()) return nullptr;
  Value *const x = call->getArgOperand(0);
  const Intrinsic::ID id = call->getIntrinsicID();
  if (id == Intrinsic::is_fpclass && x->getType()->isIEEELikeFPTy())
    return testClass(builder, x, FPClassTest(cast<ConstantInt>(call->getArgOperand(1))->getZExtValue()));
  if (!isOrdinary(x->getType())) return nullptr;
  switch (id) {
  case Intrinsic::minimum:
  case Intrinsic::minimumnum:
    return extreme(builder, x, call->getArgOperand(1), false, id == Intrinsic::minimum);
  case Intrinsic::maximum:
  case Intrinsic::maximumnum:
    return extreme(builder, x, call->getArgOperand(1), true, id == Intrinsic::maximum);
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return convertSaturating(builder, x, call->getType(), id == Intrinsic::fptosi_sat);
  case Intrinsic::canonicalize:
    return builder.CreateFMul(x, ConstantFP::get(x->getType(), 1.0));
  case Intrinsic::frexp:
    return splitExponent(builder, x, call->getType());
  default:
    return nullptr;
  }
}

} // namespace gridkiln::spirv
