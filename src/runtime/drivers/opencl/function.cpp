#include "runtime/drivers/opencl/function.h"

#include "runtime/state.h"

#include <algorithm>
#include <cstring>

namespace gridkiln::opencl {
namespace {

Owned<_cl_kernel> createKernel(const Context &context, _cl_program *program, const std::string &symbol) {
  Result result = success;
  _cl_kernel *kernel = context.api.createKernel.call(program, symbol.c_str(), &result);
  context.check(result, context.api.createKernel.symbol);
  return {kernel, context.api.releaseKernel.call};
}

} // namespace

Function::Function(Context &context, Allocator &allocator, _cl_program *program, const Kernel &kernel,
                   std::span<const ArgumentType> types)
    : context(context), allocator(allocator), handle(createKernel(context, program, kernel.symbol)) {
  const auto require = [&](bool condition) {
    if (!condition)
      throw Error(ErrorKind::Input, "the artifact's code does not have the parameters of kernel '" + kernel.name + "'");
  };
  for (const Parameter &parameter : kernel.parameters) {
    if (parameter.size == 0) continue;
    require(!types.empty() && types[0].kind != ArgumentType::Shared && types[0].size != 0 &&
            types[0].size <= runtime::maxArgumentBytes);
    bindings.push_back({types[0], parameter.offset, parameter.size});
    padded.resize(std::max<std::size_t>({padded.size(), types[0].size, parameter.size}));
    types = types.subspan(1);
  }
  sharedArguments = types.size();
  require(types.size() <= 2 && (types.empty() || types[0].kind == ArgumentType::Shared));

  const auto &info = context.api.getKernelInfo;
  maxThreads = std::min<std::size_t>(context.query<std::size_t>(info, handle.get(), context.device, kernelMaxGroupSize),
                                     context.capabilities.properties.maxThreadsPerBlock);
  staticSharedBytes = context.query<std::uint64_t>(info, handle.get(), context.device, kernelLocalBytes);
}

/// OpenCL does not tell, so this counts what the limits of one block promise to fit.
std::uint32_t Function::occupancy(std::uint32_t threads, std::uint32_t dynamicSharedBytes) const {
  const std::uint64_t sharedBytes = std::max<std::uint64_t>(staticSharedBytes + dynamicSharedBytes, 1);
  return std::min<std::uint64_t>(maxThreads / threads, context.capabilities.properties.maxSharedBytes / sharedBytes);
}

std::uint32_t Function::bestBlockSize(std::uint32_t limit, std::uint32_t) const {
  const std::uint32_t warp = context.capabilities.properties.warpSize;
  return limit < warp ? limit : std::min(limit / warp * warp, 256U);
}

void Function::setArguments(std::span<const std::byte> arguments, std::uint32_t sharedBytes) const {
  const Api &api = context.api;
  Enum index = 0;
  for (const auto &[type, offset, size] : bindings) {
    std::memcpy(padded.data(), arguments.data() + offset, size);
    if (type.size > size) std::memset(padded.data() + size, 0, type.size - size);
    if (type.kind == ArgumentType::Address) {
      const void *address = nullptr;
      std::memcpy(&address, padded.data(), sizeof address);
      context.call(api.setAddress, handle.get(), index++, address);
    } else {
      context.call(api.setArgument, handle.get(), index++, type.size, padded.data());
    }
  }
  if (sharedArguments > 0) context.call(api.setArgument, handle.get(), index++, std::max(sharedBytes, 1U), nullptr);
  if (sharedArguments > 1) context.call(api.setArgument, handle.get(), index, sizeof sharedBytes, &sharedBytes);
}

void Function::launch(Queue &queue, const LaunchConfig &config, std::span<const std::byte> arguments) const {
  const std::size_t block[] = {config.block.x, config.block.y, config.block.z};
  const std::size_t threads[] = {block[0] * config.grid.x, block[1] * config.grid.y, block[2] * config.grid.z};
  const std::lock_guard lock(mutex);
  setArguments(arguments, config.sharedBytes);
  const auto exposed = allocator.expose(handle.get(), generation);
  queue.submit(context.api.enqueueKernel, nullptr, handle.get(), 3, nullptr, threads, block);
}

void Function::launch(Queue &queue, std::size_t threads, std::span<const std::byte> arguments) const {
  const std::lock_guard lock(mutex);
  setArguments(arguments, 0);
  const auto exposed = allocator.expose(handle.get(), generation);
  queue.submit(context.api.enqueueKernel, nullptr, handle.get(), 1, nullptr, &threads, nullptr);
}

} // namespace gridkiln::opencl
