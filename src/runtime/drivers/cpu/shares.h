// Hands out the blocks of a grid. Each worker starts on a part of its own, the same in every launch, and then helps
// with the others. Shares shrink as a part runs out, so that the workers end together.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

namespace gridkiln::cpu {

class Shares {
public:
  struct Range {
    std::uint64_t first, end;
  };

  /// `blockTime` is a guess. `expected` workers are likely to come, and `most` may.
  Shares(std::uint64_t blocks, std::chrono::duration<double, std::nano> blockTime, unsigned expected, unsigned most);

  /// One worker's way through the parts.
  class Taker {
  public:
    Taker(Shares &shares, unsigned worker) : shares(shares), part(worker % shares.partCount) {}
    std::optional<Range> next();

  private:
    Shares &shares;
    unsigned part, emptyParts = 0;
  };

private:
  struct alignas(64) Part {
    std::uint64_t next, end;
  };

  std::array<Part, 64> parts; ///< Only the first `partCount` are set.
  unsigned partCount;
  std::uint64_t divisor, least;
};

} // namespace gridkiln::cpu
