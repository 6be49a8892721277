#pragma once

#include "gridkiln/compiler.h"
#include "nvrtc/api.h"

#include <set>
#include <span>

namespace gridkiln::nvrtc {

struct Program {
  Source source;
  std::vector<Source> headers;
  std::function<bool()> isCancelled;

  /// By name expression; null until `isCompiled`.
  std::map<std::string, const char *> loweredNames;
  /// Callers may hold a name until the program is destroyed, however often it is compiled.
  std::set<std::string> symbols;
  bool wasRead = false; ///< By a compile, which may have failed.
  bool isCompiled = false;

  // Of the last compile.
  std::string log, ptx, cubin;
  nvrtcResult pchStatus = NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED;
};

nvrtcResult compile(Program &program, std::span<const char *const> options);

} // namespace gridkiln::nvrtc
