#include "runtime/drivers/cuda/api.h"

namespace gridkiln::cuda {
namespace {

constexpr int oldestVersion = 12000;

Api open() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) throw Error(ErrorKind::Unavailable, std::string("no NVIDIA driver: ") + dlerror());

  Api api;
  driver::bind(library, "the NVIDIA driver", api.driverGetVersion);
  if (api.driverGetVersion.call(&api.version) == success && api.version < oldestVersion)
    throw Error(ErrorKind::Unavailable, "the NVIDIA driver is for CUDA " + std::to_string(api.version / 1000) + "." +
                                            std::to_string(api.version % 1000 / 10) +
                                            "; install one for 12.0 or later");
#define GRIDKILN_BIND(name, symbol, parameters) driver::bind(library, "the NVIDIA driver", api.name);
  GRIDKILN_CUDA_FUNCTIONS(GRIDKILN_BIND)
#undef GRIDKILN_BIND

  if (const Result result = api.init.call(0); result != success)
    throw Error(ErrorKind::Unavailable, "the NVIDIA driver did not start: " + describe(api, result));
  return api;
}

} // namespace

const Api &openApi() {
  static const Api api = open();
  return api;
}

std::string describe(const Api &api, Result result) {
  const char *name = nullptr;
  const char *text = nullptr;
  if (api.getErrorName.call(result, &name) != success || api.getErrorString.call(result, &text) != success)
    return "CUDA error " + std::to_string(result);
  return std::string(text) + " (" + name + ")";
}

} // namespace gridkiln::cuda
