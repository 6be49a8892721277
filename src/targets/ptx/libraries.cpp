#include "targets/ptx/libraries.h"

#include "compiler/device_library.h"
#include "compiler/link.h"
#include "compiler/passes/expand_float_intrinsics.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/lower_math.h"
#include "compiler/passes/lower_printf.h"
#include "compiler/passes/rewrite.h"
#include "compiler/passes/soften_fp128.h"
#include "targets/ptx/libdevice.h"
#include "targets/ptx/passes/lower_ptx_math.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::ptx {
namespace {

/// A digit for each parameter of a function that the CUDA driver or the device runtime defines; empty for any other
/// name.
StringRef driverParameterSizes(StringRef name) {
  return StringSwitch<StringRef>(name)
      .Cases({"malloc", "free"}, "8")
      .Case("vprintf", "88")
      .Case("__assertfail", "88488")
      .Case("__cudaCDP2GetParameterBufferV2", "8884")
      .Case("__cudaCDP2LaunchDeviceV2", "88")
      .Default("");
}

bool isDriverFunction(StringRef name) { return !driverParameterSizes(name).empty(); }

bool isRewritten(StringRef name) {
  return isLoweredLibraryFunction(name) || isLibdeviceMath(name) || isPrintFunction(name);
}
bool isUndefined(const Function &function) { return function.isDeclaration() && !function.isIntrinsic(); }

void linkIfCalled(Compilation &compilation, StringRef library, function_ref<bool(StringRef)> defines) {
  const auto isCalled = [&](Function &function) {
    return isUndefined(function) && !function.use_empty() && defines(function.getName());
  };
  if (any_of(*compilation.module, isCalled)) linkDeviceBitcode(compilation, embeddedBitcode(library));
}

} // namespace

bool matchesDriverFunction(const Function &function) {
  const auto hasSize = [&](Type *type, char bytes) {
    return type->isIntOrPtrTy() && function.getDataLayout().getTypeStoreSize(type) == uint64_t(bytes - '0');
  };
  const StringRef sizes = driverParameterSizes(function.getName());
  return !sizes.empty() && std::ranges::equal(function.getFunctionType()->params(), sizes, hasSize);
}

bool provides(StringRef symbol) {
  return symbol.starts_with("__nv_") || symbol.starts_with(softFloatPrefix) || isDriverFunction(symbol) ||
         isInDeviceLibc(symbol) || isRewritten(symbol);
}

void linkPrimitives(Compilation &compilation) { linkLibraryFiles(compilation, {"mailbox", "nvvm"}); }

void linkLibraries(Compilation &compilation, const Architecture &architecture) {
  Module &module = *compilation.module;
  linkPrimitives(compilation);
  for (Function &function : module)
    // ptxas cannot take the address of a driver's function either.
    if (isUndefined(function) && function.hasAddressTaken() &&
        (isRewritten(function.getName()) || isDriverFunction(function.getName())))
      wrapAddressUses(function);

  const auto math = [&](IRBuilderBase &builder, Instruction &instruction) {
    return lowerPtxMath(builder, instruction, compilation.options.fastMath);
  };
  rewriteInstructions(module, {lowerLibraryCall, lowerPrintf, expandFloatIntrinsic, math});
  for (Function &function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();

  linkIfCalled(compilation, "libc", isInDeviceLibc);
  linkIfCalled(compilation, "soft_float", [](StringRef name) { return name.starts_with(softFloatPrefix); });
  linkLibdevice(compilation, architecture);
}

} // namespace gridkiln::ptx
