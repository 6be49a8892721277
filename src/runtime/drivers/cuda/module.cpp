#include "runtime/drivers/cuda/module.h"

#include "runtime/drivers/cuda_like/module.h"

namespace gridkiln::cuda {
namespace {

class Function final : public cuda_like::Function<Context> {
public:
  Function(Context &context, CUfunc_st *handle, const Kernel &kernel, std::uint32_t maxSharedBytes)
      : cuda_like::Function<Context>(context, handle, kernel), maxSharedBytes(maxSharedBytes) {}

  std::uint32_t occupancy(std::uint32_t threads, std::uint32_t dynamicSharedBytes) const override {
    allowSharedBytes(dynamicSharedBytes);
    return cuda_like::Function<Context>::occupancy(threads, dynamicSharedBytes);
  }

  std::uint32_t bestBlockSize(std::uint32_t limit, std::uint32_t dynamicSharedBytes) const override {
    allowSharedBytes(dynamicSharedBytes);
    int blocks = 0;
    int threads = 0;
    context.call(context.api.maxPotentialBlockSize, &blocks, &threads, handle, nullptr, dynamicSharedBytes, limit);
    return threads;
  }

private:
  void queue(CUstream_st *stream, const LaunchConfig &config, void **parameters) const override {
    allowSharedBytes(config.sharedBytes);
    LaunchAttribute attributes[2];
    unsigned count = 0;
    if (config.cooperative) attributes[count++] = {launchCooperative, {1}};
    if (config.cluster != Dim3())
      attributes[count++] = {launchClusterShape, {config.cluster.x, config.cluster.y, config.cluster.z}};
    const LaunchShape shape = {.grid = {config.grid.x, config.grid.y, config.grid.z},
                               .block = {config.block.x, config.block.y, config.block.z},
                               .sharedBytes = config.sharedBytes,
                               .stream = stream,
                               .attributes = count == 0 ? nullptr : attributes,
                               .attributeCount = count};
    context.call(context.api.launchKernelEx, &shape, handle, parameters, nullptr);
  }

  /// More than 48 KiB must be asked for. Asking once for all there is keeps launches from other threads valid.
  void allowSharedBytes(std::uint32_t dynamicBytes) const {
    if (staticSharedBytes + dynamicBytes <= 48 << 10 || optedIn) return;
    context.call(context.api.funcSetAttribute, handle, functionMaxDynamicSharedBytes,
                 maxSharedBytes - staticSharedBytes);
    optedIn = true;
  }

  std::uint32_t maxSharedBytes;
  mutable std::atomic<bool> optedIn = false;
};

class Module final : public cuda_like::Module<Context> {
public:
  Module(Context &context, const DeviceProperties &device, const Artifact &artifact)
      : cuda_like::Module<Context>(context), maxSharedBytes(device.maxSharedBytes) {
    char log[8192] = {};
    Enum options[] = {jitErrorLog, jitErrorLogBytes};
    void *values[] = {log, reinterpret_cast<void *>(sizeof log - 1)};
    const Result result =
        context.attempt(context.api.moduleLoadDataEx, &handle, artifact.code.c_str(), 2, options, values);
    if (result == errorNoPtxCompiler || result == errorPtxCompilerDisabled)
      throw Error(ErrorKind::Input, device.id + " cannot assemble PTX: " + describe(context.api, result), {},
                  "the driver needs libnvidia-ptxjitcompiler, with CUDA_DISABLE_PTX_JIT unset; "
                  "or run a bundle for " +
                      device.target + ", which holds a cubin");
    if (isRefusal(result) || result == errorUnsupportedPtxVersion)
      throw Error(ErrorKind::Input,
                  device.id + " refused the code for " + artifact.target + ": " + describe(context.api, result) +
                      (log[0] ? "\n" : "") + log,
                  {},
                  "this device takes " + device.target + " and PTX up to " + std::to_string(device.ptxVersion / 10) +
                      "." + std::to_string(device.ptxVersion % 10));
    context.check(result, context.api.moduleLoadDataEx.symbol);
  }

  std::unique_ptr<driver::Function> function(const Kernel &kernel) const override {
    return std::make_unique<Function>(context, find(kernel), kernel, maxSharedBytes);
  }

private:
  std::uint32_t maxSharedBytes;
};

} // namespace

std::unique_ptr<driver::Module> loadModule(Context &context, const DeviceProperties &device, const Artifact &artifact) {
  if (!artifact.target.starts_with("sm_"))
    throw Error(ErrorKind::Usage, "code for " + artifact.target + " cannot run on " + device.id);
  if (artifact.format != Format::Assembly && artifact.format != Format::Object)
    throw Error(ErrorKind::Usage, device.id + " loads only the Assembly and Object formats");
  if (artifact.launchesKernels && artifact.format != Format::Object)
    throw Error(ErrorKind::Usage, device.id + " loads kernels that launch kernels only in the Object format", {},
                "an object is linked with NVIDIA's device runtime");
  return std::make_unique<Module>(context, device, artifact);
}

} // namespace gridkiln::cuda
