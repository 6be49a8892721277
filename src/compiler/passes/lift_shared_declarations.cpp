#include "compiler/passes/lift_shared_declarations.h"

#include "compiler/address_spaces.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

GlobalVariable *declaredVariable(Module &module, StringRef assembly) {
  std::string compact;
  copy_if(assembly, std::back_inserter(compact), [](char c) { return !isSpace(c); });
  SmallVector<StringRef> parts;
  const Regex form(R"(^\{\.shared\.align([0-9]+)\.[bsuf](8|16|32|64)([A-Za-z_][A-Za-z0-9_]*)\[([0-9]+)\];)"
                   R"(cvta\.shared\.u64(\$0|\$\{0\}),([A-Za-z0-9_]+);\}$)");
  std::uint32_t alignment = 0, bits = 0, count = 0;
  if (!form.match(compact, &parts) || parts[3] != parts[6] || parts[1].getAsInteger(10, alignment) ||
      parts[2].getAsInteger(10, bits) || parts[4].getAsInteger(10, count) || !isPowerOf2_32(alignment))
    return nullptr;
  Type *const type = ArrayType::get(Type::getIntNTy(module.getContext(), bits), count);
  auto *const variable = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                                            parts[3], nullptr, GlobalValue::NotThreadLocal, space::shared);
  variable->setAlignment(Align(std::max(alignment, bits / 8)));
  return variable;
}

} // namespace

void liftSharedDeclarations(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      const auto *call = dyn_cast<CallInst>(&instruction);
      const auto *assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
      Type *const type = instruction.getType();
      if (!assembly || !call->arg_empty() ||
          (!type->isIntegerTy(64) && type != PointerType::get(module.getContext(), 0)) ||
          !assembly->getAsmString().contains(".shared"))
        continue;
      GlobalVariable *const variable = declaredVariable(module, assembly->getAsmString());
      if (!variable) continue;
      Constant *const address = ConstantExpr::getAddrSpaceCast(variable, PointerType::get(module.getContext(), 0));
      instruction.replaceAllUsesWith(type->isPointerTy() ? address : ConstantExpr::getPtrToInt(address, type));
      instruction.eraseFromParent();
    }
}

} // namespace gridkiln::compiler
