#include "targets/spirv/passes/stock_passes.h"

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
    runner.run(function, InferAddressSpacesPass(generic), EarlyCSEPass(), DCEPass());
    // Drivers misread two edges between the same blocks.
    for (BasicBlock &block : function) ConstantFoldTerminator(&block, /*DeleteDeadConditions=*/true);
    EliminateUnreachableBlocks(function);
    runner.run(function, FixIrreduciblePass());
  }
}

} // namespace gridkiln::spirv
