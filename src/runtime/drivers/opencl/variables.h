// A module's variables are not shared virtual memory, so only its own kernels can reach them. Each one that the host
// asks for gets a mirror that is, and a copy goes through the mirror and the module's copy kernel.
#pragma once

#include "runtime/drivers/opencl/function.h"

#include <map>

namespace gridkiln::opencl {

struct Variable {
  /// A fill needs a place in the mirror to be aligned as it is in the variable.
  static constexpr std::size_t mirrorSlack = 4;

  std::uintptr_t address;
  std::size_t size;
  std::shared_ptr<void> mirror;
  const Function &copyKernel;

  /// Where a place in the variable is in its mirror.
  void *mirrored(const void *place) const;
  /// Queues a copy between the two, in either direction.
  void copy(Queue &queue, void *to, const void *from, std::size_t bytes) const;
};

/// Those of all of a device's modules.
class Variables {
public:
  void add(const Variable &variable);
  void remove(const Variable &variable);
  /// Null for an address in any other memory.
  const Variable *holding(const void *place);

private:
  std::mutex mutex;
  std::map<std::uintptr_t, const Variable *, std::greater<>> byAddress;
};

} // namespace gridkiln::opencl
