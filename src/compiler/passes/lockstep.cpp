#include "compiler/passes/lockstep.h"

#include "compiler/address_spaces.h"
#include "compiler/kernels.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace gridkiln::compiler {

bool mayRelyOnLockstep(const Instruction &instruction) {
  const Value *pointer = getLoadStorePointerOperand(&instruction);
  if (!pointer || !instruction.isVolatile() || instruction.isAtomic()) return false;
  const Value *object = getUnderlyingObject(pointer);
  const unsigned space = object->getType()->getPointerAddressSpace();
  const auto *parameter = dyn_cast<Argument>(object);
  return space == space::shared || (space == space::generic && !isa<AllocaInst, GlobalValue>(object) &&
                                    !(parameter && isKernel(*parameter->getParent())));
}

} // namespace gridkiln::compiler
