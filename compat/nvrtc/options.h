#pragma once

#include "gridkiln/compiler.h"

#include <span>

namespace gridkiln::nvrtc {

constexpr std::array supportedCapabilities = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

/// What a list of NVRTC's options asks for.
struct Request {
  Job job = {}; ///< All but the program itself.
  std::vector<std::string> preIncludes = {};
  bool searchesSourceFolder = true;
  bool onlyChecksSyntax = false;

  bool wantsCubin = false;
  std::vector<std::string> assemblerOptions = {};

  bool showsWarnings = true;
  bool showsSourceLines = true;
  bool wantsPchFile = false;
  std::optional<std::string> timeFile = {}, traceFile = {};
  /// For the log: options that are accepted although what they ask for will not happen.
  std::vector<std::string> warnings = {};
};

/// Throws a `Usage` error that names the option.
Request parseOptions(std::span<const char *const> options);

} // namespace gridkiln::nvrtc
