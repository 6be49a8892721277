#include "targets/spirv/passes/resize_integers.h"

#include "targets/spirv/builtins.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

using namespace llvm;

namespace gridkiln::spirv {
namespace {

/// The least significant first.
using Words = SmallVector<Value *, 4>;

Type *containerOf(Type *type) {
  const unsigned width = type->getIntegerBitWidth();
  return Type::getIntNTy(type->getContext(),
                         width > 64 ? alignTo(width, 64) : std::max<unsigned>(8, PowerOf2Ceil(width)));
}

class WideArithmetic {
public:
  WideArithmetic(IRBuilderBase &builder, Type *type)
      : builder(builder), type(type), count(type->getIntegerBitWidth() / 64), zero(builder.getInt64(0)) {}

  Value *compute(Instruction::BinaryOps opcode, Value *left, Value *right) {
    Words x = split(left);
    if (Instruction::isShift(opcode)) return join(shift(opcode, x, builder.CreateTrunc(right, builder.getInt64Ty())));
    const Words y = split(right);
    if (opcode == Instruction::Mul) return join(multiply(x, y));
    if (opcode == Instruction::Add || opcode == Instruction::Sub) return join(add(opcode, x, y));
    for (auto [word, other] : zip(x, y)) word = builder.CreateBinOp(opcode, word, other);
    return join(x);
  }

  /// The highest words that differ decide.
  Value *compare(CmpInst::Predicate predicate, Value *left, Value *right) {
    const Words x = split(left), y = split(right);
    const CmpInst::Predicate ofLowWords = ICmpInst::getUnsignedPredicate(predicate);
    Value *result = builder.CreateICmp(ofLowWords, x[0], y[0]);
    for (unsigned index = 1; index < count; ++index)
      result =
          builder.CreateSelect(builder.CreateICmpEQ(x[index], y[index]), result,
                               builder.CreateICmp(index + 1 == count ? predicate : ofLowWords, x[index], y[index]));
    return result;
  }

  /// Of a value that is a whole number of words.
  Value *extendSign(Value *value) {
    Words words = split(value);
    words.resize(count, builder.CreateAShr(words.back(), 63));
    return join(words);
  }

private:
  Words split(Value *value) {
    Words words(value->getType()->getIntegerBitWidth() / 64);
    const auto *const constant = dyn_cast<ConstantInt>(value);
    if (!constant) value = builder.CreateBitCast(value, FixedVectorType::get(builder.getInt64Ty(), words.size()));
    for (auto [index, word] : enumerate(words))
      word = constant ? builder.getInt(constant->getValue().extractBits(64, 64 * index))
                      : builder.CreateExtractElement(value, index);
    return words;
  }

  Value *join(const Words &words) {
    Value *vector = PoisonValue::get(FixedVectorType::get(builder.getInt64Ty(), count));
    for (auto [index, word] : enumerate(words)) vector = builder.CreateInsertElement(vector, word, index);
    return builder.Insert(new BitCastInst(vector, type));
  }

  /// Adds or subtracts in place, and returns the carry or the borrow.
  Value *step(Instruction::BinaryOps opcode, Value *&word, Value *other) {
    Value *const before = std::exchange(word, builder.CreateBinOp(opcode, word, other));
    Value *const wrapped =
        opcode == Instruction::Add ? builder.CreateICmpULT(word, other) : builder.CreateICmpULT(before, other);
    return builder.CreateZExt(wrapped, builder.getInt64Ty());
  }

  Words add(Instruction::BinaryOps opcode, Words x, const Words &y) {
    Value *carry = zero;
    for (auto [word, other] : zip(x, y)) {
      Value *const own = step(opcode, word, other);
      carry = builder.CreateOr(own, step(opcode, word, carry));
    }
    return x;
  }

  Words multiply(const Words &x, const Words &y) {
    Words product(count, zero);
    for (unsigned row = 0; row < count; ++row) {
      if (y[row] == zero) continue;
      Value *carry = zero;
      for (unsigned column = 0; row + column < count; ++column) {
        Value *&word = product[row + column];
        Value *const own = step(Instruction::Add, word, builder.CreateMul(x[column], y[row]));
        carry = builder.CreateAdd(own, step(Instruction::Add, word, carry));
        carry = builder.CreateAdd(carry, callBuiltin(builder, "mul_hi", {x[column], y[row]}));
      }
    }
    return product;
  }

  /// By whole words, a power of two at a time, and then by the bits that are left.
  Words shift(Instruction::BinaryOps opcode, Words words, Value *distance) {
    const bool left = opcode == Instruction::Shl;
    Value *const fill = opcode == Instruction::AShr ? builder.CreateAShr(words.back(), 63) : zero;
    if (left) std::ranges::reverse(words);
    const auto at = [&](unsigned index) { return index < count ? words[index] : fill; };
    for (unsigned stride = 1; stride < count; stride *= 2) {
      Value *const moves = builder.CreateIsNotNull(builder.CreateAnd(distance, 64 * stride));
      for (unsigned index = 0; index < count; ++index)
        words[index] = builder.CreateSelect(moves, at(index + stride), words[index]);
    }
    const auto away = left ? Instruction::Shl : Instruction::LShr, back = left ? Instruction::LShr : Instruction::Shl;
    Value *const bits = builder.CreateAnd(distance, 63), *const rest = builder.CreateXor(bits, 63);
    for (unsigned index = 0; index < count; ++index) {
      // In two steps, as a shift by the whole width would be poison.
      Value *const entering = builder.CreateBinOp(back, at(index + 1), builder.getInt64(1));
      words[index] =
          builder.CreateOr(builder.CreateBinOp(away, words[index], bits), builder.CreateBinOp(back, entering, rest));
    }
    if (left) std::ranges::reverse(words);
    return words;
  }

  IRBuilderBase &builder;
  Type *const type;
  const unsigned count;
  Value *const zero;
};

Value *resizeOperator(IRBuilderBase &builder, BinaryOperator &operation) {
  Type *const type = operation.getType(), *const container = containerOf(type);
  const Instruction::BinaryOps opcode = operation.getOpcode();
  Value *const left = operation.getOperand(0), *const right = operation.getOperand(1);
  if (isPlainType(type) && (type == container || operation.isBitwiseLogicOp())) return nullptr;
  if (type == container)
    return operation.isIntDivRem() ? nullptr : WideArithmetic(builder, type).compute(opcode, left, right);
  const bool divides = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Value *const x = builder.CreateIntCast(left, container, divides || opcode == Instruction::AShr);
  return builder.CreateTrunc(builder.CreateBinOp(opcode, x, builder.CreateIntCast(right, container, divides)), type);
}

Value *resizeComparison(IRBuilderBase &builder, ICmpInst &comparison) {
  Value *const left = comparison.getOperand(0), *const right = comparison.getOperand(1);
  Type *const type = left->getType(), *const container = containerOf(type);
  if (type == container)
    return isPlainType(type) ? nullptr : WideArithmetic(builder, type).compare(comparison.getPredicate(), left, right);
  Value *const x = builder.CreateIntCast(left, container, comparison.isSigned());
  return builder.CreateICmp(comparison.getPredicate(), x,
                            builder.CreateIntCast(right, container, comparison.isSigned()));
}

Value *extendSign(IRBuilderBase &builder, Value *value, Type *type) {
  Type *const from = value->getType(), *const container = containerOf(type);
  if (isPlainType(from) && isPlainType(type)) return nullptr;
  if (!isPlainType(from) && from != containerOf(from)) {
    const unsigned spare = containerOf(from)->getIntegerBitWidth() - from->getIntegerBitWidth();
    value = builder.CreateAShr(builder.CreateShl(builder.CreateZExt(value, containerOf(from)), spare), spare);
    return builder.CreateSExtOrTrunc(value, type);
  }
  if (type != container) return builder.CreateTrunc(builder.CreateSExt(value, container), type);
  if (isPlainType(from)) value = builder.CreateSExt(value, builder.getInt64Ty());
  return WideArithmetic(builder, type).extendSign(value);
}

Value *resizeCast(IRBuilderBase &builder, CastInst &cast) {
  Value *const value = cast.getOperand(0);
  Type *const from = value->getType(), *const type = cast.getType(), *const word = builder.getInt64Ty();
  switch (const Instruction::CastOps opcode = cast.getOpcode()) {
  case Instruction::SExt:
    return extendSign(builder, value, type);
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    if (from == containerOf(from)) return nullptr;
    return builder.CreateCast(opcode, builder.CreateIntCast(value, containerOf(from), isa<SIToFPInst>(cast)), type);
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    if (type == containerOf(type)) return nullptr;
    return builder.CreateTrunc(builder.CreateCast(opcode, value, containerOf(type)), type);
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr:
    if (type == word && opcode == Instruction::PtrToInt) return nullptr;
    return builder.CreateZExtOrTrunc(builder.Insert(new PtrToIntInst(value, word)), type);
  case Instruction::IntToPtr:
    return from == word ? nullptr : builder.CreateIntToPtr(builder.CreateZExtOrTrunc(value, word), type);
  default:
    return nullptr;
  }
}

} // namespace

Value *resizeInteger(IRBuilderBase &builder, Instruction &instruction) {
  if (instruction.getType()->isVectorTy()) return nullptr;
  if (auto *cast = dyn_cast<CastInst>(&instruction)) return resizeCast(builder, *cast);
  if (!isa<BinaryOperator, ICmpInst>(instruction) || !instruction.getOperand(0)->getType()->isIntegerTy())
    return nullptr;
  auto *const comparison = dyn_cast<ICmpInst>(&instruction);
  return comparison ? resizeComparison(builder, *comparison)
                    : resizeOperator(builder, cast<BinaryOperator>(instruction));
}

bool expandWideDivisions(Module &module) {
  SmallVector<BinaryOperator *> divisions;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy() && !isPlainType(instruction.getType()))
        divisions.push_back(cast<BinaryOperator>(&instruction));
  for (BinaryOperator *division : reverse(divisions))
    if (division->getOpcode() == Instruction::SDiv || division->getOpcode() == Instruction::UDiv)
      expandDivision(division);
    else
      expandRemainder(division);
  return !divisions.empty();
}

} // namespace gridkiln::spirv
