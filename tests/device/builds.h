#pragma once

#include "device_test.h"

#include <string>
#include <vector>

namespace gridkiln {

/// Calls `check` with the kernel unoptimized and optimized. On the CPU, also as the PTX pipeline leaves it.
inline void forEachBuild(const Device &device, const Source &source, const std::string &kernel,
                         const std::function<void(const Function &)> &check) {
  const auto build = [&](const char *description, const Source &input, int level) {
    SCOPED_TRACE(description);
    check(compileAndLoad(device, {.source = input, .kernel = kernel, .options = {.optimizationLevel = level}})
              .function());
  };
  build("at level 0", source, 0);
  build("at level 2", source, 2);
  if (device.properties().id != "cpu") return;
  const Job forPtx = {.source = source, .target = "sm_90", .kernel = kernel, .options = {.format = Format::Llvm}};
  build("after the PTX pipeline", {.name = source.name, .bytes = compile(forPtx).code}, 0);
}

/// Whether the device is an NVIDIA GPU older than this architecture.
inline bool isBefore(const Device &device, int architecture) {
  const std::string &target = device.properties().target;
  return target.starts_with("sm_") && std::stoi(target.substr(3)) < architecture;
}

/// The values of `element` for 0 to `count - 1`.
template <class T = unsigned, class Element> std::vector<T> tabulate(unsigned count, Element element) {
  std::vector<T> values(count);
  for (unsigned i = 0; i < count; ++i) values[i] = element(i);
  return values;
}

} // namespace gridkiln
