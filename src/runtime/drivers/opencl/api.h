// The part of OpenCL that we use, declared here so that building needs no headers.
// A test compares each constant and function with Khronos's.
#pragma once

#include "runtime/drivers/entry.h"

#include <cstddef>
#include <cstdint>
#include <string>

// The handles keep OpenCL's own tags, so that they are the same types as in cl.h.
// NOLINTBEGIN(readability-identifier-naming)
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_kernel;
struct _cl_platform_id;
struct _cl_program;
// NOLINTEND(readability-identifier-naming)

/// X(our name, OpenCL's name, value)
#define GRIDKILN_OPENCL_RESULTS(X)                                                                                     \
  X(success, CL_SUCCESS, 0)                                                                                            \
  X(errorDeviceNotFound, CL_DEVICE_NOT_FOUND, -1)                                                                      \
  X(errorDeviceNotAvailable, CL_DEVICE_NOT_AVAILABLE, -2)                                                              \
  X(errorCompilerNotAvailable, CL_COMPILER_NOT_AVAILABLE, -3)                                                          \
  X(errorAllocation, CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                                                             \
  X(errorOutOfResources, CL_OUT_OF_RESOURCES, -5)                                                                      \
  X(errorOutOfHostMemory, CL_OUT_OF_HOST_MEMORY, -6)                                                                   \
  X(errorNoProfiling, CL_PROFILING_INFO_NOT_AVAILABLE, -7)                                                             \
  X(errorBuild, CL_BUILD_PROGRAM_FAILURE, -11)                                                                         \
  X(errorInWaitList, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14)                                                \
  X(errorInvalidValue, CL_INVALID_VALUE, -30)                                                                          \
  X(errorInvalidDevice, CL_INVALID_DEVICE, -33)                                                                        \
  X(errorInvalidContext, CL_INVALID_CONTEXT, -34)                                                                      \
  X(errorInvalidQueue, CL_INVALID_COMMAND_QUEUE, -36)                                                                  \
  X(errorInvalidBinary, CL_INVALID_BINARY, -42)                                                                        \
  X(errorInvalidBuildOptions, CL_INVALID_BUILD_OPTIONS, -43)                                                           \
  X(errorInvalidProgram, CL_INVALID_PROGRAM, -44)                                                                      \
  X(errorInvalidExecutable, CL_INVALID_PROGRAM_EXECUTABLE, -45)                                                        \
  X(errorInvalidKernelName, CL_INVALID_KERNEL_NAME, -46)                                                               \
  X(errorInvalidArgumentIndex, CL_INVALID_ARG_INDEX, -49)                                                              \
  X(errorInvalidArgumentValue, CL_INVALID_ARG_VALUE, -50)                                                              \
  X(errorInvalidArgumentSize, CL_INVALID_ARG_SIZE, -51)                                                                \
  X(errorInvalidArguments, CL_INVALID_KERNEL_ARGS, -52)                                                                \
  X(errorInvalidGroupSize, CL_INVALID_WORK_GROUP_SIZE, -54)                                                            \
  X(errorInvalidItemSize, CL_INVALID_WORK_ITEM_SIZE, -55)                                                              \
  X(errorInvalidOperation, CL_INVALID_OPERATION, -59)                                                                  \
  X(errorInvalidGlobalSize, CL_INVALID_GLOBAL_WORK_SIZE, -63)                                                          \
  X(errorNoPlatform, CL_PLATFORM_NOT_FOUND_KHR, -1001)

#define GRIDKILN_OPENCL_CONSTANTS(X)                                                                                   \
  X(typeGpu, CL_DEVICE_TYPE_GPU, 1 << 2)                                                                               \
  X(typeAll, CL_DEVICE_TYPE_ALL, 0xffffffff)                                                                           \
  X(deviceType, CL_DEVICE_TYPE, 0x1000)                                                                                \
  X(deviceComputeUnits, CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)                                                           \
  X(deviceMaxGroupSize, CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)                                                         \
  X(deviceMaxItemSizes, CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                                                         \
  X(deviceAddressBits, CL_DEVICE_ADDRESS_BITS, 0x100d)                                                                 \
  X(deviceMaxAllocation, CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                                                         \
  X(deviceSingleConfig, CL_DEVICE_SINGLE_FP_CONFIG, 0x101b)                                                            \
  X(deviceMemoryBytes, CL_DEVICE_GLOBAL_MEM_SIZE, 0x101f)                                                              \
  X(deviceLocalBytes, CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                                                                \
  X(deviceName, CL_DEVICE_NAME, 0x102b)                                                                                \
  X(deviceVersion, CL_DEVICE_VERSION, 0x102f)                                                                          \
  X(deviceExtensions, CL_DEVICE_EXTENSIONS, 0x1030)                                                                    \
  X(deviceMaxVariableBytes, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 0x104d)                                                \
  X(deviceSvmCapabilities, CL_DEVICE_SVM_CAPABILITIES, 0x1053)                                                         \
  X(deviceIlVersions, CL_DEVICE_IL_VERSION, 0x105b)                                                                    \
  X(deviceGenericSpace, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, 0x1069)                                               \
  X(roundedDivideAndSqrt, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 1 << 7)                                                 \
  X(svmCoarse, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, 1 << 0)                                                              \
  X(svmFine, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, 1 << 1)                                                                  \
  X(svmSystem, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, 1 << 2)                                                                \
  X(svmAtomics, CL_DEVICE_SVM_ATOMICS, 1 << 3)                                                                         \
  X(memoryReadWrite, CL_MEM_READ_WRITE, 1 << 0)                                                                        \
  X(memoryFine, CL_MEM_SVM_FINE_GRAIN_BUFFER, 1 << 10)                                                                 \
  X(memoryAtomics, CL_MEM_SVM_ATOMICS, 1 << 11)                                                                        \
  X(contextPlatform, CL_CONTEXT_PLATFORM, 0x1084)                                                                      \
  X(queueContext, CL_QUEUE_CONTEXT, 0x1090)                                                                            \
  X(queueProperties, CL_QUEUE_PROPERTIES, 0x1093)                                                                      \
  X(queueOutOfOrder, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1 << 0)                                                   \
  X(queueProfiling, CL_QUEUE_PROFILING_ENABLE, 1 << 1)                                                                 \
  X(programBuildLog, CL_PROGRAM_BUILD_LOG, 0x1183)                                                                     \
  X(kernelMaxGroupSize, CL_KERNEL_WORK_GROUP_SIZE, 0x11b0)                                                             \
  X(kernelLocalBytes, CL_KERNEL_LOCAL_MEM_SIZE, 0x11b2)                                                                \
  X(kernelSvmPointers, CL_KERNEL_EXEC_INFO_SVM_PTRS, 0x11b6)                                                           \
  X(eventStatus, CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11d3)                                                            \
  X(profilingEnd, CL_PROFILING_COMMAND_END, 0x1283)

/// The end of each function that queues a command: the events that it waits for, and its own.
#define GRIDKILN_OPENCL_EVENTS Enum, _cl_event *const *, _cl_event **
/// The end of each query: what is asked, the room for the answer, the answer and its size.
#define GRIDKILN_OPENCL_QUERY Enum, std::size_t, void *, std::size_t *

/// X(our name, symbol, type). All are in OpenCL 2.1, the first that reads SPIR-V.
#define GRIDKILN_OPENCL_FUNCTIONS(X)                                                                                   \
  X(getPlatforms, clGetPlatformIDs, Result(Enum, _cl_platform_id **, Enum *))                                          \
  X(getDevices, clGetDeviceIDs, Result(_cl_platform_id *, Flags, Enum, _cl_device_id **, Enum *))                      \
  X(getDeviceInfo, clGetDeviceInfo, Result(_cl_device_id *, GRIDKILN_OPENCL_QUERY))                                    \
  X(createContext, clCreateContext,                                                                                    \
    _cl_context *(const std::intptr_t *, Enum, _cl_device_id *const *,                                                 \
                  void (*)(const char *, const void *, std::size_t, void *), void *, Result *))                        \
  X(svmAlloc, clSVMAlloc, void *(_cl_context *, Flags, std::size_t, Enum))                                             \
  X(svmFree, clSVMFree, void(_cl_context *, void *))                                                                   \
  X(createProgram, clCreateProgramWithIL, _cl_program *(_cl_context *, const void *, std::size_t, Result *))           \
  X(buildProgram, clBuildProgram,                                                                                      \
    Result(_cl_program *, Enum, _cl_device_id *const *, const char *, void (*)(_cl_program *, void *), void *))        \
  X(getBuildInfo, clGetProgramBuildInfo, Result(_cl_program *, _cl_device_id *, GRIDKILN_OPENCL_QUERY))                \
  X(releaseProgram, clReleaseProgram, Result(_cl_program *))                                                           \
  X(createKernel, clCreateKernel, _cl_kernel *(_cl_program *, const char *, Result *))                                 \
  X(getKernelInfo, clGetKernelWorkGroupInfo, Result(_cl_kernel *, _cl_device_id *, GRIDKILN_OPENCL_QUERY))             \
  X(setArgument, clSetKernelArg, Result(_cl_kernel *, Enum, std::size_t, const void *))                                \
  X(setAddress, clSetKernelArgSVMPointer, Result(_cl_kernel *, Enum, const void *))                                    \
  X(setExecInfo, clSetKernelExecInfo, Result(_cl_kernel *, Enum, std::size_t, const void *))                           \
  X(releaseKernel, clReleaseKernel, Result(_cl_kernel *))                                                              \
  X(createQueue, clCreateCommandQueueWithProperties,                                                                   \
    _cl_command_queue *(_cl_context *, _cl_device_id *, const Flags *, Result *))                                      \
  X(getQueueInfo, clGetCommandQueueInfo, Result(_cl_command_queue *, GRIDKILN_OPENCL_QUERY))                           \
  X(releaseQueue, clReleaseCommandQueue, Result(_cl_command_queue *))                                                  \
  X(flush, clFlush, Result(_cl_command_queue *))                                                                       \
  X(finish, clFinish, Result(_cl_command_queue *))                                                                     \
  X(enqueueKernel, clEnqueueNDRangeKernel,                                                                             \
    Result(_cl_command_queue *, _cl_kernel *, Enum, const std::size_t *, const std::size_t *, const std::size_t *,     \
           GRIDKILN_OPENCL_EVENTS))                                                                                    \
  X(enqueueCopy, clEnqueueSVMMemcpy,                                                                                   \
    Result(_cl_command_queue *, Enum, void *, const void *, std::size_t, GRIDKILN_OPENCL_EVENTS))                      \
  X(enqueueFill, clEnqueueSVMMemFill,                                                                                  \
    Result(_cl_command_queue *, void *, const void *, std::size_t, std::size_t, GRIDKILN_OPENCL_EVENTS))               \
  X(enqueueMarker, clEnqueueMarkerWithWaitList, Result(_cl_command_queue *, GRIDKILN_OPENCL_EVENTS))                   \
  X(enqueueBarrier, clEnqueueBarrierWithWaitList, Result(_cl_command_queue *, GRIDKILN_OPENCL_EVENTS))                 \
  X(waitForEvents, clWaitForEvents, Result(Enum, _cl_event *const *))                                                  \
  X(getEventInfo, clGetEventInfo, Result(_cl_event *, GRIDKILN_OPENCL_QUERY))                                          \
  X(getEventTime, clGetEventProfilingInfo, Result(_cl_event *, GRIDKILN_OPENCL_QUERY))                                 \
  X(releaseEvent, clReleaseEvent, Result(_cl_event *))

namespace gridkiln::opencl {

using driver::Entry;
using Enum = std::uint32_t;
using Flags = std::uint64_t;
using Result = std::int32_t;

#define GRIDKILN_DEFINE(name, original, value) constexpr Result name = value;
GRIDKILN_OPENCL_RESULTS(GRIDKILN_DEFINE)
#undef GRIDKILN_DEFINE
#define GRIDKILN_DEFINE(name, original, value) constexpr Enum name = value;
GRIDKILN_OPENCL_CONSTANTS(GRIDKILN_DEFINE)
#undef GRIDKILN_DEFINE

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GRIDKILN_DECLARE(name, symbol, type) Entry<type> name = {#symbol};
  GRIDKILN_OPENCL_FUNCTIONS(GRIDKILN_DECLARE)
#undef GRIDKILN_DECLARE
};

/// Opens the ICD loader. Throws an `Unavailable` error that says why it cannot.
const Api &openApi();

std::string describe(Result result);

/// The answer to a query of any length. Empty if the query fails.
template <class Signature, class... Subject> std::string queryBytes(const Entry<Signature> &entry, Subject... subject) {
  std::size_t size = 0;
  if (entry.call(subject..., 0, nullptr, &size) != success) return {};
  std::string bytes(size, '\0');
  return entry.call(subject..., size, bytes.data(), nullptr) == success ? bytes : std::string();
}

} // namespace gridkiln::opencl
