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
  memory = device.allocate(sizeof(faults::Mailbox), Memory::Pinned);
  if (!memory) throw Error(ErrorKind::OutOfMemory, "no pinned memory for the faults of " + device.properties.id);
  contents = new (memory.get()) faults::Mailbox();
}

std::optional<Error> Mailbox::takeFault() {
  faults::Mailbox *const mailbox = contents.load(std::memory_order_acquire);
  if (!mailbox || std::atomic_ref(mailbox->claimed) == 0) return device.takeFault();
  const std::lock_guard lock(mutex);
  if (std::atomic_ref(mailbox->claimed) == 0) return device.takeFault();
  device.wait();
  std::vector<Diagnostic> faults = {read(*mailbox)};
  std::atomic_ref(mailbox->claimed).store(0);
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
