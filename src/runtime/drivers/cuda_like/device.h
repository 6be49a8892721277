#pragma once

#include "runtime/drivers/cuda_like/stream.h"

#include <shared_mutex>

namespace gridkiln::cuda_like {

template <class Context> class Device : public driver::Device {
public:
  template <class Api> Device(const Api &api, int device, const std::string &id) : context(api, device, id) {
    isGpu = true;
  }

  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory) override {
    const auto &api = context.api;
    if (memory == Memory::Pinned) {
      // With unified addressing, kernels use the host's own address.
      void *host = nullptr;
      if (!fits(api.memHostAlloc, &host, bytes, Context::pinnedFlags)) return nullptr;
      return {host, [this](void *block) { release(context.api.memFreeHost, block); }};
    }
    typename Context::Address address = {};
    if (!(memory == Memory::Unified ? fits(api.memAllocManaged, &address, bytes, memAttachGlobal)
                                    : fits(api.memAlloc, &address, bytes)))
      return nullptr;
    return {reinterpret_cast<void *>(address), [this, address](void *) { release(context.api.memFree, address); }};
  }

  std::uint64_t availableBytes() override {
    std::size_t available = 0;
    std::size_t total = 0;
    context.call(context.api.memGetInfo, &available, &total);
    return available;
  }

  std::shared_ptr<driver::Stream> createStream() override { return std::make_shared<Stream<Context>>(context); }
  std::shared_ptr<driver::Stream> createDefaultStream() override {
    return std::make_shared<Stream<Context>>(context, nullptr);
  }

  std::shared_ptr<driver::Stream> wrapStream(void *handle) override {
    auto *stream = static_cast<Context::StreamHandle>(handle);
    context.requireOwn(stream);
    return std::make_shared<Stream<Context>>(context, stream);
  }

  driver::Work prepareGraph(driver::Work work) override {
    const std::unique_lock lock(capturing);
    return [graph = std::make_shared<Graph<Context>>(context, work)](driver::Stream &stream) { graph->launch(stream); };
  }

  void wait() override {
    const std::shared_lock lock(capturing);
    context.await(context.api.ctxSynchronize);
  }

  std::optional<Error> takeFault() override { return context.takeFault(); }

protected:
  Context context;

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

  /// Waiting for the context, as freeing may, is an error while any stream in it is being captured.
  std::shared_mutex capturing;
};

/// Makes a slot for each ordinal; `open` throws for a device that cannot be used.
template <class Api, class Open> std::vector<driver::Slot> findDevices(const Api &api, Open open) {
  int count = 0;
  query(api, api.deviceGetCount, &count);
  std::vector<driver::Slot> slots(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    try {
      slots[ordinal].device = open(ordinal);
    } catch (const Error &error) {
      slots[ordinal].problem = error.diagnostics().front().message;
    }
  }
  return slots;
}

} // namespace gridkiln::cuda_like
