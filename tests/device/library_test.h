// The device library's tests run on every device, and on the CPU once more after the PTX pipeline. That puts the code
// that a GPU would get, its mailbox included, to the test without one.
#pragma once

#include "device_test.h"

namespace gridkiln {

struct Route {
  Device device;
  bool throughPtx;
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

  const Device device = GetParam().device;
};

/// The IR that the build made of a file of `kernels/library/`. It is also assembled in every way that the library varies.
struct LibrarySource : TestSource {
  LibrarySource(std::string name, std::string ir);
};

} // namespace gridkiln
