#pragma once

#include "expect_error.h"
#include "gridkiln/jit.h"

namespace gridkiln {

inline Job cudaJob(std::string text, CudaOptions options = {}) {
  return {.source = {"kernel.cu", std::move(text)}, .cuda = std::move(options)};
}

/// Runs one thread of a kernel that takes an `int *`, and returns what it stored.
inline int valueOf(const Function &kernel) {
  const Buffer out = Buffer::from(kernel.device(), std::vector<int>(1));
  kernel({}, out);
  return out.read<int>().front();
}

inline int valueOf(const Job &job) { return valueOf(compileAndLoad(Device("cpu"), job).function()); }

} // namespace gridkiln
