#pragma once

#include "gridkiln/compiler.h"
#include "harness.h"

namespace gridkiln::bench {

/// The kernels that are stored as IR as well as CUDA C++. The headline figures are over these.
inline const std::vector<std::string> coreKernels = {"blackscholes", "flux",   "histogram", "matmul",
                                                     "nbody",        "reduce", "saxpy"};

/// The peers take longer on `flux` than on all the others together, so a quick run leaves it out.
inline std::vector<std::string> timedKernels(const Report &report) {
  std::vector<std::string> names = coreKernels;
  if (report.quick) std::erase(names, "flux");
  return names;
}

inline std::filesystem::path kernelFile(const std::string &name) { return installed("share/gridkiln/kernels") / name; }
inline std::string llvmTool(const std::string &name) { return LLVM_TOOLS "/" + name; }
inline std::string libdevice() { return cudaHome() / "nvvm/libdevice/libdevice.10.bc"; }

/// Both sides must have made code that the assembler takes.
void checkAssembles(const std::string &ptx, const std::string &target);

void measureMemory(Report &report);
void measureProcesses(Report &report);
void measureWarmCalls(Report &report);
void measureCuda(Report &report);
void measureThreads(Report &report);
void measureScaling(Report &report);
void measureQuality(Report &report);
void measureGcn(Report &report);

} // namespace gridkiln::bench
