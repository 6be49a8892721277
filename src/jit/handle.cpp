#include "gridkiln/jit.h"

#include <atomic>
#include <forward_list>
#include <mutex>
#include <unordered_map>

namespace gridkiln {
namespace {

/// Made by the first call that succeeds. Later calls take no lock.
template <class T> class Lazy {
public:
  template <class Make> const T &get(const Make &make) const {
    if (!ready.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex);
      if (!value) value.emplace(make());
      ready.store(true, std::memory_order_release);
    }
    return *value;
  }

private:
  mutable std::atomic<bool> ready = false;
  mutable std::mutex mutex;
  mutable std::optional<T> value;
};

struct Loaded {
  explicit Loaded(Module loaded) : module(std::move(loaded)) {
    for (const Kernel &kernel : module.kernels()) {
      functions.try_emplace(kernel.name);
      functions.try_emplace(kernel.symbol);
    }
  }

  Module module;
  Lazy<Function> onlyFunction;
  std::unordered_map<std::string_view, Lazy<Function>> functions;
};

struct OnDevice {
  Device device;
  const OnDevice *next;
  Lazy<Loaded> loaded = {};
};

} // namespace

struct JobHandle::State {
  explicit State(Job job) : job(std::move(job)) {}

  const Loaded &on(Device device) {
    const OnDevice *place = find(device);
    if (!place) place = add(device);
    return place->loaded.get([&] { return compileAndLoad(device, job); });
  }

  const Job job;
  Lazy<Artifact> artifact;

private:
  const OnDevice *find(Device device) const {
    const OnDevice *place = newest.load(std::memory_order_acquire);
    while (place && place->device != device) place = place->next;
    return place;
  }

  const OnDevice *add(Device device) {
    const std::lock_guard lock(adding);
    if (const OnDevice *place = find(device)) return place;
    return newest = &places.emplace_front(device, newest.load());
  }

  /// Readers follow these links, so that they need no lock.
  std::atomic<const OnDevice *> newest = nullptr;
  std::mutex adding;
  std::forward_list<OnDevice> places;
};

JobHandle::JobHandle(Job job) : state(std::make_shared<State>(std::move(job))) {}

const Artifact &JobHandle::artifact() const {
  return state->artifact.get([&] { return compile(state->job); });
}

const Module &JobHandle::module(Device device) const { return state->on(device).module; }

const Function &JobHandle::function(Device device, std::string_view name) const {
  const Loaded &loaded = state->on(device);
  const auto lookUp = [&] { return loaded.module.function(name); };
  if (name.empty()) return loaded.onlyFunction.get(lookUp);
  const auto found = loaded.functions.find(name);
  if (found == loaded.functions.end()) lookUp(); // Throws, with the names that there are.
  return found->second.get(lookUp);
}

} // namespace gridkiln
