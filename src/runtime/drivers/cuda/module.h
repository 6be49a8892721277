#pragma once

#include "runtime/drivers/cuda/context.h"
#include "runtime/drivers/driver.h"

namespace gridkiln::cuda {

class Function final : public driver::Function {
public:
  Function(Context &context, CUfunc_st *handle, const Kernel &kernel, std::uint32_t maxSharedBytes);

  std::uint32_t occupancy(std::uint32_t threads, std::uint32_t dynamicSharedBytes) const override;
  std::uint32_t bestBlockSize(std::uint32_t limit, std::uint32_t dynamicSharedBytes) const override;

  void launch(CUstream_st *stream, const LaunchConfig &config, std::span<const std::byte> arguments) const;

private:
  void allowSharedBytes(std::uint32_t dynamicBytes) const;

  Context &context;
  CUfunc_st *handle;
  std::uint32_t maxSharedBytes;
  std::vector<std::uint32_t> offsets;
  mutable std::atomic<bool> optedIn = false;
};

std::unique_ptr<driver::Module> loadModule(Context &context, const DeviceProperties &device, const Artifact &artifact);

} // namespace gridkiln::cuda
