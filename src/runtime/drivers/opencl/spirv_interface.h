// OpenCL wants each argument set by its own kind and size, and tells neither for code that came as SPIR-V.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gridkiln::opencl {

struct ArgumentType {
  enum Kind { Value, Address, Shared };
  Kind kind = Value;
  std::uint64_t size = 0;

  bool operator==(const ArgumentType &) const = default;
};

/// What a binary asks of its host.
struct SpirvInterface {
  std::map<std::string, std::vector<ArgumentType>> kernels;
  /// Those of the device's features that the binary cannot do without, as in the name of a target.
  std::vector<std::string> features;
};

/// As 10 * major + minor; 0 if this is no SPIR-V.
unsigned spirvVersionOf(std::string_view code);

/// Throws an `Input` error if the binary is malformed in what this reads of it.
SpirvInterface readInterface(std::string_view code);

} // namespace gridkiln::opencl
