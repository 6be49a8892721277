#include "checks.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define KERNEL(name) kernel void name(global int *report)
#define DONE atomic_inc(report + 1)

KERNEL(work_items) {
  CHECK(get_work_dim() == 2 && get_local_size(0) == 8 && get_local_size(1) == 12 && get_local_size(2) == 1);
  CHECK(get_num_groups(0) == 2 && get_global_size(0) == 16 && get_global_size(1) == 12 && get_global_offset(0) == 0);
  CHECK(get_global_id(0) == 8 * get_group_id(0) + get_local_id(0) && get_global_id(1) == get_local_id(1));
  CHECK(get_local_id(7) == 0 && get_global_size(3) == 1);
  CHECK(get_local_linear_id() == 8 * get_local_id(1) + get_local_id(0));
  CHECK(get_global_linear_id() == 16 * get_global_id(1) + get_global_id(0));
  DONE;
}

KERNEL(integers) {
  CHECK(max(-1, 1) == 1 && max(~0U, 1U) == ~0U && clamp((char)-9, (char)-4, (char)4) == -4);
  CHECK(abs(-7) == 7 && abs_diff(INT_MIN, INT_MAX) == UINT_MAX && hadd(-3, -4) == -4 && rhadd(~0U, ~0U - 1) == ~0U);
  CHECK(add_sat((uchar)200, (uchar)100) == 255 && sub_sat((short)-30000, (short)30000) == SHRT_MIN);
  CHECK(clz((ushort)1) == 15 && ctz(0) == 32 && popcount(-1L) == 64 && rotate(0x80000001U, 33U) == 3);
  CHECK(mul_hi(-1L, 1L) == -1 && mul_hi(~0UL, ~0UL) == ~0UL - 1 && mad_hi(1U << 31, 4U, 5U) == 7);
  CHECK(mad_sat(100000, -100000, 1) == INT_MIN && mad_sat(3U, 4U, 5U) == 17 && mad24(3, -4, 5) == -7);
  CHECK(upsample((char)-1, (uchar)2) == -254);
  CHECK(all(min((int4)(1, 5, -3, 9), 4) == (int4)(1, 4, -3, 4)) && !any((int2)(1, 0)));
  CHECK(all(select((int2)(1, 2), (int2)(3, 4), (int2)(1, -1)) == (int2)(1, 4)) && select(1, 2, 1) == 2);
  CHECK(bitselect(0xff00, 0x1234, 0x0ff0) == 0xf230);
  CHECK(all(shuffle((int4)(1, 2, 3, 4), (uint2)(7, 0)) == (int2)(4, 1)));
  CHECK(all(shuffle2((float2)(1, 2), (float2)(3, 4), (uint4)(3, 2, 5, 0)) == (float4)(4, 3, 2, 1)));
  DONE;
}

KERNEL(conversions) {
  CHECK(convert_uchar_sat(-5) == 0 && convert_char_sat(200U) == 127 && convert_uint_sat(-1L) == 0);
  CHECK(convert_int_sat(~0U) == INT_MAX && convert_long(~0U) == 4294967295L && convert_ulong_sat((char)-1) == 0);
  CHECK(convert_int(-2.7f) == -2 && convert_int_rte(2.5f) == 2 && convert_int_rtn(-2.1) == -3);
  CHECK(convert_int_sat(NAN) == 0 && convert_ushort_sat_rtp(1e9f) == USHRT_MAX && convert_float(~0U) == 0x1p32f);
  CHECK(convert_float_rtz(16777219) == 16777218 && convert_float_rtp(16777217) == 16777218);
  CHECK(convert_float_rtn(-0.1) == -0.1f && convert_float_rtp(-0.1) == -0x1.999998p-4f);
  CHECK(convert_double_rtz(~0UL) == 0x1.fffffffffffffp63 && convert_float_rtn(-(1L << 60) - 1) == -0x1.000002p60f);
  CHECK(all(convert_short3_sat((float3)(1e6f, -1e6f, 3.9f)) == (short3)(SHRT_MAX, SHRT_MIN, 3)));
  DONE;
}

KERNEL(math) {
  NEAR(sin(1.0f), 0.841470985);
  NEAR(native_exp(1.0f), 2.718281828);
  NEAR(half_powr(2.0f, 0.5f), 1.414213562);
  NEAR(cos((double2)(0, 1e22)).y, 0.523214785);
  NEAR(atan2pi(1.0, -1.0) + acospi(0.5f) + tanpi(0.25f), 0.75 + 1.0 / 3 + 1);
  NEAR(rootn(-27.0, 3) + pown(-2.0f, 3) + erf(0.5f), -11 + 0.520499878);
  NEAR(length((float3)(3e30f, 0, 4e30f)) / 1e30f + distance((float2)(1, 1), (float2)(4, 5)), 10);
  NEAR(normalize((float2)(3, 4)).x + smoothstep(1.0f, 5.0f, 2.0f) + mix(2.0f, 4.0f, 0.25f), 0.6 + 0.15625 + 2.5);
  CHECK(all(cross((float4)(1, 2, 3, 9), (float4)(4, 5, 6, 9)) == (float4)(-3, 6, -3, 0)));
  CHECK(dot((float3)(1, 2, 3), (float3)(4, 5, 6)) == 32 && sign(-3.0f) == -1 && step(2.0f, 1.0f) == 0);
  const float zero = get_global_offset(0); // Clang folds constant calls, and not always rightly.
  CHECK(isnan(powr(zero - 1, zero + 2)) && isnan(powr(zero, zero)) && isnan(rootn(zero - 4, 2)) && isnan(nan(0U)));
  CHECK(all(normalize((float2)(zero + 5, -1 / zero)) == (float2)(0, -1)) && ilogb(zero / zero) == FP_ILOGBNAN);
  NEAR(normalize((float4)(zero + 3e38f)).x, 0.5);
  CHECK(maxmag(-3.0f, 2.0f) == -3 && minmag(-3.0, 2.0) == 2 && round(-2.5f) == -3 && ldexp(3.0f, 4) == 48);
  CHECK(isless(1.0f, 2.0f) == 1 && all(isless((float2)(1, 3), (float2)2) == (int2)(-1, 0)) && signbit(-0.0) == 1);
  CHECK(sqrt((half)9) == 3 && fabs(exp2((half)3) - 8) < (half)0.01f);

  float2 whole;
  int2 exponents;
  float cosine;
  int gammaSign;
  CHECK(all(fract((float2)(-1e-20f, 2.25f), &whole) == (float2)(0x1.fffffep-1f, 0.25f)) && all(whole == (float2)(-1, 2)));
  CHECK(all(frexp((double2)(8, 0.75), &exponents) == (double2)(0.5, 0.75)) && all(exponents == (int2)(4, 0)));
  const float sine = sincos(2.0f, &cosine), logarithm = lgamma_r(-0.5f, &gammaSign);
  NEAR(sine - cosine, 0.909297427 + 0.416146837);
  NEAR(logarithm * gammaSign, -1.265512123);
  DONE;
}

constant int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
constant int *constant lastPrime = primes + 7;

typedef struct {
  char tag;
  private int *own;
  local int *shared;
  char end;
} Pointers;

__attribute__((noinline)) int sumThrough(private Pointers *pointers, int index) {
  return pointers[index].own ? *pointers[index].own + *pointers[index].shared + pointers[index].end : -1;
}

KERNEL(memory) {
  local int tile[96];
  const int rank = get_local_linear_id();
  tile[rank] = rank;
  barrier(CLK_LOCAL_MEM_FENCE);
  int own[4] = {10, 20, 30, 40};
  Pointers pointers[2] = {{1, own + rank % 4, tile + 95 - rank, 2}, {0}};
  CHECK(sumThrough(pointers, rank % 2) == (rank % 2 ? -1 : 10 + 10 * (rank % 4) + 95 - rank + 2));
  CHECK(all(vload3(1, primes) == (int3)(7, 11, 13)) && lastPrime[-(rank % 2)] == (rank % 2 ? 17 : 19));
  vstore2((int2)(5, 6), 1, own);
  CHECK(own[1] == 20 && own[2] == 5 && own[3] == 6);
  ushort halves[4];
  vstore_half2_rtp((float2)(1.0001f, -1.0001f), 1, (private half *)halves);
  CHECK(halves[2] == 0x3c01 && halves[3] == 0xbc00 && vload_half(2, (private half *)halves) == 1 + 0x1p-10f);
  DONE;
}

KERNEL(atomics) {
  local int sum, least;
  local uint most;
  local atomic_int counter;
  local ulong wide;
  const int rank = get_local_linear_id();
  if (rank == 0) sum = least = most = wide = 0, atomic_init(&counter, 0);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&sum, rank);
  atomic_dec(&sum);
  atomic_min(&least, rank - 50);
  atomic_max(&most, (uint)(rank - 50));
  atom_add(&wide, 1UL << 32);
  int seen = atomic_load_explicit(&counter, memory_order_acquire, memory_scope_work_group);
  while (!atomic_compare_exchange_weak(&counter, &seen, seen + 2));
  atomic_fetch_sub_explicit(&counter, 1, memory_order_relaxed);
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_release, memory_scope_sub_group);
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(sum == 4560 - 96 && least == -50 && most == ~0U && wide == 96UL << 32 && atomic_load(&counter) == 96);
  CHECK(atomic_cmpxchg(&least, 7, 8) == -50);
  DONE;
}

KERNEL(work_groups) {
  const int rank = get_local_linear_id();
  CHECK(work_group_reduce_add(rank) == 4560);
  CHECK(work_group_scan_inclusive_max(-1.0f * rank) == 0);
  CHECK(work_group_scan_exclusive_min((long)-rank) == (rank == 0 ? LONG_MAX : 1 - rank));
  CHECK(work_group_broadcast(0.5 * rank, 3, 2) == 9.5);
  CHECK(work_group_any(rank == 95) & !work_group_all(rank != 40));
  DONE;
}

KERNEL(sub_groups) {
  const int rank = get_local_linear_id(), width = get_max_sub_group_size();
  const int lane = get_sub_group_local_id(), size = get_sub_group_size(), first = rank - lane;
  CHECK(first == get_sub_group_id() * width && size == min(width, 96 - first));
  CHECK(get_num_sub_groups() == (95 + width) / width);
  CHECK(sub_group_reduce_add(lane) == size * (size - 1) / 2);
  CHECK(sub_group_scan_exclusive_add(2.0) == 2 * lane);
  CHECK(sub_group_broadcast((long)rank << 33, 5) == (long)(first + 5) << 33);
  CHECK(sub_group_any(lane == 7) & !sub_group_all(lane != 7));
#ifdef cl_khr_subgroup_ballot
  CHECK(sub_group_scan_exclusive_max((char)-lane) == (lane == 0 ? CHAR_MIN : 0));
  CHECK(sub_group_shuffle_xor(rank, 3) == (rank ^ 3));
  if (lane % 3 == 1) {
    CHECK(sub_group_elect() == (lane == 1));
    CHECK(sub_group_non_uniform_scan_inclusive_add(1) == lane / 3 + 1);
    const uint4 votes = sub_group_ballot(lane < 8);
    CHECK(votes.x == 0x92 && votes.y == 0 && sub_group_ballot_find_msb(votes) == 7);
    CHECK(sub_group_broadcast_first(rank) == first + 1);
  }
#endif
  DONE;
}
