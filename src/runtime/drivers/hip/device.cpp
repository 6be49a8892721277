// AMD GPUs, through HIP. Checked against HIP's header and a test double; it has not run on a GPU.
#include "runtime/drivers/cuda_like/device.h"

#include "runtime/drivers/hip/module.h"

#include <cstring>

namespace gridkiln::hip {
namespace {

/// Without the modes that follow it, as in `gfx90a:sramecc+:xnack-`. Our code runs in any of them.
std::string processorOf(std::string_view target) { return std::string(target.substr(0, target.find_first_of(":+"))); }

DeviceProperties readProperties(const Api &api, int device, std::string id) {
  Properties read = {};
  query(api, api.deviceGetProperties, &read, device);
  const auto text = [](const char (&field)[256]) { return std::string(field, strnlen(field, sizeof field)); };
  // The kernels of CUDA and HIP assume CUDA's limits on a launch.
  const auto shape = [](const int (&sizes)[3], Dim3 limit) {
    return Dim3(std::min<std::uint32_t>(sizes[0], limit.x), std::min<std::uint32_t>(sizes[1], limit.y),
                std::min<std::uint32_t>(sizes[2], limit.z));
  };
  const auto count = [](auto value) { return static_cast<std::uint32_t>(value); };
  return {.id = std::move(id),
          .name = text(read.name),
          .target = processorOf(text(read.gcnArchName)),
          .memoryBytes = read.totalGlobalMem,
          .multiprocessors = count(read.multiProcessorCount),
          .warpSize = count(read.warpSize),
          .maxThreadsPerBlock = count(read.maxThreadsPerBlock),
          .maxThreadsPerMultiprocessor = count(read.maxThreadsPerMultiProcessor),
          .maxBlock = shape(read.maxThreadsDim, {1024, 1024, 64}),
          .maxGrid = shape(read.maxGridSize, {0x7fffffff, 65535, 65535}),
          .maxSharedBytes = count(read.sharedMemPerBlock),
          .cooperativeLaunch = read.cooperativeLaunch != 0,
          .unifiedMemory = read.managedMemory != 0};
}

/// Looks through work for what not every release of HIP captures: cooperative launches, and fills wider than a byte.
class CaptureCheck final : public driver::Stream {
public:
  void launch(const driver::Function &, const LaunchConfig &config, std::span<const std::byte>) override {
    note(!config.cooperative);
  }
  void copy(void *, const void *, std::size_t) override { note(true); }
  void fill(void *, std::uint32_t value, unsigned width, std::size_t) override { note(repeatsOneByte(value, width)); }

  // A graph has none of these.
  std::unique_ptr<driver::Event> record() override { return nullptr; }
  void waitFor(const driver::Event &) override {}
  void wait() override {}
  bool isDone() override { return true; }

  /// Empty if there was no work.
  std::optional<bool> canCapture;

private:
  void note(bool capturable) { canCapture = canCapture.value_or(true) && capturable; }
};

class Gpu final : public cuda_like::Device<Context> {
public:
  Gpu(const Api &api, int device, const std::string &id) : cuda_like::Device<Context>(api, device, id) {
    properties = readProperties(api, device, id);
    maxGridThreads = UINT32_MAX;
  }

  std::optional<unsigned> rank(const Artifact &artifact) const override {
    if (artifact.format != Format::Object || processorOf(artifact.target) != properties.target) return std::nullopt;
    return 0;
  }

  std::unique_ptr<driver::Module> load(const Artifact &artifact) override {
    return loadModule(context, properties, artifact);
  }

  driver::Work prepareGraph(driver::Work work) override {
    CaptureCheck check;
    work(check);
    return check.canCapture.value_or(false) ? cuda_like::Device<Context>::prepareGraph(work) : work;
  }
};

} // namespace
} // namespace gridkiln::hip

namespace gridkiln::driver {

std::vector<Slot> findHipDevices() {
  const hip::Api &api = hip::openApi();
  return cuda_like::findDevices(
      api, [&](int ordinal) { return std::make_unique<hip::Gpu>(api, ordinal, "hip:" + std::to_string(ordinal)); });
}

} // namespace gridkiln::driver
