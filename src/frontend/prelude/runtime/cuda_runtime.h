// The common part of the runtime API, so that host code can be read without the toolkit's headers. Only the last few
// functions are ever compiled.
#ifndef __GK_RUNTIME
#define __GK_RUNTIME

#define CUDA_VERSION 13000
#define CUDART_VERSION 13000

typedef enum cudaError {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInitializationError = 3,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInsufficientDriver = 35,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
  cudaErrorLaunchFailure = 719,
  cudaErrorNotSupported = 801,
  cudaErrorUnknown = 999,
} cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1,
  cudaDevAttrMaxSharedMemoryPerBlock = 8,
  cudaDevAttrWarpSize = 10,
  cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrComputeCapabilityMajor = 75,
  cudaDevAttrComputeCapabilityMinor = 76,
};
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaMemAttachGlobal 1

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
  int major, minor, warpSize, regsPerBlock, multiProcessorCount, l2CacheSize, memoryBusWidth;
  int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
};

cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char *cudaGetErrorName(cudaError_t);
const char *cudaGetErrorString(cudaError_t);

cudaError_t cudaGetDeviceCount(int *);
cudaError_t cudaGetDevice(int *);
cudaError_t cudaSetDevice(int);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *, int);
cudaError_t cudaDeviceGetAttribute(int *, cudaDeviceAttr, int);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaDeviceReset();
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();

template <class _Tp> cudaError_t cudaMalloc(_Tp **, size_t);
template <class _Tp> cudaError_t cudaMallocAsync(_Tp **, size_t, cudaStream_t);
template <class _Tp> cudaError_t cudaMallocHost(_Tp **, size_t, unsigned = 0);
template <class _Tp> cudaError_t cudaMallocManaged(_Tp **, size_t, unsigned = 1);
template <class _Tp> cudaError_t cudaMallocPitch(_Tp **, size_t *, size_t, size_t);
template <class _Tp> cudaError_t cudaHostAlloc(_Tp **, size_t, unsigned);
cudaError_t cudaFree(void *);
cudaError_t cudaFreeAsync(void *, cudaStream_t);
cudaError_t cudaFreeHost(void *);
cudaError_t cudaMemGetInfo(size_t *, size_t *);
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void *, const void *, size_t, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpy2D(void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind);
cudaError_t cudaMemset(void *, int, size_t);
cudaError_t cudaMemsetAsync(void *, int, size_t, cudaStream_t = 0);
template <class _Tp>
cudaError_t cudaMemcpyToSymbol(const _Tp &, const void *, size_t, size_t = 0, cudaMemcpyKind = cudaMemcpyDefault);
template <class _Tp>
cudaError_t cudaMemcpyFromSymbol(void *, const _Tp &, size_t, size_t = 0, cudaMemcpyKind = cudaMemcpyDefault);
template <class _Tp> cudaError_t cudaGetSymbolAddress(void **, const _Tp &);

cudaError_t cudaStreamCreate(cudaStream_t *);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *, unsigned);
cudaError_t cudaStreamQuery(cudaStream_t);
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0);
cudaError_t cudaStreamDestroy(cudaStream_t);

cudaError_t cudaEventCreate(cudaEvent_t *, unsigned = 0);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *, unsigned);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0);
cudaError_t cudaEventQuery(cudaEvent_t);
cudaError_t cudaEventSynchronize(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float *, cudaEvent_t, cudaEvent_t);
cudaError_t cudaEventDestroy(cudaEvent_t);

template <class _Kernel> cudaError_t cudaFuncSetAttribute(_Kernel *, cudaFuncAttribute, int);
template <class _Kernel> cudaError_t cudaLaunchKernel(_Kernel *, dim3, dim3, void **, size_t = 0, cudaStream_t = 0);
template <class _Kernel>
cudaError_t cudaLaunchCooperativeKernel(_Kernel *, dim3, dim3, void **, size_t = 0, cudaStream_t = 0);
template <class _Kernel> cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, _Kernel, int, size_t);
template <class _Kernel> cudaError_t cudaOccupancyMaxPotentialBlockSize(int *, int *, _Kernel, size_t = 0, int = 0);

__GK_INLINE void cudaGridDependencySynchronize() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
__GK_INLINE void cudaTriggerProgrammaticLaunchCompletion() { asm volatile("griddepcontrol.launch_dependents;"); }

#define cudaStreamTailLaunch cudaStream_t(3)
#define cudaStreamFireAndForget cudaStream_t(4)
#include "../child_launch.h"
__GK_INLINE void *cudaGetParameterBuffer(size_t __alignment, size_t __bytes) {
  return __cudaCDP2GetParameterBuffer(__alignment, __bytes);
}
__GK_INLINE cudaError_t cudaLaunchDevice(void *__kernel, void *__arguments, dim3 __grid, dim3 __block,
                                         unsigned __sharedBytes, cudaStream_t __stream) {
  return __cudaCDP2LaunchDevice(__kernel, __arguments, __grid, __block, __sharedBytes, __stream);
}

#endif
