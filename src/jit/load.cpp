#include "gridkiln/jit.h"

namespace gridkiln {

Module compileAndLoad(Device device, Job job) {
  const DeviceProperties &properties = device.properties();
  if (job.target.empty()) job.target = properties.target;
  if (job.options.ptxVersion == 0) job.options.ptxVersion = properties.ptxVersion;
  // A driver that reads PTX assembles it itself, so running needs no toolkit.
  job.options.format = properties.ptxVersion != 0 ? Format::Assembly : Format::Object;
  return {device, compile(job)};
}

} // namespace gridkiln
