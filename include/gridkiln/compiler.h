#pragma once

#include "gridkiln/artifact.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridkiln {

enum class Language {
  ByName, ///< CUDA C++ if the name ends in `.cu` or `.cuh`, else LLVM IR.
  Llvm,   ///< As text or bitcode.
  Cuda,
};

struct Source {
  std::string name = {}; ///< For messages. `#include "file"` looks in its folder first.
  std::string bytes = {};
  Language language = Language::ByName;

  GRIDKILN_API static Source fromFile(const std::filesystem::path &path);
};

enum class DebugInfo {
  None,
  Lines, ///< Source lines for profilers, in fully optimized code.
  Full,  ///< Variables too, for debuggers; the assembler does not optimize.
};

/// How much of a program a job's code is.
enum class Unit {
  Kernels, ///< The kernels and what they need. A source that has none is refused.
  Program, ///< The same, but there may be no kernel.
  /// For a linker: external functions are kept, and what is undefined is left to it. Only for PTX.
  Relocatable,
};

struct Options {
  int optimizationLevel = 2; ///< 0 to 3.
  Format format = Format::Assembly;
  DebugInfo debugInfo = DebugInfo::None;

  /// Approximate division, roots and transcendental functions, and each of the three switches below.
  bool fastMath = false;
  bool flushDenormals = false;  ///< In single precision.
  bool approximateSqrt = false; ///< In single precision.
  /// Fuse every multiply and add, as nvcc does, and not only those that the IR flags with `contract`.
  bool fuseMultiplyAdd = false;

  /// For every kernel. Each value that is set overrides the IR's own.
  LaunchBounds bounds = {};
  /// The PTX version to write, as 10 * major + minor. Zero chooses one for the target and the assembler.
  unsigned ptxVersion = 0;
  /// An `llc` program that generates the code in place of the built-in back end.
  std::filesystem::path llc = {};
  /// A trap, panic or failed assertion is reported with its thread and source line, and leaves the device usable.
  /// A kernel that has one then takes the hidden state parameter. Otherwise each is a plain trap.
  bool reportFaults = false;
  Unit unit = Unit::Kernels;
};

/// How CUDA C++ is read. IR ignores all of it.
struct CudaOptions {
  std::vector<std::string> defines = {}; ///< `NAME` or `NAME=VALUE`.
  std::vector<std::filesystem::path> includeFolders = {};
  /// Headers that are not files. `#include` finds each by its name, before it looks in `includeFolders`.
  std::vector<Source> headers = {};
  int standard = 17; ///< Of C++: 11, 14, 17, 20 or 23.
  /// Functions and variables to instantiate and keep, such as `reduce<float, 256>` or `&table`.
  /// `Artifact::loweredNames` tells what each became.
  std::vector<std::string> nameExpressions = {};
  /// Functions and variables with no execution space are the device's, as with NVRTC's `-default-device`.
  bool defaultDevice = false;
  /// Off is nvcc's `-fmad=false`.
  bool fuseMultiplyAdd = true;
  /// The source is written for NVRTC: it gets NVRTC's macros, built-in declarations and symbol names, and none of the
  /// host's headers.
  bool asNvrtc = false;
};

/// The caller's part in a compile. Hooks run on the calling thread; an exception from one fails the job.
struct Hooks {
  /// Supplies a module that defines the function `name`, or nothing. Asked once for each function that is still
  /// undefined, those that its own answers call included.
  std::function<std::optional<Source>(std::string_view name)> resolve = {};
  /// Called after each of `stages()`. `ir` prints the module, and is valid during the call only.
  std::function<void(std::string_view stage, const std::function<std::string()> &ir)> afterStage = {};
  /// Receives the time of every stage and pass, in Chrome's trace format.
  std::function<void(std::string_view json)> trace = {};
};

struct Job {
  Source source = {};
  /// One of `targets()`. Empty takes the one that the IR names, else `sm_75`.
  std::string target = {};
  /// The one function to compile, marked as a kernel or not. Empty compiles every kernel.
  /// A symbol, a C++ name, or for CUDA C++ a name expression such as `reduce<float, 256>`.
  std::string kernel = {};
  /// Searched for what the source leaves undefined; only what is needed is linked.
  std::vector<Source> libraries = {};
  Options options = {};
  CudaOptions cuda = {};
  Hooks hooks = {};
  /// Whether to look in the cache, and keep the result there. `GRIDKILN_NO_CACHE=1` turns it off for every job.
  bool cache = true;
  /// The cache cannot see into hooks or passes, so a job that has any is cached only with a key: a text that changes
  /// whenever what they do changes. A hit calls none of them.
  std::string cacheKey = {};
};

/// The same job gives the same artifact, in any process, order or thread. Throws `Error` with every finding.
GRIDKILN_API Artifact compile(const Job &job);

GRIDKILN_API std::vector<std::string> targets();

/// The stages after which there is IR to print, in order.
GRIDKILN_API std::vector<std::string> stages();

} // namespace gridkiln
