// HIP copies the CUDA driver's interface, so this folder has what the two drivers share. Each has an `Api` whose
// functions bear the same names, and a `Context` that makes its device current for a call.
#pragma once

#include "runtime/drivers/entry.h"

/// X(our name, CUDA's name, HIP's name, value)
#define GRIDKILN_CUDA_LIKE_CONSTANTS(X)                                                                                \
  X(success, CUDA_SUCCESS, hipSuccess, 0)                                                                              \
  X(errorInvalidValue, CUDA_ERROR_INVALID_VALUE, hipErrorInvalidValue, 1)                                              \
  X(errorOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory, 2)                                                \
  X(errorInvalidImage, CUDA_ERROR_INVALID_IMAGE, hipErrorInvalidImage, 200)                                            \
  X(errorNoBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU, hipErrorNoBinaryForGpu, 209)                                    \
  X(errorInvalidCode, CUDA_ERROR_INVALID_PTX, hipErrorInvalidKernelFile, 218)                                          \
  X(errorInvalidSource, CUDA_ERROR_INVALID_SOURCE, hipErrorInvalidSource, 300)                                         \
  X(errorUnresolvedSymbol, CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND, hipErrorSharedObjectSymbolNotFound, 302)         \
  X(errorNotFound, CUDA_ERROR_NOT_FOUND, hipErrorNotFound, 500)                                                        \
  X(errorNotReady, CUDA_ERROR_NOT_READY, hipErrorNotReady, 600)                                                        \
  X(errorIllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS, hipErrorIllegalAddress, 700)                                      \
  X(errorLaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT, hipErrorLaunchTimeOut, 702)                                         \
  X(errorAssert, CUDA_ERROR_ASSERT, hipErrorAssert, 710)                                                               \
  X(errorLaunchFailed, CUDA_ERROR_LAUNCH_FAILED, hipErrorLaunchFailure, 719)                                           \
  X(functionMaxThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)          \
  X(functionStaticSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)           \
  X(hostAllocPortable, CU_MEMHOSTALLOC_PORTABLE, hipHostMallocPortable, 1)                                             \
  X(hostAllocDeviceMap, CU_MEMHOSTALLOC_DEVICEMAP, hipHostMallocMapped, 2)                                             \
  X(memAttachGlobal, CU_MEM_ATTACH_GLOBAL, hipMemAttachGlobal, 1)                                                      \
  X(streamNonBlocking, CU_STREAM_NON_BLOCKING, hipStreamNonBlocking, 1)                                                \
  X(captureRelaxed, CU_STREAM_CAPTURE_MODE_RELAXED, hipStreamCaptureModeRelaxed, 2)

namespace gridkiln::cuda_like {

using driver::Entry;
using Enum = unsigned;
using Result = Enum;

#define GRIDKILN_DEFINE(name, inCuda, inHip, value) constexpr Enum name = value;
GRIDKILN_CUDA_LIKE_CONSTANTS(GRIDKILN_DEFINE)
#undef GRIDKILN_DEFINE

/// The stream that is a different one on each thread, a handle with a fixed value.
constexpr unsigned long long streamPerThread = 2;

} // namespace gridkiln::cuda_like
