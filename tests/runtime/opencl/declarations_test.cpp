// Our declarations of OpenCL, against Khronos's headers.
#include "fake/fake_opencl.h"
#include "runtime/drivers/opencl/api.h"

#include <gtest/gtest.h>

namespace gridkiln::opencl {
namespace {

TEST(OpenClDeclarations, ConstantsHaveKhronossValues) {
#define CHECK(name, original, value) EXPECT_EQ(std::int64_t{name}, std::int64_t{original}) << #original;
  GRIDKILN_OPENCL_RESULTS(CHECK)
  GRIDKILN_OPENCL_CONSTANTS(CHECK)
#undef CHECK
}

TEST(OpenClDeclarations, FunctionsHaveKhronossTypes) {
#define CHECK(name, symbol, type)                                                                                      \
  EXPECT_TRUE((std::is_same_v<decltype(&::symbol), decltype(Api().name.call)>)) << #symbol;
  GRIDKILN_OPENCL_FUNCTIONS(CHECK)
#undef CHECK
}

} // namespace
} // namespace gridkiln::opencl
