#pragma once

#include "gridkiln/bundle.h"
#include "gridkiln/compiler.h"
#include "gridkiln/runtime.h"

namespace gridkiln {

/// Compiles the job and loads it on the device. The device decides the format, and the target and PTX version unless
/// the job sets them.
GRIDKILN_API Module compileAndLoad(Device device, Job job);

/// Compiles the job for each target, in the formats that the runtime loads.
GRIDKILN_API Bundle compileBundle(Job job, const std::vector<std::string> &targets);

/// A job that remembers its results, for a hot path. The first call of each function compiles or loads; later ones take
/// nanoseconds, with no lock and no allocation. A call that throws leaves nothing behind, so the next tries again.
/// Copies share the results, which last until the last copy goes. Safe from many threads.
class GRIDKILN_API JobHandle {
public:
  explicit JobHandle(Job job);

  /// As from `compile`.
  const Artifact &artifact() const;
  /// As from `compileAndLoad`, once for each device.
  const Module &module(Device device) const;
  /// As from `module(device).function(name)`.
  const Function &function(Device device, std::string_view name = {}) const;

private:
  struct State;
  std::shared_ptr<State> state;
};

} // namespace gridkiln
