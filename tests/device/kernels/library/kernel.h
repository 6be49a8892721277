#pragma once

#include "gridkiln/device_api.h"

#define KERNEL extern "C" [[clang::nvptx_kernel]] void

/// Of the thread in a grid of one dimension.
inline uint64_t self() { return gridkiln_global_index(0); }
