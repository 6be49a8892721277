#include "jit/promises.h"

#include "artifact/parameter_fields.h"
#include "compiler/diagnostics.h"
#include "runtime/state.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/StringExtras.h>

namespace gridkiln::jit {
namespace {

using runtime::Access;

/// The bits that are zero in a multiple of 16, which the widest loads need.
constexpr char alignmentBits = 15;

[[noreturn]] void refuse(const Kernel &kernel, const std::string &reason, const std::string &hint = "") {
  throw Error(ErrorKind::Usage, "cannot specialize '" + compiler::readableName(kernel.name) + "': " + reason, {}, hint);
}

std::string describe(const Fold::Which &which) {
  const auto *name = std::get_if<std::string>(&which);
  return "parameter " + (name ? "'" + *name + "'" : std::to_string(std::get<int>(which)));
}

std::size_t indexOf(const Kernel &kernel, const Fold::Which &which) {
  std::vector<std::string> known;
  for (const auto [index, parameter] : llvm::enumerate(kernel.parameters)) {
    if (which == Fold::Which(int(index)) || (!parameter.name.empty() && which == Fold::Which(parameter.name)))
      return index;
    known.push_back(std::to_string(index) + (parameter.name.empty() ? "" : " '" + parameter.name + "'"));
  }
  refuse(kernel, "it has no " + describe(which),
         known.empty() ? "it has no parameters" : "its parameters are " + llvm::join(known, ", "));
}

/// The bytes that `fold` names, without pointers, and without padding, which differs between equal structs.
llvm::BitVector foldedBytes(const Kernel &kernel, const Parameter &parameter, const Fold &fold) {
  if (fold.offset > parameter.size || fold.size.value_or(0) > parameter.size - fold.offset)
    refuse(kernel, describe(fold.parameter) + " has only " + std::to_string(parameter.size) + " bytes");
  const std::vector<artifact::ParameterField> fields = artifact::fieldsOf(parameter);
  llvm::BitVector bytes(parameter.size, fields.empty());
  for (const artifact::ParameterField &field : fields)
    if (field.kind != ParameterKind::Pointer) bytes.set(field.offset, field.offset + field.size);
  bytes.reset(0, fold.offset);
  if (fold.size) bytes.reset(fold.offset + *fold.size, parameter.size);
  if (bytes.none())
    refuse(kernel, "there is no number to fold in " + describe(fold.parameter) + (fold.size ? " at that place" : ""),
           "of a pointer, only the alignment can be folded");
  return bytes;
}

} // namespace

KeyFormat::KeyFormat(const Kernel &kernel, const Specialization &specialization) : withBlock(specialization.block) {
  std::vector<llvm::BitVector> folded(kernel.parameters.size());
  for (const Fold &fold : specialization.values) {
    const std::size_t index = indexOf(kernel, fold.parameter);
    folded[index] |= foldedBytes(kernel, kernel.parameters[index], fold);
  }
  for (const auto [parameter, bytes] : llvm::zip(kernel.parameters, folded)) {
    if (parameter.size == 0) continue;
    const std::size_t argument = argumentSizes.size();
    argumentSizes.push_back(parameter.size);
    bufferBytes = std::size_t{parameter.offset} + parameter.size;
    for (const unsigned byte : bytes.set_bits())
      if (byte != 0 && bytes[byte - 1])
        ++values.back().size;
      else
        values.push_back({argument, byte, parameter.offset + byte, 1});
    if (!specialization.alignment) continue;
    for (const artifact::ParameterField &field : artifact::fieldsOf(parameter))
      if (field.kind == ParameterKind::Pointer)
        pointers.push_back({argument, field.offset, parameter.offset + field.offset, 1});
  }
}

bool KeyFormat::read(Dim3 block, std::span<const Argument> arguments, Key &key) const {
  if (!std::ranges::equal(arguments, argumentSizes, {}, Access::size)) return false;
  const auto bytesOf = [&](const Piece &piece) {
    return llvm::StringRef(static_cast<const char *>(Access::value(arguments[piece.argument])) + piece.offsetInArgument,
                           piece.size);
  };
  for (const Piece &piece : values) key += bytesOf(piece);
  for (const Piece &piece : pointers) key.push_back((bytesOf(piece)[0] & alignmentBits) == 0 ? 1 : 0);
  if (withBlock) key += llvm::StringRef(reinterpret_cast<const char *>(&block), sizeof block);
  return true;
}

Promises KeyFormat::promises(llvm::StringRef key) const {
  Promises result{std::string(bufferBytes, 0), std::string(bufferBytes, 0)};
  for (const Piece &piece : values) {
    result.known.replace(piece.offsetInBuffer, piece.size, piece.size, '\xff');
    result.values.replace(piece.offsetInBuffer, piece.size, key.take_front(piece.size));
    key = key.drop_front(piece.size);
  }
  for (const auto [piece, isAligned] : llvm::zip(pointers, key))
    if (isAligned) result.known[piece.offsetInBuffer] = alignmentBits;
  if (withBlock) std::memcpy(&result.block.emplace(), key.begin() + pointers.size(), sizeof(Dim3));
  return result;
}

} // namespace gridkiln::jit
