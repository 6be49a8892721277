#ifndef __GK_FP16
#define __GK_FP16

#define __GK_NATIVE _Float16
#define __GK_ONE __half
#define __GK_TWO __half2
#define __GK_NAME(before, after) before##half##after
#define __GK_SPLAT __half2half2
#define __GK_ATOMIC_SUM "gridkiln.atomic.fadd.device.f16"
#include "narrow_float.h"

typedef __half half, __nv_half;
typedef __half2 half2, __nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif
