// Floating-point arithmetic. On an exact machine an approximate instruction gives the precise result, which is within
// its stated error.
#include "compiler/dialects/portable.h"
#include "compiler/dialects/ptx/operation.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

unsigned sourceCount(StringRef opcode) {
  return StringSwitch<unsigned>(opcode)
      .Cases({"abs", "neg", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh"}, 1)
      .Cases({"add", "sub", "mul", "div", "min", "max", "copysign"}, 2)
      .Cases({"fma", "mad"}, 3)
      .Default(0);
}

struct Modifiers {
  Rounding rounding;
  bool approximate, propagateNan, xorSign;
};

Value *nearest(IRBuilderBase &builder, Arithmetic arithmetic, ArrayRef<Value *> x) {
  switch (arithmetic) {
  case Arithmetic::Add:
    return builder.CreateFAdd(x[0], x[1]);
  case Arithmetic::Multiply:
    return builder.CreateFMul(x[0], x[1]);
  case Arithmetic::Divide:
    return builder.CreateFDiv(x[0], x[1]);
  case Arithmetic::Root:
    return builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x[0]);
  default:
    return builder.CreateFMA(x[0], x[1], x[2]);
  }
}

Value *extreme(IRBuilderBase &builder, bool isMin, const Modifiers &modifiers, Value *a, Value *b) {
  const Intrinsic::ID id = modifiers.propagateNan ? (isMin ? Intrinsic::minimum : Intrinsic::maximum)
                                                  : (isMin ? Intrinsic::minimumnum : Intrinsic::maximumnum);
  if (!modifiers.xorSign) return builder.CreateBinaryIntrinsic(id, a, b);
  Type *bits = builder.getIntNTy(a->getType()->getScalarSizeInBits());
  Value *sign = builder.CreateXor(builder.CreateBitCast(a, bits), builder.CreateBitCast(b, bits));
  Value *magnitude = builder.CreateBinaryIntrinsic(id, builder.CreateUnaryIntrinsic(Intrinsic::fabs, a),
                                                   builder.CreateUnaryIntrinsic(Intrinsic::fabs, b));
  return builder.CreateCopySign(magnitude, builder.CreateBitCast(sign, a->getType()));
}

/// The sources are `float` or `double`.
Value *compute(IRBuilderBase &builder, StringRef opcode, const Modifiers &modifiers, ArrayRef<Value *> x) {
  Type *type = x[0]->getType();
  Value *one = ConstantFP::get(type, 1);
  const auto arithmetic = [&](Arithmetic kind, ArrayRef<Value *> operands) {
    return arithmeticOf(builder, kind, modifiers.rounding, to_vector(operands));
  };
  if (opcode == "add" || opcode == "sub")
    return arithmetic(Arithmetic::Add, {x[0], opcode == "sub" ? builder.CreateFNeg(x[1]) : x[1]});
  if (opcode == "mul") return arithmetic(Arithmetic::Multiply, x);
  if (opcode == "fma" || opcode == "mad") return arithmetic(Arithmetic::Fma, x);
  if (opcode == "div" && modifiers.approximate && type->isFloatTy() && !builder.getFastMathFlags().approxFunc()) {
    // The reciprocal of a huge divisor is flushed.
    Value *isHuge =
        builder.CreateFCmpOGT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, x[1]), ConstantFP::get(type, 0x1p126));
    return builder.CreateFDiv(
        x[0], builder.CreateSelect(isHuge, builder.CreateCopySign(ConstantFP::getInfinity(type), x[1]), x[1]));
  }
  if (opcode == "div") return arithmetic(Arithmetic::Divide, x);
  if (opcode == "rcp") return arithmetic(Arithmetic::Divide, {one, x[0]});
  if (opcode == "sqrt") return arithmetic(Arithmetic::Root, x);
  if (opcode == "rsqrt") return builder.CreateFDiv(one, nearest(builder, Arithmetic::Root, x));
  if (opcode == "abs") return builder.CreateUnaryIntrinsic(Intrinsic::fabs, x[0]);
  if (opcode == "neg") return builder.CreateFNeg(x[0]);
  if (opcode == "copysign") return builder.CreateCopySign(x[1], x[0]);
  if (opcode == "min" || opcode == "max") return extreme(builder, opcode == "min", modifiers, x[0], x[1]);
  const StringRef stem = opcode == "ex2" ? "exp2" : opcode == "lg2" ? "log2" : opcode;
  const bool isFast = type->isFloatTy() && stem != "exp2";
  return callPure(builder, Twine(isFast ? "__nv_fast_" : "__nv_") + stem + (type->isFloatTy() ? "f" : ""), type, x);
}

void emitClassTest(Operation &operation) {
  const FPClassTest classes = StringSwitch<FPClassTest>(operation.takeOneOf({"finite", "infinite", "number",
                                                                             "notanumber", "normal", "subnormal"}))
                                  .Case("finite", fcFinite)
                                  .Case("infinite", fcInf)
                                  .Case("number", fcFinite | fcInf)
                                  .Case("notanumber", fcNan)
                                  .Case("normal", fcNormal | fcZero)
                                  .Default(fcSubnormal);
  operation.write(operation.builder.createIsFPClass(operation.read(1), classes));
}

} // namespace

Value *arithmeticOf(IRBuilderBase &builder, Arithmetic arithmetic, Rounding rounding, SmallVector<Value *> x) {
  if (rounding == Rounding::Nearest) return nearest(builder, arithmetic, x);
  Type *type = x[0]->getType();
  for (Value *&operand : x) operand = builder.CreateFPExt(operand, builder.getDoubleTy());
  return narrow(builder, rounded(builder, arithmetic, rounding, x), {"", type}, rounding);
}

Value *rounded(IRBuilderBase &builder, Arithmetic arithmetic, Rounding rounding, ArrayRef<Value *> operands) {
  SmallVector<Value *> arguments = {builder.getInt32(to_underlying(arithmetic)),
                                    builder.getInt32(to_underlying(rounding))};
  append_range(arguments, operands);
  arguments.resize(5, ConstantFP::getZero(builder.getDoubleTy()));
  return callPure(builder, "__gridkiln_rounded", builder.getDoubleTy(), arguments);
}

Value *clampResult(Operation &operation, Value *value) {
  IRBuilderBase &builder = operation.builder;
  Constant *zero = ConstantFP::getZero(value->getType()), *one = ConstantFP::get(value->getType(), 1);
  if (operation.has("relu")) value = builder.CreateSelect(builder.CreateFCmpOLE(value, zero), zero, value);
  if (operation.has("sat"))
    value = builder.CreateSelect(builder.CreateFCmpOGT(value, zero),
                                 builder.CreateSelect(builder.CreateFCmpOGT(value, one), one, value), zero);
  return value;
}

bool emitFloat(Operation &operation) {
  const StringRef opcode = operation.opcode;
  if (operation.typeCount() != 1 || !operation.type().isFloat()) return false;
  if (opcode == "testp") return emitClassTest(operation), true;
  if (sourceCount(opcode) == 0) return false;

  IRBuilderBase &builder = operation.builder;
  const bool flush = operation.take("ftz");
  const Modifiers modifiers = {.rounding = operation.takeRounding(),
                               .approximate = operation.takeOneOf({"approx", "full"}) == "approx",
                               .propagateNan = operation.take("NaN"),
                               .xorSign = operation.take("xorsign") && operation.take("abs")};
  Type *type = operation.type().type, *element = type->getScalarType();
  // Rounding twice is harmless when the wider format has twice the digits and two more, and holds a product exactly.
  const bool hasHalves = !operation.machine.isExact() && element->isHalfTy() && sourceCount(opcode) > 1 &&
                         modifiers.rounding == Rounding::Nearest;
  Type *working = hasHalves || !element->is16bitFPTy() ? element
                  : sourceCount(opcode) == 3           ? builder.getDoubleTy()
                                                       : builder.getFloatTy();

  const IRBuilderBase::FastMathFlagGuard guard(builder);
  if (modifiers.approximate && element->isFloatTy() && (opcode == "rsqrt" || !operation.machine.isExact())) {
    builder.getFastMathFlags().setApproxFunc();
    builder.getFastMathFlags().setAllowContract(opcode == "rsqrt");
  }

  Value *result = PoisonValue::get(type);
  for (unsigned lane = 0; lane < (type->isVectorTy() ? 2 : 1); ++lane) {
    SmallVector<Value *> sources;
    for (unsigned i = 1; i <= sourceCount(opcode); ++i) {
      Value *source = type->isVectorTy() ? builder.CreateExtractElement(operation.read(i), lane) : operation.read(i);
      sources.push_back(builder.CreateFPExt(flush ? flushDenormal(builder, source) : source, working));
    }
    Value *value = builder.CreateFPTrunc(clampResult(operation, compute(builder, opcode, modifiers, sources)), element);
    value = flush ? flushDenormal(builder, value) : value;
    result = type->isVectorTy() ? builder.CreateInsertElement(result, value, lane) : value;
  }
  operation.ignore({"sat", "relu"});
  operation.write(result);
  return true;
}

} // namespace gridkiln::compiler::ptx
