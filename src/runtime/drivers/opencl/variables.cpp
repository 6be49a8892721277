#include "runtime/drivers/opencl/variables.h"

namespace gridkiln::opencl {

void *Variable::mirrored(const void *place) const {
  return static_cast<std::byte *>(mirror.get()) + (reinterpret_cast<std::uintptr_t>(place) - address) +
         address % mirrorSlack;
}

void Variable::copy(Queue &queue, void *to, const void *from, std::size_t bytes) const {
  const void *const arguments[] = {to, from};
  copyKernel.launch(queue, bytes, std::as_bytes(std::span(arguments)));
}

void Variables::add(const Variable &variable) {
  const std::lock_guard lock(mutex);
  byAddress[variable.address] = &variable;
}

void Variables::remove(const Variable &variable) {
  const std::lock_guard lock(mutex);
  byAddress.erase(variable.address);
}

const Variable *Variables::holding(const void *place) {
  const auto address = reinterpret_cast<std::uintptr_t>(place);
  const std::lock_guard lock(mutex);
  const auto found = byAddress.lower_bound(address);
  return found != byAddress.end() && address - found->first < found->second->size ? found->second : nullptr;
}

} // namespace gridkiln::opencl
