#pragma once

#include "gridkiln/error.h"

#include <cstdint>
#include <future>
#include <string>
#include <string_view>
#include <vector>

namespace gridkiln {

class Stream;

namespace runtime {
struct Access;
} // namespace runtime

/// The shape of a grid, a cluster or a block.
struct Dim3 {
  std::uint32_t x, y, z;

  constexpr Dim3(std::uint32_t x = 1, std::uint32_t y = 1, std::uint32_t z = 1) : x(x), y(y), z(z) {}
  bool operator==(const Dim3 &) const = default;
};

struct DeviceProperties {
  std::string id = {};     ///< `cpu`, `cuda:0`, `hip:0`, `opencl:0`, and so on.
  std::string name = {};   ///< The vendor's name for it.
  std::string target = {}; ///< To compile for.
  /// The newest PTX that the installed driver reads and Gridkiln writes, as 10 * major + minor; 0 on other devices.
  unsigned ptxVersion = 0;
  std::uint64_t memoryBytes = 0;
  std::uint32_t multiprocessors = 0; ///< On the CPU, its threads.
  std::uint32_t warpSize = 0;
  std::uint32_t maxThreadsPerBlock = 0;
  std::uint32_t maxThreadsPerMultiprocessor = 0;
  Dim3 maxBlock = {};
  Dim3 maxGrid = {};
  std::uint32_t maxSharedBytes = 0;   ///< Of one block, static and dynamic together.
  std::uint32_t maxClusterBlocks = 1; ///< 1 where there are no clusters.
  bool cooperativeLaunch = false;
  bool unifiedMemory = false;
  bool hostMemory = false; ///< Its memory is the host's, so the host can use the address of any buffer.
};

/// A GPU, the CPU, or another OpenCL device. Devices last as long as the process.
class GRIDKILN_API Device {
public:
  /// `cpu`, `cuda[:N]`, `hip[:N]` or `opencl[:N]`. Throws a `Usage` error for a malformed id, and `Unavailable` with
  /// the cause if it is absent.
  explicit Device(std::string_view id);

  /// The usable GPUs, then the CPU, then OpenCL's other devices.
  static std::vector<Device> all();
  /// The first GPU, else the CPU.
  static Device best();

  const DeviceProperties &properties() const;
  /// The stream for work that names none. On CUDA and HIP it is the null stream, as in PyTorch and CuPy.
  Stream defaultStream() const;

  /// Memory that is not allocated. What the pool holds for reuse counts as allocated.
  std::uint64_t availableBytes() const;
  /// Memory that the pool holds for reuse.
  std::uint64_t pooledBytes() const;
  /// Waits for the device, and gives that memory back.
  void trimPool() const;

  /// As the functions of a `Stream`, for all streams.
  void synchronize() const;
  bool poll() const;
  std::future<void> synchronizeAsync() const;

  bool operator==(const Device &) const = default;

  struct State;

private:
  friend runtime::Access;
  explicit Device(State *state) : state(state) {}
  State *state;
};

} // namespace gridkiln
