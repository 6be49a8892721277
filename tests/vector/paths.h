#pragma once

#include "expect_error.h"
#include "gridkiln/jit.h"

#include <cstdlib>

namespace gridkiln {

inline Artifact compileForCpu(const std::string &cuda, bool vectorize = true, Job job = {}) {
  setenv("GRIDKILN_VECTORIZE", vectorize ? "1" : "0", /*overwrite=*/1);
  job.source = {.name = "kernel.cu", .bytes = cuda};
  if (job.target.empty()) job.target = "cpu";
  job.options.format = Format::Object;
  return compile(job);
}

/// The targets with vector code that this processor runs.
inline std::vector<std::string> vectorTargets() {
  if (__builtin_cpu_supports("x86-64-v4")) return {"cpu_v4", "cpu_v3"};
  return std::vector<std::string>(__builtin_cpu_supports("x86-64-v3") ? 1 : 0, "cpu_v3");
}

class VectorTest : public testing::Test {
protected:
  void SetUp() override {
    if (vectorTargets().empty()) GTEST_SKIP() << "this processor has no AVX2";
  }

  const Device device{"cpu"};
};

} // namespace gridkiln
