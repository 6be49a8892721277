// A stand-in for libcuda.so.1. It runs no kernel: it keeps the driver's rules, notes what it is asked, and fails on
// demand. It has three devices: sm_90, sm_70 and sm_130. FAKE_CUDA_VERSION and FAKE_CUDA_INIT set what it starts with.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

struct FakeCuda {
  static constexpr std::size_t memoryBytes = 64 << 20;
  static constexpr int staticSharedBytes = 1024;
  static constexpr int maxKernelThreads = 640;

  /// By name, without any `_v2`.
  std::map<std::string_view, int> calls;
  std::map<std::string_view, CUresult> failures;
  /// Every module, stream, event, graph and allocation that exists.
  std::set<const void *> live;
  std::size_t allocatedBytes = 0;
  int capturingStreams = 0;

  /// The driver reads the sizes from the code; tests give them here.
  std::vector<std::size_t> parameterSizes;
  struct {
    std::string symbol;
    CUlaunchConfig config;
    std::vector<CUlaunchAttribute> attributes;
    std::string arguments; ///< One after the other, with no padding.
  } launch;
};

__attribute__((visibility("default"))) FakeCuda &fakeCuda();
