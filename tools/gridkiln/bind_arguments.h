#pragma once

#include "gridkiln/artifact.h"
#include "run_argument.h"

namespace gridkiln::cli {

/// Where an ARG goes: into which parameter, and how far into it.
struct Placement {
  std::size_t parameter;
  std::size_t offset;
};

/// One placement for each ARG. Throws a `Usage` error that names the parameter that they do not fit.
std::vector<Placement> bindArguments(const Kernel &kernel, std::span<const RunArgument> arguments);

} // namespace gridkiln::cli
