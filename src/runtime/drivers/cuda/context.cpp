#include "runtime/drivers/cuda/context.h"

#include <algorithm>
#include <array>

namespace gridkiln::cuda {

CUctx_st *Context::retain() {
  const std::lock_guard lock(retaining);
  if (CUctx_st *context = retained; !context) {
    check(api.primaryCtxRetain.call(&context, device), api.primaryCtxRetain.symbol);
    retained = context;
  }
  return retained;
}

bool Context::noteFault(Result result) {
  constexpr std::array faults = {errorIllegalAddress,      errorLaunchTimeout,      errorAssert,
                                 errorHardwareStack,       errorIllegalInstruction, errorMisalignedAddress,
                                 errorInvalidAddressSpace, errorInvalidPc,          errorLaunchFailed,
                                 errorContained,           errorTensorMemoryLeak};
  if (std::ranges::find(faults, result) == faults.end()) return false;
  Result none = success;
  fault.compare_exchange_strong(none, result);
  return true;
}

std::optional<Error> Context::takeFault() {
  const Result result = fault;
  if (result == success) return std::nullopt;
  const std::string hint = "after such a fault CUDA refuses all work on this device until the process restarts";
  if (faultReported.exchange(true))
    return Error(ErrorKind::Device, id + " was lost to an earlier fault: " + describe(api, result), {}, hint);
  return Error(ErrorKind::Fault, "a kernel faulted on " + id + ": " + describe(api, result), {}, hint);
}

void Context::fail(Result result, const char *symbol) {
  // Any call may be the first to learn that an earlier launch faulted.
  if (noteFault(result)) throw *takeFault();
  throw Error(result == errorOutOfMemory ? ErrorKind::OutOfMemory : ErrorKind::Device,
              symbol + (" failed on " + id) + ": " + describe(api, result));
}

} // namespace gridkiln::cuda
