#include "compiler/device_library.h"

#include "compiler/link.h"
#include "compiler/passes/child_kernels.h"
#include "compiler/passes/escape_spin_loops.h"
#include "compiler/passes/expand_library_atomics.h"
#include "compiler/passes/kernel_state.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/validate.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

bool isWanted(const Function &function) {
  return function.isDeclaration() && !function.use_empty() && isDeviceLibraryName(function.getName());
}

/// What the passes build, and no file defines.
bool isBuiltByPass(StringRef name) {
  return isLibraryAtomic(name) || isStateGetter(name) || name == argumentBytesName || name == staticAssertName;
}

/// A variadic function cannot be inlined, so this one is the target's own `printf` under another name.
void redirectPrintf(Module &module) {
  Function *const ours = module.getFunction("gridkiln_printf");
  if (!ours || !ours->isDeclaration()) return;
  if (Function *own = module.getFunction("printf"); own && !own->isDeclaration()) own->setName("own.printf");
  ours->replaceAllUsesWith(module.getOrInsertFunction("printf", ours->getFunctionType()).getCallee());
  ours->eraseFromParent();
}

} // namespace

bool isDeviceLibraryName(StringRef name) {
  return name.starts_with("gridkiln_") || name.starts_with("__gridkiln_") || isDeviceRuntimeName(name);
}

void linkLibraryFiles(Compilation &compilation, ArrayRef<StringRef> files) {
  Module &module = *compilation.module;
  for (const StringRef file : files) {
    SmallVector<std::string> wanted;
    for (const Function &function : module)
      if (isWanted(function) && !isBuiltByPass(function.getName())) wanted.push_back(function.getName().str());
    if (wanted.empty()) return;
    if (!linkDeviceBitcode(compilation, embeddedBitcode(file))) continue;
    for (const std::string &name : wanted)
      if (Function *function = module.getFunction(name); function && !function->isDeclaration())
        for (CallInst *call : callsOf(*function)) conformCall(compilation, *call, function->getFunctionType());
  }
}

void linkDeviceLibrary(Compilation &compilation) {
  redirectPrintf(*compilation.module);
  linkLibraryFiles(compilation, {"random", "threads"});
}

SmallVector<CallInst *> callsOfUndefined(Module &module, StringRef name) {
  Function *const function = module.getFunction(name);
  if (!function || !function->isDeclaration()) return {};
  wrapAddressUses(*function);
  return callsOf(*function);
}

bool conformCall(Compilation &compilation, CallBase &call, FunctionType *expected) {
  FunctionType *const given = call.getFunctionType();
  if (given == expected) return true;
  const auto agree = [](Type *one, Type *other) {
    return one == other || (one->isPointerTy() && other->isPointerTy());
  };
  if (given->getReturnType() != expected->getReturnType() || call.arg_size() != expected->getNumParams() ||
      !all_of(zip(call.args(), expected->params()),
              [&](const auto &pair) { return agree(std::get<0>(pair)->getType(), std::get<1>(pair)); })) {
    compilation.diagnostics.error(call,
                                  formatv("'{0}' is called as '{1}', but its type is '{2}'",
                                          call.getCalledOperand()->getName(), *given, *expected),
                                  "see gridkiln/device_api.h");
    return false;
  }
  IRBuilder<> builder(&call);
  for (auto [argument, type] : zip(call.args(), expected->params()))
    if (argument->getType() != type) argument = builder.CreateAddrSpaceCast(argument, type);
  call.mutateFunctionType(expected);
  return true;
}

bool bindDeviceLibrary(Compilation &compilation) {
  if (none_of(*compilation.module, isWanted)) return false;
  expandLibraryAtomics(compilation);
  escapeSpinLoops(compilation);
  bindLaunches(compilation);
  addKernelState(*compilation.module);
  return true;
}

} // namespace gridkiln::compiler
