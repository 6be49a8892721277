#include "compiler/dialects/builtin_math.h"

#include "compiler/dialects/portable.h"
#include "compiler/dialects/ptx/operation.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringSwitch.h>

#include <numbers>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

bool haveOneType(ArrayRef<Value *> values) {
  return all_of(values, [&](const Value *value) { return value->getType() == values[0]->getType(); });
}

/// The functions that the portable set lacks, made of those that it has.
class FloatBuiltins {
public:
  FloatBuiltins(IRBuilderBase &builder, ArrayRef<Value *> x) : builder(builder), x(x), type(x[0]->getType()) {}

  Value *build(StringRef name) {
    if (x.back()->getType()->isPointerTy()) return withSecondResult(name);
    if (x.size() == 2 && x[1]->getType()->isIntegerTy())
      return name == "pown" ? wholePower(false) : name == "rootn" ? wholePower(true) : nullptr;
    if (!haveOneType(x)) return nullptr;
    return x.size() == 1 ? unary(name) : x.size() == 2 ? binary(name) : x.size() == 3 ? ternary(name) : nullptr;
  }

private:
  Value *math(StringRef stem, ArrayRef<Value *> arguments) { return callMath(builder, stem, arguments); }
  Value *number(double value) { return ConstantFP::get(type, value); }
  Value *overPi(Value *value) { return builder.CreateFDiv(value, number(std::numbers::pi)); }
  Value *clamp(Value *value, Value *low, Value *high) { return math("fmin", {math("fmax", {value, low}), high}); }

  Value *unary(StringRef name) {
    if (const FPClassTest test = StringSwitch<FPClassTest>(name)
                                     .Case("isnan", fcNan)
                                     .Case("isinf", fcInf)
                                     .Case("isfinite", fcFinite)
                                     .Case("isnormal", fcNormal)
                                     .Default(fcNone))
      return builder.createIsFPClass(x[0], test);
    if (name == "signbit")
      return builder.CreateIsNeg(builder.CreateBitCast(x[0], builder.getIntNTy(type->getScalarSizeInBits())));
    if (is_contained({"acospi", "asinpi", "atanpi"}, name)) return overPi(math(name.drop_back(2), x));
    if (name == "tanpi") {
      Value *const sine = math("sinpi", x);
      return builder.CreateFDiv(sine, math("cospi", x));
    }
    if (name == "ilogb") { // Of a NaN, libdevice's is the least integer and these dialects' the greatest.
      Value *const exponent = math(name, x);
      return builder.CreateSelect(builder.CreateFCmpUNO(x[0], x[0]), builder.getInt32(INT32_MAX), exponent);
    }
    if (name == "recip") return builder.CreateFDiv(number(1), x[0]);
    if (name == "degrees") return builder.CreateFMul(x[0], number(180 / std::numbers::pi));
    if (name == "radians") return builder.CreateFMul(x[0], number(std::numbers::pi / 180));
    if (name == "fract") return fraction();
    if (name != "sign") return nullptr;
    Value *const unit =
        builder.CreateSelect(builder.CreateFCmpOEQ(x[0], number(0)), x[0], math("copysign", {number(1), x[0]}));
    return builder.CreateSelect(builder.CreateFCmpUNO(x[0], x[0]), number(0), unit);
  }

  Value *binary(StringRef name) {
    if (const auto predicate = StringSwitch<CmpInst::Predicate>(name)
                                   .Case("isequal", CmpInst::FCMP_OEQ)
                                   .Case("isnotequal", CmpInst::FCMP_UNE)
                                   .Case("isgreater", CmpInst::FCMP_OGT)
                                   .Case("isgreaterequal", CmpInst::FCMP_OGE)
                                   .Case("isless", CmpInst::FCMP_OLT)
                                   .Case("islessequal", CmpInst::FCMP_OLE)
                                   .Case("islessgreater", CmpInst::FCMP_ONE)
                                   .Case("isordered", CmpInst::FCMP_ORD)
                                   .Case("isunordered", CmpInst::FCMP_UNO)
                                   .Default(CmpInst::FCMP_FALSE))
      return builder.CreateFCmp(predicate, x[0], x[1]);
    if (name == "min" || name == "max") return math(name == "min" ? "fmin" : "fmax", x);
    if (name == "divide") return builder.CreateFDiv(x[0], x[1]);
    if (name == "atan2pi") return overPi(math("atan2", x));
    if (name == "step") return builder.CreateSelect(builder.CreateFCmpOLT(x[1], x[0]), number(0), number(1));
    if (name == "powr") return positivePower();
    if (name != "maxmag" && name != "minmag") return nullptr;
    Value *const first = math("fabs", x[0]), *const second = math("fabs", x[1]);
    Value *const tie = math(name == "maxmag" ? "fmax" : "fmin", x);
    Value *const unlessGreater = builder.CreateSelect(builder.CreateFCmpOLT(first, second), x[name == "maxmag"], tie);
    return builder.CreateSelect(builder.CreateFCmpOGT(first, second), x[name != "maxmag"], unlessGreater);
  }

  Value *ternary(StringRef name) {
    if (name == "clamp") return clamp(x[0], x[1], x[2]);
    if (name == "mix") return builder.CreateFAdd(x[0], builder.CreateFMul(builder.CreateFSub(x[1], x[0]), x[2]));
    if (name != "smoothstep") return nullptr;
    Value *const offset = builder.CreateFSub(x[2], x[0]);
    Value *const t = clamp(builder.CreateFDiv(offset, builder.CreateFSub(x[1], x[0])), number(0), number(1));
    Value *const square = builder.CreateFMul(t, t);
    return builder.CreateFMul(square, builder.CreateFSub(number(3), builder.CreateFAdd(t, t)));
  }

  /// Below 1 even where the subtraction rounds up to it.
  Value *fraction() {
    APFloat belowOne = APFloat::getOne(type->getFltSemantics());
    belowOne.next(/*nextDown=*/true);
    Value *const rest = builder.CreateFSub(x[0], math("floor", x[0]));
    Value *const bounded =
        builder.CreateSelect(builder.CreateFCmpOEQ(rest, number(1)), ConstantFP::get(type, belowOne), rest);
    Value *const zero = math("copysign", {number(0), x[0]});
    return builder.CreateSelect(builder.createIsFPClass(x[0], fcInf | fcZero), zero, bounded);
  }

  /// It is `exp2(y * log2(x))`, and so a NaN wherever that product is.
  Value *positivePower() {
    Value *const side = builder.CreateSelect(builder.CreateFCmpOEQ(x[0], number(0)), ConstantFP::getInfinity(type),
                                             builder.CreateFSub(x[0], number(1)));
    Value *const product = builder.CreateFMul(side, x[1]);
    Value *const isNegative = builder.CreateFCmpOLT(x[0], number(0));
    Value *const isNan = builder.CreateOr(isNegative, builder.CreateFCmpUNO(product, product));
    return builder.CreateSelect(isNan, ConstantFP::getNaN(type), math("pow", {math("fabs", x[0]), x[1]}));
  }

  /// In `double`, which holds every exponent exactly.
  Value *wholePower(bool isRoot) {
    Type *const wide = builder.getDoubleTy();
    Value *const base = builder.CreateFPExt(x[0], wide), *const n = builder.CreateSIToFP(x[1], wide);
    if (!isRoot) return builder.CreateFPTrunc(math("pow", {base, n}), type);
    Value *const one = ConstantFP::get(wide, 1), *const magnitude = math("fabs", base);
    Value *root = math("pow", {magnitude, builder.CreateFDiv(one, n)});
    if (type == wide) {
      // 1 / n is inexact, so one step of Newton's method follows.
      Value *const excess = builder.CreateFSub(builder.CreateFDiv(magnitude, math("pow", {root, n})), one);
      Value *const better = math("fma", {root, builder.CreateFDiv(excess, n), root});
      Value *const isSafe = builder.createIsFPClass(magnitude, fcNormal);
      root = builder.CreateSelect(builder.CreateAnd(isSafe, builder.createIsFPClass(better, fcNormal)), better, root);
    }
    Value *const isOdd = builder.CreateTrunc(x[1], builder.getInt1Ty());
    Value *const isNegative = builder.CreateFCmpOLT(x[0], number(0));
    Value *const even =
        builder.CreateSelect(builder.CreateOr(isNegative, builder.CreateIsNull(x[1])), ConstantFP::getNaN(wide), root);
    return builder.CreateFPTrunc(builder.CreateSelect(isOdd, math("copysign", {root, base}), even), type);
  }

  Value *withSecondResult(StringRef name) {
    if (x.size() != 2) return nullptr;
    const auto give = [&](Value *second) { builder.CreateStore(second, x[1]); };
    if (name == "sincos" || name == "sincospi") {
      give(math(name == "sincos" ? "cos" : "cospi", x[0]));
      return math(name == "sincos" ? "sin" : "sinpi", x[0]);
    }
    if (name == "fract") {
      give(math("floor", x[0]));
      return fraction();
    }
    if (name != "lgamma_r") return nullptr;
    // The function is negative where the floor of a negative argument is odd.
    Value *const half = builder.CreateFMul(math("floor", x[0]), number(0.5));
    Value *const isOdd = builder.CreateFCmpONE(half, math("floor", half));
    Value *const isNegative = builder.CreateAnd(isOdd, builder.CreateFCmpOLT(x[0], number(0)));
    give(builder.CreateSelect(builder.CreateOr(isNegative, builder.createIsFPClass(x[0], fcNegZero)),
                              builder.getInt32(-1), builder.getInt32(1)));
    return math("lgamma", x[0]);
  }

  IRBuilderBase &builder;
  const ArrayRef<Value *> x;
  Type *const type;
};

Value *saturate(IRBuilderBase &builder, Value *value, bool fromSigned, Type *type, bool toSigned) {
  const unsigned bits = type->getIntegerBitWidth(), width = value->getType()->getIntegerBitWidth();
  if (fromSigned && (!toSigned || bits < width))
    value = builder.CreateBinaryIntrinsic(
        Intrinsic::smax, value,
        builder.getInt(toSigned ? APInt::getSignedMinValue(bits).sext(width) : APInt(width, 0)));
  if (bits - toSigned < width - fromSigned)
    value = builder.CreateBinaryIntrinsic(fromSigned ? Intrinsic::smin : Intrinsic::umin, value,
                                          builder.getInt(APInt::getLowBitsSet(width, bits - toSigned)));
  return builder.CreateIntCast(value, type, fromSigned);
}

} // namespace

Value *floatBuiltin(IRBuilderBase &builder, StringRef name, ArrayRef<Value *> arguments) {
  if (arguments.empty() || !arguments[0]->getType()->isFloatingPointTy() ||
      arguments[0]->getType()->getScalarSizeInBits() > 64)
    return nullptr;
  const bool isFast = name.consume_front("native_") || name.consume_front("half_");
  if (isFast && name == "powr") name = "pow";
  if (Value *derived = FloatBuiltins(builder, arguments).build(name)) return derived;
  Type *const type = arguments[0]->getType();
  if (!type->is16bitFPTy() || !arguments.back()->getType()->isPointerTy())
    return callMath(builder, name, arguments, isFast);

  // The library has no form that writes through a pointer for halves.
  SmallVector<Value *> wide(arguments);
  for (Value *&argument : wide)
    if (argument->getType() == type) argument = builder.CreateFPExt(argument, builder.getFloatTy());
  if (name == "modf") wide.back() = createStackSlot(builder, builder.getFloatTy());
  Value *const result = callMath(builder, name, wide);
  if (!result || !result->getType()->isFloatTy()) return nullptr;
  if (name == "modf") builder.CreateStore(callMath(builder, "trunc", arguments[0]), arguments.back());
  return builder.CreateFPTrunc(result, type);
}

Value *integerBuiltin(IRBuilderBase &builder, StringRef name, bool isSigned, ArrayRef<Value *> x) {
  if (x.empty() || !x[0]->getType()->isIntegerTy() || !haveOneType(x)) return nullptr;
  Type *const type = x[0]->getType();
  const unsigned bits = type->getIntegerBitWidth();
  const auto is = [&](StringRef wanted, unsigned count) { return name == wanted && x.size() == count; };
  const auto either = [&](Intrinsic::ID ifSigned, Intrinsic::ID otherwise, Value *a, Value *b) {
    return builder.CreateBinaryIntrinsic(isSigned ? ifSigned : otherwise, a, b);
  };
  const auto min = [&](Value *a, Value *b) { return either(Intrinsic::smin, Intrinsic::umin, a, b); };
  const auto max = [&](Value *a, Value *b) { return either(Intrinsic::smax, Intrinsic::umax, a, b); };
  const auto wide = [&](unsigned index) {
    return builder.CreateIntCast(x[index], builder.getIntNTy(2 * bits), isSigned);
  };
  const auto wideProduct = [&] {
    Value *const first = wide(0);
    return builder.CreateMul(first, wide(1));
  };
  const auto upperProduct = [&] { return builder.CreateTrunc(builder.CreateLShr(wideProduct(), bits), type); };

  if (is("abs", 1)) return isSigned ? builder.CreateBinaryIntrinsic(Intrinsic::abs, x[0], builder.getFalse()) : x[0];
  if (is("clz", 1) || is("ctz", 1))
    return builder.CreateBinaryIntrinsic(name == "clz" ? Intrinsic::ctlz : Intrinsic::cttz, x[0], builder.getFalse());
  if (is("popcount", 1)) return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, x[0]);
  if (is("bit_reverse", 1)) return builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, x[0]);
  if (is("min", 2)) return min(x[0], x[1]);
  if (is("max", 2)) return max(x[0], x[1]);
  if (is("clamp", 3)) return min(max(x[0], x[1]), x[2]);
  if (is("add_sat", 2)) return either(Intrinsic::sadd_sat, Intrinsic::uadd_sat, x[0], x[1]);
  if (is("sub_sat", 2)) return either(Intrinsic::ssub_sat, Intrinsic::usub_sat, x[0], x[1]);
  if (is("rotate", 2)) return builder.CreateIntrinsic(Intrinsic::fshl, {type}, {x[0], x[0], x[1]});
  if (is("mul_hi", 2)) return upperProduct();
  if (is("mad_hi", 3)) return builder.CreateAdd(upperProduct(), x[2]);
  if (is("mul24", 2)) return builder.CreateMul(x[0], x[1]); // Wider operands give what the device likes.
  if (is("mad24", 3)) return builder.CreateAdd(builder.CreateMul(x[0], x[1]), x[2]);
  if (is("mad_sat", 3)) {
    Value *const product = wideProduct();
    return saturate(builder, builder.CreateAdd(product, wide(2)), isSigned, type, isSigned);
  }
  if (is("abs_diff", 2)) {
    Value *const larger = max(x[0], x[1]);
    return builder.CreateSub(larger, min(x[0], x[1]));
  }
  if (is("upsample", 2)) {
    Value *const upper = builder.CreateShl(wide(0), bits);
    return builder.CreateOr(upper, builder.CreateZExt(x[1], upper->getType()));
  }
  if (!is("hadd", 2) && !is("rhadd", 2)) return nullptr;
  Value *const differing = builder.CreateXor(x[0], x[1]);
  Value *const half = isSigned ? builder.CreateAShr(differing, 1) : builder.CreateLShr(differing, 1);
  return name == "hadd" ? builder.CreateAdd(builder.CreateAnd(x[0], x[1]), half)
                        : builder.CreateSub(builder.CreateOr(x[0], x[1]), half);
}

std::optional<Rounding> roundingNamed(StringRef name) {
  return StringSwitch<std::optional<Rounding>>(name)
      .Case("rte", Rounding::Nearest)
      .Case("rtz", Rounding::Zero)
      .Case("rtp", Rounding::Up)
      .Case("rtn", Rounding::Down)
      .Default(std::nullopt);
}

Value *convertNumber(IRBuilderBase &builder, Value *value, Type *type, const Conversion &how) {
  Type *const from = value->getType();
  for (const Type *side : {from, type})
    if (!(side->isIntegerTy() || side->isFloatingPointTy()) || side->getScalarSizeInBits() > 64) return nullptr;
  if (from->isIntegerTy() && type->isIntegerTy())
    return how.saturates ? saturate(builder, value, how.fromSigned, type, how.toSigned)
                         : builder.CreateIntCast(value, type, how.fromSigned);
  const Rounding rounding = how.rounding.value_or(type->isIntegerTy() ? Rounding::Zero : Rounding::Nearest);
  if (type->isIntegerTy()) {
    if (rounding != Rounding::Zero)
      value = callMath(builder,
                       rounding == Rounding::Nearest ? "rint"
                       : rounding == Rounding::Up    ? "ceil"
                                                     : "floor",
                       value);
    if (how.saturates)
      return builder.CreateIntrinsic(how.toSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {type, from}, value);
    return builder.CreateFreeze(how.toSigned ? builder.CreateFPToSI(value, type) : builder.CreateFPToUI(value, type));
  }
  const auto nearest = [&](Type *to) {
    return !from->isIntegerTy() ? builder.CreateFPCast(value, to)
           : how.fromSigned     ? builder.CreateSIToFP(value, to)
                                : builder.CreateUIToFP(value, to);
  };
  if (rounding == Rounding::Nearest) return nearest(type);
  Value *const wide = from->isIntegerTy(64)
                          ? ptx::rounded(builder, how.fromSigned ? Arithmetic::FromSigned : Arithmetic::FromUnsigned,
                                         rounding, builder.CreateBitCast(value, builder.getDoubleTy()))
                          : nearest(builder.getDoubleTy());
  return ptx::narrow(builder, wide, {"", type}, rounding);
}

} // namespace gridkiln::compiler
