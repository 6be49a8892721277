// The two functions of NVIDIA's device runtime that launch a kernel.
#pragma once

#include "library.h"

struct Shape {
  uint32_t x, y, z;
};

extern "C" void *__cudaCDP2GetParameterBufferV2(const void *kernel, Shape grid, Shape block, uint32_t sharedBytes);
extern "C" int32_t __cudaCDP2LaunchDeviceV2(void *buffer, void *stream);

/// `cudaStreamTailLaunch`.
constexpr uintptr_t tailStream = 3;
