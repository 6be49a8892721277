// Atomics, fences, and threads that spin on one another.
#include "builds.h"

namespace gridkiln {
namespace {

const TestSource waiting("waiting",
#include "waiting.inc"
                         , {{"countUnderLocks", "forward progress", {"spirv64"}},
                            {"passBackward", "forward progress", {"spirv64"}},
                            {"chainBlocks", "forward progress", {"spirv64"}},
                            {"rotateGrid", "forward progress", {"spirv64"}}});

TEST_P(DeviceTest, SpinLocksExcludeLanesWarpsAndBlocks) {
  forEachBuild(device, waiting, "countUnderLocks", [&](const Function &kernel) {
    const Buffer state = zeros<int>(3);
    kernel({.grid = 12, .block = 70}, state);
    EXPECT_EQ(state.read<int>(), (std::vector{0, 840, 840}));
  });
}

TEST_P(DeviceTest, ThreadsMayWaitForLaterOnes) {
  forEachBuild(device, waiting, "passBackward", [&](const Function &kernel) {
    const Buffer cells = zeros<unsigned>(6 * 40 + 1);
    kernel({.grid = 6, .block = 40}, cells);
    EXPECT_EQ(cells.read<unsigned>(), tabulate(6 * 40 + 1, [](unsigned i) { return 6 * 40 - i; }));
  });
}

TEST_P(DeviceTest, BlocksMayWaitForEarlierOnes) {
  forEachBuild(device, waiting, "chainBlocks", [&](const Function &kernel) {
    const Buffer totals = zeros<std::uint64_t>(500);
    kernel({.grid = 500, .block = 64}, zeros<int>(1), totals);
    EXPECT_EQ(totals.read<std::uint64_t>(),
              tabulate<std::uint64_t>(500, [](unsigned i) { return (i + 1) * (i + 2) / 2; }));
  });
}

TEST_P(DeviceTest, ACooperativeGridMeetsAtABarrier) {
  forEachBuild(device, waiting, "rotateGrid", [&](const Function &kernel) {
    const unsigned grid = std::min(kernel.occupancy(96) * properties.multiprocessors, 60U), size = grid * 96;
    const Buffer cells = Buffer::from(device, tabulate(size, std::identity()));
    kernel({.grid = grid, .block = 96, .cooperative = true}, zeros<int>(1), cells, 5U);
    EXPECT_EQ(cells.read<unsigned>(), tabulate(size, [&](unsigned i) { return (i + 5 * 97) % size; }));
  });
}

struct Totals {
  long long wide;
  double precise;
  float single;
  int lowest, highest, bits, flips;
  unsigned wrapped, blocksDone, blockSum;
  std::array<unsigned short, 2> narrow;
};

TEST_P(DeviceTest, AtomicsLoseNoUpdate) {
  constexpr int grid = 300, threads = grid * 128;
  int flips = 0;
  for (int rank = 0; rank < threads; ++rank) flips ^= rank * rank;
  forEachBuild(device, waiting, "updateTotals", [&](const Function &kernel) {
    const Buffer totals = zeros<Totals>(1);
    kernel({.grid = grid, .block = 128}, totals, zeros<unsigned>(grid));
    const Totals got = totals.read<Totals>().front();
    const long long rankSum = 1LL * threads * (threads - 1) / 2;
    EXPECT_EQ(got.wide, rankSum << 20);
    EXPECT_EQ(got.precise, 0.5 * rankSum);
    EXPECT_EQ(got.single, 0.25F * threads);
    EXPECT_EQ((std::vector{got.lowest, got.highest, got.bits, got.flips}),
              (std::vector{8 - threads, threads - 8, (1 << 29) - 1, flips}));
    EXPECT_EQ((std::vector<unsigned>{got.wrapped, got.blockSum, got.narrow[0], got.narrow[1]}),
              (std::vector<unsigned>{threads % 1000, 2 * threads, threads / 2 * 3, threads / 2 * 3}));
  });
}

} // namespace
} // namespace gridkiln
