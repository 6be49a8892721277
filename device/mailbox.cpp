// Faults on a GPU. A trap would end the context, so the first thread to fail writes its report to host memory, and
// each one that fails then exits. That releases the barriers and warp operations that wait for it.
// Where it would not, a trap follows the report after all, since that is better than a hang.
// This has not run on a GPU.
#include "library.h"
#include "runtime/fault_abi.h"

using gridkiln::faults::Mailbox;

namespace {

/// Values of `Mailbox::claimed`.
constexpr uint32_t writing = 1, written = 2;

[[gnu::always_inline]] inline void copyText(char *to, const char *from) {
  unsigned size = 0;
  for (; from && size < gridkiln::faults::textBytes - 1 && from[size] != 0; ++size) to[size] = from[size];
  to[size] = 0;
}

[[gnu::always_inline]] inline bool isClaimed(const Mailbox &mailbox) {
  return __atomic_load_n(&mailbox.claimed, __ATOMIC_RELAXED) != 0;
}

} // namespace

extern "C" [[noreturn, gnu::noinline, gnu::cold]] void __gridkiln_raise_with(const char *site, const char *caller,
                                                                             const char *first, const char *second,
                                                                             const char *third, int64_t firstNumber,
                                                                             int64_t secondNumber) {
  auto *const mailbox = static_cast<Mailbox *>(__gridkiln_mailbox());
  if (!mailbox) __builtin_trap();
  if (!isClaimed(*mailbox) &&
      gridkiln_atomic_cas_u32(&mailbox->claimed, 0, writing, GRIDKILN_RELAXED, GRIDKILN_SCOPE_DEVICE) == 0) {
#pragma unroll
    for (unsigned axis = 0; axis < 3; ++axis) {
      mailbox->block[axis] = gridkiln_block_index(axis);
      mailbox->thread[axis] = gridkiln_thread_index(axis);
    }
    mailbox->numbers[0] = firstNumber;
    mailbox->numbers[1] = secondNumber;
    // One loop, since every job that reports faults pays to compile this.
    const char *text = __gridkiln_kernel_name();
    for (auto offset = offsetof(Mailbox, kernel); offset < sizeof(Mailbox); offset += gridkiln::faults::textBytes) {
      copyText(reinterpret_cast<char *>(mailbox) + offset, text);
      text = site, site = caller, caller = first, first = second, second = third;
    }
    gridkiln_atomic_store_u32(&mailbox->claimed, written, GRIDKILN_RELEASE, GRIDKILN_SCOPE_SYSTEM);
  }
  if (!__gridkiln_waits_outlast_exit()) __gridkiln_exit_thread();
  while (gridkiln_atomic_load_u32(&mailbox->claimed, GRIDKILN_RELAXED, GRIDKILN_SCOPE_SYSTEM) == writing);
  gridkiln_fence(GRIDKILN_SEQ_CST, GRIDKILN_SCOPE_SYSTEM);
  __builtin_trap();
}

extern "C" [[noreturn, gnu::noinline, gnu::cold]] void __gridkiln_raise(const char *site, const char *caller) {
  __gridkiln_raise_with(site, caller, nullptr, nullptr, nullptr, 0, 0);
}

GRIDKILN_INLINE void __gridkiln_exit_after_fault(const Mailbox *mailbox) {
  if (mailbox && isClaimed(*mailbox)) __gridkiln_exit_thread();
}
