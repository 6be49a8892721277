// Neither a thread's stack nor a block's shared memory spans 2 GiB, so any address in it gives the upper half of all
// the others.
#include "compiler/dialects/narrow_pointers.h"

#include "compiler/address_spaces.h"
#include "compiler/dialects/portable.h"
#include "compiler/passes/rewrite.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// Some address in the same memory as pointers of this type.
Value *anchorFor(IRBuilderBase &builder, PointerType *type) {
  if (type->getAddressSpace() == space::local)
    return builder.CreateAddrSpaceCast(createStackSlot(builder, builder.getInt8Ty()), type);
  for (GlobalVariable &variable : builder.GetInsertBlock()->getModule()->globals())
    if (variable.getType() == type) return &variable;
  return builder.CreateAddrSpaceCast(callPure(builder, "gridkiln_dynamic_shared", builder.getPtrTy()), type);
}

/// The target's own null, which need not be the address 0.
Constant *nullOf(Type *type) {
  return ConstantExpr::getAddrSpaceCast(ConstantPointerNull::get(PointerType::get(type->getContext(), 0)), type);
}

Value *widen(IRBuilderBase &builder, Value *address, PointerType *type) {
  Value *const low = builder.CreateZExtOrTrunc(address, builder.getInt32Ty());
  Value *const anchor = anchorFor(builder, type);
  Value *const distance = builder.CreateSub(low, builder.CreatePtrToInt(anchor, builder.getInt32Ty()));
  // Through an integer, since the result is not a part of the anchor.
  Value *const whole = builder.CreateIntToPtr(builder.CreateAdd(builder.CreatePtrToInt(anchor, builder.getInt64Ty()),
                                                                builder.CreateSExt(distance, builder.getInt64Ty())),
                                              type);
  Value *const orZero = builder.CreateSelect(builder.CreateIsNull(low), ConstantPointerNull::get(type), whole);
  return builder.CreateSelect(builder.CreateICmpEQ(low, builder.getInt32(-1)), nullOf(type), orZero);
}

} // namespace

void restoreNarrowPointers(Module &module, ArrayRef<unsigned> spaces) {
  using namespace PatternMatch;
  const auto wasNarrow = [&](const Value *value) {
    const auto *type = dyn_cast<PointerType>(value->getType());
    return type && is_contained(spaces, type->getAddressSpace()) &&
           module.getDataLayout().getPointerSize(type->getAddressSpace()) == 8;
  };
  SmallVector<Instruction *> casts;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      for (Use &operand : instruction.operands())
        if (isa<ConstantExpr>(operand) && wasNarrow(operand) && match(operand.get(), m_IntToPtr(m_AllOnes())))
          operand = nullOf(operand->getType());
      if (isa<IntToPtrInst>(instruction) && wasNarrow(&instruction)) casts.push_back(&instruction);
    }
  for (Instruction *narrow : casts) {
    IRBuilder<> builder(narrow);
    narrow->replaceAllUsesWith(widen(builder, narrow->getOperand(0), cast<PointerType>(narrow->getType())));
    narrow->eraseFromParent();
  }
}

} // namespace gridkiln::compiler
