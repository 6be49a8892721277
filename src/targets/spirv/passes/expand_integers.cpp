#include "targets/spirv/passes/expand_integers.h"

#include "compiler/passes/rewrite.h"
#include "targets/spirv/builtins.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::spirv {
namespace {

class Expansion {
public:
  Expansion(IRBuilderBase &builder, IntrinsicInst &call)
      : builder(builder), call(call), x(call.getArgOperand(0)),
        y(call.arg_size() > 1 ? call.getArgOperand(1) : nullptr), type(x->getType()),
        width(type->getIntegerBitWidth()) {}

  Value *build() {
    if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&call))
      return builder.CreateSelect(builder.CreateICmp(extreme->getPredicate(), x, y), x, y);
    if (auto *order = dyn_cast<CmpIntrinsic>(&call))
      return builder.CreateSub(builder.CreateZExt(builder.CreateICmp(order->getGTPredicate(), x, y), call.getType()),
                               builder.CreateZExt(builder.CreateICmp(order->getLTPredicate(), x, y), call.getType()));
    if (auto *operation = dyn_cast<BinaryOpIntrinsic>(&call)) return checked(*operation);
    switch (const Intrinsic::ID id = call.getIntrinsicID()) {
    case Intrinsic::abs:
      return builder.CreateSelect(builder.CreateIsNeg(x), builder.CreateNeg(x), x);
    case Intrinsic::sshl_sat:
    case Intrinsic::ushl_sat:
      return shiftSaturating(id == Intrinsic::sshl_sat);
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return funnelShift(id == Intrinsic::fshl);
    case Intrinsic::bswap:
    case Intrinsic::bitreverse:
      return reverse(id == Intrinsic::bswap ? 8 : 1);
    case Intrinsic::ctpop:
    case Intrinsic::ctlz:
      return countBits(id == Intrinsic::ctlz);
    case Intrinsic::cttz:
      x = builder.CreateFreeze(x);
      x = builder.CreateAnd(builder.CreateNot(x), builder.CreateSub(x, number(1)));
      return countBits(false);
    case Intrinsic::clmul:
      return multiplyWithoutCarries();
    default:
      return nullptr;
    }
  }

private:
  Constant *number(uint64_t value) const { return ConstantInt::get(type, value); }

  /// The end of the range on the side of the first operand.
  Value *signedLimit() {
    return builder.CreateSelect(builder.CreateIsNeg(x), builder.getInt(APInt::getSignedMinValue(width)),
                                builder.getInt(APInt::getSignedMaxValue(width)));
  }

  Value *overflows(const BinaryOpIntrinsic &operation, Value *result) {
    const bool isSigned = operation.isSigned(), adds = operation.getBinaryOp() == Instruction::Add;
    if (operation.getBinaryOp() == Instruction::Mul) {
      Type *const wide = builder.getIntNTy(2 * width);
      Value *const exact =
          builder.CreateMul(builder.CreateIntCast(x, wide, isSigned), builder.CreateIntCast(y, wide, isSigned));
      return builder.CreateICmpNE(exact, builder.CreateIntCast(result, wide, isSigned));
    }
    if (!isSigned) return adds ? builder.CreateICmpULT(result, x) : builder.CreateICmpULT(x, y);
    return builder.CreateIsNeg(
        builder.CreateAnd(builder.CreateXor(x, result), builder.CreateXor(y, adds ? result : x)));
  }

  Value *checked(const BinaryOpIntrinsic &operation) {
    Value *const result = builder.CreateBinOp(operation.getBinaryOp(), x, y);
    Value *const overflow = overflows(operation, result);
    if (isa<WithOverflowInst>(operation)) return buildAggregate(builder, call.getType(), {result, overflow});
    Value *const limit = operation.isSigned()                          ? signedLimit()
                         : operation.getBinaryOp() == Instruction::Add ? Constant::getAllOnesValue(type)
                                                                       : number(0);
    return builder.CreateSelect(overflow, limit, result);
  }

  Value *shiftSaturating(bool isSigned) {
    Value *const result = builder.CreateShl(x, y);
    Value *const back = isSigned ? builder.CreateAShr(result, y) : builder.CreateLShr(result, y);
    return builder.CreateSelect(builder.CreateICmpEQ(back, x), result,
                                isSigned ? signedLimit() : Constant::getAllOnesValue(type));
  }

  /// The width is a power of two: `expandIntegerIntrinsic` has taken the others.
  Value *funnelShift(bool left) {
    Value *const count = builder.CreateAnd(call.getArgOperand(2), width - 1);
    Value *const rest = builder.CreateAnd(builder.CreateNeg(count), width - 1);
    Value *const joined =
        builder.CreateOr(builder.CreateShl(x, left ? count : rest), builder.CreateLShr(y, left ? rest : count));
    return x == y ? joined : builder.CreateSelect(builder.CreateIsNull(count), left ? x : y, joined);
  }

  /// Swaps halves, then quarters, down to fields of `unit` bits.
  Value *reverse(unsigned unit) {
    const unsigned whole = PowerOf2Ceil(width);
    Value *value = builder.CreateZExt(x, builder.getIntNTy(whole));
    for (unsigned field = whole / 2; field >= unit; field /= 2) {
      const APInt low = APInt::getSplat(whole, APInt::getLowBitsSet(2 * field, field));
      value = builder.CreateOr(builder.CreateShl(builder.CreateAnd(value, low), field),
                               builder.CreateAnd(builder.CreateLShr(value, field), low));
    }
    return builder.CreateTrunc(builder.CreateLShr(value, whole - width), type);
  }

  Value *countBits(bool leadingZeros) {
    const unsigned step = width <= 32 ? 32 : 64, whole = alignTo(width, step);
    Value *const words = builder.CreateBitCast(builder.CreateZExt(x, builder.getIntNTy(whole)),
                                               FixedVectorType::get(builder.getIntNTy(step), whole / step));
    Value *count = nullptr;
    for (unsigned index = 0; index < whole / step; ++index) {
      Value *const word = builder.CreateExtractElement(words, index);
      Value *const own = callBuiltin(builder, leadingZeros ? "clz" : "popcount", {word});
      Value *const sum = count ? builder.CreateAdd(count, own) : own;
      count = count && leadingZeros ? builder.CreateSelect(builder.CreateIsNull(word), sum, own) : sum;
    }
    if (leadingZeros) count = builder.CreateSub(count, builder.getIntN(step, whole - width));
    return builder.CreateZExtOrTrunc(count, type);
  }

  Value *multiplyWithoutCarries() {
    Value *product = number(0);
    for (unsigned bit = 0; bit < width; ++bit)
      product = builder.CreateXor(builder.CreateMul(x, builder.CreateAnd(y, APInt::getOneBitSet(width, bit))), product);
    return product;
  }

  IRBuilderBase &builder;
  IntrinsicInst &call;
  Value *x;
  Value *const y;
  Type *const type;
  const unsigned width;
};

} // namespace

Value *expandIntegerOperation(IRBuilderBase &builder, Instruction &instruction) {
  auto *const call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call || call->arg_empty() || !call->getArgOperand(0)->getType()->isIntegerTy()) return nullptr;
  return Expansion(builder, *call).build();
}

} // namespace gridkiln::spirv
