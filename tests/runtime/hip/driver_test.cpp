// The HIP driver against a test double: what it asks of libamdhip64, and what it makes of each failure.
#include "expect_error.h"
#include "fake/fake_hip.h"
#include "gridkiln/device_api.h"
#include "gridkiln/runtime.h"
#include "runtime/fault_abi.h"

#include <elf.h>

#include <cstring>

namespace gridkiln {
namespace {

template <class T> std::string bytesOf(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

Artifact sampleArtifact(std::string target = "gfx90a") {
  Elf64_Ehdr header = {};
  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_machine = EM_AMDGPU;
  return {.target = std::move(target),
          .format = Format::Object,
          .code = bytesOf(header) + "scale_0 start counter",
          .kernels = {{.name = "scale.0",
                       .symbol = "scale_0",
                       .parameters = {{"flag", "i8", ParameterKind::Integer, 0, 1, 1},
                                      {"nothing", "{}", ParameterKind::Aggregate, 1, 0, 1},
                                      {"factor", "double", ParameterKind::Float, 8, 8, 8}}}},
          .globals = {{"counter", "counter", 4}, {"lost", "lost", 4}}};
}

class HipDriver : public testing::Test {
protected:
  void SetUp() override {
    fake.calls.clear();
    fake.launches.clear();
    fake.parameterSizes.clear();
  }

  void TearDown() override {
    fake.failures.clear();
    device.trimPool();
    EXPECT_EQ(fake.live.size(), 0U) << "HIP objects leaked";
    EXPECT_EQ(fake.capturingStreams, 0);
    EXPECT_EQ(hipGetLastError(), hipSuccess) << "a failure was left for other libraries to find";
  }

  Function sample() const { return Module(device, sampleArtifact()).function(); }

  FakeHip &fake = fakeHip();
  const Device device{"hip"};
};

TEST_F(HipDriver, ReadsProperties) {
  const DeviceProperties &properties = device.properties();
  EXPECT_EQ(properties.id, "hip:0");
  EXPECT_EQ(properties.name, "Fake Radeon");
  EXPECT_EQ(properties.target, "gfx90a");
  EXPECT_EQ(properties.warpSize, 64U);
  EXPECT_EQ(properties.maxBlock, Dim3(1024, 1024, 64));
  EXPECT_EQ(properties.maxGrid, Dim3(0x7fffffff, 65535, 32767));
  EXPECT_EQ(properties.maxSharedBytes, 64U << 10);
  EXPECT_EQ(properties.maxClusterBlocks, 1U);
  EXPECT_EQ(device.availableBytes(), FakeHip::memoryBytes);
  EXPECT_EQ(Device("hip:1").properties().target, "gfx1100");
  EXPECT_ERROR(Unavailable, "hip:1 has no unified memory", Buffer(Device("hip:1"), 4, Memory::Unified));
  EXPECT_ERROR(Unavailable, "the last is hip:2", Device("hip:3"));
  const std::vector<Device> all = Device::all();
  EXPECT_LT(std::ranges::find(all, device), std::ranges::find(all, Device("cpu")));
}

TEST_F(HipDriver, PassesTheShapeAndEachArgument) {
  const Stream stream(device);
  fake.parameterSizes = {1, 8};
  for (const bool cooperative : {false, true}) {
    stream.launch(sample(), {.grid = {2, 3, 4}, .block = {5, 6, 7}, .sharedBytes = 60000, .cooperative = cooperative},
                  char{9}, 2.5);
    const FakeHip::Launch &launch = fake.launches.back();
    EXPECT_EQ(launch.symbol, "scale_0");
    EXPECT_EQ(launch.shape, (std::array<unsigned, 7>{2, 3, 4, 5, 6, 7, 60000}));
    EXPECT_EQ(launch.stream, stream.nativeHandle());
    EXPECT_EQ(launch.cooperative, cooperative);
    EXPECT_EQ(launch.arguments, "\11" + bytesOf(2.5));
  }
}

TEST_F(HipDriver, RefusesShapesThatHipCannotLaunch) {
  const auto launch = [function = sample()](const LaunchConfig &config) { function(config, true, 1.0); };
  EXPECT_ERROR(Usage, "the 512 that its registers allow", launch({.block = 513}));
  EXPECT_ERROR(Usage, "1024 static and 65000 dynamic", launch({.sharedBytes = 65000}));
  EXPECT_ERROR(Usage, "a cluster of 2 blocks", launch({.grid = 2, .cluster = 2}));
  EXPECT_ERROR(Usage, "a cooperative grid of 81", launch({.grid = 81, .block = 256, .cooperative = true}));
  EXPECT_ERROR(Usage, "a grid of 4294967296 threads along one axis", launch({.grid = 1 << 24, .block = 256}));
  EXPECT_TRUE(fake.launches.empty());
  launch({.grid = (1 << 24) - 1, .block = 256});
}

TEST_F(HipDriver, SuggestsBlocksWithinBoundsBelowAWave) {
  Artifact artifact = sampleArtifact();
  artifact.kernels[0].bounds.maxThreads = 20;
  EXPECT_EQ(Module(device, artifact).function().suggestLaunch().block, Dim3(20));
  EXPECT_EQ(sample().suggestLaunch().grid, Dim3(10 * 4));
}

TEST_F(HipDriver, PutsBackTheThreadsDevice) {
  Module(Device("hip:1"), sampleArtifact("gfx1100")).function()({}, true, 1.0);
  EXPECT_EQ(fake.launches.back().device, 1);
  int current = -1;
  ASSERT_EQ(hipGetDevice(&current), hipSuccess);
  EXPECT_EQ(current, 0);
}

TEST_F(HipDriver, RunsConstructorsAndFindsGlobals) {
  Artifact artifact = sampleArtifact();
  artifact.initializer = "start";
  const Module module(device, artifact);
  EXPECT_EQ(fake.launches.at(0).symbol, "start");
  module.global("counter").write(std::array{7});
  EXPECT_EQ(module.global("counter").read<int>(), std::vector{7});
  EXPECT_ERROR(Input, "no symbol 'lost'", module.global("lost"));
}

TEST_F(HipDriver, RefusesOtherCodeWithTheCause) {
  EXPECT_ERROR(Usage, "code for sm_90 cannot run on hip:0", Module(device, sampleArtifact("sm_90")));
  Artifact artifact = sampleArtifact();
  artifact.format = Format::Assembly;
  EXPECT_ERROR(Usage, "only the Object format", Module(device, artifact));
  artifact = sampleArtifact();
  artifact.code[offsetof(Elf64_Ehdr, e_shoff) + 1] = 1;
  EXPECT_ERROR(Input, "not an AMD code object", Module(device, artifact));
  artifact.code.resize(10);
  EXPECT_ERROR(Input, "not an AMD code object", Module(device, artifact));
  EXPECT_EQ(fake.calls["hipModuleLoadData"], 0);
  for (const hipError_t refusal : {hipErrorNoBinaryForGpu, hipErrorSharedObjectInitFailed}) {
    fake.failures["hipModuleLoadData"] = refusal;
    EXPECT_ERROR(Input, "hip:0 refused the code for gfx942: hipErrorStaged", Module(device, sampleArtifact("gfx942")));
  }
}

TEST_F(HipDriver, TakesABundlesCodeForItsProcessor) {
  Bundle bundle = {{sampleArtifact("gfx1100"), sampleArtifact("gfx90c")}};
  EXPECT_ERROR(Input, "make it again with the target gfx90a", bundle.load(device));
  bundle.variants.push_back(sampleArtifact());
  bundle.variants.back().kernels[0].name = "chosen";
  EXPECT_EQ(bundle.load(device).kernels()[0].name, "chosen");
}

TEST_F(HipDriver, AllocatesFillsAndCopies) {
  for (const Memory memory : {Memory::Device, Memory::Pinned, Memory::Unified}) {
    const Buffer buffer(device, 8, memory);
    const Stream stream = device.defaultStream();
    stream.fill(buffer, 0x01020102);
    stream.fill(buffer.slice(2, 2), std::int16_t{0x0304});
    stream.fill(buffer.slice(4, 2), std::int16_t{0x0505});
    EXPECT_EQ(buffer.read<std::int16_t>(), (std::vector<std::int16_t>{0x0102, 0x0304, 0x0505, 0x0102}));
    EXPECT_ERROR(OutOfMemory, "cannot allocate 67108864 bytes", Buffer(device, FakeHip::memoryBytes, memory));
  }
  EXPECT_TRUE(fake.pinnedFlags & hipHostMallocCoherent);
}

TEST_F(HipDriver, WaitsPollsAndTimes) {
  const Stream stream(device);
  const Event start = stream.record(), end = stream.record();
  device.defaultStream().wait(end);
  EXPECT_EQ(end.since(start).count(), 0.25);
  fake.failures["hipStreamQuery"] = fake.failures["hipEventQuery"] = hipErrorNotReady;
  EXPECT_FALSE(stream.poll() || end.poll() || device.poll());
}

TEST_F(HipDriver, WrapsOnlyItsOwnStreams) {
  const Stream own(device), other(Device("hip:1"));
  EXPECT_EQ(Stream::wrap(device, own.nativeHandle()).nativeHandle(), own.nativeHandle());
  EXPECT_EQ(Stream::wrap(device, nullptr).nativeHandle(), nullptr);
  EXPECT_ERROR(Usage, "does not belong to hip:0", Stream::wrap(device, other.nativeHandle()));
  EXPECT_ERROR(Usage, "hipStreamPerThread", Stream::wrap(device, hipStreamPerThread));
}

TEST_F(HipDriver, MakesAGraphOfItsOwnOnlyOfWhatHipCaptures) {
  const Function function = sample();
  const Stream stream(device);
  for (const auto &[value, cooperative, graphs] : {std::tuple(-1, false, 1), {5, false, 0}, {-1, true, 0}}) {
    const Buffer buffer = Buffer::from(device, std::array{1});
    SetUp();
    const Graph graph = stream.capture([&] {
      stream.fill(buffer, value);
      stream.launch(function, {.cooperative = cooperative}, true, 1.0);
    });
    EXPECT_EQ(buffer.read<int>(), std::vector{1});
    EXPECT_EQ(fake.launches.size(), 0U);
    stream.replay(graph);
    EXPECT_EQ(buffer.read<int>(), std::vector{value});
    EXPECT_EQ(fake.launches.size(), 1U);
    EXPECT_EQ(fake.calls["hipGraphLaunch"], graphs);
  }
}

TEST_F(HipDriver, NamesEachCallThatFailsAndLeaksNothing) {
  const auto work = [&] {
    const Stream stream(device);
    const Function function = sample();
    const Buffer buffer = Buffer::from(device, std::array{1});
    stream.replay(stream.capture([&] { stream.launch(function, function.suggestLaunch(), true, 1.0); }));
    stream.fill(buffer, 1);
    stream.wait(stream.record());
    stream.synchronize();
  };
  for (const char *call :
       {"hipStreamCreateWithFlags", "hipModuleLoadData", "hipModuleGetFunction", "hipFuncGetAttribute", "hipMalloc",
        "hipMemcpyAsync", "hipModuleOccupancyMaxPotentialBlockSize", "hipStreamBeginCapture", "hipModuleLaunchKernel",
        "hipGraphInstantiateWithFlags", "hipGraphLaunch", "hipMemsetD32Async", "hipEventCreateWithFlags",
        "hipEventRecord", "hipStreamWaitEvent", "hipStreamSynchronize", "hipDeviceSynchronize"}) {
    fake.failures = {{call, hipErrorUnknown}};
    EXPECT_ERROR(Device, call + std::string(" failed on hip:0: hipErrorStaged (999)"), work());
    EXPECT_EQ(fake.live.size(), 0U) << call;
  }
}

TEST_F(HipDriver, GivesAKernelItsStateAndReadsItsFault) {
  Artifact artifact = sampleArtifact();
  artifact.kernels[0].takesState = artifact.kernels[0].takesSeed = true;
  fake.parameterSizes = {1, 8, sizeof(gridkiln_state)};
  Module(device, artifact).function()({.seed = 77}, true, 1.0);
  gridkiln_state state;
  std::memcpy(&state, &fake.launches.back().arguments.at(9), sizeof state);
  EXPECT_EQ(state.seed, 77U);
  // The mailbox lasts as long as the device.
  ASSERT_EQ(fake.live.erase(state.mailbox), 1U);
  fake.allocatedBytes = 0;

  auto &mailbox = *static_cast<faults::Mailbox *>(state.mailbox);
  mailbox.claimed = 2;
  std::strcpy(mailbox.site, "too large");
  EXPECT_ERROR(Fault, "too large", device.synchronize());
  EXPECT_NO_THROW(device.synchronize());
}

TEST_F(HipDriver, AHardwareFaultEndsOnlyThatDevice) {
  const Device doomed("hip:2");
  fake.failures["hipDeviceSynchronize"] = hipErrorIllegalAddress;
  EXPECT_ERROR(Fault, "a kernel faulted on hip:2", doomed.synchronize());
  fake.failures.clear();
  EXPECT_ERROR(Device, "hip:2 was lost to an earlier fault", doomed.synchronize());
  EXPECT_NO_THROW(device.synchronize());
}

} // namespace
} // namespace gridkiln
