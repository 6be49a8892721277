#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "fake_cuda.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>

// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st {};
struct CUevent_st {};
struct CUfunc_st {
  std::string symbol;
  int maxDynamicSharedBytes = (48 << 10) - FakeCuda::staticSharedBytes;
};
struct CUmod_st {
  std::string code;
  std::map<std::string, CUfunc_st> functions = {};
  int global = 0;
};
struct CUgraph_st {
  std::vector<std::function<void()>> steps;
};
struct CUgraphExec_st : CUgraph_st {};
struct CUstream_st {
  CUcontext context;
  std::unique_ptr<CUgraph_st> capture = {};
};
// NOLINTEND(readability-identifier-naming)

FakeCuda &fakeCuda() {
  static FakeCuda &state = *new FakeCuda;
  return state;
}

namespace {

constexpr int capabilities[] = {90, 70, 130};
constexpr int maxSharedBytes = 227 << 10;
CUctx_st primaryContexts[3];
thread_local std::vector<CUcontext> contextStack;
std::map<void *, std::size_t> &allocationSizes = *new std::map<void *, std::size_t>;

int setting(const char *name, int otherwise) {
  const char *text = std::getenv(name);
  return text ? std::stoi(text) : otherwise;
}

/// Counts a call, and runs it unless it is to fail.
template <class Body> CUresult anywhere(std::string_view name, Body body) {
  name = name.substr(0, name.find('_'));
  ++fakeCuda().calls[name];
  if (const auto failure = fakeCuda().failures.find(name); failure != fakeCuda().failures.end()) return failure->second;
  if constexpr (std::is_same_v<decltype(body()), CUresult>) return body();
  body();
  return CUDA_SUCCESS;
}

template <class Body> CUresult inContext(std::string_view name, Body body) {
  return contextStack.empty() ? CUDA_ERROR_INVALID_CONTEXT : anywhere(name, body);
}

template <class T> void create(T **handle, T value = {}) { fakeCuda().live.insert(*handle = new T(std::move(value))); }

template <class T> CUresult destroy(T *handle) {
  if (fakeCuda().live.erase(handle) == 0) std::abort();
  delete handle;
  return CUDA_SUCCESS;
}

CUresult allocate(void *result, std::size_t bytes) {
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (bytes > FakeCuda::memoryBytes - fakeCuda().allocatedBytes) return CUDA_ERROR_OUT_OF_MEMORY;
  void *block = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  fakeCuda().live.insert(block);
  fakeCuda().allocatedBytes += allocationSizes[block] = bytes;
  std::memcpy(result, &block, sizeof block);
  return CUDA_SUCCESS;
}

void release(void *block) {
  if (fakeCuda().live.erase(block) == 0) std::abort();
  fakeCuda().allocatedBytes -= allocationSizes.extract(block).mapped();
  std::free(block);
}

template <class Step> void queue(CUstream stream, Step step) {
  if (stream && stream->capture)
    stream->capture->steps.emplace_back(step);
  else
    step();
}

template <class T> CUresult fill(CUdeviceptr to, T value, std::size_t count, CUstream stream) {
  if (to % sizeof value != 0) return CUDA_ERROR_INVALID_VALUE;
  queue(stream, [=] { std::fill_n(reinterpret_cast<T *>(to), count, value); });
  return CUDA_SUCCESS;
}

int attributeOf(CUdevice device, CUdevice_attribute attribute) {
  const std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 512},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 0x7fffffff},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 32767},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 10},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, capabilities[device] / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, capabilities[device] % 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, maxSharedBytes},
      {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, device == 0},
      {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, device == 0},
      {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, device == 0}};
  return values.at(attribute);
}

} // namespace

// A function of the driver, and its body. The first kind needs no context.
#define ANYWHERE(...)                                                                                                  \
  {                                                                                                                    \
    return anywhere(__func__, [&] { __VA_ARGS__; });                                                                   \
  }
#define IN_CONTEXT(...)                                                                                                \
  {                                                                                                                    \
    return inContext(__func__, [&] { __VA_ARGS__; });                                                                  \
  }

// clang-format off
CUresult cuInit(unsigned) ANYWHERE(return static_cast<CUresult>(setting("FAKE_CUDA_INIT", CUDA_SUCCESS)))
CUresult cuDriverGetVersion(int *version) ANYWHERE(*version = setting("FAKE_CUDA_VERSION", 12080))
CUresult cuGetErrorString(CUresult, const char **text) ANYWHERE(*text = "staged failure")
CUresult cuGetErrorName(CUresult result, const char **name) {
  static std::string text;
  *name = (text = "CODE_" + std::to_string(result)).c_str();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) ANYWHERE(*count = std::size(capabilities))
CUresult cuDeviceGet(CUdevice *device, int ordinal) ANYWHERE(*device = ordinal)
CUresult cuDeviceGetName(char *name, int size, CUdevice device) ANYWHERE(snprintf(name, size, "Fake GPU %d", device))
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) ANYWHERE(*bytes = FakeCuda::memoryBytes)
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device)
    ANYWHERE(*value = attributeOf(device, which))

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) ANYWHERE(*context = &primaryContexts[device])
CUresult cuCtxGetCurrent(CUcontext *context) ANYWHERE(*context = contextStack.empty() ? nullptr : contextStack.back())
CUresult cuCtxSetCurrent(CUcontext context)
    ANYWHERE(if (!contextStack.empty()) contextStack.pop_back(); if (context) contextStack.push_back(context))
CUresult cuCtxPushCurrent(CUcontext context) ANYWHERE(contextStack.push_back(context))
CUresult cuCtxPopCurrent(CUcontext *context) IN_CONTEXT(*context = contextStack.back(); contextStack.pop_back())
CUresult cuCtxSynchronize()
    IN_CONTEXT(return fakeCuda().capturingStreams == 0 ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)

CUresult cuMemGetInfo(size_t *available, size_t *total)
    IN_CONTEXT(*total = FakeCuda::memoryBytes; *available = *total - fakeCuda().allocatedBytes)
CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) IN_CONTEXT(return allocate(address, bytes))
CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned) IN_CONTEXT(return allocate(address, bytes))
CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned) IN_CONTEXT(return allocate(address, bytes))
CUresult cuMemFree(CUdeviceptr address) IN_CONTEXT(release(reinterpret_cast<void *>(address)))
CUresult cuMemFreeHost(void *address) IN_CONTEXT(release(address))
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) IN_CONTEXT(
  queue(stream, [=] { std::memcpy(reinterpret_cast<void *>(to), reinterpret_cast<void *>(from), bytes); }))
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
    IN_CONTEXT(return fill(to, value, count, stream))
CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream)
    IN_CONTEXT(return fill(to, value, count, stream))
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream)
    IN_CONTEXT(return fill(to, value, count, stream))

CUresult cuModuleLoadDataEx(CUmodule *module, const void *code, unsigned count, CUjit_option *options, void **values)
IN_CONTEXT(
  if (std::strstr(static_cast<const char *>(code), ".version")) {
    create(module, {static_cast<const char *>(code)});
    return CUDA_SUCCESS;
  }
  const auto value = [&](CUjit_option option) { return values[std::find(options, options + count, option) - options]; };
  snprintf(static_cast<char *>(value(CU_JIT_ERROR_LOG_BUFFER)),
           reinterpret_cast<size_t>(value(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)), "line 1: missing .version");
  return CUDA_ERROR_INVALID_PTX)
CUresult cuModuleUnload(CUmodule module) IN_CONTEXT(return destroy(module))
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *symbol) IN_CONTEXT(
  if (module->code.find(symbol) == std::string::npos) return CUDA_ERROR_NOT_FOUND;
  *function = &module->functions.try_emplace(symbol, symbol).first->second;
  return CUDA_SUCCESS)
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *symbol) IN_CONTEXT(
  *address = reinterpret_cast<CUdeviceptr>(&module->global);
  *bytes = sizeof module->global;
  return module->code.find(symbol) == std::string::npos ? CUDA_ERROR_NOT_FOUND : CUDA_SUCCESS)

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction) IN_CONTEXT(
  *value = which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? FakeCuda::staticSharedBytes : FakeCuda::maxKernelThreads)
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) IN_CONTEXT(
  if (which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > maxSharedBytes - FakeCuda::staticSharedBytes)
    return CUDA_ERROR_INVALID_VALUE;
  function->maxDynamicSharedBytes = value;
  return CUDA_SUCCESS)
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads, size_t shared)
    IN_CONTEXT(*blocks = static_cast<int>(shared) > function->maxDynamicSharedBytes ? 0 : 2048 / threads)
CUresult cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, CUfunction, CUoccupancyB2DSize, size_t, int limit)
    IN_CONTEXT(*threads = std::min(limit, 512); *blocks = 2048 / *threads * 10)

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters, void **) IN_CONTEXT(
  if (static_cast<int>(config->sharedMemBytes) > function->maxDynamicSharedBytes) return CUDA_ERROR_INVALID_VALUE;
  auto &launch = fakeCuda().launch;
  launch.symbol = function->symbol;
  launch.config = *config;
  launch.attributes.assign(config->attrs, config->attrs + config->numAttrs);
  launch.arguments.clear();
  for (const size_t size : fakeCuda().parameterSizes) launch.arguments.append(static_cast<char *>(*parameters++), size);
  return CUDA_SUCCESS)

CUresult cuStreamCreate(CUstream *stream, unsigned) IN_CONTEXT(create(stream, {contextStack.back()}))
CUresult cuStreamDestroy(CUstream stream) IN_CONTEXT(return destroy(stream))
CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
    IN_CONTEXT(*context = stream ? stream->context : contextStack.back())
CUresult cuStreamQuery(CUstream) IN_CONTEXT()
CUresult cuStreamSynchronize(CUstream) IN_CONTEXT()
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) IN_CONTEXT()
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) IN_CONTEXT(
  if (!stream) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  stream->capture = std::make_unique<CUgraph_st>();
  ++fakeCuda().capturingStreams;
  return CUDA_SUCCESS)
CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
    IN_CONTEXT(create(graph, *stream->capture); stream->capture.reset(); --fakeCuda().capturingStreams)

CUresult cuEventCreate(CUevent *event, unsigned) IN_CONTEXT(create(event))
CUresult cuEventDestroy(CUevent event) IN_CONTEXT(return destroy(event))
CUresult cuEventRecord(CUevent, CUstream) IN_CONTEXT()
CUresult cuEventQuery(CUevent) IN_CONTEXT()
CUresult cuEventSynchronize(CUevent) IN_CONTEXT()
#undef cuEventElapsedTime
extern "C" __attribute__((visibility("default")))
CUresult cuEventElapsedTime(float *milliseconds, CUevent, CUevent) IN_CONTEXT(*milliseconds = 250)

CUresult cuGraphInstantiate(CUgraphExec *ready, CUgraph graph, unsigned long long) IN_CONTEXT(create(ready, {*graph}))
CUresult cuGraphDestroy(CUgraph graph) IN_CONTEXT(return destroy(graph))
CUresult cuGraphExecDestroy(CUgraphExec ready) IN_CONTEXT(return destroy(ready))
CUresult cuGraphLaunch(CUgraphExec ready, CUstream) IN_CONTEXT(for (const auto &step : ready->steps) step())
    // clang-format on
