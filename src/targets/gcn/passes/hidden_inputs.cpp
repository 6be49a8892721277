#include "targets/gcn/passes/hidden_inputs.h"

#include "compiler/passes/add_parameter.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TimeProfiler.h>

using namespace llvm;

namespace gridkiln::gcn {
namespace {

/// The grid's and the block's sizes come first.
constexpr std::uint64_t shapeBytes = 18;

/// Left in a branch, a size would be merged into a vector register, and loaded again after each barrier.
void hoistShapeLoads(CallInst &arguments) {
  Function &function = *arguments.getFunction();
  const DataLayout &layout = function.getDataLayout();
  IRBuilder<> builder(arguments.getNextNode());
  builder.SetCurrentDebugLocation({});
  SmallVector<std::pair<LoadInst *, std::uint64_t>> loads;
  for (Instruction &instruction : instructions(function))
    if (auto *load = dyn_cast<LoadInst>(&instruction); load && load->isSimple() && load->getType()->isIntegerTy())
      if (std::int64_t offset = 0;
          GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, layout) == &arguments &&
          std::uint64_t(offset) < shapeBytes && layout.getTypeStoreSize(load->getType()) <= 8)
        loads.emplace_back(load, offset);
  DenseMap<std::pair<Type *, std::uint64_t>, LoadInst *> hoisted;
  for (const auto &[load, offset] : loads) {
    LoadInst *&first = hoisted[{load->getType(), offset}];
    if (!first) {
      first =
          builder.CreateAlignedLoad(load->getType(), builder.CreateInBoundsPtrAdd(&arguments, builder.getInt64(offset)),
                                    commonAlignment(Align(4), offset));
      first->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(function.getContext(), {}));
    }
    load->replaceAllUsesWith(first);
  }
  for (LoadInst *load : make_first_range(loads)) load->eraseFromParent();
}

} // namespace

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
  for (CallInst *call : make_second_range(firsts)) hoistShapeLoads(*call);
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
