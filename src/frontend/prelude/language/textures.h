// Texture and surface objects. This code assembles, but has not run on a GPU.

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

namespace __gridkiln {
template <class T> __GK_ANYWHERE auto componentOf(int) -> decltype(T::x);
template <class T> __GK_ANYWHERE T componentOf(long);
template <class T> using Component = decltype(componentOf<T>(0));

/// A fetch always gives four words, of which a texel takes the first, narrowed.
template <class T> __GK_INLINE T texel(unsigned x, unsigned y, unsigned z, unsigned w) {
  typedef BitsOf<Component<T>> Part;
  static_assert(sizeof(Part) <= 4, "a texture's components have at most 32 bits");
  const Part parts[] = {Part(x), Part(y), Part(z), Part(w)};
  T result;
  __builtin_memcpy(&result, parts, sizeof(T));
  return result;
}
} // namespace __gridkiln

#define __GK_UNPACK(...) __VA_ARGS__
#define __GK_FETCH_AS(type, instruction, address, ...)                                                                 \
  asm(instruction ".v4." type address : "=r"(r), "=r"(g), "=r"(b), "=r"(a) : "l"(texture), __VA_ARGS__)
// Operand 4 is the texture, and the inputs follow from 5.
#define __GK_FETCH(name, parameters, arguments, instruction, address, ...)                                             \
  template <class T> __GK_INLINE T name(cudaTextureObject_t texture, __GK_UNPACK parameters) {                         \
    unsigned r, g, b, a;                                                                                               \
    if constexpr (__is_floating_point(__gridkiln::Component<T>))                                                       \
      __GK_FETCH_AS("f32", instruction, address, __VA_ARGS__);                                                         \
    else if constexpr (__is_signed(__gridkiln::Component<T>))                                                          \
      __GK_FETCH_AS("s32", instruction, address, __VA_ARGS__);                                                         \
    else                                                                                                               \
      __GK_FETCH_AS("u32", instruction, address, __VA_ARGS__);                                                         \
    return __gridkiln::texel<T>(r, g, b, a);                                                                           \
  }                                                                                                                    \
  template <class T> __GK_INLINE void name(T *result, cudaTextureObject_t texture, __GK_UNPACK parameters) {           \
    *result = name<T>(texture, __GK_UNPACK arguments);                                                                 \
  }
#define __GK_AT(coordinates) ".f32 {%0, %1, %2, %3}, [%4, {" coordinates "}]"

#define __GK_GRADIENTS_float ", {%[dx]}, {%[dy]};"
#define __GK_GRADIENTS_float2 ", {%[dx], %[dxy]}, {%[dy], %[dyy]};"
#define __GK_GRADIENTS_float4 ", {%[dx], %[dxy], %[dxz], %[dxz]}, {%[dy], %[dyy], %[dyz], %[dyz]};"
#define __GK_SLOPES_float(d) [d] "f"(d)
#define __GK_SLOPES_float2(d) [d] "f"(d.x), [d##y] "f"(d.y)
#define __GK_SLOPES_float4(d) __GK_SLOPES_float2(d), [d##z] "f"(d.z)
#define __GK_TEXTURE(name, shape, Slope, parameters, arguments, coordinates, ...)                                      \
  __GK_FETCH(name, parameters, arguments, "tex." shape, __GK_AT(coordinates) ";", __VA_ARGS__)                         \
  __GK_FETCH(name##Lod, (__GK_UNPACK parameters, float level), (__GK_UNPACK arguments, level), "tex.level." shape,     \
             __GK_AT(coordinates) ", %[level];", __VA_ARGS__, [level] "f"(level))                                      \
  __GK_FETCH(name##Grad, (__GK_UNPACK parameters, Slope dx, Slope dy), (__GK_UNPACK arguments, dx, dy),                \
             "tex.grad." shape, __GK_AT(coordinates) __GK_GRADIENTS_##Slope, __VA_ARGS__, __GK_SLOPES_##Slope(dx),     \
             __GK_SLOPES_##Slope(dy))

__GK_FETCH(tex1Dfetch, (int x), (x), "tex.1d", ".s32 {%0, %1, %2, %3}, [%4, {%5}];", "r"(x))
__GK_TEXTURE(tex1D, "1d", float, (float x), (x), "%5", "f"(x))
__GK_TEXTURE(tex2D, "2d", float2, (float x, float y), (x, y), "%5, %6", "f"(x), "f"(y))
__GK_TEXTURE(tex3D, "3d", float4, (float x, float y, float z), (x, y, z), "%5, %6, %7, %7", "f"(x), "f"(y), "f"(z))
__GK_TEXTURE(texCubemap, "cube", float4, (float x, float y, float z), (x, y, z), "%5, %6, %7, %7", "f"(x), "f"(y),
             "f"(z))
__GK_TEXTURE(tex1DLayered, "a1d", float, (float x, int layer), (x, layer), "%5, %6", "r"(layer), "f"(x))
__GK_TEXTURE(tex2DLayered, "a2d", float2, (float x, float y, int layer), (x, y, layer), "%5, %6, %7, %7", "r"(layer),
             "f"(x), "f"(y))
__GK_TEXTURE(texCubemapLayered, "acube", float4, (float x, float y, float z, int layer), (x, y, z, layer),
             "%5, %6, %7, %8", "r"(layer), "f"(x), "f"(y), "f"(z))

#define __GK_GATHER(channel)                                                                                           \
  __GK_FETCH(__gridkiln_gather_##channel, (float x, float y), (x, y), "tld4." #channel ".2d", __GK_AT("%5, %6") ";",   \
             "f"(x), "f"(y))
__GK_GATHER(r)
__GK_GATHER(g)
__GK_GATHER(b)
__GK_GATHER(a)
template <class T> __GK_INLINE T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
  return channel == 1   ? __gridkiln_gather_g<T>(texture, x, y)
         : channel == 2 ? __gridkiln_gather_b<T>(texture, x, y)
         : channel == 3 ? __gridkiln_gather_a<T>(texture, x, y)
                        : __gridkiln_gather_r<T>(texture, x, y);
}
template <class T>
__GK_INLINE void tex2Dgather(T *result, cudaTextureObject_t texture, float x, float y, int channel = 0) {
  *result = tex2Dgather<T>(texture, x, y, channel);
}

// Surfaces move bytes. A mode is a `cudaSurfaceBoundaryMode`: zero, clamp or trap.
#define __GK_BY_MODE(before, after, ...)                                                                               \
  if (mode == 0)                                                                                                       \
    asm volatile(before ".zero " after __VA_ARGS__ : "memory");                                                        \
  else if (mode == 1)                                                                                                  \
    asm volatile(before ".clamp " after __VA_ARGS__ : "memory");                                                       \
  else                                                                                                                 \
    asm volatile(before ".trap " after __VA_ARGS__ : "memory");
#define __GK_SURFACE_LOAD(form, values, address, ...)                                                                  \
  __GK_BY_MODE("suld.b." form, values ", " address ";", : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w),  \
               "=h"(narrow) : [surface] "l"(surface), __VA_ARGS__)
#define __GK_SURFACE_STORE(form, values, address, ...)                                                                 \
  __GK_BY_MODE("sust.b." form, address ", " values ";", : : "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w),    \
               "h"(narrow), [surface] "l"(surface), __VA_ARGS__)
#define __GK_BY_SIZE(access, shape, ...)                                                                               \
  if constexpr (sizeof(T) == 1) {                                                                                      \
    access(shape ".b8", "{%4}", __VA_ARGS__)                                                                           \
  } else if constexpr (sizeof(T) == 2) {                                                                               \
    access(shape ".b16", "{%4}", __VA_ARGS__)                                                                          \
  } else if constexpr (sizeof(T) == 4) {                                                                               \
    access(shape ".b32", "{%0}", __VA_ARGS__)                                                                          \
  } else if constexpr (sizeof(T) == 8) {                                                                               \
    access(shape ".v2.b32", "{%0, %1}", __VA_ARGS__)                                                                   \
  } else {                                                                                                             \
    static_assert(sizeof(T) == 16, "a surface's elements have 1, 2, 4, 8 or 16 bytes");                                \
    access(shape ".v4.b32", "{%0, %1, %2, %3}", __VA_ARGS__)                                                           \
  }
// The coordinates are the operands from 6.
#define __GK_SURFACE(name, shape, parameters, arguments, coordinates, ...)                                             \
  template <class T> __GK_INLINE T name##read(cudaSurfaceObject_t surface, __GK_UNPACK parameters, int mode = 2) {     \
    uint4 words;                                                                                                       \
    unsigned short narrow;                                                                                             \
    __GK_BY_SIZE(__GK_SURFACE_LOAD, shape, "[%[surface], {" coordinates "}]", __VA_ARGS__)                             \
    T result;                                                                                                          \
    __builtin_memcpy(&result, sizeof(T) < 4 ? (void *)&narrow : (void *)&words, sizeof(T));                            \
    return result;                                                                                                     \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  __GK_INLINE void name##read(T *result, cudaSurfaceObject_t surface, __GK_UNPACK parameters, int mode = 2) {          \
    *result = name##read<T>(surface, __GK_UNPACK arguments, mode);                                                     \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  __GK_INLINE void name##write(T value, cudaSurfaceObject_t surface, __GK_UNPACK parameters, int mode = 2) {           \
    uint4 words = {};                                                                                                  \
    unsigned short narrow = 0;                                                                                         \
    __builtin_memcpy(sizeof(T) < 4 ? (void *)&narrow : (void *)&words, &value, sizeof(T));                             \
    __GK_BY_SIZE(__GK_SURFACE_STORE, shape, "[%[surface], {" coordinates "}]", __VA_ARGS__)                            \
  }
__GK_SURFACE(surf1D, "1d", (int x), (x), "%6", "r"(x))
__GK_SURFACE(surf2D, "2d", (int x, int y), (x, y), "%6, %7", "r"(x), "r"(y))
__GK_SURFACE(surf3D, "3d", (int x, int y, int z), (x, y, z), "%6, %7, %8, %8", "r"(x), "r"(y), "r"(z))
__GK_SURFACE(surf1DLayered, "a1d", (int x, int layer), (x, layer), "%6, %7", "r"(layer), "r"(x))
#define __GK_LAYERED_SURFACE(name)                                                                                     \
  __GK_SURFACE(name, "a2d", (int x, int y, int layer), (x, y, layer), "%6, %7, %8, %8", "r"(layer), "r"(x), "r"(y))
__GK_LAYERED_SURFACE(surf2DLayered)
__GK_LAYERED_SURFACE(surfCubemap)
__GK_LAYERED_SURFACE(surfCubemapLayered)
