#include "jit/parsed_job.h"

#include "compiler/load.h"
#include "jit/fold_promises.h"
#include "jit/load.h"
#include "jit/reflection.h"
#include "jit/variables.h"

#include <llvm/ADT/StringExtras.h>

namespace gridkiln::jit {
namespace {

class GuestPass : public llvm::PassInfoMixin<GuestPass> {
public:
  GuestPass(const Promises &promises, ExtensionPoint point) : promises(promises), point(point) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) {
    if (point == ExtensionPoint::Start) borrowVariables(module);
    return foldPromises(module, promises, point) ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }

private:
  const Promises &promises;
  ExtensionPoint point;
};

/// Changes the job to that of a guest, and returns the passes that it needs.
PassCallback makeGuest(Job &job, const std::string &kernel, const Promises &promises) {
  if (!kernel.empty()) job.kernel = kernel;
  if (const std::optional<Dim3> block = promises.block) job.options.bounds.exactBlock = {block->x, block->y, block->z};
  // The key below says nothing of the caller's hooks.
  if (job.cacheKey.empty() && (job.hooks.resolve || job.hooks.afterStage || job.hooks.trace)) job.cache = false;
  job.cacheKey += " known=" + llvm::toHex(promises.known) + " values=" + llvm::toHex(promises.values) +
                  (promises.block ? " block" : "");
  return [promises](ExtensionPoint point, llvm::ModulePassManager &passes) {
    if (llvm::is_contained(
            {ExtensionPoint::Start, ExtensionPoint::Simplify, ExtensionPoint::Early, ExtensionPoint::Vector}, point))
      passes.addPass(GuestPass(promises, point));
  };
}

} // namespace

ParsedJob::ParsedJob(Device device, Job job) : device(device), original(std::move(job)), afterFrontEnd(original) {
  const auto readIfCuda = [&](Source &source, bool isLibrary) {
    if (!compiler::isCuda(source)) return;
    Job reading = forDevice(device, {.source = source,
                                     .target = original.target,
                                     .kernel = isLibrary ? "" : original.kernel,
                                     .options = original.options,
                                     .cuda = original.cuda,
                                     .cache = original.cache});
    reading.options.format = Format::SourceIr;
    if (isLibrary) reading.cuda.nameExpressions.clear();
    Artifact ir = compile(reading);
    source = {source.name + ".bc", std::move(ir.code), Language::Llvm};
    llvm::append_range(warnings, ir.warnings);
    loweredNames.merge(ir.loweredNames);
  };
  readIfCuda(afterFrontEnd.source, /*isLibrary=*/false);
  for (Source &library : afterFrontEnd.libraries) readIfCuda(library, /*isLibrary=*/true);
  afterFrontEnd.kernel = lowered(original.kernel);
  afterFrontEnd.cuda = {};
}

std::string ParsedJob::lowered(std::string_view name) const {
  const auto found = loweredNames.find(std::string(name));
  return found == loweredNames.end() ? std::string(name) : found->second;
}

Artifact ParsedJob::compileWith(const Adapter &adapt) const {
  Artifact artifact;
  try {
    Job fromIr = afterFrontEnd;
    const PassCallback passes = adapt(fromIr);
    artifact = compileFor(device, std::move(fromIr), passes);
  } catch (const Error &error) {
    if (error.kind() != ErrorKind::Input ||
        !(compiler::isCuda(original.source) || llvm::any_of(original.libraries, compiler::isCuda)))
      throw;
    // The IR has no source lines, so only the source can say where the errors are.
    Job fromSource = original;
    const PassCallback passes = adapt(fromSource);
    compileFor(device, std::move(fromSource), passes);
    throw;
  }
  for (Diagnostic &warning : artifact.warnings)
    if (warning.location.file == afterFrontEnd.source.name) warning.location.file = original.source.name;
  artifact.warnings.insert(artifact.warnings.begin(), warnings.begin(), warnings.end());
  return artifact;
}

Artifact ParsedJob::compileHome() const {
  return compileWith([&](Job &job) {
    // It may hold nothing but templates and the variables that they use.
    if (compiler::isCuda(original.source)) job.options.unit = Unit::Program;
    return nullptr;
  });
}

Artifact ParsedJob::compileGuest(const std::string &kernel, const Promises &promises) const {
  return compileWith([&](Job &job) { return makeGuest(job, kernel, promises); });
}

Reflection ParsedJob::reflect(const std::string &kernel) const {
  Job job = forDevice(device, original);
  if (!kernel.empty()) job.kernel = kernel;
  return Reflection(std::move(job));
}

Reflection ParsedJob::reflectGuest(const std::string &kernel, const Promises &promises) const {
  Job job = forDevice(device, original);
  PassCallback passes = makeGuest(job, kernel, promises);
  return jit::reflect(std::move(job), std::move(passes));
}

} // namespace gridkiln::jit
