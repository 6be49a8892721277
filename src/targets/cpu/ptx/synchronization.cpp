// Barriers, the instructions that a warp runs together, and the ways for a thread to end.
#include "targets/cpu/imports.h"
#include "targets/cpu/ptx/operation.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace gridkiln::cpu::ptx {
namespace {

struct Meeting {
  Value *result, *members;
};

Meeting meet(IRBuilderBase &builder, WarpOperation kind, Value *mask, Value *value, Value *extra = nullptr) {
  Value *both = callService(builder, "warp", builder.getInt64Ty(),
                            {enumerator(builder, kind), mask, reinterpret(builder, value, builder.getInt64Ty()),
                             extra ? extra : builder.getInt32(0)});
  return {builder.CreateTrunc(both, builder.getInt32Ty()),
          builder.CreateTrunc(builder.CreateLShr(both, 32), builder.getInt32Ty())};
}

/// The place is numbered once the code has its final shape.
Value *activeMask(IRBuilderBase &builder) {
  return callService(builder, "converge", builder.getInt32Ty(), builder.getInt32(0));
}

/// The forms without `.sync` have no mask, and take the lanes that are there.
Value *takeMask(Operation &operation, unsigned index) {
  return operation.take("sync") ? operation.readWord(index) : activeMask(operation.builder);
}

Value *laneIndex(IRBuilderBase &builder) { return builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}); }

void emitShuffle(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const StringRef mode = operation.takeOneOf({"up", "down", "bfly", "idx"});
  Value *lane = laneIndex(builder);
  Value *amount = builder.CreateAnd(operation.readWord(2), 31), *control = operation.readWord(3);
  Value *segment = builder.CreateAnd(builder.CreateLShr(control, 8), 31);
  Value *base = builder.CreateAnd(lane, segment), *within = builder.CreateXor(segment, 31);
  Value *limit = builder.CreateOr(base, builder.CreateAnd(control, within));
  Value *source = mode == "up"     ? builder.CreateSub(lane, amount)
                  : mode == "down" ? builder.CreateAdd(lane, amount)
                  : mode == "bfly" ? builder.CreateXor(lane, amount)
                                   : builder.CreateOr(base, builder.CreateAnd(amount, within));
  Value *inRange = mode == "up" ? builder.CreateICmpSGE(source, limit) : builder.CreateICmpSLE(source, limit);
  Value *mask = takeMask(operation, 4), *value = operation.readWord(1);
  operation.writePair(
      meet(builder, WarpOperation::Shuffle, mask, value, builder.CreateSelect(inRange, source, lane)).result, inRange);
}

void emitVote(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const StringRef mode = operation.takeOneOf({"all", "any", "uni", "ballot"});
  Value *mask = takeMask(operation, 2);
  const auto [ballot, members] = meet(builder, WarpOperation::Ballot, mask, operation.readPredicate(1));
  Value *all = builder.CreateICmpEQ(ballot, members), *any = builder.CreateIsNotNull(ballot);
  operation.write(mode == "all" ? all : mode == "any" ? any : mode == "uni" ? builder.CreateICmpEQ(all, any) : ballot);
}

void emitMatch(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  Value *mask = takeMask(operation, 2);
  const auto [equals, members] = meet(builder, WarpOperation::Match, mask, operation.read(1));
  if (operation.takeOneOf({"any", "all"}) == "any") return operation.write(equals);
  Value *all = builder.CreateICmpEQ(equals, members);
  operation.writePair(builder.CreateSelect(all, members, builder.getInt32(0)), all);
}

/// The runtime compares unsigned words, so other types are mapped to those in an order-keeping way, and back.
void emitReduction(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const WarpOperation kind = StringSwitch<WarpOperation>(operation.takeOneOf({"add", "min", "max", "and", "or", "xor"}))
                                 .Case("add", WarpOperation::Add)
                                 .Case("min", WarpOperation::Min)
                                 .Case("max", WarpOperation::Max)
                                 .Case("and", WarpOperation::And)
                                 .Case("or", WarpOperation::Or)
                                 .Default(WarpOperation::Xor);
  constexpr std::uint32_t signBit = 1U << 31;
  Value *mask = takeMask(operation, 2), *value = operation.readWord(1);
  if (operation.type().name != "f32") {
    const bool isOrdered = kind == WarpOperation::Min || kind == WarpOperation::Max;
    const std::uint32_t bias = isOrdered && operation.type().isSigned() ? signBit : 0;
    return operation.write(builder.CreateXor(meet(builder, kind, mask, builder.CreateXor(value, bias)).result, bias));
  }
  Value *magnitude = builder.CreateAnd(value, signBit - 1);
  if (operation.take("abs")) value = magnitude;
  // All ones and all zeros both map back to a NaN; it wins or loses as `.NaN` says.
  Value *nan = builder.getInt32(operation.take("NaN") == (kind == WarpOperation::Max) ? -1 : 0);
  Value *key = builder.CreateXor(value, builder.CreateOr(builder.CreateAShr(value, 31), signBit));
  key = builder.CreateSelect(builder.CreateICmpUGT(magnitude, builder.getInt32(0x7f800000)), nan, key);
  key = meet(builder, kind, mask, key).result;
  operation.write(builder.CreateXor(key, builder.CreateOr(builder.CreateAShr(builder.CreateNot(key), 31), signBit)));
}

void emitElection(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  Value *members = meet(builder, WarpOperation::Ballot, takeMask(operation, 1), builder.getTrue()).members;
  Value *leader = builder.CreateBinaryIntrinsic(Intrinsic::cttz, members, builder.getFalse());
  operation.writePair(leader, builder.CreateICmpEQ(leader, laneIndex(builder)));
}

void emitBarrier(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  operation.ignore({"cta", "aligned"});
  if (operation.take("warp")) {
    meet(builder, WarpOperation::Or, takeMask(operation, 0), builder.getFalse());
    return;
  }
  if (operation.take("cluster")) {
    operation.ignore({"release", "relaxed", "acquire"});
    callService(builder, operation.takeOneOf({"arrive", "wait"}) == "wait" ? "clusterWait" : "clusterArrive",
                builder.getVoidTy());
    return;
  }

  // The operands are [result,] barrier [, thread count] [, vote].
  const StringRef mode = operation.takeOneOf({"sync", "arrive", "red"});
  const unsigned reduces = mode == "red";
  Value *barrier = builder.CreateAnd(operation.readWord(reduces), barrierCount - 1);
  if (operation.operandCount() > 1 + 2 * reduces)
    barrier =
        builder.CreateOr(barrier, builder.CreateMul(operation.readWord(reduces + 1), builder.getInt32(barrierCount)));
  Value *vote = reduces ? operation.readPredicate(operation.operandCount() - 1) : builder.getFalse();
  const auto [votes, threads] =
      meet(builder, mode == "arrive" ? WarpOperation::BarrierArrive : WarpOperation::BarrierWait, builder.getInt32(-1),
           vote, barrier);
  if (!reduces) return;
  const StringRef reduction = operation.takeOneOf({"popc", "and", "or"});
  operation.write(reduction == "and"  ? builder.CreateICmpEQ(votes, threads)
                  : reduction == "or" ? builder.CreateIsNotNull(votes)
                                      : votes);
}

} // namespace

bool emitSynchronization(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  using Emitter = void (*)(Operation &);
  const StringRef opcode = operation.opcode;
  if (const Emitter emitter = StringSwitch<Emitter>(opcode)
                                  .Case("shfl", emitShuffle)
                                  .Case("vote", emitVote)
                                  .Case("match", emitMatch)
                                  .Case("redux", emitReduction)
                                  .Case("elect", emitElection)
                                  .Cases({"bar", "barrier"}, emitBarrier)
                                  .Default(nullptr)) {
    emitter(operation);
  } else if (opcode == "activemask") {
    operation.write(activeMask(builder));
  } else if (opcode == "nanosleep") { // It may sleep for no time; what matters is that others get to run.
    callService(builder, "poll", builder.getVoidTy(), builder.getInt32(0));
    operation.ignoreAll();
  } else if (opcode == "exit") {
    callService(builder, "exit", builder.getVoidTy());
  } else if (opcode == "trap" || opcode == "brkpt") {
    callFault(builder, Cause::Trap);
  } else if (is_contained({"griddepcontrol", "setmaxnreg", "pmevent"}, opcode)) {
    operation.ignoreAll();
  } else {
    return false;
  }
  return true;
}

} // namespace gridkiln::cpu::ptx
