// One body of tests for every device that is present. The program needs no file of the source tree.
#pragma once

#include "expect_error.h"
#include "gridkiln/jit.h"

namespace gridkiln {

/// IR for the tests, at namespace scope. Each is also assembled for CUDA, whether or not there is a GPU.
struct TestSource : Source {
  TestSource(std::string name, std::string ir);
};

/// Write `TEST_P(DeviceTest, Name)` in any file.
class DeviceTest : public testing::TestWithParam<Device> {
protected:
  Module load(const TestSource &source) const { return compileAndLoad(device, {.source = source}); }

  template <class T> Buffer zeros(std::size_t count, Memory memory = Memory::Device) const {
    return Buffer::from(device, std::vector<T>(count), memory);
  }

  const Device device = GetParam();
  const DeviceProperties &properties = device.properties();
};

} // namespace gridkiln
