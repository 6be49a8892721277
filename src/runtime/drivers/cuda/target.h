#pragma once

#include <string>

namespace gridkiln::cuda {

/// The newest PTX that a driver reads and the compiler writes. PTX versions and capabilities are 10 * major + minor.
unsigned ptxVersionFor(int driverVersion);

/// The newest plain target that runs on this device and that this PTX version can name; empty if there is none.
std::string targetFor(unsigned capability, unsigned ptxVersion);

} // namespace gridkiln::cuda
