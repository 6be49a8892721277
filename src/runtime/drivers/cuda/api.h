// The part of the CUDA driver's interface that we use, declared here so that building needs no toolkit.
// A test compares each constant, struct and function with the toolkit's cuda.h.
#pragma once

#include "runtime/drivers/cuda_like/constants.h"

#include <cstddef>
#include <string>

// The handles keep the driver's own tags, so that they are the same types as in cuda.h.
// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUgraph_st;
struct CUgraphExec_st;
struct CUmod_st;
struct CUstream_st;
// NOLINTEND(readability-identifier-naming)

/// X(our name, the driver's name, value)
#define GRIDKILN_CUDA_CONSTANTS(X)                                                                                     \
  X(errorNoPtxCompiler, CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221)                                                        \
  X(errorUnsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                               \
  X(errorPtxCompilerDisabled, CUDA_ERROR_JIT_COMPILATION_DISABLED, 223)                                                \
  X(errorContained, CUDA_ERROR_CONTAINED, 226)                                                                         \
  X(errorHardwareStack, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                                          \
  X(errorIllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)                                                      \
  X(errorMisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS, 716)                                                        \
  X(errorInvalidAddressSpace, CUDA_ERROR_INVALID_ADDRESS_SPACE, 717)                                                   \
  X(errorInvalidPc, CUDA_ERROR_INVALID_PC, 718)                                                                        \
  X(errorTensorMemoryLeak, CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)                                                         \
  X(deviceMaxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                            \
  X(deviceMaxBlockX, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                                                           \
  X(deviceMaxBlockY, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3)                                                           \
  X(deviceMaxBlockZ, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4)                                                           \
  X(deviceMaxGridX, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                                             \
  X(deviceMaxGridY, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6)                                                             \
  X(deviceMaxGridZ, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7)                                                             \
  X(deviceWarpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                                                                 \
  X(deviceMultiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                               \
  X(deviceMaxThreadsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                         \
  X(deviceCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                           \
  X(deviceCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                           \
  X(deviceManagedMemory, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 83)                                                       \
  X(deviceCooperativeLaunch, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 95)                                               \
  X(deviceMaxSharedBytesOptIn, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                              \
  X(deviceClusterLaunch, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, 120)                                                      \
  X(functionMaxDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                 \
  X(launchCooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 2)                                                             \
  X(launchClusterShape, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4)                                                      \
  X(jitErrorLog, CU_JIT_ERROR_LOG_BUFFER, 5)                                                                           \
  X(jitErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)

/// X(our name, symbol, parameters). Each returns a `Result`. All are in every driver since CUDA 12.0.
#define GRIDKILN_CUDA_FUNCTIONS(X)                                                                                     \
  X(init, cuInit, (unsigned))                                                                                          \
  X(driverGetVersion, cuDriverGetVersion, (int *))                                                                     \
  X(getErrorName, cuGetErrorName, (Result, const char **))                                                             \
  X(getErrorString, cuGetErrorString, (Result, const char **))                                                         \
  X(deviceGetCount, cuDeviceGetCount, (int *))                                                                         \
  X(deviceGet, cuDeviceGet, (int *, int))                                                                              \
  X(deviceGetName, cuDeviceGetName, (char *, int, int))                                                                \
  X(deviceGetAttribute, cuDeviceGetAttribute, (int *, Enum, int))                                                      \
  X(deviceTotalMem, cuDeviceTotalMem_v2, (std::size_t *, int))                                                         \
  X(primaryCtxRetain, cuDevicePrimaryCtxRetain, (CUctx_st **, int))                                                    \
  X(ctxGetCurrent, cuCtxGetCurrent, (CUctx_st **))                                                                     \
  X(ctxSetCurrent, cuCtxSetCurrent, (CUctx_st *))                                                                      \
  X(ctxPushCurrent, cuCtxPushCurrent_v2, (CUctx_st *))                                                                 \
  X(ctxPopCurrent, cuCtxPopCurrent_v2, (CUctx_st **))                                                                  \
  X(ctxSynchronize, cuCtxSynchronize, ())                                                                              \
  X(memGetInfo, cuMemGetInfo_v2, (std::size_t *, std::size_t *))                                                       \
  X(memAlloc, cuMemAlloc_v2, (Address *, std::size_t))                                                                 \
  X(memAllocManaged, cuMemAllocManaged, (Address *, std::size_t, unsigned))                                            \
  X(memFree, cuMemFree_v2, (Address))                                                                                  \
  X(memHostAlloc, cuMemHostAlloc, (void **, std::size_t, unsigned))                                                    \
  X(memFreeHost, cuMemFreeHost, (void *))                                                                              \
  X(memcpyAsync, cuMemcpyAsync, (Address, Address, std::size_t, CUstream_st *))                                        \
  X(memsetD8Async, cuMemsetD8Async, (Address, unsigned char, std::size_t, CUstream_st *))                              \
  X(memsetD16Async, cuMemsetD16Async, (Address, unsigned short, std::size_t, CUstream_st *))                           \
  X(memsetD32Async, cuMemsetD32Async, (Address, unsigned, std::size_t, CUstream_st *))                                 \
  X(moduleLoadDataEx, cuModuleLoadDataEx, (CUmod_st **, const void *, unsigned, Enum *, void **))                      \
  X(moduleUnload, cuModuleUnload, (CUmod_st *))                                                                        \
  X(moduleGetFunction, cuModuleGetFunction, (CUfunc_st **, CUmod_st *, const char *))                                  \
  X(moduleGetGlobal, cuModuleGetGlobal_v2, (Address *, std::size_t *, CUmod_st *, const char *))                       \
  X(funcGetAttribute, cuFuncGetAttribute, (int *, Enum, CUfunc_st *))                                                  \
  X(funcSetAttribute, cuFuncSetAttribute, (CUfunc_st *, Enum, int))                                                    \
  X(maxActiveBlocks, cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, CUfunc_st *, int, std::size_t))              \
  X(maxPotentialBlockSize, cuOccupancyMaxPotentialBlockSize,                                                           \
    (int *, int *, CUfunc_st *, std::size_t (*)(int), std::size_t, int))                                               \
  X(launchKernelEx, cuLaunchKernelEx, (const LaunchShape *, CUfunc_st *, void **, void **))                            \
  X(streamCreate, cuStreamCreate, (CUstream_st **, unsigned))                                                          \
  X(streamDestroy, cuStreamDestroy_v2, (CUstream_st *))                                                                \
  X(streamGetCtx, cuStreamGetCtx, (CUstream_st *, CUctx_st **))                                                        \
  X(streamQuery, cuStreamQuery, (CUstream_st *))                                                                       \
  X(streamSynchronize, cuStreamSynchronize, (CUstream_st *))                                                           \
  X(streamWaitEvent, cuStreamWaitEvent, (CUstream_st *, CUevent_st *, unsigned))                                       \
  X(streamBeginCapture, cuStreamBeginCapture_v2, (CUstream_st *, Enum))                                                \
  X(streamEndCapture, cuStreamEndCapture, (CUstream_st *, CUgraph_st **))                                              \
  X(eventCreate, cuEventCreate, (CUevent_st **, unsigned))                                                             \
  X(eventDestroy, cuEventDestroy_v2, (CUevent_st *))                                                                   \
  X(eventRecord, cuEventRecord, (CUevent_st *, CUstream_st *))                                                         \
  X(eventQuery, cuEventQuery, (CUevent_st *))                                                                          \
  X(eventSynchronize, cuEventSynchronize, (CUevent_st *))                                                              \
  X(eventElapsedTime, cuEventElapsedTime, (float *, CUevent_st *, CUevent_st *))                                       \
  X(graphInstantiate, cuGraphInstantiateWithFlags, (CUgraphExec_st **, CUgraph_st *, unsigned long long))              \
  X(graphDestroy, cuGraphDestroy, (CUgraph_st *))                                                                      \
  X(graphLaunch, cuGraphLaunch, (CUgraphExec_st *, CUstream_st *))                                                     \
  X(graphExecDestroy, cuGraphExecDestroy, (CUgraphExec_st *))

namespace gridkiln::cuda {

using namespace cuda_like;
using Address = unsigned long long;

#define GRIDKILN_DEFINE(name, original, value) constexpr Enum name = value;
GRIDKILN_CUDA_CONSTANTS(GRIDKILN_DEFINE)
#undef GRIDKILN_DEFINE

/// `CUlaunchAttribute`. Its value is a union, of which we use a flag and three sizes.
struct LaunchAttribute {
  Enum id;
  alignas(8) unsigned value[16];
};

/// `CUlaunchConfig`.
struct LaunchShape {
  unsigned grid[3];
  unsigned block[3];
  unsigned sharedBytes;
  CUstream_st *stream;
  LaunchAttribute *attributes;
  unsigned attributeCount;
};

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GRIDKILN_DECLARE(name, symbol, parameters) Entry<Result parameters> name = {#symbol};
  GRIDKILN_CUDA_FUNCTIONS(GRIDKILN_DECLARE)
#undef GRIDKILN_DECLARE
  int version = 0; ///< As 1000 * major + 10 * minor.
};

/// Opens and starts the driver. Throws an `Unavailable` error that says why it cannot.
const Api &openApi();

/// The driver's words for a result, and its name.
std::string describe(const Api &api, Result result);

} // namespace gridkiln::cuda
