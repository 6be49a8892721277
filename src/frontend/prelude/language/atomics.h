// The front end turns a call of `gridkiln.atomic.OPERATION.SCOPE.*` into one relaxed `atomicrmw`, `cmpxchg` or `load`.

#define __GK_ATOMIC(name, operation, type, ...)                                                                        \
  __GK_LOCAL name(__VA_ARGS__) __GK_IS("gridkiln.atomic." operation ".device." type);                                  \
  __GK_LOCAL name##_block(__VA_ARGS__) __GK_IS("gridkiln.atomic." operation ".block." type);                           \
  __GK_LOCAL name##_system(__VA_ARGS__) __GK_IS("gridkiln.atomic." operation ".system." type);
#define __GK_UPDATE(name, T, operation, type) __GK_ATOMIC(T name, operation, type, T *address, T value)
#define __GK_COMPARE(T, type) __GK_ATOMIC(T atomicCAS, "cas", type, T *address, T expected, T value)

#define __GK_BITWISE_ATOMICS(T, type, sign)                                                                            \
  __GK_UPDATE(atomicMin, T, sign "min", type)                                                                          \
  __GK_UPDATE(atomicMax, T, sign "max", type)                                                                          \
  __GK_UPDATE(atomicAnd, T, "and", type)                                                                               \
  __GK_UPDATE(atomicOr, T, "or", type)                                                                                 \
  __GK_UPDATE(atomicXor, T, "xor", type)
#define __GK_INTEGER_ATOMICS(T, type, sign)                                                                            \
  __GK_BITWISE_ATOMICS(T, type, sign)                                                                                  \
  __GK_UPDATE(atomicAdd, T, "add", type)                                                                               \
  __GK_UPDATE(atomicExch, T, "xchg", type)                                                                             \
  __GK_COMPARE(T, type)

// Exactly CUDA's overloads: programs add their own for the other types.
__GK_INTEGER_ATOMICS(int, "i32", "")
__GK_INTEGER_ATOMICS(unsigned, "i32", "u")
__GK_INTEGER_ATOMICS(unsigned long long, "i64", "u")
__GK_BITWISE_ATOMICS(long long, "i64", "")
__GK_UPDATE(atomicSub, int, "sub", "i32")
__GK_UPDATE(atomicSub, unsigned, "sub", "i32")
__GK_UPDATE(atomicInc, unsigned, "uinc_wrap", "i32")
__GK_UPDATE(atomicDec, unsigned, "udec_wrap", "i32")
__GK_UPDATE(atomicAdd, float, "fadd", "f32")
__GK_UPDATE(atomicAdd, double, "fadd", "f64")
__GK_UPDATE(atomicExch, float, "xchg", "f32")
__GK_COMPARE(unsigned short, "i16")

// Each element is updated atomically; the vector as a whole is not.
#define __GK_VECTOR_ATOMICS(name)                                                                                      \
  __GK_INLINE float2 name(float2 *to, float2 v) { return {name(&to->x, v.x), name(&to->y, v.y)}; }                     \
  __GK_INLINE float4 name(float4 *to, float4 v) {                                                                      \
    return {name(&to->x, v.x), name(&to->y, v.y), name(&to->z, v.z), name(&to->w, v.w)};                               \
  }
__GK_VECTOR_ATOMICS(atomicAdd)
__GK_VECTOR_ATOMICS(atomicAdd_block)
__GK_VECTOR_ATOMICS(atomicAdd_system)

// From sm_90 on, anything of 16 bytes that is aligned to its size can be exchanged.
namespace __gridkiln {
__GK_UPDATE(exchange, unsigned __int128, "xchg", "i128")
__GK_ATOMIC(unsigned __int128 compare, "cas", "i128", unsigned __int128 *, unsigned __int128, unsigned __int128)
template <class T>
using Wide = typename EnableIf<sizeof(T) == 16 && alignof(T) >= 16 && __is_trivially_copyable(T), T>::Type;
} // namespace __gridkiln
#define __GK_WIDE(value) __builtin_bit_cast(unsigned __int128, value)
#define __GK_WIDE_ATOMICS(scope)                                                                                       \
  template <class T> __GK_INLINE __gridkiln::Wide<T> atomicExch##scope(T *to, T value) {                               \
    return __builtin_bit_cast(T, __gridkiln::exchange##scope((unsigned __int128 *)to, __GK_WIDE(value)));              \
  }                                                                                                                    \
  template <class T> __GK_INLINE __gridkiln::Wide<T> atomicCAS##scope(T *to, T expected, T value) {                    \
    return __builtin_bit_cast(                                                                                         \
        T, __gridkiln::compare##scope((unsigned __int128 *)to, __GK_WIDE(expected), __GK_WIDE(value)));                \
  }
__GK_WIDE_ATOMICS()
__GK_WIDE_ATOMICS(_block)
__GK_WIDE_ATOMICS(_system)
