#pragma once

#include "runtime/drivers/cuda_like/calls.h"
#include "runtime/drivers/hip/api.h"

#include <array>
#include <cstdint>

namespace gridkiln::hip {

/// One device. Each call makes it the thread's current one, and then puts back the thread's own.
class Context : public Calls<Context> {
public:
  using Address = void *;
  using EventHandle = ihipEvent_t *;
  using ExecutableGraphHandle = hipGraphExec *;
  using FunctionHandle = ihipModuleSymbol_t *;
  using GraphHandle = ihipGraph *;
  using ModuleHandle = ihipModule_t *;
  using StreamHandle = ihipStream_t *;
  static constexpr char vendor[] = "HIP";
  /// Coherent, so that the host and a running kernel see each other's writes.
  static constexpr Enum pinnedFlags = hostAllocPortable | hostAllocDeviceMap | hostAllocCoherent;
  static constexpr std::array faults = {errorIllegalAddress, errorLaunchTimeout, errorAssert, errorLaunchFailed};

  Context(const Api &api, int device, std::string id) : Calls(std::move(id)), api(api), device(device) {}

  /// Calls HIP and returns what it says.
  template <class... Parameters>
  Result attempt(const Entry<Result(Parameters...)> &entry, std::type_identity_t<Parameters>... arguments) {
    int current = device;
    Result result = api.getDevice.call(&current);
    if (result == success && current != device) result = api.setDevice.call(device);
    if (result == success) result = entry.call(arguments...);
    // HIP keeps a failure for the thread, where another library would take it for its own.
    if (result != success) api.getLastError.call();
    if (current != device) api.setDevice.call(current);
    return result;
  }

  void copy(void *to, const void *from, std::size_t bytes, StreamHandle stream);
  void fill(void *to, std::uint32_t value, unsigned width, std::size_t count, StreamHandle stream);
  /// Throws a `Usage` error unless the stream is one of this device.
  void requireOwn(StreamHandle stream);

  const Api &api;

private:
  const int device;
};

/// Whether the low `width` bytes of `value` are all the same.
bool repeatsOneByte(std::uint32_t value, unsigned width);

} // namespace gridkiln::hip
