// The part of HIP that we use, declared here so that building needs no ROCm.
// A test compares each constant, struct and function with HIP's own header.
#pragma once

#include "runtime/drivers/cuda_like/constants.h"

#include <cstddef>
#include <string>

// The handles keep HIP's own tags, so that they are the same types as in its header.
// NOLINTBEGIN(readability-identifier-naming)
struct hipGraphExec;
struct ihipEvent_t;
struct ihipGraph;
struct ihipModule_t;
struct ihipModuleSymbol_t;
struct ihipStream_t;
// NOLINTEND(readability-identifier-naming)

/// X(our name, HIP's name, value)
#define GRIDKILN_HIP_CONSTANTS(X)                                                                                      \
  X(errorLoadFailed, hipErrorSharedObjectInitFailed, 303)                                                              \
  X(hostAllocCoherent, hipHostMallocCoherent, 0x40000000)                                                              \
  X(copyByAddress, hipMemcpyDefault, 4)

/// A function, the grid, the block, the dynamic shared memory, a stream and a pointer to each argument.
#define GRIDKILN_HIP_LAUNCH                                                                                            \
  ihipModuleSymbol_t *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, ihipStream_t *, void **

/// X(our name, symbol, type). All are in every release since 5.7.
#define GRIDKILN_HIP_FUNCTIONS(X)                                                                                      \
  X(runtimeGetVersion, hipRuntimeGetVersion, Result(int *))                                                            \
  X(getErrorName, hipGetErrorName, const char *(Result))                                                               \
  X(getLastError, hipGetLastError, Result())                                                                           \
  X(deviceGetCount, hipGetDeviceCount, Result(int *))                                                                  \
  X(deviceGetProperties, hipGetDeviceProperties, Result(Properties *, int))                                            \
  X(getDevice, hipGetDevice, Result(int *))                                                                            \
  X(setDevice, hipSetDevice, Result(int))                                                                              \
  X(ctxSynchronize, hipDeviceSynchronize, Result())                                                                    \
  X(memGetInfo, hipMemGetInfo, Result(std::size_t *, std::size_t *))                                                   \
  X(memAlloc, hipMalloc, Result(void **, std::size_t))                                                                 \
  X(memAllocManaged, hipMallocManaged, Result(void **, std::size_t, unsigned))                                         \
  X(memFree, hipFree, Result(void *))                                                                                  \
  X(memHostAlloc, hipHostMalloc, Result(void **, std::size_t, unsigned))                                               \
  X(memFreeHost, hipHostFree, Result(void *))                                                                          \
  X(memcpyAsync, hipMemcpyAsync, Result(void *, const void *, std::size_t, Enum, ihipStream_t *))                      \
  X(memsetAsync, hipMemsetAsync, Result(void *, int, std::size_t, ihipStream_t *))                                     \
  X(memsetD16Async, hipMemsetD16Async, Result(void *, unsigned short, std::size_t, ihipStream_t *))                    \
  X(memsetD32Async, hipMemsetD32Async, Result(void *, int, std::size_t, ihipStream_t *))                               \
  X(moduleLoadData, hipModuleLoadData, Result(ihipModule_t **, const void *))                                          \
  X(moduleUnload, hipModuleUnload, Result(ihipModule_t *))                                                             \
  X(moduleGetFunction, hipModuleGetFunction, Result(ihipModuleSymbol_t **, ihipModule_t *, const char *))              \
  X(moduleGetGlobal, hipModuleGetGlobal, Result(void **, std::size_t *, ihipModule_t *, const char *))                 \
  X(funcGetAttribute, hipFuncGetAttribute, Result(int *, Enum, ihipModuleSymbol_t *))                                  \
  X(maxActiveBlocks, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,                                               \
    Result(int *, ihipModuleSymbol_t *, int, std::size_t))                                                             \
  X(maxPotentialBlockSize, hipModuleOccupancyMaxPotentialBlockSize,                                                    \
    Result(int *, int *, ihipModuleSymbol_t *, std::size_t, int))                                                      \
  X(launchKernel, hipModuleLaunchKernel, Result(GRIDKILN_HIP_LAUNCH, void **))                                         \
  X(launchCooperative, hipModuleLaunchCooperativeKernel, Result(GRIDKILN_HIP_LAUNCH))                                  \
  X(streamCreate, hipStreamCreateWithFlags, Result(ihipStream_t **, unsigned))                                         \
  X(streamDestroy, hipStreamDestroy, Result(ihipStream_t *))                                                           \
  X(streamGetDevice, hipGetStreamDeviceId, int(ihipStream_t *))                                                        \
  X(streamQuery, hipStreamQuery, Result(ihipStream_t *))                                                               \
  X(streamSynchronize, hipStreamSynchronize, Result(ihipStream_t *))                                                   \
  X(streamWaitEvent, hipStreamWaitEvent, Result(ihipStream_t *, ihipEvent_t *, unsigned))                              \
  X(streamBeginCapture, hipStreamBeginCapture, Result(ihipStream_t *, Enum))                                           \
  X(streamEndCapture, hipStreamEndCapture, Result(ihipStream_t *, ihipGraph **))                                       \
  X(eventCreate, hipEventCreateWithFlags, Result(ihipEvent_t **, unsigned))                                            \
  X(eventDestroy, hipEventDestroy, Result(ihipEvent_t *))                                                              \
  X(eventRecord, hipEventRecord, Result(ihipEvent_t *, ihipStream_t *))                                                \
  X(eventQuery, hipEventQuery, Result(ihipEvent_t *))                                                                  \
  X(eventSynchronize, hipEventSynchronize, Result(ihipEvent_t *))                                                      \
  X(eventElapsedTime, hipEventElapsedTime, Result(float *, ihipEvent_t *, ihipEvent_t *))                              \
  X(graphInstantiate, hipGraphInstantiateWithFlags, Result(hipGraphExec **, ihipGraph *, unsigned long long))          \
  X(graphDestroy, hipGraphDestroy, Result(ihipGraph *))                                                                \
  X(graphLaunch, hipGraphLaunch, Result(hipGraphExec *, ihipStream_t *))                                               \
  X(graphExecDestroy, hipGraphExecDestroy, Result(hipGraphExec *))

namespace gridkiln::hip {

using namespace cuda_like;

#define GRIDKILN_DEFINE(name, original, value) constexpr Enum name = value;
GRIDKILN_HIP_CONSTANTS(GRIDKILN_DEFINE)
#undef GRIDKILN_DEFINE

/// `hipDeviceProp_t` as it was before HIP 6, which later releases keep under the function's plain symbol.
struct Properties {
  char name[256];
  std::size_t totalGlobalMem;
  std::size_t sharedMemPerBlock;
  int regsPerBlock;
  int warpSize;
  int maxThreadsPerBlock;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int unread1[7];
  int multiProcessorCount;
  int l2CacheSize;
  int maxThreadsPerMultiProcessor;
  int unread2[12];
  char gcnArchName[256];
  int integrated;
  int cooperativeLaunch;
  int unread3[28];
  int managedMemory;
  int unread4[4];
};

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GRIDKILN_DECLARE(name, symbol, type) Entry<type> name = {#symbol};
  GRIDKILN_HIP_FUNCTIONS(GRIDKILN_DECLARE)
#undef GRIDKILN_DECLARE
};

/// Opens HIP. Throws an `Unavailable` error that says why it cannot.
const Api &openApi();

std::string describe(const Api &api, Result result);

} // namespace gridkiln::hip
