#include "jit/load.h"

namespace gridkiln {

Job jit::forDevice(Device device, Job job) {
  const DeviceProperties &properties = device.properties();
  if (job.target.empty()) job.target = properties.target;
  if (job.options.ptxVersion == 0) job.options.ptxVersion = properties.ptxVersion;
  // A driver that reads PTX assembles it itself, so running needs no toolkit.
  job.options.format = properties.ptxVersion != 0 ? Format::Assembly : Format::Object;
  job.options.reportFaults = true;
  return job;
}

Artifact jit::compileFor(Device device, Job job, const PassCallback &addPasses) {
  const unsigned askedPtx = job.options.ptxVersion;
  job = forDevice(device, std::move(job));
  Artifact artifact = compile(job, addPasses);
  if (!artifact.launchesKernels || artifact.format == Format::Object) return artifact;
  // NVIDIA's device runtime comes with the toolkit, which then assembles and links.
  job.options.format = Format::Object;
  job.options.ptxVersion = askedPtx;
  return compile(job, addPasses);
}

Module compileAndLoad(Device device, Job job) { return {device, jit::compileFor(device, std::move(job), nullptr)}; }

} // namespace gridkiln
