#include "runtime/synchronize.h"

#include <thread>

namespace gridkiln::runtime {
namespace {

void reportFault(Device::State &device) {
  if (std::optional<Error> fault = device.mailbox.takeFault()) throw std::move(*fault);
}

} // namespace

void synchronize(Device::State &device, driver::Waitable &work) {
  work.wait();
  reportFault(device);
}

bool poll(Device::State &device, driver::Waitable &work) {
  if (!work.isDone()) return false;
  reportFault(device);
  return true;
}

std::future<void> synchronizeAsync(Device::State &device, std::shared_ptr<driver::Waitable> work) {
  const bool done = work->isDone();
  // Not std::async, whose future waits when it is destroyed.
  std::packaged_task<void()> task([&device, work = std::move(work)] { synchronize(device, *work); });
  std::future<void> future = task.get_future();
  if (done) {
    task();
    return future;
  }
  try {
    std::thread(std::move(task)).detach();
  } catch (const std::system_error &error) {
    throw Error(ErrorKind::OutOfMemory, std::string("cannot start a thread to wait on: ") + error.what());
  }
  return future;
}

void waitQuietly(driver::Waitable &work) noexcept {
  try {
    work.wait();
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): a driver that fails here fails the next call too.
  }
}

} // namespace gridkiln::runtime
