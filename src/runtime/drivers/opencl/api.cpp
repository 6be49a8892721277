#include "runtime/drivers/opencl/api.h"

namespace gridkiln::opencl {
namespace {

Api open() {
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) throw Error(ErrorKind::Unavailable, std::string("no OpenCL loader (install ocl-icd): ") + dlerror());
  Api api;
#define GRIDKILN_BIND(name, symbol, type) driver::bind(library, "the OpenCL loader", api.name);
  GRIDKILN_OPENCL_FUNCTIONS(GRIDKILN_BIND)
#undef GRIDKILN_BIND
  return api;
}

} // namespace

const Api &openApi() {
  static const Api api = open();
  return api;
}

std::string describe(Result result) {
#define GRIDKILN_NAME(name, original, value)                                                                           \
  if (result == (name)) return #original;
  GRIDKILN_OPENCL_RESULTS(GRIDKILN_NAME)
#undef GRIDKILN_NAME
  return "OpenCL error " + std::to_string(result);
}

} // namespace gridkiln::opencl
