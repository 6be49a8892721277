// The warp functions with 64 lanes, for the CPU device. As on AMD's GPUs, whichever lanes come to one place take part.
#include "library.h"

using namespace gridkiln::device;

namespace {

constexpr uint32_t waveSize = 64;

} // namespace

[[clang::convergent]] void publish(uint32_t value) asm("gridkiln.cpu.publish");
[[clang::convergent]] uint64_t waveBallot() asm("gridkiln.cpu.waveBallot");
[[clang::convergent]] uint32_t waveRead(uint32_t lane) asm("gridkiln.cpu.waveRead");
uint32_t converge() asm("llvm.nvvm.activemask");

GRIDKILN_INLINE uint32_t gridkiln_warp_size() { return waveSize; }
GRIDKILN_INLINE uint32_t gridkiln_lane_index() { return threadRank() % waveSize; }
GRIDKILN_INLINE void gridkiln_sync_warp(uint64_t) { converge(); }

GRIDKILN_INLINE uint64_t gridkiln_ballot(uint64_t mask, int32_t predicate) {
  publish(predicate);
  converge();
  return waveBallot() & mask;
}
GRIDKILN_INLINE uint64_t gridkiln_active_lanes() { return gridkiln_ballot(GRIDKILN_ALL_LANES, 1); }
GRIDKILN_INLINE int32_t gridkiln_vote_all(uint64_t mask, int32_t predicate) {
  return !gridkiln_ballot(mask, !predicate);
}
GRIDKILN_INLINE int32_t gridkiln_vote_any(uint64_t mask, int32_t predicate) {
  return gridkiln_ballot(mask, predicate) != 0;
}

GRIDKILN_INLINE uint32_t gridkiln_shuffle_u32(uint64_t, uint32_t value, uint32_t lane) {
  publish(value);
  converge();
  return waveRead(lane % waveSize);
}
GRIDKILN_INLINE uint32_t gridkiln_shuffle_up_u32(uint64_t mask, uint32_t value, uint32_t distance) {
  const uint32_t lane = gridkiln_lane_index();
  return gridkiln_shuffle_u32(mask, value, distance <= lane ? lane - distance : lane);
}
GRIDKILN_INLINE uint32_t gridkiln_shuffle_down_u32(uint64_t mask, uint32_t value, uint32_t distance) {
  const uint32_t lane = gridkiln_lane_index();
  return gridkiln_shuffle_u32(mask, value, distance < waveSize - lane ? lane + distance : lane);
}
GRIDKILN_INLINE uint32_t gridkiln_shuffle_xor_u32(uint64_t mask, uint32_t value, uint32_t bits) {
  return gridkiln_shuffle_u32(mask, value, gridkiln_lane_index() ^ bits);
}
