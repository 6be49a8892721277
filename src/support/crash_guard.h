// Keeps the host process alive when guarded work crashes.
#pragma once

#include "gridkiln/export.h"

#include <csignal>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace gridkiln::support {

/// While one is alive, and once `installCrashHandlers` was called, its thread's crashes go to `handler`. That runs on
/// a stack of its own, so it also sees a stack overflow. It jumps away, or returns to pass the signal on.
class GRIDKILN_API CrashScope {
public:
  using Handler = void (*)(int signal, const siginfo_t &info, void *context);

  explicit CrashScope(Handler handler);
  ~CrashScope();
  CrashScope(const CrashScope &) = delete;
  CrashScope &operator=(const CrashScope &) = delete;

private:
  Handler outer;
};

/// Runs `work` on this thread, but on a stack of `stackBytes`, since the caller's may be small. Exceptions pass
/// through. If the work crashes or calls `abandonGuardedWork`, its frames are dropped without unwinding, and this
/// returns why.
GRIDKILN_API std::optional<std::string> runGuarded(std::size_t stackBytes, const std::function<void()> &work);

/// Returns only if this thread is not inside `runGuarded`.
GRIDKILN_API void abandonGuardedWork(const char *reason);

} // namespace gridkiln::support
