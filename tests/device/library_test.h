// The device library's tests run on every device, and on the CPU again after each GPU pipeline. That puts the code
// that a GPU would get, its mailbox included, to the test without one.
#pragma once

#include "builds.h"

namespace gridkiln {

struct Route {
  Device device;
  std::string pipeline; ///< The target whose final IR the device gets, or empty.
};

void PrintTo(const Route &route, std::ostream *out);

class LibraryTest : public testing::TestWithParam<Route> {
protected:
  Module compileFor(Job job) const;
  Function load(const Source &source, std::string kernel, int level = 2) const {
    return compileFor({.source = source, .kernel = std::move(kernel), .options = {.optimizationLevel = level}})
        .function();
  }

  template <class T> Buffer zeros(std::size_t count) const { return Buffer::from(device, std::vector<T>(count)); }

  /// As `TestSource::checkRefusal`.
  bool refuses(const TestSource &source, const std::string &kernel) const {
    return source.checkRefusal(target, kernel);
  }

  const Device device = GetParam().device;
  const std::string target = GetParam().pipeline.empty() ? device.properties().target : GetParam().pipeline;
  const std::uint32_t warpSize = target.starts_with("gfx9") ? 64 : device.properties().warpSize;
  const bool hasClusters = device.properties().maxClusterBlocks > 1 && !target.starts_with("gfx");
};

/// The IR that the build made of a file of `kernels/library/`. It is also assembled for each variant of the library.
struct LibrarySource : TestSource {
  LibrarySource(std::string name, std::string ir, std::vector<Refusal> refusals = {});
};

} // namespace gridkiln
