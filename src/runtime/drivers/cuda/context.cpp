#include "runtime/drivers/cuda/context.h"

namespace gridkiln::cuda {

CUctx_st *Context::retain() {
  const std::lock_guard lock(retaining);
  if (CUctx_st *context = retained; !context) {
    check(api.primaryCtxRetain.call(&context, device), api.primaryCtxRetain.symbol);
    retained = context;
  }
  return retained;
}

void Context::copy(void *to, const void *from, std::size_t bytes, StreamHandle stream) {
  call(api.memcpyAsync, reinterpret_cast<Address>(to), reinterpret_cast<Address>(from), bytes, stream);
}

void Context::fill(void *to, std::uint32_t value, unsigned width, std::size_t count, StreamHandle stream) {
  const auto address = reinterpret_cast<Address>(to);
  if (width == 1) call(api.memsetD8Async, address, value, count, stream);
  if (width == 2) call(api.memsetD16Async, address, value, count, stream);
  if (width == 4) call(api.memsetD32Async, address, value, count, stream);
}

void Context::requireOwn(StreamHandle stream) {
  if (reinterpret_cast<std::uintptr_t>(stream) == streamPerThread)
    throw Error(ErrorKind::Usage, "cannot wrap CU_STREAM_PER_THREAD, which is a different stream on each thread");
  CUctx_st *owner = nullptr;
  call(api.streamGetCtx, stream, &owner);
  if (owner != handle()) throw Error(ErrorKind::Usage, "the stream does not belong to the primary context of " + id);
}

} // namespace gridkiln::cuda
