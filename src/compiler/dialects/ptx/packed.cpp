// Integers packed in a word: the video instructions behind `__vadd4` and its kin, and the `s16x2` and `u16x2` types.
#include "compiler/dialects/ptx/operation.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

/// The parts of a word, each extended to 32 bits, so that no result overflows.
Value *unpack(Operation &operation, unsigned index, unsigned count, bool isSigned) {
  IRBuilderBase &builder = operation.builder;
  Value *parts = operation.read(index, FixedVectorType::get(builder.getIntNTy(32 / count), count));
  return builder.CreateIntCast(parts, FixedVectorType::get(builder.getInt32Ty(), count), isSigned);
}

Value *compute(Operation &operation, StringRef name, Value *a, Value *b) {
  IRBuilderBase &builder = operation.builder;
  if (name == "add") return builder.CreateAdd(a, b);
  if (name == "sub") return builder.CreateSub(a, b);
  if (name == "absdiff")
    return builder.CreateBinaryIntrinsic(Intrinsic::abs, builder.CreateSub(a, b), builder.getFalse());
  if (name == "min" || name == "max")
    return builder.CreateBinaryIntrinsic(name == "min" ? Intrinsic::smin : Intrinsic::smax, a, b);
  if (name == "avrg") { // A half rounds away from zero.
    Value *sum = builder.CreateAdd(a, b);
    return builder.CreateAShr(builder.CreateAdd(sum, builder.CreateZExt(builder.CreateIsNotNeg(sum), a->getType())), 1);
  }
  const auto predicate = StringSwitch<CmpInst::Predicate>(operation.takeOneOf({"eq", "ne", "lt", "le", "gt", "ge"}))
                             .Case("eq", CmpInst::ICMP_EQ)
                             .Case("ne", CmpInst::ICMP_NE)
                             .Case("lt", CmpInst::ICMP_SLT)
                             .Case("le", CmpInst::ICMP_SLE)
                             .Case("gt", CmpInst::ICMP_SGT)
                             .Default(CmpInst::ICMP_SGE);
  return builder.CreateZExt(builder.CreateICmp(predicate, a, b), a->getType());
}

Value *atLeast(IRBuilderBase &builder, Value *value, int low) {
  return builder.CreateBinaryIntrinsic(Intrinsic::smax, value, ConstantInt::getSigned(value->getType(), low));
}

void emitVideo(Operation &operation, StringRef name, unsigned count) {
  IRBuilderBase &builder = operation.builder;
  const unsigned firstType = name == "set" ? 0 : 1, width = 32 / count;
  Value *a = unpack(operation, 1, count, operation.type(firstType).isSigned());
  Value *result = compute(operation, name, a, unpack(operation, 2, count, operation.type(firstType + 1).isSigned()));
  Value *accumulator = operation.readWord(3);
  if (operation.take("add")) return operation.write(builder.CreateAdd(builder.CreateAddReduce(result), accumulator));
  if (operation.take("sat")) {
    const int low = operation.type().isSigned() ? -(1 << (width - 1)) : 0;
    result = builder.CreateBinaryIntrinsic(Intrinsic::smin, atLeast(builder, result, low),
                                           ConstantInt::get(result->getType(), low + (1 << width) - 1));
  }
  operation.write(builder.CreateTrunc(result, result->getType()->getWithNewBitWidth(width)));
}

} // namespace

bool emitPacked(Operation &operation) {
  StringRef name = operation.opcode;
  if (name.consume_front("v") && (name.ends_with("2") || name.ends_with("4")) &&
      is_contained({"add", "sub", "absdiff", "min", "max", "avrg", "set"}, name.drop_back())) {
    emitVideo(operation, name.drop_back(), name.back() - '0');
    return true;
  }
  if (operation.typeCount() != 1 || !is_contained({"s16x2", "u16x2"}, operation.type().name) ||
      !is_contained({"add", "min", "max"}, operation.opcode))
    return false;
  const ValueType type = operation.type();
  Value *a = unpack(operation, 1, 2, type.isSigned());
  Value *result = compute(operation, operation.opcode, a, unpack(operation, 2, 2, type.isSigned()));
  if (operation.take("relu")) result = atLeast(operation.builder, result, 0);
  operation.write(operation.builder.CreateTrunc(result, type.type));
  return true;
}

} // namespace gridkiln::compiler::ptx
