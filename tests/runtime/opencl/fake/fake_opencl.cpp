#include "fake_opencl.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming)
struct _cl_platform_id {};
struct _cl_device_id {
  std::map<cl_device_info, std::string> info;
};
struct _cl_context {
  cl_device_id device;
};
struct _cl_command_queue {
  cl_context context;
  cl_command_queue_properties properties;
};
struct _cl_program {};
struct _cl_kernel {
  FakeOpenCl::Launch launch;
};
struct _cl_event {
  cl_int status;
  cl_ulong end;
};
// NOLINTEND(readability-identifier-naming)

FakeOpenCl &fakeOpenCl() {
  static FakeOpenCl &state = *new FakeOpenCl;
  return state;
}

namespace {

using Argument = FakeOpenCl::Argument;

template <class T> std::string bytesOf(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof(T)}; // NOLINT(bugprone-sizeof-expression)
}

template <class T> T valueOf(const std::string &bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof(T)); // NOLINT(bugprone-sizeof-expression)
  return value;
}

cl_device_id makeDevice(std::map<cl_device_info, std::string> info) {
  info.insert({{CL_DEVICE_ADDRESS_BITS, bytesOf<cl_uint>(64)},
               {CL_DEVICE_MAX_COMPUTE_UNITS, bytesOf<cl_uint>(6)},
               {CL_DEVICE_GLOBAL_MEM_SIZE, bytesOf(FakeOpenCl::memoryBytes)},
               {CL_DEVICE_MAX_MEM_ALLOC_SIZE, bytesOf(FakeOpenCl::maxAllocation)},
               {CL_DEVICE_LOCAL_MEM_SIZE, bytesOf<cl_ulong>(32 << 10)}});
  return new _cl_device_id{std::move(info)};
}

const std::array<cl_device_id, 3> &devices() {
  static const std::array all = {
      makeDevice({{CL_DEVICE_NAME, bytesOf("Old GPU")}, {CL_DEVICE_VERSION, bytesOf("OpenCL 1.2 fake")}}),
      makeDevice({{CL_DEVICE_NAME, bytesOf("Fake CPU")},
                  {CL_DEVICE_TYPE, bytesOf<cl_device_type>(CL_DEVICE_TYPE_CPU)},
                  {CL_DEVICE_VERSION, bytesOf("OpenCL 3.0 fake")},
                  {CL_DEVICE_IL_VERSION, bytesOf("SPIR-V_1.0 SPIR-V_1.4 SPIR-V_1.2")},
                  {CL_DEVICE_EXTENSIONS,
                   bytesOf("cl_khr_fp64 cl_khr_fp16_not cl_khr_int64_base_atomics cl_khr_int64_extended_atomics")},
                  {CL_DEVICE_SINGLE_FP_CONFIG, bytesOf<cl_bitfield>(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)},
                  {CL_DEVICE_MAX_WORK_GROUP_SIZE, bytesOf<std::size_t>(4096)},
                  {CL_DEVICE_MAX_WORK_ITEM_SIZES, bytesOf(std::array<std::size_t, 3>{4096, 4096, 4096})},
                  {CL_DEVICE_SVM_CAPABILITIES, bytesOf<cl_bitfield>(15)}}),
      makeDevice({{CL_DEVICE_NAME, bytesOf("Fake GPU")},
                  {CL_DEVICE_TYPE, bytesOf<cl_device_type>(CL_DEVICE_TYPE_GPU)},
                  {CL_DEVICE_VERSION, bytesOf("OpenCL 2.1 fake")},
                  {CL_DEVICE_IL_VERSION, bytesOf("SPIR-V_1.2 ")},
                  {CL_DEVICE_EXTENSIONS, bytesOf("cl_khr_fp16")},
                  {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, bytesOf<std::size_t>(65536)},
                  {CL_DEVICE_MAX_WORK_GROUP_SIZE, bytesOf<std::size_t>(256)},
                  {CL_DEVICE_MAX_WORK_ITEM_SIZES, bytesOf(std::array<std::size_t, 3>{256, 128, 32})},
                  {CL_DEVICE_SVM_CAPABILITIES, bytesOf<cl_bitfield>(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)}})};
  return all;
}

_cl_platform_id platforms[2];
/// Commands end when one as late is waited for.
cl_ulong awaitedTime = 0;

/// Counts a call, and runs it unless it is to fail.
template <class Body> cl_int run(std::string_view name, Body body) {
  ++fakeOpenCl().calls[name];
  if (const auto failure = fakeOpenCl().failures.find(name); failure != fakeOpenCl().failures.end())
    return failure->second;
  if constexpr (std::is_void_v<decltype(body())>)
    return body(), CL_SUCCESS;
  else
    return body();
}

template <class T> T *create(std::string_view name, cl_int *result, T value) {
  T *object = nullptr;
  *result = run(name, [&] { fakeOpenCl().live.insert(object = new T(std::move(value))); });
  return object;
}

template <class T> cl_int destroy(T *object) {
  if (fakeOpenCl().live.erase(object) == 0) std::abort();
  delete object;
  return CL_SUCCESS;
}

cl_int answer(const std::string &bytes, std::size_t room, void *value, std::size_t *size) {
  if (value && room < bytes.size()) return CL_INVALID_VALUE;
  if (value) std::ranges::copy(bytes, static_cast<char *>(value));
  if (size) *size = bytes.size();
  return CL_SUCCESS;
}

cl_int queued(cl_event *event) {
  static cl_ulong clock = 0;
  *event = new _cl_event{fakeOpenCl().status, clock += 1'000'000};
  ++fakeOpenCl().unflushedCommands;
  return CL_SUCCESS;
}

bool isVariable(const void *address) {
  const auto &variables = fakeOpenCl().variables;
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(&variables) < variables.size();
}

/// A kernel may use its program's variables, and the blocks that it was told of.
char *reach(const FakeOpenCl::Launch &launch, const Argument &argument) {
  char *const address = valueOf<char *>(argument.bytes);
  if (isVariable(address)) return address;
  const auto &[start, block] = *std::prev(fakeOpenCl().blocks.upper_bound(address));
  if (address >= start + block.first || (argument.kind != Argument::Address && !launch.reachable.contains(start)))
    std::abort();
  return address;
}

void runKernel(const FakeOpenCl::Launch &launch) {
  char *const variables = fakeOpenCl().variables.data();
  if (launch.symbol == "__gridkiln_globals")
    std::ranges::copy(bytesOf(std::array{variables, variables + 8}), reach(launch, launch.arguments[0]));
  if (launch.symbol == "__gridkiln_copy")
    std::memcpy(reach(launch, launch.arguments[0]), reach(launch, launch.arguments[1]), launch.threads[0]);
}

void setArgument(cl_kernel kernel, cl_uint index, Argument argument) {
  auto &arguments = kernel->launch.arguments;
  arguments.resize(std::max<std::size_t>(arguments.size(), index + 1));
  arguments[index] = std::move(argument);
}

} // namespace

#define RUN(...) return run(__func__, [&] { __VA_ARGS__; })
#define QUERY std::size_t room, void *value, std::size_t *size
#define ANSWER(bytes) RUN(return answer(bytes, room, value, size))
#define EVENTS cl_uint, const cl_event *, cl_event *event

extern "C" {

cl_int clGetPlatformIDs(cl_uint, cl_platform_id *list, cl_uint *count) {
  if (std::getenv("FAKE_OPENCL_EMPTY")) return CL_PLATFORM_NOT_FOUND_KHR;
  RUN(if (count) *count = 2; if (list) list[0] = platforms, list[1] = platforms + 1);
}
cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type, cl_uint, cl_device_id *list, cl_uint *count) {
  if (platform == platforms) return CL_OUT_OF_HOST_MEMORY;
  RUN(if (count) *count = devices().size(); if (list) std::ranges::copy(devices(), list));
}
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info which, QUERY) {
  if (!device->info.contains(which)) return CL_INVALID_VALUE;
  ANSWER(device->info[which]);
}
cl_context clCreateContext(const cl_context_properties *, cl_uint, const cl_device_id *device,
                           void (*)(const char *, const void *, std::size_t, void *), void *, cl_int *result) {
  *result = CL_SUCCESS;
  return new _cl_context{*device};
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, std::size_t bytes, cl_uint alignment) {
  const auto svm = valueOf<cl_bitfield>(context->device->info[CL_DEVICE_SVM_CAPABILITIES]);
  if (run(__func__, [] {}) != CL_SUCCESS || alignment > 128 || bytes > FakeOpenCl::maxAllocation ||
      ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) && !(svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)))
    return nullptr;
  // Aligned to 128 and no more.
  char *const block = static_cast<char *>(std::aligned_alloc(256, bytes / 256 * 256 + 512)) + 128;
  fakeOpenCl().blocks[block] = {bytes, flags};
  return block;
}
void clSVMFree(cl_context, void *block) {
  if (fakeOpenCl().blocks.erase(static_cast<char *>(block)) == 0) std::abort();
  std::free(static_cast<char *>(block) - 128);
}

cl_program clCreateProgramWithIL(cl_context, const void *, std::size_t, cl_int *result) {
  return create<_cl_program>(__func__, result, {});
}
cl_int clBuildProgram(cl_program, cl_uint, const cl_device_id *, const char *options, void (*)(cl_program, void *),
                      void *) {
  RUN(fakeOpenCl().buildOptions = options);
}
cl_int clGetProgramBuildInfo(cl_program, cl_device_id, cl_program_build_info, QUERY) { ANSWER(bytesOf("no way\n\n")); }
cl_int clReleaseProgram(cl_program program) { return destroy(program); }

cl_kernel clCreateKernel(cl_program, const char *symbol, cl_int *result) {
  _cl_kernel kernel;
  kernel.launch.symbol = symbol;
  return create(__func__, result, kernel);
}
cl_int clGetKernelWorkGroupInfo(cl_kernel, cl_device_id, cl_kernel_work_group_info which, QUERY) {
  ANSWER(bytesOf(which == CL_KERNEL_LOCAL_MEM_SIZE ? FakeOpenCl::staticSharedBytes : FakeOpenCl::maxKernelThreads));
}
cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, std::size_t size, const void *value) {
  if (size == 0) return CL_INVALID_ARG_SIZE;
  RUN(setArgument(kernel, index,
                  value ? Argument{Argument::Value, {static_cast<const char *>(value), size}}
                        : Argument{Argument::Shared, std::string(size, '\0')}));
}
cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *address) {
  RUN(setArgument(kernel, index, {Argument::Address, bytesOf(address)}));
}
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info which, std::size_t size, const void *value) {
  if (which != CL_KERNEL_EXEC_INFO_SVM_PTRS || size == 0) return CL_INVALID_VALUE;
  const auto *const list = static_cast<const char *const *>(value);
  const std::size_t count = size / sizeof(void *);
  RUN(kernel->launch.reachable = {list, list + count});
}
cl_int clReleaseKernel(cl_kernel kernel) { return destroy(kernel); }

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id,
                                                    const cl_queue_properties *properties, cl_int *result) {
  return create<_cl_command_queue>(__func__, result, {context, properties[1]});
}
cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info which, QUERY) {
  ANSWER(which == CL_QUEUE_CONTEXT ? bytesOf(queue->context) : bytesOf(queue->properties));
}
cl_int clReleaseCommandQueue(cl_command_queue queue) { return destroy(queue); }
cl_int clFlush(cl_command_queue) { RUN(fakeOpenCl().unflushedCommands = 0); }
cl_int clFinish(cl_command_queue) { RUN(); }

cl_int clEnqueueNDRangeKernel(cl_command_queue, cl_kernel kernel, cl_uint axes, const std::size_t *,
                              const std::size_t *threads, const std::size_t *block, EVENTS) {
  FakeOpenCl::Launch &launch = kernel->launch;
  for (const char *listed : launch.reachable)
    if (!fakeOpenCl().blocks.contains(listed)) return CL_INVALID_OPERATION;
  launch.threads.assign(threads, threads + axes);
  if (block) launch.block.assign(block, block + axes);
  RUN(runKernel(fakeOpenCl().launch = launch); return queued(event));
}
cl_int clEnqueueSVMMemcpy(cl_command_queue, cl_bool, void *to, const void *from, std::size_t bytes, EVENTS) {
  if (isVariable(to) || isVariable(from)) return CL_INVALID_VALUE;
  RUN(std::memcpy(to, from, bytes); return queued(event));
}
cl_int clEnqueueSVMMemFill(cl_command_queue, void *to, const void *pattern, std::size_t width, std::size_t bytes,
                           EVENTS) {
  if (isVariable(to) || (reinterpret_cast<std::uintptr_t>(to) | bytes) % width != 0) return CL_INVALID_VALUE;
  RUN(for (std::size_t at = 0; at < bytes; at += width) std::memcpy(static_cast<char *>(to) + at, pattern, width);
      return queued(event));
}
cl_int clEnqueueMarkerWithWaitList(cl_command_queue, EVENTS) { RUN(return queued(event)); }
cl_int clEnqueueBarrierWithWaitList(cl_command_queue, cl_uint count, const cl_event *awaited, cl_event *event) {
  RUN(return count == 1 && *awaited ? queued(event) : CL_INVALID_EVENT_WAIT_LIST);
}

cl_int clWaitForEvents(cl_uint, const cl_event *event) {
  RUN(awaitedTime = std::max(awaitedTime, (*event)->end);
      return (*event)->status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
}
cl_int clGetEventInfo(cl_event event, cl_event_info, QUERY) {
  ANSWER(bytesOf(event->end <= awaitedTime ? std::min(event->status, CL_COMPLETE) : event->status));
}
cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info, QUERY) { ANSWER(bytesOf(event->end)); }
cl_int clReleaseEvent(cl_event event) { RUN(delete event); }
}
