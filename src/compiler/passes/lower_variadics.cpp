#include "compiler/passes/lower_variadics.h"

#include <llvm/Transforms/IPO/ExpandVariadics.h>

using namespace llvm;

namespace gridkiln::compiler {

Value *lowerArgumentFetch(IRBuilderBase &builder, Instruction &instruction) {
  auto *fetch = dyn_cast<VAArgInst>(&instruction);
  if (!fetch || fetch->getType()->isScalableTy()) return nullptr;
  const DataLayout &layout = fetch->getDataLayout();
  const uint64_t alignment = layout.getABITypeAlign(fetch->getType()).value();
  Value *next = builder.CreateLoad(builder.getPtrTy(), fetch->getPointerOperand());
  Value *address = builder.CreateIntrinsic(
      builder.getPtrTy(), Intrinsic::ptrmask,
      {builder.CreatePtrAdd(next, builder.getInt64(alignment - 1)), builder.getInt64(-alignment)});
  builder.CreateStore(builder.CreatePtrAdd(address, builder.getInt64(layout.getTypeAllocSize(fetch->getType()))),
                      fetch->getPointerOperand());
  return builder.CreateLoad(fetch->getType(), address);
}

void lowerVariadics(Module &module) {
  if (none_of(module, [](Function &function) { return function.isVarArg() && !function.isDeclaration(); })) return;
  ModuleAnalysisManager unused;
  ExpandVariadicsPass(ExpandVariadicsMode::Lowering).run(module, unused);
}

} // namespace gridkiln::compiler
