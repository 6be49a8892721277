#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace gridkiln::cpu {

/// The CPU device's memory. It lies apart from the host's heap, between unmapped pages, so that a kernel that runs
/// off a buffer faults and does not damage its host.
class DeviceMemory {
public:
  DeviceMemory();

  /// Null when it does not fit.
  std::shared_ptr<void> allocate(std::size_t bytes);

  std::uint64_t totalBytes() const { return total; }
  std::uint64_t availableBytes() const;

private:
  const std::uint64_t total;
  /// Linux promises more memory than it has and kills the process that uses it, so we count for ourselves,
  /// and leave the host a share.
  std::atomic<std::uint64_t> budget;
  std::atomic<std::size_t> buffers = 0;
};

} // namespace gridkiln::cpu
