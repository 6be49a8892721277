#include "compiler/passes/remove_host_features.h"

#include "compiler/passes/rewrite.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// Nothing on a device throws, so no handler is ever entered.
void removeUnwinding(Function &function) {
  for (BasicBlock &block : function) {
    Instruction *last = block.getTerminator();
    if (auto *invoke = dyn_cast<InvokeInst>(last)) {
      changeToCall(invoke);
    } else if (isa<ResumeInst>(last)) {
      IRBuilder<>(last).CreateIntrinsic(Intrinsic::trap, {});
      changeToUnreachable(last);
    }
  }
  removeUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
}

/// A block's address becomes its number.
void lowerComputedGotos(Function &function) {
  DenseMap<BasicBlock *, ConstantInt *> numbers;
  IntegerType *word = Type::getInt64Ty(function.getContext());
  for (BasicBlock &block : function)
    if (BlockAddress *address = BlockAddress::lookup(&block)) {
      ConstantInt *number = ConstantInt::get(word, numbers.size() + 1);
      numbers[&block] = number;
      address->replaceAllUsesWith(ConstantExpr::getIntToPtr(number, address->getType()));
      address->destroyConstant();
    }
  for (BasicBlock &block : function) {
    auto *jump = dyn_cast<IndirectBrInst>(block.getTerminator());
    if (!jump) continue;
    BasicBlock *nowhere = BasicBlock::Create(function.getContext(), "", &function);
    IRBuilder<>(nowhere).CreateUnreachable();
    IRBuilder<> builder(jump);
    SwitchInst *choice = builder.CreateSwitch(builder.CreatePtrToInt(jump->getAddress(), word), nowhere);
    SmallPtrSet<BasicBlock *, 8> seen;
    for (BasicBlock *target : jump->successors())
      if (numbers.contains(target) && seen.insert(target).second)
        choice->addCase(numbers[target], target);
      else
        target->removePredecessor(&block, true);
    jump->eraseFromParent();
  }
}

void removeHostAttributes(Function &function) {
  for (const auto kind : {Attribute::StackProtect, Attribute::StackProtectStrong, Attribute::StackProtectReq,
                          Attribute::SafeStack, Attribute::ShadowCallStack, Attribute::Naked})
    if (function.hasFnAttribute(kind)) function.removeFnAttr(kind);
  for (StringRef name : {"fentry-call", "function-instrument", "instrument-function-entry-inlined",
                         "instrument-function-exit-inlined", "patchable-function", "patchable-function-entry",
                         "patchable-function-prefix", "probe-stack", "split-stack", "xray-instruction-threshold"})
    if (function.hasFnAttribute(name)) function.removeFnAttr(name);
  function.clearGC();
  if (function.hasPrefixData()) function.setPrefixData(nullptr);
  if (function.hasPrologueData()) function.setPrologueData(nullptr);
}

} // namespace

void removeHostFeatures(Module &module) {
  // A module is unloaded without running anything.
  if (GlobalVariable *destructors = module.getNamedGlobal("llvm.global_dtors")) destructors->eraseFromParent();
  for (Function &function : module) {
    if (function.isDeclaration()) continue;
    removeHostAttributes(function);
    if (function.hasPersonalityFn()) removeUnwinding(function);
    if (any_of(function,
               [](BasicBlock &block) { return block.hasAddressTaken() || isa<IndirectBrInst>(block.back()); }))
      lowerComputedGotos(function);
  }
}

Value *removeHostHint(IRBuilderBase &builder, Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  if (!call) return nullptr;
  if (call->isMustTailCall()) call->setTailCallKind(CallInst::TCK_None);
  if (call->hasOperandBundles() && !isa<AssumeInst>(call)) return builder.Insert(CallInst::Create(call, {}));
  switch (call->getIntrinsicID()) {
  case Intrinsic::clear_cache:
  case Intrinsic::codeview_annotation:
  case Intrinsic::fake_use:
  case Intrinsic::gcroot:
  case Intrinsic::pcmarker:
  case Intrinsic::prefetch:
  case Intrinsic::pseudoprobe:
  case Intrinsic::reset_fpenv:
  case Intrinsic::reset_fpmode:
  case Intrinsic::var_annotation:
    return noResult(builder);
  case Intrinsic::annotation:
  case Intrinsic::arithmetic_fence:
  case Intrinsic::ptr_annotation:
  case Intrinsic::ssa_copy:
    return call->getArgOperand(0);
  case Intrinsic::experimental_widenable_condition:
    return builder.getTrue();
  case Intrinsic::frameaddress:
  case Intrinsic::returnaddress:
    return Constant::getNullValue(call->getType());
  case Intrinsic::experimental_convergence_anchor:
  case Intrinsic::experimental_convergence_entry:
  case Intrinsic::experimental_convergence_loop:
    return ConstantTokenNone::get(call->getContext());
  case Intrinsic::ubsantrap:
    return builder.CreateIntrinsic(Intrinsic::trap, {});
  default:
    return nullptr;
  }
}

} // namespace gridkiln::compiler
