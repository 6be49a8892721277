// The device library's primitives in AMDGPU's dialect. Where a kernel assumes warps of 32 lanes and a wave has 64, each
// half of the wave is a warp.
#include "library.h"

#define INTRINSIC(name) asm("llvm.amdgcn." name)
#define GLOBAL __attribute__((address_space(1)))
#define SHARED __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))

extern "C" {
int vprintf(const char *format, const void *arguments);
void *malloc(size_t bytes);
void free(void *block);
[[gnu::aligned(16)]] extern SHARED char __gridkiln_shared[];

// The compiler defines these.
extern CONSTANT const uint32_t __oclc_ISA_version;
extern CONSTANT const bool __oclc_wavefrontsize64;
extern CONSTANT const uint32_t __gridkiln_warp_lanes;
}

namespace amdgpu {

#define DECLARE_REGISTERS(name, spelling)                                                                              \
  uint32_t name##X() INTRINSIC(spelling ".id.x");                                                                      \
  uint32_t name##Y() INTRINSIC(spelling ".id.y");                                                                      \
  uint32_t name##Z() INTRINSIC(spelling ".id.z");                                                                      \
  [[gnu::always_inline]] inline uint32_t name(uint32_t axis) {                                                         \
    return axis == 0 ? name##X() : axis == 1 ? name##Y() : name##Z();                                                  \
  }
DECLARE_REGISTERS(threadIndex, "workitem")
DECLARE_REGISTERS(blockIndex, "workgroup")

/// What the runtime puts after a kernel's own arguments, in a code object of version 5.
struct HiddenArguments {
  uint32_t gridSize[3];
  uint16_t blockSize[3];
  char others[70];
  uint64_t cooperativeLaunch; ///< The address of the runtime's own record of one, else 0.
};
static_assert(offsetof(HiddenArguments, cooperativeLaunch) == 88);
CONSTANT const HiddenArguments *hiddenArguments() INTRINSIC("implicitarg.ptr");

/// With constant offsets, from which the back end can tell what else the kernel does not read.
template <typename T> [[gnu::always_inline]] inline uint32_t along(uint32_t axis, CONSTANT const T *sizes) {
  const uint32_t x = sizes[0], y = sizes[1], z = sizes[2];
  return axis == 0 ? x : axis == 1 ? y : z;
}

uint32_t countLow(uint32_t mask, uint32_t sum) INTRINSIC("mbcnt.lo");
uint32_t countHigh(uint32_t mask, uint32_t sum) INTRINSIC("mbcnt.hi");
uint32_t ballot32(bool predicate) INTRINSIC("ballot.i32");
uint64_t ballot64(bool predicate) INTRINSIC("ballot.i64");
uint32_t permute(uint32_t byteOffset, uint32_t value) INTRINSIC("ds.bpermute");
uint32_t readLane(uint32_t value, uint32_t lane) INTRINSIC("readlane.i32");
void syncWave() INTRINSIC("wave.barrier");
void syncBlock() INTRINSIC("s.barrier");
[[noreturn]] void endWave() INTRINSIC("endpgm");
bool isShared(const void *address) INTRINSIC("is.shared");
bool isPrivate(const void *address) INTRINSIC("is.private");
uint64_t cycles() asm("llvm.readcyclecounter");
uint64_t steadyTicks() asm("llvm.readsteadycounter");

[[gnu::always_inline]] inline uint32_t laneInWave() {
  const uint32_t low = countLow(~0U, 0);
  return __oclc_wavefrontsize64 ? countHigh(~0U, low) : low;
}

[[gnu::always_inline]] inline bool isHalfWave() { return __oclc_wavefrontsize64 && __gridkiln_warp_lanes == 32; }

[[gnu::always_inline]] inline uint64_t waveBallot(bool predicate) {
  return __oclc_wavefrontsize64 ? ballot64(predicate) : ballot32(predicate);
}

[[gnu::always_inline]] inline uint64_t warpBallot(bool predicate) {
  const uint64_t lanes = waveBallot(predicate);
  return isHalfWave() ? uint32_t(lanes >> (laneInWave() & 32)) : lanes;
}

/// `lane` counts in the warp, and is inside it.
[[gnu::always_inline]] inline uint32_t valueIn(uint32_t lane, uint32_t value) {
  if (isHalfWave()) return permute(4 * (lane | (laneInWave() & 32)), value);
  if (!__oclc_wavefrontsize64 || __oclc_ISA_version < 10000) return permute(4 * lane, value);
  // On RDNA that instruction does not cross the middle of a wave of 64.
  uint32_t result = value;
  for (uint64_t rest = ballot64(true); rest != 0; rest &= rest - 1) {
    const uint32_t other = __builtin_ctzll(rest), its = readLane(value, other);
    result = other == lane ? its : result;
  }
  return result;
}

} // namespace amdgpu

GRIDKILN_INLINE uint32_t gridkiln_thread_index(uint32_t axis) { return amdgpu::threadIndex(axis); }
GRIDKILN_INLINE uint32_t gridkiln_block_index(uint32_t axis) { return amdgpu::blockIndex(axis); }
GRIDKILN_INLINE uint32_t gridkiln_block_size(uint32_t axis) {
  return amdgpu::along(axis, amdgpu::hiddenArguments()->blockSize);
}
GRIDKILN_INLINE uint32_t gridkiln_grid_size(uint32_t axis) {
  return amdgpu::along(axis, amdgpu::hiddenArguments()->gridSize);
}
GRIDKILN_INLINE uint32_t gridkiln_warp_size() { return __gridkiln_warp_lanes; }
GRIDKILN_INLINE uint32_t gridkiln_lane_index() { return amdgpu::laneInWave() & (gridkiln_warp_size() - 1); }

GRIDKILN_INLINE uint32_t gridkiln_cluster_size(uint32_t) { return 1; }
GRIDKILN_INLINE uint32_t gridkiln_cluster_index(uint32_t axis) { return gridkiln_block_index(axis); }
GRIDKILN_INLINE uint32_t gridkiln_cluster_count(uint32_t axis) { return gridkiln_grid_size(axis); }
GRIDKILN_INLINE uint32_t gridkiln_block_index_in_cluster(uint32_t) { return 0; }

// The hardware's barriers order no memory.

GRIDKILN_INLINE void gridkiln_sync_warp(uint64_t) {
  gridkiln_fence(GRIDKILN_RELEASE, GRIDKILN_SCOPE_BLOCK);
  amdgpu::syncWave();
  gridkiln_fence(GRIDKILN_ACQUIRE, GRIDKILN_SCOPE_BLOCK);
}
GRIDKILN_INLINE void gridkiln_sync_block() {
  gridkiln_fence(GRIDKILN_RELEASE, GRIDKILN_SCOPE_BLOCK);
  amdgpu::syncBlock();
  gridkiln_fence(GRIDKILN_ACQUIRE, GRIDKILN_SCOPE_BLOCK);
}
GRIDKILN_INLINE void gridkiln_sync_cluster() { gridkiln_sync_block(); }

GRIDKILN_INLINE uint32_t gridkiln_sync_block_count(int32_t predicate) {
  [[clang::loader_uninitialized]] static SHARED uint32_t tally;
  auto *const count = (uint32_t *)&tally;
  // Every thread clears it, since any one may have returned.
  gridkiln_atomic_store_u32(count, 0, GRIDKILN_RELAXED, GRIDKILN_SCOPE_BLOCK);
  gridkiln_sync_block();
  if (predicate) gridkiln_atomic_add_u32(count, 1, GRIDKILN_RELAXED, GRIDKILN_SCOPE_BLOCK);
  gridkiln_sync_block();
  const uint32_t total = *count;
  gridkiln_sync_block();
  return total;
}

/// The runtime clears this word for each launch, so a launch that failed at the barrier does not affect the next.
GRIDKILN_INLINE uint32_t *__gridkiln_grid_arrivals() {
  constexpr uint64_t offsetInRecord = 32;
  const uint64_t record = amdgpu::hiddenArguments()->cooperativeLaunch;
  return record ? (uint32_t *)(GLOBAL uint32_t *)(record + offsetInRecord) : nullptr;
}

GRIDKILN_INLINE uint64_t gridkiln_active_lanes() { return amdgpu::warpBallot(true); }
GRIDKILN_INLINE uint64_t gridkiln_ballot(uint64_t mask, int32_t predicate) {
  return amdgpu::warpBallot(predicate) & mask;
}
GRIDKILN_INLINE int32_t gridkiln_vote_all(uint64_t mask, int32_t predicate) {
  return gridkiln_ballot(mask, !predicate) == 0;
}
GRIDKILN_INLINE int32_t gridkiln_vote_any(uint64_t mask, int32_t predicate) {
  return gridkiln_ballot(mask, predicate) != 0;
}

GRIDKILN_INLINE uint32_t gridkiln_shuffle_u32(uint64_t, uint32_t value, uint32_t lane) {
  return amdgpu::valueIn(lane & (gridkiln_warp_size() - 1), value);
}
GRIDKILN_INLINE uint32_t gridkiln_shuffle_up_u32(uint64_t, uint32_t value, uint32_t distance) {
  const uint32_t own = gridkiln_lane_index();
  return amdgpu::valueIn(distance <= own ? own - distance : own, value);
}
GRIDKILN_INLINE uint32_t gridkiln_shuffle_down_u32(uint64_t, uint32_t value, uint32_t distance) {
  const uint32_t own = gridkiln_lane_index();
  return amdgpu::valueIn(distance < gridkiln_warp_size() - own ? own + distance : own, value);
}
GRIDKILN_INLINE uint32_t gridkiln_shuffle_xor_u32(uint64_t mask, uint32_t value, uint32_t bits) {
  return gridkiln_shuffle_u32(mask, value, gridkiln_lane_index() ^ bits);
}

#define DEFINE_LOAD(suffix, T)                                                                                         \
  GRIDKILN_INLINE T gridkiln_load_readonly_##suffix(const T *address) { return *(GLOBAL const T *)address; }
GRIDKILN_NUMBER_TYPES(DEFINE_LOAD)

GRIDKILN_INLINE bool __gridkiln_is_shared(const void *address) { return amdgpu::isShared(address); }
GRIDKILN_INLINE bool __gridkiln_is_private(const void *address) { return amdgpu::isPrivate(address); }
GRIDKILN_INLINE void *gridkiln_dynamic_shared() { return (void *)__gridkiln_shared; }
GRIDKILN_INLINE void *gridkiln_malloc(size_t bytes) { return malloc(bytes); }
GRIDKILN_INLINE void gridkiln_free(void *block) { free(block); }
GRIDKILN_INLINE int32_t gridkiln_vprintf(const char *format, const void *arguments) {
  return vprintf(format, arguments);
}

/// The cycle counter of gfx10 and gfx11 has only 20 bits.
GRIDKILN_INLINE uint64_t gridkiln_clock() {
  return __oclc_ISA_version >= 10000 && __oclc_ISA_version < 12000 ? amdgpu::steadyTicks() : amdgpu::cycles();
}
/// The steady counter runs at 25 MHz on gfx90a, and at 100 MHz on later processors.
GRIDKILN_INLINE uint64_t gridkiln_nanoseconds() {
  return amdgpu::steadyTicks() * (__oclc_ISA_version < 9400 ? 40 : 10);
}

/// Only for faults, since the thread's whole wave ends with it.
GRIDKILN_INLINE void __gridkiln_exit_thread() { amdgpu::endWave(); }
