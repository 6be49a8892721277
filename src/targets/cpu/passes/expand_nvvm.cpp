#include "targets/cpu/passes/expand_nvvm.h"

#include "compiler/dialects/ptx/expand_calls.h"
#include "compiler/dialects/ptx/intrinsics.h"
#include "compiler/dialects/ptx/translate.h"
#include "targets/cpu/builtins.h"
#include "targets/cpu/passes/special_registers.h"
#include "targets/cpu/ptx/machine.h"
#include "targets/cpu/ptx/matrix_form.h"

#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

bool needsBody(const Function &function) {
  if (!function.isDeclaration() || isSpecialRegister(function)) return false;
  return function.isIntrinsic() ? function.getIntrinsicID() && function.getName().starts_with("llvm.nvvm.")
                                : isBuiltin(function.getName());
}

llvm::Error defineFunction(const Function &declaration, Function &body, bool flushDenormals) {
  const StringRef name = declaration.getName();
  if (!declaration.isIntrinsic()) {
    if (!errorToBool(defineBuiltin(name, body, flushDenormals))) return llvm::Error::success();
    return createStringError("'" + name + "' is declared with the wrong type");
  }
  std::optional<std::string> text = ptx::ptxOfIntrinsic(declaration);
  if (!text) text = ptx::ptxOfMatrixIntrinsic(declaration);
  if (text && !errorToBool(ptx::translate({.text = *text}, body, ptx::machine()))) return llvm::Error::success();
  return createStringError("the CPU device does not support the intrinsic '" + name + "'");
}

llvm::Error define(const Value &callee, Function &body, bool flushDenormals) {
  const auto *assembly = dyn_cast<InlineAsm>(&callee);
  if (!assembly) return defineFunction(cast<Function>(callee), body, flushDenormals);
  if (llvm::Error error = ptx::defineAssembly(*assembly, body, ptx::machine()))
    return createStringError("the CPU device cannot run this inline PTX: " + toString(std::move(error)));
  return llvm::Error::success();
}

} // namespace

void expandNvvm(compiler::Compilation &compilation) {
  const auto defineForJob = [&](const Value &callee, Function &body) {
    return define(callee, body, compilation.options.flushDenormals);
  };
  ptx::expandCalls(*compilation.module, needsBody, defineForJob);
}

std::string whyNotExpanded(CallBase &call) {
  const auto *callee = dyn_cast<Function>(call.getCalledOperand());
  if (!call.isInlineAsm() && !(callee && needsBody(*callee))) return "";
  const auto defineAnyhow = [](const Value &what, Function &body) { return define(what, body, false); };
  if (llvm::Error error = ptx::tryToDefine(call, defineAnyhow)) return toString(std::move(error));
  return "the CPU device cannot run inline assembly that jumps out";
}

} // namespace gridkiln::cpu
