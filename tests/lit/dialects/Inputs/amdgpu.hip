#include "checks.h"
#define KERNEL(name) extern "C" __attribute__((global)) void name(int *report)
#define DEVICE extern "C" __attribute__((device))
#define DONE __scoped_atomic_fetch_add(report + 1, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define RANK int(8 * __builtin_amdgcn_workitem_id_y() + __builtin_amdgcn_workitem_id_x())
using Wide = unsigned long;

DEVICE Wide __ockl_get_global_id(unsigned), __ockl_get_num_groups(unsigned), __ockl_mul_hi_u64(Wide, Wide);
DEVICE int __ockl_wfred_min_i32(int), __ockl_wfscan_add_i32(int, bool), __ockl_wgred_add_i32(int);
DEVICE unsigned __ockl_lane_u32(), __ockl_activelane_u32();
DEVICE float __ocml_tanh_f32(float), __ocml_add_rtp_f32(float, float), __ocml_len3_f32(float, float, float);
DEVICE double __ocml_sincos_f64(double, __attribute__((address_space(5))) double *), __ocml_pown_f64(double, int);

DEVICE __attribute__((noinline)) const __attribute__((address_space(4))) unsigned short *packet() {
  return (const __attribute__((address_space(4))) unsigned short *)__builtin_amdgcn_dispatch_ptr();
}

KERNEL(shapes) {
  CHECK(__builtin_amdgcn_workgroup_size_x() == 8 && __builtin_amdgcn_workgroup_size_y() == 12);
  CHECK(__builtin_amdgcn_grid_size_x() == 16 && __builtin_amdgcn_grid_size_z() == 1 && __ockl_get_num_groups(0) == 2);
  CHECK(__ockl_get_global_id(0) == 8 * __builtin_amdgcn_workgroup_id_x() + __builtin_amdgcn_workitem_id_x());
  CHECK(packet()[2 + RANK % 2] == (RANK % 2 ? 12 : 8));
  DONE;
}

KERNEL(arithmetic) {
  // The compiler cannot know that this is 1.
  const int one = __builtin_amdgcn_grid_size_z();
  const float unit = one;
  NEAR(__builtin_amdgcn_sinf(unit / 12) + __builtin_amdgcn_logf(8 * unit) + __builtin_amdgcn_rsq(4.0 * unit), 4);
  NEAR(__ocml_tanh_f32(unit) + __ocml_len3_f32(2, 3, 6) + __ocml_pown_f64(-2, 5), 0.761594156 + 7 - 32);
  double cosine;
  const double sine = __ocml_sincos_f64(2, (__attribute__((address_space(5))) double *)&cosine);
  NEAR(sine - cosine, 0.909297427 + 0.416146837);
  CHECK(__ocml_add_rtp_f32(unit, 1e-20f) == 0x1.000002p0f && __ockl_mul_hi_u64(1UL << 63, 6) == 3);
  CHECK(__builtin_amdgcn_fractf(-1.25f * unit) == 0.75f && __builtin_amdgcn_fmed3f(unit, 7, 3) == 3);
  CHECK(__builtin_amdgcn_frexp_mant(12.0 * unit) == 0.75 && __builtin_amdgcn_frexp_expf(12 * unit) == 4);
  CHECK(__builtin_amdgcn_classf(-unit, one << 3) && !__builtin_amdgcn_classf(unit, one << 3));
  CHECK(__builtin_amdgcn_trig_preop(unit, 0) == 0x1.45f306dc9c882p-1);
  CHECK(__builtin_amdgcn_ubfe(0xabcd * one, 4, 8) == 0xbc && int(__builtin_amdgcn_sbfe(0xabcd * one, 4, 8)) == -0x44);
  CHECK(__builtin_amdgcn_perm(0x77665544, 0x33228100 * one, 0x0c080502) == 0x00ff5522);
  CHECK(__builtin_amdgcn_alignbyte(0x77665544, 0x33221100, one) == 0x44332211);
  CHECK(__builtin_amdgcn_udot4(0x01020304 * one, 0xff000102, 5, false) == 255 + 3 + 8 + 5);
  CHECK(__builtin_amdgcn_sad_u8(0x01020304 * one, 0x04030201, 1) == 9);
  DONE;
}

__attribute__((constant)) int squares[] = {0, 1, 4, 9};

KERNEL(memory) {
  __attribute__((shared)) int tile[96];
  tile[RANK] = RANK;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
  asm volatile("s_waitcnt lgkmcnt(0)" ::: "memory");
  CHECK(tile[95 - RANK] == 95 - RANK && squares[RANK % 4] == RANK % 4 * (RANK % 4));
  CHECK(__ockl_wgred_add_i32(RANK) == 4560);
  DONE;
}

KERNEL(waves) {
  const int width = __builtin_amdgcn_wavefrontsize(), lane = RANK % width, first = RANK - lane;
  const int size = 96 - first < width ? 96 - first : width;
  CHECK(width == WIDTH && __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)) == lane);
  CHECK(__builtin_amdgcn_ballot_w64(lane % 16 == 0) == (size == 64 ? 0x0001000100010001 : 0x00010001));
  CHECK(__builtin_amdgcn_ds_bpermute(4 * (size - 1 - lane), RANK) == first + size - 1 - lane);
  CHECK(__builtin_amdgcn_readlane(RANK, 31) == first + 31);
  CHECK(__builtin_amdgcn_ds_swizzle(RANK, 0x141f) == (RANK ^ 5));
  CHECK(__builtin_amdgcn_update_dpp(-1, RANK, 0x112, 0xf, 0xf, false) == (lane % 16 < 2 ? -1 : RANK - 2));
  CHECK(__builtin_amdgcn_update_dpp(-1, RANK, 0x1b, 0xf, 0x5, false) == (lane / 4 % 2 ? -1 : RANK ^ 3));
  CHECK(__ockl_wfred_min_i32(-lane) == 1 - size);
  CHECK(__ockl_wfscan_add_i32(lane, true) == lane * (lane + 1) / 2);
  for (int turn = 0; turn <= lane % 4; ++turn) CHECK(__builtin_amdgcn_readfirstlane(RANK) == first + turn);
  if (lane % 2) CHECK(__ockl_activelane_u32() == lane / 2);
  CHECK(__builtin_popcountl(__builtin_amdgcn_ballot_w64(true)) == size);
  DONE;
}
