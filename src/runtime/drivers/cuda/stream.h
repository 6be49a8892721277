#pragma once

#include "runtime/drivers/cuda/context.h"
#include "runtime/drivers/driver.h"

namespace gridkiln::cuda {

class Stream final : public driver::Stream {
public:
  /// A new stream, which does not wait for the legacy default one.
  explicit Stream(Context &context);
  /// One that is not ours to destroy; null is the legacy default stream.
  Stream(Context &context, CUstream_st *handle) : context(context), handle(handle), owned(false) {}
  ~Stream() override;

  void *nativeHandle() const override { return handle; }
  void launch(const driver::Function &function, const LaunchConfig &config,
              std::span<const std::byte> arguments) override;
  void copy(void *to, const void *from, std::size_t bytes) override;
  void fill(void *to, std::uint32_t value, unsigned width, std::size_t count) override;
  std::unique_ptr<driver::Event> record() override;
  void waitFor(const driver::Event &event) override;
  void wait() override { context.await(context.api.streamSynchronize, handle); }
  bool isDone() override { return context.await(context.api.streamQuery, handle); }

private:
  Context &context;
  CUstream_st *handle = nullptr;
  bool owned = true;
};

/// Makes a CUDA graph of the work, by capturing it on a stream of its own.
driver::Work instantiateGraph(Context &context, const driver::Work &work);

} // namespace gridkiln::cuda
