#include "gridkiln/jit.h"
#include "jit/lazy.h"

#include <atomic>
#include <forward_list>
#include <mutex>
#include <unordered_map>

namespace gridkiln {
namespace {

using jit::Lazy;

/// A value for each of a few keys. It only grows, so that finding a key needs no lock.
template <class Key, class T> class LazyList {
public:
  template <class Name> const Lazy<T> *find(const Name &key) const {
    const Node *node = newest.load(std::memory_order_acquire);
    while (node && node->key != key) node = node->next;
    return node ? &node->value : nullptr;
  }

  const Lazy<T> &operator[](const Key &key) const {
    if (const Lazy<T> *value = find(key)) return *value;
    const std::lock_guard lock(adding);
    if (const Lazy<T> *value = find(key)) return *value;
    return (newest = &nodes.emplace_front(key, newest.load()))->value;
  }

private:
  struct Node {
    Key key;
    const Node *next;
    Lazy<T> value = {};
  };

  mutable std::atomic<const Node *> newest = nullptr;
  mutable std::mutex adding;
  mutable std::forward_list<Node> nodes;
};

class Loaded {
public:
  explicit Loaded(Module loaded) : module(std::move(loaded)) {
    for (const Kernel &kernel : module.kernels()) byKernelName.try_emplace(kernel.name);
  }

  const Function &function(std::string_view name) const {
    const auto lookUp = [&] { return module.function(name); };
    if (const auto found = byKernelName.find(name); found != byKernelName.end()) return found->second.get(lookUp);
    if (const Lazy<Function> *known = byOtherName.find(name)) return known->get(lookUp);
    // A wrong name must throw before it is kept.
    Function function = lookUp();
    return byOtherName[std::string(name)].get([&] { return std::move(function); });
  }

  const Module module;

private:
  std::unordered_map<std::string_view, Lazy<Function>> byKernelName;
  /// No name, a symbol or a name expression.
  LazyList<std::string, Function> byOtherName;
};

} // namespace

struct JobHandle::State {
  const Loaded &on(Device device) const {
    return loaded[device].get([&] { return compileAndLoad(device, job); });
  }

  const Job job;
  Lazy<Artifact> artifact = {};
  LazyList<Device, Loaded> loaded = {};
};

JobHandle::JobHandle(Job job) : state(std::make_shared<State>(std::move(job))) {}

const Artifact &JobHandle::artifact() const {
  return state->artifact.get([&] { return compile(state->job); });
}

const Module &JobHandle::module(Device device) const { return state->on(device).module; }

const Function &JobHandle::function(Device device, std::string_view name) const {
  return state->on(device).function(name);
}

} // namespace gridkiln
