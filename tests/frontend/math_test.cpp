// The prelude's math against the host's C library: a wrong name or type in a declaration shows as a wrong value.
#include "frontend/frontend_test.h"

#include <cmath>

namespace gridkiln {
namespace {

struct Case {
  std::string call;
  double expected;
};

constexpr double x = 0.625, y = 2.75;

#define SAME(call)                                                                                                     \
  Case { #call, double(std::call) }

std::vector<Case> cases() {
  return {SAME(acos(x)),
          SAME(acosh(y)),
          SAME(asin(x)),
          SAME(asinh(x)),
          SAME(atan(x)),
          SAME(atan2(x, y)),
          SAME(atanh(x)),
          SAME(cbrt(x)),
          SAME(ceil(x)),
          SAME(copysign(x, -y)),
          SAME(cos(x)),
          SAME(cosh(x)),
          SAME(erf(x)),
          SAME(erfc(x)),
          SAME(exp(x)),
          SAME(exp2(x)),
          SAME(expm1(x)),
          SAME(fabs(-x)),
          SAME(fdim(y, x)),
          SAME(floor(y)),
          SAME(fma(x, y, x)),
          SAME(fmax(x, y)),
          SAME(fmin(x, y)),
          SAME(fmod(y, x)),
          SAME(hypot(x, y)),
          SAME(ilogb(y)),
          SAME(ldexp(x, 3)),
          SAME(lgamma(x)),
          SAME(llrint(y)),
          SAME(llround(y)),
          SAME(log(x)),
          SAME(log10(x)),
          SAME(log1p(x)),
          SAME(log2(x)),
          SAME(logb(y)),
          SAME(lrint(y)),
          SAME(lround(y)),
          SAME(nearbyint(y)),
          SAME(nextafter(x, y)),
          SAME(pow(x, y)),
          SAME(pow(x, 3)),
          SAME(pow(2, y)),
          SAME(remainder(y, x)),
          SAME(rint(y)),
          SAME(round(4 * x)),
          SAME(scalbln(x, 3)),
          SAME(scalbn(x, 3)),
          SAME(sin(x)),
          SAME(sinh(x)),
          SAME(sqrt(x)),
          SAME(tan(x)),
          SAME(tanh(x)),
          SAME(tgamma(x)),
          SAME(trunc(y)),
          SAME(abs(-x)),
          SAME(isnan(x)),
          SAME(isfinite(x)),
          SAME(signbit(-x)),
          SAME(fpclassify(x)),
          SAME(isless(x, y)),
          {"min(x, y)", x},
          {"max(x, 2.0)", 2},
          {"rsqrt(x)", 1 / std::sqrt(x)},
          {"rcbrt(x)", 1 / std::cbrt(x)},
          {"exp10(x)", std::pow(10, x)},
          {"sinpi(x)", std::sin(M_PI * x)},
          {"cospi(x)", std::cos(M_PI * x)},
          {"erf(erfinv(x))", x},
          {"erfc(erfcinv(x))", x},
          {"erfcx(x)", std::exp(x * x) * std::erfc(x)},
          {"normcdf(normcdfinv(x))", x},
          {"rhypot(x, y)", 1 / std::hypot(x, y)},
          {"norm3d(x, y, x)", std::hypot(x, y, x)},
          {"rnorm4d(x, x, x, x)", 0.5 / x},
          {"j0(x) + jn(2, x) + y1(x)", j0(x) + jn(2, x) + y1(x)},
          {"(a = frexp(y, &n), a + n)", y / 4 + 2},
          {"(b = modf(y, &a), b * a)", 1.5},
          {"(a = remquo(y, x, &n), a + n)", 0.25 + 4},
          {"(sincos(x, &a, &b), a / b)", std::tan(x)},
          {"(sincospi(x, &a, &b), a / b)", std::tan(M_PI * x)}};
}

std::string sourceFor(const std::string &type, const std::vector<Case> &all) {
  std::string text = "__global__ void k(double *out, double first, double second) {\n" + type +
                     " x = first, y = second, a, b; int n;\n";
  for (const Case &each : all) text += "*out++ = " + each.call + ";\n";
  return text + "}";
}

void check(const std::string &type, const std::vector<Case> &all, double tolerance) {
  for (const Device device : Device::all()) {
    const Buffer out = Buffer::from(device, std::vector<double>(all.size()));
    compileAndLoad(device, cudaJob(sourceFor(type, all))).function()({}, out, x, y);
    const std::vector<double> values = out.read<double>();
    for (std::size_t i = 0; i < all.size(); ++i)
      EXPECT_NEAR(values[i], all[i].expected, tolerance * std::abs(all[i].expected)) << type << " " << all[i].call;
  }
}

TEST(Math, Double) { check("double", cases(), 1e-14); }

TEST(Math, Single) { check("float", cases(), 2e-6); }

TEST(Math, Approximate) {
  check("float",
        {{"__sinf(x)", std::sin(x)},
         {"__cosf(x)", std::cos(x)},
         {"__tanf(x)", std::tan(x)},
         {"__expf(x)", std::exp(x)},
         {"__exp10f(x)", std::pow(10, x)},
         {"__logf(y)", std::log(y)},
         {"__log2f(y)", std::log2(y)},
         {"__log10f(y)", std::log10(y)},
         {"__powf(x, y)", std::pow(x, y)},
         {"__fdividef(x, y)", x / y},
         {"__frsqrt_rn(x)", 1 / std::sqrt(x)},
         {"sqrtf(x) + expf(x)", std::sqrt(x) + std::exp(x)}},
        1e-5);
}

} // namespace
} // namespace gridkiln
