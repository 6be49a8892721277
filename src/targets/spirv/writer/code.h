// SPIR-V's instructions, as words or as the text that `spirv-as` reads.
#pragma once

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <variant>

namespace gridkiln::spirv {

/// Zero stands for none.
enum class Id : uint32_t {};

/// An opcode, or another of the specification's enumerants.
struct Named {
  llvm::StringRef name;
  uint32_t number;
};

/// A number is as wide as its type, and at least a word.
using Operand = std::variant<Id, Named, uint32_t, llvm::StringRef, const llvm::APInt *, const llvm::APFloat *>;

/// A run of instructions.
class Code {
public:
  explicit Code(bool isText) : isText(isText) {}

  /// `opcode` is named without its `Op`.
  void add(Named opcode, Id type, Id result, llvm::ArrayRef<Operand> operands);
  void add(Named opcode, llvm::ArrayRef<Operand> operands) { add(opcode, Id(), Id(), operands); }
  void append(const Code &other) { bytes += other.bytes; }

  /// A module of these instructions, whose ids are all below `bound`.
  std::string withHeader(Id bound) const;

private:
  bool isText;
  std::string bytes;
};

} // namespace gridkiln::spirv
