#include "runtime/drivers/cuda/module.h"

#include <alloca.h>

namespace gridkiln::cuda {
namespace {

class Module final : public driver::Module {
public:
  Module(Context &context, const DeviceProperties &device, const Artifact &artifact)
      : context(context), maxSharedBytes(device.maxSharedBytes) {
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
    if (result == errorInvalidImage || result == errorInvalidPtx || result == errorNoBinaryForGpu ||
        result == errorUnsupportedPtxVersion || result == errorInvalidSource || result == errorUnresolvedSymbol)
      throw Error(ErrorKind::Input,
                  device.id + " refused the code for " + artifact.target + ": " + describe(context.api, result) +
                      (log[0] ? "\n" : "") + log,
                  {},
                  "this device takes " + device.target + " and PTX up to " + std::to_string(device.ptxVersion / 10) +
                      "." + std::to_string(device.ptxVersion % 10));
    context.check(result, context.api.moduleLoadDataEx.symbol);
  }

  ~Module() override { context.attempt(context.api.moduleUnload, handle); }

  std::unique_ptr<driver::Function> function(const Kernel &kernel) const override {
    CUfunc_st *function = nullptr;
    checkLookup(context.attempt(context.api.moduleGetFunction, &function, handle, kernel.symbol.c_str()),
                context.api.moduleGetFunction.symbol, kernel.symbol);
    return std::make_unique<Function>(context, function, kernel, maxSharedBytes);
  }

  void *address(const Global &global) const override {
    Address address = 0;
    std::size_t bytes = 0;
    checkLookup(context.attempt(context.api.moduleGetGlobal, &address, &bytes, handle, global.symbol.c_str()),
                context.api.moduleGetGlobal.symbol, global.symbol);
    return reinterpret_cast<void *>(address);
  }

private:
  void checkLookup(Result result, const char *call, const std::string &symbol) const {
    if (result == errorNotFound) throw Error(ErrorKind::Input, "the artifact's code has no symbol '" + symbol + "'");
    context.check(result, call);
  }

  Context &context;
  std::uint32_t maxSharedBytes;
  CUmod_st *handle = nullptr;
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

Function::Function(Context &context, CUfunc_st *handle, const Kernel &kernel, std::uint32_t maxSharedBytes)
    : context(context), handle(handle), maxSharedBytes(maxSharedBytes) {
  const auto attribute = [&](Enum which) {
    int value = 0;
    context.call(context.api.funcGetAttribute, &value, which, handle);
    return value;
  };
  maxThreads = attribute(functionMaxThreads);
  staticSharedBytes = attribute(functionStaticSharedBytes);
  for (const Parameter &parameter : kernel.parameters)
    if (parameter.size != 0) offsets.push_back(parameter.offset);
}

/// More than 48 KiB must be asked for. Asking once for all there is keeps launches from other threads valid.
void Function::allowSharedBytes(std::uint32_t dynamicBytes) const {
  if (staticSharedBytes + dynamicBytes <= 48 << 10 || optedIn) return;
  context.call(context.api.funcSetAttribute, handle, functionMaxDynamicSharedBytes, maxSharedBytes - staticSharedBytes);
  optedIn = true;
}

std::uint32_t Function::occupancy(std::uint32_t threads, std::uint32_t dynamicSharedBytes) const {
  allowSharedBytes(dynamicSharedBytes);
  int blocks = 0;
  context.call(context.api.maxActiveBlocks, &blocks, handle, threads, dynamicSharedBytes);
  return blocks;
}

std::uint32_t Function::bestBlockSize(std::uint32_t limit, std::uint32_t dynamicSharedBytes) const {
  allowSharedBytes(dynamicSharedBytes);
  int blocks = 0;
  int threads = 0;
  context.call(context.api.maxPotentialBlockSize, &blocks, &threads, handle, nullptr, dynamicSharedBytes, limit);
  return threads;
}

void Function::launch(CUstream_st *stream, const LaunchConfig &config, std::span<const std::byte> arguments) const {
  allowSharedBytes(config.sharedBytes);

  // With a pointer to each parameter, the driver places them as the code expects, whatever their alignment.
  auto **pointers = static_cast<void **>(alloca(offsets.size() * sizeof(void *)));
  for (std::size_t index = 0; index < offsets.size(); ++index)
    pointers[index] = const_cast<std::byte *>(arguments.data()) + offsets[index];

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
  context.call(context.api.launchKernelEx, &shape, handle, offsets.empty() ? nullptr : pointers, nullptr);
}

} // namespace gridkiln::cuda
