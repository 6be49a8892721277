#pragma once

#include "jit/lazy.h"
#include "jit/parsed_job.h"
#include "jit/variables.h"

#include <forward_list>

namespace gridkiln {
namespace jit {

/// A kernel's generic code, or one variant's, on the device.
struct LoadedCode {
  Function function;
  BorrowedVariables variables = {};
  mutable std::atomic<bool> connected = false;

  LoadedCode(Function function, BorrowedVariables variables)
      : function(std::move(function)), variables(std::move(variables)) {}
  LoadedCode(LoadedCode &&other) noexcept : LoadedCode(std::move(other.function), std::move(other.variables)) {}
};

/// What a program knows of one kernel.
struct KernelSource {
  const ParsedJob &job;
  std::string name; ///< That picks it from the job; empty if the job has no other.
  LoadedCode generic;
  std::vector<Diagnostic> warnings;
  /// A kernel that is launched on the device, perhaps by itself, gets arguments that the host never sees.
  bool maySpecialize;
  std::function<const Module &()> home;
};

class Variants;

} // namespace jit

/// Owned by a program. A `Launcher` points here, and holds the program.
struct Launcher::State {
  explicit State(const jit::KernelSource &kernel);
  State(const State &generic, const Specialization &specialization);
  ~State();

  const jit::KernelSource &kernel;
  const State &generic;
  const std::unique_ptr<jit::Variants> variants; ///< Null in the generic one.

  /// Only in the generic one.
  mutable std::mutex mutex;
  mutable std::forward_list<State> specializations;
};

} // namespace gridkiln
