#include "compiler/passes/child_kernels.h"

#include "compiler/device_library.h"
#include "compiler/kernels.h"
#include "compiler/passes/kernel_state.h"
#include "compiler/passes/rewrite.h"
#include "gridkiln/device_api.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr StringLiteral childAttribute = "gridkiln.child";
constexpr StringLiteral bufferFunction = "__cudaCDP2GetParameterBufferV2";
/// The device runtime takes 4 KiB, of which the state may need its part.
constexpr std::uint32_t maxArgumentBytes = 4096 - sizeof(gridkiln_state);

std::uint32_t argumentBytes(const Function &kernel) {
  std::vector<Parameter> parameters = parameterLayout(kernel);
  if (takesState(kernel)) parameters.pop_back();
  return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
}

bool checkSignature(Diagnostics &diagnostics, const Function &child) {
  const std::string name = readableName(child.getName());
  const auto isSized = [](const Argument &argument) {
    return argument.getType()->isSized() && !argument.getType()->isScalableTy();
  };
  if (!child.getReturnType()->isVoidTy() || child.isVarArg() || !all_of(child.args(), isSized))
    diagnostics.error(child, "'" + name + "' is launched, but cannot be a kernel",
                      "a kernel returns void, and has a fixed number of parameters of fixed sizes");
  else if (const std::uint32_t bytes = argumentBytes(child); bytes > maxArgumentBytes)
    diagnostics.error(child,
                      formatv("the parameters of '{0}' take {1} bytes; the limit for a launch from a kernel is {2}",
                              name, bytes, maxArgumentBytes),
                      "pass large data by pointer");
  else
    return true;
  return false;
}

void promote(Function &function) {
  function.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  if (isKernel(function)) {
    if (!isChildKernel(function)) function.addFnAttr(childAttribute);
    return;
  }
  // No device calls an entry point, so callers get a plain copy.
  if (!callsOf(function).empty()) {
    ValueToValueMapTy mapping;
    Function *const callable = CloneFunction(&function, mapping);
    for (CallInst *call : callsOf(function)) call->setCalledOperand(callable);
  }
  if (!function.hasName()) function.setName("child");
  function.setCallingConv(CallingConv::PTX_Kernel);
  function.setLinkage(GlobalValue::ExternalLinkage);
  function.addFnAttr(childAttribute, "hidden");
}

/// A chain of comparisons, which folds where the kernel is a constant.
Value *argumentBytesOf(IRBuilderBase &builder, Value *kernel, ArrayRef<Function *> children) {
  Value *bytes = builder.getInt32(-1);
  for (Function *child : children)
    bytes = builder.CreateSelect(builder.CreateICmpEQ(kernel, child), builder.getInt32(argumentBytes(*child)), bytes);
  return bytes;
}

} // namespace

bool isDeviceRuntimeName(StringRef name) { return name == bufferFunction || name == "__cudaCDP2LaunchDeviceV2"; }

bool isChildKernel(const Function &kernel) { return kernel.hasFnAttribute(childAttribute); }

bool isHiddenKernel(const Function &kernel) {
  return kernel.getFnAttribute(childAttribute).getValueAsString() == "hidden";
}

bool launchesKernels(const Module &module) {
  return any_of(module, [](const Function &function) {
    return !function.use_empty() &&
           (function.isDeclaration() ? isDeviceRuntimeName(function.getName()) : isChildKernel(function));
  });
}

void promoteChildKernels(Compilation &compilation) {
  Module &module = *compilation.module;
  if (!compilation.job.kernel.empty())
    for (Function *chosen : kernelsOf(module))
      if (isHiddenKernel(*chosen)) chosen->addFnAttr(childAttribute);

  SmallVector<CallInst *> launches = callsOfUndefined(module, "gridkiln_launch");
  launches.append(callsOfUndefined(module, bufferFunction));
  if (launches.empty() && !launchesKernels(module)) return;
  SmallVector<const Value *> objects;
  for (const CallInst *launch : launches)
    if (!launch->arg_empty() && launch->getArgOperand(0)->getType()->isPointerTy())
      getUnderlyingObjects(launch->getArgOperand(0), objects);
  const SmallPtrSet<const Value *, 8> named(from_range, objects);
  const auto children = filter_to_vector(make_pointer_range(module), [&](const Function *function) {
    return !function->isDeclaration() && isAddressTaken(*function) &&
           (isKernel(*function) || function->hasFnAttribute(formerKernelAttribute) || named.contains(function));
  });
  for (Function *child : children)
    if (checkSignature(compilation.diagnostics, *child)) promote(*child);
}

void bindLaunches(Compilation &compilation) {
  Module &module = *compilation.module;
  const auto children = filter_to_vector(kernelsOf(module), [](const Function *f) { return isChildKernel(*f); });
  for (CallInst *call : callsOfUndefined(module, argumentBytesName)) {
    IRBuilder<> builder(call);
    if (!conformCall(compilation, *call, FunctionType::get(builder.getInt32Ty(), builder.getPtrTy(), false))) continue;
    call->replaceAllUsesWith(argumentBytesOf(builder, call->getArgOperand(0), children));
    call->eraseFromParent();
  }
  if (children.empty()) return;

  // If one child has the state then all have, and their launches pass it.
  if (any_of(children, [](const Function *child) { return takesState(*child); }) ||
      none_of(kernelsLackingState(module), [](const Function *kernel) { return isChildKernel(*kernel); }))
    return;
  for (CallInst *buffer : callsOfUndefined(module, bufferFunction)) {
    if (buffer->arg_empty() || buffer->getArgOperand(0)->getType() != children.front()->getType()) continue;
    IRBuilder<> builder(buffer->getNextNode());
    builder.SetCurrentDebugLocation(buffer->getDebugLoc());
    callLibrary(builder, "__gridkiln_pass_state", builder.getVoidTy(),
                {buffer, argumentBytesOf(builder, buffer->getArgOperand(0), children)});
  }
  linkDeviceLibrary(compilation);
  for (Function *child : children) giveState(*child);
}

} // namespace gridkiln::compiler
