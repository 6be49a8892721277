#include "compiler/passes/refusals.h"

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr StringLiteral reasonAttribute = "gridkiln.refusal";
constexpr StringLiteral hintAttribute = "gridkiln.hint";

} // namespace

Value *refuse(IRBuilderBase &builder, Instruction &instruction, const Twine &reason, const Twine &hint) {
  Type *const type = instruction.getType();
  const bool hasValue = !type->isVoidTy() && !type->isTokenTy();
  // A declaration for each mark, since a call of the wrong type would be taken for unreachable.
  Function *const mark = Function::Create(FunctionType::get(hasValue ? type : builder.getVoidTy(), false),
                                          GlobalValue::ExternalLinkage, "gridkiln.refused", instruction.getModule());
  mark->addFnAttr(reasonAttribute, reason.str());
  mark->addFnAttr(hintAttribute, hint.str());
  mark->addFnAttr(Attribute::NoMerge);
  mark->setDoesNotThrow();
  Value *const call = builder.CreateCall(mark);
  return type->isTokenTy() ? ConstantTokenNone::get(type->getContext()) : call;
}

void refuse(Instruction &instruction, const Twine &reason, const Twine &hint) {
  IRBuilder<> builder(&instruction);
  instruction.replaceAllUsesWith(refuse(builder, instruction, reason, hint));
  instruction.eraseFromParent();
}

bool isRefusal(const Function &function) { return function.hasFnAttribute(reasonAttribute); }

bool reportRefusal(Diagnostics &diagnostics, const CallBase &call) {
  const Function *const mark = call.getCalledFunction();
  if (!mark || !mark->isDeclaration() || !isRefusal(*mark)) return false;
  diagnostics.error(call, mark->getFnAttribute(reasonAttribute).getValueAsString(),
                    mark->getFnAttribute(hintAttribute).getValueAsString());
  return true;
}

} // namespace gridkiln::compiler
