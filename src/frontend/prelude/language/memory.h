// Address spaces, and loads and stores with cache hints.

#define __GK_SPACE(Name, name, test, number)                                                                           \
  __GK_INLINE unsigned __is##Name(const void *address) { return __nvvm_isspacep_##test(address); }                     \
  __GK_INLINE size_t __cvta_generic_to_##name(const void *address) {                                                   \
    return size_t((const __attribute__((address_space(number))) void *)address);                                       \
  }                                                                                                                    \
  __GK_INLINE void *__cvta_##name##_to_generic(size_t address) {                                                       \
    return (void *)(__attribute__((address_space(number))) void *)address;                                             \
  }
__GK_SPACE(Global, global, global, 1)
__GK_SPACE(Shared, shared, shared, 3)
__GK_SPACE(Constant, constant, const, 4)
__GK_SPACE(Local, local, local, 5)
__GK_INLINE unsigned __isGridConstant(const void *address) {
  unsigned result;
  __asm__("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(result) : "l"(address));
  return result;
}
__GK_INLINE size_t __cvta_generic_to_grid_constant(const void *address) {
  size_t result;
  __asm__("cvta.to.param.u64 %0, %1;" : "=l"(result) : "l"(address));
  return result;
}
__GK_INLINE void *__cvta_grid_constant_to_generic(size_t address) {
  void *result;
  __asm__("cvta.param.u64 %0, %1;" : "=l"(result) : "l"(address));
  return result;
}
__GK_INLINE unsigned __isCtaShared(const void *address) { return __isShared(address); }
__GK_INLINE unsigned __isClusterShared(const void *address) { return __nvvm_isspacep_shared_cluster(address); }

// The toolkit's headers declare these for themselves.
extern "C" {
__GK_INLINE unsigned __nvvm_get_smem_pointer(void *address) { return __cvta_generic_to_shared(address); }
__GK_INLINE void *__nv_associate_access_property(const void *address, unsigned long long) { return (void *)address; }
}

namespace __gridkiln {
typedef Word<16>::Type Quad;
__GK_INLINE unsigned char loadReadOnly(const unsigned char *from) { return __nvvm_ldg_uc(from); }
__GK_INLINE unsigned short loadReadOnly(const unsigned short *from) { return __nvvm_ldg_us(from); }
__GK_INLINE unsigned loadReadOnly(const unsigned *from) { return __nvvm_ldg_ui(from); }
__GK_INLINE unsigned long long loadReadOnly(const unsigned long long *from) { return __nvvm_ldg_ull(from); }
__GK_INLINE Quad loadReadOnly(const Quad *from) { return __nvvm_ldg_ui4(from); }

/// T, where it must not be deduced, if one instruction can move it.
template <class T> using Movable = typename EnableIf<sizeof(BitsOf<T>) == alignof(T), T>::Type;
} // namespace __gridkiln

template <class T> __GK_INLINE __gridkiln::Movable<T> __ldg(const T *from) {
  return __builtin_bit_cast(T, __gridkiln::loadReadOnly((const __gridkiln::BitsOf<T> *)from));
}

#define __GK_NARROW_LOAD(hint, width)                                                                                  \
  asm volatile("ld.global." #hint ".u" #width " %0, [%1];" : "=r"(word) : "l"(from) : "memory")
#define __GK_HINTED_LOAD(hint)                                                                                         \
  template <class T> __GK_INLINE __gridkiln::Movable<T> __ld##hint(const T *from) {                                    \
    __gridkiln::BitsOf<T> bits;                                                                                        \
    if constexpr (sizeof(T) == 16) {                                                                                   \
      unsigned x, y, z, w;                                                                                             \
      asm volatile("ld.global." #hint ".v4.u32 {%0, %1, %2, %3}, [%4];"                                                \
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                                                                \
                   : "l"(from)                                                                                         \
                   : "memory");                                                                                        \
      bits = {x, y, z, w};                                                                                             \
    } else if constexpr (sizeof(T) == 8) {                                                                             \
      asm volatile("ld.global." #hint ".u64 %0, [%1];" : "=l"(bits) : "l"(from) : "memory");                           \
    } else {                                                                                                           \
      unsigned word;                                                                                                   \
      if constexpr (sizeof(T) == 4) __GK_NARROW_LOAD(hint, 32);                                                        \
      if constexpr (sizeof(T) == 2) __GK_NARROW_LOAD(hint, 16);                                                        \
      if constexpr (sizeof(T) == 1) __GK_NARROW_LOAD(hint, 8);                                                         \
      bits = word;                                                                                                     \
    }                                                                                                                  \
    return __builtin_bit_cast(T, bits);                                                                                \
  }
__GK_HINTED_LOAD(ca)
__GK_HINTED_LOAD(cg)
__GK_HINTED_LOAD(cs)
__GK_HINTED_LOAD(cv)
__GK_HINTED_LOAD(lu)

#define __GK_NARROW_STORE(hint, width)                                                                                 \
  asm volatile("st.global." #hint ".u" #width " [%0], %1;" ::"l"(to), "r"(unsigned(bits)) : "memory")
#define __GK_HINTED_STORE(hint)                                                                                        \
  template <class T> __GK_INLINE void __st##hint(T *to, __gridkiln::Movable<T> value) {                                \
    const auto bits = __builtin_bit_cast(__gridkiln::BitsOf<T>, value);                                                \
    if constexpr (sizeof(T) == 16)                                                                                     \
      asm volatile("st.global." #hint ".v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(bits.x), "r"(bits.y),           \
                   "r"(bits.z), "r"(bits.w)                                                                            \
                   : "memory");                                                                                        \
    else if constexpr (sizeof(T) == 8)                                                                                 \
      asm volatile("st.global." #hint ".u64 [%0], %1;" ::"l"(to), "l"(bits) : "memory");                               \
    else if constexpr (sizeof(T) == 4)                                                                                 \
      __GK_NARROW_STORE(hint, 32);                                                                                     \
    else if constexpr (sizeof(T) == 2)                                                                                 \
      __GK_NARROW_STORE(hint, 16);                                                                                     \
    else                                                                                                               \
      __GK_NARROW_STORE(hint, 8);                                                                                      \
  }
__GK_HINTED_STORE(wb)
__GK_HINTED_STORE(cg)
__GK_HINTED_STORE(cs)
__GK_HINTED_STORE(wt)
