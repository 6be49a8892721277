#pragma once

#include "gridkiln/compiler.h"

#include <memory>

namespace gridkiln {

/// A job's code at any stage. Each question compiles the job again.
class GRIDKILN_API Reflection {
public:
  explicit Reflection(Job job);

  const Job &job() const;

  /// `stage` is `source` for the IR as the front end gives it, one of `stages()` for the IR after it, or as for
  /// `--emit`: `llvm`, `asm` or `obj`. A stage that was reached gives its IR even if a later one fails.
  /// `target` replaces the job's.
  std::string code(std::string_view stage, std::string_view target = {}) const;

  struct State;
  explicit Reflection(std::shared_ptr<const State> state) : state(std::move(state)) {}

private:
  std::shared_ptr<const State> state;
};

/// A job that has ended. All of it is valid during the observer's call only.
struct CompileEvent {
  const Job &job;
  const Reflection &reflection;
  const Artifact *artifact; ///< Null if the job failed.
  const Error *error;       ///< Null if it did not.
  bool cached;              ///< The artifact came from the cache, or from another thread's compile.
};

/// While it lives, sees every job that is compiled or found in the cache, by any of the library's functions.
/// The callback runs on the thread that did the job, one call at a time, and never after the destructor returns.
/// No observer sees the jobs of a callback. What it throws fails the job.
class GRIDKILN_API CompileObserver {
public:
  enum class Scope {
    Thread,  ///< The jobs of the thread that creates it, and those that this thread starts in the background.
    Process, ///< Those of every thread.
  };

  explicit CompileObserver(std::function<void(const CompileEvent &)> callback, Scope scope = Scope::Thread);
  ~CompileObserver();
  CompileObserver(const CompileObserver &) = delete;
  CompileObserver &operator=(const CompileObserver &) = delete;

  struct State;

private:
  std::shared_ptr<State> state;
};

} // namespace gridkiln
