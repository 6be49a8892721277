#include "support/crash_guard.h"

#include "gridkiln/error.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>

// AddressSanitizer must be told when the stack changes. These are null without it.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void **, const void *, std::size_t);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(void *, const void **, std::size_t *);
[[gnu::weak, gnu::visibility("default")]] void __asan_unpoison_memory_region(const volatile void *, std::size_t);
}

namespace gridkiln::support {
namespace {

/// Address space only: a page costs memory once it is touched.
class Stack {
public:
  explicit Stack(std::size_t size)
      : base(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1,
                  0)),
        size(size) {
    if (base == MAP_FAILED)
      throw Error(ErrorKind::OutOfMemory, "cannot reserve a stack of " + std::to_string(size >> 10) + " KiB");
    mprotect(base, guardBytes, PROT_NONE);
  }
  ~Stack() { munmap(base, size); }
  Stack(const Stack &) = delete;
  Stack &operator=(const Stack &) = delete;

  static constexpr std::size_t guardBytes = 64 << 10;
  void *const base;
  const std::size_t size;
};

/// Gives this thread a stack for signal handlers, unless the host gave it one.
class SignalStack {
public:
  SignalStack() {
    stack_t current;
    if (sigaltstack(nullptr, &current) != 0 || !(current.ss_flags & SS_DISABLE)) return;
    stack.emplace(4 * Stack::guardBytes);
    const stack_t own{.ss_sp = stack->base, .ss_flags = 0, .ss_size = stack->size};
    sigaltstack(&own, nullptr);
  }
  ~SignalStack() {
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (stack) sigaltstack(&none, nullptr);
  }

private:
  std::optional<Stack> stack;
};

struct Guard {
  const std::function<void()> &work;
  std::exception_ptr exception = {};
  ucontext_t caller = {};
  const void *callerStack = nullptr;
  std::size_t callerStackBytes = 0;
  bool abandoned = false;
  std::array<char, 1024> reason = {};
};

thread_local CrashScope::Handler activeHandler = nullptr;
thread_local Guard *activeGuard = nullptr;
std::array<struct sigaction, NSIG> hostActions;

void onSignal(int signal, siginfo_t *info, void *context) {
  if (activeHandler) activeHandler(signal, *info, context);
  const struct sigaction &host = hostActions[signal];
  if (host.sa_flags & SA_SIGINFO) return host.sa_sigaction(signal, info, context);
  if (host.sa_handler != SIG_DFL && host.sa_handler != SIG_IGN) return host.sa_handler(signal);
  sigaction(signal, &host, nullptr);
  raise(signal);
}

void returnToCaller() {
  if (__sanitizer_start_switch_fiber)
    __sanitizer_start_switch_fiber(nullptr, activeGuard->callerStack, activeGuard->callerStackBytes);
  setcontext(&activeGuard->caller);
}

void enterGuard() {
  Guard &guard = *activeGuard;
  if (__sanitizer_finish_switch_fiber)
    __sanitizer_finish_switch_fiber(nullptr, &guard.callerStack, &guard.callerStackBytes);
  try {
    guard.work();
  } catch (...) {
    guard.exception = std::current_exception();
  }
  returnToCaller();
}

} // namespace

CrashScope::CrashScope(Handler handler) {
  static thread_local const SignalStack signalStack;
  outer = std::exchange(activeHandler, handler);
}

CrashScope::~CrashScope() { activeHandler = outer; }

std::optional<std::string> runGuarded(std::size_t stackBytes, const std::function<void()> &work) {
  // Reused, so that its pages fault once; taken out, so that guards can nest.
  static thread_local std::unique_ptr<Stack> spare;
  std::unique_ptr<Stack> stack =
      spare && spare->size == stackBytes ? std::move(spare) : std::make_unique<Stack>(stackBytes);
  const CrashScope scope([](int signal, const siginfo_t &, void *) { abandonGuardedWork(sigdescr_np(signal)); });

  Guard guard{work};
  Guard *const outer = std::exchange(activeGuard, &guard);
  ucontext_t inner;
  getcontext(&inner);
  inner.uc_stack = {.ss_sp = stack->base, .ss_flags = 0, .ss_size = stack->size};
  makecontext(&inner, enterGuard, 0);
  void *sanitizerState = nullptr;
  volatile bool entered = false;
  getcontext(&guard.caller);
  if (!entered) {
    entered = true;
    if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(&sanitizerState, stack->base, stack->size);
    setcontext(&inner);
  }
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(sanitizerState, nullptr, nullptr);
  activeGuard = outer;

  if (guard.abandoned) {
    if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(stack->base, stack->size);
    return guard.reason.data();
  }
  spare = std::move(stack);
  if (guard.exception) std::rethrow_exception(guard.exception);
  return std::nullopt;
}

void abandonGuardedWork(const char *reason) {
  if (!activeGuard) return;
  activeGuard->abandoned = true;
  std::strncpy(activeGuard->reason.data(), reason, activeGuard->reason.size() - 1);
  returnToCaller();
}

} // namespace gridkiln::support

void gridkiln::installCrashHandlers() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action = {};
    action.sa_sigaction = support::onSignal;
    // Handlers leave by jumping, which must not leave the signal blocked.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
      sigaction(signal, &action, &support::hostActions[signal]);
  });
}
