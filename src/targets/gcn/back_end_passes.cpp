#include "targets/gcn/back_end_passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

using namespace llvm;

namespace gridkiln::gcn {
namespace {

// In instructions.
constexpr unsigned largeFunction = 2000;
constexpr unsigned longestRegion = 256;

/// N-ary reassociation analyses every loop, each time looking at all the loops before it.
constexpr unsigned maxBlocksToReassociate = 128;

bool makesCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && !call->isInlineAsm() && !call->getIntrinsicID();
}

/// The back end expands this around a reciprocal, which a loop need not compute again.
bool dividesByVariable(const Instruction &instruction) {
  return instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1));
}

} // namespace

SmallVector<StringRef> passesToSkip(const Module &module) {
  const auto has = [&](auto test) {
    return any_of(module, [&](const Function &f) { return any_of(instructions(f), test); });
  };
  // These lengthen live ranges, and cost registers.
  SmallVector<StringRef> skipped = {"sink", "machine-sink", "loop-reduce", "early-machinelicm", "slsr"};
  // These are quadratic in a block's length, and find next to nothing that the optimizer has not.
  skipped.append({"machine-cse", "machine-latecleanup"});
  if (!has(dividesByVariable)) skipped.push_back("licm");
  if (!has(makesCall)) skipped.append({"RegUsageInfoCollector", "reg-usage-propagation"});
  if (any_of(module, [](const Function &f) { return f.size() > maxBlocksToReassociate; }))
    skipped.push_back("nary-reassociate");
  if (module.debug_compile_units().empty()) skipped.append({"livedebugvalues", "removeredundantdebugvalues"});
  return skipped;
}

void boundSchedulingRegions(Module &module) {
  for (Function &function : module) {
    if (function.getInstructionCount() < largeFunction) continue;
    for (BasicBlock &block : function) {
      unsigned length = 0;
      for (Instruction &instruction : make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())) {
        if (++length % longestRegion != 0) continue;
        IRBuilder<> builder(&instruction);
        builder.CreateIntrinsic(Intrinsic::amdgcn_sched_barrier, {builder.getInt32(0)});
      }
    }
  }
}

} // namespace gridkiln::gcn
