#include "targets/gcn/passes/hidden_inputs.h"

#include "compiler/passes/add_parameter.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TimeProfiler.h>

using namespace llvm;

namespace gridkiln::gcn {

bool mergeHiddenArgumentReads(Module &module) {
  Function *const getter = Intrinsic::getDeclarationIfExists(&module, Intrinsic::amdgcn_implicitarg_ptr);
  if (!getter) return false;
  DenseMap<Function *, CallInst *> firsts;
  for (CallInst *call : compiler::callsOf(*getter)) {
    Function *const function = call->getFunction();
    if (const auto [first, isNew] = firsts.try_emplace(function, call); isNew) {
      call->moveBefore(function->front(), function->front().begin());
      call->dropLocation();
    } else {
      call->replaceAllUsesWith(first->second);
      call->eraseFromParent();
    }
  }
  return !firsts.empty();
}

void markUnusedInputs(Module &module, TargetMachine &machine) {
  const TimeTraceScope scope("hidden inputs");
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraphs;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, "amdgpu-attributor"));
  passes.run(module, modules);
}

} // namespace gridkiln::gcn
