#include "targets/cpu/vector/warps.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

/// The service takes 64 bits, but few values have as many.
Value *operandOf(Lanes &lanes, const Meeting &meeting) {
  const auto *wide = dyn_cast<ZExtInst>(meeting.value);
  return lanes.vector(wide ? wide->getOperand(0) : meeting.value);
}

Value *wordsOf(Lanes &lanes, const Meeting &meeting) {
  return lanes.builder.CreateZExtOrTrunc(operandOf(lanes, meeting), lanes.widen(lanes.builder.getInt32Ty()));
}

/// Each lane takes the element that it names.
Value *permute(Lanes &lanes, Value *words, Value *sources) {
  IRBuilderBase &builder = lanes.builder;
  if (const auto *fixed = dyn_cast<ConstantDataVector>(sources)) {
    SmallVector<int, warpSize> order;
    for (unsigned lane = 0; lane < warpSize; ++lane) order.push_back(fixed->getElementAsInteger(lane));
    return builder.CreateShuffleVector(words, order);
  }
  builder.CreateAlignedStore(words, lanes.scratch(0), Align(64));
  return builder.CreateMaskedGather(
      words->getType(), builder.CreateGEP(builder.getInt32Ty(), lanes.scratch(0), sources), Align(4), lanes.mask);
}

/// `members` is a vector, of each lane's own.
Value *shuffle(Lanes &lanes, const Meeting &meeting, Value *members) {
  IRBuilderBase &builder = lanes.builder;
  Value *words = wordsOf(lanes, meeting), *sources = builder.CreateAnd(lanes.vector(meeting.extra), warpSize - 1);
  Value *taken =
      lanes.shapes[meeting.extra].isUniform()
          ? lanes.splat(builder.CreateExtractElement(words, builder.CreateAnd(lanes.base(meeting.extra), warpSize - 1)))
          : permute(lanes, words, sources);
  Value *sourceBits = builder.CreateShl(lanes.splat(builder.getInt32(1)), sources);
  return builder.CreateSelect(builder.CreateIsNotNull(builder.CreateAnd(members, sourceBits)), taken, words);
}

Value *match(Lanes &lanes, const Meeting &meeting) {
  IRBuilderBase &builder = lanes.builder;
  Value *values = operandOf(lanes, meeting);
  values = builder.CreateFreeze(builder.CreateZExt(
      values, lanes.widen(builder.getIntNTy(std::max(values->getType()->getScalarSizeInBits(), 32U)))));
  Value *none = Constant::getNullValue(lanes.widen(builder.getInt32Ty()));
  return lanes.whileAny(lanes.toBits(lanes.mask), none, [&](Value *left, Value *soFar) -> Lanes::Turn {
    Value *equal = lanes.where(
        builder.CreateICmpEQ(values, lanes.splat(builder.CreateExtractElement(values, lanes.firstOf(left)))));
    Value *bits = lanes.toBits(equal), *rest = builder.CreateAnd(left, builder.CreateNot(bits));
    return {rest, builder.CreateSelect(equal, lanes.splat(bits), soFar)};
  });
}

/// The one result of a vote or reduction among `members`.
Value *combine(Lanes &lanes, const Meeting &meeting, Value *members) {
  IRBuilderBase &builder = lanes.builder;
  if (meeting.operation == WarpOperation::Ballot) return builder.CreateAnd(emitBallot(lanes, meeting), members);
  constexpr std::array kinds = {RecurKind::Add, RecurKind::UMin, RecurKind::UMax,
                                RecurKind::And, RecurKind::Or,   RecurKind::Xor};
  const RecurKind kind = kinds[static_cast<unsigned>(meeting.operation) - static_cast<unsigned>(WarpOperation::Add)];
  Value *words = wordsOf(lanes, meeting), *neutral = lanes.splat(getRecurrenceIdentity(kind, builder.getInt32Ty(), {}));
  return createSimpleReduction(builder, builder.CreateSelect(lanes.fromBits(members), words, neutral), kind);
}

Value *pack(IRBuilderBase &builder, Value *result, Value *members) {
  Type *wide = result->getType()->getWithNewBitWidth(64);
  Value *high = builder.CreateShl(builder.CreateZExt(members, wide), 32);
  return builder.CreateOr(high, builder.CreateZExt(result, wide), "", /*IsDisjoint=*/true);
}

} // namespace

Value *emitBallot(Lanes &lanes, const Meeting &meeting) {
  return lanes.toBits(
      lanes.where(lanes.builder.CreateFreeze(lanes.builder.CreateIsNotNull(operandOf(lanes, meeting)))));
}

Value *emitWarpOperation(Lanes &lanes, const Meeting &meeting, Value *heldUp) {
  IRBuilderBase &builder = lanes.builder;
  Value *partners = lanes.vector(meeting.partners), *active = lanes.toBits(lanes.mask);
  if (meeting.partners != builder.getInt32(-1)) {
    Value *own = builder.CreateShl(lanes.splat(builder.getInt32(1)), lanes.sequence(builder.getInt32(0), 1));
    lanes.faultIfAny(lanes.where(builder.CreateIsNull(builder.CreateAnd(partners, own))), Cause::MaskLacksLane);
  }
  if (heldUp)
    lanes.faultIfAny(lanes.where(builder.CreateIsNotNull(builder.CreateAnd(partners, lanes.splat(heldUp)))),
                     Cause::WarpDeadlock);

  const bool differs = meeting.operation == WarpOperation::Shuffle || meeting.operation == WarpOperation::Match;
  Value *members = builder.CreateAnd(partners, lanes.splat(active)), *results = nullptr;
  if (!lanes.shapes[meeting.partners].isUniform()) {
    // One turn for each set of lanes that meet.
    results =
        lanes.whileAny(active, PoisonValue::get(members->getType()), [&](Value *left, Value *soFar) -> Lanes::Turn {
          Value *bits = builder.CreateExtractElement(members, lanes.firstOf(left)), *set = lanes.fromBits(bits);
          lanes.faultIfAny(builder.CreateLogicalAnd(set, builder.CreateICmpNE(members, lanes.splat(bits))),
                           Cause::WarpDeadlock);
          if (!differs) soFar = builder.CreateSelect(set, lanes.splat(combine(lanes, meeting, bits)), soFar);
          return {builder.CreateAnd(left, builder.CreateNot(bits)), soFar};
        });
  } else if (!differs) {
    return pack(builder, combine(lanes, meeting, active), active);
  }
  if (meeting.operation == WarpOperation::Shuffle) results = shuffle(lanes, meeting, members);
  if (meeting.operation == WarpOperation::Match) results = builder.CreateAnd(match(lanes, meeting), members);
  return pack(builder, results, members);
}

} // namespace gridkiln::cpu
