#include "runtime/drivers/hip/module.h"

#include "runtime/drivers/cuda_like/module.h"

#include <elf.h>

#include <cstring>

namespace gridkiln::hip {
namespace {

class Function final : public cuda_like::Function<Context> {
public:
  using cuda_like::Function<Context>::Function;

  std::uint32_t bestBlockSize(std::uint32_t limit, std::uint32_t dynamicSharedBytes) const override {
    int blocks = 0;
    int threads = 0;
    context.call(context.api.maxPotentialBlockSize, &blocks, &threads, handle, dynamicSharedBytes, limit);
    // HIP rounds to whole waves, even below one.
    return threads > 0 ? std::min<std::uint32_t>(threads, limit) : limit;
  }

private:
  void queue(ihipStream_t *stream, const LaunchConfig &config, void **parameters) const override {
    const Dim3 grid = config.grid, block = config.block;
    if (config.cooperative)
      context.call(context.api.launchCooperative, handle, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                   config.sharedBytes, stream, parameters);
    else
      context.call(context.api.launchKernel, handle, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                   config.sharedBytes, stream, parameters, nullptr);
  }
};

/// HIP is not told the size of the code, and reads as far as its header says. The section headers come last.
bool isWholeCodeObject(const std::string &code) {
  Elf64_Ehdr header;
  if (code.size() < sizeof header || !code.starts_with(ELFMAG)) return false;
  std::memcpy(&header, code.data(), sizeof header);
  return header.e_machine == EM_AMDGPU && header.e_shoff <= code.size() &&
         std::size_t{header.e_shnum} * header.e_shentsize <= code.size() - header.e_shoff;
}

/// HIP may read the code for as long as the module is loaded, so this base outlives the module's.
struct Image {
  const std::string code;
};

class Module final : Image, public cuda_like::Module<Context> {
public:
  Module(Context &context, const DeviceProperties &device, const Artifact &artifact)
      : Image{artifact.code}, cuda_like::Module<Context>(context) {
    ihipModule_t *loaded = nullptr;
    const Result result = context.attempt(context.api.moduleLoadData, &loaded, code.data());
    if (isRefusal(result) || result == errorLoadFailed)
      throw Error(ErrorKind::Input,
                  device.id + " refused the code for " + artifact.target + ": " + describe(context.api, result), {},
                  "this device takes " + device.target + "; AMD_LOG_LEVEL=1 has HIP tell more");
    context.check(result, context.api.moduleLoadData.symbol);
    handle = loaded;
  }

  std::unique_ptr<driver::Function> function(const Kernel &kernel) const override {
    return std::make_unique<Function>(context, find(kernel), kernel);
  }
};

} // namespace

std::unique_ptr<driver::Module> loadModule(Context &context, const DeviceProperties &device, const Artifact &artifact) {
  if (!artifact.target.starts_with("gfx"))
    throw Error(ErrorKind::Usage, "code for " + artifact.target + " cannot run on " + device.id);
  if (artifact.format != Format::Object) throw Error(ErrorKind::Usage, device.id + " loads only the Object format");
  if (!isWholeCodeObject(artifact.code)) throw Error(ErrorKind::Input, "the artifact's code is not an AMD code object");
  return std::make_unique<Module>(context, device, artifact);
}

} // namespace gridkiln::hip
