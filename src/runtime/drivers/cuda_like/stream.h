#pragma once

#include "runtime/drivers/cuda_like/module.h"

namespace gridkiln::cuda_like {

template <class Context> class Event final : public driver::Event {
public:
  explicit Event(Context &context) : context(context) { context.call(context.api.eventCreate, &handle, 0); }
  ~Event() override { context.attempt(context.api.eventDestroy, handle); }

  void wait() override { context.await(context.api.eventSynchronize, handle); }
  bool isDone() override { return context.await(context.api.eventQuery, handle); }

  double secondsSince(const driver::Event &start) const override {
    float milliseconds = 0;
    context.call(context.api.eventElapsedTime, &milliseconds, static_cast<const Event &>(start).handle, handle);
    return milliseconds / 1000.0;
  }

  Context &context;
  Context::EventHandle handle = nullptr;
};

template <class Context> class Stream final : public driver::Stream {
public:
  /// A new stream, which does not wait for the legacy default one.
  explicit Stream(Context &context) : context(context) {
    context.call(context.api.streamCreate, &handle, streamNonBlocking);
  }
  /// One that is not ours to destroy; null is the legacy default stream.
  Stream(Context &context, Context::StreamHandle handle) : context(context), handle(handle), owned(false) {}
  ~Stream() override {
    if (owned) context.attempt(context.api.streamDestroy, handle);
  }

  void *nativeHandle() const override { return handle; }

  void launch(const driver::Function &function, const LaunchConfig &config,
              std::span<const std::byte> arguments) override {
    static_cast<const Function<Context> &>(function).launch(handle, config, arguments);
  }

  void copy(void *to, const void *from, std::size_t bytes) override { context.copy(to, from, bytes, handle); }
  void fill(void *to, std::uint32_t value, unsigned width, std::size_t count) override {
    context.fill(to, value, width, count, handle);
  }

  std::unique_ptr<driver::Event> record() override {
    auto event = std::make_unique<Event<Context>>(context);
    context.call(context.api.eventRecord, event->handle, handle);
    return event;
  }

  void waitFor(const driver::Event &event) override {
    context.call(context.api.streamWaitEvent, handle, static_cast<const Event<Context> &>(event).handle, 0);
  }

  void wait() override { context.await(context.api.streamSynchronize, handle); }
  bool isDone() override { return context.await(context.api.streamQuery, handle); }

private:
  Context &context;
  Context::StreamHandle handle = nullptr;
  bool owned = true;
};

/// The driver's own graph of some work, which is captured on a stream of its own.
template <class Context> class Graph {
public:
  Graph(Context &context, const driver::Work &work) : context(context) {
    const auto &api = context.api;
    Stream<Context> stream(context);
    auto *native = static_cast<Context::StreamHandle>(stream.nativeHandle());
    typename Context::GraphHandle captured = nullptr;
    // Relaxed, so that what other threads ask of the driver meanwhile is not refused.
    context.call(api.streamBeginCapture, native, captureRelaxed);
    try {
      work(stream);
    } catch (...) {
      if (context.attempt(api.streamEndCapture, native, &captured) == success)
        context.attempt(api.graphDestroy, captured);
      throw;
    }
    context.call(api.streamEndCapture, native, &captured);
    const Result result = context.attempt(api.graphInstantiate, &handle, captured, 0);
    context.attempt(api.graphDestroy, captured);
    context.check(result, api.graphInstantiate.symbol);
  }

  ~Graph() { context.attempt(context.api.graphExecDestroy, handle); }

  void launch(driver::Stream &stream) {
    const std::lock_guard lock(mutex);
    context.call(context.api.graphLaunch, handle, static_cast<Context::StreamHandle>(stream.nativeHandle()));
  }

private:
  Context &context;
  Context::ExecutableGraphHandle handle = nullptr;
  std::mutex mutex; ///< The driver's graphs are not safe to use from two threads at once.
};

} // namespace gridkiln::cuda_like
