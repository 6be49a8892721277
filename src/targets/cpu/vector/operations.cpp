#include "targets/cpu/vector/operations.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridkiln::cpu {
namespace {

/// What depends on the lane alone becomes a constant, and a shuffle by a constant is one instruction.
Value *folded(Instruction *instruction) {
  Constant *constant = ConstantFoldInstruction(instruction, instruction->getDataLayout());
  if (!constant) return instruction;
  instruction->eraseFromParent();
  return constant;
}

/// The same operation on vectors. Operands that `staysScalar` keep their form.
Value *widenAsItIs(Lanes &lanes, Instruction &instruction, bool uniformStaysScalar = false) {
  Instruction *result = lanes.copy(instruction, [&](Value *operand) {
    return uniformStaysScalar && lanes.shapes[operand].isUniform() ? lanes.base(operand) : lanes.vector(operand);
  });
  result->mutateType(lanes.widen(instruction.getType()));
  return folded(result);
}

bool wantsQuotient(const Instruction &division) {
  return division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::UDiv;
}

/// The processor divides no integer vectors, and traps on a zero. Doubles are exact for 32 bits, and never trap.
/// `b` is a scalar if all lanes share it.
Value *divideAsDoubles(Lanes &lanes, Value *a, Value *b, bool isSigned, bool wantsQuotient) {
  IRBuilderBase &builder = lanes.builder;
  const auto toDouble = [&](Value *value) {
    return builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, value,
                              value->getType()->getWithNewType(builder.getDoubleTy()));
  };
  Value *ratio = toDouble(a);
  if (b->getType()->isVectorTy()) {
    ratio = builder.CreateFDiv(ratio, toDouble(b));
  } else {
    // A reciprocal that is a little too large: a whole quotient is reached, and no other gets to the next one.
    Value *reciprocal = builder.CreateFDiv(ConstantFP::get(builder.getDoubleTy(), 1 + 0x1p-50), toDouble(b));
    ratio = builder.CreateFMul(ratio, lanes.splat(reciprocal));
    b = lanes.splat(b);
  }
  Value *quotient = builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, a->getType());
  return wantsQuotient ? quotient : builder.CreateSub(a, builder.CreateMul(quotient, b));
}

/// Most 64-bit numbers that are divided are indices, and small.
Value *divideWide(Lanes &lanes, Instruction &division, Value *a, Value *b) {
  IRBuilderBase &builder = lanes.builder;
  Value *both = builder.CreateOr(a, lanes.vector(division.getOperand(1)));
  Value *isLarge = builder.CreateFreeze(builder.CreateICmpUGT(both, ConstantInt::get(a->getType(), INT32_MAX)));
  BasicBlock *small = lanes.newBlock(), *large = lanes.newBlock(), *after = lanes.newBlock();
  builder.CreateCondBr(lanes.any(lanes.where(isLarge)), large, small);

  builder.SetInsertPoint(small);
  Value *words = builder.CreateTrunc(a, a->getType()->getWithNewBitWidth(32));
  words = divideAsDoubles(lanes, words, builder.CreateTrunc(b, b->getType()->getWithNewBitWidth(32)),
                          /*isSigned=*/true, wantsQuotient(division));
  Value *quick = builder.CreateZExt(words, a->getType());
  builder.CreateBr(after);

  builder.SetInsertPoint(large);
  Value *slow = lanes.runByLane(division);
  large = builder.CreateBr(after)->getParent();

  builder.SetInsertPoint(after);
  PHINode *result = builder.CreatePHI(a->getType(), 2);
  result->addIncoming(quick, small);
  result->addIncoming(slow, large);
  return result;
}

Value *divide(Lanes &lanes, Instruction &division) {
  const unsigned bits = division.getType()->getIntegerBitWidth();
  Value *divisor = division.getOperand(1);
  const APInt *constant = nullptr;
  if (match(divisor, m_APInt(constant)) && !constant->isZero() && !constant->isAllOnes() &&
      (bits <= 32 || (bits == 64 && constant->isPowerOf2())))
    return widenAsItIs(lanes, division);
  if (bits > 32 && bits != 64) return lanes.runByLane(division);

  Value *a = lanes.vector(division.getOperand(0));
  Value *b = lanes.shapes[divisor].isUniform() ? lanes.base(divisor) : lanes.vector(divisor);
  if (bits == 64) return divideWide(lanes, division, a, b);
  const bool isSigned = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  return divideAsDoubles(lanes, a, b, isSigned, wantsQuotient(division));
}

/// The back end would take the lanes apart.
Value *convertWithSaturation(Lanes &lanes, IntrinsicInst &call) {
  IRBuilderBase &builder = lanes.builder;
  const bool isSigned = call.getIntrinsicID() == Intrinsic::fptosi_sat;
  const unsigned bits = call.getType()->getIntegerBitWidth();
  Value *x = lanes.vector(call.getArgOperand(0));
  if (x->getType()->getScalarSizeInBits() < 32) x = builder.CreateFPExt(x, lanes.widen(builder.getFloatTy()));
  Type *type = lanes.widen(call.getType());
  const auto real = [&](double value) { return ConstantFP::get(x->getType(), value); };
  const double end = std::ldexp(1.0, bits - isSigned);
  Value *result = builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, x, type);
  result = builder.CreateSelect(
      builder.CreateFCmpOGE(x, real(end)),
      ConstantInt::get(type, isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)), result);
  if (isSigned)
    result = builder.CreateSelect(builder.CreateFCmpOLT(x, real(-end)),
                                  ConstantInt::get(type, APInt::getSignedMinValue(bits)), result);
  return builder.CreateSelect(isSigned ? builder.CreateFCmpUNO(x, x) : builder.CreateFCmpULT(x, real(0)),
                              Constant::getNullValue(type), result);
}

/// Those that become instructions, and not a call for every lane.
bool hasVectorInstructions(Intrinsic::ID id) {
  constexpr StringLiteral names =
      "fabs copysign sqrt fma fmuladd minnum maxnum minimum maximum minimumnum maximumnum floor ceil trunc rint "
      "nearbyint round roundeven is.fpclass abs smin smax umin umax scmp ucmp ctpop ctlz cttz bswap bitreverse fshl "
      "fshr sadd.sat ssub.sat uadd.sat usub.sat sadd.with.overflow ssub.with.overflow smul.with.overflow "
      "uadd.with.overflow usub.with.overflow umul.with.overflow";
  return is_contained(split(names, ' '), Intrinsic::getBaseName(id).substr(StringRef("llvm.").size()));
}

Value *widenCall(Lanes &lanes, CallInst &call) {
  IRBuilderBase &builder = lanes.builder;
  if (call.doesNotReturn() && call.getCalledFunction() && call.getCalledFunction()->isDeclaration()) {
    lanes.noteLanes();
    Value *lane = lanes.firstOf(lanes.toBits(lanes.mask));
    lanes.copy(call, [&](Value *operand) { return lanes.inLane(operand, lane); });
    return call.getType()->isVoidTy() ? nullptr : PoisonValue::get(lanes.widen(call.getType()));
  }
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::not_intrinsic || call.arg_empty() || !isPlainElement(call.getArgOperand(0)->getType()))
    return lanes.runByLane(call);
  if ((id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat) && isPlainElement(call.getType()))
    return convertWithSaturation(lanes, cast<IntrinsicInst>(call));
  if (!hasVectorInstructions(id)) return lanes.runByLane(call);
  SmallVector<Value *> arguments;
  for (const auto [index, argument] : enumerate(call.args()))
    arguments.push_back(isVectorIntrinsicWithScalarOpAtArg(id, index, nullptr) ? argument.get()
                                                                               : lanes.vector(argument));
  CallInst *result = builder.CreateIntrinsic(lanes.widen(call.getType()), id, arguments);
  if (isa<FPMathOperator>(call)) result->copyFastMathFlags(&call);
  return folded(result);
}

/// Between a vector of the thread's own and one number, or another such vector.
Value *repack(Lanes &lanes, BitCastInst &cast) {
  IRBuilderBase &builder = lanes.builder;
  Type *from = cast.getSrcTy(), *to = cast.getDestTy();
  if (cast.getType()->getPrimitiveSizeInBits() > 64 || from->isPtrOrPtrVectorTy()) return lanes.runByLane(cast);
  const auto integers = [&](unsigned bits) { return lanes.widen(builder.getIntNTy(bits)); };
  const unsigned bits = to->getPrimitiveSizeInBits(), fromBits = from->getScalarSizeInBits(),
                 toBits = to->getScalarSizeInBits();
  Value *source = lanes.vector(cast.getOperand(0)), *whole = Constant::getNullValue(integers(bits));
  for (unsigned i = 0; i < bits / fromBits; ++i) {
    // An element that is poison must not spoil the others.
    Value *part = from->isVectorTy() ? builder.CreateFreeze(builder.CreateExtractValue(source, i)) : source;
    part = builder.CreateZExt(builder.CreateBitCast(part, integers(fromBits)), whole->getType());
    whole = builder.CreateOr(builder.CreateShl(part, i * fromBits), whole);
  }
  if (!to->isVectorTy()) return builder.CreateBitCast(whole, lanes.widen(to));
  Value *result = PoisonValue::get(lanes.widen(to));
  for (unsigned i = 0; i < bits / toBits; ++i) {
    Value *part = builder.CreateTrunc(builder.CreateLShr(whole, i * toBits), integers(toBits));
    result = builder.CreateInsertValue(result, builder.CreateBitCast(part, lanes.widen(to->getScalarType())), i);
  }
  return result;
}

/// The position that an `extractelement` or `insertelement` names, if it is fixed and within the vector.
std::optional<unsigned> fixedPosition(const Instruction &instruction) {
  const auto *index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
  const unsigned count = cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements();
  return index && index->getValue().ult(count) ? std::optional<unsigned>(index->getZExtValue()) : std::nullopt;
}

} // namespace

Value *emitBase(Lanes &lanes, Instruction &instruction) {
  IRBuilderBase &builder = lanes.builder;
  const auto base = [&](Value *operand) { return lanes.base(operand); };
  if (all_of(instruction.operands(), [&](Value *operand) { return lanes.shapes[operand].isUniform(); })) {
    if (instruction.mayReadOrWriteMemory()) lanes.noteLanes();
    return folded(lanes.copy(instruction, base));
  }
  // Lane 0 may be inactive, and then break the promises that flags make.
  Value *first = instruction.getOperand(0);
  if (match(&instruction, m_DisjointOr(m_Value(), m_Value())))
    return builder.CreateAdd(base(first), base(instruction.getOperand(1)));
  if (isa<SExtInst, ZExtInst>(instruction) && !lanes.shapes.isAligned(first))
    return builder.CreateIntCast(base(first), instruction.getType(), /*isSigned=*/lanes.shapes[first].stride > 0);
  Instruction *result = lanes.copy(instruction, base);
  result->dropPoisonGeneratingFlags();
  return folded(result);
}

Value *emitVector(Lanes &lanes, Instruction &instruction) {
  IRBuilderBase &builder = lanes.builder;
  const auto vector = [&](unsigned index) { return lanes.vector(instruction.getOperand(index)); };
  if (auto *call = dyn_cast<CallInst>(&instruction)) return widenCall(lanes, *call);
  if (isa<ExtractValueInst, InsertValueInst, FreezeInst>(instruction)) return widenAsItIs(lanes, instruction);
  if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    const std::optional<unsigned> position = fixedPosition(instruction);
    if (!position) return lanes.runByLane(instruction);
    Value *whole = vector(0);
    return isa<ExtractElementInst>(instruction) ? builder.CreateExtractValue(whole, *position)
                                                : builder.CreateInsertValue(whole, vector(1), *position);
  }
  if (auto *select = dyn_cast<SelectInst>(&instruction); select && !select->getCondition()->getType()->isVectorTy()) {
    const std::array operands = {vector(0), vector(1), vector(2)};
    return lanes.blend(operands[0], operands[1], operands[2]);
  }
  if (instruction.getType()->isVectorTy() ||
      any_of(instruction.operands(), [](Value *operand) { return operand->getType()->isVectorTy(); }))
    return isa<BitCastInst>(instruction) ? repack(lanes, cast<BitCastInst>(instruction)) : lanes.runByLane(instruction);
  // The result of a warp operation, which is the low half of what the service returns.
  if (Value *low = nullptr; isa<TruncInst>(instruction) && instruction.getType()->isIntegerTy(32) &&
                            isa<CallInst>(instruction.getOperand(0)) &&
                            match(vector(0), m_Or(m_Shl(m_Value(), m_SpecificInt(32)), m_ZExt(m_Value(low)))) &&
                            low->getType() == lanes.widen(instruction.getType()))
    return low;
  if (instruction.isIntDivRem()) return divide(lanes, instruction);
  if (isa<GetElementPtrInst>(instruction)) {
    const bool hasVector = !all_of(instruction.operands(), [&](Value *v) { return lanes.shapes[v].isUniform(); });
    return hasVector ? widenAsItIs(lanes, instruction, true) : lanes.splat(emitBase(lanes, instruction));
  }
  if (instruction.getOpcode() != Instruction::FRem &&
      isa<BinaryOperator, UnaryOperator, CmpInst, CastInst>(instruction))
    return widenAsItIs(lanes, instruction);
  return lanes.runByLane(instruction);
}

} // namespace gridkiln::cpu
