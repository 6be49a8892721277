// Barriers and warp operations on OpenCL, whose only promise is a barrier that the whole block reaches together.
// A warp is a run of consecutive threads, and its lanes exchange values through shared memory.
#include "library.h"
#include "targets/spirv/meetings.h"

using namespace gridkiln::device;
using namespace gridkiln::spirv;

__attribute__((convergent)) void barrier(unsigned fences);

#define SHARED [[clang::loader_uninitialized]] __attribute__((address_space(3)))

namespace {

SHARED uint32_t values[maxThreadsWithWarps];
SHARED uint64_t masks[maxThreadsWithWarps];
SHARED uint16_t places[maxThreadsWithWarps];
/// The last round that found a thread still running. Even and odd rounds take turns, which saves a barrier.
SHARED uint32_t lastRunning[2];
/// The last round that found a thread at a warp operation.
SHARED uint32_t lastInWarp;

[[gnu::always_inline]] inline void meet() {
  constexpr unsigned localAndGlobalMemory = 3;
  barrier(localAndGlobalMemory);
}

struct Warp {
  uint32_t rank = threadRank();
  uint32_t lane = rank & (gridkiln_warp_size() - 1);
  uint32_t first = rank - lane;

  /// A block's last warp may be short.
  [[gnu::always_inline]] uint32_t size() const {
    const uint32_t left = gridkiln_block_size(0) * gridkiln_block_size(1) * gridkiln_block_size(2) - first;
    return left < gridkiln_warp_size() ? left : gridkiln_warp_size();
  }

  [[gnu::always_inline]] uint32_t valueOf(uint32_t other) const {
    return values[first + (other & (gridkiln_warp_size() - 1))];
  }
};

} // namespace

// Where all threads of the block are known to arrive together.

GRIDKILN_INLINE void __gridkiln_together_sync_block() { meet(); }

GRIDKILN_INLINE uint64_t __gridkiln_together_active_lanes() { return GRIDKILN_ALL_LANES >> (64 - Warp().size()); }

GRIDKILN_INLINE uint64_t __gridkiln_together_keep_step() {
  meet();
  return __gridkiln_together_active_lanes();
}

GRIDKILN_INLINE uint32_t __gridkiln_together_shuffle_u32(uint64_t, uint32_t value, uint32_t lane) {
  const Warp warp;
  values[warp.rank] = value;
  meet();
  const uint32_t result = warp.valueOf(lane);
  meet();
  return result;
}

GRIDKILN_INLINE uint64_t __gridkiln_together_ballot(uint64_t mask, int32_t predicate) {
  const Warp warp;
  values[warp.rank] = predicate != 0;
  meet();
  uint64_t votes = 0;
  for (uint32_t lane = 0; lane < warp.size(); ++lane) votes |= uint64_t{warp.valueOf(lane)} << lane;
  meet();
  return votes & mask;
}

// Elsewhere the kernel runs in rounds, counted from 1. In each, every thread says where it waits.

GRIDKILN_INLINE void __gridkiln_begin_rounds() {
  if (threadRank() == 0) lastRunning[0] = lastRunning[1] = lastInWarp = 0;
  meet();
}

/// For a kernel with no warp operation.
GRIDKILN_INLINE Verdict __gridkiln_block_round(uint32_t round, uint32_t place) {
  if (meetingAt(place) != Meeting::Exit) lastRunning[round & 1] = round;
  meet();
  return lastRunning[round & 1] == round ? Verdict::Go : Verdict::Finish;
}

GRIDKILN_INLINE Verdict __gridkiln_warp_round(uint32_t round, uint32_t place, uint64_t mask, uint32_t value,
                                              uint32_t source, uint64_t *result) {
  const Warp warp;
  const Meeting meeting = meetingAt(place);
  places[warp.rank] = place;
  masks[warp.rank] = mask;
  values[warp.rank] = value;
  if (meeting != Meeting::Exit) lastRunning[0] = round;
  if (isInWarp(meeting)) lastInWarp = round;
  meet();

  const bool isRunning = lastRunning[0] == round;
  bool waits = !isInWarp(meeting) && lastInWarp == round;
  uint64_t votes = 0;
  for (uint32_t lane = 0, lanes = isInWarp(meeting) ? warp.size() : 0; lane < lanes; ++lane) {
    const uint32_t theirs = places[warp.first + lane];
    // A lane that has exited, or waits for the whole block, is not coming.
    const bool comes = isInWarp(meetingAt(theirs));
    const bool countsOnMe = masks[warp.first + lane] >> warp.lane & 1;
    // Lanes that are behind in the program catch up first, so a warp comes together again as it would in hardware.
    const bool isAwaited = comes && (meeting == Meeting::Active ? theirs < place : mask >> lane & 1);
    waits |= isAwaited && !countsOnMe && lane != warp.lane;
    const bool vote = meeting == Meeting::Active ? theirs == place : isAwaited && warp.valueOf(lane) != 0;
    votes |= uint64_t{vote} << lane;
  }
  *result = meeting == Meeting::Shuffle ? warp.valueOf(source) : votes;
  meet();
  return !isRunning ? Verdict::Finish : waits ? Verdict::Wait : Verdict::Go;
}
