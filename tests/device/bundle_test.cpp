#include "device_test.h"

namespace gridkiln {
namespace {

const TestSource square("square", R"(
define ptx_kernel void @square(ptr %data) {
  %value = load i32, ptr %data
  %result = mul i32 %value, %value
  store i32 %result, ptr %data
  ret void
})");

TEST_P(DeviceTest, EachVariantOfABundleRuns) {
  const Bundle bundle = Bundle::fromBytes(compileBundle({.source = square}, {properties.target}).toBytes());
  const Buffer data = Buffer::from(device, std::array{3});
  bundle.load(device).function()({}, data);
  Module(device, bundle.variants.front()).function()({}, data);
  EXPECT_EQ(data.read<int>(), std::vector{81});
}

} // namespace
} // namespace gridkiln
