// One body of tests for every device that is present. The program needs no file of the source tree.
#pragma once

#include "expect_error.h"
#include "gridkiln/jit.h"

namespace gridkiln {

/// A kernel that needs what a target lacks.
struct Refusal {
  std::string kernel;
  std::string cause;                                     ///< Part of the message.
  std::vector<std::string> targets = {"gfx", "spirv64"}; ///< How their names start.
};

/// IR for the tests, at namespace scope. Each is also built for every vendor, whether or not there is a GPU.
struct TestSource : Source {
  TestSource(std::string name, std::string ir, std::vector<Refusal> refusals = {});

  /// Whether `refusals` has the kernel for this target. If so, this checks that it is refused, and for that cause.
  bool checkRefusal(const std::string &target, const std::string &kernel) const;

  const std::vector<Refusal> refusals;
};

inline bool isOpenCl(const Device &device) { return device.properties().id.starts_with("opencl"); }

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
