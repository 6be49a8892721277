// Integer intrinsics, and floats as bits.

__GK_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
__GK_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__GK_INLINE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__GK_INLINE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__GK_INLINE int __ffs(int x) { return __builtin_ffs(x); }
__GK_INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
__GK_PURE unsigned __brev(unsigned) __GK_IS("llvm.bitreverse.i32");
__GK_PURE unsigned long long __brevll(unsigned long long) __GK_IS("llvm.bitreverse.i64");
__GK_PURE unsigned short __nv_bswap16(unsigned short) __GK_IS("llvm.bswap.i16");
__GK_PURE unsigned __nv_bswap32(unsigned) __GK_IS("llvm.bswap.i32");
__GK_PURE unsigned long long __nv_bswap64(unsigned long long) __GK_IS("llvm.bswap.i64");
__GK_PURE unsigned __fns(unsigned mask, unsigned base, int offset) __GK_IS("llvm.nvvm.fns");
__GK_INLINE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  return __nvvm_prmt(x, y, selector & 0x7777);
}

#define __GK_FUNNEL_SHIFT(name, intrinsic)                                                                             \
  __GK_PURE unsigned __gridkiln##name(unsigned, unsigned, unsigned) __GK_IS(intrinsic);                                \
  __GK_INLINE unsigned name(unsigned low, unsigned high, unsigned shift) { return __gridkiln##name(high, low, shift); }
__GK_FUNNEL_SHIFT(__funnelshift_l, "llvm.fshl.i32")
__GK_FUNNEL_SHIFT(__funnelshift_r, "llvm.fshr.i32")
__GK_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__GK_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

__GK_PURE int __mul24(int, int) __GK_IS("llvm.nvvm.mul24.i");
__GK_PURE unsigned __umul24(unsigned, unsigned) __GK_IS("llvm.nvvm.mul24.ui");
__GK_PURE int __mulhi(int, int) __GK_IS("llvm.nvvm.mulhi.i");
__GK_PURE unsigned __umulhi(unsigned, unsigned) __GK_IS("llvm.nvvm.mulhi.ui");
__GK_PURE long long __mul64hi(long long, long long) __GK_IS("llvm.nvvm.mulhi.ll");
__GK_PURE unsigned long long __umul64hi(unsigned long long, unsigned long long) __GK_IS("llvm.nvvm.mulhi.ull");
__GK_PURE unsigned __sad(int, int, unsigned) __GK_IS("llvm.nvvm.sad.i");
__GK_PURE unsigned __usad(unsigned, unsigned, unsigned) __GK_IS("llvm.nvvm.sad.ui");

__GK_INLINE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__GK_INLINE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__GK_INLINE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__GK_INLINE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

#define __GK_BIT_CAST(name, To, From)                                                                                  \
  __GK_INLINE To name(From x) { return __builtin_bit_cast(To, x); }
__GK_BIT_CAST(__int_as_float, float, int)
__GK_BIT_CAST(__uint_as_float, float, unsigned)
__GK_BIT_CAST(__float_as_int, int, float)
__GK_BIT_CAST(__float_as_uint, unsigned, float)
__GK_BIT_CAST(__longlong_as_double, double, long long)
__GK_BIT_CAST(__double_as_longlong, long long, double)
__GK_PURE int __double2hiint(double) __GK_IS("llvm.nvvm.d2i.hi");
__GK_PURE int __double2loint(double) __GK_IS("llvm.nvvm.d2i.lo");
__GK_INLINE double __hiloint2double(int high, int low) { return __nvvm_lohi_i2d(low, high); }

// Host code has these too. Where signs differ, the comparison is unsigned.
#define __GK_MIN_MAX(minName, maxName, T, A, B, type, sign)                                                            \
  __host__ __GK_PURE T minName(A, B) __GK_IS("llvm." sign "min." type);                                                \
  __host__ __GK_PURE T maxName(A, B) __GK_IS("llvm." sign "max." type);
#define __GK_INTEGER_MIN_MAX(T, type)                                                                                  \
  __GK_MIN_MAX(min, max, T, T, T, type, "s")                                                                           \
  __GK_MIN_MAX(min, max, unsigned T, unsigned T, unsigned T, type, "u")                                                \
  __GK_MIN_MAX(min, max, unsigned T, T, unsigned T, type, "u")                                                         \
  __GK_MIN_MAX(min, max, unsigned T, unsigned T, T, type, "u")
__GK_INTEGER_MIN_MAX(int, "i32")
__GK_INTEGER_MIN_MAX(long, "i64")
__GK_INTEGER_MIN_MAX(long long, "i64")
__GK_MIN_MAX(umin, umax, unsigned, unsigned, unsigned, "i32", "u")
__GK_MIN_MAX(llmin, llmax, long long, long long, long long, "i64", "s")
__GK_MIN_MAX(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long, "i64", "u")

#define __GK_ABS(name, T)                                                                                              \
  __GK_INLINE T name(T x) noexcept { return __builtin_elementwise_abs(x); }
__GK_ABS(abs, int)
__GK_ABS(abs, long)
__GK_ABS(abs, long long)
__GK_ABS(labs, long)
__GK_ABS(llabs, long long)
