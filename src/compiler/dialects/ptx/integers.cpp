// Integer arithmetic.
#include "compiler/address_spaces.h"
#include "compiler/dialects/ptx/operation.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

/// A variable, because a chain of additions often spans several statements.
Value *carryFlag(IRBuilderBase &builder) {
  Module &module = *builder.GetInsertBlock()->getModule();
  constexpr StringRef name = carryName;
  return module.getOrInsertGlobal(name, builder.getInt8Ty(), [&] {
    return new GlobalVariable(module, builder.getInt8Ty(), false, GlobalValue::InternalLinkage, builder.getInt8(0),
                              name, nullptr, GlobalValue::NotThreadLocal, space::local);
  });
}

Value *addOrSubtract(Operation &operation, Value *a, Value *b) {
  IRBuilderBase &builder = operation.builder;
  const bool subtracts = operation.opcode.starts_with("sub");
  const Instruction::BinaryOps kind = subtracts ? Instruction::Sub : Instruction::Add;
  const bool carriesIn = operation.opcode.ends_with("c"), carriesOut = operation.take("cc");
  if (operation.take("sat"))
    return builder.CreateBinaryIntrinsic(subtracts ? Intrinsic::ssub_sat : Intrinsic::sadd_sat, a, b);
  if (!carriesIn && !carriesOut) return builder.CreateBinOp(kind, a, b);

  const unsigned width = a->getType()->getIntegerBitWidth();
  Type *wide = builder.getIntNTy(2 * width);
  Value *left = builder.CreateZExt(a, wide);
  Value *sum = builder.CreateBinOp(kind, left, builder.CreateZExt(b, wide));
  if (carriesIn)
    sum = builder.CreateBinOp(
        kind, sum, builder.CreateZExtOrTrunc(builder.CreateLoad(builder.getInt8Ty(), carryFlag(builder)), wide));
  if (carriesOut)
    builder.CreateStore(
        builder.CreateZExt(builder.CreateIsNotNull(builder.CreateLShr(sum, width)), builder.getInt8Ty()),
        carryFlag(builder));
  return builder.CreateTrunc(sum, a->getType());
}

Value *multiply(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const ValueType type = operation.type();
  const bool isShort = operation.opcode.ends_with("24");
  const auto factor = [&](unsigned index) {
    return builder.CreateIntCast(operation.read(index, isShort ? builder.getIntNTy(24) : type.type),
                                 builder.getIntNTy(2 * type.bits()), type.isSigned());
  };
  Value *first = factor(1);
  Value *product = builder.CreateMul(first, factor(2));
  const StringRef half = operation.takeOneOf({"lo", "hi", "wide"});
  if (half == "hi") product = builder.CreateLShr(product, isShort ? type.bits() / 2 : type.bits());
  return half == "wide" ? product : builder.CreateTrunc(product, type.type);
}

/// Unlike in LLVM, dividing by zero is allowed, and gives some value.
Value *divide(Operation &operation, Value *a, Value *b) {
  IRBuilderBase &builder = operation.builder;
  const bool isSigned = operation.type().isSigned();
  const Instruction::BinaryOps kind = operation.opcode == "div" ? (isSigned ? Instruction::SDiv : Instruction::UDiv)
                                                                : (isSigned ? Instruction::SRem : Instruction::URem);
  Value *isZero = builder.CreateIsNull(b);
  Value *result = builder.CreateBinOp(kind, a, builder.CreateSelect(isZero, ConstantInt::get(b->getType(), 1), b));
  return builder.CreateSelect(isZero, Constant::getAllOnesValue(b->getType()), result);
}

/// `dp4a` multiplies four bytes by four; `dp2a` two halves by two of the bytes.
Value *dotProduct(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const unsigned count = operation.opcode == "dp4a" ? 4 : 2;
  const unsigned firstByte = count == 2 && operation.takeOneOf({"lo", "hi"}) == "hi" ? 2 : 0;
  const auto field = [&](unsigned source, unsigned width, unsigned index) {
    Value *shifted = builder.CreateLShr(operation.readWord(source + 1), width * index);
    return builder.CreateIntCast(builder.CreateTrunc(shifted, builder.getIntNTy(width)), builder.getInt32Ty(),
                                 operation.type(source).isSigned());
  };
  Value *sum = operation.readWord(3);
  for (unsigned i = 0; i < count; ++i) {
    Value *first = field(0, 32 / count, i);
    sum = builder.CreateAdd(sum, builder.CreateMul(first, field(1, 8, firstByte + i)));
  }
  return sum;
}

Value *compute(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const StringRef opcode = operation.opcode;
  const bool isSigned = operation.type().isSigned();
  if (opcode == "mul" || opcode == "mul24") return multiply(operation);
  if (opcode == "mad" || opcode == "madc" || opcode == "mad24") {
    Value *product = multiply(operation);
    return addOrSubtract(operation, product, operation.read(3, product->getType()));
  }
  if (opcode == "dp4a" || opcode == "dp2a") return dotProduct(operation);
  if (opcode == "neg") return builder.CreateNeg(operation.read(1));
  if (opcode == "abs") return builder.CreateBinaryIntrinsic(Intrinsic::abs, operation.read(1), builder.getFalse());
  if (!is_contained({"add", "addc", "sub", "subc", "div", "rem", "min", "max", "sad"}, opcode)) return nullptr;

  Value *a = operation.read(1), *b = operation.read(2);
  if (opcode == "div" || opcode == "rem") return divide(operation, a, b);
  if (opcode.starts_with("add") || opcode.starts_with("sub")) return addOrSubtract(operation, a, b);
  Value *low = builder.CreateBinaryIntrinsic(isSigned ? Intrinsic::smin : Intrinsic::umin, a, b);
  Value *high = builder.CreateBinaryIntrinsic(isSigned ? Intrinsic::smax : Intrinsic::umax, a, b);
  if (opcode == "sad") {
    Value *difference = builder.CreateSub(high, low);
    return builder.CreateAdd(difference, operation.read(3));
  }
  Value *chosen = opcode == "min" ? low : high;
  return operation.take("relu")
             ? builder.CreateBinaryIntrinsic(Intrinsic::smax, chosen, Constant::getNullValue(a->getType()))
             : chosen;
}

} // namespace

bool emitInteger(Operation &operation) {
  Value *result = operation.typeCount() != 0 && operation.type().isInteger() ? compute(operation) : nullptr;
  if (result) operation.write(result);
  return result != nullptr;
}

} // namespace gridkiln::compiler::ptx
