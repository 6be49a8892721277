#include "targets/cpu/vector/addresses.h"

#include "targets/cpu/vector/prepare.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridkiln::cpu {
namespace {

constexpr unsigned deepest = 6;
using Term = Address::Term;

bool commutesWith(const Value *value, Term::Extension extension) {
  if (match(value, m_DisjointOr(m_Value(), m_Value()))) return true;
  const auto *operation = dyn_cast<OverflowingBinaryOperator>(value);
  return operation && (extension == Term::None ||
                       (extension == Term::Signed ? operation->hasNoSignedWrap() : operation->hasNoUnsignedWrap()));
}

std::uint64_t extended(const APInt &constant, Term::Extension extension) {
  return extension == Term::Signed ? constant.getSExtValue() : constant.getZExtValue();
}

/// Adds a term, whose value is given as a scalar or a vector, to `sum`, which may be null.
Value *accumulate(IRBuilderBase &builder, Value *sum, const Term &term, Value *value) {
  Type *wide = value->getType()->getWithNewType(builder.getInt64Ty());
  value = value->getType()->isPtrOrPtrVectorTy() ? builder.CreatePtrToInt(value, wide)
                                                 : builder.CreateIntCast(value, wide, term.extension == Term::Signed);
  if (term.scale != 1) value = builder.CreateMul(value, ConstantInt::get(wide, term.scale));
  return sum ? builder.CreateAdd(sum, value) : value;
}

/// Whether `first + span` stays within the range that the extension assumes.
Value *staysInRange(IRBuilderBase &builder, Value *first, std::int64_t span, bool isSigned) {
  const unsigned bits = first->getType()->getIntegerBitWidth();
  const APInt highest = isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
  const APInt limit = (span > 0 ? highest : highest + 1) - APInt(bits, span, /*isSigned=*/true);
  const CmpInst::Predicate predicate = span > 0 ? CmpInst::ICMP_ULE : CmpInst::ICMP_UGE;
  return builder.CreateICmp(isSigned ? ICmpInst::getSignedPredicate(predicate) : predicate, first,
                            builder.getInt(limit));
}

/// Lane 0's value of a wrapped index such as `(x + 1) % n`, and whether the other lanes follow it in step. This is
/// known long before the vector of remainders is. Gives nulls for any other value.
std::pair<Value *, Value *> emitFirstRemainder(Lanes &lanes, Value *value) {
  Value *index = nullptr, *period = nullptr;
  if (!match(value, m_IRem(m_Value(index), m_Value(period))) || !lanes.shapes[period].isUniform()) return {};
  const Shape shape = lanes.shapes[index];
  if (shape.kind != Shape::Exact || shape.stride <= 0) return {};
  IRBuilderBase &builder = lanes.builder;
  index = lanes.base(index);
  period = lanes.base(period);
  Type *type = index->getType();
  const std::int64_t span = shape.stride * (lanes.width - 1);
  Value *first = builder.CreateURem(index, period);
  // With no negative number anywhere, signed and unsigned remainders are one.
  Value *isPositive =
      builder.CreateICmpULE(index, builder.getInt(APInt::getSignedMaxValue(type->getIntegerBitWidth()) - span));
  Value *fits = builder.CreateICmpSLT(builder.CreateAdd(first, ConstantInt::get(type, span)), period);
  return {first, builder.CreateAnd(isPositive, fits)};
}

} // namespace

Address::Address(Value *pointer, const Shapes &shapes, bool splitsIndices) {
  for (unsigned depth = 0; depth < 2 * deepest; ++depth) {
    if (auto *cast = dyn_cast<AddrSpaceCastInst>(pointer)) {
      pointer = cast->getPointerOperand();
      continue;
    }
    auto *step = dyn_cast<GetElementPtrInst>(pointer);
    SmallMapVector<Value *, APInt, 4> indices;
    APInt constant(64, 0);
    if (!step || (shapes[step].isUniform() && !step->hasAllConstantIndices()) ||
        any_of(step->indices(), [](Value *index) { return index->getType()->getScalarSizeInBits() > 64; }) ||
        !step->collectOffset(step->getDataLayout(), 64, indices, constant))
      break;
    offset += constant.getZExtValue();
    for (const auto &[index, scale] : indices)
      add({index, index->getType()->isIntegerTy(64) ? Term::None : Term::Signed, scale.getZExtValue()}, shapes,
          splitsIndices, 0);
    pointer = step->getPointerOperand();
  }
  if (shapes[pointer].isUniform())
    root = pointer;
  else
    terms.push_back({pointer, Term::None, 1});
}

void Address::add(Term term, const Shapes &shapes, bool splitsIndices, unsigned depth) {
  const auto descend = [&](Value *part, Term::Extension extension, std::uint64_t scale) {
    add({part, extension, scale}, shapes, splitsIndices, depth + 1);
  };
  const auto [value, extension, scale] = term;
  const Shape shape = shapes[value];
  const APInt *constant = nullptr;
  Value *a = nullptr, *b = nullptr;
  if (match(value, m_APInt(constant))) {
    offset += extended(*constant, extension) * scale;
    return;
  }
  if (depth < deepest && isa<Instruction>(value)) {
    if (shape.kind != Shape::Exact || (!splitsIndices && shape.stride != 0)) {
      if (match(value, m_NNegZExt(m_Value(a))) || (extension != Term::Unsigned && match(value, m_SExt(m_Value(a)))))
        return descend(a, Term::Signed, scale);
      if (match(value, m_ZExt(m_Value(a)))) return descend(a, Term::Unsigned, scale);
    }
    if (commutesWith(value, extension) && (splitsIndices || extension == Term::None)) {
      if (match(value, m_AddLike(m_Value(a), m_Value(b))) && (!shape.isUniform() || isa<ConstantInt>(b))) {
        descend(a, extension, scale);
        return descend(b, extension, scale);
      }
      if (match(value, m_Sub(m_Value(a), m_Value(b))) && !shape.isUniform()) {
        descend(a, extension, scale);
        return descend(b, extension, -scale);
      }
      if (match(value, m_Mul(m_Value(a), m_APInt(constant))))
        return descend(a, extension, scale * extended(*constant, extension));
      if (match(value, m_Shl(m_Value(a), m_APInt(constant))) && constant->ult(constant->getBitWidth()))
        return descend(a, extension, scale << constant->getZExtValue());
    }
  }
  terms.push_back(term);
}

std::optional<std::int64_t> Address::stride(const Shapes &shapes) const {
  std::uint64_t sum = 0;
  for (const Term &term : terms) {
    if (shapes[term.value].kind == Shape::Varying) return std::nullopt;
    sum += shapes[term.value].stride * term.scale;
  }
  return sum;
}

bool Address::isLocal(const ThreadFunction &thread) const {
  const Value *object = root ? getUnderlyingObject(root) : nullptr;
  return object && (object == thread[ThreadFunction::Frame] || isThreadMember(object, offsetof(Thread, shared)));
}

Value *Address::emitPointer(Lanes &lanes, Value *sum) const {
  IRBuilderBase &builder = lanes.builder;
  Value *pointer = root ? builder.CreateAddrSpaceCast(lanes.base(root), builder.getPtrTy())
                        : builder.CreateIntToPtr(sum ? sum : builder.getInt64(0), builder.getPtrTy());
  if (root && sum) pointer = builder.CreatePtrAdd(pointer, sum);
  return offset == 0 ? pointer : builder.CreatePtrAdd(pointer, builder.getInt64(offset));
}

std::pair<Value *, Value *> Address::emitFirst(Lanes &lanes) const {
  IRBuilderBase &builder = lanes.builder;
  Value *sum = nullptr, *holds = builder.getTrue();
  const auto require = [&](Value *condition) {
    holds = holds == builder.getTrue() ? condition : builder.CreateAnd(holds, condition);
  };
  for (const Term &term : terms) {
    const Shape shape = lanes.shapes[term.value];
    Value *first = nullptr;
    if (shape.kind == Shape::Exact) {
      first = lanes.base(term.value);
    } else if (const auto [remainder, follows] = emitFirstRemainder(lanes, term.value); remainder) {
      first = remainder;
      require(follows);
    } else {
      Value *all = builder.CreateFreeze(lanes.vector(term.value));
      first = builder.CreateExtractElement(all, std::uint64_t{0});
      require(lanes.all(builder.CreateICmpEQ(all, lanes.sequence(first, shape.stride))));
    }
    if (term.extension != Term::None && shape.stride != 0 && !lanes.shapes.isAligned(term.value))
      require(staysInRange(builder, first, shape.stride * (lanes.width - 1), term.extension == Term::Signed));
    sum = accumulate(builder, sum, term, first);
  }
  return {emitPointer(lanes, sum), holds};
}

Address::Vector Address::emitAll(Lanes &lanes) const {
  IRBuilderBase &builder = lanes.builder;
  Value *common = nullptr;
  SmallVector<Term, 4> own;
  for (const Term &term : terms)
    if (lanes.shapes[term.value].isUniform())
      common = accumulate(builder, common, term, lanes.base(term.value));
    else
      own.push_back(term);
  Value *base = emitPointer(lanes, common);

  constexpr std::uint64_t largestStep = 1 << 20;
  if (own.size() == 1 && own[0].extension != Term::None && own[0].scale - 1 < largestStep &&
      own[0].value->getType()->getIntegerBitWidth() + (own[0].extension == Term::Unsigned) <= 32) {
    const auto [index, extension, step] = own[0];
    Value *indices =
        builder.CreateIntCast(lanes.vector(index), lanes.widen(builder.getInt32Ty()), extension == Term::Signed);
    return {builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), step), base, indices), base, indices,
            static_cast<std::int64_t>(step)};
  }
  Value *offsets = nullptr;
  for (const Term &term : own) offsets = accumulate(builder, offsets, term, lanes.vector(term.value));
  return {offsets ? builder.CreatePtrAdd(base, offsets) : lanes.splat(base)};
}

} // namespace gridkiln::cpu
