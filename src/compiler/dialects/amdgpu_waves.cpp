// An operation of a wave has no mask: it is of whichever lanes are active. Most read one other lane, and differ in
// which, and in what they give when that lane is not there.
#include "compiler/dialects/amdgpu_parts.h"
#include "compiler/dialects/portable.h"

using namespace llvm;

namespace gridkiln::compiler::amdgpu {
namespace {

class Wave {
public:
  explicit Wave(const BuiltinCall &call) : call(call), builder(call.builder), x(call.x) {}

  Value *raise() {
    if (call.name == "wavefrontsize") return warpSize(builder);
    if (call.name == "wave.id") return warpIndex(builder);
    if (call.name == "wave.barrier") return syncWarp(builder, active());
    if (call.name.starts_with("mbcnt.")) return countBelow();
    if (call.name == "ballot") return ballot(builder, active(), x[0]);
    if (call.name == "inverse.ballot") return hasLane(builder.CreateZExt(x[0], builder.getInt64Ty()), lane());
    if (call.is({"icmp", "fcmp"})) return compare();
    if (StringRef operation = call.name; operation.consume_front("wave.reduce.")) return reduce(operation);
    return canShuffle(call.type) ? move() : nullptr;
  }

private:
  Value *lane() { return ownLane ? ownLane : ownLane = laneIndex(builder); }
  Value *active() { return lanes ? lanes : lanes = activeLanes(builder); }
  Value *zero() const { return Constant::getNullValue(call.type); }
  unsigned immediate(unsigned index) const { return cast<ConstantInt>(x[index])->getZExtValue(); }
  Value *wrapped(Value *index) {
    return builder.CreateAnd(index, builder.CreateSub(warpSize(builder), builder.getInt32(1)));
  }

  Value *hasLane(Value *mask, Value *index) {
    return builder.CreateTrunc(builder.CreateLShr(mask, builder.CreateZExt(index, mask->getType())),
                               builder.getInt1Ty());
  }

  /// The lane at `index` within this lane's aligned group of `size`.
  Value *inGroup(unsigned size, Value *index) {
    Value *const first = builder.CreateAnd(lane(), ~(size - 1));
    return builder.CreateOr(first, builder.CreateAnd(index, size - 1));
  }

  /// As the lane's own field of `selectors` says, which has one for each lane of a group.
  Value *selected(unsigned size, Value *selectors) {
    Value *const shift = builder.CreateMul(builder.CreateAnd(lane(), size - 1), builder.getInt32(Log2_32(size)));
    return inGroup(size,
                   builder.CreateTrunc(builder.CreateLShr(selectors, builder.CreateZExt(shift, selectors->getType())),
                                       builder.getInt32Ty()));
  }

  Value *readOr(Value *value, Value *source, Value *otherwise, Value *isValid = nullptr) {
    source = wrapped(source);
    Value *isThere = hasLane(active(), source);
    if (isValid) isThere = builder.CreateAnd(isThere, isValid);
    return builder.CreateSelect(
        isThere, shuffle(builder, active(), value, builder.CreateSelect(isThere, source, lane())), otherwise);
  }

  Value *move() {
    if (call.name == "readfirstlane") return shuffle(builder, active(), x[0], firstLane(builder, active()));
    if (call.is({"readlane", "wave.shuffle"})) return readOr(x[0], x[1], zero());
    if (call.name == "writelane") {
      Value *const target = wrapped(x[1]);
      return builder.CreateSelect(builder.CreateICmpEQ(lane(), target), x[0], x[2]);
    }
    if (call.name == "ds.bpermute") return readOr(x[1], builder.CreateLShr(x[0], 2), zero());
    if (call.name == "ds.swizzle") return swizzle(immediate(1));
    if (call.name == "permlane64") return readOr(x[0], builder.CreateXor(lane(), 32), zero());
    if (call.name == "mov.dpp8") return readOr(x[0], selected(8, x[1]), zero());
    if (call.name == "mov.dpp") return moveInRows(zero(), 0);
    if (call.name == "update.dpp") return moveInRows(x[0], 1);
    if (!call.is({"permlane16", "permlanex16"})) return nullptr;
    Value *const upper = builder.CreateShl(builder.CreateZExt(x[3], builder.getInt64Ty()), 32);
    Value *const source = selected(16, builder.CreateOr(upper, builder.CreateZExt(x[2], builder.getInt64Ty())));
    return readOr(x[1], builder.CreateXor(source, call.name == "permlanex16" ? 16 : 0), immediate(5) ? zero() : x[0]);
  }

  Value *swizzle(unsigned pattern) {
    if (pattern >= 0xc000) return nullptr;
    if (pattern >= 0x8000) return readOr(x[0], selected(4, builder.getInt32(pattern)), zero());
    Value *const masked = builder.CreateOr(builder.CreateAnd(lane(), pattern & 31), pattern >> 5 & 31);
    return readOr(x[0], inGroup(32, builder.CreateXor(masked, pattern >> 10 & 31)), zero());
  }

  /// The lane that a DPP control names, and the size of the group that it must not leave.
  std::pair<Value *, unsigned> sourceOf(unsigned control) {
    const int count = control & 15;
    const auto ahead = [&](int distance) {
      return builder.CreateAdd(lane(), ConstantInt::getSigned(builder.getInt32Ty(), distance));
    };
    if (control < 0x100) return {selected(4, builder.getInt32(control)), 4};
    if (control < 0x120) return {ahead(control < 0x110 ? count : -count), 16};
    if (control < 0x130) return {inGroup(16, ahead(-count)), 16};
    if (control == 0x130 || control == 0x138) return {ahead(control == 0x130 ? 1 : -1), 64};
    if (control == 0x134 || control == 0x13c) return {wrapped(ahead(control == 0x134 ? 1 : -1)), 64};
    if (control == 0x140 || control == 0x141) return {builder.CreateXor(lane(), control == 0x140 ? 15 : 7), 16};
    if (control == 0x142 || control == 0x143)
      return {builder.CreateSub(builder.CreateAnd(lane(), control == 0x142 ? 48 : 32), builder.getInt32(1)), 64};
    if (control >> 4 == 0x15) return {inGroup(16, builder.getInt32(count)), 16};
    if (control >> 4 == 0x16) return {builder.CreateXor(lane(), count), 16};
    return {};
  }

  /// From `first` on, the arguments are the value, the control, the rows and banks to write, and whether a missing
  /// lane gives zero.
  Value *moveInRows(Value *old, unsigned first) {
    const auto [source, group] = sourceOf(immediate(first + 1));
    if (!source) return nullptr;
    Value *const isValid = builder.CreateICmpULT(builder.CreateXor(source, lane()), builder.getInt32(group));
    Value *const moved = readOr(x[first], source, immediate(first + 4) ? zero() : old, isValid);
    Value *const inRow = hasLane(x[first + 2], builder.CreateLShr(lane(), 4));
    Value *const inBank = hasLane(x[first + 3], builder.CreateAnd(builder.CreateLShr(lane(), 2), 3));
    return builder.CreateSelect(builder.CreateAnd(inRow, inBank), moved, old);
  }

  Value *countBelow() {
    // The usual way to ask for the lane's index, which the optimizer would not see through.
    if (const auto *mask = dyn_cast<ConstantInt>(x[0]); mask && mask->isMinusOne())
      return builder.CreateAdd(
          builder.CreateBinaryIntrinsic(call.name == "mbcnt.lo" ? Intrinsic::umin : Intrinsic::usub_sat, lane(),
                                        builder.getInt32(32)),
          x[1]);
    Value *const below = builder.CreateLShr(laneMask(builder, "lt"), call.name == "mbcnt.lo" ? 0 : 32);
    Value *const counted = builder.CreateAnd(builder.CreateTrunc(below, builder.getInt32Ty()), x[0]);
    return builder.CreateAdd(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, counted), x[1]);
  }

  Value *compare() {
    const auto predicate =
        static_cast<CmpInst::Predicate>(std::min<unsigned>(immediate(2), CmpInst::BAD_ICMP_PREDICATE));
    if (x[0]->getType()->isVectorTy() ||
        !(call.name == "icmp" ? CmpInst::isIntPredicate(predicate) : CmpInst::isFPPredicate(predicate)))
      return nullptr;
    Value *const holds = builder.CreateCmp(predicate, x[0], x[1]);
    return ballot(builder, active(), holds);
  }

  Value *reduce(StringRef operation) {
    const bool isSigned = !operation.consume_front("u");
    operation.consume_front("f");
    Value *const total = scan(
        builder, {.combiner = combinerNamed(operation).value_or(Combiner::Add), .isSigned = isSigned}, active(), x[0]);
    if (!total || operation != "sub") return total;
    return call.type->isIntegerTy() ? builder.CreateNeg(total) : builder.CreateFNeg(total);
  }

  const BuiltinCall &call;
  IRBuilderBase &builder;
  const ArrayRef<Value *> x;
  Value *ownLane = nullptr, *lanes = nullptr;
};

} // namespace

bool isWaveIntrinsic(StringRef name) {
  return is_contained({"ballot", "inverse.ballot", "icmp", "fcmp", "readfirstlane", "readlane", "writelane",
                       "ds.bpermute", "ds.permute", "ds.swizzle", "mov.dpp", "mov.dpp8", "update.dpp"},
                      name) ||
         any_of(ArrayRef<StringRef>{"wave", "mbcnt.", "permlane", "mfma.", "wmma."},
                [&](StringRef prefix) { return name.starts_with(prefix); });
}

Value *raiseWaveIntrinsic(const BuiltinCall &call) { return isWaveIntrinsic(call.name) ? Wave(call).raise() : nullptr; }

} // namespace gridkiln::compiler::amdgpu
