#pragma once

#include <cstddef>

namespace gridkiln::cpu {

constexpr std::size_t pageBytes = 4096;

constexpr std::size_t roundUp(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// Zeroed pages, backed only once they are touched, between two ranges that fault.
class Mapping {
public:
  /// Throws an `OutOfMemory` error.
  explicit Mapping(std::size_t size);
  Mapping(const Mapping &) = delete;
  Mapping &operator=(const Mapping &) = delete;
  ~Mapping();

  std::byte *begin() const { return first; }
  std::byte *end() const { return first + length; }
  std::size_t size() const { return length; }

private:
  std::byte *first;
  std::size_t length;
};

} // namespace gridkiln::cpu
