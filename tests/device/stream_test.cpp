#include "device_test.h"

#include <atomic>
#include <thread>

namespace gridkiln {
namespace {

const TestSource steps("steps", R"(
; Order matters to the result.
define ptx_kernel void @mix(ptr %state, i32 %value) {
  %old = load i32, ptr %state
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %value
  store i32 %new, ptr %state
  ret void
}

; It gives up in the end, since OpenCL takes no loop that only waits.
define ptx_kernel void @gate(ptr %open) {
entry:
  br label %wait
wait:
  %turn = phi i64 [ 0, %entry ], [ %next, %wait ]
  %next = add i64 %turn, 1
  %patient = icmp ult i64 %next, 1000000000000
  %seen = load atomic i32, ptr %open acquire, align 4
  %closed = icmp eq i32 %seen, 0
  %again = and i1 %closed, %patient
  br i1 %again, label %wait, label %done
done:
  ret void
}

define ptx_kernel void @trap() {
  call void @llvm.trap()
  unreachable
})");

using namespace std::chrono_literals;

/// Holds up a stream until the host opens it.
class Gate {
public:
  Gate(const Module &module, const Stream &stream)
      : flag(Buffer::from(module.device(), std::array{0}, Memory::Pinned)) {
    stream.launch(module.function("gate"), {}, flag);
  }
  ~Gate() { open(); }
  void open() const { std::atomic_ref(*static_cast<int *>(flag.data())) = 1; }

private:
  Buffer flag;
};

TEST_P(DeviceTest, AStreamRunsItsWorkInOrder) {
  const Function mix = load(steps).function("mix");
  const Stream stream(device);
  const Buffer state = zeros<unsigned>(1);
  unsigned expected = 0;
  for (unsigned value = 0; value < 5000; ++value) {
    stream.launch(mix, {}, state, value);
    expected = expected * 31 + value;
  }
  EXPECT_EQ(state.read<unsigned>(), std::vector{expected});
}

TEST_P(DeviceTest, WorkRunsWithoutBeingWaitedFor) {
  const Function mix = load(steps).function("mix");
  const Buffer state = zeros<int>(1, Memory::Pinned);
  for (const auto idle : {0ms, 20ms}) {
    std::this_thread::sleep_for(idle);
    const std::atomic_ref value(*static_cast<int *>(state.data()));
    value = 0;
    mix({}, state, 7);
    while (value == 0) std::this_thread::yield();
    EXPECT_EQ(value, 7);
    device.synchronize();
  }
}

TEST_P(DeviceTest, PollingAndFuturesDoNotWait) {
  const Module module = load(steps);
  const Stream stream(device);
  const Stream idle(device);
  const Gate gate(module, stream);
  const Event event = stream.record();
  std::future<void> ofStream = stream.synchronizeAsync();
  std::future<void> ofDevice = device.synchronizeAsync();
  stream.synchronizeAsync();
  EXPECT_FALSE(stream.poll() || event.poll() || device.poll());
  EXPECT_EQ(ofStream.wait_for(1ms), std::future_status::timeout);
  EXPECT_EQ(ofDevice.wait_for(1ms), std::future_status::timeout);
  EXPECT_TRUE(idle.poll());

  gate.open();
  ofStream.get();
  ofDevice.get();
  EXPECT_TRUE(event.poll());
  while (!device.poll()) std::this_thread::yield();
  EXPECT_TRUE(stream.poll());
}

TEST_P(DeviceTest, AnEventOrdersTwoStreams) {
  const Module module = load(steps);
  const Function mix = module.function("mix");
  const Buffer state = zeros<int>(1);
  const Stream first(device);
  const Stream second(device);
  const Gate gate(module, first);
  first.launch(mix, {}, state, 1);
  second.wait(first.record());
  second.launch(mix, {}, state, 2);
  std::this_thread::sleep_for(2ms);
  EXPECT_FALSE(second.poll());
  gate.open();
  EXPECT_EQ(state.read<int>(), std::vector{33});
}

TEST_P(DeviceTest, EventsTimeTheWorkBetweenThem) {
  const Module module = load(steps);
  const Stream stream(device);
  const auto before = std::chrono::steady_clock::now();
  const Event start = stream.record();
  start.synchronize();
  const Gate gate(module, stream);
  const Event end = stream.record();
  std::this_thread::sleep_for(10ms);
  gate.open();
  const auto elapsed = end.since(start);
  EXPECT_GE(elapsed, 9ms);
  EXPECT_LE(elapsed, std::chrono::steady_clock::now() - before + 1ms);
}

TEST_P(DeviceTest, ManyThreadsShareADevice) {
  const Function mix = load(steps).function("mix");
  const Buffer shared = zeros<unsigned>(1);
  unsigned expected = 0;
  for (int round = 0; round < 4 * 200; ++round) expected = expected * 31 + 1;
  const auto work = [&](int value) {
    const Stream stream(device);
    for (int round = 0; round < 200; ++round) {
      const Buffer state(stream, 4);
      stream.fill(state, round);
      stream.launch(mix, {}, state, value);
      mix({}, shared, 1);
      EXPECT_EQ(state.read<int>(), std::vector{round * 31 + value});
      if (round % 50 == 0) device.trimPool();
    }
  };
  {
    const std::jthread threads[] = {std::jthread(work, 0), std::jthread(work, 1), std::jthread(work, 2),
                                    std::jthread(work, 3)};
  }
  EXPECT_EQ(shared.read<unsigned>(), std::vector{expected});
}

TEST_P(DeviceTest, AGraphRunsOnlyWhenReplayedAndKeepsWhatItUses) {
  const Stream stream(device);
  const Buffer state = zeros<int>(1);
  const Buffer result = zeros<int>(1);
  const Graph graph = [&] {
    const Function mix = load(steps).function("mix");
    return stream.capture([&] {
      const Buffer scratch(stream, 4);
      stream.launch(mix, {}, state, 1);
      stream.copy(scratch, state);
      stream.launch(mix, {}, scratch.data(), 2);
      stream.copy(result, scratch);
    });
  }();
  EXPECT_EQ(state.read<int>(), std::vector{0});
  const Buffer later(stream, 4);
  later.write(std::array{-1});

  stream.replay(graph);
  EXPECT_EQ(result.read<int>(), std::vector{33});
  const Stream other = device.defaultStream();
  other.replay(other.capture([&] {
    other.replay(graph);
    other.replay(graph);
  }));
  EXPECT_EQ(result.read<int>(), std::vector{(32 * 31 + 1) * 31 + 2});
  EXPECT_EQ(later.read<int>(), std::vector{-1});
}

TEST_P(DeviceTest, ACaptureRefusesToWaitAndEndsCleanly) {
  const Stream stream(device);
  const Buffer buffer = zeros<int>(1);
  const std::function<void()> mistakes[] = {[&] { stream.synchronize(); }, [&] { stream.poll(); },
                                            [&] { device.synchronize(); }, [&] { buffer.read<int>(); },
                                            [&] { stream.record(); },      [&] { stream.capture([] {}); }};
  for (const auto &mistake : mistakes) EXPECT_ERROR(Usage, "while a graph is being captured", stream.capture(mistake));
  stream.replay(stream.capture([] {}));
  stream.fill(buffer, 3);
  EXPECT_EQ(buffer.read<int>(), std::vector{3});
}

TEST_P(DeviceTest, AFaultIsReportedOnceByAnySynchronization) {
  if (properties.id.starts_with("cuda")) GTEST_SKIP() << "a hardware trap ends a CUDA context for the whole process";
  const Module module = load(steps);
  const Stream stream(device);
  const Buffer state = zeros<int>(1);
  const std::function<void()> synchronizations[] = {[&] { stream.synchronize(); },
                                                    [&] { device.synchronize(); },
                                                    [&] { stream.record().synchronize(); },
                                                    [&] { stream.synchronizeAsync().get(); },
                                                    [&] { device.synchronizeAsync().get(); },
                                                    [&] { state.read<int>(); },
                                                    [&] {
                                                      while (!stream.poll()) std::this_thread::yield();
                                                    }};
  for (const auto &synchronize : synchronizations) {
    stream.launch(module.function("trap"), {.grid = 4, .block = 64});
    {
      const Buffer waitsWhenFreed(device, 4);
    }
    EXPECT_ERROR(Fault, "trap", synchronize());
    stream.fill(state, 1);
    stream.launch(module.function("mix"), {}, state, 2);
    EXPECT_EQ(state.read<int>(), std::vector{33});
  }
}

} // namespace
} // namespace gridkiln
