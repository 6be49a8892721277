// A stand-in for the ICD loader and the drivers behind it. It runs only the two kernels of the driver's abi.h: it keeps
// OpenCL's rules, notes what it is asked, and fails on demand. Its first platform is broken. The second has a device
// without SPIR-V, a CPU that has everything, and a GPU of OpenCL 2.1 that has only coarse-grained memory.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl.h>
#include <CL/cl_ext.h>
#pragma GCC visibility pop

#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

struct FakeOpenCl {
  static constexpr std::size_t memoryBytes = 64 << 20, maxAllocation = 48 << 20;
  static constexpr std::size_t staticSharedBytes = 1024, maxKernelThreads = 192;

  std::map<std::string_view, int> calls;
  std::map<std::string_view, cl_int> failures;
  /// Every program, kernel and queue that exists.
  std::set<const void *> live;
  /// Each block of shared virtual memory, with its size and flags.
  std::map<const char *, std::pair<std::size_t, cl_svm_mem_flags>> blocks;
  /// What commands are given as they are queued.
  cl_int status = CL_COMPLETE;
  int unflushedCommands = 0;
  std::string buildOptions;
  /// The variables of every program. Only its kernels may touch them.
  std::array<char, 16> variables = {};

  struct Argument {
    enum Kind { Value, Address, Shared } kind;
    std::string bytes; ///< Of shared memory, as many zeros.

    bool operator==(const Argument &) const = default;
  };
  struct Launch {
    std::string symbol;
    std::vector<std::size_t> threads, block;
    std::vector<Argument> arguments;
    std::set<const char *> reachable;
  } launch;
};

__attribute__((visibility("default"))) FakeOpenCl &fakeOpenCl();
