// The math library. What is one instruction is an LLVM intrinsic, and needs no libdevice.
//
// The standard's functions are put into `std` here, before any standard header: seeing a device function of the same
// signature, Clang leaves the library's `constexpr` one to the host.

namespace __gridkiln {
/// `double`, for arguments of mixed or integer types.
template <class... T> using Promoted = typename EnableIf<((__is_arithmetic(T) || __is_enum(T)) && ...), double>::Type;
} // namespace __gridkiln

// A shape gives a function's parameters for the precision T, and the overload for other argument types.
#define __GK_X(T) T
#define __GK_XX(T) T, T
#define __GK_XXX(T) T, T, T
#define __GK_XXXX(T) T, T, T, T
#define __GK_XI(T) T, int
#define __GK_IX(T) int, T
#define __GK_PROMOTE_X(name)                                                                                           \
  template <class A, class = __gridkiln::Promoted<A>> __GK_INLINE auto name(A a) -> decltype(name(0.0)) {              \
    return name(double(a));                                                                                            \
  }
#define __GK_PROMOTE_XX(name)                                                                                          \
  template <class A, class B, class = __gridkiln::Promoted<A, B>>                                                      \
  __GK_INLINE auto name(A a, B b) -> decltype(name(0.0, 0.0)) {                                                        \
    return name(double(a), double(b));                                                                                 \
  }
#define __GK_PROMOTE_XXX(name)                                                                                         \
  template <class A, class B, class C> __GK_INLINE __gridkiln::Promoted<A, B, C> name(A a, B b, C c) {                 \
    return name(double(a), double(b), double(c));                                                                      \
  }
#define __GK_PROMOTE_XI(name)                                                                                          \
  template <class A> __GK_INLINE __gridkiln::Promoted<A> name(A a, int n) { return name(double(a), n); }
#define __GK_PROMOTE_IX(name)                                                                                          \
  template <class A> __GK_INLINE __gridkiln::Promoted<A> name(int n, A a) { return name(n, double(a)); }
#define __GK_PROMOTE_XXXX(name)

#define __GK_MATH(Single, Double, name, shape, single, wide)                                                           \
  __GK_PURE Single name##f(__GK_##shape(float)) __GK_IS(single);                                                       \
  __GK_PURE Single name(__GK_##shape(float)) __GK_IS(single);                                                          \
  __GK_PURE Double name(__GK_##shape(double)) __GK_IS(wide);                                                           \
  __GK_PROMOTE_##shape(name)
#define __GK_IN_STD(name)                                                                                              \
  namespace std {                                                                                                      \
  using ::name;                                                                                                        \
  }
#define __GK_STANDARD(Single, Double, name, ...)                                                                       \
  __GK_MATH(Single, Double, name, __VA_ARGS__) __GK_IN_STD(name) __GK_IN_STD(name##f)

#define __GK_INSTRUCTION(name, shape, intrinsic)                                                                       \
  __GK_STANDARD(float, double, name, shape, "llvm." intrinsic ".f32", "llvm." intrinsic ".f64")
__GK_INSTRUCTION(ceil, X, "ceil")
__GK_INSTRUCTION(copysign, XX, "copysign")
__GK_INSTRUCTION(fabs, X, "fabs")
__GK_INSTRUCTION(floor, X, "floor")
__GK_INSTRUCTION(fma, XXX, "fma")
__GK_INSTRUCTION(fmax, XX, "maxnum")
__GK_INSTRUCTION(fmin, XX, "minnum")
__GK_INSTRUCTION(nearbyint, X, "nearbyint")
__GK_INSTRUCTION(rint, X, "rint")
__GK_INSTRUCTION(round, X, "round")
__GK_INSTRUCTION(sqrt, X, "sqrt")
__GK_INSTRUCTION(trunc, X, "trunc")

#define __GK_LIBM(name, shape) __GK_STANDARD(float, double, name, shape, "__nv_" #name "f", "__nv_" #name)
__GK_LIBM(acos, X)
__GK_LIBM(acosh, X)
__GK_LIBM(asin, X)
__GK_LIBM(asinh, X)
__GK_LIBM(atan, X)
__GK_LIBM(atan2, XX)
__GK_LIBM(atanh, X)
__GK_LIBM(cbrt, X)
__GK_LIBM(cos, X)
__GK_LIBM(cosh, X)
__GK_LIBM(erf, X)
__GK_LIBM(erfc, X)
__GK_LIBM(exp, X)
__GK_LIBM(exp2, X)
__GK_LIBM(expm1, X)
__GK_LIBM(fdim, XX)
__GK_LIBM(fmod, XX)
__GK_LIBM(hypot, XX)
__GK_LIBM(ldexp, XI)
__GK_LIBM(lgamma, X)
__GK_LIBM(log, X)
__GK_LIBM(log10, X)
__GK_LIBM(log1p, X)
__GK_LIBM(log2, X)
__GK_LIBM(logb, X)
__GK_LIBM(nextafter, XX)
__GK_LIBM(remainder, XX)
__GK_LIBM(scalbn, XI)
__GK_LIBM(sin, X)
__GK_LIBM(sinh, X)
__GK_LIBM(tan, X)
__GK_LIBM(tanh, X)
__GK_LIBM(tgamma, X)
__GK_STANDARD(int, int, ilogb, X, "__nv_ilogbf", "__nv_ilogb")
__GK_STANDARD(long, long, lrint, X, "llvm.nvvm.f2ll.rn", "llvm.nvvm.d2ll.rn")
__GK_STANDARD(long long, long long, llrint, X, "llvm.nvvm.f2ll.rn", "llvm.nvvm.d2ll.rn")
__GK_STANDARD(long, long, lround, X, "__nv_llroundf", "__nv_llround")
__GK_STANDARD(long long, long long, llround, X, "__nv_llroundf", "__nv_llround")

__GK_PURE float pow(float, int) __GK_IS("llvm.powi.f32.i32");
__GK_PURE double pow(double, int) __GK_IS("llvm.powi.f64.i32");
__GK_LIBM(pow, XX)

#define __GK_EXTRA(name, shape) __GK_MATH(float, double, name, shape, "__nv_" #name "f", "__nv_" #name)
__GK_EXTRA(cospi, X)
__GK_EXTRA(cyl_bessel_i0, X)
__GK_EXTRA(cyl_bessel_i1, X)
__GK_EXTRA(erfcinv, X)
__GK_EXTRA(erfcx, X)
__GK_EXTRA(erfinv, X)
__GK_EXTRA(exp10, X)
__GK_EXTRA(j0, X)
__GK_EXTRA(j1, X)
__GK_EXTRA(jn, IX)
__GK_EXTRA(norm3d, XXX)
__GK_EXTRA(norm4d, XXXX)
__GK_EXTRA(normcdf, X)
__GK_EXTRA(normcdfinv, X)
__GK_EXTRA(rcbrt, X)
__GK_EXTRA(rhypot, XX)
__GK_EXTRA(rnorm3d, XXX)
__GK_EXTRA(rnorm4d, XXXX)
__GK_EXTRA(sinpi, X)
__GK_EXTRA(y0, X)
__GK_EXTRA(y1, X)
__GK_EXTRA(yn, IX)
__GK_MATH(float, double, rsqrt, X, "llvm.nvvm.rsqrt.approx.f", "__nv_rsqrt")

#define __GK_POINTER_MATH(T, suffix, name)                                                                             \
  __GK_LOCAL T frexp##name(T, int *) __GK_IS("__nv_frexp" suffix);                                                     \
  __GK_LOCAL T modf##name(T, T *) __GK_IS("__nv_modf" suffix);                                                         \
  __GK_LOCAL T remquo##name(T, T, int *) __GK_IS("__nv_remquo" suffix);                                                \
  __GK_LOCAL void sincos##name(T, T *, T *) __GK_IS("__nv_sincos" suffix);                                             \
  __GK_LOCAL void sincospi##name(T, T *, T *) __GK_IS("__nv_sincospi" suffix);                                         \
  __GK_LOCAL T norm##name(int, const T *) __GK_IS("__nv_norm" suffix);                                                 \
  __GK_LOCAL T rnorm##name(int, const T *) __GK_IS("__nv_rnorm" suffix);                                               \
  __GK_INLINE T scalbln##name(T x, long n) noexcept { return scalbn(x, int(max(min(n, 65536L), -65536L))); }
__GK_POINTER_MATH(float, "f", f)
__GK_POINTER_MATH(float, "f", )
__GK_POINTER_MATH(double, "", )
__GK_INLINE float nanf(const char *) noexcept { return __builtin_nanf(""); }
__GK_INLINE double nan(const char *) noexcept { return __builtin_nan(""); }

#define __GK_CLASSIFY(Result, name, ...)                                                                               \
  __GK_INLINE Result name(float x) noexcept { return __builtin_##name(__VA_ARGS__); }                                  \
  __GK_INLINE Result name(double x) noexcept { return __builtin_##name(__VA_ARGS__); }                                 \
  __GK_PROMOTE_X(name) __GK_IN_STD(name)
__GK_CLASSIFY(bool, isfinite, x)
__GK_CLASSIFY(bool, isinf, x)
__GK_CLASSIFY(bool, isnan, x)
__GK_CLASSIFY(bool, isnormal, x)
__GK_CLASSIFY(bool, signbit, x)
__GK_CLASSIFY(int, fpclassify, 0, 1, 4, 3, 2, x)
#define __GK_OLD_CLASSIFY(name, test)                                                                                  \
  __GK_INLINE int name##f(float x) noexcept { return test(x); }                                                        \
  __GK_INLINE int name(double x) noexcept { return test(x); }
__GK_OLD_CLASSIFY(__finite, isfinite)
__GK_OLD_CLASSIFY(__isinf, isinf)
__GK_OLD_CLASSIFY(__isnan, isnan)
__GK_OLD_CLASSIFY(__signbit, signbit)

#define __GK_COMPARISON(name)                                                                                          \
  __GK_INLINE bool name(float a, float b) noexcept { return __builtin_##name(a, b); }                                  \
  __GK_INLINE bool name(double a, double b) noexcept { return __builtin_##name(a, b); }                                \
  __GK_PROMOTE_XX(name) __GK_IN_STD(name)
__GK_COMPARISON(isgreater)
__GK_COMPARISON(isgreaterequal)
__GK_COMPARISON(isless)
__GK_COMPARISON(islessequal)
__GK_COMPARISON(islessgreater)
__GK_COMPARISON(isunordered)

__GK_PURE float abs(float) __GK_IS("llvm.fabs.f32");
__GK_PURE double abs(double) __GK_IS("llvm.fabs.f64");

#define __GK_FLOAT_MIN_MAX(name)                                                                                       \
  __host__ __GK_PURE float name(float, float) __GK_IS("llvm." #name "num.f32");                                        \
  __host__ __GK_PURE double name(double, double) __GK_IS("llvm." #name "num.f64");                                     \
  __GK_ANYWHERE double name(float a, double b) noexcept { return name(double(a), b); }                                 \
  __GK_ANYWHERE double name(double a, float b) noexcept { return name(a, double(b)); }
__GK_FLOAT_MIN_MAX(min)
__GK_FLOAT_MIN_MAX(max)

namespace std {
using ::abs;
using ::frexp;
using ::frexpf;
using ::labs;
using ::llabs;
using ::modf;
using ::modff;
using ::nan;
using ::nanf;
using ::remquo;
using ::remquof;
using ::scalbln;
using ::scalblnf;
} // namespace std

// The approximate functions.
__GK_PURE float __sinf(float) __GK_IS("llvm.nvvm.sin.approx.f");
__GK_PURE float __cosf(float) __GK_IS("llvm.nvvm.cos.approx.f");
__GK_PURE float __log2f(float) __GK_IS("llvm.nvvm.lg2.approx.f");
__GK_PURE float __gridkiln_exp2f(float) __GK_IS("llvm.nvvm.ex2.approx.f32");
__GK_PURE float __fdividef(float, float) __GK_IS("llvm.nvvm.div.approx.f");
__GK_PURE float __saturatef(float) __GK_IS("llvm.nvvm.saturate.f");
__GK_PURE float __tanhf(float) __GK_IS("__nv_fast_tanhf");
__GK_INLINE float fdividef(float a, float b) noexcept { return a / b; }
__GK_INLINE double fdivide(double a, double b) noexcept { return a / b; }
__GK_INLINE float __tanf(float x) noexcept { return __fdividef(__sinf(x), __cosf(x)); }
__GK_INLINE float __expf(float x) noexcept { return __gridkiln_exp2f(x * 1.44269504f); }
__GK_INLINE float __exp10f(float x) noexcept { return __gridkiln_exp2f(x * 3.32192809f); }
__GK_INLINE float __logf(float x) noexcept { return __log2f(x) * 0.693147181f; }
__GK_INLINE float __log10f(float x) noexcept { return __log2f(x) * 0.301029996f; }
__GK_INLINE float __powf(float x, float y) noexcept { return __gridkiln_exp2f(y * __log2f(x)); }
__GK_INLINE void __sincosf(float x, float *sine, float *cosine) noexcept {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}
