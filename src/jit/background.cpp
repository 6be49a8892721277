// No compile may be running when LLVM's static objects are destroyed. An `atexit` handler comes too late for those that
// were created after it was registered, but `exit` destroys its own thread's `thread_local` objects before anything
// else. So the main thread has one that stops the pool, and the handler is for an `exit` on another thread.
#include "jit/background.h"

#include "jit/observers.h"

#include <llvm/Support/ThreadPool.h>

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

namespace gridkiln::jit {
namespace {

std::atomic<llvm::StdThreadPool *> pool = nullptr;
std::atomic<bool> exiting = false;

void stop() {
  exiting = true;
  if (llvm::StdThreadPool *started = pool; started && !started->isWorkerThread()) started->wait();
}

void stopWhenMainThreadExits() {
  struct Stopper {
    ~Stopper() { stop(); }
  };
  if (gettid() == getpid()) thread_local const Stopper stopper;
}

/// The main thread may never queue anything itself.
[[gnu::constructor]] void whenLoaded() { stopWhenMainThreadExits(); }

llvm::StdThreadPool &startedPool() {
  static std::once_flag once;
  std::call_once(once, [] {
    std::atexit(stop);
    // The child of a fork has none of the threads.
    pthread_atfork(nullptr, nullptr, [] { pool = nullptr; });
  });
  stopWhenMainThreadExits();
  if (!pool) {
    auto fresh = std::make_unique<llvm::StdThreadPool>();
    if (llvm::StdThreadPool *none = nullptr; pool.compare_exchange_strong(none, fresh.get())) return *fresh.release();
  }
  return *pool;
}

} // namespace

void runInBackground(std::function<void()> work) {
  // From the destructor of one of the host's static objects.
  if (exiting) return work();
  startedPool().async([queued = keepingObservers(std::move(work))]() mutable {
    // The pool would destroy it only after `wait` has returned, and it may hold the last reference to a module.
    const std::function<void()> taken = std::exchange(queued, nullptr);
    if (!exiting) taken();
  });
}

} // namespace gridkiln::jit
