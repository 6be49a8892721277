#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace gridkiln::jit {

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

  /// Null until it is made. Never waits.
  const T *ifReady() const { return ready.load(std::memory_order_acquire) ? &*value : nullptr; }

private:
  mutable std::atomic<bool> ready = false;
  mutable std::mutex mutex;
  mutable std::optional<T> value;
};

} // namespace gridkiln::jit
