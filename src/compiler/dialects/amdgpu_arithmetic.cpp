// An instruction that approximates gives the precise result here, which is within its stated error.
#include "compiler/dialects/amdgpu_parts.h"
#include "compiler/dialects/builtin_math.h"
#include "compiler/dialects/portable.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::compiler::amdgpu {
namespace {

Value *classify(IRBuilderBase &builder, Value *value, Value *classes) {
  if (const auto *known = dyn_cast<ConstantInt>(classes))
    return builder.createIsFPClass(value, known->getZExtValue() & fcAllFlags);
  Value *own = builder.getInt32(0);
  for (unsigned bit = 1; bit < fcAllFlags; bit *= 2)
    own = builder.CreateSelect(builder.createIsFPClass(value, bit), builder.getInt32(bit), own);
  return builder.CreateIsNotNull(builder.CreateAnd(own, classes));
}

Value *raiseFloat(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  const ArrayRef<Value *> x = call.x;
  Type *const type = x[0]->getType();
  if (const StringRef name = StringSwitch<StringRef>(call.name)
                                 .Cases({"sqrt", "exp2", "tanh"}, call.name)
                                 .Case("rcp", "recip")
                                 .Case("rsq", "rsqrt")
                                 .Case("log", "log2")
                                 .Case("fdiv.fast", "divide")
                                 .Case("fmad.ftz", "mad")
                                 .Default("");
      !name.empty())
    return floatBuiltin(builder, name, x);
  if (call.is({"sin", "cos"})) // The angle is in turns.
    return callMath(builder, call.name == "sin" ? "sinpi" : "cospi", builder.CreateFAdd(x[0], x[0]));
  if (call.name == "fract") {
    Value *const fraction = floatBuiltin(builder, "fract", x);
    if (!fraction) return nullptr;
    return builder.CreateSelect(builder.createIsFPClass(x[0], fcInf), ConstantFP::getNaN(type), fraction);
  }
  if (call.name == "class") return classify(builder, x[0], x[1]);
  if (call.name == "fmed3") {
    Value *const low = builder.CreateMinNum(x[0], x[1]), *const high = builder.CreateMaxNum(x[0], x[1]);
    Value *const median = builder.CreateMaxNum(low, builder.CreateMinNum(high, x[2]));
    Value *const anyNan = builder.CreateFCmpUNO(x[0], x[1]);
    return builder.CreateSelect(builder.CreateOr(anyNan, builder.CreateFCmpUNO(x[2], x[2])),
                                builder.CreateMinNum(low, x[2]), median);
  }
  if (call.is({"frexp.mant", "frexp.exp"})) {
    Value *const parts = builder.CreateIntrinsic(Intrinsic::frexp, {type, builder.getInt32Ty()}, x);
    Value *const part = builder.CreateExtractValue(parts, call.name == "frexp.exp");
    return builder.CreateSelect(builder.createIsFPClass(x[0], fcFinite), part,
                                call.name == "frexp.exp" ? builder.getInt32(0) : x[0]);
  }
  if (call.is({"fmul.legacy", "fma.legacy"})) { // Zero times anything is zero.
    Value *const zero = ConstantFP::getZero(type), *const firstIsZero = builder.CreateFCmpOEQ(x[0], zero);
    Value *const isZero = builder.CreateOr(firstIsZero, builder.CreateFCmpOEQ(x[1], zero));
    Value *const a = builder.CreateSelect(isZero, zero, x[0]), *const b = builder.CreateSelect(isZero, zero, x[1]);
    return x.size() == 2 ? builder.CreateFMul(a, b) : builder.CreateFMA(a, b, x[2]);
  }
  if (call.name == "trig.preop" && type->isDoubleTy()) return callPure(builder, "__gridkiln_two_over_pi", type, x);
  if (call.name != "cvt.pkrtz") return nullptr;
  Value *pair = PoisonValue::get(call.type);
  for (const auto [lane, value] : enumerate(x))
    pair = builder.CreateInsertElement(
        pair, convertNumber(builder, value, builder.getHalfTy(), {.rounding = Rounding::Zero}), lane);
  return pair;
}

/// The operand's fields, each widened to 64 bits.
Value *fields(IRBuilderBase &builder, Value *operand, unsigned count, bool isSigned) {
  Value *const packed = builder.CreateBitCast(operand, builder.getInt32Ty());
  Value *result = PoisonValue::get(FixedVectorType::get(builder.getInt64Ty(), count));
  for (unsigned i = 0; i < count; ++i) {
    Value *const top = builder.CreateShl(packed, 32 - (i + 1) * 32 / count);
    Value *const field = isSigned ? builder.CreateAShr(top, 32 - 32 / count) : builder.CreateLShr(top, 32 - 32 / count);
    result = builder.CreateInsertElement(result, builder.CreateIntCast(field, builder.getInt64Ty(), isSigned), i);
  }
  return result;
}

Value *permuteBytes(IRBuilderBase &builder, ArrayRef<Value *> x) {
  Type *const wide = builder.getInt64Ty();
  Value *const upper = builder.CreateShl(builder.CreateZExt(x[0], wide), 32);
  Value *const bytes = builder.CreateOr(upper, builder.CreateZExt(x[1], wide));
  Value *result = builder.getInt32(0);
  for (unsigned shift = 0; shift < 32; shift += 8) {
    // Selectors 8 to 11 spread the sign of a 16-bit half, 12 is zero, and the rest are all ones.
    Value *const selector = builder.CreateZExt(builder.CreateAnd(builder.CreateLShr(x[2], shift), 0xff), wide);
    Value *const plain = builder.CreateLShr(bytes, builder.CreateShl(builder.CreateAnd(selector, 7), 3));
    Value *const signPlace = builder.CreateOr(builder.CreateShl(builder.CreateAnd(selector, 3), 4), 15);
    Value *const sign = builder.CreateTrunc(builder.CreateLShr(bytes, signPlace), builder.getInt1Ty());
    Value *const isConstantOne = builder.CreateICmpNE(selector, builder.getInt64(12));
    Value *const fill = builder.CreateSExt(
        builder.CreateSelect(builder.CreateICmpULT(selector, builder.getInt64(12)), sign, isConstantOne), wide);
    Value *const byte = builder.CreateSelect(builder.CreateICmpULT(selector, builder.getInt64(8)), plain, fill);
    result = builder.CreateOr(
        builder.CreateShl(builder.CreateAnd(builder.CreateTrunc(byte, builder.getInt32Ty()), 0xff), shift), result);
  }
  return result;
}

Value *extractField(const BuiltinCall &call, bool isSigned) {
  IRBuilderBase &builder = call.builder;
  const unsigned bits = call.type->getIntegerBitWidth();
  const auto amount = [&](unsigned index) {
    return builder.CreateAnd(builder.CreateZExtOrTrunc(call.x[index], call.type), bits - 1);
  };
  Value *const offset = amount(1), *const width = amount(2);
  const auto shiftDown = [&](Value *value, Value *by) {
    return isSigned ? builder.CreateAShr(value, by) : builder.CreateLShr(value, by);
  };
  Value *const unused = builder.CreateAnd(builder.CreateNeg(width), bits - 1);
  Value *const field = shiftDown(builder.CreateShl(shiftDown(call.x[0], offset), unused), unused);
  return builder.CreateSelect(builder.CreateIsNull(width), width, field);
}

Value *raiseInteger(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  const ArrayRef<Value *> x = call.x;
  Type *const word = builder.getInt32Ty(), *const wide = builder.getInt64Ty();
  const bool isSigned = call.name.starts_with("s") || call.name.ends_with(".i24");
  if (call.is({"ubfe", "sbfe"})) return extractField(call, isSigned);
  if (!call.type->isIntegerTy(32)) return nullptr;
  if (call.name == "perm") return permuteBytes(builder, x);
  if (call.name == "alignbyte")
    return builder.CreateIntrinsic(Intrinsic::fshr, {word}, {x[0], x[1], builder.CreateShl(x[2], 3)});
  if (call.name == "sffbh") {
    Value *const differing = builder.CreateXor(x[0], builder.CreateAShr(x[0], 31));
    Value *const count = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, differing, builder.getFalse());
    return builder.CreateSelect(builder.CreateIsNull(differing), builder.getInt32(-1), count);
  }
  if (call.is({"mul.i24", "mul.u24", "mulhi.i24", "mulhi.u24"})) {
    const auto factor = [&](Value *value) {
      return builder.CreateIntCast(builder.CreateTrunc(value, builder.getIntNTy(24)), wide, isSigned);
    };
    Value *const first = factor(x[0]);
    return builder.CreateLShr(builder.CreateMul(first, factor(x[1])), call.name.starts_with("mulhi") ? 32 : 0);
  }
  if (call.is({"sad.u8", "sad.u16"})) {
    const unsigned count = call.name == "sad.u8" ? 4 : 2;
    Value *const first = fields(builder, x[0], count, false);
    Value *const distances = builder.CreateBinaryIntrinsic(
        Intrinsic::abs, builder.CreateSub(first, fields(builder, x[1], count, false)), builder.getFalse());
    return builder.CreateAdd(builder.CreateTrunc(builder.CreateAddReduce(distances), word), x[2]);
  }
  if (!call.is({"sdot2", "sdot4", "sdot8", "udot2", "udot4", "udot8"})) return nullptr;
  const unsigned count = call.name.back() - '0';
  Value *const first = fields(builder, x[0], count, isSigned);
  Value *const products = builder.CreateAddReduce(builder.CreateMul(first, fields(builder, x[1], count, isSigned)));
  Value *const sum = builder.CreateAdd(products, builder.CreateIntCast(x[2], wide, isSigned));
  Value *const clamped =
      convertNumber(builder, sum, word, {.fromSigned = true, .toSigned = isSigned, .saturates = true});
  return builder.CreateSelect(x[3], clamped, builder.CreateTrunc(sum, word));
}

Value *dotOfHalves(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  Value *sum = call.x[2];
  for (unsigned lane = 0; lane < 2; ++lane) {
    const auto factor = [&](unsigned index) {
      return builder.CreateFPExt(builder.CreateExtractElement(call.x[index], lane), call.type);
    };
    Value *const first = factor(0);
    sum = builder.CreateFMA(first, factor(1), sum);
  }
  Value *const clamped =
      floatBuiltin(builder, "clamp", {sum, ConstantFP::getZero(call.type), ConstantFP::get(call.type, 1)});
  return builder.CreateSelect(call.x[3], clamped, sum);
}

} // namespace

Value *raiseArithmeticIntrinsic(const BuiltinCall &call) {
  if (call.x.empty()) return nullptr;
  if (call.name == "fdot2") return dotOfHalves(call);
  if (call.x[0]->getType()->isFloatingPointTy()) return raiseFloat(call);
  return call.type->isIntegerTy() ? raiseInteger(call) : nullptr;
}

} // namespace gridkiln::compiler::amdgpu
