// The `__nv_atomic_*` functions, which take an order and a scope.

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST,
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM,
};

#define __GK_ORDERED int order, int scope = __NV_THREAD_SCOPE_SYSTEM

namespace __gridkiln {
/// The device library numbers the orders alike, and the scopes from the widest.
__GK_INLINE int libraryScope(int scope) { return __NV_THREAD_SCOPE_SYSTEM - (scope ? scope : __NV_THREAD_SCOPE_BLOCK); }

/// T without its qualifiers, and not deduced.
template <class T> using Plain = typename EnableIf<true, __remove_cv(T)>::Type;

template <size_t Bytes> struct Atomic;

#define __GK_LIBRARY_ATOMIC(bytes, T, type)                                                                            \
  template <> struct Atomic<bytes> {                                                                                   \
    typedef T Bits;                                                                                                    \
    static __GK_INLINE T load(T *at, int order, int scope) { return gridkiln_atomic_load_##type(at, order, scope); }   \
    static __GK_INLINE void store(T *at, T value, int order, int scope) {                                              \
      gridkiln_atomic_store_##type(at, value, order, scope);                                                           \
    }                                                                                                                  \
    static __GK_INLINE T exchange(T *at, T value, int order, int scope) {                                              \
      return gridkiln_atomic_exchange_##type(at, value, order, scope);                                                 \
    }                                                                                                                  \
    static __GK_INLINE T compare(T *at, T expected, T value, int order, int scope) {                                   \
      return gridkiln_atomic_cas_##type(at, expected, value, order, scope);                                            \
    }                                                                                                                  \
  };
__GK_LIBRARY_ATOMIC(4, __UINT32_TYPE__, u32)
__GK_LIBRARY_ATOMIC(8, __UINT64_TYPE__, u64)

// The library lacks the other sizes. They take a relaxed operation of the widest scope, between fences.
#define __GK_FENCED(...)                                                                                               \
  gridkiln_fence(order, scope);                                                                                        \
  const Bits old = __VA_ARGS__;                                                                                        \
  gridkiln_fence(order, scope);                                                                                        \
  return old;
#define __GK_FENCED_ATOMIC(bytes, T, type)                                                                             \
  __GK_LOCAL T relaxedLoad(T *) __GK_IS("gridkiln.atomic.load.system." type);                                          \
  __GK_LOCAL T relaxedExchange(T *, T) __GK_IS("gridkiln.atomic.xchg.system." type);                                   \
  __GK_LOCAL T relaxedCompare(T *, T, T) __GK_IS("gridkiln.atomic.cas.system." type);                                  \
  template <> struct Atomic<bytes> {                                                                                   \
    typedef T Bits;                                                                                                    \
    static __GK_INLINE T load(T *at, int order, int scope) { __GK_FENCED(relaxedLoad(at)) }                            \
    static __GK_INLINE T exchange(T *at, T value, int order, int scope) { __GK_FENCED(relaxedExchange(at, value)) }    \
    static __GK_INLINE void store(T *at, T value, int order, int scope) { exchange(at, value, order, scope); }         \
    static __GK_INLINE T compare(T *at, T expected, T value, int order, int scope) {                                   \
      __GK_FENCED(relaxedCompare(at, expected, value))                                                                 \
    }                                                                                                                  \
  };
__GK_FENCED_ATOMIC(1, unsigned char, "i8")
__GK_FENCED_ATOMIC(2, unsigned short, "i16")
__GK_FENCED_ATOMIC(16, unsigned __int128, "i128")

template <class T> using AtomicBits = typename Atomic<sizeof(T)>::Bits;
} // namespace __gridkiln

#define __GK_BITS(value) __builtin_bit_cast(__gridkiln::AtomicBits<T>, value)
#define __GK_ACCESS(operation, ...)                                                                                    \
  __gridkiln::Atomic<sizeof(T)>::operation((__gridkiln::AtomicBits<T> *)at, ##__VA_ARGS__, order,                      \
                                           __gridkiln::libraryScope(scope))

template <class T> __GK_INLINE __gridkiln::Plain<T> __nv_atomic_load_n(T *at, __GK_ORDERED) {
  return __builtin_bit_cast(__gridkiln::Plain<T>, __GK_ACCESS(load));
}
template <class T> __GK_INLINE void __nv_atomic_load(T *at, __gridkiln::Plain<T> *result, __GK_ORDERED) {
  *result = __nv_atomic_load_n(at, order, scope);
}
template <class T> __GK_INLINE void __nv_atomic_store_n(T *at, __gridkiln::Plain<T> value, __GK_ORDERED) {
  __GK_ACCESS(store, __GK_BITS(value));
}
template <class T> __GK_INLINE void __nv_atomic_store(T *at, const __gridkiln::Plain<T> *value, __GK_ORDERED) {
  __nv_atomic_store_n(at, *value, order, scope);
}
template <class T>
__GK_INLINE __gridkiln::Plain<T> __nv_atomic_exchange_n(T *at, __gridkiln::Plain<T> value, __GK_ORDERED) {
  return __builtin_bit_cast(__gridkiln::Plain<T>, __GK_ACCESS(exchange, __GK_BITS(value)));
}
template <class T>
__GK_INLINE void __nv_atomic_exchange(T *at, const __gridkiln::Plain<T> *value, __gridkiln::Plain<T> *result,
                                      __GK_ORDERED) {
  *result = __nv_atomic_exchange_n(at, *value, order, scope);
}
template <class T>
__GK_INLINE bool __nv_atomic_compare_exchange_n(T *at, __gridkiln::Plain<T> *expected, __gridkiln::Plain<T> value, bool,
                                                int success, int failure, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  // One order serves both outcomes.
  const int order = success == __NV_ATOMIC_RELEASE && failure != __NV_ATOMIC_RELAXED && failure < success
                        ? __NV_ATOMIC_ACQ_REL
                        : max(success, failure);
  const auto old = __GK_ACCESS(compare, __GK_BITS(*expected), __GK_BITS(value));
  if (old == __GK_BITS(*expected)) return true;
  *expected = __builtin_bit_cast(__gridkiln::Plain<T>, old);
  return false;
}
template <class T>
__GK_INLINE bool __nv_atomic_compare_exchange(T *at, __gridkiln::Plain<T> *expected, const __gridkiln::Plain<T> *value,
                                              bool weak, int success, int failure,
                                              int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return __nv_atomic_compare_exchange_n(at, expected, *value, weak, success, failure, scope);
}
__GK_INLINE void __nv_atomic_thread_fence(__GK_ORDERED) { gridkiln_fence(order, __gridkiln::libraryScope(scope)); }

#define __GK_FETCH(name, operation, T, Library, type, ...)                                                             \
  __GK_INLINE T __nv_atomic_fetch_##name(volatile T *at, T value, __GK_ORDERED) {                                      \
    return gridkiln_atomic_##operation##_##type((Library *)at, __VA_ARGS__, order, __gridkiln::libraryScope(scope));   \
  }                                                                                                                    \
  __GK_INLINE void __nv_atomic_##name(volatile T *at, T value, __GK_ORDERED) {                                         \
    __nv_atomic_fetch_##name(at, value, order, scope);                                                                 \
  }
#define __GK_FETCH_NUMBER(T, Library, type, negative)                                                                  \
  __GK_FETCH(add, add, T, Library, type, value) __GK_FETCH(sub, add, T, Library, type, negative)
#define __GK_FETCH_INTEGER(T, Library, type)                                                                           \
  __GK_FETCH_NUMBER(T, Library, type, -__gridkiln::BitsOf<T>(value))                                                   \
  __GK_FETCH(min, min, T, Library, type, value)                                                                        \
  __GK_FETCH(max, max, T, Library, type, value)                                                                        \
  __GK_FETCH(and, and, T, Library, type, value)                                                                        \
  __GK_FETCH(or, or, T, Library, type, value)                                                                          \
  __GK_FETCH(xor, xor, T, Library, type, value)
__GK_FETCH_INTEGER(int, int, i32)
__GK_FETCH_INTEGER(unsigned, unsigned, u32)
__GK_FETCH_INTEGER(long, __INT64_TYPE__, i64)
__GK_FETCH_INTEGER(long long, __INT64_TYPE__, i64)
__GK_FETCH_INTEGER(unsigned long, __UINT64_TYPE__, u64)
__GK_FETCH_INTEGER(unsigned long long, __UINT64_TYPE__, u64)
__GK_FETCH_NUMBER(float, float, f32, -value)
__GK_FETCH_NUMBER(double, double, f64, -value)
