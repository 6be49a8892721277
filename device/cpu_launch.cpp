// NVIDIA's device-side launch, for the CPU device.
#include "device_runtime.h"

void *reserveLaunch(const void *kernel, const Shape *grid, const Shape *block,
                    uint32_t sharedBytes) asm("gridkiln.cpu.reserveLaunch");
int32_t queueLaunch(void *buffer, int32_t isTail) asm("gridkiln.cpu.queueLaunch");

GRIDKILN_INLINE void *__cudaCDP2GetParameterBufferV2(const void *kernel, Shape grid, Shape block,
                                                     uint32_t sharedBytes) {
  return reserveLaunch(kernel, &grid, &block, sharedBytes);
}

GRIDKILN_INLINE int32_t __cudaCDP2LaunchDeviceV2(void *buffer, void *stream) {
  return queueLaunch(buffer, reinterpret_cast<uintptr_t>(stream) == tailStream);
}
