#include "runtime/kernel_state.h"

#include "gridkiln/device_api.h"
#include "runtime/fault_abi.h"
#include "runtime/fault_report.h"

#include <cstring>
#include <random>

namespace gridkiln::runtime {
namespace {

std::string_view textIn(const char *field) { return {field, strnlen(field, faults::textBytes)}; }

Diagnostic read(const faults::Mailbox &mailbox) {
  Diagnostic fault =
      explainFault({.site = textIn(mailbox.site),
                    .caller = textIn(mailbox.caller),
                    .texts = {textIn(mailbox.texts[0]), textIn(mailbox.texts[1]), textIn(mailbox.texts[2])},
                    .numbers = std::to_array(mailbox.numbers)});
  fault.message =
      faultMessage(textIn(mailbox.kernel), std::to_array(mailbox.block), std::to_array(mailbox.thread), fault.message);
  return fault;
}

} // namespace

void Mailbox::open() {
  if (address()) return;
  const std::lock_guard lock(mutex);
  if (memory) return;
  auto block = device.allocate(sizeof(faults::Mailbox), device.hasPinnedMemory ? Memory::Pinned : Memory::Device);
  if (!block) throw Error(ErrorKind::OutOfMemory, "no memory for the faults of " + device.properties.id);
  if (device.hasPinnedMemory) {
    new (block.get()) faults::Mailbox();
  } else {
    copies = device.createStream();
    copies->fill(block.get(), 0, 1, sizeof(faults::Mailbox));
    copies->wait();
  }
  memory = std::move(block);
  contents = static_cast<faults::Mailbox *>(memory.get());
}

std::optional<Diagnostic> Mailbox::takePinned(faults::Mailbox &mailbox) {
  if (std::atomic_ref(mailbox.claimed) == 0) return std::nullopt;
  const std::lock_guard lock(mutex);
  if (std::atomic_ref(mailbox.claimed) == 0) return std::nullopt;
  device.wait();
  Diagnostic fault = read(mailbox);
  std::atomic_ref(mailbox.claimed).store(0);
  return fault;
}

std::optional<Diagnostic> Mailbox::takeByCopying(faults::Mailbox *mailbox) {
  static_assert(offsetof(faults::Mailbox, claimed) == 0);
  const std::lock_guard lock(mutex);
  std::uint32_t claimed = 0;
  copies->copy(&claimed, mailbox, sizeof claimed);
  copies->wait();
  if (claimed == 0) return std::nullopt;
  device.wait();
  const auto copy = std::make_unique<faults::Mailbox>();
  copies->copy(copy.get(), mailbox, sizeof *copy);
  copies->wait();
  copies->fill(mailbox, 0, sizeof claimed, 1);
  copies->wait();
  return read(*copy);
}

std::optional<Error> Mailbox::takeFault() {
  faults::Mailbox *const mailbox = contents.load(std::memory_order_acquire);
  if (!mailbox) return device.takeFault();
  std::optional<Diagnostic> fault = copies ? takeByCopying(mailbox) : takePinned(*mailbox);
  if (!fault) return device.takeFault();
  std::vector<Diagnostic> faults = {std::move(*fault)};
  // The threads that went on may have come to worse.
  if (const std::optional<Error> later = device.takeFault())
    faults.insert(faults.end(), later->diagnostics().begin(), later->diagnostics().end());
  return Error(ErrorKind::Fault, std::move(faults));
}

Kernel withStateParameter(Kernel kernel) {
  if (!kernel.takesState) return kernel;
  constexpr std::uint32_t alignment = alignof(gridkiln_state);
  const std::uint32_t end =
      kernel.parameters.empty() ? 0 : kernel.parameters.back().offset + kernel.parameters.back().size;
  kernel.parameters.push_back({.kind = ParameterKind::Aggregate,
                               .offset = (end + alignment - 1) / alignment * alignment,
                               .size = sizeof(gridkiln_state),
                               .alignment = alignment});
  return kernel;
}

void writeState(std::span<std::byte> arguments, const Mailbox &mailbox, std::uint64_t seed) {
  const gridkiln_state state = {.mailbox = mailbox.address(), .seed = seed};
  std::memcpy(arguments.last(sizeof state).data(), &state, sizeof state);
}

void writeSeed(std::span<std::byte> arguments, std::uint64_t seed) {
  std::memcpy(arguments.last(sizeof(gridkiln_state)).data() + offsetof(gridkiln_state, seed), &seed, sizeof seed);
}

std::uint64_t freshSeed() {
  static std::atomic<std::uint64_t> next = [] {
    std::random_device entropy;
    return std::uniform_int_distribution<std::uint64_t>()(entropy);
  }();
  // Philox gives unrelated streams for any two keys, however close.
  return next.fetch_add(1, std::memory_order_relaxed);
}

} // namespace gridkiln::runtime
