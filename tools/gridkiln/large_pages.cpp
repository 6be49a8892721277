// A small compile spends a third of its time in page faults. This asks for the program's code and its heap in 2 MiB
// pages, before LLVM's static constructors touch either. A kernel that has none ignores the advice.

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

extern "C" char __executable_start, etext;

namespace {

constexpr int smallPage = 4 << 10, largePage = 2 << 20;
constexpr int heapStep = 16 * largePage;

[[maybe_unused]] void adviseLargePages() {
  madvise(&__executable_start, &etext - &__executable_start, MADV_HUGEPAGE);
  // The first allocation makes the heap and touches its first page, so that page lies just before a large one.
  sbrk(std::intptr_t(-(reinterpret_cast<std::uintptr_t>(sbrk(0)) + smallPage) % largePage));
  char *const heap = static_cast<char *>(sbrk(0));
  mallopt(M_TOP_PAD, heapStep);
  mallopt(M_MMAP_THRESHOLD, heapStep);
  mallopt(M_TRIM_THRESHOLD, 4 * heapStep);
  void *volatile const first = malloc(1);
  free(first);
  madvise(heap, heapStep, MADV_HUGEPAGE);
}

// A sanitizer brings its own heap.
#ifndef GRIDKILN_SANITIZED
[[gnu::used, gnu::section(".preinit_array")]] void (*const beforeConstructors)() = adviseLargePages;
#endif

} // namespace
