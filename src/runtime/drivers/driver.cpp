#include "runtime/drivers/driver.h"

#include <algorithm>

namespace gridkiln::driver {

void Device::wait() {
  for (const auto &stream : liveStreams()) stream->wait();
}

bool Device::isDone() {
  return std::ranges::all_of(liveStreams(), [](const auto &stream) { return stream->isDone(); });
}

void Device::track(const std::shared_ptr<Stream> &stream) {
  const std::lock_guard lock(streamsMutex);
  std::erase_if(streams, [](const auto &known) { return known.expired(); });
  streams.push_back(stream);
}

std::vector<std::shared_ptr<Stream>> Device::liveStreams() {
  const std::lock_guard lock(streamsMutex);
  std::vector<std::shared_ptr<Stream>> live;
  for (const auto &known : streams)
    if (auto stream = known.lock()) live.push_back(std::move(stream));
  return live;
}

} // namespace gridkiln::driver
