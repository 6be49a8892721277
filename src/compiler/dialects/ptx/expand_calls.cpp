#include "compiler/dialects/ptx/expand_calls.h"

#include "compiler/dialects/ptx/translate.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

Expected<Function *> createBody(Module &module, const Value &callee, Definer define) {
  const auto *assembly = dyn_cast<InlineAsm>(&callee);
  FunctionType *type = assembly ? assembly->getFunctionType() : cast<Function>(callee).getFunctionType();
  Function *body = Function::Create(type, GlobalValue::InternalLinkage, "", module);
  llvm::Error error = define(callee, *body);
  if (!error) return body;
  body->eraseFromParent();
  return error;
}

void inlineBody(CallBase &call, Function &body) {
  call.setCalledFunction(&body);
  call.setAttributes({});
  InlineFunctionInfo unused;
  InlineFunction(call, unused, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
}

/// Returns whether it replaced anything.
bool expandOnce(Module &module, function_ref<bool(const Function &)> needsBody, Definer define) {
  SmallVector<Function *> declarations;
  for (Function &function : module)
    if (!function.use_empty() && needsBody(function)) declarations.push_back(&function);
  const auto create = [&](const Value &callee) {
    return expectedToOptional(createBody(module, callee, define)).value_or(nullptr);
  };
  DenseMap<Value *, Function *> bodies;
  for (Function *declaration : declarations) bodies[declaration] = nullptr;
  SmallVector<CallInst *> calls;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && (mayBePtx(*call) || bodies.contains(call->getCalledFunction())))
        calls.push_back(call);
  for (Function *declaration : declarations) bodies[declaration] = create(*declaration);

  bool changed = false;
  // Inlining moves the rest of a block, so going backward keeps the time linear.
  for (CallInst *call : reverse(calls)) {
    // Each statement gets a body of its own, as each has its own `.shared` variables.
    const bool isAssembly = call->isInlineAsm();
    Function *body = isAssembly ? create(*call->getCalledOperand()) : bodies[call->getCalledOperand()];
    if (!body) continue;
    changed = true;
    inlineBody(*call, *body);
    if (isAssembly) body->eraseFromParent();
  }
  for (Function *declaration : declarations) {
    Function *body = bodies[declaration];
    if (!body) continue;
    changed = true;
    declaration->replaceAllUsesWith(body);
    declaration->eraseFromParent();
    if (body->use_empty()) body->eraseFromParent();
  }
  return changed;
}

} // namespace

bool mayBePtx(const CallBase &call) { return call.isInlineAsm() && !call.hasFnAttr(nativeAssemblyAttribute); }

llvm::Error defineAssembly(const InlineAsm &assembly, Function &body, const Machine &machine) {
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
  if (llvm::Error error = translate({assembly.getAsmString(), ties, assembly.hasSideEffects()}, body, machine))
    return error;
  // An empty statement exists only to keep the compiler from moving loads and stores.
  if (clobbersMemory && StringRef(assembly.getAsmString()).trim().empty())
    IRBuilder<>(&body.front().back()).CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  return llvm::Error::success();
}

void expandCalls(Module &module, function_ref<bool(const Function &)> needsBody, Definer define) {
  const auto isLeft = [&](const Function &function) { return !function.use_empty() && needsBody(function); };
  while (expandOnce(module, needsBody, define) && any_of(module, isLeft));
}

llvm::Error tryToDefine(CallBase &call, Definer define) {
  Expected<Function *> body = createBody(*call.getModule(), *call.getCalledOperand(), define);
  if (body) (*body)->eraseFromParent();
  return body.takeError();
}

} // namespace gridkiln::compiler::ptx
