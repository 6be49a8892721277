#include "expect_error.h"
#include "kernel_test.h"

#include <bit>

namespace gridkiln {
namespace {

TEST_P(KernelTest, TreeReduction) {
  const auto in = randoms<double>(1000, -99, 999);
  const Buffer total = zeros<double>(1);
  kernel("primitives.cu", "reduce")({.grid = 3, .block = 128}, total, upload(in), in.size());
  EXPECT_EQ(total.read<double>()[0], std::reduce(in.begin(), in.end()));
}

TEST_P(KernelTest, ArgmaxInOneLaunch) {
  const Buffer result = zeros<int>(1);
  for (int round = 0; round < 2; ++round) {
    const Floats in = randoms<float>(2000, -300, -1);
    kernel("primitives.cu", "argmax")({.grid = 9, .block = 32}, result, zeros<double>(9), upload(in), 2000);
    EXPECT_EQ(result.read<int>()[0], std::ranges::max_element(in) - in.begin());
  }
}

TEST_P(KernelTest, BlellochScan) {
  Ints want = randoms<int>(256, -99, 99);
  const Buffer data = upload(want);
  kernel("primitives.cu", "blellochScan")({.block = 128, .sharedBytes = 1024}, data);
  std::exclusive_scan(want.begin(), want.end(), want.begin(), 0);
  EXPECT_EQ(data.read<int>(), want);
}

TEST_P(KernelTest, LookBackScan) {
  Ints want = randoms<int>(6000, 0, 999);
  const Buffer data = upload(want);
  kernel("primitives.cu", "lookBackScan")({.grid = 94, .block = 64}, data, zeros<std::uint64_t>(94), zeros<int>(1),
                                          6000);
  std::partial_sum(want.begin(), want.end(), want.begin());
  EXPECT_EQ(data.read<int>(), want);
}

TEST_P(KernelTest, Compaction) {
  Ints want = randoms<int>(300, -999, 999);
  const Buffer out = zeros<int>(300), count = zeros<int>(1);
  kernel("primitives.cu", "keepMultiples")({.grid = 5, .block = 64}, out, count, upload(want), 300, 3);
  std::erase_if(want, [](int value) { return value % 3 != 0; });
  Ints got = out.slice(0, 4 * count.read<int>()[0]).read<int>();
  std::ranges::sort(got);
  std::ranges::sort(want);
  EXPECT_EQ(got, want);
}

TEST_P(KernelTest, BitonicSort) {
  auto want = randoms<long long>(128, -99, 99);
  const Buffer keys = upload(want);
  kernel("primitives.cu", "bitonicSort")({.block = 128, .sharedBytes = 1024}, keys, std::greater());
  std::ranges::sort(want, std::greater());
  EXPECT_EQ(keys.read<long long>(), want);
}

TEST_P(KernelTest, RadixSort) {
  Floats want = randoms<float>(96, -30, 30);
  std::vector<std::uint16_t> order(96);
  std::iota(order.begin(), order.end(), 0);
  const Buffer keys = upload(want), values = upload(order);
  kernel("primitives.cu", "radixSort")({.block = 96}, keys, values);
  std::ranges::sort(order, {}, [&](int i) { return std::pair(want[i], i); });
  std::ranges::sort(want);
  EXPECT_EQ(keys.read<float>(), want);
  EXPECT_EQ(values.read<std::uint16_t>(), order);
}

TEST_P(KernelTest, MergePath) {
  Ints a = randoms<int>(90, 0, 99), b = randoms<int>(121, 20, 70), want(211);
  std::ranges::sort(a);
  std::ranges::sort(b);
  std::ranges::merge(a, b, want.begin());
  const Buffer out = zeros<int>(211);
  kernel("primitives.cu", "mergePath")({.block = 32}, out, upload(a), 90, upload(b), 121, 7);
  EXPECT_EQ(out.read<int>(), want);
}

TEST_P(KernelTest, Histogram) {
  const auto bytes = randoms<std::uint8_t>(16 * 300, 0, 255);
  std::vector<std::uint64_t> want(256);
  for (const std::uint8_t byte : bytes) ++want[byte];
  const Buffer bins = zeros<std::uint64_t>(256);
  kernel("primitives.cu", "histogram")({.grid = 3, .block = 48}, bins, upload(bytes), 300);
  EXPECT_EQ(bins.read<std::uint64_t>(), want);
}

TEST_P(KernelTest, GroupBy) {
  const Ints keys = randoms<int>(256, 0, 9);
  const Floats values = randoms<float>(256, 1, 9999);
  Ints wantCounts(10);
  Floats wantHighest(10);
  for (int i = 0; i < 256; ++i) {
    ++wantCounts[keys[i]];
    wantHighest[keys[i]] = std::max(wantHighest[keys[i]], values[i]);
  }
  const Buffer counts = zeros<int>(10), highest = zeros<float>(10);
  kernel("primitives.cu", "groupBy")({.grid = 4, .block = 64}, counts, highest, upload(keys), upload(values));
  EXPECT_EQ(counts.read<int>(), wantCounts);
  EXPECT_EQ(highest.read<float>(), wantHighest);
}

TEST_P(KernelTest, BreadthFirstSearch) {
  constexpr int n = 300;
  Ints starts = randoms<int>(n + 1, 1, 3), want(n, -1), queue = {0};
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  const Ints targets = randoms<int>(starts[n], 0, n - 1);
  want[0] = 0;
  const Buffer levels = upload(want), startsThere = upload(starts), targetsThere = upload(targets);
  for (std::size_t i = 0; i < queue.size(); ++i)
    for (int edge = starts[queue[i]]; edge < starts[queue[i] + 1]; ++edge)
      if (want[targets[edge]] < 0) want[queue.emplace_back(targets[edge])] = want[queue[i]] + 1;

  Buffer frontier = zeros<int>(n), next = zeros<int>(n);
  for (int size = 1; size != 0; std::swap(frontier, next)) {
    const Buffer nextSize = zeros<int>(1);
    kernel("irregular.cu", "expandFrontier")({.grid = Dim3(size / 32 + 1), .block = 32},
                                             std::array{startsThere.data(), targetsThere.data()}, levels, frontier,
                                             size, next, nextSize);
    size = nextSize.read<int>()[0];
  }
  EXPECT_EQ(levels.read<int>(), want);
}

TEST_P(KernelTest, ConnectedComponents) {
  const Ints ends = randoms<int>(2 * 128, 0, 199);
  Ints want(200);
  std::iota(want.begin(), want.end(), 0);
  const Buffer parents = upload(want);
  for (int i = 0; i < 128; ++i) {
    const int a = want[ends[2 * i]], b = want[ends[2 * i + 1]];
    std::ranges::replace(want, std::max(a, b), std::min(a, b));
  }
  kernel("irregular.cu", "unite")({.grid = 4, .block = 32}, parents, upload(ends));
  Ints roots = parents.read<int>();
  for (int &root : roots) root = roots[root];
  EXPECT_EQ(roots, want);
}

TEST_P(KernelTest, HashTable) {
  const auto keys = randoms<std::uint64_t>(256, 1, 150), queries = randoms<std::uint64_t>(128, 1, 200);
  Ints want;
  for (const std::uint64_t query : queries) want.push_back(std::ranges::count(keys, query));
  const Buffer slots = zeros<std::uint64_t>(2 * 173), counts = zeros<int>(128);
  kernel("irregular.cu", "table::insert")({.grid = 4, .block = 64}, slots, 173, upload(keys));
  kernel("irregular.cu", "lookUp")({.grid = 2, .block = 64}, counts, slots, 173, upload(queries));
  EXPECT_EQ(counts.read<int>(), want);
}

TEST_P(KernelTest, SpinLocks) {
  if (device.properties().id.starts_with("opencl")) {
    const Job job = {.source = Source::fromFile("kernels/locks.cu"), .target = device.properties().target};
    EXPECT_ERROR(Input, "forward progress", compile(job));
    return;
  }
  const Ints orders = randoms<int>(3 * 192, 0, 7);
  std::vector<long long> want(8);
  for (int i = 0; i < 3 * 192; i += 3) {
    want[orders[i]] -= orders[i + 2];
    want[orders[i + 1]] += orders[i + 2];
  }
  const Buffer balances = zeros<long long>(8);
  kernel("locks.cu", "transfer")({.grid = 3, .block = 64}, balances, zeros<int>(8), upload(orders));
  EXPECT_EQ(balances.read<long long>(), want);
}

TEST_P(KernelTest, TreeWalk) {
  Floats sorted = randoms<float>(333, 0, 999);
  std::ranges::sort(sorted);
  const Floats ranges = randoms<float>(2 * 40, -50, 1050);
  Ints want(40);
  for (int i = 0; i < 40; ++i)
    want[i] = std::ranges::count_if(sorted, [&](float x) { return ranges[2 * i] <= x && x <= ranges[2 * i + 1]; });
  const Buffer counts = zeros<int>(40);
  kernel("irregular.cu", "countInRange")({.block = 40}, counts, upload(sorted), 333, upload(ranges));
  EXPECT_EQ(counts.read<int>(), want);
}

TEST_P(KernelTest, RecursiveQueens) {
  Ints columns = {0, 1, 2, 3, 4, 5, 6};
  int want = 0;
  do {
    bool isSafe = true;
    for (int i = 0; i < 7; ++i)
      for (int j = 0; j < i; ++j) isSafe &= std::abs(columns[i] - columns[j]) != i - j;
    want += isSafe;
  } while (std::ranges::next_permutation(columns).found);
  const Buffer ways = zeros<int>(1);
  kernel("irregular.cu", "queens")({.block = 7}, ways);
  EXPECT_EQ(ways.read<int>()[0], want);
}

TEST_P(KernelTest, Crc32) {
  const auto bytes = randoms<std::uint8_t>(50, 0, 255);
  std::vector<std::uint32_t> want;
  std::uint32_t crc = ~0U;
  for (const std::uint8_t byte : bytes) {
    want.push_back(~crc);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ ((crc ^ byte >> bit) & 1) * 0xedb88320;
  }
  const Buffer sums = zeros<std::uint32_t>(50);
  kernel("irregular.cu", "crc32")({.block = 50}, sums, upload(bytes));
  EXPECT_EQ(sums.read<std::uint32_t>(), want);
}

TEST_P(KernelTest, WideArithmetic) {
  constexpr std::uint64_t exponent = 77, modulus = 0xffffffff00000001;
  const auto bases = randoms<std::uint64_t>(20, 2, 1 << 30);
  std::vector<std::uint64_t> want(20, 1);
  for (std::size_t i = 0; i < 20 * exponent; ++i) want[i % 20] = __uint128_t{want[i % 20]} * bases[i % 20] % modulus;
  const Buffer values = upload(bases);
  kernel("irregular.cu", "powerModulo")({.block = 20}, values, exponent, modulus);
  EXPECT_EQ(values.read<std::uint64_t>(), want);
}

TEST_P(KernelTest, Interpreter) {
  const Ints steps = randoms<int>(30, 0, 0xffff);
  auto want = randoms<unsigned>(40, 0, 1 << 30);
  const Buffer values = upload(want);
  for (unsigned &value : want)
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const int operation = steps[i] & 3, operand = static_cast<std::int16_t>(steps[i]) >> 2;
      if (operation == 0) i += value & 1;
      if (operation == 1) value = std::int64_t{static_cast<int>(value)} * operand >> 32;
      if (operation == 1 || operation == 2) value ^= operand << 17;
      if (operation == 3) value = value & 16 ? std::rotl(value, operand & 31) : value - operand;
    }
  kernel("irregular.cu", "interpret")({.block = 40}, values, upload(steps), 30);
  EXPECT_EQ(values.read<unsigned>(), want);
}

TEST_P(KernelTest, NearestCentroid) {
  struct Centroids {
    int count = 5;
    float at[18] = {};
  } centroids;
  std::ranges::copy(randoms<float>(18, 0, 99), centroids.at);
  const Floats points = randoms<float>(3 * 60, 0, 99);
  Ints want(60);
  for (int i = 0; i < 60; ++i)
    want[i] = std::ranges::min({0, 1, 2, 3, 4}, {}, [&](int k) {
      float sum = 0;
      for (int axis = 0; axis < 3; ++axis) sum += std::pow(points[3 * i + axis] - centroids.at[3 * k + axis], 2);
      return sum;
    });
  const Buffer labels = zeros<int>(60);
  kernel("irregular.cu", "nearestCentroid")({.block = 60}, labels, upload(points), centroids);
  EXPECT_EQ(labels.read<int>(), want);
}

} // namespace
} // namespace gridkiln
