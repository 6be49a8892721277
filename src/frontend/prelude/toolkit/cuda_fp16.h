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

#endif
