#include "artifact/parameter_fields.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace gridkiln::artifact {
namespace {

struct Layout {
  std::vector<ParameterField> fields = {};
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;

  void append(const Layout &member, bool packed) {
    if (!packed) {
      alignment = std::max(alignment, member.alignment);
      padTo(member.alignment);
    }
    for (const ParameterField &field : member.fields) fields.push_back({field.kind, size + field.offset, field.size});
    size += member.size;
  }
  void padTo(std::uint64_t multiple) { size = (size + multiple - 1) / multiple * multiple; }
};

/// Reads LLVM's spelling of a type, such as `{ i8, [3 x float], ptr addrspace(1) }`.
class TypeReader {
public:
  TypeReader(std::string_view text, std::uint64_t sizeLimit) : rest(text), sizeLimit(sizeLimit) {}

  std::optional<Layout> read(unsigned depth = 0) {
    constexpr unsigned maxDepth = 64;
    if (depth > maxDepth) return std::nullopt;
    if (take("<{")) return structure("}>", depth);
    if (take("{")) return structure("}", depth);
    if (take("[")) return sequence("]", depth);
    if (take("<")) return sequence(">", depth);
    if (take("half") || take("bfloat")) return scalar(ParameterKind::Float, 2);
    if (take("float")) return scalar(ParameterKind::Float, 4);
    if (take("double")) return scalar(ParameterKind::Float, 8);
    if (take("ptr")) {
      if (take("addrspace(") && !(number() && take(")"))) return std::nullopt;
      return scalar(ParameterKind::Pointer, 8);
    }
    const std::optional<std::uint64_t> bits = take("i") ? number() : std::nullopt;
    if (!bits) return std::nullopt;
    return scalar(ParameterKind::Integer, std::bit_ceil((*bits + 7) / 8));
  }

private:
  static Layout scalar(ParameterKind kind, std::uint64_t size) { return {{{kind, 0, size}}, size, size}; }

  bool take(std::string_view token) {
    while (rest.starts_with(' ')) rest.remove_prefix(1);
    if (!rest.starts_with(token)) return false;
    rest.remove_prefix(token.size());
    return true;
  }

  std::optional<std::uint64_t> number() {
    std::uint32_t value = 0;
    const auto [end, failure] = std::from_chars(rest.begin(), rest.end(), value);
    rest.remove_prefix(end - rest.begin());
    return failure == std::errc() ? std::optional<std::uint64_t>(value) : std::nullopt;
  }

  std::optional<Layout> structure(std::string_view close, unsigned depth) {
    Layout layout;
    for (; !take(close); take(",")) {
      const std::optional<Layout> member = read(depth + 1);
      if (!member || layout.size > sizeLimit) return std::nullopt;
      layout.append(*member, close == "}>");
    }
    layout.padTo(layout.alignment);
    return layout;
  }

  std::optional<Layout> sequence(std::string_view close, unsigned depth) {
    const std::optional<std::uint64_t> count = number();
    const std::optional<Layout> element = count && take("x") ? read(depth + 1) : std::nullopt;
    if (!element || !take(close) || *count * element->size > sizeLimit) return std::nullopt;
    Layout layout = {.alignment = element->alignment};
    while (layout.size < *count * element->size) layout.append(*element, false);
    if (close == ">") layout.alignment = layout.size = std::bit_ceil(layout.size);
    return layout;
  }

  std::string_view rest;
  std::uint64_t sizeLimit;
};

} // namespace

std::vector<ParameterField> fieldsOf(const Parameter &parameter) {
  const std::optional<Layout> layout = TypeReader(parameter.type, parameter.size).read();
  return layout && layout->size == parameter.size ? layout->fields : std::vector<ParameterField>();
}

} // namespace gridkiln::artifact
