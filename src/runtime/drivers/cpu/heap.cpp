#include "runtime/drivers/cpu/heap.h"

#include "gridkiln/error.h"

#include <algorithm>

namespace gridkiln::cpu {

void *Heap::allocate(std::size_t wanted) {
  const std::size_t size = roundUp(std::clamp<std::size_t>(wanted, 1, capacity + 1), alignment);
  const std::lock_guard lock(mutex);
  try {
    if (!memory) addGap(memory.emplace(capacity).begin(), capacity);
  } catch (const Error &) {
    return nullptr;
  }
  const auto tightest = gapsBySize.lower_bound({size, nullptr});
  if (tightest == gapsBySize.end()) return nullptr;
  const auto [room, start] = *tightest;
  removeGap(gaps.find(start));
  if (room > size) addGap(start + size, room - size);
  blocks.emplace(start, size);
  return start;
}

bool Heap::release(void *block) {
  const std::lock_guard lock(mutex);
  const auto record = blocks.extract(block);
  if (!record) return false;
  auto *start = static_cast<std::byte *>(block);
  std::byte *end = start + record.mapped();
  if (const auto next = gaps.find(end); next != gaps.end()) {
    end += next->second;
    removeGap(next);
  }
  if (auto previous = gaps.lower_bound(start); previous != gaps.begin()) {
    --previous;
    if (previous->first + previous->second == start) {
      start = previous->first;
      removeGap(previous);
    }
  }
  addGap(start, end - start);
  return true;
}

void Heap::addGap(std::byte *start, std::size_t size) {
  gaps.emplace(start, size);
  gapsBySize.emplace(size, start);
}

void Heap::removeGap(Gaps::iterator gap) {
  gapsBySize.erase({gap->second, gap->first});
  gaps.erase(gap);
}

} // namespace gridkiln::cpu
