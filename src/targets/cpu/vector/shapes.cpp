#include "targets/cpu/vector/shapes.h"

#include "targets/cpu/vector/meetings.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridkiln::cpu {
namespace {

constexpr Shape uniform = {Shape::Exact}, varying = {Shape::Varying};
/// So that no product of two strides overflows.
constexpr unsigned strideBits = 28;

Shape likely(std::int64_t stride) { return {Shape::Likely, stride}; }

/// What holds of a value that has one shape or the other, the same in all lanes.
Shape either(const Shape &a, const Shape &b) {
  if (a.kind == Shape::Unseen || b.kind == Shape::Unseen) return a.kind == Shape::Unseen ? b : a;
  if (a.stride != b.stride) return varying;
  return {std::max(a.kind, b.kind), a.stride, std::min(a.zeros, b.zeros)};
}

/// When each lane chooses for itself. Most such choices with a stride are the edge cases of an index.
Shape mixed(const Shape &a, const Shape &b) {
  if (a.kind == Shape::Varying || b.kind == Shape::Varying) return varying;
  const std::int64_t stride = a.stride ? a.stride : b.stride;
  return stride != 0 && (b.stride == 0 || b.stride == stride) ? likely(stride) : varying;
}

/// Whether the lanes get one result from the same operands, and one execution serves them all.
bool isRepeatable(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallInst>(&instruction)) return !call->mayHaveSideEffects();
  return !isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

} // namespace

Shapes::Shapes(const ThreadFunction &thread) : width(thread.width), layout(thread.function->getDataLayout()) {
  known[thread[ThreadFunction::Lane]] = {Shape::Exact, 1, 32};
}

Shape Shapes::operator[](const Value *value) const {
  return known.lookup_or(value, isa<Instruction>(value) ? Shape() : uniform);
}

bool Shapes::update(const Instruction &instruction, bool isJoin) {
  const auto *phi = dyn_cast<PHINode>(&instruction);
  const Shape before = (*this)[&instruction];
  if (before.kind == Shape::Varying) return false;
  Shape shape = either(before, phi ? ofPhi(*phi, isJoin) : ofInstruction(instruction));
  if (shape.stride != 0) {
    Type *type = instruction.getType();
    const unsigned bits = type->isPointerTy() ? 64 : type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
    if (bits < 8 || bits > 64 || !isIntN(std::min(bits, strideBits), shape.stride * width)) shape = varying;
  }
  if (shape.kind == Shape::Varying) shape = varying;
  if (shape.kind != Shape::Exact || shape.stride == 0) shape.zeros = 0;
  known[&instruction] = shape;
  return shape != before;
}

unsigned Shapes::zerosOf(const Value *value) const {
  const Shape shape = (*this)[value];
  return shape.isUniform() ? computeKnownBits(value, layout).countMinTrailingZeros() : shape.zeros;
}

unsigned Shapes::laneBits(const Value *value) const {
  return llvm::bit_width(static_cast<std::uint64_t>((*this)[value].stride * (width - 1)));
}

bool Shapes::isAligned(const Value *value) const {
  const Shape shape = (*this)[value];
  return shape.kind == Shape::Exact && shape.stride > 0 && shape.zeros >= laneBits(value);
}

Shape Shapes::ofPhi(const PHINode &phi, bool isJoin) const {
  Shape shape;
  for (const Value *incoming : phi.incoming_values()) shape = either(shape, (*this)[incoming]);
  if (!isJoin && shape.kind != Shape::Varying) return shape;
  return phi.getNumIncomingValues() == 2 ? mixed((*this)[phi.getIncomingValue(0)], (*this)[phi.getIncomingValue(1)])
                                         : mixed(shape, shape);
}

Shape Shapes::ofInstruction(const Instruction &instruction) const {
  const auto operand = [&](unsigned index) { return (*this)[instruction.getOperand(index)]; };
  if (asksForActiveLanes(instruction)) return uniform;
  if (const std::optional<Meeting> meeting = Meeting::of(instruction)) {
    const bool differs = meeting->operation == WarpOperation::Shuffle || meeting->operation == WarpOperation::Match;
    return !differs && (*this)[meeting->partners].isUniform() ? uniform : varying;
  }
  if (!isRepeatable(instruction)) return varying;

  Shape common = uniform;
  for (const Value *value : instruction.operand_values()) common = either(common, (*this)[value]);
  if (common.kind != Shape::Varying) return common;

  if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction)) return ofAddress(*address);
  if (const auto *operation = dyn_cast<BinaryOperator>(&instruction)) return ofBinary(*operation);
  if (const auto *cast = dyn_cast<CastInst>(&instruction)) return ofCast(*cast);
  if (const auto *comparison = dyn_cast<ICmpInst>(&instruction)) return ofComparison(*comparison);
  if (isa<FreezeInst>(instruction)) return {operand(0).kind, operand(0).stride};
  if (isa<MinMaxIntrinsic>(instruction)) return mixed(operand(0), operand(1));
  if (isa<SelectInst>(instruction)) {
    const Shape shape = either(operand(1), operand(2));
    return operand(0).isUniform() && shape.kind != Shape::Varying ? shape : mixed(operand(1), operand(2));
  }
  return varying;
}

Shape Shapes::ofAddress(const GetElementPtrInst &address) const {
  SmallMapVector<Value *, APInt, 4> indices;
  APInt offset(64, 0);
  if (address.getType()->isVectorTy() || !address.collectOffset(layout, 64, indices, offset)) return varying;
  Shape shape = (*this)[address.getPointerOperand()];
  for (const auto &[index, scale] : indices) {
    const Shape own = (*this)[index];
    if (own.isUniform()) continue;
    if (!scale.isSignedIntN(strideBits)) return varying;
    // A narrow index is extended, and may have wrapped.
    shape.kind = std::max({shape.kind, own.kind, index->getType()->isIntegerTy(64) ? Shape::Exact : Shape::Likely});
    shape.stride += own.stride * scale.getSExtValue();
  }
  return {shape.kind, shape.stride};
}

Shape Shapes::ofBinary(const BinaryOperator &operation) const {
  const Value *left = operation.getOperand(0), *right = operation.getOperand(1);
  const Shape a = (*this)[left], b = (*this)[right];
  const Shape::Kind kind = std::max(a.kind, b.kind);
  if (kind == Shape::Varying || !operation.getType()->isIntegerTy()) return varying;
  if (match(&operation, m_AddLike(m_Value(), m_Value())))
    return {kind, a.stride + b.stride, std::min(zerosOf(left), zerosOf(right))};
  if (operation.getOpcode() == Instruction::Sub)
    return {kind, a.stride - b.stride, std::min(zerosOf(left), zerosOf(right))};
  if (b.stride != 0) return operation.getOpcode() == Instruction::And && a.stride == 0 ? likely(b.stride) : varying;

  const APInt *constant = nullptr;
  const bool isConstant = match(right, m_APInt(constant));
  const bool isLarge = !isConstant || constant->abs().uge(std::abs(a.stride) * width);
  switch (operation.getOpcode()) {
  case Instruction::Mul:
    if (!isConstant || !constant->isSignedIntN(strideBits)) return varying;
    return {kind, a.stride * constant->getSExtValue(), a.zeros + constant->countr_zero()};
  case Instruction::Shl:
    if (!isConstant || constant->uge(strideBits)) return varying;
    return {kind, a.stride << constant->getZExtValue(), a.zeros + static_cast<unsigned>(constant->getZExtValue())};
  case Instruction::UDiv:
  case Instruction::SDiv:
    return isLarge ? likely(0) : varying;
  case Instruction::URem:
  case Instruction::SRem:
    return isLarge ? likely(a.stride) : varying;
  default:
    if (isConstant) return ofBitwise(operation, *constant);
    return operation.getOpcode() == Instruction::And ? likely(a.stride) : varying;
  }
}

Shape Shapes::ofBitwise(const BinaryOperator &operation, const APInt &constant) const {
  const Value *value = operation.getOperand(0);
  const Shape shape = (*this)[value];
  if (operation.getOpcode() == Instruction::Xor && constant.isAllOnes()) return {shape.kind, -shape.stride};
  if (shape.stride < 0) return varying;
  const Shape::Kind kind = isAligned(value) ? Shape::Exact : Shape::Likely;
  const unsigned bits = laneBits(value), unused = llvm::countr_zero(static_cast<std::uint64_t>(shape.stride));
  if (operation.isShift()) {
    if (constant.uge(constant.getBitWidth())) return varying;
    const unsigned amount = constant.getZExtValue();
    if (amount >= bits) return {kind, 0};
    return amount <= unused ? Shape{kind, shape.stride >> amount, std::max(shape.zeros, amount) - amount} : varying;
  }
  const APInt touched = constant.extractBits(bits - unused, unused);
  if (operation.getOpcode() == Instruction::And) {
    if (touched.isZero()) return {kind, 0};
    return touched.isAllOnes() ? Shape{kind, shape.stride, shape.zeros} : varying;
  }
  return touched.isZero() ? Shape{kind, shape.stride, std::min(shape.zeros, constant.countr_zero())} : varying;
}

Shape Shapes::ofCast(const CastInst &cast) const {
  const Value *value = cast.getOperand(0);
  const Shape shape = (*this)[value];
  if (shape.kind == Shape::Varying) return varying;
  if (isa<ZExtInst, SExtInst>(cast)) {
    // Neither can have wrapped between lane 0 and an active lane.
    const bool isExact =
        isAligned(value) || (isa<ZExtInst>(cast) && cast.hasNonNeg()) || isKnownNonNegative(value, layout);
    return isExact ? shape : likely(shape.stride);
  }
  if (isa<TruncInst, AddrSpaceCastInst, PtrToIntInst>(cast)) return shape;
  return isa<IntToPtrInst>(cast) && value->getType()->isIntegerTy(64) ? shape : varying;
}

/// A test such as `threadIdx.x < 32` has one answer for a whole gang.
Shape Shapes::ofComparison(const ICmpInst &comparison) const {
  const Value *left = comparison.getOperand(0), *right = comparison.getOperand(1);
  CmpInst::Predicate predicate = comparison.getPredicate();
  if (isAligned(right)) {
    std::swap(left, right);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  if (comparison.isEquality() || !left->getType()->isIntegerTy() || !isAligned(left) || !(*this)[right].isUniform())
    return varying;
  const KnownBits limit = computeKnownBits(right, layout);
  const bool excludesLimit = ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate);
  return (excludesLimit ? limit.countMinTrailingZeros() : limit.countMinTrailingOnes()) >= laneBits(left) ? uniform
                                                                                                          : varying;
}

} // namespace gridkiln::cpu
