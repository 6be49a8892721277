// What the lanes of a warp do together, under random masks.
#include "builds.h"

#include <algorithm>
#include <random>

namespace gridkiln {
namespace {

const TestSource warps("warps",
#include "warps.inc"
);

struct LaneInput {
  unsigned mask, value, source, amount, width;
};
struct LaneResults {
  unsigned indexed, up, down, crossed, ballot, all, any, uniform, matches, allMatch;
};

constexpr unsigned warpCount = 96;

/// Each warp splits into up to nine groups. In half of the warps one group exits at once.
std::vector<LaneInput> randomLanes() {
  std::mt19937 random(1);
  std::vector<LaneInput> lanes;
  for (unsigned warp = 0; warp < warpCount; ++warp) {
    const std::vector<unsigned> groups = tabulate(32, [&](unsigned) { return random() % (1 + warp % 9); });
    const unsigned amount = random() % 32 >> warp % 4, width = 32 >> random() % 5;
    for (const unsigned group : groups) {
      unsigned mask = 0, source = 0;
      for (unsigned other = 0; other < 32; ++other) mask |= unsigned{groups[other] == group} << other;
      do source = random() % 32;
      while (groups[source] != group);
      lanes.push_back({group == 1 && warp % 2 ? 0 : mask, static_cast<unsigned>(random()), source, amount, width});
    }
  }
  return lanes;
}

void checkExchange(const LaneInput *warp, unsigned lane, const LaneResults &got) {
  const auto [mask, value, source, amount, width] = warp[lane];
  // A lane outside the mask has no defined value to give.
  const auto expectFrom = [&](unsigned result, unsigned from) {
    if (warp[lane].mask >> from & 1) EXPECT_EQ(result, warp[from].value);
  };
  expectFrom(got.indexed, source);
  expectFrom(got.up, lane % width >= amount ? lane - amount : lane);
  expectFrom(got.down, lane % width + amount < width ? lane + amount : lane);
  expectFrom(got.crossed, (lane ^ amount) / width <= lane / width ? lane ^ amount : lane);

  unsigned odd = 0, equal = 0;
  for (unsigned other = 0; other < 32; ++other) {
    odd |= (mask >> other & warp[other].value & 1) << other;
    equal |= (mask >> other & unsigned{warp[other].value % 4 == value % 4}) << other;
  }
  const bool isUniform = odd == 0 || odd == mask;
  EXPECT_EQ((std::vector{got.ballot, got.all, got.any, got.uniform, got.matches, got.allMatch}),
            (std::vector<unsigned>{odd, odd == mask, odd != 0, isUniform, equal, isUniform ? mask : 0}));
}

TEST_P(DeviceTest, LanesShuffleVoteAndMatchUnderAnyMask) {
  const std::vector<LaneInput> lanes = randomLanes();
  forEachBuild(device, warps, "exchange", [&](const Function &kernel) {
    const Buffer results = zeros<LaneResults>(lanes.size());
    kernel({.grid = warpCount / 3, .block = {8, 4, 3}}, Buffer::from(device, lanes), results);
    const std::vector<LaneResults> got = results.read<LaneResults>();
    for (unsigned i = 0; i < lanes.size() && !HasFailure(); ++i) {
      SCOPED_TRACE(i);
      if (lanes[i].mask != 0) checkExchange(&lanes[i / 32 * 32], i % 32, got[i]);
    }
  });
}

TEST_P(DeviceTest, LanesReduceUnderAnyMask) {
  if (isBefore(device, 80)) GTEST_SKIP() << "redux needs sm_80";
  const std::vector<LaneInput> lanes = randomLanes();
  using Row = std::array<unsigned, 8>;
  const std::vector<Row> wanted = tabulate<Row>(lanes.size(), [&](unsigned i) {
    if (lanes[i].mask == 0) return Row{};
    Row row = {0, 0x7fffffff, 0x80000000, ~0U, 0, ~0U, 0, 0};
    for (unsigned other = 0; other < 32; ++other) {
      const unsigned value = lanes[i / 32 * 32 + other].value;
      if (lanes[i].mask >> other & 1)
        row = {row[0] + value,
               static_cast<unsigned>(std::min<int>(row[1], value)),
               static_cast<unsigned>(std::max<int>(row[2], value)),
               std::min(row[3], value),
               std::max(row[4], value),
               row[5] & value,
               row[6] | value,
               row[7] ^ value};
    }
    return row;
  });
  forEachBuild(device, warps, "reduce", [&](const Function &kernel) {
    const Buffer results = zeros<Row>(lanes.size());
    kernel({.grid = warpCount / 2, .block = 64}, Buffer::from(device, lanes), results);
    EXPECT_EQ(results.read<Row>(), wanted);
  });
}

TEST_P(DeviceTest, ActiveLanesShareOneAtomic) {
  forEachBuild(device, warps, "takeTickets", [&](const Function &kernel) {
    const Buffer taken = zeros<unsigned>(2000);
    kernel({.grid = 10, .block = 100}, zeros<unsigned>(1), taken);
    EXPECT_EQ(taken.read<unsigned>(), std::vector<unsigned>(2000, 1));
  });
}

TEST_P(DeviceTest, LanesConvergeAfterBranchesAndLoops) {
  if (properties.id != "cpu" && !isOpenCl(device)) GTEST_SKIP() << "a GPU's warps usually do, but need not";
  // By the lane's number modulo 3, those that share its last turn.
  constexpr unsigned lastTurn[] = {~0U, 0xb6db6db6, 0x24924924};
  forEachBuild(device, warps, "showActiveLanes", [&](const Function &kernel) {
    const Buffer masks = zeros<unsigned>(3 * 32);
    kernel({.block = 32}, masks, 300U);
    EXPECT_EQ(masks.read<unsigned>(), tabulate(3 * 32, [&](unsigned i) {
                const unsigned lane = i / 3, together = lastTurn[lane % 3];
                return i % 3 == 0 ? together : i % 3 == 2 ? ~0U : lane % 2 * (together & 0xaaaaaaaa);
              }));
  });
  forEachBuild(device, warps, "relyOnLockstep", [&](const Function &kernel) {
    const Buffer sums = zeros<unsigned>(64);
    kernel({.block = 64}, sums);
    EXPECT_EQ(sums.read<unsigned>(),
              tabulate(64, [](unsigned i) { return (i + 1 + (i | 31) + 1) * (32 - i % 32) / 2; }));
  });
}

} // namespace
} // namespace gridkiln
