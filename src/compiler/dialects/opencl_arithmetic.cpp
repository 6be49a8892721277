#include "compiler/dialects/builtin_math.h"
#include "compiler/dialects/opencl_parts.h"
#include "compiler/dialects/portable.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace gridkiln::compiler::opencl {
namespace {

unsigned laneCount(const Type *type) {
  const auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

Value *laneOf(IRBuilderBase &builder, Value *value, unsigned lane) {
  return isa<FixedVectorType>(value->getType()) ? builder.CreateExtractElement(value, lane) : value;
}

Value *dot(IRBuilderBase &builder, Value *a, Value *b) {
  Value *const products = builder.CreateFMul(a, b);
  Value *sum = laneOf(builder, products, 0);
  for (unsigned lane = 1; lane < laneCount(a->getType()); ++lane)
    sum = builder.CreateFAdd(sum, laneOf(builder, products, lane));
  return sum;
}

Value *length(IRBuilderBase &builder, Value *vector, bool isFast) {
  if (isFast) return callMath(builder, "sqrt", dot(builder, vector, vector));
  SmallVector<Value *> lanes;
  for (unsigned lane = 0; lane < laneCount(vector->getType()); ++lane) lanes.push_back(laneOf(builder, vector, lane));
  constexpr std::array<StringRef, 4> functions = {"fabs", "hypot", "norm3d", "norm4d"};
  return lanes.size() > functions.size() ? nullptr : callMath(builder, functions[lanes.size() - 1], lanes);
}

Value *normalize(IRBuilderBase &builder, Value *vector, bool isFast) {
  Type *const type = vector->getType();
  const auto over = [&](Value *dividend, Value *size) {
    return builder.CreateFDiv(dividend, type->isVectorTy() ? builder.CreateVectorSplat(laneCount(type), size) : size);
  };
  Value *size = isFast ? length(builder, vector, true) : callMath(builder, "fabs", laneOf(builder, vector, 0));
  if (!size) return nullptr;
  for (unsigned lane = 1; !isFast && lane < laneCount(type); ++lane)
    size = builder.CreateMaxNum(size, callMath(builder, "fabs", laneOf(builder, vector, lane)));
  Value *unit = over(vector, size);
  if (!isFast) {
    // With a largest lane of 1 the length cannot overflow. Infinite lanes outweigh all others.
    Value *const sign = builder.CreateCopySign(ConstantFP::get(type, 1), vector);
    unit = builder.CreateSelect(builder.createIsFPClass(vector, fcInf), sign, unit);
    unit = over(unit, length(builder, unit, true));
  }
  return builder.CreateSelect(builder.CreateFCmpOEQ(size, ConstantFP::getZero(size->getType())), vector, unit);
}

Value *raiseGeometry(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  StringRef name = call.name;
  const bool isFast = name.consume_front("fast_");
  Type *const type = call.x[0]->getType();
  if (!type->isFPOrFPVectorTy()) return nullptr;
  const unsigned lanes = laneCount(type);
  if (name == "dot" && call.takes("*=")) return dot(builder, call.x[0], call.x[1]);
  if (name == "length") return length(builder, call.x[0], isFast);
  if (name == "distance" && call.takes("*=")) return length(builder, builder.CreateFSub(call.x[0], call.x[1]), isFast);
  if (name == "normalize") return normalize(builder, call.x[0], isFast);
  if (name != "cross" || !call.takes("*=") || (lanes != 3 && lanes != 4)) return nullptr;
  const auto term = [&](unsigned first, unsigned second) {
    const auto turned = [&](Value *vector, int by) {
      return builder.CreateShuffleVector(vector, Constant::getNullValue(type),
                                         ArrayRef({by, (by + 1) % 3, (by + 2) % 3, 4}).take_front(lanes));
    };
    Value *const left = turned(call.x[0], first);
    return builder.CreateFMul(left, turned(call.x[1], second));
  };
  Value *const forward = term(1, 2);
  return builder.CreateFSub(forward, term(2, 1));
}

/// A scalar is true if it is not zero, and a lane of a vector if its top bit is set.
Value *raiseSelection(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  const ArrayRef<Value *> x = call.x;
  Type *const type = x[0]->getType(), *const lastType = x.back()->getType();
  if (!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy()) return nullptr;
  if (call.name == "bitselect" && call.takes("*==")) {
    const auto bits = [&](unsigned index) {
      return builder.CreateBitCast(x[index], type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits())));
    };
    Value *const first = bits(0), *const differing = builder.CreateXor(first, bits(1));
    return builder.CreateBitCast(builder.CreateXor(first, builder.CreateAnd(differing, bits(2))), type);
  }
  if (!lastType->isIntOrIntVectorTy()) return nullptr;
  if (call.is({"any", "all"}) && x.size() == 1) {
    Value *const signs = builder.CreateIsNeg(x[0]);
    return !type->isVectorTy()  ? signs
           : call.name == "any" ? builder.CreateOrReduce(signs)
                                : builder.CreateAndReduce(signs);
  }
  if (call.name == "select" && call.takes("*=*") && lastType->isVectorTy() == type->isVectorTy() &&
      laneCount(lastType) == laneCount(type))
    return builder.CreateSelect(type->isVectorTy() ? builder.CreateIsNeg(x[2]) : call.truth(2), x[1], x[0]);
  if (!((call.name == "shuffle" && call.takes("**")) || (call.name == "shuffle2" && call.takes("*=*"))) ||
      !type->isVectorTy() || !lastType->isVectorTy() || !isPowerOf2_32(laneCount(type)))
    return nullptr;
  Value *const source = x.size() == 2 ? x[0] : concatenateVectors(builder, x.take_front(2));
  Value *result = PoisonValue::get(lastType->getWithNewType(type->getScalarType()));
  for (unsigned lane = 0; lane < laneCount(lastType); ++lane) {
    Value *const index = builder.CreateZExtOrTrunc(laneOf(builder, x.back(), lane), builder.getInt32Ty());
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(source, builder.CreateAnd(index, laneCount(source->getType()) - 1)), lane);
  }
  return result;
}

/// `name` is what follows `convert_`, such as `uchar4_sat_rte`.
Value *raiseConversion(const BuiltinCall &call, StringRef name, bool isSigned) {
  const Conversion how = {.fromSigned = isSigned,
                          .toSigned = !name.starts_with("u"),
                          .saturates = name.contains("_sat"),
                          .rounding = roundingNamed(name.rsplit('_').second)};
  return onEachLane(
      call, [&](ArrayRef<Value *> x) { return convertNumber(call.builder, x[0], call.type->getScalarType(), how); });
}

} // namespace

Value *onEachLane(const BuiltinCall &call, function_ref<Value *(ArrayRef<Value *>)> function) {
  IRBuilderBase &builder = call.builder;
  if (!isa<FixedVectorType>(call.type)) return function(call.x);
  Type *const element = call.type->getScalarType();
  const unsigned lanes = laneCount(call.type);
  if (any_of(call.x, [&](const Value *value) {
        return value->getType()->isVectorTy() && laneCount(value->getType()) != lanes;
      }))
    return nullptr;
  const bool writesIntegers = call.is({"frexp", "remquo", "lgamma_r"});
  Value *result = PoisonValue::get(call.type);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    SmallVector<Value *> scalars;
    for (Value *value : call.x)
      scalars.push_back(value->getType()->isPointerTy()
                            ? builder.CreateConstGEP1_32(writesIntegers ? builder.getInt32Ty() : element, value, lane)
                            : laneOf(builder, value, lane));
    Value *scalar = function(scalars);
    if (scalar && scalar->getType()->isIntegerTy(1) && element->isIntegerTy())
      scalar = builder.CreateSExt(scalar, element);
    if (!scalar || scalar->getType() != element) return nullptr;
    result = builder.CreateInsertElement(result, scalar, lane);
  }
  return result;
}

Value *raiseArithmetic(const BuiltinCall &call, bool isSigned) {
  IRBuilderBase &builder = call.builder;
  if (call.x.empty() ||
      any_of(call.call.getFunctionType()->subtypes(), [](const Type *type) { return type->isScalableTy(); }))
    return nullptr;
  if (StringRef rest = call.name; rest.consume_front("convert_")) return raiseConversion(call, rest, isSigned);
  if (call.name == "nan") return call.type->isFPOrFPVectorTy() ? ConstantFP::getNaN(call.type) : nullptr;
  if (Value *value = raiseGeometry(call)) return value;
  if (Value *value = raiseSelection(call)) return value;
  return onEachLane(call, [&](ArrayRef<Value *> x) {
    return x[0]->getType()->isIntegerTy() ? integerBuiltin(builder, call.name, isSigned, x)
                                          : floatBuiltin(builder, call.name, x);
  });
}

} // namespace gridkiln::compiler::opencl
