#include "runtime/drivers/opencl/module.h"

#include "runtime/drivers/opencl/abi.h"

#include <algorithm>

namespace gridkiln::opencl {
namespace {

[[noreturn]] void refuse(const Context &context, const Artifact &artifact, const std::string &cause) {
  throw Error(ErrorKind::Input, context.id() + " refused the code for " + artifact.target + ": " + cause, {},
              "this device takes " + context.capabilities.properties.target);
}

/// Drivers may crash on what they lack, rather than refuse it.
SpirvInterface checkedInterface(const Context &context, const Artifact &artifact) {
  SpirvInterface interface = readInterface(artifact.code);
  if (const unsigned version = spirvVersionOf(artifact.code); version > context.capabilities.spirvVersion)
    refuse(context, artifact, "it is SPIR-V " + std::to_string(version / 10) + "." + std::to_string(version % 10));
  for (const std::string &feature : interface.features)
    if (!context.capabilities.has(feature)) refuse(context, artifact, "it needs the feature " + feature);
  return interface;
}

Owned<_cl_program> build(Context &context, const Artifact &artifact) {
  const Api &api = context.api;
  Result result = success;
  Owned<_cl_program> program(
      api.createProgram.call(context.handle(), artifact.code.data(), artifact.code.size(), &result),
      api.releaseProgram.call);
  if (result == errorInvalidValue) refuse(context, artifact, describe(result));
  context.check(result, api.createProgram.symbol);

  result = api.buildProgram.call(program.get(), 1, &context.device, context.capabilities.buildOptions.c_str(), nullptr,
                                 nullptr);
  if (result == errorBuild || result == errorInvalidBinary || result == errorInvalidProgram) {
    std::string log = queryBytes(api.getBuildInfo, program.get(), context.device, programBuildLog);
    log.erase(log.find_last_not_of(std::string_view("\0\n ", 3)) + 1);
    refuse(context, artifact, describe(result) + (log.empty() ? "" : "\n") + log);
  }
  context.check(result, api.buildProgram.symbol);
  return program;
}

/// One of the kernels of abi.h.
Kernel takingAddresses(const char *symbol, std::uint32_t count) {
  Kernel kernel = {.name = symbol, .symbol = symbol};
  for (std::uint32_t index = 0; index < count; ++index) kernel.parameters.push_back({.offset = 8 * index, .size = 8});
  return kernel;
}

class Module final : public driver::Module {
public:
  Module(Context &context, Allocator &allocator, Variables &variables, const Artifact &artifact)
      : context(context), allocator(allocator), variables(variables), interface(checkedInterface(context, artifact)),
        program(build(context, artifact)), globals(artifact.globals) {}

  ~Module() override {
    for (const auto &[index, variable] : reached) variables.remove(variable);
  }

  std::unique_ptr<driver::Function> function(const Kernel &kernel) const override { return find(kernel); }

  void *address(const Global &global) const override {
    const std::lock_guard lock(mutex);
    if (addresses.empty()) {
      copier = find(takingAddresses(copyKernel, 2));
      addresses = findAddresses();
    }
    const std::size_t index = std::ranges::find(globals, global) - globals.begin();
    if (global.size != 0 && !reached.contains(index))
      variables.add(reached
                        .emplace(index, Variable{addresses[index], global.size,
                                                 allocate(global.size + Variable::mirrorSlack), *copier})
                        .first->second);
    return reinterpret_cast<void *>(addresses[index]);
  }

private:
  std::unique_ptr<Function> find(const Kernel &kernel) const {
    const auto found = interface.kernels.find(kernel.symbol);
    if (found == interface.kernels.end())
      throw Error(ErrorKind::Input, "the artifact's code has no symbol '" + kernel.symbol + "'");
    return std::make_unique<Function>(context, allocator, program.get(), kernel, found->second);
  }

  std::shared_ptr<void> allocate(std::size_t bytes) const {
    if (auto block = allocator.allocate(bytes, Memory::Device)) return block;
    throw Error(ErrorKind::OutOfMemory, "cannot reach a global on " + context.id() + ": out of memory");
  }

  std::vector<std::uintptr_t> findAddresses() const {
    std::vector<std::uintptr_t> found(globals.size());
    const std::size_t bytes = std::span(found).size_bytes();
    const std::shared_ptr<void> table = allocate(bytes);
    const void *const arguments[] = {table.get()};
    const auto kernel = find(takingAddresses(globalsKernel, 1));
    Queue queue(context);
    kernel->launch(queue, 1, std::as_bytes(std::span(arguments)));
    queue.submit(context.api.enqueueCopy, nullptr, true, found.data(), table.get(), bytes);
    queue.wait();
    if (std::optional<Error> fault = context.takeFault()) throw std::move(*fault);
    return found;
  }

  Context &context;
  Allocator &allocator;
  Variables &variables;
  const SpirvInterface interface;
  const Owned<_cl_program> program;
  const std::vector<Global> globals;

  // Made when the host first asks for a global.
  mutable std::mutex mutex;
  mutable std::vector<std::uintptr_t> addresses;
  mutable std::unique_ptr<Function> copier;
  mutable std::map<std::size_t, Variable> reached;
};

} // namespace

std::unique_ptr<driver::Module> loadModule(Context &context, Allocator &allocator, Variables &variables,
                                           const Artifact &artifact) {
  if (!artifact.target.starts_with("spirv64"))
    throw Error(ErrorKind::Usage, "code for " + artifact.target + " cannot run on " + context.id());
  if (artifact.format != Format::Object) throw Error(ErrorKind::Usage, context.id() + " loads only the Object format");
  return std::make_unique<Module>(context, allocator, variables, artifact);
}

} // namespace gridkiln::opencl
