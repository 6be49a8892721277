#pragma once

#include "gridkiln/artifact.h"
#include "gridkiln/device.h"
#include "runtime/drivers/opencl/api.h"

namespace gridkiln::opencl {

/// What a device says of itself.
struct Capabilities {
  /// Throws an `Unavailable` error if the device cannot run our code.
  Capabilities(const Api &api, _cl_device_id *device, std::string id);

  bool has(std::string_view feature) const;
  /// Newer SPIR-V first, then more features. Nothing if the target names one that the device lacks.
  std::optional<unsigned> rank(const Artifact &artifact) const;

  DeviceProperties properties;
  bool isGpu = false;
  bool isPocl = false;
  unsigned spirvVersion = 0;         ///< The newest, as 10 * major + minor.
  std::vector<std::string> features; ///< As in the name of a target.
  Flags svm = 0;
  std::uint64_t maxAllocation = 0;
  std::string buildOptions;
};

} // namespace gridkiln::opencl
