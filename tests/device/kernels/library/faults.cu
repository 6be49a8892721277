#include "kernel.h"

extern "C" [[noreturn]] void __assertfail(const char *, const char *, unsigned, const char *, size_t);
extern "C" [[noreturn]] void frontEndPanic(int code);

[[noreturn, gnu::noinline]] static void innerThrower() { __builtin_trap(); }
[[noreturn, gnu::noinline]] static void thrower() { innerThrower(); }

/// One thread fails in the given way. The tests name these lines by their numbers.
KERNEL fail(int way, int64_t *out) {
  if (gridkiln_block_index(1) == 2 && gridkiln_thread_index(0) == 37) {
#line 100
    if (way == 0) __builtin_trap();
    if (way == 1) frontEndPanic(way);
    if (way == 2) __assertfail("x < y", "other.cu", 9, "helper", 1);
    if (way == 3) gridkiln_throw("no\tway \1");
    gridkiln_assert(way != 4, "way is not 4");
    gridkiln_check_bounds(way == 5 ? -3 : 7, 8);
    if (way == 6) thrower();
    if (way == 7) thrower();
    if (way == 8) asm volatile("trap;");
  }
  gridkiln_atomic_add_i64(out, 1, GRIDKILN_RELAXED, GRIDKILN_SCOPE_DEVICE);
}

KERNEL allFail() { gridkiln_assert(0, "everywhere"); }

KERNEL beforeBarriers(uint32_t failing, uint32_t *out) {
  gridkiln_assert(self() != failing, "before the barriers");
  gridkiln_sync_warp(GRIDKILN_ALL_LANES);
  gridkiln_sync_block();
  out[self()] = 1;
}

KERNEL beforeGridBarrier(uint32_t failing, uint32_t *out) {
  gridkiln_assert(self() != failing, "before the barriers");
  gridkiln_sync_grid();
  out[self()] = 1;
}

KERNEL beforeCountedBarrier(uint32_t failingWarp) {
  gridkiln_assert(gridkiln_warp_index() != failingWarp, "before the counted barrier");
  asm volatile("bar.sync 1, 64;" ::: "memory");
}

[[gnu::noinline]] static bool isSet(const volatile uint32_t *flag) { return *flag != 0; }

KERNEL beforeSignal(uint32_t failing, uint32_t *flag) {
  gridkiln_assert(self() != failing, "before the signal");
  if (self() == 0) *static_cast<volatile uint32_t *>(flag) = 1;
  while (!isSet(flag));
}

static int64_t depth(int64_t levels) {
  gridkiln_check_bounds(levels, 10);
  return levels == 0 ? 0 : 1 + depth(levels - 1) * 2;
}
static int64_t twice(int64_t value) { return 2 * value; }
static int64_t sum(int count, ...) {
  __builtin_va_list values;
  __builtin_va_start(values, count);
  gridkiln_assert(count == 2, "two values");
  const int64_t first = __builtin_va_arg(values, int64_t), second = __builtin_va_arg(values, int64_t);
  __builtin_va_end(values);
  return first + second;
}
static int64_t (*volatile const table[])(int64_t) = {depth, twice};

KERNEL throughPointers(int which, int64_t value, int count, int64_t *out) {
  *out = sum(count, table[which](value), int64_t{1000});
}

/// It cannot fail, but shares a table with a function that can.
KERNEL sharesTable(int64_t *out) { *out = table[1](21); }

int64_t constructed;
[[gnu::constructor]] static void construct() { constructed = table[0](2); }
KERNEL readConstructed(int64_t *out) { *out = constructed; }

KERNEL cannotFail(int64_t *out) {
  gridkiln_check_bounds(3, 4);
  *out = 5;
}
