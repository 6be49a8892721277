#include "library_test.h"

#include <gmock/gmock.h>

#include <chrono>
#include <numeric>
#include <random>

namespace gridkiln {

void PrintTo(const Route &route, std::ostream *out) { *out << route.device.properties().name; }

Module LibraryTest::compileFor(Job job) const {
  if (GetParam().pipeline.empty()) return compileAndLoad(device, job);
  job.target = target;
  job.options.format = Format::Llvm;
  job.options.reportFaults = true;
  return compileAndLoad(device, {.source = {job.source.name, compile(job).code}});
}

namespace {

using testing::ElementsAre;

std::vector<const Source *> &librarySources() {
  static std::vector<const Source *> sources;
  return sources;
}

std::vector<Route> allRoutes() {
  std::vector<Route> routes;
  for (const std::string &target : pipelines) routes.push_back({Device("cpu"), target});
  for (const Device device : Device::all()) routes.push_back({device, ""});
  return routes;
}

INSTANTIATE_TEST_SUITE_P(On, LibraryTest, testing::ValuesIn(allRoutes()), [](const auto &test) {
  std::string name = test.param.device.properties().id;
  std::erase(name, ':');
  return name + (test.param.pipeline.empty() ? "" : "_through_" + test.param.pipeline);
});

TEST(DeviceLibrary, AssemblesWithFaultReportsAndWithoutClusters) try {
  for (const Source *source : librarySources())
    for (const auto &[target, level, debugInfo] :
         {std::tuple("sm_75", 0, DebugInfo::None), std::tuple("sm_90", 2, DebugInfo::Lines)}) {
      const Options options = {
          .optimizationLevel = level, .format = Format::Object, .debugInfo = debugInfo, .reportFaults = true};
      EXPECT_TRUE(compile({.source = *source, .target = target, .options = options}).code.starts_with("\177ELF"));
    }
} catch (const Error &error) {
  if (error.kind() != ErrorKind::Unavailable) throw;
  GTEST_SKIP() << error.what();
}

const LibrarySource library("library",
#include "library.inc"
                            , {{"rotateInGrid", "grid", {"spirv64"}},
                               {"relay", "forward progress", {"spirv64"}},
                               {"waitFor", "clock", {"spirv64"}}});

TEST_P(LibraryTest, GivesEveryIndex) {
  using Triple = std::array<std::uint32_t, 3>;
  const Triple block = {7, 3, 2}, grid = {4, 3, 2}, cluster = hasClusters ? Triple{2, 1, 2} : Triple{1, 1, 1};
  std::vector<std::uint32_t> expected;
  for (std::uint32_t number = 0; number < 42 * 24; ++number) {
    const Triple place = {number % 28, number / 28 % 9, number / (28 * 9)};
    const auto append = [&](auto valueOn) {
      for (unsigned axis = 0; axis < 3; ++axis) expected.push_back(valueOn(axis));
    };
    append([&](unsigned axis) { return place[axis] % block[axis]; });
    append([&](unsigned axis) { return block[axis]; });
    append([&](unsigned axis) { return place[axis] / block[axis]; });
    append([&](unsigned axis) { return grid[axis]; });
    append([&](unsigned axis) { return cluster[axis]; });
    append([&](unsigned axis) { return place[axis] / block[axis] / cluster[axis]; });
    append([&](unsigned axis) { return grid[axis] / cluster[axis]; });
    append([&](unsigned axis) { return place[axis] / block[axis] % cluster[axis]; });
    const std::uint32_t rank = place[0] % 7 + place[1] % 3 * 7 + place[2] % 2 * 21;
    expected.insert(expected.end(), {rank % warpSize, rank / warpSize, warpSize});
  }
  for (const int level : {0, 2}) {
    const Buffer out = zeros<std::uint32_t>(expected.size());
    load(library, "indices", level)({.grid = {4, 3, 2}, .block = {7, 3, 2}, .cluster = {cluster[0], 1, cluster[2]}},
                                    out);
    EXPECT_EQ(out.read<std::uint32_t>(), expected);
  }
}

/// Calls `test(suffix, T())` for each of the library's types.
void forEachType(auto test) {
  test("i32", std::int32_t());
  test("u32", std::uint32_t());
  test("i64", std::int64_t());
  test("u64", std::uint64_t());
  test("f32", float());
  test("f64", double());
}

/// Whole numbers of both signs that use both halves of a wide type, and whose sums are exact.
template <class T> std::vector<T> samples(std::size_t count) {
  std::mt19937 engine(1);
  std::vector<T> values(count);
  for (T &value : values) value = T((std::int64_t(engine() % 2001) - 1000) * (sizeof(T) == 8 ? 0x100000001 : 1));
  return values;
}

TEST_P(LibraryTest, Shuffles) {
  forEachType([&]<class T>(const std::string &suffix, T) {
    const std::vector<T> values = samples<T>(64);
    std::vector<T> expected;
    for (unsigned thread = 0; thread < 64; ++thread)
      for (const unsigned lane = thread % warpSize;
           const unsigned from :
           {lane * 7 % 32, lane < 3 ? lane : lane - 3, lane + 5 >= warpSize ? lane : lane + 5, lane ^ 9})
        expected.push_back(values[thread - lane + from]);
    const Buffer out = zeros<T>(expected.size());
    load(library, "shuffles_" + suffix)({.block = 64}, Buffer::from(device, values), out);
    EXPECT_EQ(out.read<T>(), expected) << suffix;
  });
}

TEST_P(LibraryTest, Votes) {
  std::vector<std::uint64_t> expected;
  for (unsigned thread = 0; thread < 64; ++thread) {
    const bool isLow = thread % warpSize < 16;
    const std::uint64_t high = warpSize == 32 ? 0x49240000 : 0x9249249249240000;
    expected.insert(expected.end(), {isLow ? 0x9249 : high, isLow, !isLow, 1, 13});
  }
  const Buffer out = zeros<std::uint64_t>(expected.size());
  load(library, "votes")({.block = 64}, out);
  EXPECT_EQ(out.read<std::uint64_t>(), expected);
}

TEST_P(LibraryTest, HasABarrierAtEachLevel) {
  const auto check = [&](const char *kernel, std::uint32_t group, std::uint32_t cluster = 1) {
    if (refuses(library, kernel)) return;
    std::vector<std::uint32_t> values(4 * 128);
    std::iota(values.begin(), values.end(), 0);
    const Buffer buffer = Buffer::from(device, values);
    load(library, kernel)({.grid = 4, .block = 128, .cluster = cluster, .cooperative = group == 4 * 128}, buffer, group,
                          5);
    for (auto first = values.begin(); first != values.end(); first += group)
      std::rotate(first, first + 5, first + group);
    EXPECT_EQ(buffer.read<std::uint32_t>(), values) << kernel;
  };
  const std::uint32_t cluster = hasClusters ? 2 : 1;
  check("rotateInWarp", warpSize);
  check("rotateInBlock", 128);
  check("rotateInCluster", 128 * cluster, cluster);
  check("rotateInGrid", 4 * 128);
  if (refuses(library, "rotateInGrid")) return;
  load(library, "rotateInGrid")({.grid = 2}, zeros<std::uint32_t>(2), 2, 1);
  EXPECT_ERROR(Fault, "a grid barrier needs a cooperative launch", device.synchronize());
}

TEST_P(LibraryTest, GivesDynamicSharedMemory) {
  const Buffer values = Buffer::from(device, std::vector{1, 2, 3, 4, 5, 6});
  load(library, "reverse")({.grid = 2, .block = 3, .sharedBytes = 12}, values);
  EXPECT_THAT(values.read<int>(), ElementsAre(3, 2, 1, 6, 5, 4));
}

TEST_P(LibraryTest, UpdatesAtomically) {
  forEachType([&]<class T>(const std::string &suffix, T) {
    std::vector<T> values = samples<T>(320);
    const Buffer exchanged = Buffer::from(device, values), cells = zeros<T>(5);
    load(library, "atomics_" + suffix)({.grid = 5, .block = 64}, exchanged, cells, 0, 1);
    values.push_back(0);
    std::ranges::sort(values);
    const T sum = std::accumulate(values.begin(), values.end(), T());
    EXPECT_THAT(cells.read<T>(), ElementsAre(sum, values.front(), values.back(), sum, testing::_)) << suffix;
    std::vector<T> seen = exchanged.read<T>();
    seen.push_back(cells.read<T>().back());
    std::ranges::sort(seen);
    EXPECT_EQ(seen, values) << suffix;

    if constexpr (std::is_integral_v<T>) {
      const Buffer bits = Buffer::from(device, std::vector<T>{T(-1), 0x100, 0x100});
      load(library, "bits_" + suffix)({.block = 3}, Buffer::from(device, std::vector<T>{0b0111, 0b1101, T(-3)}), bits);
      EXPECT_THAT(bits.read<T>(), ElementsAre(0b0101, T(-1), T(0x10a ^ -3))) << suffix;
    }
  });
}

TEST_P(LibraryTest, OrdersMemoryBetweenBlocks) {
  if (refuses(library, "relay")) return;
  const Buffer total = zeros<std::uint32_t>(1);
  load(library, "relay")({.grid = 6, .cooperative = true}, zeros<std::uint32_t>(1), total);
  EXPECT_THAT(total.read<std::uint32_t>(), ElementsAre((((1 * 3 + 2) * 3 + 3) * 3 + 4) * 3 + 5));
}

TEST_P(LibraryTest, KeepsAllocationsBetweenLaunches) {
  const Buffer blocks = zeros<void *>(4), out = zeros<std::uint64_t>(4);
  const Function allocate = load(library, "allocate"), release = load(library, "release");
  allocate({.block = 4}, blocks);
  release({.block = 4}, blocks, out);
  EXPECT_THAT(out.read<std::uint64_t>(), ElementsAre(77, 1, 4, 9));
}

TEST_P(LibraryTest, Prints) {
  const Function print = load(library, "print");
  testing::internal::CaptureStdout();
  print({}, 2.5F);
  device.synchronize();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "first -7 2.50 1099511627776\nsecond 3 2.5\n");
}

TEST_P(LibraryTest, TellsTheTime) {
  if (refuses(library, "waitFor")) return;
  const Function waitFor = load(library, "waitFor");
  const Buffer ticks = zeros<std::uint64_t>(1);
  const auto start = std::chrono::steady_clock::now();
  waitFor({}, std::uint64_t{5'000'000}, ticks);
  EXPECT_GT(ticks.read<std::uint64_t>()[0], 100'000U);
  EXPECT_GT(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(3));
}

} // namespace

LibrarySource::LibrarySource(std::string name, std::string ir, std::vector<Refusal> refusals)
    : TestSource(std::move(name), std::move(ir), std::move(refusals)) {
  librarySources().push_back(this);
}

} // namespace gridkiln
