#include "compiler/passes/expand_library_atomics.h"

#include "compiler/device_library.h"
#include "gridkiln/device_api.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr StringLiteral fenceName = "gridkiln_fence";

/// The call's argument `fromEnd` places before its last, if it is a constant below `count`.
std::optional<unsigned> choice(const CallInst &call, unsigned fromEnd, unsigned count) {
  const auto *value = dyn_cast<ConstantInt>(call.getArgOperand(call.arg_size() - 1 - fromEnd));
  return value && value->getValue().ult(count) ? std::optional<unsigned>(value->getZExtValue()) : std::nullopt;
}

AtomicOrdering orderOf(const CallInst &call) {
  using enum AtomicOrdering;
  constexpr std::array orders = {Monotonic, Acquire, Acquire, Release, AcquireRelease, SequentiallyConsistent};
  return orders[choice(call, 1, orders.size()).value_or(GRIDKILN_SEQ_CST)];
}

SyncScope::ID scopeOf(const CallInst &call) {
  constexpr std::array names = {"", "device", "cluster", "block"};
  return call.getContext().getOrInsertSyncScopeID(names[choice(call, 0, names.size()).value_or(GRIDKILN_SCOPE_SYSTEM)]);
}

std::optional<AtomicRMWInst::BinOp> updateNamed(StringRef operation, char kind) {
  using Update = AtomicRMWInst;
  if (kind == 'f' && is_contained({"and", "or", "xor"}, operation)) return std::nullopt;
  return StringSwitch<std::optional<Update::BinOp>>(operation)
      .Case("exchange", Update::Xchg)
      .Case("add", kind == 'f' ? Update::FAdd : Update::Add)
      .Case("min", kind == 'f' ? Update::FMin : (kind == 'i' ? Update::Min : Update::UMin))
      .Case("max", kind == 'f' ? Update::FMax : (kind == 'i' ? Update::Max : Update::UMax))
      .Case("and", Update::And)
      .Case("or", Update::Or)
      .Case("xor", Update::Xor)
      .Default(std::nullopt);
}

struct Atomic {
  StringRef operation;
  char kind; ///< `i`, `u` or `f`.
  unsigned bits;
};

std::optional<Atomic> atomicNamed(StringRef name) {
  if (!name.consume_front("gridkiln_atomic_")) return std::nullopt;
  const auto [operation, type] = name.split('_');
  if (!is_contained({"i32", "u32", "i64", "u64", "f32", "f64"}, type) ||
      !(is_contained({"load", "store", "cas"}, operation) || updateNamed(operation, type[0])))
    return std::nullopt;
  return Atomic{operation, type[0], type.ends_with("32") ? 32U : 64U};
}

FunctionType *typeOf(const Atomic &atomic, IRBuilderBase &builder) {
  Type *value = builder.getIntNTy(atomic.bits);
  if (atomic.kind == 'f') value = atomic.bits == 32 ? builder.getFloatTy() : builder.getDoubleTy();
  SmallVector<Type *> parameters = {builder.getPtrTy()};
  parameters.append(atomic.operation == "cas" ? 2 : atomic.operation != "load", value);
  parameters.append(2, builder.getInt32Ty());
  return FunctionType::get(atomic.operation == "store" ? builder.getVoidTy() : value, parameters, false);
}

Value *build(const Atomic &atomic, IRBuilderBase &builder, CallInst &call) {
  const AtomicOrdering order = orderOf(call), loadOrder = AtomicCmpXchgInst::getStrongestFailureOrdering(order);
  const SyncScope::ID scope = scopeOf(call);
  const Align alignment(atomic.bits / 8);
  Value *const address = call.getArgOperand(0);
  if (atomic.operation == "load") {
    LoadInst *load = builder.CreateAlignedLoad(call.getType(), address, alignment);
    load->setAtomic(loadOrder, scope);
    return load;
  }
  if (atomic.operation == "store") {
    StoreInst *store = builder.CreateAlignedStore(call.getArgOperand(1), address, alignment);
    const AtomicOrdering storeOrder = isReleaseOrStronger(order) ? AtomicOrdering::Release : AtomicOrdering::Monotonic;
    store->setAtomic(order == AtomicOrdering::SequentiallyConsistent ? order : storeOrder, scope);
    return store;
  }
  if (atomic.operation != "cas")
    return builder.CreateAtomicRMW(*updateNamed(atomic.operation, atomic.kind), address, call.getArgOperand(1),
                                   alignment, order, scope);
  Value *const expected = builder.CreateBitCast(call.getArgOperand(1), builder.getIntNTy(atomic.bits));
  Value *const wanted = builder.CreateBitCast(call.getArgOperand(2), expected->getType());
  Value *const outcome = builder.CreateAtomicCmpXchg(address, expected, wanted, alignment, order, loadOrder, scope);
  return builder.CreateBitCast(builder.CreateExtractValue(outcome, 0), call.getType());
}

} // namespace

bool isLibraryAtomic(StringRef name) { return name == fenceName || atomicNamed(name); }

void expandLibraryAtomics(Compilation &compilation) {
  Module &module = *compilation.module;
  for (const Function &function : module) {
    if (!isLibraryAtomic(function.getName())) continue;
    const std::optional<Atomic> atomic = atomicNamed(function.getName());
    for (CallInst *call : callsOfUndefined(module, function.getName())) {
      IRBuilder<> builder(call);
      FunctionType *const fenceType =
          FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty(), builder.getInt32Ty()}, false);
      if (!conformCall(compilation, *call, atomic ? typeOf(*atomic, builder) : fenceType)) continue;
      if (atomic)
        call->replaceAllUsesWith(build(*atomic, builder, *call));
      else if (orderOf(*call) != AtomicOrdering::Monotonic)
        builder.CreateFence(orderOf(*call), scopeOf(*call));
      call->eraseFromParent();
    }
  }
}

} // namespace gridkiln::compiler
