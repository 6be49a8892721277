// The syntax of PTX as it stands in LLVM's inline assembly, where `$1` or `${1}` names an operand of the call.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <vector>

namespace gridkiln::compiler::ptx {

struct Term {
  enum class Kind { Name, CallOperand, Integer, Single, Double, Sink };
  Kind kind = Kind::Sink;
  llvm::StringRef name = {};
  std::uint64_t bits = 0; ///< Of a number, or the number of the call's operand.
  bool inverted = false;  ///< By `!`.
};

/// One term, the parts of `{a, b}` or `a|b`, or the summands of `[a + 4]`.
struct OperandText {
  llvm::SmallVector<Term, 1> terms;
  bool isAddress = false;
};

struct Statement {
  enum class Kind { Instruction, Variable, Label, OpenScope, CloseScope };
  Kind kind = Kind::Instruction;
  /// An instruction's whole dotted word, or the name that is declared.
  llvm::StringRef name = {};
  std::optional<Term> guard = {};
  llvm::SmallVector<OperandText, 4> operands = {};

  /// Of a variable; the words lack their dots.
  llvm::StringRef space = {}, type = {};
  std::uint64_t alignment = 0;
  std::uint64_t elements = 1;         ///< Zero for `name[]`.
  std::optional<unsigned> range = {}; ///< `name<4>` declares `name0` to `name3`.
};

/// The statements refer to `text`.
llvm::Expected<std::vector<Statement>> parse(llvm::StringRef text);

} // namespace gridkiln::compiler::ptx
