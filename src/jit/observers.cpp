#include "jit/observers.h"

#include "jit/reflection.h"

#include <llvm/Support/SaveAndRestore.h>

#include <atomic>
#include <mutex>

namespace gridkiln {

struct CompileObserver::State {
  std::function<void(const CompileEvent &)> callback; ///< Empty once the observer is gone.
  std::uint64_t thread;                               ///< Zero for all threads.
  std::mutex mutex = {};
};

namespace {

using Observers = std::vector<std::shared_ptr<CompileObserver::State>>;

struct Registry {
  std::mutex mutex;
  Observers observers;
};

/// Never destroyed: other threads may be compiling while the process ends.
Registry &registry() {
  static Registry &instance = *new Registry;
  return instance;
}

/// Unlike a `std::thread::id`, never used twice.
std::uint64_t thisThread() {
  static std::atomic<std::uint64_t> count = 0;
  thread_local const std::uint64_t number = ++count;
  return number;
}

/// In background work, the observers of the thread that started it.
thread_local const Observers *inherited = nullptr;
thread_local bool inCallback = false;

Observers currentObservers() {
  if (inCallback) return {};
  const std::lock_guard lock(registry().mutex);
  Observers found;
  for (const auto &observer : registry().observers)
    if (observer->thread == 0 || observer->thread == thisThread() ||
        (inherited && llvm::is_contained(*inherited, observer)))
      found.push_back(observer);
  return found;
}

} // namespace

CompileObserver::CompileObserver(std::function<void(const CompileEvent &)> callback, Scope scope)
    : state(std::make_shared<State>(std::move(callback), scope == Scope::Thread ? thisThread() : 0)) {
  const std::lock_guard lock(registry().mutex);
  registry().observers.push_back(state);
}

CompileObserver::~CompileObserver() {
  {
    const std::lock_guard lock(registry().mutex);
    std::erase(registry().observers, state);
  }
  const std::lock_guard lock(state->mutex);
  state->callback = nullptr;
}

Artifact jit::observeJob(const Job &job, const PassCallback &addPasses, llvm::function_ref<Artifact(bool &)> compile) {
  bool cached = true;
  const auto tell = [&](const Artifact *artifact, const Error *error) {
    const Observers observers = currentObservers();
    if (observers.empty()) return;
    const Reflection reflection = reflect(job, addPasses);
    const llvm::SaveAndRestore hidden(inCallback, true);
    for (const auto &observer : observers)
      if (const std::lock_guard lock(observer->mutex); observer->callback)
        observer->callback({job, reflection, artifact, error, artifact && cached});
  };
  Artifact artifact;
  try {
    artifact = compile(cached);
  } catch (const Error &error) {
    tell(nullptr, &error);
    throw;
  }
  tell(&artifact, nullptr);
  return artifact;
}

std::function<void()> jit::keepingObservers(std::function<void()> work) {
  return [work = std::move(work), observers = currentObservers()] {
    const llvm::SaveAndRestore<const Observers *> adopted(inherited, &observers);
    work();
  };
}

} // namespace gridkiln
