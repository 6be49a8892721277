// NVIDIA GPUs, through the driver's own interface. Checked against cuda.h and a test double; it has not run on a GPU.
#include "runtime/drivers/cuda/module.h"
#include "runtime/drivers/cuda/stream.h"
#include "runtime/drivers/cuda/target.h"

#include <shared_mutex>

namespace gridkiln::cuda {
namespace {

/// For the calls that need no context.
template <class... Parameters>
void query(const Api &api, const Entry<Result(Parameters...)> &entry, std::type_identity_t<Parameters>... arguments) {
  if (const Result result = entry.call(arguments...); result != success)
    throw Error(ErrorKind::Unavailable, entry.symbol + (" failed: " + describe(api, result)));
}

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

class Device final : public driver::Device {
public:
  Device(const Api &api, int device, const std::string &id)
      : api(api), capability(capabilityOf(api, device)), context(api, device, id) {
    properties = readProperties(api, device, id);
    isGpu = true;
  }

  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory) override {
    if (memory == Memory::Pinned) {
      // With unified addressing, kernels use the host's own address.
      void *host = nullptr;
      if (!fits(api.memHostAlloc, &host, bytes, hostAllocPortable | hostAllocDeviceMap)) return nullptr;
      return {host, [this](void *block) { release(api.memFreeHost, block); }};
    }
    Address address = 0;
    if (!(memory == Memory::Unified ? fits(api.memAllocManaged, &address, bytes, memAttachGlobal)
                                    : fits(api.memAlloc, &address, bytes)))
      return nullptr;
    return {reinterpret_cast<void *>(address), [this, address](void *) { release(api.memFree, address); }};
  }

  std::uint64_t availableBytes() override {
    std::size_t available = 0;
    std::size_t total = 0;
    context.call(api.memGetInfo, &available, &total);
    return available;
  }

  std::optional<unsigned> rank(const Artifact &artifact) const override {
    if (artifact.launchesKernels && artifact.format != Format::Object) return std::nullopt;
    return rankFor(capability, artifact.target, artifact.format);
  }

  std::unique_ptr<driver::Module> load(const Artifact &artifact) override {
    return loadModule(context, properties, artifact);
  }

  std::shared_ptr<driver::Stream> createStream() override { return std::make_shared<Stream>(context); }
  std::shared_ptr<driver::Stream> createDefaultStream() override { return std::make_shared<Stream>(context, nullptr); }

  std::shared_ptr<driver::Stream> wrapStream(void *handle) override {
    auto *stream = static_cast<CUstream_st *>(handle);
    if (reinterpret_cast<std::uintptr_t>(handle) == streamPerThread)
      throw Error(ErrorKind::Usage, "cannot wrap CU_STREAM_PER_THREAD, which is a different stream on each thread");
    CUctx_st *owner = nullptr;
    context.call(api.streamGetCtx, stream, &owner);
    if (owner != context.handle())
      throw Error(ErrorKind::Usage, "the stream does not belong to the primary context of " + properties.id);
    return std::make_shared<Stream>(context, stream);
  }

  driver::Work prepareGraph(driver::Work work) override {
    const std::unique_lock lock(capturing);
    return instantiateGraph(context, work);
  }

  void wait() override {
    const std::shared_lock lock(capturing);
    context.await(api.ctxSynchronize);
  }

  std::optional<Error> takeFault() override { return context.takeFault(); }

private:
  template <class Signature, class... Arguments> bool fits(const Entry<Signature> &entry, Arguments... arguments) {
    const Result result = context.attempt(entry, arguments...);
    // The driver calls some sizes that are far too large invalid.
    if (result == errorOutOfMemory || result == errorInvalidValue) return false;
    context.check(result, entry.symbol);
    return true;
  }

  template <class Signature, class Block> void release(const Entry<Signature> &entry, Block block) {
    const std::shared_lock lock(capturing);
    context.attempt(entry, block);
  }

  const Api &api;
  const unsigned capability;
  Context context;
  /// Waiting for the context, as freeing may, is an error while any stream in it is being captured.
  std::shared_mutex capturing;
};

} // namespace
} // namespace gridkiln::cuda

namespace gridkiln::driver {

std::vector<Slot> findCudaDevices() {
  const cuda::Api &api = cuda::openApi();
  int count = 0;
  cuda::query(api, api.deviceGetCount, &count);
  std::vector<Slot> slots(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    try {
      int device = 0;
      cuda::query(api, api.deviceGet, &device, ordinal);
      slots[ordinal].device = std::make_unique<cuda::Device>(api, device, "cuda:" + std::to_string(ordinal));
    } catch (const Error &error) {
      slots[ordinal].problem = error.diagnostics().front().message;
    }
  }
  return slots;
}

} // namespace gridkiln::driver
