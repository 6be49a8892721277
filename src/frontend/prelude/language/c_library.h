// What a device has of the C library. Each is an overload beside the host's function, which only Clang allows.

#define NULL __null
typedef long clock_t;

extern "C" {
__device__ int printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
__device__ int vprintf(const char *format, const char *arguments);
__device__ void *malloc(size_t size) noexcept __attribute__((malloc));
__device__ void free(void *memory) noexcept;
__device__ __no_return__ void __assertfail(const char *message, const char *file, unsigned line, const char *function,
                                           size_t characterSize);
}

__GK_INLINE __no_return__ void __assert_fail(const char *message, const char *file, unsigned line,
                                             const char *function) noexcept {
  __assertfail(message, file, line, function, 1);
}
__GK_INLINE __no_return__ void abort() noexcept { __builtin_trap(); }

__GK_INLINE void *memcpy(void *to, const void *from, size_t size) noexcept { return __builtin_memcpy(to, from, size); }
__GK_INLINE void *memmove(void *to, const void *from, size_t size) noexcept {
  return __builtin_memmove(to, from, size);
}
__GK_INLINE void *memset(void *to, int value, size_t size) noexcept { return __builtin_memset(to, value, size); }
__GK_INLINE clock_t clock() noexcept { return unsigned(__nvvm_read_ptx_sreg_clock()); }
__GK_INLINE long long clock64() noexcept { return __nvvm_read_ptx_sreg_clock64(); }

__device__ inline void *operator new(size_t size) { return malloc(size ? size : 1); }
__device__ inline void *operator new[](size_t size) { return malloc(size ? size : 1); }
__device__ inline void operator delete(void *memory) noexcept { free(memory); }
__device__ inline void operator delete[](void *memory) noexcept { free(memory); }
__device__ inline void operator delete(void *memory, size_t) noexcept { free(memory); }
__device__ inline void operator delete[](void *memory, size_t) noexcept { free(memory); }
__device__ inline void *operator new(size_t, void *place) noexcept { return place; }
__device__ inline void *operator new[](size_t, void *place) noexcept { return place; }
__device__ inline void operator delete(void *, void *) noexcept {}
__device__ inline void operator delete[](void *, void *) noexcept {}

namespace std {
using ::abort;
using ::clock;
using ::free;
using ::malloc;
using ::memcpy;
using ::memmove;
using ::memset;
using ::printf;
using ::ptrdiff_t;
using ::size_t;
} // namespace std
