#pragma once

#include "runtime/drivers/opencl/memory.h"
#include "runtime/drivers/opencl/queue.h"
#include "runtime/drivers/opencl/spirv_interface.h"

namespace gridkiln::opencl {

class Function final : public driver::Function {
public:
  /// `types` are those of the kernel's arguments in the code. Throws an `Input` error if they do not suit it.
  Function(Context &context, Allocator &allocator, _cl_program *program, const Kernel &kernel,
           std::span<const ArgumentType> types);

  std::uint32_t occupancy(std::uint32_t threads, std::uint32_t dynamicSharedBytes) const override;
  std::uint32_t bestBlockSize(std::uint32_t limit, std::uint32_t dynamicSharedBytes) const override;

  void launch(Queue &queue, const LaunchConfig &config, std::span<const std::byte> arguments) const;
  /// Over one dimension, in blocks of the driver's choice.
  void launch(Queue &queue, std::size_t threads, std::span<const std::byte> arguments) const;

private:
  struct Binding {
    ArgumentType type;
    std::uint32_t offset, size;
  };

  void setArguments(std::span<const std::byte> arguments, std::uint32_t sharedBytes) const;

  Context &context;
  Allocator &allocator;
  Owned<_cl_kernel> handle;
  std::vector<Binding> bindings;
  std::size_t sharedArguments = 0; ///< The address of dynamic shared memory, and its size.

  mutable std::mutex mutex; ///< The kernel holds its arguments until it is queued.
  mutable std::vector<std::byte> padded;
  mutable std::uint64_t generation = 0;
};

} // namespace gridkiln::opencl
