#include "compiler/passes/soften_fp128.h"

#include "compiler/passes/rewrite.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

bool isQuad(const Type *type) { return type->getScalarType()->isFP128Ty(); }

/// Builds the replacement of one scalar instruction.
class Softener {
public:
  Softener(IRBuilderBase &builder, Instruction &instruction)
      : builder(builder), instruction(instruction), quad(Type::getFP128Ty(builder.getContext())) {}

  Value *soften() {
    Value *x = operand(0);
    switch (instruction.getOpcode()) {
    case Instruction::FNeg:
      return fromBits(builder.CreateXor(bits(x), APInt::getSignMask(128)));
    case Instruction::FAdd:
      return compute("add", {x, operand(1)});
    case Instruction::FSub:
      return compute("add", {x, builder.CreateFNeg(operand(1))});
    case Instruction::FMul:
      return compute("multiply", {x, operand(1)});
    case Instruction::FDiv:
      return compute("divide", {x, operand(1)});
    case Instruction::FRem:
      return compute("remainder", {x, operand(1)});
    case Instruction::FCmp: {
      Value *relation = call("compare", builder.getInt32Ty(), {x, operand(1)});
      return builder.CreateIsNotNull(builder.CreateAnd(relation, cast<FCmpInst>(instruction).getPredicate()));
    }
    case Instruction::FPExt:
    case Instruction::FPTrunc:
      return convert(x, instruction.getType());
    default:
      return softenIntrinsic(cast<IntrinsicInst>(instruction).getIntrinsicID(), x);
    }
  }

private:
  Value *operand(unsigned index) const { return instruction.getOperand(index); }
  Value *bits(Value *x) { return x->getType() == quad ? builder.CreateBitCast(x, builder.getInt128Ty()) : x; }
  Value *fromBits(Value *encoding) { return builder.CreateBitCast(encoding, quad); }

  Value *call(StringRef operation, Type *result, ArrayRef<Value *> operands) {
    SmallVector<Value *> arguments;
    for (Value *value : operands) arguments.push_back(bits(value));
    return callLibrary(builder, softFloatPrefix + operation, result, arguments);
  }

  Value *compute(StringRef operation, ArrayRef<Value *> operands) {
    return fromBits(call(operation, builder.getInt128Ty(), operands));
  }

  Value *convert(Value *x, Type *type) {
    Type *narrow = type == quad ? x->getType() : type;
    if (!narrow->isIEEELikeFPTy()) return nullptr;
    const unsigned size = narrow->getScalarSizeInBits();
    const unsigned precision = APFloat::semanticsPrecision(narrow->getFltSemantics());
    Value *fractionBits = builder.getInt32(precision - 1);
    Value *exponentBits = builder.getInt32(size - precision);
    if (type == quad) {
      Value *word = builder.CreateZExt(builder.CreateBitCast(x, builder.getIntNTy(size)), builder.getInt64Ty());
      return compute("widen", {word, fractionBits, exponentBits});
    }
    Value *word = call("narrow", builder.getInt64Ty(), {x, fractionBits, exponentBits});
    return builder.CreateBitCast(builder.CreateTrunc(word, builder.getIntNTy(size)), type);
  }

  Value *round(RoundingMode mode) { return compute("round", {operand(0), builder.getInt32(unsigned(mode))}); }

  /// Negative zero counts as less than positive zero.
  Value *extreme(bool maximum, bool prefersNan) {
    Value *x = operand(0);
    Value *y = operand(1);
    Value *less =
        builder.CreateSelect(builder.CreateFCmpOEQ(x, y), builder.CreateIsNeg(bits(x)), builder.CreateFCmpOLT(x, y));
    Value *result = builder.CreateSelect(less, maximum ? y : x, maximum ? x : y);
    result = builder.CreateSelect(builder.CreateFCmpUNO(x, x), prefersNan ? x : y, result);
    return builder.CreateSelect(builder.CreateFCmpUNO(y, y), prefersNan ? y : x, result);
  }

  Value *softenIntrinsic(Intrinsic::ID id, Value *x) {
    switch (id) {
    case Intrinsic::fabs:
      return fromBits(builder.CreateAnd(bits(x), APInt::getSignedMaxValue(128)));
    case Intrinsic::copysign: {
      Value *difference = builder.CreateAnd(builder.CreateXor(bits(x), bits(operand(1))), APInt::getSignMask(128));
      return fromBits(builder.CreateXor(bits(x), difference));
    }
    case Intrinsic::canonicalize:
      return compute("multiply", {x, ConstantFP::get(quad, 1.0)});
    case Intrinsic::sqrt:
      return compute("sqrt", {x});
    case Intrinsic::fma:
    case Intrinsic::fmuladd:
      return compute("fma", {x, operand(1), operand(2)});
    case Intrinsic::trunc:
      return round(RoundingMode::TowardZero);
    case Intrinsic::floor:
      return round(RoundingMode::TowardNegative);
    case Intrinsic::ceil:
      return round(RoundingMode::TowardPositive);
    case Intrinsic::round:
      return round(RoundingMode::NearestTiesToAway);
    case Intrinsic::rint:
    case Intrinsic::nearbyint:
    case Intrinsic::roundeven:
      return round(RoundingMode::NearestTiesToEven);
    case Intrinsic::minnum:
    case Intrinsic::minimumnum:
    case Intrinsic::minimum:
      return extreme(false, id == Intrinsic::minimum);
    case Intrinsic::maxnum:
    case Intrinsic::maximumnum:
    case Intrinsic::maximum:
      return extreme(true, id == Intrinsic::maximum);
    case Intrinsic::ldexp:
      return compute("scale", {x, clampToInt32(builder, operand(1))});
    case Intrinsic::powi:
      return compute("power", {x, clampToInt32(builder, operand(1))});
    case Intrinsic::frexp: {
      Type *type = instruction.getType();
      Value *exponent = call("exponent", builder.getInt32Ty(), {x});
      Value *fraction = compute("scale", {x, builder.CreateNeg(exponent)});
      return buildAggregate(builder, type, {fraction, builder.CreateSExtOrTrunc(exponent, type->getContainedType(1))});
    }
    default:
      return nullptr;
    }
  }

  IRBuilderBase &builder;
  Instruction &instruction;
  Type *quad;
};

} // namespace

Value *softenFp128(IRBuilderBase &builder, Instruction &instruction) {
  if (!isa<UnaryOperator, BinaryOperator, FCmpInst, FPExtInst, FPTruncInst, IntrinsicInst>(instruction)) return nullptr;
  Type *type = instruction.getOperand(0)->getType();
  if (!isQuad(type) && !(isa<FPExtInst>(instruction) && isQuad(instruction.getType()))) return nullptr;
  if (!type->isVectorTy()) return Softener(builder, instruction).soften();
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  const bool byLane = !call || isTriviallyScalarizable(call->getIntrinsicID(), nullptr);
  return byLane ? scalarize(builder, instruction) : nullptr;
}

} // namespace gridkiln::compiler
