// Execution and memory spaces, and what the rest of the prelude is written with.

#define __GRIDKILN__ 1
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDACC_EXTENDED_LAMBDA__ 1

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__ __attribute__((grid_constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__
#define __assume(condition) __builtin_assume(condition)
#define __align__(n) __attribute__((aligned(n)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
// Clang has an attribute of this name, but drops it for NVPTX.
#define __cluster_dims__(...) __attribute__((annotate("nvvm.cluster_dim", ##__VA_ARGS__)))
#define __maxnreg__(n) __attribute__((annotate("nvvm.maxnreg", int(n))))
#define __local_maxnreg__(n)

// The toolkit's headers are written with these.
#define __annotate__(a) __attribute__((a))
#define __location__(a) __annotate__(a)
#define __builtin_align__(n) __align__(n)
#define __no_return__ __attribute__((noreturn))
#define __device_builtin__
#define __device_builtin_texture_type__
#define __device_builtin_surface_type__
#define __cudart_builtin__
#define __nv_pure__
#define __specialization_static
#define __import__
#define __export__
#define CUDARTAPI
#define CUDARTAPI_CDECL
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
#define __CUDA_ARCH_HAS_FEATURE__(feature) __CUDA_ARCH_FEAT_##feature
#define __CUDA_HAS_ARCH_SPECIFIC(n) (__CUDA_ARCH_SPECIFIC__ == n##0)
#define __CUDA_HAS_ARCH_FAMILY_SPECIFIC(n) (__CUDA_ARCH_FAMILY_SPECIFIC__ == n##0)
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
#define __NV_NO_HOST_COMPILER_CHECK 1

// A function that has no lines of its own, so that an error inside it points at its caller.
#define __GK_INLINE inline __attribute__((device, always_inline, nodebug))
#define __GK_ANYWHERE __attribute__((host)) __GK_INLINE

// Most built-in functions are only declared, under the name of an LLVM intrinsic or a libdevice function: that leaves
// no wrapper to generate and inline. `__GK_PURE float fabsf(float) __GK_IS("llvm.fabs.f32");`
#define __GK_PURE __attribute__((device, const, noconvergent))
#define __GK_LOCAL __attribute__((device, noconvergent))
#define __GK_IS(symbol) noexcept __asm__(symbol)

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

namespace __gridkiln {
template <bool Condition, class T> struct EnableIf {};
template <class T> struct EnableIf<true, T> {
  typedef T Type;
};

/// An unsigned type of so many bytes.
template <size_t Bytes> struct Word;
#define __GK_WORD(bytes, ...)                                                                                          \
  template <> struct Word<bytes> {                                                                                     \
    typedef __VA_ARGS__ Type;                                                                                          \
  };
__GK_WORD(1, unsigned char)
__GK_WORD(2, unsigned short)
__GK_WORD(4, unsigned)
__GK_WORD(8, unsigned long long)
__GK_WORD(16, unsigned __attribute__((ext_vector_type(4))))
template <class T> using BitsOf = typename Word<sizeof(T)>::Type;

// Clang builds an integer sequence of any length in one step, which no other limit can interrupt.
template <class T, T Length> struct SequenceLength {
  static_assert(!(Length > 0 && (unsigned long long)Length > 1000000),
                "an integer sequence is longer than the limit of 1000000");
  static constexpr T value = Length > 0 && (unsigned long long)Length > 1000000 ? 0 : Length;
};
} // namespace __gridkiln

template <template <class U, U...> class Sequence, class T, T Length>
using __gridkiln_integer_seq = __make_integer_seq<Sequence, T, __gridkiln::SequenceLength<T, Length>::value>;
#define __make_integer_seq __gridkiln_integer_seq
