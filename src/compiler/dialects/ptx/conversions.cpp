// `cvt`.
#include "compiler/dialects/portable.h"
#include "compiler/dialects/ptx/operation.h"

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

struct Conversion {
  Operation &operation;
  IRBuilderBase &builder;
  ValueType to, from; ///< One element of each.
  bool toIntegral;
  Rounding rounding;
  bool flush, keepFinite;

  Value *roundToIntegral(Value *value) const {
    constexpr std::array intrinsics = {Intrinsic::roundeven, Intrinsic::trunc, Intrinsic::floor, Intrinsic::ceil,
                                       Intrinsic::round};
    return builder.CreateUnaryIntrinsic(intrinsics[static_cast<unsigned>(rounding)], value);
  }

  Value *integerToInteger(Value *value) const {
    if (!operation.has("sat")) return builder.CreateIntCast(value, to.type, from.isSigned());
    const unsigned width = std::max(from.bits(), to.bits()) + 1;
    const APInt low = to.isSigned() ? APInt::getSignedMinValue(to.bits()).sext(width) : APInt(width, 0);
    const APInt high = APInt::getLowBitsSet(width, to.bits() - to.isSigned());
    value = builder.CreateIntCast(value, builder.getIntNTy(width), from.isSigned());
    value = builder.CreateBinaryIntrinsic(Intrinsic::smax, value, builder.getInt(low));
    return builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::smin, value, builder.getInt(high)), to.type);
  }

  Value *floatToInteger(Value *value) const {
    return truncateToInteger(builder, roundToIntegral(value), to.type, to.isSigned());
  }

  Value *integerToFloat(Value *value) const {
    const auto convert = [&](Type *type) {
      return from.isSigned() ? builder.CreateSIToFP(value, type) : builder.CreateUIToFP(value, type);
    };
    if (rounding == Rounding::Nearest && (to.type->isFloatTy() || to.type->isDoubleTy())) return convert(to.type);
    if (from.bits() < 64) return convert(builder.getDoubleTy());
    Value *wide = reinterpret(builder, value, builder.getDoubleTy());
    const Arithmetic arithmetic = from.isSigned() ? Arithmetic::FromSigned : Arithmetic::FromUnsigned;
    if (rounding != Rounding::Nearest) return rounded(builder, arithmetic, rounding, wide);
    // Of two neighbours, the odd one remembers that the value was not exact, so a second rounding comes out right.
    Value *down = rounded(builder, arithmetic, Rounding::Down, wide);
    return builder.CreateSelect(reinterpret(builder, down, builder.getInt1Ty()), down,
                                rounded(builder, arithmetic, Rounding::Up, wide));
  }

  /// As a `float` or `double`, exactly.
  Value *widen(Value *value) const {
    if (from.isFloat()) {
      value = flush && from.type->isFloatTy() ? flushDenormal(builder, value) : value;
      return from.type->isDoubleTy() ? value : builder.CreateFPExt(value, builder.getFloatTy());
    }
    if (from.name == "tf32") return builder.CreateBitCast(value, builder.getFloatTy());
    Value *bits = builder.CreateShl(builder.CreateZExt(value, builder.getInt16Ty()), 8);
    const auto asHalf = [&](Value *half) {
      return builder.CreateFPExt(builder.CreateBitCast(half, builder.getHalfTy()), builder.getFloatTy());
    };
    if (from.name == "e5m2x2") return asHalf(bits);
    // Its exponent has one bit fewer than a half's, and so a bias that is less by 8.
    Value *scaled = builder.CreateFMul(asHalf(builder.CreateAnd(builder.CreateAShr(bits, 1), 0xbfff)),
                                       ConstantFP::get(builder.getFloatTy(), 256));
    return builder.CreateSelect(builder.CreateICmpEQ(builder.CreateOr(value, 0x80), builder.getInt8(0xff)),
                                ConstantFP::getNaN(builder.getFloatTy()), scaled);
  }

  Value *operator()(Value *value) const {
    if (to.isInteger()) return from.isInteger() ? integerToInteger(value) : floatToInteger(widen(value));
    value = from.isInteger() ? integerToFloat(value) : widen(value);
    value = clampResult(operation, toIntegral ? roundToIntegral(value) : value);
    if (to.isFloat() && rounding == Rounding::Nearest && !keepFinite)
      value = builder.CreateFPCast(value, to.type);
    else
      value = narrow(builder, builder.CreateFPExt(value, builder.getDoubleTy()), to, rounding, keepFinite);
    return flush && to.type->isFloatTy() ? flushDenormal(builder, value) : value;
  }
};

} // namespace

Value *truncateToInteger(IRBuilderBase &builder, Value *value, Type *type, bool isSigned) {
  Value *result = builder.CreateIntrinsic(isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
                                          {type, value->getType()}, {value});
  const unsigned width = type->getScalarSizeInBits();
  if (value->getType()->getScalarSizeInBits() != 64 && width != 64) return result;
  return builder.CreateSelect(builder.CreateFCmpUNO(value, value), ConstantInt::get(type, APInt::getSignMask(width)),
                              result);
}

Value *narrow(IRBuilderBase &builder, Value *value, const ValueType &type, Rounding rounding, bool saturate) {
  if (type.type->isDoubleTy()) return value;
  struct Format {
    unsigned exponentBits, fractionBits, largest;
  };
  const Format format = type.type->isFloatTy()    ? Format{8, 23, 0x7f7fffff}
                        : type.type->isHalfTy()   ? Format{5, 10, 0x7bff}
                        : type.type->isBFloatTy() ? Format{8, 7, 0x7f7f}
                        : type.name == "tf32"     ? Format{8, 10, 0x3fbff}
                        : type.name == "e4m3x2"   ? Format{4, 3, 0x7e}
                                                  : Format{5, 2, 0x7b};
  Value *bits =
      callPure(builder, "__gridkiln_narrow", builder.getInt32Ty(),
               {value, builder.getInt32(to_underlying(rounding)), builder.getInt32(format.exponentBits),
                builder.getInt32(format.fractionBits), builder.getInt32(format.largest), builder.getInt32(saturate)});
  return reinterpret(builder, type.name == "tf32" ? builder.CreateShl(bits, 13) : bits, type.type);
}

bool emitConversion(Operation &operation) {
  if (operation.opcode != "cvt") return false;
  IRBuilderBase &builder = operation.builder;
  const ValueType to = operation.type(0), from = operation.type(1);
  const auto element = [](const ValueType &type) { return ValueType{type.name, type.type->getScalarType()}; };
  const Conversion convert = {.operation = operation,
                              .builder = builder,
                              .to = element(to),
                              .from = element(from),
                              .toIntegral = operation.has("rni") || operation.has("rzi") || operation.has("rmi") ||
                                            operation.has("rpi"),
                              .rounding = operation.takeRounding(),
                              .flush = operation.take("ftz"),
                              .keepFinite = operation.take("satfinite")};

  if (operation.typeCount() != 2 || from.bits() > 64 || to.bits() > 64 ||
      (from.type->isVectorTy() && !to.type->isVectorTy()) || is_contained({to.name, from.name}, "s16x2") ||
      is_contained({to.name, from.name}, "u16x2")) {
    operation.refuse();
  } else if (!to.type->isVectorTy()) {
    operation.write(convert(operation.read(1, from.type)), to.isSigned());
  } else {
    // Of two sources, the first goes to the upper half.
    Value *result = PoisonValue::get(to.type);
    for (unsigned lane = 0; lane < 2; ++lane) {
      Value *source = from.type->isVectorTy() ? builder.CreateExtractElement(operation.read(1, from.type), lane)
                                              : operation.read(2 - lane, from.type);
      result = builder.CreateInsertElement(result, convert(source), lane);
    }
    operation.write(result);
  }
  operation.ignore({"sat", "relu"});
  return true;
}

} // namespace gridkiln::compiler::ptx
