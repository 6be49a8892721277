#include "library_test.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace gridkiln {
namespace {

using Words = std::array<std::uint32_t, 4>;

const LibrarySource generators("random",
#include "random.inc"
);

Words philox(Words words, std::uint64_t key) {
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = words[0] * 0xD2511F53ULL, second = words[2] * 0xCD9E8D57ULL;
    words = {std::uint32_t((second >> 32) ^ words[1] ^ (key + round * 0x9E3779B9ULL)), std::uint32_t(second),
             std::uint32_t((first >> 32) ^ words[3] ^ ((key >> 32) + round * 0xBB67AE85ULL)), std::uint32_t(first)};
  }
  return words;
}

constexpr std::uint64_t seed = 0x0123456789abcdef;

std::uint32_t wordOf(std::uint32_t thread, std::uint32_t index) {
  return philox({index / 4, 0, thread, 0}, seed)[index % 4];
}

/// The `index`th value of `T` that the thread's words make.
template <class T> T bitsOf(std::uint32_t thread, std::uint32_t index) {
  if (sizeof(T) == 4) return wordOf(thread, index);
  return std::uint64_t{wordOf(thread, 2 * index + 1)} << 32 | wordOf(thread, 2 * index);
}

// The vectors that Philox's authors publish with Random123.
TEST_P(LibraryTest, GivesPhiloxKnownAnswers) {
  const std::tuple<Words, std::uint64_t, Words> known[] = {
      {{0, 0, 0, 0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {{~0U, ~0U, ~0U, ~0U}, ~0ULL, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
       0x299f31d0a4093822,
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};
  const Function kernel = load(generators, "philox");
  for (const auto &[counter, key, answer] : known) {
    const Buffer words = Buffer::from(device, counter);
    kernel({}, words, key);
    EXPECT_THAT(words.read<std::uint32_t>(), testing::ElementsAreArray(answer));
    EXPECT_EQ(philox(counter, key), answer);
  }
}

constexpr std::uint32_t threads = 6 * 64, draws = 131;

template <class T> std::vector<T> drawn(const Function &kernel) {
  const Buffer out(kernel.device(), sizeof(T) * threads * draws);
  kernel({.grid = {3, 2}, .block = {16, 4}, .seed = seed}, out, draws);
  return out.read<T>();
}

/// Compares each value with `expected(thread, index)`, to a few rounding errors of `T` if it is a float.
template <class T> void expectStream(const std::vector<T> &values, auto expected, double roundings = 0) {
  for (std::uint32_t index = 0; index < values.size(); ++index) {
    const long double wanted = expected(index / draws, index % draws);
    const long double tolerance = roundings * std::numeric_limits<T>::epsilon() * std::max(1.0L, std::abs(wanted));
    ASSERT_LE(std::abs(values[index] - wanted), tolerance) << "value " << index << " is " << values[index];
  }
}

template <class Real, class Bits> struct Reference {
  static constexpr int width = 8 * sizeof(Bits), digits = std::numeric_limits<Real>::digits;

  static long double uniform(std::uint32_t thread, std::uint32_t index) {
    return std::ldexp(static_cast<long double>(bitsOf<Bits>(thread, index) >> (width - digits)), -digits);
  }
  static long double exponential(std::uint32_t thread, std::uint32_t index) {
    const Real rounded = Real(bitsOf<Bits>(thread, index)) + Real(0.5);
    return -std::log(std::ldexp(static_cast<long double>(rounded), -width));
  }
  static long double normal(std::uint32_t thread, std::uint32_t index) {
    const long double turn = uniform(thread, 2 * index + 1) + std::ldexp(0.5L, -digits) - 0.5L;
    return std::sqrt(2 * exponential(thread, 2 * index)) * std::sin(std::numbers::pi_v<long double> * turn);
  }
};

/// Kolmogorov and Smirnov's test, and the correlations along a stream and across neighbouring threads. A true sample
/// passes each bound with a chance above 99.9%.
template <class T> void expectDistribution(const std::vector<T> &values, auto cumulative) {
  std::vector<double> ranks(values.size());
  std::ranges::transform(values, ranks.begin(), cumulative);
  const double count = ranks.size();
  for (const std::size_t lag : {1U, 2U, 4U, draws}) {
    double sum = 0;
    for (std::size_t index = lag; index < ranks.size(); ++index)
      sum += (ranks[index] - 0.5) * (ranks[index - lag] - 0.5);
    EXPECT_LT(std::abs(12 * sum / std::sqrt(count)), 3.3) << "lag " << lag;
  }
  std::ranges::sort(ranks);
  double distance = 0;
  for (std::size_t index = 0; index < ranks.size(); ++index)
    distance = std::max({distance, ranks[index] - index / count, (index + 1) / count - ranks[index]});
  EXPECT_LT(distance * std::sqrt(count), 1.95);
}

TEST_P(LibraryTest, GivesEachThreadItsPhiloxStream) {
  expectStream(drawn<std::uint32_t>(load(generators, "u32")), bitsOf<std::uint32_t>);
  expectStream(drawn<std::uint64_t>(load(generators, "u64")), bitsOf<std::uint64_t>);
}

TEST_P(LibraryTest, DrawsFromEachDistribution) {
  const auto check = [&]<class Real, class Bits>(const std::string &suffix, Reference<Real, Bits> reference) {
    SCOPED_TRACE(suffix);
    const auto uniform = drawn<Real>(load(generators, "uniform_" + suffix));
    expectStream(uniform, reference.uniform);
    expectDistribution(uniform, [](double x) { return x; });
    const auto exponential = drawn<Real>(load(generators, "exponential_" + suffix));
    expectStream(exponential, reference.exponential, 2);
    expectDistribution(exponential, [](double x) { return -std::expm1(-x); });
    const auto normal = drawn<Real>(load(generators, "normal_" + suffix));
    expectStream(normal, reference.normal, 4);
    expectDistribution(normal, [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; });

    const Job unoptimized = {.source = generators, .kernel = "normal_" + suffix, .options = {.optimizationLevel = 0}};
    EXPECT_TRUE(normal == drawn<Real>(compileAndLoad(Device("cpu"), unoptimized).function())) << "not the CPU's bits";
  };
  check("f32", Reference<float, std::uint32_t>());
  check("f64", Reference<double, std::uint64_t>());
}

TEST_P(LibraryTest, SharesOneStreamAmongAThreadsFunctions) {
  std::vector<std::uint32_t> expected;
  // The pair that comes last does not fit in the second block of four.
  for (const std::uint32_t index : {0, 1, 2, 3, 4, 5, 6, 9}) expected.push_back(wordOf(0, index));
  for (const int level : {0, 2}) {
    const Buffer out = zeros<std::uint32_t>(8);
    load(generators, "fromCallees", level)({.seed = seed}, out);
    EXPECT_EQ(out.read<std::uint32_t>(), expected);
  }
}

TEST_P(LibraryTest, SeedsEachLaunchAndReplayAfreshUnlessTold) {
  const Function kernel = load(generators, "u64");
  const Buffer out = zeros<std::uint64_t>(1);
  const Stream stream(device);
  for (const std::optional<std::uint64_t> chosen : {std::optional<std::uint64_t>(), {0}}) {
    const auto launch = [&] { stream.launch(kernel, {.seed = chosen}, out, 1); };
    const Graph graph = stream.capture(launch);
    std::set<std::uint64_t> values;
    for (int round = 0; round < 6; ++round) {
      round < 3 ? launch() : stream.replay(graph);
      values.insert(out.read<std::uint64_t>()[0]);
    }
    EXPECT_EQ(values.size(), chosen ? 1U : 6U);
  }
}

} // namespace
} // namespace gridkiln
