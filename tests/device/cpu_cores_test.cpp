// How the CPU device spreads work over its cores.
#include "device_test.h"

#include <numeric>
#include <random>
#include <thread>

namespace gridkiln {
namespace {

Function load(const std::string &source) {
  return compileAndLoad(Device("cpu"), {.source = {"k.cu", source}}).function();
}

TEST(CpuCores, EachBlockRunsOnceWhateverThePace) {
  const Function visit = load(R"(__global__ void visit(unsigned *visits, unsigned *noise, int steps) {
    const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
    unsigned x = block;
    for (int i = 0; i < steps; ++i) x = x * x + 1;
    noise[block] = x;
    ++visits[block]; })");
  const auto launchMany = [&](unsigned seed) {
    const Stream stream(visit.device());
    std::vector<unsigned> expected(3000);
    const Buffer visits = Buffer::from(visit.device(), expected), noise(visit.device(), visits.size());
    std::mt19937 random(seed);
    for (int launch = 0; launch < 300; ++launch) {
      const Dim3 grid(1 + random() % (launch % 3 == 0 ? 1000 : 10), 1 + random() % 3);
      stream.launch(visit, {.grid = grid, .block = 1}, visits, noise, random() % 4 == 0 ? 500 : 0);
      if (launch % 2 == 0) stream.synchronize();
      for (unsigned block = 0; block < grid.x * grid.y; ++block) ++expected[block];
    }
    EXPECT_EQ(visits.read<unsigned>(), expected);
  };
  const std::jthread first(launchMany, 1), second(launchMany, 2);
  launchMany(3);
}

TEST(CpuCores, ALaunchThatTurnsOutLongGetsHelp) {
  const Device device("cpu");
  if (device.properties().multiprocessors < 2) GTEST_SKIP() << "the device has one thread";
  const Function work = load(R"(__global__ void work(unsigned *cores, unsigned steps) {
    unsigned core, x = blockIdx.x;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(core));
    for (unsigned i = 0; i < steps; ++i) x = x * x + 1;
    cores[blockIdx.x] = core;
    cores[2 + blockIdx.x] = x; })");
  const Buffer cores = Buffer::from(device, std::vector<unsigned>(4));
  bool wasHelped = false;
  // On a busy machine the helper may be late, so the work grows.
  for (unsigned steps = 1 << 20; steps != 0 && !wasHelped; steps *= 2) {
    for (int launch = 0; launch < 10; ++launch) work({.grid = 2, .block = 1}, cores, 0U);
    work({.grid = 2, .block = 1}, cores, steps);
    wasHelped = cores.read<unsigned>()[0] != cores.read<unsigned>()[1];
  }
  EXPECT_TRUE(wasHelped);
}

TEST(CpuCores, LargeCopiesAndFillsCoverTheirRange) {
  const Device device("cpu");
  const Stream stream(device);
  std::vector<std::uint32_t> words((5 << 18) + 7);
  std::iota(words.begin(), words.end(), 0);
  const Buffer buffer = Buffer::from(device, words);
  stream.fill(buffer.slice(4, buffer.size() - 12), 0x01020304U);
  std::fill(words.begin() + 1, words.end() - 2, 0x01020304);
  EXPECT_TRUE(buffer.read<std::uint32_t>() == words);
  std::iota(words.begin(), words.end(), 1);
  buffer.write(words);
  EXPECT_TRUE(buffer.read<std::uint32_t>() == words);
}

} // namespace
} // namespace gridkiln
