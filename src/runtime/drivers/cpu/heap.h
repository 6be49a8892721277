#pragma once

#include "runtime/drivers/cpu/mapping.h"

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

namespace gridkiln::cpu {

/// What a kernel's `malloc` draws on. Its blocks lie apart from its records and from the host's heap, so a kernel that
/// overruns a block, or uses a freed one, can spoil only other blocks.
class Heap {
public:
  /// Null if it does not fit.
  void *allocate(std::size_t wanted);
  /// False if `block` is not in use.
  bool release(void *block);

private:
  static constexpr std::size_t capacity = std::size_t{1} << 30, alignment = 16;
  using Gaps = std::map<std::byte *, std::size_t>;

  void addGap(std::byte *start, std::size_t size);
  void removeGap(Gaps::iterator gap);

  std::mutex mutex;
  std::optional<Mapping> memory;
  std::unordered_map<void *, std::size_t> blocks;
  Gaps gaps;
  std::set<std::pair<std::size_t, std::byte *>> gapsBySize;
};

} // namespace gridkiln::cpu
