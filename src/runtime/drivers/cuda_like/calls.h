#pragma once

#include "runtime/drivers/cuda_like/constants.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <type_traits>

namespace gridkiln::cuda_like {

/// The base of a `Context`, which turns results into errors. The context has `api`, `vendor`, `faults` and
/// `attempt(entry, arguments...)`, which calls the driver and returns what it says.
template <class Context> class Calls {
public:
  /// Calls the driver and throws if it fails.
  template <class... Parameters>
  void call(const Entry<Result(Parameters...)> &entry, std::type_identity_t<Parameters>... arguments) {
    check(self().attempt(entry, arguments...), entry.symbol);
  }

  /// Calls a function that waits or polls; false if the work is not done. A kernel's fault is left for `takeFault`.
  template <class... Parameters>
  bool await(const Entry<Result(Parameters...)> &entry, std::type_identity_t<Parameters>... arguments) {
    const Result result = self().attempt(entry, arguments...);
    if (result == errorNotReady) return false;
    if (result != success && !noteFault(result)) fail(result, entry.symbol);
    return true;
  }

  void check(Result result, const char *symbol) {
    if (result != success) fail(result, symbol);
  }

  /// A fault that the hardware raised ends the context: it is a `Fault` error once, and a `Device` error ever after.
  std::optional<Error> takeFault() {
    const Result result = fault;
    if (result == success) return std::nullopt;
    const std::string hint = "after such a fault " + std::string(Context::vendor) +
                             " refuses all work on this device until the process restarts";
    if (faultReported.exchange(true))
      return Error(ErrorKind::Device, id + " was lost to an earlier fault: " + describe(self().api, result), {}, hint);
    return Error(ErrorKind::Fault, "a kernel faulted on " + id + ": " + describe(self().api, result), {}, hint);
  }

  const std::string id;

private:
  friend Context;
  explicit Calls(std::string id) : id(std::move(id)) {}

  Context &self() { return static_cast<Context &>(*this); }

  bool noteFault(Result result) {
    if (std::ranges::count(Context::faults, result) == 0) return false;
    Result none = success;
    fault.compare_exchange_strong(none, result);
    return true;
  }

  [[noreturn, gnu::noinline]] void fail(Result result, const char *symbol) {
    // Any call may be the first to learn that an earlier launch faulted.
    if (noteFault(result)) throw *takeFault();
    throw Error(result == errorOutOfMemory ? ErrorKind::OutOfMemory : ErrorKind::Device,
                symbol + (" failed on " + id) + ": " + describe(self().api, result));
  }

  std::atomic<Result> fault = success;
  std::atomic<bool> faultReported = false;
};

/// For the calls that need no context.
template <class Api, class... Parameters>
void query(const Api &api, const Entry<Result(Parameters...)> &entry, std::type_identity_t<Parameters>... arguments) {
  if (const Result result = entry.call(arguments...); result != success)
    throw Error(ErrorKind::Unavailable, entry.symbol + (" failed: " + describe(api, result)));
}

} // namespace gridkiln::cuda_like
