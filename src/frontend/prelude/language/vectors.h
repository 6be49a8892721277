// `float4` and its kin, and `dim3`.

#define __GK_VECTOR4(name, T, alignment)                                                                               \
  struct __align__(alignment) name {                                                                                   \
    T x, y, z, w;                                                                                                      \
  };                                                                                                                   \
  __GK_ANYWHERE constexpr name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }

#define __GK_VECTORS(name, T)                                                                                          \
  struct name##1 { T x; };                                                                                             \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                                                 \
  struct name##3 { T x, y, z; };                                                                                       \
  __GK_ANYWHERE constexpr name##1 make_##name##1(T x) { return {x}; }                                                  \
  __GK_ANYWHERE constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                          \
  __GK_ANYWHERE constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                  \
  __GK_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define __GK_WIDE_VECTORS(name, T)                                                                                     \
  __GK_VECTORS(name, T) __GK_VECTOR4(name##4_16a, T, 16) __GK_VECTOR4(name##4_32a, T, 32)

__GK_VECTORS(char, signed char)
__GK_VECTORS(uchar, unsigned char)
__GK_VECTORS(short, short)
__GK_VECTORS(ushort, unsigned short)
__GK_VECTORS(int, int)
__GK_VECTORS(uint, unsigned)
__GK_VECTORS(float, float)
__GK_WIDE_VECTORS(long, long)
__GK_WIDE_VECTORS(ulong, unsigned long)
__GK_WIDE_VECTORS(longlong, long long)
__GK_WIDE_VECTORS(ulonglong, unsigned long long)
__GK_WIDE_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;

  __GK_ANYWHERE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __GK_ANYWHERE constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __GK_ANYWHERE constexpr operator uint3() const { return {x, y, z}; }
};
