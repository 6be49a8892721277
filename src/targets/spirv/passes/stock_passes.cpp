#include "targets/spirv/passes/stock_passes.h"

#include "targets/spirv/builtins.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Scalar/DCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Scalar/TailRecursionElimination.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>

using namespace llvm;

namespace gridkiln::spirv {
namespace {

class Runner {
public:
  explicit Runner(const Module &module) {
    TargetLibraryInfoImpl libraries(module.getTargetTriple());
    libraries.disableAllFunctions();
    analyses.registerPass([&] { return TargetLibraryAnalysis(libraries); });
    analyses.registerPass([&] { return ModuleAnalysisManagerFunctionProxy(moduleAnalyses); });
    builder.registerFunctionAnalyses(analyses);
  }

  template <typename... Passes> void run(Function &function, Passes... list) {
    (analyses.invalidate(function, list.run(function, analyses)), ...);
    analyses.clear();
  }

private:
  PassBuilder builder;
  ModuleAnalysisManager moduleAnalyses;
  FunctionAnalysisManager analyses;
};

void setVolatile(Value *access, bool isVolatile) {
  if (!access) return;
  TypeSwitch<Value *>(access).Case<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(
      [&](auto *one) { one->setVolatile(isVolatile); });
}

/// A pointer that the host passed in a struct is then never generic, which not every device has.
void loadGlobalPointers(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *const cast = dyn_cast<AddrSpaceCastInst>(&instruction);
    auto *const load = cast ? dyn_cast<LoadInst>(cast->getPointerOperand()) : nullptr;
    if (!load || !load->hasOneUse() || cast->getDestAddressSpace() != storage::global) continue;
    load->mutateType(cast->getType());
    cast->replaceAllUsesWith(load);
    cast->eraseFromParent();
  }
}

} // namespace

void eliminateTailCalls(Function &function) { Runner(*function.getParent()).run(function, TailCallElimPass()); }

void promoteSlots(Function &function) {
  Runner(*function.getParent()).run(function, SROAPass(SROAOptions::ModifyCFG), EarlyCSEPass(), SimplifyCFGPass());
}

void simplifyControlFlow(Module &module) {
  Runner runner(module);
  for (Function &function : module) {
    if (function.isDeclaration()) continue;
    EliminateUnreachableBlocks(function);
    SmallVector<MemSetPatternInst *> fills;
    for (Instruction &instruction : instructions(function))
      if (auto *fill = dyn_cast<MemSetPatternInst>(&instruction)) fills.push_back(fill);
    for (MemSetPatternInst *fill : fills) {
      expandMemSetPatternAsLoop(fill);
      fill->eraseFromParent();
    }
    runner.run(function, ScalarizeMaskedMemIntrinPass(), LowerSwitchPass());
  }
}

void removeUnusedSymbols(Module &module) {
  ModuleAnalysisManager unused;
  GlobalDCEPass().run(module, unused);
}

void tidy(Module &module, unsigned generic) {
  Runner runner(module);
  for (Function &function : module) {
    if (function.isDeclaration()) continue;
    // The pass would leave a volatile access its generic pointer.
    SmallVector<WeakVH> volatiles(make_pointer_range(
        make_filter_range(instructions(function), [](const Instruction &one) { return one.isVolatile(); })));
    for (Value *access : volatiles) setVolatile(access, false);
    runner.run(function, InferAddressSpacesPass(generic));
    for (Value *access : volatiles) setVolatile(access, true);
    runner.run(function, EarlyCSEPass(), DCEPass());
    loadGlobalPointers(function);
    // Drivers misread two edges between the same blocks.
    for (BasicBlock &block : function) ConstantFoldTerminator(&block, /*DeleteDeadConditions=*/true);
    EliminateUnreachableBlocks(function);
    runner.run(function, FixIrreduciblePass());
  }
}

} // namespace gridkiln::spirv
