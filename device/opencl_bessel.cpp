// Bessel functions, which OpenCL lacks. All are computed in `double`.
[[gnu::const]] double sin(double), cos(double), log(double), sqrt(double), cbrt(double), fabs(double);

namespace {

constexpr double pi = 3.14159265358979323846, infinity = __builtin_inf(), notANumber = __builtin_nan("");

/// Of the first and the second kind, for the orders 0 and 1.
struct LowOrders {
  double j[2], y[2];
};

/// Hankel's expansion.
LowOrders farOut(double x) {
  if (x == infinity) return {};
  LowOrders result;
  double cosine = cos(x) + sin(x), sine = sin(x) - cos(x);
  for (int order = 0; order < 2; ++order) {
    double sums[2] = {1, 0}, term = 1;
    for (int k = 1; k < 24; ++k) {
      term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (k % 2 == 0 ? -8.0 * k : 8.0 * k) / x;
      sums[k % 2] += term;
    }
    const double size = sqrt(pi) * sqrt(x), turned = -cosine;
    result.j[order] = (sums[0] * cosine - sums[1] * sine) / size;
    result.y[order] = (sums[0] * sine + sums[1] * cosine) / size;
    cosine = sine;
    sine = turned;
  }
  return result;
}

/// For `x` of at least zero. In the middle, Miller's recurrence gives the first kind and Neumann's series the second.
LowOrders lowOrders(double x) {
  if (!(x < 25)) return farOut(x);
  if (x == 0) return {{1, 0}, {-infinity, -infinity}};
  constexpr double eulerLessLogOfTwo = -0.11593151565841244881;
  const double logarithm = log(x) + eulerLessLogOfTwo, square = x * x / 4;
  if (x < 1e-5)
    return {{1 - square, x / 2 * (1 - square / 2)},
            {2 / pi * (logarithm * (1 - square) + square), x / pi * (logarithm - 0.5) - 2 / pi / x}};
  double even = 1, above = 0, total = 0, series = 0, slope = 0;
  for (int k = int(x) / 2 + 20; k > 0; --k) {
    const double below = 4 * k * even / x - above, weight = k % 2 == 0 ? k : -k;
    total += 2 * even;
    series += 2 * even / weight;
    slope += (below - above) / weight;
    even = (4 * k - 2) * below / x - even;
    above = below;
  }
  total += even;
  const double zeroth = even / total, first = above / total;
  return {{zeroth, first},
          {2 / pi * (logarithm * zeroth - series / total), 2 / pi * (logarithm * first - zeroth / x + slope / total)}};
}

double climb(const double *low, int order, double x) {
  double before = low[0], value = low[order != 0];
  for (int k = 1; k < order && fabs(value) < infinity; ++k) {
    const double next = 2.0 * k / x * value - before;
    before = value;
    value = next;
  }
  return value;
}

/// Climbing is stable only up to the order `x`. The ratios of those beyond come from a continued fraction.
double firstKind(int order, double x) {
  if (order < 0) return notANumber;
  const double size = fabs(x);
  const int reached = order > 1 && size < order ? int(size) : order;
  double value = climb(lowOrders(size).j, reached, size), ratio = 0;
  for (long k = reached < order ? order + 30L + 10 * int(cbrt(size)) : 0; k > reached; --k) {
    ratio = size / (double(2 * k) - size * ratio);
    if (k <= order) value *= ratio;
  }
  return order % 2 != 0 && __builtin_signbit(x) ? -value : value;
}

double secondKind(int order, double x) { return order < 0 || x < 0 ? notANumber : climb(lowOrders(x).y, order, x); }

/// Every term of the power series has the same sign.
double modified(int order, double x) {
  double term = order == 0 ? 1 : x / 2, sum = x == x ? term : x;
  for (int k = 1; fabs(term) > 1e-18 * fabs(sum); ++k) sum += term *= x * x / (4.0 * k * (k + order));
  return sum;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_BESSEL(T, f)                                                                                            \
  extern "C" {                                                                                                         \
  T __nv_j0##f(T x) { return firstKind(0, x); }                                                                        \
  T __nv_j1##f(T x) { return firstKind(1, x); }                                                                        \
  T __nv_jn##f(int order, T x) { return firstKind(order, x); }                                                         \
  T __nv_y0##f(T x) { return secondKind(0, x); }                                                                       \
  T __nv_y1##f(T x) { return secondKind(1, x); }                                                                       \
  T __nv_yn##f(int order, T x) { return secondKind(order, x); }                                                        \
  T __nv_cyl_bessel_i0##f(T x) { return modified(0, x); }                                                              \
  T __nv_cyl_bessel_i1##f(T x) { return modified(1, x); }                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_BESSEL(float, f)
DEFINE_BESSEL(double, )
