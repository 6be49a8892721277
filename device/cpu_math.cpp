// The CPU device's math functions, within the errors that CUDA states. They are inlined into a kernel, and have no
// table and no branch but for a rare case, so they vectorize with it and give the same bits as in scalar code.
#include "cpu_math/angles.h"
#include "cpu_math/logarithms.h"

using namespace math;

#define HOST(type, name, ...) [[gnu::const]] type name(__VA_ARGS__) noexcept asm("gridkiln.host." #name)
HOST(double, sin, double);
HOST(double, cos, double);
HOST(double, tan, double);
HOST(float, fmodf, float, float);

namespace {

/// `usual` is right for all but a large angle.
template <class T> MATH_INLINE T unlessLarge(T x, T usual, double (*host)(double)) {
  if (abs(x) >= largeAngle<T>) [[unlikely]]
    return static_cast<T>(host(x));
  return usual;
}

template <class T> MATH_INLINE T round(T x) {
  const T nearest = nearestInteger(abs(x));
  return withSignOf(choose(abs(x) - nearest == T(0.5), nearest + 1, nearest), x);
}

/// Exact in double precision, while the quotient is short.
MATH_INLINE float fmod(float x, float y) {
  const double size = abs(x), step = abs(y), count = size / step;
  const bool isShort = count < 0x1p28 && step < infinity<double>;
  if (!isShort) [[unlikely]]
    return fmodf(x, y);
  const double rest = mulAdd(nearestInteger(count), -step, size);
  return withSignOf(float(choose(rest < 0, rest + step, rest)), x);
}

} // namespace

#define DEFINE(type, name, result, ...)                                                                                \
  extern "C" [[gnu::flatten]] type __gridkiln_math_##name(__VA_ARGS__) { return result; }
#define SINGLE(name, result) DEFINE(float, name##f, result, float x)
#define BOTH(name, result) SINGLE(name, result) DEFINE(double, name, result, double x)
#define BOTH_OF_TWO(name)                                                                                              \
  DEFINE(float, name##f, name(x, y), float x, float y) DEFINE(double, name, name(x, y), double x, double y)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SINE_AND_COSINE(type, suffix)                                                                                  \
  DEFINE(void, sincos##suffix,                                                                                         \
         void((*sine = __gridkiln_math_sin##suffix(x), *cosine = __gridkiln_math_cos##suffix(x))), type x, type *sine, \
         type *cosine)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
BOTH(exp, exp(x))
BOTH(exp2, exp2(x))
BOTH(exp10, exp10(x))
BOTH(expm1, expm1(x))
BOTH(sinh, sinh(x))
BOTH(cosh, cosh(x))
BOTH(tanh, tanh(x))
BOTH(erf, erf(x))
SINGLE(erfc, float(roughErfc(x)))
SINGLE(normcdf, float(roughErfc(x * -0.7071067811865476) / 2))

BOTH(log, log(x))
BOTH(log2, log2(x))
BOTH(log10, log10(x))
BOTH(log1p, log1p(x))
SINGLE(asinh, asinh(x))
SINGLE(acosh, acosh(x))
SINGLE(atanh, atanh(x))
BOTH_OF_TWO(pow)
DEFINE(double, powi, pow<double>(x, y), double x, int y)
BOTH(cbrt, cubeRoot<1>(x))
BOTH(rcbrt, cubeRoot<-1>(x))
BOTH(rsqrt, rsqrt(x))
BOTH_OF_TWO(hypot)

BOTH(sin, unlessLarge(x, flipSign(angleOf(abs(x)).sine(), bitsOf(x)), sin))
BOTH(cos, unlessLarge(x, angleOf(abs(x)).sine(1), cos))
BOTH(tan, unlessLarge(x, flipSign(angleOf(abs(x)).tangent(), bitsOf(x)), tan))
BOTH(sinpi, sinpi(x))
BOTH(cospi, cospi(x))
SINE_AND_COSINE(float, f)
SINE_AND_COSINE(double, )
SINE_AND_COSINE(float, pif)
SINE_AND_COSINE(double, pi)
BOTH(asin, asin(x))
BOTH(acos, acos(x))
BOTH(atan, atan2(x, decltype(x){1}))
BOTH_OF_TWO(atan2)

BOTH(round, round(x))
DEFINE(float, fmodf, fmod(x, y), float x, float y)
// clang-format on
