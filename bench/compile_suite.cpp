#include "compile_suite.h"

namespace gridkiln::bench {

void compileSuite(Report &report) {
  setenv("GRIDKILN_NO_CACHE", "1", 1);
  measureMemory(report);
  measureScaling(report);
  measureGcn(report);
  if (!std::filesystem::exists(libdevice()))
    return Report::skip("the comparisons", "there is no CUDA toolkit at " + cudaHome().string() + "; set CUDA_HOME");
  // So that Gridkiln and its peers use the same toolkit.
  setenv("CUDA_HOME", cudaHome().c_str(), 1);
  measureProcesses(report);
  measureWarmCalls(report);
  measureCuda(report);
  measureThreads(report);
  measureQuality(report);
}

} // namespace gridkiln::bench
