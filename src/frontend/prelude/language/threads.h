// Where a thread is, and how it meets others: barriers, fences, shuffles and votes.

// Ordinary variables to the language; the front end turns their uses into reads of special registers.
extern const __device__ uint3 threadIdx __asm__("gridkiln.register.tid");
extern const __device__ uint3 blockIdx __asm__("gridkiln.register.ctaid");
extern const __device__ dim3 blockDim __asm__("gridkiln.register.ntid");
extern const __device__ dim3 gridDim __asm__("gridkiln.register.nctaid");
constexpr int warpSize = 32;

/// What Clang turns `<<<>>>` into.
extern "C" __host__ int cudaConfigureCall(dim3 grid, dim3 block, size_t sharedBytes = 0,
                                          struct CUstream_st *stream = 0);

// `__syncthreads` is built into Clang.
__GK_INLINE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__GK_INLINE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
__GK_INLINE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
__device__ void __syncwarp(unsigned mask = ~0u) __GK_IS("llvm.nvvm.bar.warp.sync");
__device__ void __barrier_sync(unsigned id) __GK_IS("llvm.nvvm.barrier.cta.sync.all");
__device__ void __barrier_sync_count(unsigned id, unsigned count) __GK_IS("llvm.nvvm.barrier.cta.sync.count");

__device__ void __threadfence_block() __GK_IS("llvm.nvvm.membar.cta");
__device__ void __threadfence() __GK_IS("llvm.nvvm.membar.gl");
__device__ void __threadfence_system() __GK_IS("llvm.nvvm.membar.sys");
__device__ void __threadfence_cluster() __GK_IS("llvm.nvvm.fence.sc.cluster");
__device__ void __nanosleep(unsigned nanoseconds) __GK_IS("llvm.nvvm.nanosleep");
__GK_LOCAL __no_return__ void __trap() __GK_IS("llvm.trap");
__GK_LOCAL void __brkpt() __GK_IS("llvm.debugtrap");
#define __prof_trigger(counter) asm volatile("pmevent %0;" ::"n"(counter))

__device__ unsigned __activemask() __GK_IS("llvm.nvvm.activemask");
__GK_INLINE int __all_sync(unsigned mask, int predicate) { return __nvvm_vote_all_sync(mask, predicate); }
__GK_INLINE int __any_sync(unsigned mask, int predicate) { return __nvvm_vote_any_sync(mask, predicate); }
__GK_INLINE int __uni_sync(unsigned mask, int predicate) { return __nvvm_vote_uni_sync(mask, predicate); }
__GK_INLINE unsigned __ballot_sync(unsigned mask, int predicate) { return __nvvm_vote_ballot_sync(mask, predicate); }

// The last operand holds the width of a segment, and the lane at which a shuffle stops.
#define __GK_SHUFFLE32(name, T, Lane, builtin, last)                                                                   \
  __GK_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) {                                              \
    return builtin(mask, value, lane, (32 - width) << 8 | last);                                                       \
  }
#define __GK_SHUFFLE64(name, T, Lane)                                                                                  \
  __GK_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) {                                              \
    const auto bits = __builtin_bit_cast(unsigned long long, value);                                                   \
    const unsigned long long low = name(mask, unsigned(bits), lane, width);                                            \
    const unsigned long long high = name(mask, unsigned(bits >> 32), lane, width);                                     \
    return __builtin_bit_cast(T, high << 32 | low);                                                                    \
  }
#define __GK_SHUFFLES(name, Lane, mode, last)                                                                          \
  __GK_SHUFFLE32(name, int, Lane, __nvvm_shfl_sync_##mode##_i32, last)                                                 \
  __GK_SHUFFLE32(name, unsigned, Lane, __nvvm_shfl_sync_##mode##_i32, last)                                            \
  __GK_SHUFFLE32(name, float, Lane, __nvvm_shfl_sync_##mode##_f32, last)                                               \
  __GK_SHUFFLE64(name, long, Lane)                                                                                     \
  __GK_SHUFFLE64(name, unsigned long, Lane)                                                                            \
  __GK_SHUFFLE64(name, long long, Lane)                                                                                \
  __GK_SHUFFLE64(name, unsigned long long, Lane)                                                                       \
  __GK_SHUFFLE64(name, double, Lane)
__GK_SHUFFLES(__shfl_sync, int, idx, 31)
__GK_SHUFFLES(__shfl_up_sync, unsigned, up, 0)
__GK_SHUFFLES(__shfl_down_sync, unsigned, down, 31)
__GK_SHUFFLES(__shfl_xor_sync, int, bfly, 31)

#define __GK_MATCHES(T, width)                                                                                         \
  __GK_INLINE unsigned __match_any_sync(unsigned mask, T value) {                                                      \
    return __nvvm_match_any_sync_i##width(mask, __builtin_bit_cast(__gridkiln::BitsOf<T>, value));                     \
  }                                                                                                                    \
  __GK_INLINE unsigned __match_all_sync(unsigned mask, T value, int *same) {                                           \
    return __nvvm_match_all_sync_i##width##p(mask, __builtin_bit_cast(__gridkiln::BitsOf<T>, value), same);            \
  }
__GK_MATCHES(int, 32)
__GK_MATCHES(unsigned, 32)
__GK_MATCHES(float, 32)
__GK_MATCHES(long, 64)
__GK_MATCHES(unsigned long, 64)
__GK_MATCHES(long long, 64)
__GK_MATCHES(unsigned long long, 64)
__GK_MATCHES(double, 64)

#define __GK_REDUCE(name, T, operation)                                                                                \
  __device__ T __gridkiln_redux_##name(T value, unsigned mask) __GK_IS("llvm.nvvm.redux.sync." operation);             \
  __GK_INLINE T __reduce_##name##_sync(unsigned mask, T value) { return __gridkiln_redux_##name(value, mask); }
__GK_REDUCE(add, int, "add")
__GK_REDUCE(min, int, "min")
__GK_REDUCE(max, int, "max")
__GK_REDUCE(add, unsigned, "add")
__GK_REDUCE(min, unsigned, "umin")
__GK_REDUCE(max, unsigned, "umax")
__GK_REDUCE(and, unsigned, "and")
__GK_REDUCE(or, unsigned, "or")
__GK_REDUCE(xor, unsigned, "xor")

#define __GK_CLUSTER_SHAPE(name, reg)                                                                                  \
  __GK_INLINE dim3 name() {                                                                                            \
    return dim3(__nvvm_read_ptx_sreg_##reg##_x(), __nvvm_read_ptx_sreg_##reg##_y(), __nvvm_read_ptx_sreg_##reg##_z()); \
  }
__GK_CLUSTER_SHAPE(__clusterDim, cluster_nctaid)
__GK_CLUSTER_SHAPE(__clusterRelativeBlockIdx, cluster_ctaid)
__GK_CLUSTER_SHAPE(__clusterGridDimInClusters, nclusterid)
__GK_CLUSTER_SHAPE(__clusterIdx, clusterid)
__GK_INLINE unsigned __clusterDimIsSpecified() { return __nvvm_is_explicit_cluster(); }
__GK_PURE unsigned __clusterRelativeBlockRank() __GK_IS("llvm.nvvm.read.ptx.sreg.cluster.ctarank");
__GK_PURE unsigned __clusterSizeInBlocks() __GK_IS("llvm.nvvm.read.ptx.sreg.cluster.nctarank");
__device__ void __cluster_barrier_arrive() __GK_IS("llvm.nvvm.barrier.cluster.arrive");
__device__ void __cluster_barrier_arrive_relaxed() __GK_IS("llvm.nvvm.barrier.cluster.arrive.relaxed");
__device__ void __cluster_barrier_wait() __GK_IS("llvm.nvvm.barrier.cluster.wait");
__GK_PURE void *__cluster_map_shared_rank(const void *address, unsigned rank) __GK_IS("llvm.nvvm.mapa");
__GK_PURE unsigned __cluster_query_shared_rank(const void *address) __GK_IS("llvm.nvvm.getctarank");
__GK_INLINE uint2 __cluster_map_shared_multicast(const void *address, unsigned blocks) {
  return {unsigned(__cvta_generic_to_shared(address)), blocks};
}
