#include "runtime_suite.h"

namespace {
thread_local std::size_t allocations = 0;
} // namespace

void *operator new(std::size_t bytes) {
  ++allocations;
  if (void *block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}
void *operator new(std::size_t bytes, const std::nothrow_t &) noexcept { return std::malloc(bytes); }
void operator delete(void *block) noexcept { std::free(block); }
void operator delete(void *block, std::size_t) noexcept { std::free(block); }

namespace gridkiln::bench {

std::size_t allocationCount() { return allocations; }

void runtimeSuite(Report &report) {
  unsetenv("GRIDKILN_NO_CACHE");
  unsetenv("GRIDKILN_CACHE_MIB");
  setenv("GRIDKILN_CACHE_DIR", (scratchFolder() / "cache").c_str(), 1);
  measureMemoryHits(report);
  measureStartUp(report);
  measureLaunches(report);
}

} // namespace gridkiln::bench
