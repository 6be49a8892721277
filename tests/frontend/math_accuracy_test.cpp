// The CPU device's math against `long double`, within the errors that the CUDA programming guide states. Those count
// representable numbers from the correctly rounded result.
#include "frontend/frontend_test.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <random>

namespace gridkiln {
namespace {

using Wide = long double;
constexpr Wide pi = std::numbers::pi_v<Wide>;

struct Case {
  std::string call;
  int singleBound, doubleBound;
  Wide (*reference)(Wide x, Wide y);
};

Wide sinPi(Wide x) {
  const Wide turn = std::remainder(x, 2), folded = std::abs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn;
  return folded == 0 ? std::copysign(0, x) : std::sin(pi * folded);
}

Wide cosPi(Wide x) { return std::sin(pi * (0.5 - std::abs(std::remainder(x, 2)))); }

#define CASE(call, singleBound, doubleBound, reference)                                                                \
  Case {                                                                                                               \
    #call, singleBound, doubleBound,                                                                                   \
        []([[maybe_unused]] Wide x, [[maybe_unused]] Wide y) -> Wide { return reference; }                             \
  }
#define SAME(call, singleBound, doubleBound) CASE(call, singleBound, doubleBound, std::call)

const std::vector<Case> cases = {SAME(exp(x), 2, 1),
                                 SAME(exp2(x), 2, 1),
                                 CASE(exp10(x), 2, 1, exp10l(x)),
                                 SAME(expm1(x), 1, 1),
                                 SAME(sinh(x), 3, 2),
                                 SAME(cosh(x), 2, 1),
                                 SAME(tanh(x), 2, 1),
                                 SAME(erf(x), 2, 2),
                                 SAME(erfc(x), 4, 5),
                                 CASE(normcdf(x), 5, 5, std::erfc(-x / std::sqrt(2.0L)) / 2),
                                 SAME(log(x), 1, 1),
                                 SAME(log2(x), 1, 1),
                                 SAME(log10(x), 2, 1),
                                 SAME(log1p(x), 1, 1),
                                 SAME(asinh(x), 3, 3),
                                 SAME(acosh(x), 4, 3),
                                 SAME(atanh(x), 3, 2),
                                 SAME(pow(x, y), 4, 2),
                                 SAME(pow(x, 3), 4, 2),
                                 SAME(cbrt(x), 1, 1),
                                 CASE(rcbrt(x), 1, 1, 1 / std::cbrt(x)),
                                 CASE(rsqrt(x), 2, 1, 1 / std::sqrt(x)),
                                 SAME(hypot(x, y), 3, 2),
                                 SAME(sin(x), 2, 2),
                                 SAME(cos(x), 2, 2),
                                 SAME(tan(x), 4, 2),
                                 CASE(sinpi(x), 1, 2, sinPi(x)),
                                 CASE(cospi(x), 1, 2, cosPi(x)),
                                 CASE((sincos(x, &a, &b), a), 2, 2, std::sin(x)),
                                 CASE((sincos(x, &a, &b), b), 2, 2, std::cos(x)),
                                 CASE((sincospi(x, &a, &b), a), 1, 2, sinPi(x)),
                                 CASE((sincospi(x, &a, &b), b), 1, 2, cosPi(x)),
                                 SAME(asin(x), 2, 2),
                                 SAME(acos(x), 2, 2),
                                 SAME(atan(x), 2, 2),
                                 SAME(atan2(y, x), 3, 2),
                                 SAME(round(x), 0, 0),
                                 SAME(fmod(x, y), 0, 0)};

/// The approximate functions are the precise ones here, and so are LLVM's intrinsics.
const std::vector<Case> singleCases = {
    CASE(__nv_fast_expf(x), 2, 0, std::exp(x)),       CASE(__nv_fast_exp10f(x), 2, 0, exp10l(x)),
    CASE(__nv_fast_logf(x), 1, 0, std::log(x)),       CASE(__nv_fast_log2f(x), 1, 0, std::log2(x)),
    CASE(__nv_fast_log10f(x), 2, 0, std::log10(x)),   CASE(__nv_fast_sinf(x), 2, 0, std::sin(x)),
    CASE(__nv_fast_cosf(x), 2, 0, std::cos(x)),       CASE(__nv_fast_tanf(x), 4, 0, std::tan(x)),
    CASE(__frsqrt_rn(x), 0, 0, 1 / std::sqrt(x)),     CASE(__builtin_expf(x), 2, 0, std::exp(x)),
    CASE(__builtin_powf(x, y), 4, 0, std::pow(x, y)), CASE(__builtin_fmodf(x, y), 0, 0, std::fmod(x, y))};

template <class T> using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Pairs of arguments: all special values with one another, then random ones of many kinds.
template <class T> std::vector<std::array<T, 2>> arguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special;
  for (const T size : std::initializer_list<T>{0, 0.5, 1, 1.5, 2, 3, 27, 1000, 1 / Limits::epsilon() + 1,
                                               2 / Limits::epsilon(), Limits::min(), Limits::denorm_min(),
                                               Limits::max(), Limits::infinity(), Limits::quiet_NaN()})
    special.insert(special.end(), {size, -size});
  std::vector<std::array<T, 2>> pairs;
  for (const T x : special)
    for (const T y : special) pairs.push_back({x, y});

  std::mt19937_64 random(1);
  const auto within = [&](double limit) { return std::uniform_real_distribution(-limit, limit)(random); };
  const auto draw = [&] {
    const Wide kinds[] = {std::bit_cast<T>(static_cast<Bits<T>>(random())),
                          within(1),
                          within(2),
                          within(7),
                          within(1.1 * Limits::max_exponent),
                          within(1) * std::exp2(within(50) - 20),
                          1 + within(1) * std::exp2(-std::abs(within(Limits::digits))),
                          pi / 2 * std::round(std::exp2(std::abs(within(24))))};
    return static_cast<T>(kinds[random() % std::size(kinds)]);
  };
  while (pairs.size() < 8192) {
    const T x = draw();
    // A power anywhere in the range of the type.
    const auto far = static_cast<T>(within(1.1 * Limits::max_exponent) / std::log2(std::abs(x)));
    pairs.push_back({x, random() % 2 != 0 ? draw() : far});
  }
  return pairs;
}

template <class T> bool isWithin(T got, T wanted, int bound) {
  if (std::isnan(wanted) || std::isnan(got)) return std::isnan(wanted) && std::isnan(got);
  if (std::signbit(got) != std::signbit(wanted) || std::isinf(got) != std::isinf(wanted)) return false;
  const auto first = std::bit_cast<Bits<T>>(got), second = std::bit_cast<Bits<T>>(wanted);
  return std::max(first, second) - std::min(first, second) <= static_cast<Bits<T>>(bound);
}

/// The results of each call in turn, for all the pairs.
template <class T>
std::vector<T> evaluate(const std::string &target, const std::vector<Case> &all,
                        const std::vector<std::array<T, 2>> &pairs) {
  std::string source = "using T = " + std::string(sizeof(T) == 4 ? "float" : "double") + R"(;
    extern "C" __device__ float __nv_fast_expf(float), __nv_fast_exp10f(float), __nv_fast_logf(float),
        __nv_fast_log2f(float), __nv_fast_log10f(float), __nv_fast_sinf(float), __nv_fast_cosf(float),
        __nv_fast_tanf(float);
    __global__ void k(const T *in, T *out) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x, count = gridDim.x * blockDim.x;
      T x = in[2 * i], y = in[2 * i + 1], a, b;)";
  for (const Case &each : all) source += "out[i] = " + each.call + "; out += count;\n";
  Job job = cudaJob(source + "}");
  job.target = target;
  const Device device("cpu");
  const Buffer out(device, all.size() * pairs.size() * sizeof(T));
  const auto threads = static_cast<unsigned>(std::min<std::size_t>(pairs.size(), 256));
  compileAndLoad(device, job)
      .function()({.grid = static_cast<unsigned>(pairs.size()) / threads, .block = threads},
                  Buffer::from(device, pairs), out);
  return out.read<T>();
}

/// Level 1 has no fused multiply-add.
const std::array targets = {"cpu_v1", "cpu"};

template <class T> void check(const std::vector<Case> &all) {
  const std::vector<std::array<T, 2>> pairs = arguments<T>();
  std::vector<T> wanted;
  for (const Case &each : all)
    for (const auto &[x, y] : pairs) wanted.push_back(static_cast<T>(each.reference(x, y)));
  for (const char *target : targets) {
    const std::vector<T> got = evaluate(target, all, pairs);
    int failures = 0;
    for (std::size_t i = 0; i < got.size() && failures < 20; ++i) {
      const Case &each = all[i / pairs.size()];
      if (isWithin(got[i], wanted[i], sizeof(T) == 4 ? each.singleBound : each.doubleBound)) continue;
      const auto [x, y] = pairs[i % pairs.size()];
      ADD_FAILURE() << std::hexfloat << target << ": " << each.call << " for x = " << x << " and y = " << y << " is "
                    << got[i] << ", not " << wanted[i];
      ++failures;
    }
  }
}

TEST(MathAccuracy, Single) { check<float>(cases); }
TEST(MathAccuracy, Double) { check<double>(cases); }
TEST(MathAccuracy, ApproximateFunctionsAndIntrinsics) { check<float>(singleCases); }

template <class T> void checkExactResults() {
  const std::vector<Case> all = {SAME(pow(x, y), 0, 0),
                                 SAME(pow(-x, y), 0, 0),
                                 CASE(cbrt(x * x * x), 0, 0, x),
                                 CASE(log2(exp2(x)), 0, 0, x),
                                 CASE(log10(exp10(y)), 0, 0, y),
                                 CASE(rsqrt(exp2(2 * x)), 0, 0, std::exp2(-x)),
                                 CASE(hypot(3 * x, 4 * x), 0, 0, 5 * x),
                                 CASE(cos(x - x) + exp(x - x) + log(x / x), 0, 0, 2 + 0 * x)};
  std::vector<std::array<T, 2>> pairs;
  for (int x = 1; x <= 16; ++x)
    for (int y = 0; y <= 6; ++y) pairs.push_back({T(x), T(y)});
  std::vector<T> wanted;
  for (const Case &each : all)
    for (const auto &[x, y] : pairs) wanted.push_back(static_cast<T>(each.reference(x, y)));
  for (const char *target : targets) EXPECT_EQ(evaluate(target, all, pairs), wanted) << target;
}

TEST(MathAccuracy, WholeResultsAreExact) {
  checkExactResults<float>();
  checkExactResults<double>();
}

/// With a double in the kernel the flushing is done by instructions, and otherwise by the processor.
TEST(MathAccuracy, FlushingTouchesOnlySinglePrecision) {
  constexpr float tiny = 0x1p-130F, small = 0x1p-100F;
  for (const bool hasDouble : {false, true}) {
    Job job = cudaJob(std::string(R"(__global__ void k(float *f, double *d, float tiny, float small, float large) {
      f[0] = tiny * large;
      f[1] = small / large;
      f[2] = tiny > 0;
      f[3] = expf(-95 + small);
      f[4] = logf(tiny);
      f[5] = rsqrtf(tiny);
      f[6] = powf(small, 1.3f);
      f[7] = tiny;
      f[8] = small * large;)") +
                      (hasDouble ? "*d *= large; }" : "}"));
    job.options.flushDenormals = true;
    const Device device("cpu");
    const Buffer singles = Buffer::from(device, std::vector<float>(9, -1)),
                 wide = Buffer::from(device, std::array{0x1p-1070});
    compileAndLoad(device, job).function()({}, singles, wide, tiny, small, 0x1p30F);
    EXPECT_THAT(singles.read<float>(), testing::ElementsAre(0, 0, 0, 0, -INFINITY, INFINITY, 0, tiny, 0x1p-70F));
    EXPECT_EQ(wide.read<double>()[0], hasDouble ? 0x1p-1040 : 0x1p-1070);
  }
  const volatile float onHost = tiny;
  EXPECT_EQ(std::bit_cast<std::uint32_t>(onHost * 2), 1U << 20);
}

TEST(MathAccuracy, FrexpTakesAnyWidthOfExponent) {
  const Device device("cpu");
  const Buffer out = Buffer::from(device, std::array<std::int64_t, 2>{});
  compileAndLoad(device, {.source = {"k.ll", R"(
    define ptx_kernel void @k(ptr %out, float %x) {
      %long = call {float, i64} @llvm.frexp.f32.i64(float %x)
      %short = call {float, i16} @llvm.frexp.f32.i16(float %x)
      %first = extractvalue {float, i64} %long, 1
      %narrow = extractvalue {float, i16} %short, 1
      %second = sext i16 %narrow to i64
      store i64 %first, ptr %out
      %next = getelementptr i64, ptr %out, i32 1
      store i64 %second, ptr %next
      ret void
    })"}})
      .function()({}, out, 0x1p-7F);
  EXPECT_THAT(out.read<std::int64_t>(), testing::ElementsAre(-6, -6));
}

TEST(MathAccuracy, CommonFunctionsCallNothing) {
  Job job = cudaJob(R"(__global__ void k(float *f, double *d) {
    *f = erff(tanhf(powf(logf(expf(*f)), atan2f(*f, cbrtf(*f))))) + __builtin_log2f(*f);
    *d = erf(tanh(pow(log(exp(*d)), atan2(*d, cbrt(*d))))) + __builtin_log2(*d); })");
  job.target = "cpu_v1";
  job.options.format = Format::Llvm;
  EXPECT_THAT(compile(job).code, testing::Not(testing::ContainsRegex("@(gridkiln.host|__|llvm.log)")));
}

} // namespace
} // namespace gridkiln
