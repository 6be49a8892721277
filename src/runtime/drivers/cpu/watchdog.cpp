#include "runtime/drivers/cpu/watchdog.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

namespace gridkiln::cpu {
namespace {

using namespace std::chrono_literals;

struct Workers {
  std::atomic<std::uint64_t> started = 0, ended = 0;
  std::mutex mutex;
  std::vector<const Watchdog *> stuck;
};

Workers &workers() {
  static auto *const instance = new Workers; // Streams may still launch while the process ends.
  return *instance;
}

std::chrono::duration<double> limit() {
  static const char *const setting = std::getenv("GRIDKILN_DEADLOCK_SECONDS");
  static const std::chrono::duration<double> seconds(setting ? std::strtod(setting, nullptr) : 5);
  return seconds;
}

} // namespace

Watchdog::Watchdog() { ++workers().started; }

Watchdog::~Watchdog() {
  sawProgress();
  ++workers().ended;
}

void Watchdog::sawProgress() {
  if (!isStuck) return;
  const std::lock_guard lock(workers().mutex);
  std::erase(workers().stuck, this);
  isStuck = false;
}

bool Watchdog::isDeadlocked() {
  if (isStuck && until - since > 50ms) std::this_thread::sleep_for(100us);
  const std::lock_guard lock(workers().mutex);
  const Clock::time_point now = Clock::now();
  const std::uint64_t ended = workers().ended;
  // A long gap means that the process was stopped, and then nobody has had a chance to write.
  if (!isStuck || ended != endedBefore || now - until > 2s) since = now;
  if (!isStuck) workers().stuck.push_back(this);
  isStuck = true;
  until = now;
  endedBefore = ended;

  if (workers().stuck.size() != workers().started - ended) return false;
  Clock::time_point first = since, last = until;
  for (const Watchdog *other : workers().stuck) {
    first = std::max(first, other->since);
    last = std::min(last, other->until);
  }
  return limit() > 0s && last - first > limit();
}

} // namespace gridkiln::cpu
