// The functions of libdevice that ROCm's math library lacks. Each computes in double precision.

#define EXPORT(name) asm("gridkiln.math." name)

extern "C" {
[[gnu::const]] double __ocml_j0_f64(double), __ocml_j1_f64(double), __ocml_y0_f64(double), __ocml_y1_f64(double);
[[gnu::const]] double __ocml_hypot_f64(double, double);
}

double besselJ(int order, double x) EXPORT("jn");
double besselY(int order, double x) EXPORT("yn");
double norm(int count, const double *values) EXPORT("norm");
double inverseNorm(int count, const double *values) EXPORT("rnorm");
float besselJ(int order, float x) EXPORT("jnf");
float besselY(int order, float x) EXPORT("ynf");
float norm(int count, const float *values) EXPORT("normf");
float inverseNorm(int count, const float *values) EXPORT("rnormf");

namespace {

/// Both kinds follow f(n + 1) = 2n / x * f(n) - f(n - 1).
double recurUpward(int order, double x, double before, double current) {
  if (order == 0) return before;
  for (int n = 1; n < order && !__builtin_isinf(current); ++n) {
    const double next = 2.0 * n / x * current - before;
    before = current, current = next;
  }
  return current;
}

template <typename T> double lengthOf(int count, const T *values) {
  double length = 0;
  for (int index = 0; index < count; ++index) length = __ocml_hypot_f64(length, values[index]);
  return length;
}

} // namespace

double besselJ(int order, double x) {
  if (order < 0 || __builtin_isnan(x)) return __builtin_nan("");
  const double zeroth = __ocml_j0_f64(x), first = __ocml_j1_f64(x);
  if (order < 2 || __builtin_fabs(x) > order) return recurUpward(order, x, zeroth, first);
  // Upward, errors would grow. The ratios J(n) / J(n - 1) converge from any start that lies far enough above.
  double ratio = 0, product = 1;
  for (long n = order + 20L + long(8 * __builtin_sqrt(order)); n > 1; --n) {
    ratio = x / (2.0 * n - x * ratio);
    if (n <= order) product *= ratio;
  }
  // The two have no zero in common.
  return __builtin_fabs(first) > __builtin_fabs(zeroth) ? product * first : product * x / (2 - x * ratio) * zeroth;
}

double besselY(int order, double x) {
  return order < 0 ? __builtin_nan("") : recurUpward(order, x, __ocml_y0_f64(x), __ocml_y1_f64(x));
}

double norm(int count, const double *values) { return lengthOf(count, values); }
double inverseNorm(int count, const double *values) { return 1 / lengthOf(count, values); }
float besselJ(int order, float x) { return besselJ(order, double(x)); }
float besselY(int order, float x) { return besselY(order, double(x)); }
float norm(int count, const float *values) { return lengthOf(count, values); }
float inverseNorm(int count, const float *values) { return 1 / lengthOf(count, values); }
