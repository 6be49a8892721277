#include "compiler/passes/align_stack_slots.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gridkiln::compiler {

PreservedAnalyses AlignStackSlotsPass::run(Function &function, FunctionAnalysisManager &) {
  const DataLayout &layout = function.getDataLayout();
  bool raised = false;
  for (Instruction &instruction : function.getEntryBlock()) {
    auto *const slot = dyn_cast<AllocaInst>(&instruction);
    const std::optional<TypeSize> size = slot ? slot->getAllocationSize(layout) : std::nullopt;
    if (!size || size->isScalable() || size->isZero()) continue;
    const Align wanted(PowerOf2Ceil(std::min<std::uint64_t>(*size, 16)));
    if (wanted <= slot->getAlign()) continue;
    slot->setAlignment(wanted);
    raised = true;
  }
  if (!raised) return PreservedAnalyses::all();

  for (Instruction &instruction : instructions(function)) {
    if (auto *fill = dyn_cast<MemIntrinsic>(&instruction))
      fill->setDestAlignment(
          std::max(fill->getDestAlign().valueOrOne(), getKnownAlignment(fill->getRawDest(), layout)));
    if (auto *copy = dyn_cast<MemTransferInst>(&instruction))
      copy->setSourceAlignment(
          std::max(copy->getSourceAlign().valueOrOne(), getKnownAlignment(copy->getRawSource(), layout)));
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace gridkiln::compiler
