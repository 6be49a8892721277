// Shared memory and barriers, in blocks and in clusters.
#include "builds.h"

namespace gridkiln {
namespace {

const TestSource blocks("blocks",
#include "blocks.inc"
                        , {{"handOver", "barrier"}});
const TestSource sharedClusters("sharedClusters",
#include "clusters.inc"
                                , {{"visitNeighbour", "cluster"}, {"copyAsynchronously", "mbarrier"}});

TEST_P(DeviceTest, BarriersHoldInLoopsAndCallees) {
  forEachBuild(device, blocks, "scanTwice", [&](const Function &kernel) {
    for (const Dim3 shape : {Dim3(1), Dim3(33), Dim3(5, 7, 3), Dim3(1024)}) {
      const unsigned size = shape.x * shape.y * shape.z;
      std::vector<unsigned> values = tabulate(5 * size, [](unsigned i) { return i * i % 97; });
      const Buffer data = Buffer::from(device, values);
      kernel({.grid = 5, .block = shape, .sharedBytes = 4 * size}, data, 2U);
      for (unsigned i = 0, once = 0, twice = 0; i < values.size(); ++i) {
        if (i % size == 0) once = twice = 0;
        twice += once += values[i];
        values[i] = once ^ twice;
      }
      EXPECT_EQ(data.read<unsigned>(), values) << size << " threads";
    }
  });
}

TEST_P(DeviceTest, ABarrierDoesNotWaitForThreadsThatExited) {
  forEachBuild(device, blocks, "sumWhileExiting", [&](const Function &kernel) {
    const Buffer sums = zeros<unsigned>(9);
    kernel({.grid = 9, .block = 256}, sums);
    EXPECT_EQ(sums.read<unsigned>(), tabulate(9, [](unsigned block) { return block * 65536 + 255 * 128; }));
  });
}

TEST_P(DeviceTest, BarriersCountVotes) {
  forEachBuild(device, blocks, "countVotes", [&](const Function &kernel) {
    for (const unsigned voters : {0, 1, 69, 70}) {
      const Buffer results = zeros<unsigned>(3 * 140);
      kernel({.grid = 2, .block = 70}, results, voters);
      const unsigned wanted[] = {voters, voters == 70, voters != 0};
      EXPECT_EQ(results.read<unsigned>(), tabulate(3 * 140, [&](unsigned i) { return wanted[i % 3]; }));
    }
  });
}

TEST_P(DeviceTest, NamedBarriersPairProducersWithConsumers) {
  const std::vector<unsigned> wanted = tabulate(128, [](unsigned thread) {
    unsigned sum = 0;
    for (unsigned round = 0; thread % 64 >= 32 && round < 6 * (thread / 64 + 1); ++round)
      sum = 3 * sum + round + 31 - thread % 32;
    return sum;
  });
  forEachBuild(device, blocks, "handOver", [&](const Function &kernel) {
    const Buffer sums = zeros<unsigned>(128);
    kernel({.block = 128}, sums, 6U);
    EXPECT_EQ(sums.read<unsigned>(), wanted);
  });
}

TEST_P(DeviceTest, BarriersOrderRestrictedPointers) {
  forEachBuild(device, blocks, "swapThroughRestrict", [&](const Function &kernel) {
    const Buffer results = zeros<unsigned>(64);
    kernel({.block = 64}, Buffer::from(device, tabulate(64, std::identity())), results);
    EXPECT_EQ(results.read<unsigned>(), tabulate(64, [](unsigned i) { return (i ^ 33) * 1000 + (i ^ 32) + 100; }));
  });
}

TEST_P(DeviceTest, SharedAddressesFitAWordAndSpacesCanBeTold) {
  forEachBuild(device, blocks, "useShortAddresses", [&](const Function &kernel) {
    const Buffer results = zeros<unsigned>(7 * 128);
    kernel({.grid = 7, .block = 128}, results, results);
    EXPECT_EQ(results.read<unsigned>(),
              tabulate(7 * 128, [](unsigned i) { return (i / 128 * 256 + 5) << 3 | 1 << i % 128 % 3; }));
  });
}

TEST_P(DeviceTest, ThreadsShareTheHeap) {
  forEachBuild(device, blocks, "passAllocations", [&](const Function &kernel) {
    const Buffer results = zeros<unsigned>(20 * 64);
    kernel({.grid = 20, .block = 64}, results);
    EXPECT_EQ(results.read<unsigned>(), tabulate(20 * 64, [](unsigned i) { return (i ^ 1) + (i ^ 1) % 64; }));
  });
}

TEST_P(DeviceTest, BlocksOfAClusterReachOneAnothersSharedMemory) {
  if (isBefore(device, 90)) GTEST_SKIP() << "clusters need sm_90";
  const std::vector<unsigned> neighbours = {1, 4, 3, 6, 5, 0, 7, 2};
  forEachBuild(device, sharedClusters, "visitNeighbour", [&](const Function &kernel) {
    const Buffer results = zeros<unsigned>(16);
    kernel({.grid = {4, 4}, .block = 40, .cluster = {2, 2}}, results);
    EXPECT_EQ(results.read<unsigned>(),
              tabulate(16, [&](unsigned i) { return 1000 * (i / 8 * 8 + neighbours[i % 8]) + 40; }));
  });
}

TEST_P(DeviceTest, AsynchronousCopiesCompleteTheirBarrier) {
  if (isBefore(device, 90)) GTEST_SKIP() << "bulk copies need sm_90";
  forEachBuild(device, sharedClusters, "copyAsynchronously", [&](const Function &kernel) {
    const Buffer sums = zeros<unsigned>(64);
    kernel({.block = 64}, Buffer::from(device, tabulate(3 * 64, std::identity())), sums, 3U);
    EXPECT_EQ(sums.read<unsigned>(), tabulate(64, [](unsigned i) { return 3 * (i + 64) + 10000 * (63 - i); }));
  });
}

} // namespace
} // namespace gridkiln
