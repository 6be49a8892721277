#include "targets/spirv/writer/code.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gridkiln::spirv {
namespace {

constexpr uint32_t magic = 0x07230203, version = 0x00010000;

struct Words {
  std::string &bytes;

  void operator()(uint32_t word) const {
    bytes.resize(bytes.size() + 4);
    support::endian::write32le(&bytes[bytes.size() - 4], word);
  }
  void operator()(Id id) const { (*this)(uint32_t(id)); }
  void operator()(Named named) const { (*this)(named.number); }
  void operator()(StringRef text) const { bytes.append(text).append(4 - text.size() % 4, '\0'); }
  void operator()(const APInt *number) const {
    for (unsigned low = 0; low < number->getBitWidth(); low += 32) (*this)(uint32_t(number->getZExtValue() >> low));
  }
  void operator()(const APFloat *number) const {
    const APInt bits = number->bitcastToAPInt();
    (*this)(&bits);
  }
};

struct Text {
  raw_ostream &stream;

  void operator()(uint32_t word) const { stream << ' ' << word; }
  void operator()(Id id) const { stream << " %" << uint32_t(id); }
  void operator()(Named named) const { stream << ' ' << named.name; }
  void operator()(const APInt *number) const { stream << ' ' << number->getZExtValue(); }
  void operator()(StringRef text) const {
    stream << " \"";
    for (const char letter : text) stream << (letter == '"' || letter == '\\' ? "\\" : "") << letter;
    stream << '"';
  }
  /// In hexadecimal, which is exact. Infinity and NaN have the exponent that follows the largest.
  void operator()(const APFloat *number) const {
    if (number->isFinite()) {
      char text[40];
      number->convertToHexString(text, 0, /*UpperCase=*/false, RoundingMode::NearestTiesToEven);
      const auto [digits, exponent] = StringRef(text).split('p');
      stream << ' ' << digits << (exponent.starts_with("-") ? "p" : "p+") << exponent.ltrim('+');
      return;
    }
    const bool isSingle = &number->getSemantics() == &APFloat::IEEEsingle();
    const uint64_t bits = number->bitcastToAPInt().getZExtValue();
    stream << (number->isNegative() ? " -0x1." : " 0x1.")
           << (isSingle ? format_hex_no_prefix(bits << 1 & 0xffffff, 6) : format_hex_no_prefix(bits << 12 >> 12, 13))
           << (isSingle ? "p+128" : "p+1024");
  }
};

} // namespace

void Code::add(Named opcode, Id type, Id result, ArrayRef<Operand> operands) {
  if (isText) {
    raw_string_ostream stream(bytes);
    if (result != Id()) stream << '%' << uint32_t(result) << " = ";
    stream << "Op" << opcode.name;
    if (type != Id()) Text{stream}(type);
    for (const Operand &operand : operands) std::visit(Text{stream}, operand);
    stream << '\n';
    return;
  }
  const size_t start = bytes.size();
  const Words write{bytes};
  write(opcode);
  for (const Id id : {type, result})
    if (id != Id()) write(id);
  for (const Operand &operand : operands) std::visit(write, operand);
  support::endian::write16le(&bytes[start + 2], (bytes.size() - start) / 4);
}

std::string Code::withHeader(Id bound) const {
  std::string header;
  if (isText)
    header = formatv("; SPIR-V\n; Version: 1.0\n; Generator: Gridkiln\n; Bound: {0}\n", uint32_t(bound));
  else
    for (const uint32_t word : {magic, version, 0U, uint32_t(bound), 0U}) Words{header}(word);
  return header + bytes;
}

} // namespace gridkiln::spirv
