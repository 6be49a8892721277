// Arithmetic and conversions that name their rounding, such as `__fadd_rz`. They are never fused.

#define __GK_ROUNDED_ARITHMETIC(T, letter, mode, ptx)                                                                  \
  __GK_PURE T __##letter##add_##mode(T, T) __GK_IS("llvm.nvvm.add." ptx "." #letter);                                  \
  __GK_PURE T __##letter##mul_##mode(T, T) __GK_IS("llvm.nvvm.mul." ptx "." #letter);                                  \
  __GK_PURE T __##letter##div_##mode(T, T) __GK_IS("llvm.nvvm.div." ptx "." #letter);                                  \
  __GK_PURE T __##letter##rcp_##mode(T) __GK_IS("llvm.nvvm.rcp." ptx "." #letter);                                     \
  __GK_PURE T __##letter##sqrt_##mode(T) __GK_IS("llvm.nvvm.sqrt." ptx "." #letter);                                   \
  __GK_INLINE T __##letter##sub_##mode(T a, T b) { return __##letter##add_##mode(a, -b); }

#define __GK_ROUNDED_CONVERSIONS(T, letter, Integer, name, code, mode, ptx)                                            \
  __GK_PURE Integer __##T##2##name##_##mode(T) __GK_IS("llvm.nvvm." letter "2" code "." ptx);                          \
  __GK_PURE T __##name##2##T##_##mode(Integer) __GK_IS("llvm.nvvm." code "2" letter "." ptx);
#define __GK_ROUNDED_INTEGERS(T, letter, mode, ptx)                                                                    \
  __GK_ROUNDED_CONVERSIONS(T, letter, int, int, "i", mode, ptx)                                                        \
  __GK_ROUNDED_CONVERSIONS(T, letter, unsigned, uint, "ui", mode, ptx)                                                 \
  __GK_ROUNDED_CONVERSIONS(T, letter, long long, ll, "ll", mode, ptx)                                                  \
  __GK_ROUNDED_CONVERSIONS(T, letter, unsigned long long, ull, "ull", mode, ptx)

#define __GK_ROUNDED(mode, ptx)                                                                                        \
  __GK_ROUNDED_ARITHMETIC(float, f, mode, ptx)                                                                         \
  __GK_ROUNDED_ARITHMETIC(double, d, mode, ptx)                                                                        \
  __GK_ROUNDED_INTEGERS(float, "f", mode, ptx)                                                                         \
  __GK_ROUNDED_INTEGERS(double, "d", mode, ptx)                                                                        \
  __GK_PURE float __fmaf_##mode(float, float, float) __GK_IS("llvm.nvvm.fma." ptx ".f");                               \
  __GK_PURE float __fmaf_ieee_##mode(float, float, float) __GK_IS("__nv_fmaf_ieee_" #mode);                            \
  __GK_PURE double __fma_##mode(double, double, double) __GK_IS("llvm.nvvm.fma." ptx ".d");                            \
  __GK_PURE float __double2float_##mode(double) __GK_IS("llvm.nvvm.d2f." ptx);                                         \
  __GK_INLINE float2 __fadd2_##mode(float2 a, float2 b) { return {__fadd_##mode(a.x, b.x), __fadd_##mode(a.y, b.y)}; } \
  __GK_INLINE float2 __fmul2_##mode(float2 a, float2 b) { return {__fmul_##mode(a.x, b.x), __fmul_##mode(a.y, b.y)}; } \
  __GK_INLINE float2 __ffma2_##mode(float2 a, float2 b, float2 c) {                                                    \
    return {__fmaf_##mode(a.x, b.x, c.x), __fmaf_##mode(a.y, b.y, c.y)};                                               \
  }
__GK_ROUNDED(rn, "rn")
__GK_ROUNDED(rz, "rz")
__GK_ROUNDED(ru, "rp")
__GK_ROUNDED(rd, "rm")

__GK_PURE float __frsqrt_rn(float) __GK_IS("__nv_frsqrt_rn");
