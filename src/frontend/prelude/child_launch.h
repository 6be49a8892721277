// What `<<<>>>` in device code comes to, under the names that the toolkit's headers give it.

// Those headers hide the names behind empty macros.
#undef __cudaCDP2GetParameterBuffer
#undef __cudaCDP2LaunchDevice

extern "C" {
__GK_INLINE void *__cudaCDP2GetParameterBuffer(size_t, size_t __bytes) { return malloc(__bytes + 1); }

__GK_INLINE cudaError_t __cudaCDP2LaunchDevice(void *__kernel, void *__arguments, dim3 __grid, dim3 __block,
                                               unsigned __sharedBytes, cudaStream_t __stream) {
  const int __status =
      gridkiln_launch(__kernel, __arguments, __grid.x, __grid.y, __grid.z, __block.x, __block.y, __block.z,
                      __sharedBytes, __stream == cudaStreamTailLaunch ? GRIDKILN_LAUNCH_TAIL : GRIDKILN_LAUNCH_CHILD);
  free(__arguments);
  return cudaError_t(__status);
}
}
