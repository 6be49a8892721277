#include "targets/spirv/passes/divergence.h"

#include "targets/spirv/builtins.h"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/PassInstrumentation.h>

using namespace llvm;

namespace gridkiln::spirv {
namespace {

/// Tells LLVM's analysis which values differ among a block's threads. Each thread has stack slots of its own, so a
/// plain load from an address that all share gives all the same value.
class BlockUniformity final : public TargetTransformInfoImplCRTPBase<BlockUniformity> {
public:
  explicit BlockUniformity(const DataLayout &layout) : TargetTransformInfoImplCRTPBase(layout) {}

  bool hasBranchDivergence(const Function *) const override { return true; }

  InstructionUniformity getInstructionUniformity(const Value *value) const override {
    const auto *const instruction = dyn_cast<Instruction>(value);
    return instruction && differs(*instruction) ? InstructionUniformity::NeverUniform : InstructionUniformity::Default;
  }

private:
  static bool differs(const Instruction &instruction) {
    const auto *const call = dyn_cast<CallInst>(&instruction);
    if (!call) return isa<AllocaInst>(instruction) || instruction.isAtomic() || instruction.isVolatile();
    const Builtin *const builtin = builtinOf(*call->getCalledFunction());
    return !builtin || builtin->variable.ends_with("InvocationId");
  }
};

} // namespace

bool areReachedTogether(Function &kernel, ArrayRef<Instruction *> places) {
  if (kernel.size() == 1) return true;
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return CycleAnalysis(); });
  analyses.registerPass([] {
    return TargetIRAnalysis([](const Function &function) {
      return TargetTransformInfo(std::make_unique<BlockUniformity>(function.getDataLayout()));
    });
  });
  UniformityInfo uniformity = UniformityInfoAnalysis().run(kernel, analyses);
  const PostDominatorTree postDominators(kernel);

  // The blocks between a branch on which threads part and the one where they are sure to be together again.
  DenseSet<const BasicBlock *> apart;
  for (const BasicBlock *branch : depth_first(&kernel)) {
    if (apart.contains(branch) || !uniformity.hasDivergentTerminator(*branch)) continue;
    const BasicBlock *const join = postDominators.getNode(branch)->getIDom()->getBlock();
    for (SmallVector<const BasicBlock *> pending(successors(branch)); !pending.empty();)
      if (const BasicBlock *block = pending.pop_back_val(); block != join && apart.insert(block).second)
        append_range(pending, successors(block));
  }
  return none_of(places, [&](const Instruction *place) { return apart.contains(place->getParent()); });
}

} // namespace gridkiln::spirv
