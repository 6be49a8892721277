// Every device that the ICD loader finds, if it reads SPIR-V and has shared virtual memory.
#include "runtime/drivers/opencl/module.h"
#include "runtime/drivers/opencl/stream.h"

namespace gridkiln::opencl {
namespace {

class Device final : public driver::Device {
public:
  Device(const Api &api, _cl_platform_id *platform, _cl_device_id *device, const std::string &id)
      : context(api, platform, device, id), allocator(context, *this) {
    properties = context.capabilities.properties;
    isGpu = context.capabilities.isGpu;
    hasPinnedMemory = properties.unifiedMemory;
  }

  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory) override {
    return allocator.allocate(bytes, memory);
  }
  std::uint64_t availableBytes() override { return allocator.availableBytes(); }
  std::optional<unsigned> rank(const Artifact &artifact) const override { return context.capabilities.rank(artifact); }

  std::unique_ptr<driver::Module> load(const Artifact &artifact) override {
    return loadModule(context, allocator, variables, artifact);
  }

  std::shared_ptr<driver::Stream> createStream() override { return std::make_shared<Stream>(context, variables); }
  std::shared_ptr<driver::Stream> wrapStream(void *handle) override {
    return std::make_shared<Stream>(context, variables, static_cast<_cl_command_queue *>(handle));
  }

  std::optional<Error> takeFault() override { return context.takeFault(); }

private:
  Context context;
  Allocator allocator;
  Variables variables;
};

/// What a function that fills a list gives. A platform that fails has no devices, and does not hide the others.
template <class Object, class Signature, class... Subject>
std::vector<Object *> listOf(const Entry<Signature> &entry, Subject... subject) {
  Enum count = 0;
  if (entry.call(subject..., 0, nullptr, &count) != success || count == 0) return {};
  std::vector<Object *> objects(count);
  if (entry.call(subject..., count, objects.data(), nullptr) != success) return {};
  return objects;
}

} // namespace
} // namespace gridkiln::opencl

namespace gridkiln::driver {

std::vector<Slot> findOpenClDevices() {
  const opencl::Api &api = opencl::openApi();
  const auto platforms = opencl::listOf<_cl_platform_id>(api.getPlatforms);
  if (platforms.empty())
    throw Error(ErrorKind::Unavailable,
                "the OpenCL loader found no platform; install one, or set OCL_ICD_VENDORS to its folder of .icd files");
  // Those that can be used come first, so that `opencl` names one of them whatever else is installed.
  std::vector<Slot> slots, unusable;
  for (_cl_platform_id *platform : platforms) {
    for (_cl_device_id *device : opencl::listOf<_cl_device_id>(api.getDevices, platform, opencl::typeAll)) {
      try {
        slots.push_back(
            {std::make_unique<opencl::Device>(api, platform, device, "opencl:" + std::to_string(slots.size()))});
      } catch (const Error &error) {
        unusable.push_back({.problem = error.diagnostics().front().message});
      }
    }
  }
  slots.insert(slots.end(), std::make_move_iterator(unusable.begin()), std::make_move_iterator(unusable.end()));
  return slots;
}

} // namespace gridkiln::driver
