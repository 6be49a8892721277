// Finds threads that spin forever. Only the host can end a time in which every thread of every launch polls in vain, so
// once that has lasted `GRIDKILN_DEADLOCK_SECONDS` it counts as a deadlock.
#pragma once

#include <chrono>
#include <cstdint>

namespace gridkiln::cpu {

/// Lives while one worker runs its share of a launch, and hears after each round how that went.
class Watchdog {
public:
  Watchdog();
  Watchdog(const Watchdog &) = delete;
  ~Watchdog();

  void sawProgress();
  /// After a round in which all threads polled in vain. Sleeps a little once that has gone on for a while.
  bool isDeadlocked();

private:
  using Clock = std::chrono::steady_clock;

  /// While `isStuck`: the time in which this worker is known to have got nowhere, and no other has ended.
  Clock::time_point since, until;
  std::uint64_t endedBefore = 0;
  bool isStuck = false;
};

} // namespace gridkiln::cpu
