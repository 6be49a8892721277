#include "cpu_suite.h"

namespace gridkiln::bench {

void cpuSuite(Report &report) {
  setenv("GRIDKILN_NO_CACHE", "1", 1);
  // All get the same number of threads, and none may spin into the next one's turn.
  for (const char *name : {"OMP_NUM_THREADS", "POCL_CPU_MAX_CU_COUNT"})
    setenv(name, std::to_string(threadCount()).c_str(), 1);
  setenv("OMP_WAIT_POLICY", "passive", 1);
  measureKernels(report);
  if (report.kernels.empty()) measureCpuCosts(report);
}

} // namespace gridkiln::bench
