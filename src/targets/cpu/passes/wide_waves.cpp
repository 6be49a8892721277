#include "targets/cpu/passes/wide_waves.h"

#include "compiler/device_library.h"
#include "compiler/dialects/portable.h"
#include "compiler/dialects/warp_size.h"
#include "compiler/kernels.h"

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::cpu {

void linkWideWaves(Compilation &compilation) {
  if (assumedWarpSize(*compilation.module) != 64) return;
  // The first operation pairs the warps, and must come before either can get a turn of a loop ahead.
  for (Function *kernel : kernelsOf(*compilation.module)) {
    IRBuilder<> builder(kernel->getContext());
    builder.SetInsertPointPastAllocas(kernel);
    activeLanes(builder);
  }
  linkLibraryFiles(compilation, {"cpu_waves"});
}

} // namespace gridkiln::cpu
