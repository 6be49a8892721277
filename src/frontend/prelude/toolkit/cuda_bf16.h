#ifndef __GK_BF16
#define __GK_BF16

#define __GK_NATIVE __bf16
#define __GK_ONE __nv_bfloat16
#define __GK_TWO __nv_bfloat162
#define __GK_NAME(before, after) before##bfloat16##after
#define __GK_SPLAT __bfloat162bfloat162
#define __GK_ATOMIC_SUM "gridkiln.atomic.fadd.device.bf16"
#include "narrow_float.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#endif
