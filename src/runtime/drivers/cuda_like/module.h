#pragma once

#include "runtime/drivers/cuda_like/calls.h"
#include "runtime/drivers/driver.h"

#include <alloca.h>

namespace gridkiln::cuda_like {

template <class Context> class Function : public driver::Function {
public:
  Function(Context &context, Context::FunctionHandle handle, const Kernel &kernel) : context(context), handle(handle) {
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

  std::uint32_t occupancy(std::uint32_t threads, std::uint32_t dynamicSharedBytes) const override {
    int blocks = 0;
    context.call(context.api.maxActiveBlocks, &blocks, handle, threads, dynamicSharedBytes);
    return blocks;
  }

  void launch(Context::StreamHandle stream, const LaunchConfig &config, std::span<const std::byte> arguments) const {
    // With a pointer to each parameter, the driver places them as the code expects, whatever their alignment.
    auto **pointers = static_cast<void **>(alloca(offsets.size() * sizeof(void *)));
    for (std::size_t index = 0; index < offsets.size(); ++index)
      pointers[index] = const_cast<std::byte *>(arguments.data()) + offsets[index];
    queue(stream, config, offsets.empty() ? nullptr : pointers);
  }

protected:
  virtual void queue(Context::StreamHandle stream, const LaunchConfig &config, void **parameters) const = 0;

  Context &context;
  const Context::FunctionHandle handle;

private:
  std::vector<std::uint32_t> offsets;
};

/// The constructor of a derived class loads the code and sets `handle`.
template <class Context> class Module : public driver::Module {
public:
  explicit Module(Context &context) : context(context) {}
  ~Module() override {
    if (handle) context.attempt(context.api.moduleUnload, handle);
  }

  void *address(const Global &global) const override {
    typename Context::Address address = {};
    std::size_t bytes = 0;
    checkLookup(context.attempt(context.api.moduleGetGlobal, &address, &bytes, handle, global.symbol.c_str()),
                context.api.moduleGetGlobal.symbol, global.symbol);
    return reinterpret_cast<void *>(address);
  }

protected:
  static bool isRefusal(Result result) {
    return result == errorInvalidImage || result == errorInvalidCode || result == errorNoBinaryForGpu ||
           result == errorInvalidSource || result == errorUnresolvedSymbol;
  }

  Context::FunctionHandle find(const Kernel &kernel) const {
    typename Context::FunctionHandle function = nullptr;
    checkLookup(context.attempt(context.api.moduleGetFunction, &function, handle, kernel.symbol.c_str()),
                context.api.moduleGetFunction.symbol, kernel.symbol);
    return function;
  }

  Context &context;
  Context::ModuleHandle handle = nullptr;

private:
  void checkLookup(Result result, const char *call, const std::string &symbol) const {
    if (result == errorNotFound) throw Error(ErrorKind::Input, "the artifact's code has no symbol '" + symbol + "'");
    context.check(result, call);
  }
};

} // namespace gridkiln::cuda_like
