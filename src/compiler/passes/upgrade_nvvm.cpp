#include "compiler/passes/upgrade_nvvm.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// Gives `function` a body that calls one of `forms`, chosen by the argument at `modeIndex`, with the other arguments.
void define(Function &function, std::optional<unsigned> modeIndex, ArrayRef<Intrinsic::ID> forms) {
  LLVMContext &context = function.getContext();
  function.setName("gridkiln." + function.getName().str());
  function.setLinkage(GlobalValue::InternalLinkage);
  function.setAttributes({});
  function.addFnAttr(Attribute::AlwaysInline);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallBase>(user)) call->setAttributes({});
  SmallVector<Value *> arguments;
  for (Argument &argument : function.args())
    if (argument.getArgNo() != modeIndex) arguments.push_back(&argument);

  IRBuilder<> builder(BasicBlock::Create(context, "", &function));
  BasicBlock *const unknown = BasicBlock::Create(context, "", &function);
  SwitchInst *const choice =
      builder.CreateSwitch(modeIndex ? function.getArg(*modeIndex) : cast<Value>(builder.getInt32(0)), unknown);
  builder.SetInsertPoint(unknown);
  builder.CreateIntrinsic(Intrinsic::trap, {});
  builder.CreateUnreachable();
  Type *const type = function.getReturnType();
  for (const auto [mode, form] : enumerate(forms)) {
    if (form == Intrinsic::not_intrinsic) continue;
    builder.SetInsertPoint(BasicBlock::Create(context, "", &function));
    choice->addCase(builder.getInt32(mode), builder.GetInsertBlock());
    Value *result = builder.CreateIntrinsic(form, arguments);
    // A vote fills only the ballot, or only the flag.
    if (result->getType() != type)
      result =
          builder.CreateInsertValue(Constant::getNullValue(type), result, result->getType()->isIntegerTy(1) ? 1 : 0);
    builder.CreateRet(type->isVoidTy() ? nullptr : result);
  }
}

} // namespace

void defineNvvmOnlyIntrinsics(Module &module) {
  using namespace Intrinsic;
  LLVMContext &context = module.getContext();
  Type *const flag = Type::getInt1Ty(context), *const word = Type::getInt32Ty(context);
  const auto offer = [&](StringRef name, ArrayRef<Type *> parameters, std::optional<unsigned> modeIndex,
                         ArrayRef<ID> forms) {
    Function *const function = module.getFunction(name);
    if (!function || !function->isDeclaration()) return;
    Type *const result = name.ends_with("membar") ? Type::getVoidTy(context) : StructType::get(word, flag);
    if (function->getFunctionType() == FunctionType::get(result, parameters, false))
      define(*function, modeIndex, forms);
  };
  offer("llvm.nvvm.shfl.sync.i32", {word, word, word, word, word}, 1,
        {nvvm_shfl_sync_idx_i32p, nvvm_shfl_sync_up_i32p, nvvm_shfl_sync_down_i32p, nvvm_shfl_sync_bfly_i32p});
  offer("llvm.nvvm.vote.sync", {word, word, flag}, 1,
        {nvvm_vote_all_sync, nvvm_vote_any_sync, nvvm_vote_uni_sync, nvvm_vote_ballot_sync});
  offer("llvm.nvvm.match.all.sync.i32", {word, word}, std::nullopt, {nvvm_match_all_sync_i32p});
  offer("llvm.nvvm.match.all.sync.i64", {word, Type::getInt64Ty(context)}, std::nullopt, {nvvm_match_all_sync_i64p});
  offer("llvm.nvvm.membar", {word}, 0,
        {nvvm_membar_gl, nvvm_membar_cta, nvvm_membar_sys, not_intrinsic, nvvm_fence_sc_cluster});
}

void relaxUpgradedAtomics(Module &module, StringRef text) {
  if (!text.contains("@llvm.nvvm.atomic.load.") || text.contains("seq_cst")) return;
  const SyncScope::ID device = module.getContext().getOrInsertSyncScopeID("device");
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *update = dyn_cast<AtomicRMWInst>(&instruction);
          update && update->getOrdering() == AtomicOrdering::SequentiallyConsistent &&
          is_contained({AtomicRMWInst::FAdd, AtomicRMWInst::UIncWrap, AtomicRMWInst::UDecWrap},
                       update->getOperation())) {
        update->setOrdering(AtomicOrdering::Monotonic);
        update->setSyncScopeID(device);
      }
}

} // namespace gridkiln::compiler
