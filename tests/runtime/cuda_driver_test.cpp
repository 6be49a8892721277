// The CUDA driver against a test double: what it asks of libcuda, and what it makes of each failure.
#include "expect_error.h"
#include "fake_cuda/fake_cuda.h"
#include "gridkiln/jit.h"
#include "runtime/drivers/cuda/target.h"

#include <utility>

namespace {
thread_local std::size_t allocationCount = 0;
} // namespace

void *operator new(std::size_t bytes) {
  ++allocationCount;
  if (void *block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}
void *operator new(std::size_t bytes, const std::nothrow_t &) noexcept { return std::malloc(bytes); }
void operator delete(void *block) noexcept { std::free(block); }
void operator delete(void *block, std::size_t) noexcept { std::free(block); }

namespace gridkiln {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

Artifact sampleArtifact() {
  return {.target = "sm_90",
          .code = ".version 8.0 scale_0 start counter",
          .kernels = {{.name = "scale.0",
                       .symbol = "scale_0",
                       .parameters = {{"flag", "i8", ParameterKind::Integer, 0, 1, 1},
                                      {"data", "ptr", ParameterKind::Pointer, 8, 8, 8},
                                      {"nothing", "{}", ParameterKind::Aggregate, 16, 0, 1},
                                      {"factor", "float", ParameterKind::Float, 16, 4, 4}}}},
          .globals = {{"counter", "counter", 4}, {"lost", "lost", 4}}};
}

CUcontext currentContext() {
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

/// Another library in the process, with a device's primary context current.
struct ForeignContext {
  explicit ForeignContext(int device) {
    cuDevicePrimaryCtxRetain(&handle, device);
    cuCtxPushCurrent(handle);
  }
  ~ForeignContext() { cuCtxPopCurrent(&handle); }
  CUcontext handle = nullptr;
};

class CudaDriver : public testing::Test {
protected:
  void SetUp() override {
    fake.calls.clear();
    fake.parameterSizes.clear();
  }

  void TearDown() override {
    fake.failures.clear();
    device.trimPool();
    EXPECT_EQ(fake.live.size(), 0U) << "driver objects leaked";
    EXPECT_EQ(fake.capturingStreams, 0);
    cuCtxSetCurrent(nullptr);
    EXPECT_EQ(currentContext(), nullptr) << "a context was left pushed";
  }

  Function sample() const { return Module(device, sampleArtifact()).function(); }
  static void launch(const Function &function, const LaunchConfig &config) { function(config, true, nullptr, 1.0F); }

  FakeCuda &fake = fakeCuda();
  const Device device{"cuda"};
};

TEST_F(CudaDriver, ReadsProperties) {
  const DeviceProperties &properties = device.properties();
  EXPECT_EQ(properties.id, "cuda:0");
  EXPECT_EQ(properties.name, "Fake GPU 0");
  EXPECT_EQ(properties.target, "sm_90");
  EXPECT_EQ(properties.ptxVersion, 87U);
  EXPECT_EQ(properties.maxBlock, Dim3(1024, 512, 64));
  EXPECT_EQ(properties.maxGrid, Dim3(0x7fffffff, 65535, 32767));
  EXPECT_EQ(properties.maxSharedBytes, 227U << 10);
  EXPECT_EQ(properties.maxClusterBlocks, 8U);
  EXPECT_EQ(device.availableBytes(), FakeCuda::memoryBytes);
}

TEST_F(CudaDriver, ListsOnlyDevicesThatItCanCompileFor) {
  std::vector<Device> all = Device::all();
  std::erase_if(all, [](Device other) { return !other.properties().id.starts_with("c"); });
  EXPECT_EQ(all, (std::vector{device, Device("cuda:2"), Device("cpu")}));
  EXPECT_EQ(Device::best(), device);
  EXPECT_EQ(Device("cuda:2").properties().target, "sm_120");
  EXPECT_ERROR(Unavailable, "is sm_70, and the oldest target is sm_75", Device("cuda:1"));
  EXPECT_ERROR(Unavailable, "the last is cuda:2", Device("cuda:3"));
  for (const char *id : {"", "cuda:", "cuda:-1", "cuda:0x", "gpu"})
    EXPECT_ERROR(Usage, "unknown device", (void)Device(id));
}

TEST(CudaTarget, FollowsTheDriversVersion) {
  for (const auto [driver, ptx] : {std::pair{12000, 80U},
                                   {12040, 84},
                                   {12050, 85},
                                   {12060, 85},
                                   {12080, 87},
                                   {12090, 88},
                                   {13000, 90},
                                   {14020, 90}})
    EXPECT_EQ(cuda::ptxVersionFor(driver), ptx) << driver;
}

TEST(CudaTarget, AgreesWithTheCompiler) {
  for (const std::string &target : targets()) {
    if (!target.starts_with("sm_") || !std::isdigit(target.back())) continue;
    const unsigned capability = std::stoi(target.substr(3));
    if (capability == 101) continue; // CUDA 13 renamed it sm_110; it runs sm_100's code.
    EXPECT_EQ(cuda::targetFor(capability, 90), target);
    unsigned lowest = 90;
    while (lowest > 80 && cuda::targetFor(capability, lowest - 1) == target) --lowest;
    EXPECT_NO_THROW(compile({.source = {"k.ll", "define ptx_kernel void @k() { ret void }"},
                             .target = target,
                             .options = {.ptxVersion = lowest}}))
        << target;
  }
}

TEST_F(CudaDriver, PassesTheShapeAndEachArgument) {
  const Function function = sample();
  const Stream stream(device);
  const Buffer data(device, 16);
  fake.parameterSizes = {1, 8, 4};
  stream.launch(function,
                {.grid = {4, 6, 1}, .block = {5, 6, 7}, .sharedBytes = 99, .cluster = {2, 3}, .cooperative = true}, 'x',
                data, 2.5F);

  const CUlaunchConfig &config = fake.launch.config;
  EXPECT_EQ(fake.launch.symbol, "scale_0");
  EXPECT_EQ(Dim3(config.gridDimX, config.gridDimY, config.gridDimZ), Dim3(4, 6, 1));
  EXPECT_EQ(Dim3(config.blockDimX, config.blockDimY, config.blockDimZ), Dim3(5, 6, 7));
  EXPECT_EQ(config.sharedMemBytes, 99U);
  EXPECT_EQ(config.hStream, stream.nativeHandle());
  ASSERT_EQ(fake.launch.attributes.size(), 2U);
  EXPECT_EQ(fake.launch.attributes[0].id, CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
  EXPECT_EQ(fake.launch.attributes[0].value.cooperative, 1);
  EXPECT_EQ(fake.launch.attributes[1].id, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
  const auto cluster = fake.launch.attributes[1].value.clusterDim;
  EXPECT_EQ(Dim3(cluster.x, cluster.y, cluster.z), Dim3(2, 3, 1));
  const struct [[gnu::packed]] {
    char flag;
    void *data;
    float factor;
  } expected = {'x', data.data(), 2.5F};
  EXPECT_EQ(fake.launch.arguments, std::string(reinterpret_cast<const char *>(&expected), sizeof expected));
}

TEST_F(CudaDriver, LaunchAndSynchronizeAllocateNothingAndMakeNoOtherCall) {
  const Function function = sample();
  const Stream stream(device);
  const Buffer data(device, 16);
  const ForeignContext context(0);
  const auto round = [&] {
    stream.launch(function, {.grid = 8, .block = 32}, true, data, 1.0F);
    stream.synchronize();
    device.synchronize();
  };
  fake.calls.clear();
  round();
  const std::size_t before = allocationCount;
  round();
  EXPECT_EQ(allocationCount, before);
  EXPECT_EQ(fake.calls,
            (decltype(fake.calls){
                {"cuCtxGetCurrent", 6}, {"cuLaunchKernelEx", 2}, {"cuStreamSynchronize", 2}, {"cuCtxSynchronize", 2}}));
}

TEST_F(CudaDriver, AsksForLargeSharedMemoryOnce) {
  const Function function = sample();
  constexpr std::uint32_t free = (48 << 10) - FakeCuda::staticSharedBytes;
  launch(function, {.sharedBytes = free});
  EXPECT_EQ(fake.calls["cuFuncSetAttribute"], 0);
  EXPECT_EQ(function.occupancy(256, free + 1), 8U);
  launch(function, {.sharedBytes = 226 << 10});
  EXPECT_EQ(fake.calls["cuFuncSetAttribute"], 1);
  EXPECT_ERROR(Usage, "1024 static and 231425 dynamic bytes", launch(function, {.sharedBytes = (226 << 10) + 1}));
}

TEST_F(CudaDriver, KeepsToTheKernelsAndTheDevicesLimits) {
  EXPECT_ERROR(Usage, "more than the 640 that its registers allow", launch(sample(), {.block = 641}));
  EXPECT_EQ(sample().suggestLaunch().block, Dim3(512));
  EXPECT_EQ(sample().suggestLaunch().grid, Dim3(40));

  const Device modest("cuda:2");
  const Function function = Module(modest, sampleArtifact()).function();
  EXPECT_ERROR(Usage, "cuda:2 has no cooperative launch", launch(function, {.cooperative = true}));
  EXPECT_ERROR(Usage, "cluster of 2 blocks is past the limit of 1", launch(function, {.grid = 2, .cluster = 2}));
  EXPECT_ERROR(Unavailable, "no unified memory", Buffer(modest, 8, Memory::Unified));
}

TEST_F(CudaDriver, RefusesHandlesOfAnotherDevice) {
  const Device cpu("cpu");
  const Buffer onCpu(cpu, 8);
  const Buffer onGpu(device, 8);
  EXPECT_ERROR(Usage, "'data' is ptr (8 bytes), but was given a buffer on cpu", sample()({}, true, onCpu, 1.0F));
  EXPECT_ERROR(Usage, "the kernel is on cuda:0, but the stream is on cpu", Stream(cpu).launch(sample(), {}));
  EXPECT_ERROR(Usage, "the buffer is on cuda:0", Stream(cpu).copy(onCpu, onGpu));
  EXPECT_ERROR(Usage, "the event is on cpu", Stream(device).wait(cpu.defaultStream().record()));
  EXPECT_ERROR(Usage, "the graph is on cpu", Stream(device).replay(cpu.defaultStream().capture([] {})));
  EXPECT_ERROR(Usage, "code for sm_90 cannot run on cpu", Module(cpu, sampleArtifact()));
  EXPECT_ERROR(Usage, "code for cpu cannot run on cuda:0", Module(device, {.target = "cpu"}));
  EXPECT_NO_THROW(Stream(device).copy(onGpu, onCpu));
}

TEST_F(CudaDriver, LeavesOnlyTheFirstDevicesContextOnAThreadThatHadNone) {
  Stream(Device("cuda:2")).synchronize();
  EXPECT_EQ(currentContext(), nullptr);
  fake.calls.clear();
  launch(sample(), {});
  EXPECT_EQ(fake.calls["cuCtxPushCurrent"], 0);
  EXPECT_NE(currentContext(), nullptr);
}

TEST_F(CudaDriver, LoadsTheBestVariantOfABundleThatTheDriverAccepts) {
  const auto variant = [](const char *target, Format format, const char *code = ".version") {
    return Artifact{.target = target, .format = format, .code = code, .kernels = {{.name = target}}};
  };
  Bundle bundle = {{variant("cpu_v1", Format::Object), variant("sm_75", Format::Assembly),
                    variant("sm_86", Format::Object), variant("sm_80", Format::Assembly),
                    variant("sm_90a", Format::Object, "too new"), variant("sm_100", Format::Assembly)}};
  EXPECT_EQ(bundle.load(device).kernels().front().name, "sm_80");
  EXPECT_EQ(bundle.load(Device("cuda:2")).kernels().front().name, "sm_100");
  bundle.variants.push_back(variant("sm_90", Format::Object));
  EXPECT_EQ(bundle.load(device).kernels().front().name, "sm_90");
  bundle.variants = {bundle.variants[4], bundle.variants[5]};
  EXPECT_ERROR(Input, "cuda:0 refused the code for sm_90a", bundle.load(device));
  EXPECT_ERROR(Input, "no code that runs on cuda:0; it holds sm_90a, sm_100 as text", bundle.load(device));
}

TEST(CudaTarget, RanksOnlyWhatTheDeviceRuns) {
  using enum Format;
  unsigned previous = 0;
  for (const auto &[target, format] : {std::pair{"sm_75", Assembly},
                                       {"sm_100", Assembly},
                                       {"sm_100f", Assembly},
                                       {"sm_103a", Assembly},
                                       {"sm_100", Object},
                                       {"sm_103", Object},
                                       {"sm_103f", Object},
                                       {"sm_103a", Object}}) {
    const unsigned rank = cuda::rankFor(103, target, format).value_or(0);
    EXPECT_GT(rank, std::exchange(previous, rank)) << target;
  }
  for (const auto &[target, format] : {std::pair{"sm_90", Object},
                                       {"sm_90a", Assembly},
                                       {"sm_100a", Assembly},
                                       {"sm_120", Assembly},
                                       {"sm_103", Llvm},
                                       {"cpu", Object}})
    EXPECT_FALSE(cuda::rankFor(103, target, format)) << target;
  EXPECT_FALSE(cuda::rankFor(120, "sm_100f", Assembly));
}

TEST_F(CudaDriver, LeavesTheCallersContextCurrent) {
  const ForeignContext other(2);
  launch(sample(), {});
  EXPECT_EQ(currentContext(), other.handle);
  fake.failures["cuLaunchKernelEx"] = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  EXPECT_ERROR(Device, "cuLaunchKernelEx failed on cuda:0: staged failure (CODE_701)", launch(sample(), {}));
  EXPECT_EQ(currentContext(), other.handle);
}

TEST_F(CudaDriver, UsesForeignStreamsAndMemoryWithoutOwningThem) {
  const ForeignContext context(0);
  CUstream stream = nullptr;
  CUdeviceptr address = 0;
  cuStreamCreate(&stream, 0);
  cuMemAlloc(&address, 8);
  {
    const Stream wrapped = Stream::wrap(device, stream);
    const Buffer buffer = Buffer::wrap(device, reinterpret_cast<void *>(address), 8);
    wrapped.fill(buffer, 7);
    wrapped.launch(sample(), {}, true, buffer, 1.0F);
    EXPECT_EQ(fake.launch.config.hStream, stream);
    EXPECT_EQ(buffer.read<int>(), (std::vector{7, 7}));
  }
  EXPECT_EQ(fake.live.size(), 2U);
  EXPECT_ERROR(Usage, "primary context of cuda:2", Stream::wrap(Device("cuda:2"), stream));
  EXPECT_ERROR(Usage, "CU_STREAM_PER_THREAD", Stream::wrap(device, CU_STREAM_PER_THREAD));
  cuMemFree(address);
  cuStreamDestroy(stream);
}

TEST_F(CudaDriver, LoadsGlobalsAndRunsConstructors) {
  Artifact artifact = sampleArtifact();
  artifact.initializer = "start";
  const Module module(device, artifact);
  EXPECT_EQ(fake.launch.symbol, "start");
  EXPECT_EQ(module.global("counter").read<int>(), std::vector{0});
  EXPECT_ERROR(Input, "no symbol 'lost'", module.global("lost"));
}

TEST_F(CudaDriver, ShowsWhyCodeWasRefused) {
  EXPECT_ERROR(Input, "line 1: missing .version", Module(device, {.target = "sm_90", .code = "nonsense"}));
  fake.failures["cuModuleLoadDataEx"] = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  EXPECT_ERROR(Input, "takes sm_90 and PTX up to 8.7", sample());
  fake.failures["cuModuleLoadDataEx"] = CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND;
  EXPECT_ERROR(Input, "refused the code", sample());
  for (const CUresult result : {CUDA_ERROR_JIT_COMPILER_NOT_FOUND, CUDA_ERROR_JIT_COMPILATION_DISABLED}) {
    fake.failures["cuModuleLoadDataEx"] = result;
    EXPECT_ERROR(Input, "cannot assemble PTX", sample());
  }
}

TEST_F(CudaDriver, PoolReusesWithoutTheDriver) {
  const Stream stream(device);
  for (std::size_t round = 0; round < 10; ++round) const Buffer scratch(stream, 1000 + round);
  EXPECT_EQ(fake.calls["cuMemAlloc"], 1);
  EXPECT_EQ(fake.calls["cuMemFree"] + fake.calls["cuCtxSynchronize"] + fake.calls["cuStreamSynchronize"], 0);
}

TEST_F(CudaDriver, PoolReclaimsBeforeItGivesUp) {
  const Stream first(device);
  const Stream second(device);
  {
    const Buffer freed(first, 8 * mebibyte);
  }
  EXPECT_EQ(device.pooledBytes(), 8 * mebibyte);
  // Rounded up to a size class, this would not fit at all.
  const Buffer small(device, mebibyte);
  const Buffer large(second, 63 * mebibyte);
  EXPECT_EQ(fake.calls["cuCtxSynchronize"], 1);
  EXPECT_EQ(device.pooledBytes(), 0U);
  EXPECT_ERROR(OutOfMemory, "cannot allocate 1 bytes on cuda:0: out of memory, with 0 of 64 MiB", Buffer(second, 1));
  EXPECT_ERROR(OutOfMemory, "pinned", Buffer(device, 1, Memory::Pinned));
}

TEST_F(CudaDriver, PoolHoldsABoundedShare) {
  const Stream stream(device);
  for (std::size_t size = 1; size <= 12; ++size) {
    const Buffer scratch(stream, size * mebibyte);
    EXPECT_LE(device.pooledBytes(), FakeCuda::memoryBytes / 4);
  }
}

TEST_F(CudaDriver, PollsAndTimes) {
  const Stream stream(device);
  const Event event = stream.record();
  fake.failures = {{"cuStreamQuery", CUDA_ERROR_NOT_READY}, {"cuEventQuery", CUDA_ERROR_NOT_READY}};
  EXPECT_FALSE(stream.poll() || event.poll() || device.poll());
  fake.failures.clear();
  EXPECT_TRUE(stream.poll() && event.poll() && device.poll());
  EXPECT_EQ(stream.record().since(event).count(), 0.25);
}

TEST_F(CudaDriver, ReplaysAGraphInOneCall) {
  const Stream stream = device.defaultStream();
  const Buffer buffer = Buffer::from(device, std::vector<double>(5));
  const Graph graph = stream.capture([&] { stream.fill(buffer, 0.1); });
  EXPECT_EQ(buffer.read<double>(), std::vector<double>(5));
  fake.calls.clear();
  stream.replay(graph);
  EXPECT_EQ(fake.calls["cuGraphLaunch"], 1);
  EXPECT_EQ(fake.calls["cuMemcpyAsync"], 0);
  EXPECT_EQ(buffer.read<double>(), std::vector(5, 0.1));
}

TEST_F(CudaDriver, AnyFailingCallIsAnErrorThatNamesItAndLeaksNothing) {
  const auto work = [&] {
    const Stream stream(device);
    const Module module(device, sampleArtifact());
    const Function function = module.function();
    const Buffer buffer(stream, 16);
    const Buffer pinned(device, 16, Memory::Pinned);
    const Buffer unified(device, 4, Memory::Unified);
    const Event start = stream.record();
    stream.wait(start);
    stream.replay(stream.capture([&] {
      stream.fill(buffer, 1);
      stream.launch(function, function.suggestLaunch(100 << 10), true, buffer, 1.0F);
      stream.copy(pinned, buffer);
      stream.copy(unified, module.global("counter"));
    }));
    stream.record().since(start);
    stream.synchronize();
    device.synchronize();
    device.poll();
  };
  work();
  // Destructors cannot report, and without a context or the end of a capture the double cannot clean up.
  const std::set<std::string_view> excluded = {
      "cuCtxGetCurrent", "cuCtxPopCurrent",    "cuCtxPushCurrent",         "cuMemFree",      "cuMemFreeHost",
      "cuModuleUnload",  "cuStreamEndCapture", "cuDevicePrimaryCtxRetain", "cuCtxSetCurrent"};
  const auto made = fake.calls;
  ASSERT_GT(made.size(), 30U);
  for (const auto &[name, count] : made) {
    if (excluded.contains(name) || name.ends_with("Destroy")) continue;
    fake.failures = {{name, CUDA_ERROR_UNKNOWN}};
    EXPECT_ERROR(Device, name, work()) << name;
    EXPECT_EQ(fake.live.size(), 0U) << name;
  }
}

// A lost context stays lost, so this runs in a process of its own.
TEST_F(CudaDriver, AHardwareFaultIsReportedOnceAndThenTheDeviceIsLost) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto faultThenLoss = [&](CUresult fault) {
    fake.failures["cuCtxSynchronize"] = fault;
    {
      const Buffer waitsWhenFreed(device, 8);
    }
    return throwsError(ErrorKind::Fault, "faulted on cuda:0", [&] { device.synchronize(); }) &&
           throwsError(ErrorKind::Device, "lost to an earlier fault", [&] { device.synchronize(); }) &&
           Device("cuda:2").poll();
  };
  for (const CUresult fault : {CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_CONTAINED, CUDA_ERROR_TENSOR_MEMORY_LEAK})
    EXPECT_EXIT(std::_Exit(faultThenLoss(fault) ? 0 : 1), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace gridkiln
