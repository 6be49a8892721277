// Arithmetic on two halves or four bytes of a word, and the dynamic programming functions.

namespace __gridkiln {
template <class T> using Lanes = T __attribute__((ext_vector_type(4 / sizeof(T))));

/// A word's lanes, widened so that no sum or difference overflows.
template <class T> using WideLanes = int __attribute__((ext_vector_type(4 / sizeof(T))));
template <class T> __GK_INLINE WideLanes<T> unpack(unsigned word) {
  return __builtin_convertvector(__builtin_bit_cast(Lanes<T>, word), WideLanes<T>);
}
template <class T> __GK_INLINE unsigned pack(WideLanes<T> lanes) {
  return __builtin_bit_cast(unsigned, __builtin_convertvector(lanes, Lanes<T>));
}
template <class T> __GK_INLINE WideLanes<T> saturate(WideLanes<T> lanes) {
  const int lowest = T(-1) < 0 ? -(1 << (8 * sizeof(T) - 1)) : 0, highest = lowest + (1 << 8 * sizeof(T)) - 1;
  return __builtin_elementwise_min(__builtin_elementwise_max(lanes, WideLanes<T>(lowest)), WideLanes<T>(highest));
}
} // namespace __gridkiln

#define __GK_LANES1(name, Lane, ...)                                                                                   \
  __GK_INLINE unsigned name(unsigned x) {                                                                              \
    typedef Lane T;                                                                                                    \
    const auto a = __gridkiln::unpack<T>(x);                                                                           \
    return __gridkiln::pack<T>(__VA_ARGS__);                                                                           \
  }
#define __GK_LANES2(name, Lane, ...)                                                                                   \
  __GK_INLINE unsigned name(unsigned x, unsigned y) {                                                                  \
    typedef Lane T;                                                                                                    \
    const auto a = __gridkiln::unpack<T>(x), b = __gridkiln::unpack<T>(y);                                             \
    return __gridkiln::pack<T>(__VA_ARGS__);                                                                           \
  }
// A comparison of vectors gives all ones where it holds.
#define __GK_LANE_COMPARISON(name, Lane, operation)                                                                    \
  __GK_LANES2(__vcmp##name, Lane, a operation b) __GK_LANES2(__vset##name, Lane, -(a operation b))
#define __GK_SIGNED_OR_NOT(sign, n, Lane)                                                                              \
  __GK_LANES2(__vabsdiff##sign##n, Lane, __builtin_elementwise_abs(a - b))                                             \
  __GK_LANES2(__vadd##sign##s##n, Lane, __gridkiln::saturate<T>(a + b))                                                \
  __GK_LANES2(__vsub##sign##s##n, Lane, __gridkiln::saturate<T>(a - b))                                                \
  __GK_LANES2(__vavg##sign##n, Lane, (a + b - (a + b >= 0)) >> 1)                                                      \
  __GK_LANES2(__vmax##sign##n, Lane, __builtin_elementwise_max(a, b))                                                  \
  __GK_LANES2(__vmin##sign##n, Lane, __builtin_elementwise_min(a, b))                                                  \
  __GK_LANE_COMPARISON(ge##sign##n, Lane, >=)                                                                          \
  __GK_LANE_COMPARISON(gt##sign##n, Lane, >)                                                                           \
  __GK_LANE_COMPARISON(le##sign##n, Lane, <=)                                                                          \
  __GK_LANE_COMPARISON(lt##sign##n, Lane, <)                                                                           \
  __GK_INLINE unsigned __vsad##sign##n(unsigned x, unsigned y) {                                                       \
    return __builtin_reduce_add(__builtin_elementwise_abs(__gridkiln::unpack<Lane>(x) - __gridkiln::unpack<Lane>(y))); \
  }
#define __GK_PACKED(n, Lane)                                                                                           \
  __GK_SIGNED_OR_NOT(s, n, signed Lane)                                                                                \
  __GK_SIGNED_OR_NOT(u, n, unsigned Lane)                                                                              \
  __GK_LANES1(__vabs##n, signed Lane, __builtin_elementwise_abs(a))                                                    \
  __GK_LANES1(__vabsss##n, signed Lane, __gridkiln::saturate<T>(__builtin_elementwise_abs(a)))                         \
  __GK_LANES1(__vneg##n, signed Lane, -a)                                                                              \
  __GK_LANES1(__vnegss##n, signed Lane, __gridkiln::saturate<T>(-a))                                                   \
  __GK_LANES2(__vadd##n, unsigned Lane, a + b)                                                                         \
  __GK_LANES2(__vsub##n, unsigned Lane, a - b)                                                                         \
  __GK_LANES2(__vhaddu##n, unsigned Lane, (a + b) >> 1)                                                                \
  __GK_LANE_COMPARISON(eq##n, unsigned Lane, ==)                                                                       \
  __GK_LANE_COMPARISON(ne##n, unsigned Lane, !=)
__GK_PACKED(2, short)
__GK_PACKED(4, char)

#define __GK_DOT_PRODUCTS(T, sign, Bytes, Halves)                                                                      \
  __GK_PURE T __dp4a(T, T, T) __GK_IS("llvm.nvvm.idp4a." sign "." sign);                                               \
  __GK_PURE T __gridkiln_dp2a(T, T, bool, T) __GK_IS("llvm.nvvm.idp2a." sign "." sign);                                \
  __GK_INLINE T __dp2a_lo(T a, T b, T sum) { return __gridkiln_dp2a(a, b, false, sum); }                               \
  __GK_INLINE T __dp2a_hi(T a, T b, T sum) { return __gridkiln_dp2a(a, b, true, sum); }                                \
  __GK_DOT_OF_VECTORS(__dp4a, T, Bytes, Bytes)                                                                         \
  __GK_DOT_OF_VECTORS(__dp2a_lo, T, Halves, Bytes)                                                                     \
  __GK_DOT_OF_VECTORS(__dp2a_hi, T, Halves, Bytes)
#define __GK_DOT_OF_VECTORS(name, T, A, B)                                                                             \
  __GK_INLINE T name(A a, B b, T sum) { return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum); }
__GK_DOT_PRODUCTS(int, "s", char4, short2)
__GK_DOT_PRODUCTS(unsigned, "u", uchar4, ushort2)

#define __GK_DYNAMIC(name, type, T, pick, add)                                                                         \
  __GK_INLINE T __vi##name##3_##type(T a, T b, T c) { return pick(pick(a, b), c); }                                    \
  __GK_INLINE T __viadd##name##_##type(T a, T b, T c) { return pick(add(a, b), c); }
#define __GK_DYNAMIC_RELU(name, type, T, pick, add, larger)                                                            \
  __GK_DYNAMIC(name, type, T, pick, add)                                                                               \
  __GK_INLINE T __vi##name##_##type##_relu(T a, T b) { return larger(pick(a, b), 0); }                                 \
  __GK_INLINE T __vi##name##3_##type##_relu(T a, T b, T c) { return larger(pick(pick(a, b), c), 0); }                  \
  __GK_INLINE T __viadd##name##_##type##_relu(T a, T b, T c) { return larger(pick(add(a, b), c), 0); }
#define __GK_DYNAMIC_CHOICE(name, sign, T, comparison)                                                                 \
  __GK_INLINE T __vib##name##_##sign##32(T a, T b, bool *first) {                                                      \
    *first = name(a, b) == a;                                                                                          \
    return name(a, b);                                                                                                 \
  }                                                                                                                    \
  __GK_INLINE unsigned __vib##name##_##sign##16x2(unsigned a, unsigned b, bool *firstHigh, bool *firstLow) {           \
    const unsigned first = __vset##comparison##sign##2(a, b);                                                          \
    *firstHigh = first >> 16;                                                                                          \
    *firstLow = first & 1;                                                                                             \
    return __v##name##sign##2(a, b);                                                                                   \
  }
#define __GK_WRAPPING_SUM(a, b) decltype(a)(unsigned(a) + unsigned(b))
#define __GK_DYNAMIC_FAMILY(name, comparison)                                                                          \
  __GK_DYNAMIC_RELU(name, s32, int, name, __GK_WRAPPING_SUM, max)                                                      \
  __GK_DYNAMIC_RELU(name, s16x2, unsigned, __v##name##s2, __vadd2, __vmaxs2)                                           \
  __GK_DYNAMIC(name, u32, unsigned, name, __GK_WRAPPING_SUM)                                                           \
  __GK_DYNAMIC(name, u16x2, unsigned, __v##name##u2, __vadd2)                                                          \
  __GK_DYNAMIC_CHOICE(name, s, int, comparison)                                                                        \
  __GK_DYNAMIC_CHOICE(name, u, unsigned, comparison)
__GK_DYNAMIC_FAMILY(max, ge)
__GK_DYNAMIC_FAMILY(min, le)
