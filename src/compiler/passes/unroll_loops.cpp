#include "compiler/passes/unroll_loops.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

// In instructions, after unrolling.
constexpr std::uint64_t plainLimit = 400;
constexpr std::uint64_t stackArrayLimit = 6000;
constexpr std::uint64_t functionGrowthLimit = 30000;
constexpr std::uint64_t partialLimit = 200;
/// A larger array would not fit the registers.
constexpr std::uint64_t maxArrayBytes = 1024;

auto instructionsOf(const Loop &loop) {
  SmallVector<Instruction *, 64> all;
  for (BasicBlock *block : loop.blocks()) append_range(all, make_pointer_range(*block));
  return all;
}

std::uint64_t sizeOf(ArrayRef<Instruction *> body) {
  return count_if(body, [](const Instruction *i) { return !isa<PHINode, CastInst>(i) && !i->isLifetimeStartOrEnd(); });
}

bool indexesSmallArray(const Instruction &instruction, const Loop &loop) {
  const auto *address = dyn_cast<GetElementPtrInst>(&instruction);
  if (!address || loop.hasLoopInvariantOperands(address)) return false;
  const DataLayout &layout = instruction.getDataLayout();
  const Value *const object = getUnderlyingObject(address);
  if (const auto *table = dyn_cast<GlobalVariable>(object))
    return table->isConstant() && table->hasDefinitiveInitializer() &&
           layout.getTypeAllocSize(table->getValueType()) <= maxArrayBytes;
  const auto *slot = dyn_cast<AllocaInst>(object);
  const std::optional<TypeSize> size = slot ? slot->getAllocationSize(layout) : std::nullopt;
  return size && size->getKnownMinValue() <= maxArrayBytes;
}

unsigned partialCount(const Loop &loop) {
  if (!loop.isInnermost() || hasUnrollTransformation(&loop) != TM_Unspecified || !loop.getExitingBlock()) return 1;
  const auto body = instructionsOf(loop);
  const auto prevents = [](const Instruction *instruction) {
    const auto *call = dyn_cast<CallBase>(instruction);
    return instruction->isAtomic() || instruction->isVolatile() ||
           (call && (!isa<IntrinsicInst>(call) || call->isConvergent() || call->cannotDuplicate()));
  };
  if (none_of(body, IsaPred<LoadInst>) || any_of(body, prevents)) return 1;
  const std::uint64_t size = sizeOf(body);
  return 4 * size <= partialLimit ? 4 : 2 * size <= partialLimit && loop.getNumBlocks() == 1 ? 2 : 1;
}

} // namespace

PreservedAnalyses PlanFullUnrollPass::run(Loop &loop, LoopAnalysisManager &, LoopStandardAnalysisResults &results,
                                          LPMUpdater &) {
  const unsigned trips = results.SE.getSmallConstantTripCount(&loop);
  if (trips == 0 || hasUnrollTransformation(&loop) != TM_Unspecified) return PreservedAnalyses::all();
  const auto body = instructionsOf(loop);
  const bool freesArray = any_of(body, [&](const Instruction *i) { return indexesSmallArray(*i, loop); });
  const std::uint64_t size = trips * sizeOf(body);
  std::uint64_t &grown = growth[loop.getHeader()->getParent()];
  if (size > (freesArray ? stackArrayLimit : plainLimit) * (level - 1) || grown + size > functionGrowthLimit)
    return PreservedAnalyses::all();
  grown += size - sizeOf(body);
  LLVMContext &context = loop.getHeader()->getContext();
  loop.setLoopID(makePostTransformationMetadata(
      context, loop.getLoopID(), {}, {MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"))}));
  return PreservedAnalyses::all();
}

PreservedAnalyses UnrollLoadLoopsPass::run(Function &function, FunctionAnalysisManager &analyses) {
  if (function.hasFnAttribute(outOfOrderAttribute)) return PreservedAnalyses::all();
  auto &loops = analyses.getResult<LoopAnalysis>(function);
  bool changed = false;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    const unsigned count = partialCount(*loop);
    if (count == 1) continue;
    auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    if (isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(loop))) continue;
    if (const unsigned most = evolution.getSmallConstantMaxTripCount(loop); most != 0 && most <= count) continue;
    auto &dominators = analyses.getResult<DominatorTreeAnalysis>(function);
    auto &assumptions = analyses.getResult<AssumptionAnalysis>(function);
    Loop *const nest = loop->getOutermostLoop();
    simplifyLoop(nest, &dominators, &loops, &evolution, &assumptions, nullptr, /*PreserveLCSSA=*/false);
    formLCSSARecursively(*nest, dominators, &loops, &evolution);
    changed = true;

    UnrollLoopOptions options{};
    options.Count = count;
    options.Runtime = evolution.getSmallConstantTripMultiple(loop) % count != 0;
    options.SCEVExpansionBudget = 8;
    OptimizationRemarkEmitter remarks(&function, nullptr);
    UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions,
               &analyses.getResult<TargetIRAnalysis>(function), &remarks, /*PreserveLCSSA=*/true);
  }
  return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace gridkiln::compiler
