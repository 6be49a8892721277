// NVIDIA GPUs, through the driver's own interface. Checked against cuda.h and a test double; it has not run on a GPU.
#include "runtime/drivers/cuda_like/device.h"

#include "runtime/drivers/cuda/module.h"
#include "runtime/drivers/cuda/target.h"

namespace gridkiln::cuda {
namespace {

std::uint32_t attributeOf(const Api &api, int device, Enum which) {
  int value = 0;
  query(api, api.deviceGetAttribute, &value, which, device);
  return value;
}

unsigned capabilityOf(const Api &api, int device) {
  return 10 * attributeOf(api, device, deviceCapabilityMajor) + attributeOf(api, device, deviceCapabilityMinor);
}

DeviceProperties readProperties(const Api &api, int device, std::string id) {
  const auto attribute = [&](Enum which) { return attributeOf(api, device, which); };
  char name[256] = {};
  query(api, api.deviceGetName, name, sizeof name - 1, device);
  std::size_t memoryBytes = 0;
  query(api, api.deviceTotalMem, &memoryBytes, device);

  const unsigned capability = capabilityOf(api, device);
  const unsigned ptxVersion = ptxVersionFor(api.version);
  std::string target = targetFor(capability, ptxVersion);
  if (target.empty())
    throw Error(ErrorKind::Unavailable,
                std::string(name) + " is sm_" + std::to_string(capability) + ", and the oldest target is sm_75");

  constexpr std::uint32_t portableClusterBlocks = 8;
  return {.id = std::move(id),
          .name = name,
          .target = std::move(target),
          .ptxVersion = ptxVersion,
          .memoryBytes = memoryBytes,
          .multiprocessors = attribute(deviceMultiprocessors),
          .warpSize = attribute(deviceWarpSize),
          .maxThreadsPerBlock = attribute(deviceMaxThreadsPerBlock),
          .maxThreadsPerMultiprocessor = attribute(deviceMaxThreadsPerMultiprocessor),
          .maxBlock = {attribute(deviceMaxBlockX), attribute(deviceMaxBlockY), attribute(deviceMaxBlockZ)},
          .maxGrid = {attribute(deviceMaxGridX), attribute(deviceMaxGridY), attribute(deviceMaxGridZ)},
          .maxSharedBytes = attribute(deviceMaxSharedBytesOptIn),
          .maxClusterBlocks = attribute(deviceClusterLaunch) != 0 ? portableClusterBlocks : 1,
          .cooperativeLaunch = attribute(deviceCooperativeLaunch) != 0,
          .unifiedMemory = attribute(deviceManagedMemory) != 0};
}

class Gpu final : public cuda_like::Device<Context> {
public:
  Gpu(const Api &api, int device, const std::string &id)
      : cuda_like::Device<Context>(api, device, id), capability(capabilityOf(api, device)) {
    properties = readProperties(api, device, id);
  }

  std::optional<unsigned> rank(const Artifact &artifact) const override {
    if (artifact.launchesKernels && artifact.format != Format::Object) return std::nullopt;
    return rankFor(capability, artifact.target, artifact.format);
  }

  std::unique_ptr<driver::Module> load(const Artifact &artifact) override {
    return loadModule(context, properties, artifact);
  }

private:
  const unsigned capability;
};

} // namespace
} // namespace gridkiln::cuda

namespace gridkiln::driver {

std::vector<Slot> findCudaDevices() {
  const cuda::Api &api = cuda::openApi();
  return cuda_like::findDevices(api, [&](int ordinal) {
    int device = 0;
    cuda_like::query(api, api.deviceGet, &device, ordinal);
    return std::make_unique<cuda::Gpu>(api, device, "cuda:" + std::to_string(ordinal));
  });
}

} // namespace gridkiln::driver
