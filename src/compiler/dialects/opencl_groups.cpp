// A work-group is a block, and a sub-group is a warp of whatever width the target has.
#include "compiler/dialects/opencl_parts.h"
#include "compiler/dialects/portable.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::compiler::opencl {
namespace {

Value *globalIndex(IRBuilderBase &builder, Value *axis) {
  return callPure(builder, "gridkiln_global_index", builder.getInt64Ty(), axis);
}

Value *onValidAxis(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  Value *const axis = call.word(0);
  const StringRef query = StringSwitch<StringRef>(call.name)
                              .Case("get_local_id", "thread_index")
                              .Cases({"get_local_size", "get_enqueued_local_size"}, "block_size")
                              .Case("get_group_id", "block_index")
                              .Case("get_num_groups", "grid_size")
                              .Default("");
  Value *const value = !query.empty()                   ? onAxis(builder, query, axis)
                       : call.name == "get_global_id"   ? globalIndex(builder, axis)
                       : call.name == "get_global_size" ? globalSize(builder, axis)
                                                        : nullptr;
  if (!value) return call.name == "get_global_offset" ? builder.getInt64(0) : nullptr;
  return builder.CreateSelect(builder.CreateICmpULT(axis, builder.getInt32(3)), value,
                              ConstantInt::get(value->getType(), !call.name.ends_with("_id")));
}

Value *asVector(IRBuilderBase &builder, Value *mask) {
  return builder.CreateBitCast(
      builder.CreateInsertElement(Constant::getNullValue(FixedVectorType::get(builder.getInt64Ty(), 2)), mask,
                                  uint64_t{0}),
      FixedVectorType::get(builder.getInt32Ty(), 4));
}

/// The last one of a block may be short.
Value *subGroupSize(IRBuilderBase &builder) {
  Value *const width = warpSize(builder), *const threads = volumeOf(builder, "block_size", builder.getInt32Ty());
  return builder.CreateBinaryIntrinsic(Intrinsic::umin, width,
                                       builder.CreateSub(threads, builder.CreateMul(warpIndex(builder), width)));
}

Value *wholeSubGroup(IRBuilderBase &builder) {
  Value *const size = builder.CreateZExt(subGroupSize(builder), builder.getInt64Ty());
  return builder.CreateLShr(builder.getInt64(-1), builder.CreateSub(builder.getInt64(64), size));
}

/// Such as `reduce_add` or `scan_exclusive_logical_or`.
Value *raiseScan(const BuiltinCall &call, StringRef name, bool isSigned, Value *mask) {
  Span span = Span::All;
  if (name.consume_front("scan_inclusive_"))
    span = Span::Inclusive;
  else if (name.consume_front("scan_exclusive_"))
    span = Span::Exclusive;
  else if (!name.consume_front("reduce_"))
    return nullptr;
  const bool isLogical = name.consume_front("logical_");
  const std::optional<Combiner> combiner = combinerNamed(name);
  if (!combiner || !call.takes(isLogical ? "i" : "*")) return nullptr;
  return scan(call.builder, {*combiner, span, isSigned && !isLogical}, mask, isLogical ? call.truth(0) : call.x[0]);
}

Value *broadcastInBlock(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  if (!call.takes("*i") && !call.takes("*ii") && !call.takes("*iii")) return nullptr;
  Type *const type = call.x[0]->getType();
  if (!type->isIntegerTy() && !type->isFloatingPointTy()) return nullptr;
  Value *isSource = builder.getTrue();
  for (unsigned axis = 0; axis < 3; ++axis) {
    Value *const wanted = axis + 1 < call.x.size() ? call.word(axis + 1) : builder.getInt32(0);
    isSource = builder.CreateAnd(builder.CreateICmpEQ(onAxis(builder, "thread_index", axis), wanted), isSource);
  }
  Value *const bits = builder.CreateBitCast(call.x[0], builder.getIntNTy(type->getScalarSizeInBits()));
  Value *const result = scan(builder, {Combiner::Or}, nullptr,
                             builder.CreateSelect(isSource, bits, Constant::getNullValue(bits->getType())));
  return result ? builder.CreateBitCast(result, type) : nullptr;
}

Value *raiseWorkGroupFunction(const BuiltinCall &call, StringRef name, bool isSigned) {
  IRBuilderBase &builder = call.builder;
  if (name == "barrier") return syncBlock(builder);
  if (name == "broadcast") return broadcastInBlock(call);
  if (name == "any" && call.takes("i")) return builder.CreateIsNotNull(countInBlock(builder, call.truth(0)));
  if (name == "all" && call.takes("i"))
    return builder.CreateIsNull(countInBlock(builder, builder.CreateIsNull(call.x[0])));
  return raiseScan(call, name, isSigned, nullptr);
}

/// The functions that read a ballot, which is a `uint4`.
Value *readBallot(const BuiltinCall &call, StringRef name) {
  IRBuilderBase &builder = call.builder;
  Value *bits = builder.CreateExtractElement(
      builder.CreateBitCast(call.x[0], FixedVectorType::get(builder.getInt64Ty(), 2)), uint64_t{0});
  if (name == "ballot_bit_extract" && call.takes("*i"))
    return builder.CreateAnd(
        builder.CreateLShr(bits, builder.CreateZExt(builder.CreateAnd(call.word(1), 63), builder.getInt64Ty())), 1);
  const StringRef relation = StringSwitch<StringRef>(name)
                                 .Case("inverse_ballot", "eq")
                                 .Case("ballot_inclusive_scan", "le")
                                 .Case("ballot_exclusive_scan", "lt")
                                 .Default("");
  bits = builder.CreateAnd(bits, relation.empty() ? wholeSubGroup(builder) : laneMask(builder, relation));
  if (!relation.empty() || name == "ballot_bit_count") return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, bits);
  if (name == "ballot_find_lsb") return firstLane(builder, bits);
  if (name != "ballot_find_msb") return nullptr;
  return builder.CreateSub(builder.getInt64(63),
                           builder.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, builder.getFalse()));
}

/// The lane that a shuffle or a broadcast reads.
Value *sourceLane(const BuiltinCall &call, StringRef name) {
  IRBuilderBase &builder = call.builder;
  if (name == "broadcast" || name == "shuffle") return call.word(1);
  Value *const lane = laneIndex(builder), *const amount = call.word(1);
  if (name == "shuffle_xor") return builder.CreateXor(lane, amount);
  if (name == "shuffle_up") return builder.CreateSub(lane, amount);
  return name == "shuffle_down" || name == "rotate" ? builder.CreateAdd(lane, amount) : nullptr;
}

Value *raiseSubGroupFunction(const BuiltinCall &call, StringRef name, bool isSigned) {
  IRBuilderBase &builder = call.builder;
  if (!call.x.empty() && call.x[0]->getType() == FixedVectorType::get(builder.getInt32Ty(), 4) &&
      name.contains("ballot"))
    return readBallot(call, name);
  // For the rest OpenCL has every lane of the sub-group take part.
  const bool mayDiverge = name.consume_front("non_uniform_") || name.starts_with("shuffle") ||
                          is_contained({"elect", "ballot", "broadcast_first"}, name);
  Value *mask = mayDiverge ? activeLanes(builder) : wholeSubGroup(builder);
  if (name == "barrier") return syncWarp(builder, mask);
  if (name == "elect") {
    Value *const first = firstLane(builder, mask);
    return builder.CreateICmpEQ(first, laneIndex(builder));
  }
  if (call.x.empty() || !canShuffle(call.x[0]->getType())) return nullptr;
  if (is_contained({"any", "all", "ballot"}, name) && call.takes("i")) {
    Value *const votes = ballot(builder, mask, name == "all" ? builder.CreateIsNull(call.x[0]) : call.truth(0));
    return name == "ballot" ? asVector(builder, votes)
           : name == "all"  ? builder.CreateIsNull(votes)
                            : builder.CreateIsNotNull(votes);
  }
  if (name == "broadcast_first") return shuffle(builder, mask, call.x[0], firstLane(builder, mask));
  if (name == "all_equal" && (call.takes("i") || call.takes("f"))) {
    Value *const first = shuffle(builder, mask, call.x[0], firstLane(builder, mask));
    return builder.CreateIsNull(ballot(
        builder, mask, builder.CreateCmp(call.takes("i") ? CmpInst::ICMP_NE : CmpInst::FCMP_UNE, first, call.x[0])));
  }
  if (!call.takes("*i")) return raiseScan(call, name, isSigned, mask);
  Value *const source = sourceLane(call, name);
  if (!source) return nullptr;
  return shuffle(builder, mask, call.x[0],
                 builder.CreateAnd(source, builder.CreateSub(warpSize(builder), builder.getInt32(1))));
}

} // namespace

Value *raiseWorkItemFunction(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  if (call.takes("i")) return onValidAxis(call);
  if (!call.x.empty()) return nullptr;
  if (call.name == "get_work_dim") return gridDimensions(builder);
  if (call.name == "get_local_linear_id") return rankIn(builder, "thread_index", "block_size", builder.getInt32Ty());
  if (call.name == "get_global_linear_id") {
    Value *rank = globalIndex(builder, builder.getInt32(2));
    for (const unsigned axis : {1, 0}) {
      rank = builder.CreateMul(rank, globalSize(builder, builder.getInt32(axis)));
      rank = builder.CreateAdd(rank, globalIndex(builder, builder.getInt32(axis)));
    }
    return rank;
  }
  if (call.name == "get_sub_group_size") return subGroupSize(builder);
  if (call.name == "get_max_sub_group_size") return warpSize(builder);
  if (call.name == "get_sub_group_id") return warpIndex(builder);
  if (call.name == "get_sub_group_local_id") return laneIndex(builder);
  if (call.is({"get_num_sub_groups", "get_enqueued_num_sub_groups"})) {
    Value *const last = builder.CreateSub(volumeOf(builder, "block_size", builder.getInt32Ty()), builder.getInt32(1));
    return builder.CreateAdd(builder.CreateUDiv(last, warpSize(builder)), builder.getInt32(1));
  }
  StringRef relation = call.name;
  if (!relation.consume_front("get_sub_group_") || !relation.consume_back("_mask") ||
      !is_contained({"eq", "lt", "le", "gt", "ge"}, relation))
    return nullptr;
  Value *const mask = laneMask(builder, relation);
  return asVector(builder, builder.CreateAnd(mask, wholeSubGroup(builder)));
}

Value *raiseGroupFunction(const BuiltinCall &call, bool isSigned) {
  StringRef name = call.name;
  if (name == "barrier" || name.consume_front("work_group_")) return raiseWorkGroupFunction(call, name, isSigned);
  if (call.is({"intel_sub_group_shuffle", "intel_sub_group_shuffle_xor"})) name.consume_front("intel_");
  return name.consume_front("sub_group_") ? raiseSubGroupFunction(call, name, isSigned) : nullptr;
}

} // namespace gridkiln::compiler::opencl
