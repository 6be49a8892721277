#include "compiler/dialects/builtin_call.h"

#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/rewrite.h"

using namespace llvm;

namespace gridkiln::compiler {

bool BuiltinCall::takes(StringRef letters) const {
  if (letters.size() != x.size()) return false;
  for (const auto [index, letter] : enumerate(letters)) {
    const Type *const given = x[index]->getType();
    const bool fits = letter == '*' || (letter == 'i' && given->isIntegerTy()) ||
                      (letter == 'w' && given->isIntegerTy(32)) || (letter == 'f' && given->isFloatingPointTy()) ||
                      (letter == 'p' && given->isPointerTy()) || (letter == '=' && given == x[index - 1]->getType());
    if (!fits) return false;
  }
  return true;
}

Value *BuiltinCall::result(Value *value) const {
  if (!value || type->isVoidTy() || value->getType() == type) return value;
  Type *const given = value->getType();
  if (given->isIntegerTy() && type->isIntegerTy()) return builder.CreateZExtOrTrunc(value, type);
  if (given->isPointerTy() && type->isPointerTy()) return builder.CreateAddrSpaceCast(value, type);
  return given->isIntOrPtrTy() && type->isIntOrPtrTy() ? builder.CreateBitOrPointerCast(value, type) : nullptr;
}

bool raiseCalls(Module &module, function_ref<bool(const Function &)> test,
                function_ref<Value *(IRBuilderBase &, CallInst &)> raise) {
  SmallPtrSet<const Value *, 16> functions;
  for (Function &function : module)
    if (function.isDeclaration() && !function.use_empty() && test(function)) {
      functions.insert(&function);
      wrapAddressUses(function);
    }
  if (functions.empty()) return false;
  const auto rule = [&](IRBuilderBase &builder, Instruction &instruction) -> Value * {
    auto *const call = dyn_cast<CallInst>(&instruction);
    if (!call || !functions.contains(call->getCalledOperand())) return nullptr;
    // A promise about the call's operands says nothing of the steps between, but a leave to approximate holds for all.
    builder.getFastMathFlags().setApproxFunc(isa<FPMathOperator>(call) && call->hasApproxFunc());
    return raise(builder, *call);
  };
  rewriteInstructions(module, {rule});
  return true;
}

} // namespace gridkiln::compiler
