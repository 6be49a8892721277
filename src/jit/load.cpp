#include "gridkiln/jit.h"

namespace gridkiln {

Module compileAndLoad(Device device, Job job) {
  const DeviceProperties &properties = device.properties();
  if (job.target.empty()) job.target = properties.target;
  const unsigned askedPtx = job.options.ptxVersion;
  if (askedPtx == 0) job.options.ptxVersion = properties.ptxVersion;
  // A driver that reads PTX assembles it itself, so running needs no toolkit.
  job.options.format = properties.ptxVersion != 0 ? Format::Assembly : Format::Object;
  job.options.reportFaults = true;
  const Artifact artifact = compile(job);
  if (!artifact.launchesKernels || artifact.format == Format::Object) return {device, artifact};
  // NVIDIA's device runtime comes with the toolkit, which then assembles and links.
  job.options.format = Format::Object;
  job.options.ptxVersion = askedPtx;
  return {device, compile(job)};
}

} // namespace gridkiln
