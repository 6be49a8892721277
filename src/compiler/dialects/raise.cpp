#include "compiler/dialects/raise.h"

#include "compiler/device_library.h"
#include "compiler/dialects/amdgpu.h"
#include "compiler/dialects/nvvm.h"
#include "compiler/dialects/opencl.h"
#include "compiler/dialects/warp_size.h"

using namespace llvm;

namespace gridkiln::compiler {

namespace {

/// SPIR-V's flavour of HIP calls AMD's intrinsics, whose pointers have been renumbered with the rest.
bool takesAmdgpu(const Compilation &compilation) {
  const auto isRetyped = [](Function &function) {
    SmallVector<Type *> overloads;
    return function.getIntrinsicID() && !Intrinsic::getIntrinsicSignature(&function, overloads);
  };
  return compilation.target->isHome(Dialect::Amdgpu) && none_of(*compilation.module, isRetyped);
}

} // namespace

void raiseDialects(Compilation &compilation) {
  Module &module = *compilation.module;
  const Target &target = *compilation.target;
  unsigned lanes = takeWaveSize(compilation);
  const auto assume = [&](unsigned size) {
    if (lanes != 0 && lanes != size)
      compilation.diagnostics.error("the job mixes code for warps of " + Twine(size) + " and of " + Twine(lanes) +
                                        " lanes",
                                    "have the front ends compile all of it for one size");
    lanes = size;
  };
  bool raised = !target.isHome(Dialect::Nvvm);
  if (raised && raiseNvvm(compilation)) assume(32);
  raised |= takesAmdgpu(compilation) ? raiseRoundedOcml(module) : raiseAmdgpu(compilation);
  if (!target.isHome(Dialect::OpenCl) && raiseOpenCl(compilation)) {
    raised = true;
    if (const unsigned size = takeSubGroupSize(compilation)) assume(size);
  }
  if (lanes != 0) setAssumedWarpSize(module, lanes);
  if (!raised) return;
  for (Function &function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();
  linkLibraryFiles(compilation, {"collectives", "rounding", "two_over_pi"});
  linkDeviceLibrary(compilation);
}

} // namespace gridkiln::compiler
