#include "npy.h"

#include "gridkiln/error.h"
#include "support/files.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

namespace gridkiln::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t maxDimensions = 64; // As in NumPy.

/// The header is a Python literal: `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }`.
class HeaderParser {
public:
  HeaderParser(const std::string &path, std::string_view text) : path(path), rest(text) {
    expect("{");
    while (!take("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr")
        readType();
      else if (key == "shape")
        readShape();
      else if (key == "fortran_order")
        fortranOrder = boolean();
      else
        fail("its header has an unknown key '" + std::string(key.substr(0, 32)) + "'");
      if (!take(",") && !rest.starts_with('}')) fail("its header is malformed: expected ',' or '}'");
    }
    if (!layout.type || !hasShape || !fortranOrder) fail("its header lacks 'descr', 'fortran_order' or 'shape'");
  }

  ArrayLayout layout;
  std::optional<bool> fortranOrder;
  bool bigEndian = false;

private:
  [[noreturn]] void fail(const std::string &cause, std::string hint = {}) const {
    throw Error(ErrorKind::Input, cause, {path}, std::move(hint));
  }

  bool take(std::string_view token) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    if (!rest.starts_with(token)) return false;
    rest.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail("its header is malformed: expected '" + std::string(token) + "'");
  }

  std::string_view string() {
    const std::size_t end = take("'") ? rest.find('\'') : take("\"") ? rest.find('"') : std::string_view::npos;
    if (end == std::string_view::npos) fail("its header is malformed: expected a string");
    const std::string_view text = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    return text;
  }

  bool boolean() {
    if (take("True")) return true;
    expect("False");
    return false;
  }

  void readType() {
    const char *hint = "save an array of bool, integers or floats of up to 64 bits";
    if (take("[")) fail("structured arrays are not supported", hint);
    const std::string_view descriptor = string();
    bigEndian = descriptor.starts_with('>');
    const std::string_view code = descriptor.substr(descriptor.find_first_of("<>|=") == 0 ? 1 : 0);
    layout.isBoolean = code == "b1";
    for (const ElementType &type : elementTypes())
      if ((layout.isBoolean ? "u1" : code) == type.kind() + std::to_string(type.size)) {
        layout.type = &type;
        return;
      }
    fail("its element type '" + std::string(descriptor.substr(0, 32)) + "' is not supported", hint);
  }

  void readShape() {
    hasShape = true;
    layout.shape.clear();
    expect("(");
    while (!take(")")) {
      std::uint64_t extent = 0;
      const auto [end, failure] = std::from_chars(rest.begin(), rest.end(), extent);
      if (failure != std::errc()) fail("its header is malformed: expected a size in the shape");
      if (layout.shape.size() == maxDimensions)
        fail("it has more than " + std::to_string(maxDimensions) + " dimensions");
      layout.shape.push_back(extent);
      rest.remove_prefix(end - rest.begin());
      take("L"); // Python 2 wrote its long integers so.
      if (!take(",") && !rest.starts_with(')')) fail("its header is malformed: expected ',' or ')' in the shape");
    }
  }

  const std::string &path;
  std::string_view rest;
  bool hasShape = false;
};

std::string toRowMajor(const std::string &columnMajor, const ArrayLayout &layout) {
  const std::vector<std::uint64_t> &shape = layout.shape;
  const unsigned size = layout.type->size;
  std::vector<std::uint64_t> strides(shape.size(), size);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];

  std::string rowMajor(columnMajor.size(), '\0');
  std::vector<std::uint64_t> index(shape.size());
  for (std::size_t to = 0, from = 0; to < rowMajor.size(); to += size) {
    std::memcpy(&rowMajor[to], &columnMajor[from], size);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
  return rowMajor;
}

} // namespace

NpyArray readNpy(const std::string &path, std::size_t limitBytes) {
  const auto refusal = [&](const std::string &cause) { return Error(ErrorKind::Input, cause, {path}); };
  std::string bytes = support::readFile(path, limitBytes);
  if (bytes.starts_with("PK")) throw refusal("this is an .npz archive, not a .npy file");
  if (!bytes.starts_with(magic)) throw refusal("not a .npy file: it does not start with \\x93NUMPY");
  constexpr std::size_t versionEnd = magic.size() + 2;
  if (bytes.size() < versionEnd + 4) throw refusal("the file is truncated in its header");
  const unsigned major = static_cast<unsigned char>(bytes[magic.size()]);
  if (major < 1 || major > 3) throw refusal("version " + std::to_string(major) + " of the .npy format is unknown");

  const std::size_t lengthBytes = major == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[versionEnd], lengthBytes);
  const std::size_t start = versionEnd + lengthBytes;
  if (length > bytes.size() - start) throw refusal("the file is truncated in its header");
  const HeaderParser header(path, std::string_view(bytes).substr(start, length));
  bytes.erase(0, start + length);

  const unsigned size = header.layout.type->size;
  std::uint64_t needed = std::ranges::count(header.layout.shape, 0) == 0 ? size : 0;
  for (const std::uint64_t extent : header.layout.shape)
    if (__builtin_mul_overflow(needed, extent, &needed)) throw refusal("its shape is too large");
  if (bytes.size() < needed)
    throw refusal("the file is truncated: its shape needs " + std::to_string(needed) + " bytes of data, and it has " +
                  std::to_string(bytes.size()));
  // Like NumPy, read the first of several arrays that were saved to one file.
  bytes.resize(needed);

  if (header.bigEndian)
    for (std::size_t at = 0; at < needed; at += size) std::reverse(&bytes[at], &bytes[at] + size);
  if (*header.fortranOrder) bytes = toRowMajor(bytes, header.layout);
  return {header.layout, std::move(bytes)};
}

std::string npyHeader(const ArrayLayout &layout) {
  std::string text = "{'descr': '";
  text += layout.type->size == 1 ? '|' : '<';
  text += (layout.isBoolean ? 'b' : layout.type->kind()) + std::to_string(layout.type->size);
  text += "', 'fortran_order': False, 'shape': (";
  for (const std::uint64_t &extent : layout.shape)
    text += (&extent == layout.shape.data() ? "" : ", ") + std::to_string(extent);
  text += layout.shape.size() == 1 ? ",), }" : "), }";
  // The data starts at a multiple of 64 bytes.
  text.append(63 - (magic.size() + 4 + text.size()) % 64, ' ').push_back('\n');
  const char prefix[] = {1, 0, static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)};
  return std::string(magic).append(prefix, sizeof prefix) + text;
}

} // namespace gridkiln::cli
