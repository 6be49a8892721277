// The host's side of the hidden parameter: the mailbox for faults, and seeds.
#pragma once

#include "runtime/drivers/driver.h"

#include <atomic>

namespace gridkiln::faults {
struct Mailbox;
} // namespace gridkiln::faults

namespace gridkiln::runtime {

/// One for each device, made when a kernel first needs it.
class Mailbox {
public:
  explicit Mailbox(driver::Device &device) : device(device) {}

  void open();
  void *address() const { return contents.load(std::memory_order_acquire); }

  /// The fault in it, or else the driver's own. For one in it, this waits for the device: until then more threads may
  /// fail, or need to see the fault to stop spinning.
  std::optional<Error> takeFault();

private:
  std::optional<Diagnostic> takePinned(faults::Mailbox &mailbox);
  std::optional<Diagnostic> takeByCopying(faults::Mailbox *mailbox);

  driver::Device &device;
  std::mutex mutex;
  std::shared_ptr<void> memory;
  std::shared_ptr<driver::Stream> copies; ///< Only on a device with no pinned memory, where the mailbox is in its own.
  std::atomic<faults::Mailbox *> contents = nullptr;
};

/// The kernel as its code is: with the hidden parameter, if it takes one, as the last.
Kernel withStateParameter(Kernel kernel);

/// Fills in the state, which ends the arguments.
void writeState(std::span<std::byte> arguments, const Mailbox &mailbox, std::uint64_t seed);
void writeSeed(std::span<std::byte> arguments, std::uint64_t seed);

/// Never the same twice in a process, and unlike those of other processes.
std::uint64_t freshSeed();

} // namespace gridkiln::runtime
