// The kernel state on CUDA, against the test double. The tests play the kernel's part.
#include "expect_error.h"
#include "fake_cuda/fake_cuda.h"
#include "gridkiln/device_api.h"
#include "gridkiln/jit.h"
#include "runtime/fault_abi.h"

#include <cstring>

namespace gridkiln {
namespace {

class CudaState : public testing::Test {
protected:
  void SetUp() override {
    fake.parameterSizes = {1, sizeof(gridkiln_state)};
    launch({});
    // The mailbox lasts as long as the device.
    fake.live.erase(&mailbox());
    fake.allocatedBytes = 0;
    fake.calls.clear();
  }
  void TearDown() override { fake.parameterSizes.clear(); }

  static Artifact artifact(bool takesSeed) {
    return {.target = "sm_90",
            .code = ".version 8.0 k",
            .kernels = {{.name = "k",
                         .symbol = "k",
                         .parameters = {{"flag", "i8", ParameterKind::Integer, 0, 1, 1}},
                         .takesState = true,
                         .takesSeed = takesSeed}}};
  }

  gridkiln_state lastState() const {
    gridkiln_state state;
    std::memcpy(&state, &fake.launch.arguments.at(1), sizeof state);
    return state;
  }
  gridkiln_state launch(const LaunchConfig &config) const {
    function(config, true);
    return lastState();
  }
  faults::Mailbox &mailbox() const { return *static_cast<faults::Mailbox *>(lastState().mailbox); }

  FakeCuda &fake = fakeCuda();
  const Device device{"cuda"};
  const Function function = Module(device, artifact(true)).function();
};

TEST_F(CudaState, FollowsTheArgumentsWithASeed) {
  EXPECT_EQ(launch({.seed = 0xfedcba9876543210}).seed, 0xfedcba9876543210);
  EXPECT_EQ(fake.launch.arguments[0], 1);
  EXPECT_NE(launch({}).seed, launch({}).seed);
  EXPECT_ERROR(Usage, "it takes 1 arguments", function({}, true, gridkiln_state()));
}

TEST_F(CudaState, CostsASynchronizationNoDriverCall) {
  launch({});
  device.defaultStream().synchronize();
  EXPECT_EQ(fake.calls["cuStreamSynchronize"], 1);
  EXPECT_EQ(fake.calls["cuCtxSynchronize"] + fake.calls["cuMemcpyAsync"] + fake.calls["cuMemHostAlloc"], 0);
}

TEST_F(CudaState, ReportsTheMailboxOnceWhenTheDeviceIsIdle) {
  mailbox() = {.claimed = 1,
               .block = {4, 5, 6},
               .thread = {1, 2, 3},
               .numbers = {-9, 4},
               .kernel = "k",
               .site = "\4 of \5 in \1\nget\tarray.jl\t7\t2",
               .caller = "thrower\ncheck\tarray.jl\t30\t0\nk\tmine.jl\t12\t0",
               .texts = {"rows"}};
  EXPECT_ERROR(Fault,
               "mine.jl:12: error: kernel 'k' faulted in block (4, 5, 6), thread (1, 2, 3): -9 of 4 in rows\n"
               "  in get at array.jl:7:2\n  called from check at array.jl:30\n  called from k at mine.jl:12",
               device.defaultStream().synchronize());
  EXPECT_EQ(fake.calls["cuCtxSynchronize"], 1);
  launch({});
  EXPECT_NO_THROW(device.synchronize());
}

TEST_F(CudaState, SurvivesAMailboxThatAKernelOverwrote) {
  std::memset(&mailbox(), 'x', sizeof(faults::Mailbox));
  EXPECT_ERROR(Fault, "xxx' faulted in block", device.synchronize());
  EXPECT_NO_THROW(device.synchronize());
}

TEST_F(CudaState, KeepsTheDriversGraphsUnlessAReplayNeedsAFreshSeed) {
  const Stream stream(device);
  const Function checked = Module(device, artifact(false)).function();
  stream.replay(stream.capture([&] {
    stream.launch(checked, {}, true);
    stream.launch(function, {.seed = 1}, true);
  }));
  EXPECT_EQ(fake.calls["cuGraphLaunch"], 1);

  const Graph graph = stream.capture([&] { stream.launch(function, {}, true); });
  stream.replay(graph);
  const gridkiln_state first = lastState();
  stream.replay(graph);
  EXPECT_NE(lastState().seed, first.seed);
  EXPECT_EQ(lastState().mailbox, first.mailbox);
}

TEST_F(CudaState, RefusesUnlinkedCodeThatLaunchesKernels) {
  Artifact parent = artifact(false);
  parent.launchesKernels = true;
  EXPECT_ERROR(Usage, "only in the Object format", Module(device, parent));
}

} // namespace
} // namespace gridkiln
