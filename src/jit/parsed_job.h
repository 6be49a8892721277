#pragma once

#include "gridkiln/llvm.h"
#include "jit/promises.h"

namespace gridkiln::jit {

/// A job after one run of the front end. Any number of modules are made from it.
class ParsedJob {
public:
  ParsedJob(Device device, Job job);

  /// The job's own kernels and variables. There may be no kernel.
  Artifact compileHome() const;
  /// One kernel, by its name in the IR, that uses the variables of a home. Empty takes the job's own.
  Artifact compileGuest(const std::string &kernel, const Promises &promises) const;

  /// From the source, so that the code for another target is what that target would get.
  Reflection reflect(const std::string &kernel) const;
  Reflection reflectGuest(const std::string &kernel, const Promises &promises) const;

  /// What a name expression of the job became; any other name as it is.
  std::string lowered(std::string_view name) const;

private:
  /// Changes a job, and returns the passes that it needs.
  using Adapter = std::function<PassCallback(Job &)>;
  Artifact compileWith(const Adapter &adapt) const;

  const Device device;
  const Job original;
  Job afterFrontEnd;
  std::vector<Diagnostic> warnings;
  std::map<std::string, std::string> loweredNames;
};

} // namespace gridkiln::jit
