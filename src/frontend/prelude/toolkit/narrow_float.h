// A 16-bit float and its pair, without the toolkit. Included once for half and once for bfloat16, with these set:
// __GK_NATIVE, Clang's type; __GK_ONE and __GK_TWO, the structs; __GK_NAME, which spells a name such as
// __float2half_rn; and the two names that it cannot spell, __GK_SPLAT and __GK_ATOMIC_SUM.

#define __GK_PASTE(a, b) a##b
#define __GK_RAW(T) __GK_PASTE(T, _raw)
#define __GK_ARITHMETIC_TYPES(X)                                                                                       \
  X(float)                                                                                                             \
  X(double) X(short) X(unsigned short) X(int) X(unsigned) X(long) X(unsigned long) X(long long) X(unsigned long long)

struct __GK_RAW(__GK_ONE) {
  unsigned short x;
};
struct __align__(4) __GK_RAW(__GK_TWO) {
  unsigned short x, y;
};

struct __GK_ONE {
  // The bits, so that a kernel's parameter has the type that it has with the toolkit.
  unsigned short __x;

  __GK_ONE() = default;
  __GK_ANYWHERE constexpr __GK_ONE(__GK_RAW(__GK_ONE) __raw) : __x(__raw.x) {}
  __GK_ANYWHERE operator __GK_RAW(__GK_ONE)() const { return {__x}; }
#define __GK_CONVERTS(T)                                                                                               \
  __GK_ANYWHERE __GK_ONE(T __v) : __x(__builtin_bit_cast(unsigned short, (__GK_NATIVE)__v)) {}
  __GK_ARITHMETIC_TYPES(__GK_CONVERTS)
  __GK_ANYWHERE operator float() const { return __builtin_bit_cast(__GK_NATIVE, __x); }
};

struct __align__(4) __GK_TWO {
  __GK_ONE x, y;

  __GK_TWO() = default;
  __GK_ANYWHERE constexpr __GK_TWO(__GK_ONE __low, __GK_ONE __high) : x(__low), y(__high) {}
  __GK_ANYWHERE __GK_TWO(__GK_RAW(__GK_TWO) __raw) : __GK_TWO(__builtin_bit_cast(__GK_TWO, __raw)) {}
  __GK_ANYWHERE operator __GK_RAW(__GK_TWO)() const { return {x.__x, y.__x}; }
};

namespace __gridkiln {
#define __GK_NATIVE_PAIR __GK_NAME(__, Pair)
typedef __GK_NATIVE __GK_NATIVE_PAIR __attribute__((ext_vector_type(2)));
__GK_ANYWHERE __GK_NATIVE __unwrap(__GK_ONE __a) { return __builtin_bit_cast(__GK_NATIVE, __a); }
__GK_ANYWHERE __GK_NATIVE_PAIR __unwrap(__GK_TWO __a) { return __builtin_bit_cast(__GK_NATIVE_PAIR, __a); }
__GK_ANYWHERE __GK_ONE __wrap(__GK_NATIVE __a) { return __builtin_bit_cast(__GK_ONE, __a); }
__GK_ANYWHERE __GK_TWO __wrap(__GK_NATIVE_PAIR __a) { return __builtin_bit_cast(__GK_TWO, __a); }
__GK_LOCAL __GK_NATIVE __atomicSum(__GK_NATIVE *, __GK_NATIVE) __GK_IS(__GK_ATOMIC_SUM);

/// The neighbor of `__nearest` that lies toward `__sign` infinity.
__GK_ANYWHERE __GK_ONE __step(__GK_ONE __nearest, int __sign) {
  __nearest.__x += (__nearest.__x >> 15 != 0) == (__sign < 0) ? 1 : -1;
  return __nearest;
}
} // namespace __gridkiln

// Conversions.

#define __GK_DIRECTED(mode, sign)                                                                                      \
  __GK_ANYWHERE __GK_ONE __GK_NAME(__float2, _##mode)(float __a) {                                                     \
    const __GK_ONE __nearest = __a;                                                                                    \
    const int __sign = sign;                                                                                           \
    return __sign * float(__nearest) < __sign * __a ? __gridkiln::__step(__nearest, __sign) : __nearest;               \
  }
__GK_DIRECTED(rn, 0)
__GK_DIRECTED(ru, 1)
__GK_DIRECTED(rd, -1)
__GK_DIRECTED(rz, __a < 0 ? 1 : -1)

// Rounding twice in one direction gives what rounding once does.
#define __GK_INTEGER_CONVERSION(T, name, mode)                                                                         \
  __GK_INLINE T __GK_NAME(__, 2##name##_##mode)(__GK_ONE __a) { return __float2##name##_##mode(__a); }
#define __GK_FROM_INTEGER(T, name, mode)                                                                               \
  __GK_INTEGER_CONVERSION(T, name, mode)                                                                               \
  __GK_INLINE __GK_ONE __GK_NAME(__##name##2, _##mode)(T __a) {                                                        \
    return __GK_NAME(__float2, _##mode)(__##name##2float_##mode(__a));                                                 \
  }
#define __GK_INTEGER_CONVERSIONS(T, name)                                                                              \
  __GK_INTEGER_CONVERSION(T, name, rn)                                                                                 \
  __GK_INLINE __GK_ONE __GK_NAME(__##name##2, _rn)(T __a) { return __a; }                                              \
  __GK_FROM_INTEGER(T, name, rz) __GK_FROM_INTEGER(T, name, ru) __GK_FROM_INTEGER(T, name, rd)
__GK_INTEGER_CONVERSIONS(int, int)
__GK_INTEGER_CONVERSIONS(unsigned, uint)
__GK_INTEGER_CONVERSIONS(long long, ll)
__GK_INTEGER_CONVERSIONS(unsigned long long, ull)

// Narrower integers saturate.
#define __GK_TO_NARROW(T, name, mode, least, most)                                                                     \
  __GK_INLINE T __GK_NAME(__, 2##name##_##mode)(__GK_ONE __a) { return max(least, min(__float2int_##mode(__a), most)); }
#define __GK_SHORT_CONVERSIONS(mode)                                                                                   \
  __GK_TO_NARROW(short, short, mode, -32768, 32767)                                                                    \
  __GK_TO_NARROW(unsigned short, ushort, mode, 0, 65535)                                                               \
  __GK_ANYWHERE __GK_ONE __GK_NAME(__short2, _##mode)(short __a) { return __GK_NAME(__float2, _##mode)(__a); }         \
  __GK_ANYWHERE __GK_ONE __GK_NAME(__ushort2, _##mode)(unsigned short __a) { return __GK_NAME(__float2, _##mode)(__a); }
__GK_SHORT_CONVERSIONS(rn)
__GK_SHORT_CONVERSIONS(rz)
__GK_SHORT_CONVERSIONS(ru)
__GK_SHORT_CONVERSIONS(rd)
__GK_TO_NARROW(signed char, char, rz, -128, 127)
__GK_TO_NARROW(unsigned char, uchar, rz, 0, 255)

__GK_ANYWHERE __GK_ONE __GK_NAME(__float2, )(float __a) { return __a; }
__GK_ANYWHERE __GK_ONE __GK_NAME(__double2, )(double __a) { return __a; }
__GK_ANYWHERE float __GK_NAME(__, 2float)(__GK_ONE __a) { return __a; }
__GK_ANYWHERE short __GK_NAME(__, _as_short)(__GK_ONE __a) { return __a.__x; }
__GK_ANYWHERE unsigned short __GK_NAME(__, _as_ushort)(__GK_ONE __a) { return __a.__x; }
__GK_ANYWHERE __GK_ONE __GK_NAME(__short_as_, )(short __a) { return __builtin_bit_cast(__GK_ONE, __a); }
__GK_ANYWHERE __GK_ONE __GK_NAME(__ushort_as_, )(unsigned short __a) { return __builtin_bit_cast(__GK_ONE, __a); }

__GK_ANYWHERE __GK_TWO __GK_NAME(make_, 2)(__GK_ONE __a, __GK_ONE __b) { return {__a, __b}; }
__GK_ANYWHERE __GK_TWO __GK_NAME(__halves2, 2)(__GK_ONE __a, __GK_ONE __b) { return {__a, __b}; }
__GK_ANYWHERE __GK_TWO __GK_SPLAT(__GK_ONE __a) { return {__a, __a}; }
__GK_ANYWHERE __GK_TWO __GK_NAME(__float2, 2_rn)(float __a) { return {__a, __a}; }
__GK_ANYWHERE __GK_TWO __GK_NAME(__floats2, 2_rn)(float __a, float __b) { return {__a, __b}; }
__GK_ANYWHERE __GK_TWO __GK_NAME(__float22, 2_rn)(float2 __a) { return {__a.x, __a.y}; }
__GK_ANYWHERE float2 __GK_NAME(__, 22float2)(__GK_TWO __a) { return {__a.x, __a.y}; }
__GK_ANYWHERE __GK_TWO __lowhigh2highlow(__GK_TWO __a) { return {__a.y, __a.x}; }
#define __GK_HALF_OF_PAIR(which, member)                                                                               \
  __GK_ANYWHERE float __##which##2float(__GK_TWO __a) { return __a.member; }                                           \
  __GK_ANYWHERE __GK_ONE __GK_NAME(__##which##2, )(__GK_TWO __a) { return __a.member; }                                \
  __GK_ANYWHERE __GK_TWO __GK_NAME(__##which##2, 2)(__GK_TWO __a) { return {__a.member, __a.member}; }                 \
  __GK_ANYWHERE __GK_TWO __GK_NAME(__##which##s2, 2)(__GK_TWO __a, __GK_TWO __b) { return {__a.member, __b.member}; }
__GK_HALF_OF_PAIR(low, x)
__GK_HALF_OF_PAIR(high, y)

// Arithmetic, alike for one and for a pair; `two` is the 2 in the pair's names.

#define __GK_ELEMENTWISE(T, name, builtin)                                                                             \
  __GK_ANYWHERE T name(T __a, T __b) {                                                                                 \
    return __gridkiln::__wrap(__builtin_elementwise_##builtin(__gridkiln::__unwrap(__a), __gridkiln::__unwrap(__b)));  \
  }
#define __GK_OPERATOR(T, name, operation)                                                                              \
  __GK_ANYWHERE T operator operation(T __a, T __b) {                                                                   \
    return __gridkiln::__wrap(__gridkiln::__unwrap(__a) operation __gridkiln::__unwrap(__b));                          \
  }                                                                                                                    \
  __GK_ANYWHERE T &operator operation## = (T & __a, T __b) { return __a = __a operation __b; }                         \
  __GK_ANYWHERE T name(T __a, T __b) { return __a operation __b; }
#define __GK_FUSABLE(T, name, operation)                                                                               \
  __GK_OPERATOR(T, name, operation)                                                                                    \
  __GK_ANYWHERE T name##_rn(T __a, T __b) {                                                                            \
    _Pragma("clang fp contract(off)") return __gridkiln::__wrap(__gridkiln::__unwrap(__a)                              \
                                                                    operation __gridkiln::__unwrap(__b));              \
  }                                                                                                                    \
  __GK_ANYWHERE T name##_sat(T __a, T __b) { return __gridkiln_saturate(name##_rn(__a, __b)); }
#define __GK_ARITHMETIC(T, two, division, ...)                                                                         \
  __GK_ELEMENTWISE(T, __hmin##two, minnum)                                                                             \
  __GK_ELEMENTWISE(T, __hmax##two, maxnum)                                                                             \
  __GK_ELEMENTWISE(T, __hmin##two##_nan, minimum)                                                                      \
  __GK_ELEMENTWISE(T, __hmax##two##_nan, maximum)                                                                      \
  __GK_ANYWHERE T __gridkiln_saturate(T __a) { return __hmin##two(__hmax##two(__a, T()), __VA_ARGS__); }               \
  __GK_FUSABLE(T, __hadd##two, +)                                                                                      \
  __GK_FUSABLE(T, __hsub##two, -)                                                                                      \
  __GK_FUSABLE(T, __hmul##two, *)                                                                                      \
  __GK_OPERATOR(T, division, /)                                                                                        \
  __GK_ANYWHERE T operator+(T __a) { return __a; }                                                                     \
  __GK_ANYWHERE T operator-(T __a) { return __gridkiln::__wrap(-__gridkiln::__unwrap(__a)); }                          \
  __GK_ANYWHERE T __hneg##two(T __a) { return -__a; }                                                                  \
  __GK_ANYWHERE T __habs##two(T __a) {                                                                                 \
    return __gridkiln::__wrap(__builtin_elementwise_abs(__gridkiln::__unwrap(__a)));                                   \
  }                                                                                                                    \
  __GK_ANYWHERE T &operator++(T &__a) { return __a += __VA_ARGS__; }                                                   \
  __GK_ANYWHERE T &operator--(T &__a) { return __a -= __VA_ARGS__; }                                                   \
  __GK_ANYWHERE T operator++(T &__a, int) {                                                                            \
    const T __old = __a;                                                                                               \
    ++__a;                                                                                                             \
    return __old;                                                                                                      \
  }                                                                                                                    \
  __GK_ANYWHERE T operator--(T &__a, int) {                                                                            \
    const T __old = __a;                                                                                               \
    --__a;                                                                                                             \
    return __old;                                                                                                      \
  }                                                                                                                    \
  __GK_ANYWHERE T __hfma##two(T __a, T __b, T __c) {                                                                   \
    using namespace __gridkiln;                                                                                        \
    return __wrap(__builtin_elementwise_fma(__unwrap(__a), __unwrap(__b), __unwrap(__c)));                             \
  }                                                                                                                    \
  __GK_ANYWHERE T __hfma##two##_sat(T __a, T __b, T __c) { return __gridkiln_saturate(__hfma##two(__a, __b, __c)); }   \
  __GK_ANYWHERE T __hfma##two##_relu(T __a, T __b, T __c) { return __hmax##two##_nan(__hfma##two(__a, __b, __c), T()); }
__GK_ARITHMETIC(__GK_ONE, , __hdiv, __GK_ONE(1))
__GK_ARITHMETIC(__GK_TWO, 2, __h2div, __GK_TWO(1, 1))

/// `__a * __b + __c`, of complex numbers.
__GK_ANYWHERE __GK_TWO __hcmadd(__GK_TWO __a, __GK_TWO __b, __GK_TWO __c) {
  return {__hfma(-__a.y, __b.y, __hfma(__a.x, __b.x, __c.x)), __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

#define __GK_TEST_PAIR(name)                                                                                           \
  __GK_ANYWHERE __GK_TWO __h##name##2(__GK_TWO __a, __GK_TWO __b) {                                                    \
    return {int(__h##name(__a.x, __b.x)), int(__h##name(__a.y, __b.y))};                                               \
  }                                                                                                                    \
  __GK_ANYWHERE unsigned __h##name##2_mask(__GK_TWO __a, __GK_TWO __b) {                                               \
    return __h##name(__a.x, __b.x) * 0xffffu | __h##name(__a.y, __b.y) * 0xffff0000u;                                  \
  }                                                                                                                    \
  __GK_ANYWHERE bool __hb##name##2(__GK_TWO __a, __GK_TWO __b) {                                                       \
    return __h##name(__a.x, __b.x) && __h##name(__a.y, __b.y);                                                         \
  }
// The forms that end in `u`, and `!=`, also hold when an operand is not a number.
#define __GK_RELATIONAL(name, operation, meaning)                                                                      \
  __GK_ANYWHERE bool __h##name##u(__GK_ONE __a, __GK_ONE __b) {                                                        \
    return __builtin_isunordered(float(__a), float(__b)) || float(__a) operation float(__b);                           \
  }                                                                                                                    \
  __GK_ANYWHERE bool __h##name(__GK_ONE __a, __GK_ONE __b) {                                                           \
    return !__builtin_isunordered(float(__a), float(__b)) && float(__a) operation float(__b);                          \
  }                                                                                                                    \
  __GK_TEST_PAIR(name)                                                                                                 \
  __GK_TEST_PAIR(name##u)                                                                                              \
  __GK_ANYWHERE bool operator operation(__GK_ONE __a, __GK_ONE __b) { return __h##meaning(__a, __b); }                 \
  __GK_ANYWHERE bool operator operation(__GK_TWO __a, __GK_TWO __b) { return __hb##meaning##2(__a, __b); }
__GK_RELATIONAL(eq, ==, eq)
__GK_RELATIONAL(ne, !=, neu)
__GK_RELATIONAL(lt, <, lt)
__GK_RELATIONAL(le, <=, le)
__GK_RELATIONAL(gt, >, gt)
__GK_RELATIONAL(ge, >=, ge)
__GK_ANYWHERE bool __hisnan(__GK_ONE __a) { return __builtin_isnan(float(__a)); }
__GK_ANYWHERE __GK_TWO __hisnan2(__GK_TWO __a) { return __hneu2(__a, __a); }
__GK_ANYWHERE int __hisinf(__GK_ONE __a) { return __builtin_isinf_sign(float(__a)); }

#define __GK_FUNCTION(name, inSingle)                                                                                  \
  __GK_INLINE __GK_ONE h##name(__GK_ONE __a) { return inSingle(float(__a)); }                                          \
  __GK_INLINE __GK_TWO h2##name(__GK_TWO __a) { return {h##name(__a.x), h##name(__a.y)}; }
__GK_FUNCTION(ceil, ceilf)
__GK_FUNCTION(cos, cosf)
__GK_FUNCTION(exp, __expf)
__GK_FUNCTION(exp10, __exp10f)
__GK_FUNCTION(exp2, __gridkiln_exp2f)
__GK_FUNCTION(floor, floorf)
__GK_FUNCTION(log, __logf)
__GK_FUNCTION(log10, __log10f)
__GK_FUNCTION(log2, __log2f)
__GK_FUNCTION(rcp, __frcp_rn)
__GK_FUNCTION(rint, rintf)
__GK_FUNCTION(rsqrt, rsqrtf)
__GK_FUNCTION(sin, sinf)
__GK_FUNCTION(sqrt, sqrtf)
__GK_FUNCTION(tanh, tanhf)
__GK_FUNCTION(tanh_approx, __tanhf)
__GK_FUNCTION(trunc, truncf)

#define __GK_NARROW_SHUFFLE(name, Lane)                                                                                \
  __GK_INLINE __GK_TWO name(unsigned __mask, __GK_TWO __a, Lane __lane, int __width = 32) {                            \
    return __builtin_bit_cast(__GK_TWO, name(__mask, __builtin_bit_cast(unsigned, __a), __lane, __width));             \
  }                                                                                                                    \
  __GK_INLINE __GK_ONE name(unsigned __mask, __GK_ONE __a, Lane __lane, int __width = 32) {                            \
    return name(__mask, __GK_TWO(__a, __a), __lane, __width).x;                                                        \
  }
__GK_NARROW_SHUFFLE(__shfl_sync, int)
__GK_NARROW_SHUFFLE(__shfl_up_sync, unsigned)
__GK_NARROW_SHUFFLE(__shfl_down_sync, unsigned)
__GK_NARROW_SHUFFLE(__shfl_xor_sync, int)

__GK_INLINE __GK_ONE atomicAdd(__GK_ONE *__to, __GK_ONE __a) {
  return __gridkiln::__wrap(__gridkiln::__atomicSum((__GK_NATIVE *)__to, __gridkiln::__unwrap(__a)));
}
__GK_INLINE __GK_TWO atomicAdd(__GK_TWO *__to, __GK_TWO __a) {
  return {atomicAdd(&__to->x, __a.x), atomicAdd(&__to->y, __a.y)};
}

#undef __GK_NATIVE
#undef __GK_ONE
#undef __GK_TWO
#undef __GK_NAME
#undef __GK_SPLAT
#undef __GK_ATOMIC_SUM
