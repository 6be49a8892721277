#include "runtime/drivers/hip/api.h"

#include <cstdlib>
#include <vector>

namespace gridkiln::hip {
namespace {

/// A version is 10,000,000 * major + 100,000 * minor + patch.
constexpr int majorUnit = 10'000'000, minorUnit = 100'000, oldestVersion = 5 * majorUnit + 7 * minorUnit;

void *openLibrary() {
  constexpr const char *names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
  // One that the process has already, as PyTorch's is, must be the one: two HIPs share no memory or streams.
  for (const char *name : names)
    if (void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD)) return library;
  std::vector<std::string> folders = {"", "/opt/rocm/lib/"};
  if (const char *root = std::getenv("ROCM_PATH"); root && *root)
    folders.insert(folders.begin(), root + std::string("/lib/"));
  std::string cause;
  for (const std::string &folder : folders) {
    for (const char *name : names) {
      if (void *library = dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
      // A library that is there, but does not load, tells more than those that are not.
      if (const std::string why = dlerror(); !why.starts_with(folder + name + ": cannot open")) cause = ": " + why;
    }
  }
  throw Error(ErrorKind::Unavailable, "cannot load libamdhip64 (install ROCm's HIP runtime, or set ROCM_PATH)" + cause);
}

Api open() {
  void *library = openLibrary();
  Api api;
  driver::bind(library, "HIP", api.runtimeGetVersion);
  if (int version = 0; api.runtimeGetVersion.call(&version) == success && version < oldestVersion)
    throw Error(ErrorKind::Unavailable, "HIP is version " + std::to_string(version / majorUnit) + "." +
                                            std::to_string(version % majorUnit / minorUnit) + "; install 5.7 or later");
#define GRIDKILN_BIND(name, symbol, type) driver::bind(library, "HIP", api.name);
  GRIDKILN_HIP_FUNCTIONS(GRIDKILN_BIND)
#undef GRIDKILN_BIND
  return api;
}

} // namespace

const Api &openApi() {
  static const Api api = open();
  return api;
}

std::string describe(const Api &api, Result result) {
  const char *name = api.getErrorName.call(result);
  return (name ? name : "HIP error") + (" (" + std::to_string(result) + ")");
}

} // namespace gridkiln::hip
