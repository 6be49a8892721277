#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace gridkiln::cli {

/// The type of a scalar, or of a buffer's elements. Values are handled as their bytes.
struct ElementType {
  std::string_view name; ///< `f32`, and so on.
  unsigned size;
  /// False if the text is no such value, or is out of range.
  bool (*parse)(std::string_view text, char *value);
  /// Rounds or wraps.
  void (*convert)(std::uint64_t number, char *value);
  /// Appends the fewest digits that read back as the same value.
  void (*print)(const char *value, std::string &text);

  /// `i`, `u` or `f`, as in NumPy.
  char kind() const { return name.front(); }
};

std::span<const ElementType> elementTypes();

} // namespace gridkiln::cli
