#include "runtime/drivers/opencl/stream.h"

namespace gridkiln::opencl {
namespace {

class Event final : public driver::Event {
public:
  explicit Event(std::shared_ptr<Queue> of)
      : queue(std::move(of)), marker(queue->submit(queue->context.api.enqueueMarker, nullptr)) {}

  void wait() override { queue->wait(marker); }
  bool isDone() override { return queue->isDone(marker); }

  double secondsSince(const driver::Event &start) const override {
    return static_cast<std::int64_t>(nanoseconds() - static_cast<const Event &>(start).nanoseconds()) / 1e9;
  }

  const std::shared_ptr<Queue> queue;
  const Command marker;

private:
  std::uint64_t nanoseconds() const {
    return queue->context.query<std::uint64_t>(queue->context.api.getEventTime, marker.get(), profilingEnd);
  }
};

} // namespace

void Stream::launch(const driver::Function &function, const LaunchConfig &config,
                    std::span<const std::byte> arguments) {
  static_cast<const Function &>(function).launch(*queue, config, arguments);
}

void Stream::copy(void *to, const void *from, std::size_t bytes) {
  if (const Variable *source = variables.holding(from)) {
    source->copy(*queue, source->mirrored(from), from, bytes);
    from = source->mirrored(from);
  }
  const Variable *target = variables.holding(to);
  queue->submit(api.enqueueCopy, nullptr, false, target ? target->mirrored(to) : to, from, bytes);
  if (target) target->copy(*queue, to, target->mirrored(to), bytes);
}

void Stream::fill(void *to, std::uint32_t value, unsigned width, std::size_t count) {
  const Variable *target = variables.holding(to);
  queue->submit(api.enqueueFill, nullptr, target ? target->mirrored(to) : to, &value, width, width * count);
  if (target) target->copy(*queue, to, target->mirrored(to), width * count);
}

std::unique_ptr<driver::Event> Stream::record() { return std::make_unique<Event>(queue); }

void Stream::waitFor(const driver::Event &event) {
  queue->submit(api.enqueueBarrier, static_cast<const Event &>(event).marker.get());
}

} // namespace gridkiln::opencl
