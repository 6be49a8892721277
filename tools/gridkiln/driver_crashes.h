// A kernel's bad access is a signal on an OpenCL CPU device, and HIP aborts on one. Neither can be survived, but the
// program can still end with a message and a status.
#pragma once

#include "commands.h"

#include <string>

namespace gridkiln::cli {

/// Call it before `installCrashHandlers`, whose handlers pass on the signals that are not the library's.
void catchDriverCrashes();

/// While it lasts, such a signal writes the message and ends the program with the status.
class OnDriverCrash {
public:
  OnDriverCrash(std::string message, ExitStatus status);
  OnDriverCrash(const OnDriverCrash &) = delete;
  ~OnDriverCrash();

  const std::string message;
  const ExitStatus status;
};

} // namespace gridkiln::cli
