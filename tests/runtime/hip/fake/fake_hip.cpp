#include "fake_hip.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming)
struct ihipEvent_t {};
struct ihipModuleSymbol_t {
  std::string symbol;
};
struct ihipModule_t {
  std::string code;
  std::map<std::string, ihipModuleSymbol_t> functions = {};
  int global = 0;
};
struct ihipGraph {
  std::vector<std::function<void()>> steps;
};
struct hipGraphExec : ihipGraph {};
struct ihipStream_t {
  int device;
  std::unique_ptr<ihipGraph> capture = {};
};
// NOLINTEND(readability-identifier-naming)

FakeHip &fakeHip() {
  static FakeHip &state = *new FakeHip;
  return state;
}

namespace {

constexpr const char *processors[] = {"gfx90a:sramecc+:xnack-", "gfx1100", "gfx90a"};
thread_local int currentDevice = 0;
thread_local hipError_t lastError = hipSuccess;
std::map<void *, std::size_t> &allocationSizes = *new std::map<void *, std::size_t>;

int setting(const char *name, int otherwise) {
  const char *text = std::getenv(name);
  return text ? std::stoi(text) : otherwise;
}

/// Counts a call, and runs it unless it is to fail.
template <class Body> hipError_t run(std::string_view name, Body body) {
  ++fakeHip().calls[name];
  hipError_t result = hipSuccess;
  if (const auto failure = fakeHip().failures.find(name); failure != fakeHip().failures.end())
    result = failure->second;
  else if constexpr (std::is_same_v<decltype(body()), hipError_t>)
    result = body();
  else
    body();
  if (result != hipSuccess) lastError = result;
  return result;
}

template <class T> void create(T **handle, T value = {}) { fakeHip().live.insert(*handle = new T(std::move(value))); }

template <class T> void destroy(T *handle) {
  if (fakeHip().live.erase(handle) == 0) std::abort();
  delete handle;
}

hipError_t allocate(void **result, std::size_t bytes) {
  if (bytes > FakeHip::memoryBytes - fakeHip().allocatedBytes) return hipErrorOutOfMemory;
  fakeHip().live.insert(*result = std::aligned_alloc(256, (bytes + 255) / 256 * 256));
  fakeHip().allocatedBytes += allocationSizes[*result] = bytes;
  return hipSuccess;
}

void release(void *block) {
  if (fakeHip().live.erase(block) == 0) std::abort();
  fakeHip().allocatedBytes -= allocationSizes.extract(block).mapped();
  std::free(block);
}

/// As in some releases, what cannot be captured runs at once.
template <class Step> void queue(hipStream_t stream, bool capturable, const Step &step) {
  if (stream && stream->capture && capturable)
    stream->capture->steps.emplace_back(step);
  else
    step();
}

template <class T> hipError_t fill(void *to, T value, std::size_t count, hipStream_t stream) {
  if (reinterpret_cast<std::uintptr_t>(to) % sizeof value != 0) return hipErrorInvalidValue;
  queue(stream, sizeof value == 1, [=] { std::fill_n(static_cast<T *>(to), count, value); });
  return hipSuccess;
}

void launch(hipFunction_t function, std::array<unsigned, 7> shape, hipStream_t stream, void **parameters,
            bool cooperative) {
  FakeHip::Launch noted = {function->symbol, shape, stream, currentDevice, cooperative, {}};
  for (const std::size_t size : fakeHip().parameterSizes)
    noted.arguments.append(static_cast<const char *>(*parameters++), size);
  queue(stream, !cooperative, [noted] { fakeHip().launches.push_back(noted); });
}

void describe(PlainProperties &properties, int device) {
  properties = {};
  std::strcpy(properties.name, "Fake Radeon");
  std::strcpy(properties.gcnArchName, processors[device]);
  properties.totalGlobalMem = FakeHip::memoryBytes;
  properties.sharedMemPerBlock = 64 << 10;
  properties.warpSize = device == 1 ? 32 : 64;
  properties.maxThreadsPerBlock = 1024;
  std::ranges::fill(properties.maxThreadsDim, 1024);
  std::ranges::copy(std::array{0x7fffffff, 65536, 32767}, properties.maxGridSize);
  properties.multiProcessorCount = 10;
  properties.maxThreadsPerMultiProcessor = 2048;
  properties.cooperativeLaunch = properties.managedMemory = device != 1;
}

} // namespace

#define RUN(...) return run(__func__, [&] { __VA_ARGS__; })

extern "C" {

const char *hipGetErrorName(hipError_t) { return "hipErrorStaged"; }
hipError_t hipGetLastError() { return std::exchange(lastError, hipSuccess); }
hipError_t hipRuntimeGetVersion(int *version) { RUN(*version = setting("FAKE_HIP_VERSION", 60342134)); }
hipError_t hipGetDeviceCount(int *count) { RUN(*count = 3; return hipError_t(setting("FAKE_HIP_INIT", 0))); }
hipError_t hipGetDeviceProperties(PlainProperties *properties, int device) { RUN(describe(*properties, device)); }
hipError_t hipGetDevice(int *device) { RUN(*device = currentDevice); }
hipError_t hipSetDevice(int device) { RUN(currentDevice = device); }
hipError_t hipDeviceSynchronize() { RUN(); }

hipError_t hipMemGetInfo(std::size_t *available, std::size_t *total) {
  RUN(*total = FakeHip::memoryBytes; *available = *total - fakeHip().allocatedBytes);
}
hipError_t hipMalloc(void **block, std::size_t bytes) { RUN(return allocate(block, bytes)); }
hipError_t hipMallocManaged(void **block, std::size_t bytes, unsigned) { RUN(return allocate(block, bytes)); }
hipError_t hipHostMalloc(void **block, std::size_t bytes, unsigned flags) {
  RUN(fakeHip().pinnedFlags = flags; return allocate(block, bytes));
}
hipError_t hipFree(void *block) { RUN(release(block)); }
hipError_t hipHostFree(void *block) { RUN(release(block)); }
hipError_t hipMemcpyAsync(void *to, const void *from, std::size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  if (kind != hipMemcpyDefault) return hipErrorInvalidValue;
  RUN(queue(stream, true, [=] { std::memcpy(to, from, bytes); }));
}
hipError_t hipMemsetAsync(void *to, int value, std::size_t count, hipStream_t stream) {
  RUN(return fill<char>(to, value, count, stream));
}
hipError_t hipMemsetD16Async(void *to, unsigned short value, std::size_t count, hipStream_t stream) {
  RUN(return fill(to, value, count, stream));
}
hipError_t hipMemsetD32Async(void *to, int value, std::size_t count, hipStream_t stream) {
  RUN(return fill(to, value, count, stream));
}

// After its ELF header, the code is a text that holds the name of each symbol.
hipError_t hipModuleLoadData(hipModule_t *module, const void *code) {
  RUN(create(module, {static_cast<const char *>(code) + 64}));
}
hipError_t hipModuleUnload(hipModule_t module) { RUN(destroy(module)); }
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  if (module->code.find(name) == std::string::npos) return hipErrorNotFound;
  RUN(*function = &(module->functions[name] = {name}));
}
hipError_t hipModuleGetGlobal(void **address, std::size_t *bytes, hipModule_t module, const char *name) {
  if (module->code.find(name) == std::string::npos) return hipErrorNotFound;
  RUN(*address = &module->global; *bytes = sizeof module->global);
}
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute which, hipFunction_t) {
  RUN(*value = which == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? FakeHip::staticSharedBytes : FakeHip::maxKernelThreads);
}
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t, int threads, std::size_t) {
  RUN(*blocks = 2048 / threads);
}
hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *blocks, int *threads, hipFunction_t, std::size_t, int limit) {
  RUN(*blocks = 1; *threads = (limit + 63) / 64 * 64);
}
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned x,
                                 unsigned y, unsigned z, unsigned shared, hipStream_t stream, void **parameters,
                                 void **) {
  RUN(launch(function, {gridX, gridY, gridZ, x, y, z, shared}, stream, parameters, false));
}
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ,
                                            unsigned x, unsigned y, unsigned z, unsigned shared, hipStream_t stream,
                                            void **parameters) {
  RUN(launch(function, {gridX, gridY, gridZ, x, y, z, shared}, stream, parameters, true));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned) { RUN(create(stream, {currentDevice})); }
hipError_t hipStreamDestroy(hipStream_t stream) { RUN(destroy(stream)); }
int hipGetStreamDeviceId(hipStream_t stream) { return stream->device; }
hipError_t hipStreamQuery(hipStream_t) { RUN(); }
hipError_t hipStreamSynchronize(hipStream_t) { RUN(); }
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned) { RUN(); }
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode) {
  RUN(stream->capture = std::make_unique<ihipGraph>(); ++fakeHip().capturingStreams);
}
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
  RUN(fakeHip().live.insert(*graph = stream->capture.release()); --fakeHip().capturingStreams);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned) { RUN(create(event)); }
hipError_t hipEventDestroy(hipEvent_t event) { RUN(destroy(event)); }
hipError_t hipEventRecord(hipEvent_t, hipStream_t) { RUN(); }
hipError_t hipEventQuery(hipEvent_t) { RUN(); }
hipError_t hipEventSynchronize(hipEvent_t) { RUN(); }
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t, hipEvent_t) { RUN(*milliseconds = 250); }

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long) {
  RUN(create(executable, {*graph}));
}
hipError_t hipGraphDestroy(hipGraph_t graph) { RUN(destroy(graph)); }
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t) {
  RUN(for (const auto &step : executable->steps) step());
}
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) { RUN(destroy(executable)); }
}
