// The math functions that libdevice has and OpenCL lacks, on top of those that it has.
#include "library.h"

#define DECLARE_BUILTINS(T)                                                                                            \
  [[gnu::const]] T sin(T), cos(T), sinpi(T), cospi(T), cbrt(T), exp(T), log(T), erf(T), erfc(T), sqrt(T), fabs(T),     \
      trunc(T), rint(T), copysign(T, T), hypot(T, T), fmod(T, T), remainder(T, T), ldexp(T, int), fma(T, T, T);        \
  [[gnu::const]] int ilogb(T);
DECLARE_BUILTINS(float)
DECLARE_BUILTINS(double)

namespace {

template <typename T> constexpr T infinity = T(__builtin_inf());
template <typename T> constexpr T notANumber = T(__builtin_nan(""));
/// The slope of `erf` at zero.
template <typename T> constexpr T slope = T(1.1283791670955125739);
template <typename T> constexpr T rootOfTwo = T(1.4142135623730950488);

template <typename T> T splitExponent(T x, int *exponent) {
  *exponent = x != 0 && fabs(x) < infinity<T> ? ilogb(x) + 1 : 0;
  return ldexp(x, -*exponent);
}

template <typename T> T splitFraction(T x, T *whole) {
  *whole = trunc(x);
  return copysign(x == *whole ? 0 : x - *whole, x);
}

/// With three bits of the quotient, as NVIDIA's.
template <typename T> T remainderAndQuotient(T x, T y, int *quotient) {
  const T rest = remainder(x, y), size = fabs(y);
  const T multiples = fmod(fabs(x), 8 * size) / size - (x < 0 ? -rest : rest) / size;
  const int low = __builtin_isnan(multiples) ? 0 : int(rint(multiples)) & 7;
  *quotient = (x < 0) != (y < 0) ? -low : low;
  return rest;
}

template <typename T> T norm(int count, const T *values) {
  T length = 0;
  for (int index = 0; index < count; ++index) length = hypot(length, values[index]);
  return length;
}

/// Far out `erfc` underflows, and an asymptotic series is exact to the last bit.
template <typename T> T erfcScaled(T x) {
  if (x > (sizeof(T) == 4 ? 6 : 12)) {
    T sum = 1;
    for (int k = 16; k > 0; --k) sum = 1 - sum * T(2 * k - 1) / (2 * x * x);
    return sum * (slope<T> / 2) / x;
  }
  const T square = x * x, scaled = exp(square) * erfc(x);
  return scaled == infinity<T> ? scaled : fma(scaled, fma(x, x, -square), scaled);
}

/// Newton's method, for a size of at most one half.
template <typename T> T erfInverseNearZero(T y) {
  T x = y / slope<T>;
  for (int step = 0; step < 5 && y != 0; ++step) x -= (erf(x) - y) * exp(x * x) / slope<T>;
  return x;
}

/// Newton's method on the logarithm, for at most one half.
template <typename T> T erfcInverseOfTail(T y) {
  if (!(y > 0)) return y == 0 ? infinity<T> : notANumber<T>;
  T x = sqrt(-log(y));
  for (int step = 0; step < 6; ++step) {
    const T scaled = erfcScaled(x);
    x += (x < 3 ? log(erfc(x) / y) : log(scaled) - fma(x, x, log(y))) * scaled / slope<T>;
  }
  return x;
}

template <typename T> T erfInverse(T y) {
  return fabs(y) < T(0.5) ? erfInverseNearZero(y) : copysign(erfcInverseOfTail(1 - fabs(y)), y);
}

template <typename T> T erfcInverse(T y) {
  if (y > T(0.5) && y < T(1.5)) return erfInverseNearZero(1 - y);
  return copysign(erfcInverseOfTail(y < 1 ? y : 2 - y), 1 - y);
}

/// The tail magnifies the rounding of the argument, so that is made up for.
template <typename T> T normalDistribution(T x) {
  constexpr T factor = rootOfTwo<T> / 2;
  constexpr T factorError = sizeof(T) == 4 ? T(1.21016175e-8) : T(-4.8336466567264565e-17);
  const T t = -x * factor, tail = erfc(t) / 2;
  return t > 1 && tail != 0 ? fma(tail, -2 * t * (fma(-x, factor, -t) - x * factorError), tail) : tail;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_MATH(T, f)                                                                                              \
  extern "C" {                                                                                                         \
  void __nv_sincos##f(T x, T *sine, T *cosine) { *sine = sin(x), *cosine = cos(x); }                                   \
  void __nv_sincospi##f(T x, T *sine, T *cosine) { *sine = sinpi(x), *cosine = cospi(x); }                             \
  T __nv_frexp##f(T x, int *exponent) { return splitExponent(x, exponent); }                                           \
  T __nv_modf##f(T x, T *whole) { return splitFraction(x, whole); }                                                    \
  T __nv_remquo##f(T x, T y, int *quotient) { return remainderAndQuotient(x, y, quotient); }                           \
  T __nv_nan##f(const char *) { return notANumber<T>; }                                                                \
  T __nv_rcbrt##f(T x) { return 1 / cbrt(x); }                                                                         \
  T __nv_rhypot##f(T x, T y) { return 1 / hypot(x, y); }                                                               \
  T __nv_norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                                                    \
  T __nv_rnorm3d##f(T x, T y, T z) { return 1 / hypot(hypot(x, y), z); }                                               \
  T __nv_norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); }                                     \
  T __nv_rnorm4d##f(T x, T y, T z, T w) { return 1 / hypot(hypot(x, y), hypot(z, w)); }                                \
  T __nv_norm##f(int count, const T *values) { return norm(count, values); }                                           \
  T __nv_rnorm##f(int count, const T *values) { return 1 / norm(count, values); }                                      \
  T __nv_erfcx##f(T x) { return erfcScaled(x); }                                                                       \
  T __nv_erfinv##f(T x) { return erfInverse(x); }                                                                      \
  T __nv_erfcinv##f(T x) { return erfcInverse(x); }                                                                    \
  T __nv_normcdf##f(T x) { return normalDistribution(x); }                                                             \
  T __nv_normcdfinv##f(T x) { return 0 - rootOfTwo<T> * erfcInverse(2 * x); }                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_MATH(float, f)
DEFINE_MATH(double, )
