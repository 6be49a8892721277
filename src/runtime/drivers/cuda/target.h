#pragma once

#include "gridkiln/artifact.h"

#include <optional>
#include <string>

namespace gridkiln::cuda {

/// The newest PTX that a driver reads and the compiler writes. PTX versions and capabilities are 10 * major + minor.
unsigned ptxVersionFor(int driverVersion);

/// The newest plain target that runs on this device and that this PTX version can name; empty if there is none.
std::string targetFor(unsigned capability, unsigned ptxVersion);

/// Orders the code that a device runs as NVIDIA's own tools do: cubins before PTX, then the newest target, then the
/// most specific. Nothing if the device cannot run it.
std::optional<unsigned> rankFor(unsigned capability, std::string_view target, Format format);

} // namespace gridkiln::cuda
