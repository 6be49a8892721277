// The instructions that a warp runs together.
#include "compiler/dialects/ptx/operation.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

Value *meet(Operation &operation, Meeting kind, Value *mask, Value *value, Value *lane = nullptr) {
  return operation.machine.meet(operation.builder, kind, mask, value, lane);
}

Value *members(Operation &operation, Value *mask) {
  return meet(operation, Meeting::Ballot, mask, operation.builder.getTrue());
}

Value *readLane(IRBuilderBase &builder) { return builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}); }

void emitShuffle(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const StringRef mode = operation.takeOneOf({"up", "down", "bfly", "idx"});
  Value *lane = readLane(builder);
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
  operation.writePair(meet(operation, Meeting::Shuffle, mask, value, builder.CreateSelect(inRange, source, lane)),
                      inRange);
}

void emitVote(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const StringRef mode = operation.takeOneOf({"all", "any", "uni", "ballot"});
  Value *mask = takeMask(operation, 2);
  Value *vote = operation.readPredicate(1);
  const auto ballot = [&](Value *predicate) { return meet(operation, Meeting::Ballot, mask, predicate); };
  if (mode == "ballot") return operation.write(ballot(vote));
  if (mode == "any") return operation.write(builder.CreateIsNotNull(ballot(vote)));
  Value *all = builder.CreateIsNull(ballot(builder.CreateNot(vote)));
  operation.write(mode == "all" ? all : builder.CreateOr(all, builder.CreateIsNull(ballot(vote))));
}

void emitMatch(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  Value *mask = takeMask(operation, 2);
  Value *equals = meet(operation, Meeting::Match, mask, operation.read(1));
  if (operation.takeOneOf({"any", "all"}) == "any") return operation.write(equals);
  Value *all = builder.CreateICmpEQ(equals, members(operation, mask));
  operation.writePair(builder.CreateSelect(all, equals, builder.getInt32(0)), all);
}

/// A meeting compares unsigned words, so other types are mapped to those in an order-keeping way, and back.
void emitReduction(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  const Meeting kind = StringSwitch<Meeting>(operation.takeOneOf({"add", "min", "max", "and", "or", "xor"}))
                           .Case("add", Meeting::Add)
                           .Case("min", Meeting::Min)
                           .Case("max", Meeting::Max)
                           .Case("and", Meeting::And)
                           .Case("or", Meeting::Or)
                           .Default(Meeting::Xor);
  constexpr std::uint32_t signBit = 1U << 31;
  Value *mask = takeMask(operation, 2), *value = operation.readWord(1);
  if (operation.type().name != "f32") {
    const bool isOrdered = kind == Meeting::Min || kind == Meeting::Max;
    const std::uint32_t bias = isOrdered && operation.type().isSigned() ? signBit : 0;
    return operation.write(builder.CreateXor(meet(operation, kind, mask, builder.CreateXor(value, bias)), bias));
  }
  Value *magnitude = builder.CreateAnd(value, signBit - 1);
  if (operation.take("abs")) value = magnitude;
  // All ones and all zeros both map back to a NaN; it wins or loses as `.NaN` says.
  Value *nan = builder.getInt32(operation.take("NaN") == (kind == Meeting::Max) ? -1 : 0);
  Value *key = builder.CreateXor(value, builder.CreateOr(builder.CreateAShr(value, 31), signBit));
  key = builder.CreateSelect(builder.CreateICmpUGT(magnitude, builder.getInt32(0x7f800000)), nan, key);
  key = meet(operation, kind, mask, key);
  operation.write(builder.CreateXor(key, builder.CreateOr(builder.CreateAShr(builder.CreateNot(key), 31), signBit)));
}

void emitElection(Operation &operation) {
  IRBuilderBase &builder = operation.builder;
  Value *leader =
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, members(operation, takeMask(operation, 1)), builder.getFalse());
  operation.writePair(leader, builder.CreateICmpEQ(leader, readLane(builder)));
}

} // namespace

Value *takeMask(Operation &operation, unsigned index) {
  return operation.take("sync") ? operation.readWord(index) : operation.machine.activeMask(operation.builder);
}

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
                                  .Default(nullptr)) {
    emitter(operation);
  } else if (opcode == "activemask") {
    operation.write(operation.machine.activeMask(builder));
  } else if (is_contained({"griddepcontrol", "setmaxnreg", "pmevent"}, opcode)) {
    operation.ignoreAll();
  } else {
    return false;
  }
  return true;
}

} // namespace gridkiln::compiler::ptx
