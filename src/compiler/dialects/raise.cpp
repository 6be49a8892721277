#include "compiler/dialects/raise.h"

#include "compiler/device_library.h"
#include "compiler/dialects/amdgpu.h"
#include "compiler/dialects/nvvm.h"
#include "compiler/dialects/opencl.h"
#include "compiler/dialects/warp_size.h"

using namespace llvm;

namespace gridkiln::compiler {

void raiseDialects(Compilation &compilation) {
  Module &module = *compilation.module;
  const Target &target = *compilation.target;
  unsigned lanes = takeWaveSize(compilation);
  bool raised = false;
  if (!target.isHome(Dialect::Nvvm)) {
    raised = true;
    if (raiseNvvm(compilation)) {
      if (lanes == 64)
        compilation.diagnostics.error("the job mixes NVVM's warps of 32 lanes with code for AMD's waves of 64",
                                      "have the front end compile the latter for waves of 32");
      lanes = 32;
    }
  }
  if (!target.isHome(Dialect::Amdgpu)) raised |= raiseAmdgpu(compilation);
  if (!target.isHome(Dialect::OpenCl)) raised |= raiseOpenCl(compilation);
  if (lanes != 0) setAssumedWarpSize(module, lanes);
  if (!raised) return;
  for (Function &function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();
  linkLibraryFiles(compilation, {"collectives", "rounding", "two_over_pi"});
}

} // namespace gridkiln::compiler
