// The CUDA language, which every source gets without asking.
//
// One precompiled copy serves every architecture and every set of the user's macros, so nothing here may test a macro.
// It is read as C++11 and later, with Clang's extensions.
#pragma clang system_header

#include "language/qualifiers.h"
#include "language/vectors.h"
#include "language/bits.h"
#include "language/c_library.h"
#include "language/math.h"
#include "language/rounding.h"
#include "language/packed.h"
#include "language/memory.h"
#include "language/atomics.h"
#include "language/threads.h"
#include "language/textures.h"
#include "language/device_library.h"
#include "language/ordered_atomics.h"

// The toolkit's versions of these headers declare the same names for nvcc; their guards keep them out.
#define __HOST_DEFINES_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
#define __COMMON_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#define __DEVICE_DOUBLE_FUNCTIONS_H__
#define __DEVICE_ATOMIC_FUNCTIONS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __MATH_FUNCTIONS_H__
#define __SM_20_ATOMIC_FUNCTIONS_H__
#define __SM_32_ATOMIC_FUNCTIONS_H__
#define __SM_60_ATOMIC_FUNCTIONS_H__
#define __SM_20_INTRINSICS_H__
#define __SM_30_INTRINSICS_H__
#define __SM_32_INTRINSICS_H__
#define __SM_61_INTRINSICS_H__
#define __TEXTURE_INDIRECT_FUNCTIONS_H__
#define __SURFACE_INDIRECT_FUNCTIONS_H__
