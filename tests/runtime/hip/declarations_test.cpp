// Our declarations of HIP, against its own header.
#include "fake/fake_hip.h"
#include "runtime/declarations.h"
#include "runtime/drivers/hip/api.h"

#include <gtest/gtest.h>

template <> struct gridkiln::Ours<PlainProperties> {
  using Type = hip::Properties;
};

namespace gridkiln::hip {
namespace {

TEST(HipDeclarations, ConstantsHaveHipsValues) {
#define CHECK(name, original, value) EXPECT_EQ(name, static_cast<Enum>(original)) << #original;
#define CHECK_SHARED(name, inCuda, inHip, value) CHECK(name, inHip, value)
  GRIDKILN_HIP_CONSTANTS(CHECK)
  GRIDKILN_CUDA_LIKE_CONSTANTS(CHECK_SHARED)
#undef CHECK_SHARED
#undef CHECK
  EXPECT_EQ(streamPerThread, reinterpret_cast<std::uintptr_t>(hipStreamPerThread));
}

TEST(HipDeclarations, FunctionsHaveHipsTypes) {
#define CHECK(name, symbol, type)                                                                                      \
  EXPECT_TRUE((std::is_same_v<Ours<decltype(&::symbol)>::Type, decltype(Api().name.call)>)) << #symbol;
  GRIDKILN_HIP_FUNCTIONS(CHECK)
#undef CHECK
}

TEST(HipDeclarations, PropertiesHaveHipsLayout) {
  EXPECT_EQ(sizeof(Properties), sizeof(PlainProperties));
#define CHECK(field)                                                                                                   \
  EXPECT_EQ(offsetof(Properties, field), offsetof(PlainProperties, field));                                            \
  EXPECT_TRUE((std::is_same_v<decltype(Properties::field), decltype(PlainProperties::field)>)) << #field
  CHECK(name);
  CHECK(totalGlobalMem);
  CHECK(sharedMemPerBlock);
  CHECK(warpSize);
  CHECK(maxThreadsPerBlock);
  CHECK(maxThreadsDim);
  CHECK(maxGridSize);
  CHECK(multiProcessorCount);
  CHECK(maxThreadsPerMultiProcessor);
  CHECK(gcnArchName);
  CHECK(cooperativeLaunch);
  CHECK(managedMemory);
#undef CHECK
}

} // namespace
} // namespace gridkiln::hip
