#include "compiler/passes/copy_large_values.h"

#include "compiler/input_limits.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr std::uint64_t largeScalarCount = 256;

void rewrite(StoreInst &store) {
  Module &module = *store.getModule();
  const DataLayout &layout = module.getDataLayout();
  Value *const value = store.getValueOperand(), *const destination = store.getPointerOperand();
  const std::uint64_t bytes = layout.getTypeStoreSize(value->getType());
  IRBuilder<> builder(&store);
  if (auto *constant = dyn_cast<Constant>(value)) {
    if (Value *byte = isBytewiseValue(constant, layout)) {
      builder.CreateMemSet(destination, byte, bytes, store.getAlign());
    } else {
      auto *const copy =
          new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, constant, "value");
      copy->setAlignment(store.getAlign());
      builder.CreateMemCpy(destination, store.getAlign(), copy, store.getAlign(), bytes);
    }
    store.eraseFromParent();
    return;
  }
  auto *const load = dyn_cast<LoadInst>(value);
  if (!load || !load->isSimple() || !load->hasOneUse() || load->getParent() != store.getParent()) return;
  if (std::any_of(load->getIterator(), store.getIterator(), [](Instruction &i) { return i.mayWriteToMemory(); }))
    return;
  builder.CreateMemMove(destination, store.getAlign(), load->getPointerOperand(), load->getAlign(), bytes);
  store.eraseFromParent();
  load->eraseFromParent();
}

} // namespace

void copyLargeValues(Module &module) {
  SmallVector<StoreInst *> stores;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *store = dyn_cast<StoreInst>(&instruction); store && store->isSimple())
        if (const Type &type = *store->getValueOperand()->getType();
            type.isAggregateType() && !type.isScalableTy() && scalarCount(type) > largeScalarCount)
          stores.push_back(store);
  for (StoreInst *store : stores) rewrite(*store);
}

} // namespace gridkiln::compiler
