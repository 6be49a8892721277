#include "compiler/address_spaces.h"
#include "compiler/dialects/builtin_math.h"
#include "compiler/dialects/opencl_parts.h"
#include "compiler/dialects/portable.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::compiler::opencl {
namespace {

bool suitsAtomic(const Type *type) {
  return type->isPointerTy() || ((type->isIntegerTy() || type->isFloatingPointTy()) &&
                                 is_contained({8U, 16U, 32U, 64U}, type->getScalarSizeInBits()));
}

class Atomic {
public:
  Atomic(const BuiltinCall &call, bool isSigned) : call(call), builder(call.builder), x(call.x), isSigned(isSigned) {}

  Value *raise() {
    StringRef name = call.name;
    if (call.is({"mem_fence", "read_mem_fence", "write_mem_fence"}))
      return builder.CreateFence(AtomicOrdering::AcquireRelease, scopeNamed("device"));
    if (!name.consume_front("atomic_") && !name.consume_front("atom_")) return nullptr;
    name.consume_back("_explicit");
    if (name == "work_item_fence")
      return orderAt(1) == AtomicOrdering::Monotonic ? noResult(builder) : builder.CreateFence(orderAt(1), scopeAt(2));
    if (x.empty() || !x[0]->getType()->isPointerTy()) return nullptr;
    if (name == "load") return load();
    if (name == "flag_clear") return store(builder.getInt32(0), 1);
    if (name == "flag_test_and_set")
      return builder.CreateIsNotNull(update("exchange", builder.getInt32(1), orderAt(1), scopeAt(2)));
    if (name == "inc" || name == "dec")
      return call.type->isIntegerTy() ? relaxed(name == "inc" ? "add" : "sub", ConstantInt::get(call.type, 1), 1)
                                      : nullptr;
    if (x.size() < 2) return nullptr;
    if (name == "init") return builder.CreateStore(x[1], x[0]);
    if (name == "store") return store(x[1], 2);
    if (name.starts_with("compare_exchange_")) return compareAndUpdateExpected();
    if (name == "cmpxchg")
      return x.size() < 3 || x[1]->getType() != x[2]->getType()
                 ? nullptr
                 : exchangeIf(x[1], x[2], orderAt(3, AtomicOrdering::Monotonic), scopeAt(4)).first;
    if (name.consume_front("fetch_") || name == "exchange") return update(name, x[1], orderAt(2), scopeAt(3));
    return relaxed(name, x[1], 2);
  }

private:
  SyncScope::ID scopeNamed(StringRef name) { return builder.getContext().getOrInsertSyncScopeID(name); }

  /// One that is no constant counts as the strongest.
  uint64_t choiceAt(unsigned index) {
    const auto *value = dyn_cast<ConstantInt>(x[index]);
    return value ? value->getLimitedValue() : UINT64_MAX;
  }

  AtomicOrdering orderAt(unsigned index, AtomicOrdering usual = AtomicOrdering::SequentiallyConsistent) {
    using enum AtomicOrdering;
    constexpr std::array orders = {Monotonic, Acquire, Acquire, Release, AcquireRelease, SequentiallyConsistent};
    return index < x.size() ? orders[std::min<uint64_t>(choiceAt(index), orders.size() - 1)] : usual;
  }

  SyncScope::ID scopeAt(unsigned index) {
    constexpr std::array<StringRef, 6> scopes = {"singlethread", "block", "device", "", "block", ""};
    return scopeNamed(index < x.size() ? scopes[std::min<uint64_t>(choiceAt(index), scopes.size() - 1)] : "device");
  }

  Align alignmentOf(Type *type) { return Align(call.call.getDataLayout().getTypeStoreSize(type)); }

  Value *load() {
    if (!suitsAtomic(call.type)) return nullptr;
    LoadInst *const result = builder.CreateAlignedLoad(call.type, x[0], alignmentOf(call.type));
    result->setAtomic(AtomicCmpXchgInst::getStrongestFailureOrdering(orderAt(1)), scopeAt(2));
    return result;
  }

  Value *store(Value *value, unsigned orderIndex) {
    if (!suitsAtomic(value->getType())) return nullptr;
    AtomicOrdering order = orderAt(orderIndex);
    if (order == AtomicOrdering::Acquire || order == AtomicOrdering::AcquireRelease) order = AtomicOrdering::Release;
    StoreInst *const result = builder.CreateAlignedStore(value, x[0], alignmentOf(value->getType()));
    result->setAtomic(order, scopeAt(orderIndex + 1));
    return result;
  }

  /// The atomics of OpenCL 1 order nothing. SPIR-V's have the same names here, with an order and a scope.
  Value *relaxed(StringRef name, Value *value, unsigned orderIndex) {
    return update(name, value, orderAt(orderIndex, AtomicOrdering::Monotonic), scopeAt(orderIndex + 1));
  }

  Value *update(StringRef name, Value *value, AtomicOrdering order, SyncScope::ID scope) {
    using Kind = AtomicRMWInst;
    Type *const type = value->getType();
    const bool isFloat = type->isFloatingPointTy();
    const Kind::BinOp kind = StringSwitch<Kind::BinOp>(name)
                                 .Cases({"xchg", "exchange"}, Kind::Xchg)
                                 .Case("add", isFloat ? Kind::FAdd : Kind::Add)
                                 .Case("sub", isFloat ? Kind::FSub : Kind::Sub)
                                 .Case("min", isFloat    ? Kind::FMin
                                              : isSigned ? Kind::Min
                                                         : Kind::UMin)
                                 .Case("max", isFloat    ? Kind::FMax
                                              : isSigned ? Kind::Max
                                                         : Kind::UMax)
                                 .Case("and", Kind::And)
                                 .Case("or", Kind::Or)
                                 .Case("xor", Kind::Xor)
                                 .Default(Kind::BAD_BINOP);
    if (kind == Kind::BAD_BINOP || !suitsAtomic(type) ||
        (kind != Kind::Xchg && !Kind::isFPOperation(kind) && !type->isIntegerTy()))
      return nullptr;
    return builder.CreateAtomicRMW(kind, x[0], value, alignmentOf(type), order, scope);
  }

  /// The old value, and whether it was the expected one.
  std::pair<Value *, Value *> exchangeIf(Value *expected, Value *wanted, AtomicOrdering order, SyncScope::ID scope) {
    Type *const type = wanted->getType();
    if (!suitsAtomic(type)) return {};
    Type *const bits = type->isPointerTy() ? type : builder.getIntNTy(type->getScalarSizeInBits());
    expected = builder.CreateBitCast(expected, bits);
    Value *const outcome =
        builder.CreateAtomicCmpXchg(x[0], expected, builder.CreateBitCast(wanted, bits), alignmentOf(type), order,
                                    AtomicCmpXchgInst::getStrongestFailureOrdering(order), scope);
    return {builder.CreateBitCast(builder.CreateExtractValue(outcome, 0), type),
            builder.CreateExtractValue(outcome, 1)};
  }

  Value *compareAndUpdateExpected() {
    if (x.size() < 3 || !x[1]->getType()->isPointerTy() || !suitsAtomic(x[2]->getType())) return nullptr;
    const auto [old, succeeded] = exchangeIf(builder.CreateLoad(x[2]->getType(), x[1]), x[2],
                                             getMergedAtomicOrdering(orderAt(3), orderAt(4)), scopeAt(5));
    builder.CreateStore(old, x[1]);
    return succeeded;
  }

  const BuiltinCall &call;
  IRBuilderBase &builder;
  const ArrayRef<Value *> x;
  const bool isSigned;
};

/// Each thread copies its share at once, so waiting for the copy is a barrier.
Value *copyInGroup(const BuiltinCall &call, unsigned elementBytes) {
  IRBuilderBase &builder = call.builder;
  const bool isStrided = call.name.contains("strided");
  if (elementBytes == 0 || !call.takes(isStrided ? "ppii*" : "ppi*")) return nullptr;
  const auto wide = [&](unsigned index) { return builder.CreateZExtOrTrunc(call.x[index], builder.getInt64Ty()); };
  Value *const stride = isStrided ? wide(3) : builder.getInt64(1), *const one = builder.getInt64(1);
  const bool gathers = call.x[0]->getType()->getPointerAddressSpace() == space::shared;
  Value *const to = builder.CreateAddrSpaceCast(call.x[0], builder.getPtrTy()), *const from =
                                                                                    builder.CreateAddrSpaceCast(
                                                                                        call.x[1], builder.getPtrTy());
  callLibrary(builder, "__gridkiln_copy_in_block", builder.getVoidTy(),
              {to, gathers ? one : stride, from, gathers ? stride : one, wide(2), builder.getInt64(elementBytes)});
  return call.x.back();
}

} // namespace

Value *raiseAtomic(const BuiltinCall &call, bool isSigned) { return Atomic(call, isSigned).raise(); }

Value *raiseSpaceCast(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  if (!call.takes("p") || !call.is({"to_global", "to_local", "to_private", "get_fence"})) return nullptr;
  constexpr unsigned localFence = 1, globalFence = 2;
  if (call.name == "get_fence")
    return builder.CreateSelect(isInSpace(builder, "shared", call.x[0]), builder.getInt32(localFence),
                                builder.getInt32(globalFence));
  if (!call.type->isPointerTy()) return nullptr;
  Value *fits = isInSpace(builder, call.name == "to_private" ? "private" : "shared", call.x[0]);
  if (call.name == "to_global")
    fits = builder.CreateNot(builder.CreateOr(fits, isInSpace(builder, "private", call.x[0])));
  return builder.CreateSelect(fits, builder.CreateAddrSpaceCast(call.x[0], call.type),
                              Constant::getNullValue(call.type));
}

Value *raiseTransfer(const BuiltinCall &call, unsigned elementBytes) {
  IRBuilderBase &builder = call.builder;
  if (call.name == "prefetch") return noResult(builder);
  if (call.name == "wait_group_events") return syncBlock(builder);
  if (call.is({"async_work_group_copy", "async_work_group_strided_copy"})) return copyInGroup(call, elementBytes);
  StringRef name = call.name;
  const bool isStore = name.consume_front("vstore");
  if (!(isStore ? call.takes("*ip") : name.consume_front("vload") && call.takes("ip"))) return nullptr;
  Type *const type = isStore ? call.x[0]->getType() : call.type;
  const bool isAligned = name.consume_front("a"), isHalf = name.consume_front("_half");
  if (!canShuffle(type) || (isHalf && !type->isFPOrFPVectorTy())) return nullptr;
  Type *const element = isHalf ? builder.getHalfTy() : type->getScalarType();
  const unsigned lanes = type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
  Value *const index = builder.CreateMul(builder.CreateZExtOrTrunc(call.x[isStore], builder.getInt64Ty()),
                                         builder.getInt64(isAligned ? PowerOf2Ceil(lanes) : lanes));
  Value *const address = builder.CreateGEP(element, call.x.back(), index);
  const Align alignment = call.call.getDataLayout().getABITypeAlign(element);
  if (!isStore) {
    Value *const loaded = builder.CreateAlignedLoad(type->getWithNewType(element), address, alignment);
    return isHalf ? builder.CreateFPCast(loaded, type) : loaded;
  }
  Value *value = call.x[0];
  if (isHalf) {
    BuiltinCall narrowing = call;
    narrowing.x = {value};
    narrowing.type = type->getWithNewType(element);
    value = onEachLane(narrowing, [&](ArrayRef<Value *> x) {
      return convertNumber(builder, x[0], element, {.rounding = roundingNamed(name.rsplit('_').second)});
    });
  }
  return value ? builder.CreateAlignedStore(value, address, alignment) : nullptr;
}

} // namespace gridkiln::compiler::opencl
