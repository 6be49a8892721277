// What nvcc includes in every program, for sources that use the host's or the toolkit's headers.
#pragma clang system_header

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <new>
#include <utility>

// Without this, the toolkit's own macros would select its support for nvcc's lambdas.
#pragma push_macro("__CUDACC_EXTENDED_LAMBDA__")
#undef __CUDACC_EXTENDED_LAMBDA__
#include <cuda.h>
#include <cuda_runtime.h>
#pragma pop_macro("__CUDACC_EXTENDED_LAMBDA__")

#ifndef __GK_RUNTIME
#include "child_launch.h"
#endif

#undef __CUDACC_VER_MAJOR__
#undef __CUDACC_VER_MINOR__
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)

// CUDA gives host code these too.
#define __GK_HOST_MATH(name)                                                                                           \
  extern "C" float name##f(float) noexcept;                                                                            \
  extern "C" double name(double) noexcept;
__GK_HOST_MATH(cospi)
__GK_HOST_MATH(erfcinv)
__GK_HOST_MATH(erfcx)
__GK_HOST_MATH(erfinv)
__GK_HOST_MATH(normcdf)
__GK_HOST_MATH(normcdfinv)
__GK_HOST_MATH(rcbrt)
__GK_HOST_MATH(rsqrt)
__GK_HOST_MATH(sinpi)

namespace std {
#if __cplusplus < 202002L && defined(__GLIBCXX__)
// As with the prelude's <utility>, and with C++20's.
template <class _Tp> __GK_INLINE void swap(_Tp &__a, _Tp &__b) {
  _Tp __old = std::move(__a);
  __a = std::move(__b);
  __b = std::move(__old);
}
#endif

// libstdc++ calls this from `constexpr` functions, which kernels may use.
__GK_INLINE __no_return__ void __glibcxx_assert_fail() noexcept { __builtin_trap(); }
__GK_INLINE __no_return__ void __glibcxx_assert_fail(const char *__file, int __line, const char *__function,
                                                     const char *__condition) noexcept {
  __assert_fail(__condition, __file, __line, __function);
}

// And these, from `at` and `value`. A kernel cannot throw, so it faults.
__GK_INLINE __no_return__ void __throw_out_of_range_fmt(const char *, size_t, size_t) { __builtin_trap(); }
__GK_INLINE __no_return__ void __throw_out_of_range_fmt(const char *, const char *, size_t, size_t) {
  __builtin_trap();
}
__GK_INLINE __no_return__ void __throw_bad_optional_access() { __builtin_trap(); }
__GK_INLINE __no_return__ void __throw_bad_variant_access(const char *) { __builtin_trap(); }
__GK_INLINE __no_return__ void __throw_bad_variant_access(bool) { __builtin_trap(); }
} // namespace std
