// The `gridkiln_*` functions. Sources written for NVRTC define the integer types themselves, each in its own way.

#define GRIDKILN_IN_PRELUDE
#define int32_t __INT32_TYPE__
#define int64_t __INT64_TYPE__
#define uint32_t __UINT32_TYPE__
#define uint64_t __UINT64_TYPE__
#include "/gridkiln/include/gridkiln/device_api.h"
#undef GRIDKILN_IN_PRELUDE
#undef int32_t
#undef int64_t
#undef uint32_t
#undef uint64_t
