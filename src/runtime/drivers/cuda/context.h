#pragma once

#include "runtime/drivers/cuda/api.h"
#include "runtime/drivers/cuda_like/calls.h"

#include <array>
#include <cstdint>
#include <mutex>

namespace gridkiln::cuda {

/// A device's primary context, which every other CUDA library in the process shares. It is retained at first use and
/// never released or reset. Each call makes it current, and then puts back the thread's own context.
class Context : public Calls<Context> {
public:
  using Address = cuda::Address;
  using EventHandle = CUevent_st *;
  using ExecutableGraphHandle = CUgraphExec_st *;
  using FunctionHandle = CUfunc_st *;
  using GraphHandle = CUgraph_st *;
  using ModuleHandle = CUmod_st *;
  using StreamHandle = CUstream_st *;
  static constexpr char vendor[] = "CUDA";
  static constexpr Enum pinnedFlags = hostAllocPortable | hostAllocDeviceMap;
  static constexpr std::array faults = {errorIllegalAddress,      errorLaunchTimeout,      errorAssert,
                                        errorHardwareStack,       errorIllegalInstruction, errorMisalignedAddress,
                                        errorInvalidAddressSpace, errorInvalidPc,          errorLaunchFailed,
                                        errorContained,           errorTensorMemoryLeak};

  Context(const Api &api, int device, std::string id) : Calls(std::move(id)), api(api), device(device) {}

  /// Calls the driver and returns what it says.
  template <class... Parameters>
  Result attempt(const Entry<Result(Parameters...)> &entry, std::type_identity_t<Parameters>... arguments) {
    CUctx_st *ours = handle();
    CUctx_st *current = nullptr;
    if (api.ctxGetCurrent.call(&current) == success && (current == ours || (!current && adoptThread())))
      return entry.call(arguments...);
    if (const Result pushed = api.ctxPushCurrent.call(ours); pushed != success) return pushed;
    const Result result = entry.call(arguments...);
    api.ctxPopCurrent.call(&current);
    return result;
  }

  void copy(void *to, const void *from, std::size_t bytes, StreamHandle stream);
  void fill(void *to, std::uint32_t value, unsigned width, std::size_t count, StreamHandle stream);
  /// Throws a `Usage` error unless the stream is one of this context.
  void requireOwn(StreamHandle stream);

  CUctx_st *handle() {
    CUctx_st *known = retained.load(std::memory_order_acquire);
    return known ? known : retain();
  }

  const Api &api;

private:
  /// To CUDA's runtime, a thread with no context is on device 0, so that one can stay current unnoticed. It saves each
  /// later call a push and a pop.
  bool adoptThread() { return device == 0 && api.ctxSetCurrent.call(handle()) == success; }
  CUctx_st *retain();

  const int device;
  std::mutex retaining;
  std::atomic<CUctx_st *> retained = nullptr;
};

} // namespace gridkiln::cuda
