// The grid functions of NVIDIA's device runtime, for other devices. Numba and older cooperative groups call them.

namespace {

/// As the driver of a GPU lays it out, so these functions and newer cooperative groups can meet at one barrier.
struct Workspace {
  unsigned size;
  unsigned arrivals;
};

unsigned long long blockCount() {
  return 1ULL * __nvvm_read_ptx_sreg_nctaid_x() * __nvvm_read_ptx_sreg_nctaid_y() * __nvvm_read_ptx_sreg_nctaid_z();
}

unsigned long long blockRank() {
  const unsigned long long row =
      1ULL * __nvvm_read_ptx_sreg_ctaid_z() * __nvvm_read_ptx_sreg_nctaid_y() + __nvvm_read_ptx_sreg_ctaid_y();
  return row * __nvvm_read_ptx_sreg_nctaid_x() + __nvvm_read_ptx_sreg_ctaid_x();
}

unsigned blockSize() {
  return __nvvm_read_ptx_sreg_ntid_x() * __nvvm_read_ptx_sreg_ntid_y() * __nvvm_read_ptx_sreg_ntid_z();
}

unsigned threadRank() {
  const unsigned row = __nvvm_read_ptx_sreg_tid_z() * __nvvm_read_ptx_sreg_ntid_y() + __nvvm_read_ptx_sreg_tid_y();
  return row * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x();
}

} // namespace

extern "C" {

[[noreturn]] void __assertfail(const char *condition, const char *file, unsigned line, const char *function,
                               unsigned long characterSize);

unsigned long long cudaCGGetIntrinsicHandle(int /*scope*/) {
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  return 1ULL * high << 32 | low;
}

/// One round of arrivals adds up to exactly the top bit, so the count never needs resetting.
int cudaCGSynchronizeGrid(unsigned long long handle, unsigned /*flags*/) {
  if (handle == 0) __assertfail("the launch is cooperative", "", 0, "a grid barrier", 1);
  constexpr unsigned top = 1U << 31;
  unsigned *arrivals = &reinterpret_cast<Workspace *>(handle)->arrivals;
  __nvvm_bar_sync(0);
  if (threadRank() == 0) {
    const unsigned before =
        __atomic_fetch_add(arrivals, blockRank() == 0 ? top - (blockCount() - 1) : 1, __ATOMIC_ACQ_REL);
    while (((before ^ __atomic_load_n(arrivals, __ATOMIC_ACQUIRE)) & top) == 0);
  }
  __nvvm_bar_sync(0);
  return 0;
}

int cudaCGSynchronize(unsigned long long handle, unsigned flags) { return cudaCGSynchronizeGrid(handle, flags); }

int cudaCGGetSize(unsigned *threads, unsigned *grids, unsigned long long /*handle*/) {
  *threads = blockCount() * blockSize();
  *grids = 1;
  return 0;
}

int cudaCGGetRank(unsigned *thread, unsigned *grid, unsigned long long /*handle*/) {
  *thread = blockRank() * blockSize() + threadRank();
  *grid = 0;
  return 0;
}
}
