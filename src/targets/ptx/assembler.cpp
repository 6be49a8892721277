#include "targets/ptx/assembler.h"

#include "compiler/external_tool.h"
#include "targets/ptx/toolkit.h"

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <mutex>

using namespace llvm;

namespace gridkiln::ptx {
namespace {

std::optional<unsigned> askVersion(const std::filesystem::path &ptxas) {
  const compiler::ToolResult result = compiler::runTool(ptxas, {"--version"});
  StringRef release = StringRef(result.log).split("release ").second;
  unsigned major = 0, minor = 0;
  if (release.consumeInteger(10, major) || !release.consume_front(".") || release.consumeInteger(10, minor))
    return std::nullopt;
  // CUDA 12.n reads PTX 8.n, but 12.6 added no version and there was no 12.7.
  if (major == 12 && minor >= 6) --minor;
  return 10 * (major - 4) + std::min(minor, 9U);
}

/// The number that stands before `unit` in a line of ptxas's report, or 0.
std::uint32_t figureBefore(StringRef line, StringRef unit) {
  std::uint32_t figure = 0;
  if (line.contains(unit)) line.split(unit).first.rtrim().rsplit(' ').second.getAsInteger(10, figure);
  return figure;
}

void readReport(compiler::Compilation &compilation, StringRef log) {
  StringMap<Kernel *> kernels;
  for (Kernel &kernel : compilation.artifact.kernels) kernels[kernel.symbol] = &kernel;
  Kernel *kernel = nullptr;
  for (const StringRef line : split(log, '\n')) {
    if (line.contains("warning")) compilation.diagnostics.warning(line.trim());
    if (line.contains("Compiling entry function '")) {
      kernel = kernels.lookup(line.split('\'').second.split('\'').first);
      if (kernel) kernel->resources.emplace();
    }
    if (!kernel) continue;
    // The kernel's own frame is followed by those of the functions that it calls.
    Resources &resources = *kernel->resources;
    resources.registers += figureBefore(line, " registers");
    resources.stackBytes = std::max({resources.stackBytes, figureBefore(line, " bytes stack frame"),
                                     figureBefore(line, " bytes cumulative stack size")});
    resources.spillStoreBytes += figureBefore(line, " bytes spill stores");
    resources.spillLoadBytes += figureBefore(line, " bytes spill loads");
    if (line.contains(" registers")) kernel->sharedBytes = figureBefore(line, " bytes smem");
  }
}

/// Makes a loadable cubin of relocatable code that calls NVIDIA's device runtime.
void linkDeviceRuntime(compiler::Compilation &compilation, const Architecture &architecture) {
  std::vector<std::string> arguments = {"--arch=" + std::string(architecture.name), "--library=cudadevrt",
                                        "--library-path=" + requireDeviceRuntime().parent_path().string()};
  if (compilation.options.debugInfo == DebugInfo::Full) arguments.emplace_back("--debug");
  compiler::ToolResult result =
      compiler::runTool(requireNvlink(), arguments, "kernel.cubin", compilation.artifact.code);
  if (!result.failure.empty())
    throw Error(ErrorKind::Input,
                "nvlink refused the code (" + result.failure + "):\n" + StringRef(result.log).trim().str(),
                {compilation.job.source.name});
  compilation.artifact.code = std::move(result.output);
}

} // namespace

std::optional<unsigned> assemblerPtxVersion() {
  const std::optional<std::filesystem::path> ptxas = findPtxas();
  if (!ptxas) return std::nullopt;
  static std::mutex mutex;
  static std::map<std::pair<std::filesystem::path, std::filesystem::file_time_type>, std::optional<unsigned>> known;
  std::error_code ignored;
  const std::pair identity(*ptxas, std::filesystem::last_write_time(*ptxas, ignored));
  const std::scoped_lock lock(mutex);
  const auto found = known.find(identity);
  return found != known.end() ? found->second : known[identity] = askVersion(*ptxas);
}

void assemble(compiler::Compilation &compilation, const Architecture &architecture) {
  const Options &options = compilation.options;
  std::vector<std::string> arguments = {"--gpu-name=" + std::string(architecture.name), "--verbose"};
  if (options.debugInfo == DebugInfo::Full)
    arguments.emplace_back("--device-debug");
  else
    arguments.push_back("--opt-level=" +
                        std::to_string(options.optimizationLevel >= 2 ? 3 : options.optimizationLevel));
  if (options.debugInfo == DebugInfo::Lines) arguments.emplace_back("--generate-line-info");
  const bool isRelocatable = options.unit == Unit::Relocatable;
  if (isRelocatable || compilation.artifact.launchesKernels) arguments.emplace_back("--compile-only");

  compiler::ToolResult result = compiler::runTool(requirePtxas(), arguments, "kernel.ptx", compilation.artifact.code);
  if (!result.failure.empty()) {
    std::string message = "ptxas refused the code (" + result.failure + "):";
    for (const StringRef line : split(StringRef(result.log).trim(), '\n'))
      if (!line.starts_with("ptxas info") && !line.contains("bytes stack frame")) message += "\n  " + line.str();
    throw Error(ErrorKind::Input, message, {compilation.job.source.name},
                "its line numbers are those of the assembly (--emit asm); inline PTX is passed on unchecked");
  }
  readReport(compilation, result.log);
  compilation.artifact.code = std::move(result.output);
  if (!isRelocatable && compilation.artifact.launchesKernels) linkDeviceRuntime(compilation, architecture);
}

} // namespace gridkiln::ptx
