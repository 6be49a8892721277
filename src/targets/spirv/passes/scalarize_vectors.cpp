#include "targets/spirv/passes/scalarize_vectors.h"

#include "compiler/passes/expand_vectors.h"
#include "compiler/passes/rewrite.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::spirv {
namespace {

unsigned laneCount(const Type *type) { return cast<FixedVectorType>(type)->getNumElements(); }

Value *buildLanes(IRBuilderBase &builder, Type *type, function_ref<Value *(unsigned)> laneAt) {
  Value *vector = PoisonValue::get(type);
  for (unsigned lane = 0; lane < laneCount(type); ++lane)
    vector = builder.CreateInsertElement(vector, laneAt(lane), lane);
  return vector;
}

/// The intrinsics that only rearrange lanes, or make them from their numbers.
Value *expandArrangement(IRBuilderBase &builder, IntrinsicInst &call) {
  Type *const type = call.getType();
  const auto argument = [&](unsigned index) { return call.getArgOperand(index); };
  const auto lane = [&](unsigned index, unsigned at) { return builder.CreateExtractElement(argument(index), at); };
  const auto last = [&] { return cast<ConstantInt>(argument(call.arg_size() - 1))->getZExtValue(); };
  const auto build = [&](function_ref<Value *(unsigned)> laneAt) { return buildLanes(builder, type, laneAt); };
  switch (const Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::vector_reverse:
    return build([&](unsigned at) { return lane(0, laneCount(type) - 1 - at); });
  case Intrinsic::vector_extract:
    return build([&](unsigned at) { return lane(0, last() + at); });
  case Intrinsic::vector_insert:
    return build([&](unsigned at) {
      return at - last() < laneCount(argument(1)->getType()) ? lane(1, at - last()) : lane(0, at);
    });
  case Intrinsic::vector_splice_left:
  case Intrinsic::vector_splice_right: {
    const unsigned start = id == Intrinsic::vector_splice_left ? last() : laneCount(type) - last();
    return builder.CreateShuffleVector(argument(0), argument(1), createSequentialMask(start, laneCount(type), 0));
  }
  case Intrinsic::vector_interleave2:
    return build([&](unsigned at) { return lane(at % 2, at / 2); });
  case Intrinsic::vector_deinterleave2: {
    const auto half = [&](unsigned start) {
      return builder.CreateShuffleVector(argument(0), createStrideMask(start, 2, laneCount(type->getContainedType(0))));
    };
    return buildAggregate(builder, type, {half(0), half(1)});
  }
  case Intrinsic::stepvector:
    return build([&](unsigned at) { return builder.CreateZExtOrTrunc(builder.getInt32(at), type->getScalarType()); });
  case Intrinsic::get_active_lane_mask: {
    Value *const left = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, argument(1), argument(0));
    return build([&](unsigned at) {
      return isUIntN(left->getType()->getIntegerBitWidth(), at)
                 ? builder.CreateICmpUGT(left, ConstantInt::get(left->getType(), at))
                 : builder.getFalse();
    });
  }
  case Intrinsic::experimental_cttz_elts: {
    const auto number = [&](unsigned value) { return builder.CreateZExtOrTrunc(builder.getInt32(value), type); };
    Value *first = number(laneCount(argument(0)->getType()));
    for (const unsigned at : reverse(seq(laneCount(argument(0)->getType()))))
      first = builder.CreateSelect(builder.CreateIsNull(lane(0, at)), first, number(at));
    return first;
  }
  default:
    return nullptr;
  }
}

} // namespace

Value *scalarizeVector(IRBuilderBase &builder, Instruction &instruction) {
  const auto isScalable = [](const Value *value) { return value->getType()->isScalableTy(); };
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    if (isScalable(call) || any_of(call->args(), isScalable)) return nullptr;
    const Intrinsic::ID id = call->getIntrinsicID();
    if (isTriviallyScalarizable(id, nullptr) || isa<WithOverflowInst>(call) || id == Intrinsic::ptrmask ||
        id == Intrinsic::expect || id == Intrinsic::sshl_sat || id == Intrinsic::ushl_sat)
      return scalarize(builder, instruction);
    if (Value *reduced = reduceByLanes(builder, *call)) return reduced;
    return expandArrangement(builder, *call);
  }
  auto *const type = dyn_cast<FixedVectorType>(instruction.getType());
  if (!type || isa<BitCastInst>(instruction)) return nullptr;
  if (Value *base = isa<GetElementPtrInst>(instruction) ? instruction.getOperand(0) : nullptr)
    if (!base->getType()->isVectorTy()) instruction.setOperand(0, builder.CreateVectorSplat(laneCount(type), base));
  const bool computes =
      isa<UnaryOperator, BinaryOperator, CmpInst, CastInst, SelectInst, GetElementPtrInst>(instruction);
  return computes ? scalarize(builder, instruction) : nullptr;
}

} // namespace gridkiln::spirv
