#include "compiler/passes/split_space_casts.h"

#include "compiler/address_spaces.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

bool isDirectCast(const Value &value) {
  const auto *cast = dyn_cast<AddrSpaceCastOperator>(&value);
  return cast && cast->getSrcAddressSpace() != space::generic && cast->getDestAddressSpace() != space::generic;
}

/// Instructions, and the constant expressions that they use.
SmallVector<User *> directCasts(Module &module) {
  SmallVector<User *> casts, pending;
  SmallPtrSet<const Value *, 16> seen;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      for (pending.push_back(&instruction); !pending.empty();) {
        User *const user = pending.pop_back_val();
        if (isDirectCast(*user)) casts.push_back(user);
        for (Value *operand : user->operand_values())
          if (isa<ConstantExpr>(operand) && seen.insert(operand).second) pending.push_back(cast<User>(operand));
      }
  return casts;
}

} // namespace

bool castsBetweenMemories(Module &module) { return !directCasts(module).empty(); }

void splitSpaceCasts(Module &module) {
  const SmallVector<User *> found = directCasts(module);
  if (found.empty()) return;
  SmallVector<Constant *> constants;
  for (User *direct : found)
    if (auto *constant = dyn_cast<Constant>(direct)) constants.push_back(constant);
  convertUsersOfConstantsToInstructions(constants, nullptr, /*RemoveDeadConstants=*/false, /*IncludeSelf=*/true);
  for (User *user : directCasts(module)) {
    auto *const direct = dyn_cast<Instruction>(user);
    if (!direct) continue;
    Type *const generic = direct->getType()->getWithNewType(PointerType::get(module.getContext(), space::generic));
    auto *const step = new AddrSpaceCastInst(direct->getOperand(0), generic, "", direct->getIterator());
    step->setDebugLoc(direct->getDebugLoc());
    direct->setOperand(0, step);
  }
}

} // namespace gridkiln::compiler
