#include "targets/cpu/passes/expand_nvvm.h"

#include "targets/cpu/builtins.h"
#include "targets/cpu/intrinsics.h"
#include "targets/cpu/passes/special_registers.h"
#include "targets/cpu/ptx/translate.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

bool needsBody(const Function &function) {
  if (!function.isDeclaration() || isSpecialRegister(function)) return false;
  return function.isIntrinsic() ? function.getIntrinsicID() && function.getName().starts_with("llvm.nvvm.")
                                : isBuiltin(function.getName());
}

llvm::Error defineAssembly(const InlineAsm &assembly, Function &body) {
  SmallVector<int> ties;
  bool clobbersMemory = false;
  for (const InlineAsm::ConstraintInfo &constraint : assembly.ParseConstraints()) {
    const StringRef code = constraint.Codes.empty() ? StringRef() : constraint.Codes.front();
    if (constraint.Type == InlineAsm::isClobber) {
      clobbersMemory |= code == "{memory}";
      continue;
    }
    int tie = -1;
    if (constraint.isIndirect || constraint.Type == InlineAsm::isLabel)
      return createStringError("memory and label operands are not supported");
    if (constraint.Type == InlineAsm::isInput) ties.push_back(code.getAsInteger(10, tie) ? -1 : tie);
  }
  if (llvm::Error error = ptx::translate({assembly.getAsmString(), ties, assembly.hasSideEffects()}, body))
    return error;
  // An empty statement exists only to keep the compiler from moving loads and stores.
  if (clobbersMemory && StringRef(assembly.getAsmString()).trim().empty())
    IRBuilder<>(&body.front().back()).CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  return llvm::Error::success();
}

llvm::Error defineFunction(const Function &declaration, Function &body, bool flushDenormals) {
  const StringRef name = declaration.getName();
  if (!declaration.isIntrinsic()) {
    if (!errorToBool(defineBuiltin(name, body, flushDenormals))) return llvm::Error::success();
    return createStringError("'" + name + "' is declared with the wrong type");
  }
  const std::optional<std::string> text = ptxOfIntrinsic(declaration);
  if (text && !errorToBool(ptx::translate({.text = *text}, body))) return llvm::Error::success();
  return createStringError("the CPU device does not support the intrinsic '" + name + "'");
}

/// A new function that does what `callee`, a declaration or inline assembly, does.
Expected<Function *> createBody(Module &module, const Value &callee, bool flushDenormals) {
  const auto *assembly = dyn_cast<InlineAsm>(&callee);
  FunctionType *type = assembly ? assembly->getFunctionType() : cast<Function>(callee).getFunctionType();
  Function *body = Function::Create(type, GlobalValue::InternalLinkage, "", module);
  llvm::Error error =
      assembly ? defineAssembly(*assembly, *body) : defineFunction(cast<Function>(callee), *body, flushDenormals);
  if (!error) return body;
  body->eraseFromParent();
  if (assembly) return createStringError("the CPU device cannot run this inline PTX: " + toString(std::move(error)));
  return error;
}

void inlineBody(CallBase &call, Function &body) {
  call.setCalledFunction(&body);
  call.setAttributes({});
  InlineFunctionInfo unused;
  InlineFunction(call, unused, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
}

} // namespace

void expandNvvm(compiler::Compilation &compilation) {
  Module &module = *compilation.module;
  // Each statement gets a body of its own, as each has its own `.shared` variables.
  SmallVector<CallInst *> calls;
  DenseMap<Value *, Function *> bodies;
  for (Function &function : module) {
    if (!function.use_empty() && needsBody(function)) bodies[&function] = nullptr;
  }
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && (call->isInlineAsm() || bodies.contains(call->getCalledFunction())))
        calls.push_back(call);

  const auto create = [&](const Value &callee) {
    return expectedToOptional(createBody(module, callee, compilation.options.flushDenormals)).value_or(nullptr);
  };
  SmallVector<Function *> declarations;
  for (Function &function : module)
    if (bodies.contains(&function)) declarations.push_back(&function);
  for (Function *declaration : declarations) bodies[declaration] = create(*declaration);

  // Inlining moves the rest of a block, so going backward keeps the time linear.
  for (CallInst *call : reverse(calls)) {
    const bool isAssembly = call->isInlineAsm();
    Function *body = isAssembly ? create(*call->getCalledOperand()) : bodies[call->getCalledOperand()];
    if (body) inlineBody(*call, *body);
    if (body && isAssembly) body->eraseFromParent();
  }
  for (Function *declaration : declarations) {
    Function *body = bodies[declaration];
    if (!body) continue;
    declaration->replaceAllUsesWith(body);
    declaration->eraseFromParent();
    if (body->use_empty()) body->eraseFromParent();
  }
}

std::string whyNotExpanded(CallBase &call) {
  const auto *callee = dyn_cast<Function>(call.getCalledOperand());
  if (!call.isInlineAsm() && !(callee && needsBody(*callee))) return "";
  Expected<Function *> body = createBody(*call.getModule(), *call.getCalledOperand(), false);
  if (!body) return toString(body.takeError());
  (*body)->eraseFromParent();
  return "the CPU device cannot run inline assembly that jumps out";
}

} // namespace gridkiln::cpu
