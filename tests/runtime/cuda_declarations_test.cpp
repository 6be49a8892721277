// Our declarations of the CUDA driver, against the toolkit's cuda.h.
#include "declarations.h"
#include "runtime/drivers/cuda/api.h"

#include <cuda.h>
#include <gtest/gtest.h>

template <> struct gridkiln::Ours<const CUlaunchConfig> {
  using Type = const cuda::LaunchShape;
};

namespace gridkiln::cuda {
namespace {

TEST(CudaDeclarations, ConstantsHaveTheDriversValues) {
#define CHECK(name, original, value) EXPECT_EQ(name, static_cast<Enum>(original)) << #original;
#define CHECK_SHARED(name, inCuda, inHip, value) CHECK(name, inCuda, value)
  GRIDKILN_CUDA_CONSTANTS(CHECK)
  GRIDKILN_CUDA_LIKE_CONSTANTS(CHECK_SHARED)
#undef CHECK_SHARED
#undef CHECK
  EXPECT_EQ(streamPerThread, reinterpret_cast<Address>(CU_STREAM_PER_THREAD));
}

TEST(CudaDeclarations, FunctionsHaveTheDriversTypes) {
#define CHECK(name, symbol, parameters)                                                                                \
  EXPECT_TRUE((std::is_same_v<Ours<decltype(&::symbol)>::Type, decltype(Api().name.call)>)) << #symbol;
  GRIDKILN_CUDA_FUNCTIONS(CHECK)
#undef CHECK
}

// cuda.h renames a function when its meaning changes, and the old symbol stays for old programs.
TEST(CudaDeclarations, SymbolsAreTheCurrentVersions) {
  // Its _v2 needs a driver for 12.8, and differs only in the errors that it reports.
#undef cuEventElapsedTime
#define SPELL(symbol) #symbol
#define CHECK(name, symbol, parameters) EXPECT_STREQ(SPELL(symbol), #symbol);
  GRIDKILN_CUDA_FUNCTIONS(CHECK)
#undef CHECK
}

TEST(CudaDeclarations, StructsHaveTheDriversLayout) {
  EXPECT_EQ(sizeof(LaunchAttribute), sizeof(CUlaunchAttribute));
  EXPECT_EQ(alignof(LaunchAttribute), alignof(CUlaunchAttribute));
  EXPECT_EQ(offsetof(LaunchAttribute, id), offsetof(CUlaunchAttribute, id));
  EXPECT_EQ(offsetof(LaunchAttribute, value), offsetof(CUlaunchAttribute, value.cooperative));
  EXPECT_EQ(offsetof(LaunchAttribute, value[2]), offsetof(CUlaunchAttribute, value.clusterDim.z));

  EXPECT_EQ(sizeof(LaunchShape), sizeof(CUlaunchConfig));
  EXPECT_EQ(offsetof(LaunchShape, grid), offsetof(CUlaunchConfig, gridDimX));
  EXPECT_EQ(offsetof(LaunchShape, block), offsetof(CUlaunchConfig, blockDimX));
  EXPECT_EQ(offsetof(LaunchShape, sharedBytes), offsetof(CUlaunchConfig, sharedMemBytes));
  EXPECT_EQ(offsetof(LaunchShape, stream), offsetof(CUlaunchConfig, hStream));
  EXPECT_EQ(offsetof(LaunchShape, attributes), offsetof(CUlaunchConfig, attrs));
  EXPECT_EQ(offsetof(LaunchShape, attributeCount), offsetof(CUlaunchConfig, numAttrs));
}

} // namespace
} // namespace gridkiln::cuda
