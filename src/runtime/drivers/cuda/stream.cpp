#include "runtime/drivers/cuda/stream.h"

#include "runtime/drivers/cuda/module.h"

namespace gridkiln::cuda {
namespace {

class Event final : public driver::Event {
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
  CUevent_st *handle = nullptr;
};

class Graph {
public:
  Graph(Context &context, const driver::Work &work) : context(context) {
    const Api &api = context.api;
    Stream stream(context);
    auto *native = static_cast<CUstream_st *>(stream.nativeHandle());
    CUgraph_st *captured = nullptr;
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
    context.call(context.api.graphLaunch, handle, static_cast<CUstream_st *>(stream.nativeHandle()));
  }

private:
  Context &context;
  CUgraphExec_st *handle = nullptr;
  std::mutex mutex; ///< The driver's graphs are not safe to use from two threads at once.
};

} // namespace

Stream::Stream(Context &context) : context(context) {
  context.call(context.api.streamCreate, &handle, streamNonBlocking);
}

Stream::~Stream() {
  if (owned) context.attempt(context.api.streamDestroy, handle);
}

void Stream::launch(const driver::Function &function, const LaunchConfig &config,
                    std::span<const std::byte> arguments) {
  static_cast<const Function &>(function).launch(handle, config, arguments);
}

void Stream::copy(void *to, const void *from, std::size_t bytes) {
  context.call(context.api.memcpyAsync, reinterpret_cast<Address>(to), reinterpret_cast<Address>(from), bytes, handle);
}

void Stream::fill(void *to, std::uint32_t value, unsigned width, std::size_t count) {
  const auto address = reinterpret_cast<Address>(to);
  if (width == 1) context.call(context.api.memsetD8Async, address, value, count, handle);
  if (width == 2) context.call(context.api.memsetD16Async, address, value, count, handle);
  if (width == 4) context.call(context.api.memsetD32Async, address, value, count, handle);
}

std::unique_ptr<driver::Event> Stream::record() {
  auto event = std::make_unique<Event>(context);
  context.call(context.api.eventRecord, event->handle, handle);
  return event;
}

void Stream::waitFor(const driver::Event &event) {
  context.call(context.api.streamWaitEvent, handle, static_cast<const Event &>(event).handle, 0);
}

driver::Work instantiateGraph(Context &context, const driver::Work &work) {
  return [graph = std::make_shared<Graph>(context, work)](driver::Stream &stream) { graph->launch(stream); };
}

} // namespace gridkiln::cuda
