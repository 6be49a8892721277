#include "runtime/drivers/hip/context.h"

namespace gridkiln::hip {

bool repeatsOneByte(std::uint32_t value, unsigned width) {
  return (value ^ (value & 0xff) * 0x01010101) << (32 - 8 * width) == 0;
}

void Context::copy(void *to, const void *from, std::size_t bytes, StreamHandle stream) {
  call(api.memcpyAsync, to, from, bytes, copyByAddress, stream);
}

void Context::fill(void *to, std::uint32_t value, unsigned width, std::size_t count, StreamHandle stream) {
  if (repeatsOneByte(value, width))
    call(api.memsetAsync, to, value & 0xff, width * count, stream);
  else if (width == 2)
    call(api.memsetD16Async, to, value, count, stream);
  else
    call(api.memsetD32Async, to, value, count, stream);
}

void Context::requireOwn(StreamHandle stream) {
  if (reinterpret_cast<std::uintptr_t>(stream) == streamPerThread)
    throw Error(ErrorKind::Usage, "cannot wrap hipStreamPerThread, which is a different stream on each thread");
  if (stream && api.streamGetDevice.call(stream) != device)
    throw Error(ErrorKind::Usage, "the stream does not belong to " + id);
}

} // namespace gridkiln::hip
