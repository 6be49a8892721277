#pragma once

#include "gridkiln/error.h"
#include "runtime/drivers/cuda/api.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <type_traits>

namespace gridkiln::cuda {

/// A device's primary context, which every other CUDA library in the process shares. It is retained at first use and
/// never released or reset. Each call makes it current, and then puts back the thread's own context.
class Context {
public:
  Context(const Api &api, int device, std::string id) : api(api), id(std::move(id)), device(device) {}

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

  /// Calls the driver and throws if it fails.
  template <class... Parameters>
  void call(const Entry<Result(Parameters...)> &entry, std::type_identity_t<Parameters>... arguments) {
    check(attempt(entry, arguments...), entry.symbol);
  }

  /// Calls a function that waits or polls; false if the work is not done. A kernel's fault is left for `takeFault`.
  template <class... Parameters>
  bool await(const Entry<Result(Parameters...)> &entry, std::type_identity_t<Parameters>... arguments) {
    const Result result = attempt(entry, arguments...);
    if (result == errorNotReady) return false;
    if (result != success && !noteFault(result)) fail(result, entry.symbol);
    return true;
  }

  void check(Result result, const char *symbol) {
    if (result != success) fail(result, symbol);
  }

  /// A fault that the hardware raised ends the context: it is a `Fault` error once, and a `Device` error ever after.
  std::optional<Error> takeFault();

  CUctx_st *handle() {
    CUctx_st *known = retained.load(std::memory_order_acquire);
    return known ? known : retain();
  }

  const Api &api;
  const std::string id;

private:
  /// To CUDA's runtime, a thread with no context is on device 0, so that one can stay current unnoticed. It saves each
  /// later call a push and a pop.
  bool adoptThread() { return device == 0 && api.ctxSetCurrent.call(handle()) == success; }
  CUctx_st *retain();
  bool noteFault(Result result);
  [[noreturn]] void fail(Result result, const char *symbol);

  const int device;
  std::mutex retaining;
  std::atomic<CUctx_st *> retained = nullptr;
  std::atomic<Result> fault = success;
  std::atomic<bool> faultReported = false;
};

} // namespace gridkiln::cuda
