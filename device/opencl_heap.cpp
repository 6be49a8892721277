// `malloc` and `free` on OpenCL, which has no heap. No thread ever waits for another: it claims a run of cells bit by
// bit, and gives back what it took if one turns out to be taken.
#include "library.h"

namespace {

/// The first cell of a block holds its number of cells.
struct alignas(16) Cell {
  uint32_t count;
};

constexpr uint32_t cellCount = (8 << 20) / sizeof(Cell);

Cell cells[cellCount];
uint32_t taken[cellCount / 32];
/// Where the next search starts. It spreads the threads over the heap.
uint32_t cursor;

/// The bits of the cells from `at` on that lie in the same word, and before `end`.
uint32_t maskOf(uint32_t at, uint32_t end) {
  const uint32_t from = ~0U << at % 32;
  return end / 32 > at / 32 ? from : from & ~(~0U << end % 32);
}

uint32_t nextWord(uint32_t at) { return (at | 31) + 1; }

void release(uint32_t first, uint32_t end) {
  for (uint32_t at = first; at < end; at = nextWord(at))
    __atomic_fetch_and(&taken[at / 32], ~maskOf(at, end), __ATOMIC_RELEASE);
}

/// Returns `first` if the cells are now the caller's, and else the cell after one that is in the way.
uint32_t claim(uint32_t first, uint32_t end) {
  for (uint32_t at = first; at < end; at = nextWord(at)) {
    const uint32_t mask = maskOf(at, end);
    const uint32_t theirs = __atomic_fetch_or(&taken[at / 32], mask, __ATOMIC_ACQUIRE) & mask;
    if (theirs == 0) continue;
    __atomic_fetch_and(&taken[at / 32], ~mask | theirs, __ATOMIC_RELEASE);
    release(first, at);
    return nextWord(at) - __builtin_clz(theirs);
  }
  return first;
}

} // namespace

extern "C" void *malloc(size_t bytes) {
  if (bytes > sizeof cells - sizeof(Cell)) return nullptr;
  const uint32_t count = 1 + (bytes + sizeof(Cell) - 1) / sizeof(Cell);
  const uint32_t start = __atomic_fetch_add(&cursor, count, __ATOMIC_RELAXED) % cellCount;
  for (uint32_t place = start; place < start + cellCount;) {
    const uint32_t first = place % cellCount;
    const uint32_t next = first + count > cellCount ? cellCount : claim(first, first + count);
    if (next == first) {
      cells[first].count = count;
      return &cells[first + 1];
    }
    place += next - first;
  }
  return nullptr;
}

/// A block of another module's heap stays taken.
extern "C" void free(void *block) {
  const uint64_t first = (reinterpret_cast<uint64_t>(block) - reinterpret_cast<uint64_t>(cells)) / sizeof(Cell) - 1;
  if (first < cellCount) release(first, first + cells[first].count);
}
