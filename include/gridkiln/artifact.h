#pragma once

#include "gridkiln/error.h"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gridkiln {

enum class Format {
  Llvm,     ///< The final IR, as text.
  Assembly, ///< PTX, or the target's own assembly text.
  Object,   ///< A cubin, or the target's own loadable binary.
  /// The source as bitcode, neither linked nor optimized, with all of its kernels. A job that takes it as its source
  /// skips the front end. Such an artifact lists no kernels or globals.
  SourceIr,
};

enum class ParameterKind { Integer, Float, Pointer, Aggregate };

/// A kernel's arguments form one buffer; each parameter lies at `offset` in it.
struct Parameter {
  std::string name = {}; ///< Empty when the IR gives none.
  std::string type = {}; ///< As LLVM spells it, with named structs spelled out.
  ParameterKind kind = ParameterKind::Integer;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;

  bool operator==(const Parameter &) const = default;
};

/// What the assembler allotted to one thread.
struct Resources {
  std::uint32_t registers = 0;
  std::uint32_t stackBytes = 0;
  std::uint32_t spillStoreBytes = 0;
  std::uint32_t spillLoadBytes = 0;

  bool operator==(const Resources &) const = default;
};

/// Promises about every launch of a kernel. Zero means no promise.
struct LaunchBounds {
  std::uint32_t maxThreads = 0;                 ///< In a block.
  std::array<std::uint32_t, 3> exactBlock = {}; ///< The only block shape allowed.
  std::uint32_t minBlocks = 0;                  ///< That should fit one multiprocessor.
  std::uint32_t maxRegisters = 0;

  bool operator==(const LaunchBounds &) const = default;
};

struct Kernel {
  std::string name = {};   ///< As in the source.
  std::string symbol = {}; ///< As in the code; differs when the target forbids a character of the name.
  std::vector<Parameter> parameters = {};
  LaunchBounds bounds = {};
  std::uint64_t sharedBytes = 0;           ///< Static shared memory of one block.
  std::optional<Resources> resources = {}; ///< Known once the code is assembled.
  /// A hidden parameter follows `parameters`, at the next multiple of 8: the `gridkiln_state` of device_api.h.
  /// The runtime fills it in.
  bool takesState = false;
  bool takesSeed = false; ///< It uses the seed in that state.
  /// On a CPU, the threads that run together in vectors: 1 for scalar code. Zero on other targets.
  std::uint32_t vectorLanes = 0;
  std::string scalarReason = {}; ///< Why a CPU runs it as scalar code, always or for some launches.

  bool operator==(const Kernel &) const = default;
};

/// A device variable that the host can read and write.
struct Global {
  std::string name = {};
  std::string symbol = {};
  std::uint64_t size = 0;

  bool operator==(const Global &) const = default;
};

/// The result of a compile: plain data, independent of the compiler.
struct Artifact {
  std::string target = {};
  Format format = Format::Assembly;
  std::string code = {};
  std::vector<Kernel> kernels = {};
  std::vector<Global> globals = {};
  /// The symbol of a kernel with no parameters that runs the module's constructors, or empty.
  /// A loader launches it once, with one thread, before any other kernel.
  std::string initializer = {};
  std::vector<Diagnostic> warnings = {};
  /// For each of the job's name expressions, the `name` of its kernel or global.
  std::map<std::string, std::string> loweredNames = {};
  /// The code launches kernels. PTX that does so must be linked with NVIDIA's device runtime; a cubin already is.
  bool launchesKernels = false;

  bool operator==(const Artifact &) const = default;
};

} // namespace gridkiln
