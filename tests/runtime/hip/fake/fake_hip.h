// A stand-in for libamdhip64. It runs no kernel: it keeps HIP's rules, notes what it is asked, and fails on demand.
// It has three devices: gfx90a, gfx1100, and another gfx90a. FAKE_HIP_VERSION and FAKE_HIP_INIT set what it starts
// with.
#pragma once

#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
using PlainProperties = hipDeviceProp_tR0000;
extern "C" hipError_t hipGetDeviceProperties(PlainProperties *, int);
#else
using PlainProperties = hipDeviceProp_t;
#endif
// Headers before 5.5 lack it. With a later one, the compiler compares the two declarations.
extern "C" hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned,
                                                       unsigned, unsigned, hipStream_t, void **);
#pragma GCC visibility pop

#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

struct FakeHip {
  static constexpr std::size_t memoryBytes = 64 << 20;
  static constexpr int staticSharedBytes = 1024;
  static constexpr int maxKernelThreads = 512;

  std::map<std::string_view, int> calls;
  std::map<std::string_view, hipError_t> failures;
  /// Every module, stream, event, graph and allocation that exists.
  std::set<const void *> live;
  std::size_t allocatedBytes = 0;
  int capturingStreams = 0;
  unsigned pinnedFlags = 0;

  /// HIP reads the sizes from the code; tests give them here.
  std::vector<std::size_t> parameterSizes;
  struct Launch {
    std::string symbol;
    std::array<unsigned, 7> shape; ///< The grid, the block and the shared bytes.
    hipStream_t stream;
    int device;
    bool cooperative;
    std::string arguments; ///< One after the other, with no padding.
  };
  std::vector<Launch> launches;
};

__attribute__((visibility("default"))) FakeHip &fakeHip();
