// The device library's primitives in NVVM's dialect, which NVIDIA GPUs and the CPU device run.
// Intrinsics are named directly, since Clang offers its builtins only for one architecture at a time.
#include "device_runtime.h"

#define INTRINSIC(name) asm("llvm.nvvm." name)

extern "C" {
int vprintf(const char *format, const void *arguments);
void *malloc(size_t bytes);
void free(void *block);
/// The compiler knows the size of each kernel's arguments; -1 for an address that is no kernel's.
[[gnu::const]] int32_t __gridkiln_argument_bytes(const void *kernel);
[[gnu::aligned(16)]] extern __attribute__((address_space(3))) char __gridkiln_shared[];
}

namespace nvvm {

#define DECLARE_REGISTERS(name, spelling)                                                                              \
  uint32_t name##X() INTRINSIC("read.ptx.sreg." spelling ".x");                                                        \
  uint32_t name##Y() INTRINSIC("read.ptx.sreg." spelling ".y");                                                        \
  uint32_t name##Z() INTRINSIC("read.ptx.sreg." spelling ".z");                                                        \
  [[gnu::always_inline]] inline uint32_t name(uint32_t axis) {                                                         \
    return axis == 0 ? name##X() : axis == 1 ? name##Y() : name##Z();                                                  \
  }
DECLARE_REGISTERS(threadIndex, "tid")
DECLARE_REGISTERS(blockSize, "ntid")
DECLARE_REGISTERS(blockIndex, "ctaid")
DECLARE_REGISTERS(gridSize, "nctaid")
DECLARE_REGISTERS(clusterIndex, "clusterid")
DECLARE_REGISTERS(clusterCount, "nclusterid")
DECLARE_REGISTERS(clusterSize, "cluster.nctaid")
DECLARE_REGISTERS(indexInCluster, "cluster.ctaid")

uint32_t laneIndex() INTRINSIC("read.ptx.sreg.laneid");
uint32_t workspaceHigh() INTRINSIC("read.ptx.sreg.envreg1");
uint32_t workspaceLow() INTRINSIC("read.ptx.sreg.envreg2");
uint64_t clock() INTRINSIC("read.ptx.sreg.clock64");
uint64_t nanoseconds() INTRINSIC("read.ptx.sreg.globaltimer");
[[noreturn]] void exit() INTRINSIC("exit");

void syncWarp(uint32_t mask) INTRINSIC("bar.warp.sync");
void syncBlock(uint32_t barrier) INTRINSIC("barrier.cta.sync.aligned.all");
uint32_t syncBlockCount(uint32_t barrier, bool predicate) INTRINSIC("barrier.cta.red.popc.aligned.all");
void arriveInCluster() INTRINSIC("barrier.cluster.arrive");
void waitInCluster() INTRINSIC("barrier.cluster.wait");

uint32_t activeLanes() INTRINSIC("activemask");
uint32_t ballot(uint32_t mask, bool predicate) INTRINSIC("vote.ballot.sync");
bool all(uint32_t mask, bool predicate) INTRINSIC("vote.all.sync");
bool any(uint32_t mask, bool predicate) INTRINSIC("vote.any.sync");
uint32_t shuffle(uint32_t mask, uint32_t value, uint32_t lane, uint32_t last) INTRINSIC("shfl.sync.idx.i32");
uint32_t shuffleUp(uint32_t mask, uint32_t value, uint32_t distance, uint32_t first) INTRINSIC("shfl.sync.up.i32");
uint32_t shuffleDown(uint32_t mask, uint32_t value, uint32_t distance, uint32_t last) INTRINSIC("shfl.sync.down.i32");
uint32_t shuffleXor(uint32_t mask, uint32_t value, uint32_t bits, uint32_t last) INTRINSIC("shfl.sync.bfly.i32");

bool isShared(const void *address) INTRINSIC("isspacep.shared");
bool isLocal(const void *address) INTRINSIC("isspacep.local");

uint32_t reflect(const char *key) INTRINSIC("reflect");

constexpr uint32_t warpSize = 32;

[[gnu::always_inline]] inline bool hasClusters() { return reflect("__CUDA_ARCH") >= 900; }

} // namespace nvvm

GRIDKILN_INLINE uint32_t gridkiln_thread_index(uint32_t axis) { return nvvm::threadIndex(axis); }
GRIDKILN_INLINE uint32_t gridkiln_block_size(uint32_t axis) { return nvvm::blockSize(axis); }
GRIDKILN_INLINE uint32_t gridkiln_block_index(uint32_t axis) { return nvvm::blockIndex(axis); }
GRIDKILN_INLINE uint32_t gridkiln_grid_size(uint32_t axis) { return nvvm::gridSize(axis); }
GRIDKILN_INLINE uint32_t gridkiln_lane_index() { return nvvm::laneIndex(); }
GRIDKILN_INLINE uint32_t gridkiln_warp_size() { return nvvm::warpSize; }

GRIDKILN_INLINE uint32_t gridkiln_cluster_size(uint32_t axis) {
  return nvvm::hasClusters() ? nvvm::clusterSize(axis) : 1;
}
GRIDKILN_INLINE uint32_t gridkiln_cluster_index(uint32_t axis) {
  return nvvm::hasClusters() ? nvvm::clusterIndex(axis) : nvvm::blockIndex(axis);
}
GRIDKILN_INLINE uint32_t gridkiln_cluster_count(uint32_t axis) {
  return nvvm::hasClusters() ? nvvm::clusterCount(axis) : nvvm::gridSize(axis);
}
GRIDKILN_INLINE uint32_t gridkiln_block_index_in_cluster(uint32_t axis) {
  return nvvm::hasClusters() ? nvvm::indexInCluster(axis) : 0;
}

GRIDKILN_INLINE void gridkiln_sync_warp(uint64_t mask) { nvvm::syncWarp(mask); }
GRIDKILN_INLINE void gridkiln_sync_block() { nvvm::syncBlock(0); }
GRIDKILN_INLINE uint32_t gridkiln_sync_block_count(int32_t predicate) { return nvvm::syncBlockCount(0, predicate); }
GRIDKILN_INLINE void gridkiln_sync_cluster() {
  if (!nvvm::hasClusters()) return nvvm::syncBlock(0);
  nvvm::arriveInCluster();
  nvvm::waitInCluster();
}

/// The driver's workspace is its size and then this word.
GRIDKILN_INLINE uint32_t *__gridkiln_grid_arrivals() {
  const uint64_t workspace = uint64_t{nvvm::workspaceHigh()} << 32 | nvvm::workspaceLow();
  return workspace == 0 ? nullptr : reinterpret_cast<uint32_t *>(workspace) + 1;
}

GRIDKILN_INLINE uint64_t gridkiln_active_lanes() { return nvvm::activeLanes(); }
GRIDKILN_INLINE uint64_t gridkiln_ballot(uint64_t mask, int32_t predicate) { return nvvm::ballot(mask, predicate); }
GRIDKILN_INLINE int32_t gridkiln_vote_all(uint64_t mask, int32_t predicate) { return nvvm::all(mask, predicate); }
GRIDKILN_INLINE int32_t gridkiln_vote_any(uint64_t mask, int32_t predicate) { return nvvm::any(mask, predicate); }

GRIDKILN_INLINE uint32_t gridkiln_shuffle_u32(uint64_t mask, uint32_t value, uint32_t lane) {
  return nvvm::shuffle(mask, value, lane, nvvm::warpSize - 1);
}
GRIDKILN_INLINE uint32_t gridkiln_shuffle_up_u32(uint64_t mask, uint32_t value, uint32_t distance) {
  return nvvm::shuffleUp(mask, value, distance, 0);
}
GRIDKILN_INLINE uint32_t gridkiln_shuffle_down_u32(uint64_t mask, uint32_t value, uint32_t distance) {
  return nvvm::shuffleDown(mask, value, distance, nvvm::warpSize - 1);
}
GRIDKILN_INLINE uint32_t gridkiln_shuffle_xor_u32(uint64_t mask, uint32_t value, uint32_t bits) {
  return nvvm::shuffleXor(mask, value, bits, nvvm::warpSize - 1);
}

GRIDKILN_INLINE int32_t gridkiln_load_readonly_i32(const int32_t *address) { return __nvvm_ldg_i(address); }
GRIDKILN_INLINE uint32_t gridkiln_load_readonly_u32(const uint32_t *address) { return __nvvm_ldg_ui(address); }
GRIDKILN_INLINE int64_t gridkiln_load_readonly_i64(const int64_t *address) { return __nvvm_ldg_ll(address); }
GRIDKILN_INLINE uint64_t gridkiln_load_readonly_u64(const uint64_t *address) { return __nvvm_ldg_ull(address); }
GRIDKILN_INLINE float gridkiln_load_readonly_f32(const float *address) { return __nvvm_ldg_f(address); }
GRIDKILN_INLINE double gridkiln_load_readonly_f64(const double *address) { return __nvvm_ldg_d(address); }

GRIDKILN_INLINE bool __gridkiln_is_shared(const void *address) { return nvvm::isShared(address); }
GRIDKILN_INLINE bool __gridkiln_is_private(const void *address) { return nvvm::isLocal(address); }
GRIDKILN_INLINE void *gridkiln_dynamic_shared() { return (void *)__gridkiln_shared; }
GRIDKILN_INLINE void *gridkiln_malloc(size_t bytes) { return malloc(bytes); }
GRIDKILN_INLINE void gridkiln_free(void *block) { free(block); }
GRIDKILN_INLINE int32_t gridkiln_vprintf(const char *format, const void *arguments) {
  return vprintf(format, arguments);
}
GRIDKILN_INLINE uint64_t gridkiln_clock() { return nvvm::clock(); }
GRIDKILN_INLINE uint64_t gridkiln_nanoseconds() { return nvvm::nanoseconds(); }
GRIDKILN_INLINE void __gridkiln_exit_thread() { nvvm::exit(); }

GRIDKILN_INLINE int32_t gridkiln_launch(const void *kernel, const void *arguments, uint32_t gridX, uint32_t gridY,
                                        uint32_t gridZ, uint32_t blockX, uint32_t blockY, uint32_t blockZ,
                                        uint32_t sharedBytes, int32_t when) {
  constexpr int32_t invalidDeviceFunction = 98, launchOutOfResources = 701;
  const int32_t bytes = __gridkiln_argument_bytes(kernel);
  if (bytes < 0) return invalidDeviceFunction;
  void *const buffer =
      __cudaCDP2GetParameterBufferV2(kernel, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes);
  if (!buffer) return launchOutOfResources;
  __builtin_memcpy(__builtin_assume_aligned(buffer, 16), arguments, bytes);
  return __cudaCDP2LaunchDeviceV2(buffer, reinterpret_cast<void *>(when == GRIDKILN_LAUNCH_TAIL ? tailStream : 0));
}
