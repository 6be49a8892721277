#ifndef __GK_STDINT
#define __GK_STDINT

// A struct that the host fills must have the host's layout, whose fast types are wider than Clang's own.
#define int_fast16_t __clang_int_fast16_t
#define int_fast32_t __clang_int_fast32_t
#define uint_fast16_t __clang_uint_fast16_t
#define uint_fast32_t __clang_uint_fast32_t
#include_next <stdint.h>
#undef int_fast16_t
#undef int_fast32_t
#undef uint_fast16_t
#undef uint_fast32_t
typedef long int_fast16_t, int_fast32_t;
typedef unsigned long uint_fast16_t, uint_fast32_t;

namespace std {
#define __GK_USING(name) using ::name, ::u##name;
#define __GK_USING_WIDTH(n) __GK_USING(int##n##_t) __GK_USING(int_least##n##_t) __GK_USING(int_fast##n##_t)
__GK_USING_WIDTH(8)
__GK_USING_WIDTH(16)
__GK_USING_WIDTH(32)
__GK_USING_WIDTH(64)
__GK_USING(intptr_t)
__GK_USING(intmax_t)
} // namespace std

#endif
