#include "targets/gcn/libraries.h"

#include "compiler/device_library.h"
#include "compiler/extract_bitcode.h"
#include "compiler/link.h"
#include "compiler/passes/expand_library_atomics.h"
#include "compiler/passes/inline_calls.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/lower_math.h"
#include "compiler/passes/lower_printf.h"
#include "compiler/passes/rewrite.h"
#include "compiler/passes/soften_fp128.h"
#include "targets/gcn/passes/fold_controls.h"
#include "targets/gcn/passes/lower_gcn_math.h"
#include "targets/gcn/passes/thread_exits.h"
#include "targets/gcn/rocm.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::gcn {
namespace {

using NameTest = function_ref<bool(StringRef)>;

/// A digit for each parameter of a function of `device/amdgpu_services.cpp`; empty for any other name.
StringRef serviceParameterSizes(StringRef name) {
  return StringSwitch<StringRef>(name)
      .Cases({"malloc", "free"}, "8")
      .Case("vprintf", "88")
      .Case("__assertfail", "88488")
      .Default("");
}

bool isOwnService(StringRef name) { return !serviceParameterSizes(name).empty(); }

bool isRocmService(StringRef name) {
  return name.consume_front("__ockl_") &&
         (name.contains("printf_") || name.starts_with("dm_") || name.starts_with("hostcall_"));
}

bool isMathLibrary(StringRef name) { return name.starts_with("__ocml_"); }
bool isKernelLibrary(StringRef name) { return name.starts_with("__ockl_"); }
bool isSoftFloat(StringRef name) { return name.starts_with(softFloatPrefix); }

bool isRewritten(StringRef name) {
  return name.starts_with("__nv_") || isLoweredLibraryFunction(name) || isLibdeviceMath(name) || isPrintFunction(name);
}

std::vector<std::string> called(const Module &module, NameTest test) {
  std::vector<std::string> names;
  for (const Function &function : module)
    if (function.isDeclaration() && !function.use_empty() && test(function.getName()))
      names.push_back(function.getName().str());
  return names;
}

bool linkEmbedded(Compilation &compilation, StringRef file, NameTest defines) {
  return !called(*compilation.module, defines).empty() && linkDeviceBitcode(compilation, embeddedBitcode(file));
}

/// ROCm's libraries are built for any caller. These take on the job's modes, and math is free to move.
void adoptRocmFunction(Function &function, const Options &options) {
  function.removeFnAttr("denormal-fp-math");
  function.removeFnAttr("amdgpu-waves-per-eu");
  if (options.flushDenormals) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  if (!function.getName().starts_with("__ocml")) return;
  function.setNotConvergent();
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction)) call->setNotConvergent();
}

bool linkRocm(Compilation &compilation, const std::string &file, NameTest defines) {
  Module &module = *compilation.module;
  std::vector<std::string> names = called(module, defines);
  if (names.empty()) return false;
  const auto extract = extractBitcode(mapLibrary(requireDeviceLibrary(file)), std::move(names));
  if (!linkDeviceBitcode(compilation, MemoryBufferRef(*extract, file))) return false;
  for (Function &function : module)
    if (function.hasFnAttribute(libraryAttribute)) adoptRocmFunction(function, compilation.options);
  return true;
}

/// In instructions, with those of its callees.
std::size_t inlinedSize(const Function &function, DenseMap<const Function *, std::size_t> &sizes) {
  if (const auto [known, isNew] = sizes.try_emplace(&function, 0); !isNew) return known->second;
  std::size_t size = function.getInstructionCount();
  for (const Instruction &instruction : instructions(function))
    if (const auto *call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction())
      size += inlinedSize(*call->getCalledFunction(), sizes);
  return sizes[&function] = size;
}

/// Many copies of a long function would overflow the instruction cache, and a call costs little beside its body.
void keepLongMathOutOfLine(Module &module) {
  constexpr std::size_t longFunction = 150, mostGrowth = 2000;
  DenseMap<const Function *, std::size_t> sizes;
  for (Function &function : module) {
    // A pointer parameter would keep the caller's slot in memory.
    if (!function.hasFnAttribute(libraryAttribute) || !isMathLibrary(function.getName()) ||
        !function.hasNUsesOrMore(2) || function.hasFnAttribute(Attribute::AlwaysInline) ||
        any_of(function.getFunctionType()->params(), IsaPred<PointerType>))
      continue;
    if (const std::size_t size = inlinedSize(function, sizes);
        size >= longFunction && size * (function.getNumUses() - 1) > mostGrowth)
      function.addFnAttr(Attribute::NoInline);
  }
}

} // namespace

bool provides(StringRef symbol) {
  return isMathLibrary(symbol) || isKernelLibrary(symbol) || isSoftFloat(symbol) || isOwnService(symbol) ||
         isInDeviceLibc(symbol) || isRewritten(symbol) || isControl(symbol) || symbol == threadExitName ||
         symbol == "gridkiln_launch";
}

bool isService(const Function &function) {
  const auto hasSize = [&](Type *type, char bytes) {
    return type->isIntOrPtrTy() && function.getDataLayout().getTypeStoreSize(type) == uint64_t(bytes - '0');
  };
  const StringRef name = function.getName();
  return isRocmService(name) || (isOwnService(name) && std::ranges::equal(function.getFunctionType()->params(),
                                                                          serviceParameterSizes(name), hasSize));
}

void linkPrimitives(Compilation &compilation, const Processor &processor) {
  // Most jobs need only the first.
  linkLibraryFiles(compilation, {"amdgpu", "mailbox", "amdgpu"});
  foldControls(*compilation.module, processor, compilation.options);
}

void linkLibraries(Compilation &compilation, const Processor &processor) {
  Module &module = *compilation.module;
  linkPrimitives(compilation, processor);
  expandLibraryAtomics(compilation);
  for (Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic() && isRewritten(function.getName()) &&
        function.hasAddressTaken())
      wrapAddressUses(function);

  const auto math = [&](IRBuilderBase &builder, Instruction &instruction) {
    return lowerGcnMath(builder, instruction, compilation.options);
  };
  rewriteInstructions(module, {lowerLibraryCall, lowerPrintf, math});
  linkEmbedded(compilation, "libc", isInDeviceLibc);
  linkEmbedded(compilation, "soft_float", isSoftFloat);
  linkEmbedded(compilation, "amdgpu_math", isOwnMath);
  // The kernel library calls the math library.
  linkRocm(compilation, "ockl.bc", [](StringRef name) { return isKernelLibrary(name) && !isRocmService(name); });
  const bool linkedMath = linkRocm(compilation, "ocml.bc", isMathLibrary);
  foldControls(module, processor, compilation.options);
  if (linkedMath && processor.optimizes) keepLongMathOutOfLine(module);
  for (Function &function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();
}

bool linkServices(Compilation &compilation, const Processor &processor) {
  const bool own = linkEmbedded(compilation, "amdgpu_services", isOwnService);
  linkEmbedded(compilation, "amdgpu_printf", [](StringRef name) { return name == "__gridkiln_send_printf"; });
  if (!linkRocm(compilation, "ockl.bc", isKernelLibrary) && !own) return false;
  linkLibraries(compilation, processor);
  return true;
}

} // namespace gridkiln::gcn
