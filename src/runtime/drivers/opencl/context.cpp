#include "runtime/drivers/opencl/context.h"

#include <cstdlib>

namespace gridkiln::opencl {

_cl_context *Context::handle() {
  const std::lock_guard lock(creating);
  if (created) return created;
  // PoCL 7.1's usual way to run a block crashes on some nests of barriers and miscompiles others. No build option
  // chooses another.
  if (capabilities.isPocl && !capabilities.isGpu) setenv("POCL_WORK_GROUP_METHOD", "cbs", /*replace=*/0);
  const std::intptr_t properties[] = {contextPlatform, reinterpret_cast<std::intptr_t>(platform), 0};
  Result result = success;
  created = api.createContext.call(properties, 1, &device, nullptr, nullptr, &result);
  check(result, api.createContext.symbol);
  return created;
}

void Context::check(Result result, const char *symbol) const {
  if (result == success) return;
  throw Error(result == errorAllocation || result == errorOutOfHostMemory ? ErrorKind::OutOfMemory : ErrorKind::Device,
              symbol + (" failed on " + id()) + ": " + describe(result));
}

void Context::noteFault(Result result) {
  Result none = success;
  fault.compare_exchange_strong(none, result);
}

std::optional<Error> Context::takeFault() {
  const Result result = fault == success ? success : fault.exchange(success);
  if (result == success) return std::nullopt;
  return Error(ErrorKind::Fault, "work failed on " + id() + ": " + describe(result), {},
               "OpenCL does not say whether the device is usable after this");
}

} // namespace gridkiln::opencl
