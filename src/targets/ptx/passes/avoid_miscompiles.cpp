#include "targets/ptx/passes/avoid_miscompiles.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace gridkiln::ptx {
namespace {

/// A store of 128 bytes or more that were loaded becomes a forward copy at the store, whatever overlaps or has been
/// written since the load.
void hideLoadFromStore(IRBuilderBase &builder, StoreInst &store) {
  auto *value = dyn_cast<Instruction>(store.getValueOperand());
  if (!value || isa<FreezeInst>(value) || value->getType()->isFloatingPointTy() || value->getType()->isPointerTy() ||
      store.getDataLayout().getTypeStoreSize(value->getType()).getKnownMinValue() < 128)
    return;
  value->setMetadata(LLVMContext::MD_noundef, nullptr); // It would fold the freeze away.
  store.setOperand(0, builder.CreateFreeze(value));
}

/// Any load from memory that is known to be read-only goes through the incoherent cache; an atomic one aborts.
void keepCoherent(LoadInst &load) {
  load.setMetadata(LLVMContext::MD_invariant_load, nullptr);
  SmallVector<const Value *> objects;
  getUnderlyingObjects(load.getPointerOperand(), objects, nullptr, /*MaxLookup=*/32);
  for (Argument &argument : load.getFunction()->args())
    if (is_contained(objects, &argument)) argument.removeAttr(Attribute::NoAlias);
  for (const Value *object : objects)
    if (const auto *variable = dyn_cast<GlobalVariable>(object))
      const_cast<GlobalVariable *>(variable)->setConstant(false);
}

/// Extending `x << 31` becomes a wide multiplication by a factor of the wrong sign:
/// https://github.com/llvm/llvm-project/pull/200924
void forgetSignedRange(Instruction &shift) {
  using namespace PatternMatch;
  const unsigned width = shift.getType()->getScalarSizeInBits();
  const auto isSafe = [&](const APInt &count) { return count != width - 1; };
  if (isa<Constant>(shift.getOperand(1)) && !match(shift.getOperand(1), m_CheckedInt(isSafe)))
    shift.setHasNoSignedWrap(false);
}

} // namespace

Value *avoidMiscompile(IRBuilderBase &builder, Instruction &instruction) {
  if (auto *store = dyn_cast<StoreInst>(&instruction)) hideLoadFromStore(builder, *store);
  if (auto *load = dyn_cast<LoadInst>(&instruction); load && !load->isSimple()) keepCoherent(*load);
  if (instruction.getOpcode() == Instruction::Shl && instruction.hasNoSignedWrap()) forgetSignedRange(instruction);
  return nullptr;
}

} // namespace gridkiln::ptx
