#include "frontend/lower_prelude.h"

#include "compiler/passes/lower_library_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace gridkiln::frontend {
namespace {

Value *readRegister(IRBuilderBase &builder, StringRef name, unsigned axis) {
  const std::string intrinsic = ("llvm.nvvm.read.ptx.sreg." + name + "." + Twine("xyz"[axis])).str();
  return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(intrinsic), {});
}

/// `address` is a constant that points into the variable.
void replaceLoads(Constant &address, StringRef name, const DataLayout &layout) {
  APInt offset(64, 0);
  const bool isKnown = isa<GlobalVariable>(address.stripAndAccumulateConstantOffsets(layout, offset, true)) &&
                       offset.ult(12) && offset.urem(4) == 0;
  for (User *user : make_early_inc_range(address.users())) {
    if (isa<ConstantExpr>(user) && user->getType()->isPointerTy()) replaceLoads(*cast<Constant>(user), name, layout);
    if (auto *load = dyn_cast<LoadInst>(user); load && isKnown && load->getType()->isIntegerTy(32)) {
      IRBuilder<> builder(load);
      load->replaceAllUsesWith(readRegister(builder, name, offset.getZExtValue() / 4));
      load->eraseFromParent();
    }
  }
}

/// A function that does more with the variable than read a member gets its own copy.
void lowerRegister(GlobalVariable &variable, StringRef name) {
  replaceLoads(variable, name, variable.getDataLayout());
  variable.removeDeadConstantUsers();
  convertUsersOfConstantsToInstructions({&variable});
  DenseMap<Function *, Value *> copies;
  for (User *user : make_early_inc_range(variable.users())) {
    auto *address = dyn_cast<AddrSpaceCastInst>(user);
    if (!address) continue;
    Value *&copy = copies[address->getFunction()];
    if (!copy) {
      IRBuilder<> builder(address->getContext());
      builder.SetInsertPointPastAllocas(address->getFunction());
      copy = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), 3));
      for (unsigned axis = 0; axis < 3; ++axis)
        builder.CreateStore(readRegister(builder, name, axis),
                            builder.CreateConstInBoundsGEP1_32(builder.getInt32Ty(), copy, axis));
    }
    address->replaceAllUsesWith(copy);
    address->eraseFromParent();
  }
  if (variable.use_empty()) variable.eraseFromParent();
}

/// `name` is `OPERATION.SCOPE.TYPE`.
void lowerAtomic(Function &placeholder, StringRef name) {
  const auto [operation, rest] = name.split('.');
  const StringRef scopeName = rest.split('.').first;
  const SyncScope::ID scope = placeholder.getContext().getOrInsertSyncScopeID(scopeName == "system" ? "" : scopeName);
  const auto kinds =
      enum_seq_inclusive(AtomicRMWInst::FIRST_BINOP, AtomicRMWInst::LAST_BINOP, force_iteration_on_noniterable_enum);
  const auto kind =
      find_if(kinds, [&](auto candidate) { return AtomicRMWInst::getOperationName(candidate) == operation; });
  const bool compares = kind == kinds.end();
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;

  for (User *user : make_early_inc_range(placeholder.users())) {
    auto *call = dyn_cast<CallInst>(user);
    if (call && operation == "load" && call->arg_size() == 1 && call->getType()->isIntegerTy()) {
      const Align alignment(PowerOf2Ceil(call->getDataLayout().getTypeStoreSize(call->getType())));
      LoadInst *const load = IRBuilder<>(call).CreateAlignedLoad(call->getType(), call->getArgOperand(0), alignment);
      load->setAtomic(relaxed, scope);
      call->replaceAllUsesWith(load);
      call->eraseFromParent();
      continue;
    }
    if (!call || call->arg_size() != 2U + compares || call->getType() != call->getArgOperand(1)->getType()) continue;
    IRBuilder<> builder(call);
    Value *const address = call->getArgOperand(0), *const value = call->getArgOperand(1);
    call->replaceAllUsesWith(
        compares
            ? builder.CreateExtractValue(
                  builder.CreateAtomicCmpXchg(address, value, call->getArgOperand(2), {}, relaxed, relaxed, scope), 0)
            : builder.CreateAtomicRMW(*kind, address, value, {}, relaxed, scope));
    call->eraseFromParent();
  }
  if (placeholder.use_empty()) placeholder.eraseFromParent();
}

/// `llvm.nvvm.add.rn.f` has `llvm.nvvm.add.rn.ftz.f`, and `llvm.nvvm.f2i.rn` has `llvm.nvvm.f2i.rn.ftz`.
void useFlushingForm(Function &intrinsic) {
  const StringRef name = intrinsic.getName();
  if (!name.starts_with("llvm.nvvm.") || name.contains(".ftz")) return;
  const auto [stem, type] = name.rsplit('.');
  const std::string flushing = (type == "f" || type == "f32" ? stem + ".ftz." + type : name + ".ftz").str();
  const Intrinsic::ID id = Intrinsic::lookupIntrinsicID(flushing);
  if (!id || !Intrinsic::getBaseName(id).contains(".ftz")) return;
  intrinsic.replaceAllUsesWith(
      intrinsic.getParent()->getOrInsertFunction(flushing, intrinsic.getFunctionType()).getCallee());
  intrinsic.eraseFromParent();
}

} // namespace

void lowerPrelude(Module &module, bool flushDenormals) {
  for (const StringRef name : {"tid", "ctaid", "ntid", "nctaid"})
    if (GlobalVariable *variable = module.getNamedGlobal(("gridkiln.register." + name).str()))
      lowerRegister(*variable, name);
  for (Function &function : make_early_inc_range(module)) {
    StringRef name = function.getName();
    const bool isAtomic = name.consume_front("gridkiln.atomic.");
    if (!function.isDeclaration() || !(isAtomic || function.isIntrinsic())) continue;
    // These have no address to pass around.
    compiler::wrapAddressUses(function);
    if (isAtomic)
      lowerAtomic(function, name);
    else if (flushDenormals)
      useFlushingForm(function);
  }
}

} // namespace gridkiln::frontend
