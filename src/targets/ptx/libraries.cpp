#include "targets/ptx/libraries.h"

#include "compiler/link.h"
#include "compiler/passes/expand_float_intrinsics.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/lower_printf.h"
#include "compiler/passes/rewrite.h"
#include "compiler/passes/soften_fp128.h"
#include "targets/ptx/libdevice.h"
#include "targets/ptx/passes/lower_math.h"

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::ptx {
namespace {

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

bool isDriverFunction(StringRef symbol) {
  return is_contained<StringRef>({"vprintf", "malloc", "free", "__assertfail"}, symbol);
}

bool provides(StringRef symbol) {
  return symbol.starts_with("__nv_") || symbol.starts_with(softFloatPrefix) || isDriverFunction(symbol) ||
         isInDeviceLibc(symbol) || isRewritten(symbol);
}

void linkLibraries(Compilation &compilation, const Architecture &architecture) {
  Module &module = *compilation.module;
  for (Function &function : module)
    if (isUndefined(function) && isRewritten(function.getName())) wrapAddressUses(function);

  const auto math = [&](IRBuilderBase &builder, Instruction &instruction) {
    return lowerMath(builder, instruction, compilation.options.fastMath);
  };
  rewriteInstructions(module, {lowerLibraryCall, lowerPrintf, expandFloatIntrinsic, math});
  for (Function &function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();

  linkIfCalled(compilation, "libc", isInDeviceLibc);
  linkIfCalled(compilation, "soft_float", [](StringRef name) { return name.starts_with(softFloatPrefix); });
  linkLibdevice(compilation, architecture);
}

} // namespace gridkiln::ptx
