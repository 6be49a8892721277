#include "element_type.h"

#include <charconv>
#include <cmath>
#include <cstring>

namespace gridkiln::cli {
namespace {

template <class T, class... Base> bool readAll(std::string_view text, T &value, Base... base) {
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), value, base...);
  return failure == std::errc() && end == text.end();
}

template <class T> bool parse(std::string_view text, char *bytes) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value = 0;
  if constexpr (std::is_same_v<T, _Float16>) {
    double wide = 0;
    if (!readAll(text, wide)) return false;
    value = static_cast<T>(wide);
    if (std::isinf(static_cast<float>(value)) && !std::isinf(wide)) return false;
  } else if constexpr (std::is_floating_point_v<T>) {
    if (!readAll(text, value)) {
      // Too small a number is refused as too large a one is, but it should round to zero like any other.
      long double wide = 0;
      if (!readAll(text, wide) || std::abs(wide) > 1) return false;
      value = static_cast<T>(wide);
    }
  } else {
    // Hexadecimal gives the bits, so it can set the sign.
    std::make_unsigned_t<T> bits = 0;
    if (text.starts_with("0x") && readAll(text.substr(2), bits, 16))
      value = static_cast<T>(bits);
    else if (!readAll(text, value))
      return false;
  }
  std::memcpy(bytes, &value, sizeof value);
  return true;
}

template <class T> void convert(std::uint64_t number, char *bytes) {
  const auto value = static_cast<T>(number);
  std::memcpy(bytes, &value, sizeof value);
}

template <class T> void print(const char *bytes, std::string &text) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  using Printed = std::conditional_t<std::is_same_v<T, _Float16>, float, T>;
  char digits[32];
  text.append(digits, std::to_chars(digits, std::end(digits), static_cast<Printed>(value)).ptr);
}

template <class T> constexpr ElementType describe(std::string_view name) {
  return {name, sizeof(T), parse<T>, convert<T>, print<T>};
}

} // namespace

std::span<const ElementType> elementTypes() {
  static constexpr ElementType types[] = {
      describe<std::int8_t>("i8"),    describe<std::int16_t>("i16"),  describe<std::int32_t>("i32"),
      describe<std::int64_t>("i64"),  describe<std::uint8_t>("u8"),   describe<std::uint16_t>("u16"),
      describe<std::uint32_t>("u32"), describe<std::uint64_t>("u64"), describe<_Float16>("f16"),
      describe<float>("f32"),         describe<double>("f64")};
  return types;
}

} // namespace gridkiln::cli
