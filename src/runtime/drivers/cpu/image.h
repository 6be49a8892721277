// The CPU target's object code, loaded and run without LLVM.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace gridkiln::cpu {

struct Launch {
  void *entry = nullptr; ///< `Image::find` of the kernel's symbol.
  std::array<std::uint32_t, 3> grid = {1, 1, 1};
  std::array<std::uint32_t, 3> block = {1, 1, 1};
  std::array<std::uint32_t, 3> cluster = {1, 1, 1};
  std::uint32_t dynamicSharedBytes = 0;
  bool cooperative = false;             ///< All blocks run at once, so they may wait for one another.
  std::span<const std::byte> arguments; ///< As the kernel's parameters say, aligned to `argumentAlignment`.
};

/// One loaded copy of an artifact's code, with globals of its own.
class Image {
public:
  /// Throws an `Input` error if this is no CPU image, or one for another processor.
  explicit Image(std::string_view code);
  ~Image();

  /// A kernel's entry or a global's address; null if there is no such symbol.
  void *find(std::string_view symbol) const;

  /// Runs the grid over the cores and returns when it is done. Safe from many threads. Throws a `Fault` error if a
  /// thread traps or touches unmapped memory; the image stays usable.
  void run(const Launch &launch) const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace gridkiln::cpu
