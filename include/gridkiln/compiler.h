#pragma once

#include "gridkiln/artifact.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridkiln {

/// LLVM IR, as text or bitcode.
struct Source {
  std::string name = {}; ///< For messages.
  std::string bytes = {};

  GRIDKILN_API static Source fromFile(const std::filesystem::path &path);
};

enum class DebugInfo {
  None,
  Lines, ///< Source lines for profilers, in fully optimized code.
  Full,  ///< Variables too, for debuggers; the assembler does not optimize.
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
  std::string kernel = {};
  /// Searched for what the source leaves undefined; only what is needed is linked.
  std::vector<Source> libraries = {};
  Options options = {};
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
