#pragma once

#include "device_test.h"

#include <string>
#include <vector>

namespace gridkiln {

/// The GPU pipelines whose final IR the CPU runs: NVIDIA's, and AMD's with waves of 64 and of 32.
inline const std::string pipelines[] = {"sm_90", "gfx90a", "gfx1100"};

/// Calls `check` with the kernel unoptimized and optimized. On the CPU, also as each GPU pipeline leaves it.
/// Where the source says that a target refuses the kernel, it checks that instead.
inline void forEachBuild(const Device &device, const TestSource &source, const std::string &kernel,
                         const std::function<void(const Function &)> &check) {
  const auto build = [&](const std::string &description, const Source &input, int level) {
    SCOPED_TRACE(description);
    check(compileAndLoad(device, {.source = input, .kernel = kernel, .options = {.optimizationLevel = level}})
              .function());
  };
  if (source.checkRefusal(device.properties().target, kernel)) return;
  build("at level 0", source, 0);
  build("at level 2", source, 2);
  if (device.properties().id != "cpu") return;
  for (const std::string &target : pipelines) {
    if (source.checkRefusal(target, kernel)) continue;
    const Job job = {.source = source, .target = target, .kernel = kernel, .options = {.format = Format::Llvm}};
    build("after the pipeline for " + target, {.name = source.name, .bytes = compile(job).code}, 0);
  }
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
