#include "targets/ptx/inline_assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gridkiln::ptx {
namespace {

bool isWordCharacter(char character) { return isAlnum(character) || character == '_'; }

/// Nearly every PTX instruction has a suffix after a dot, and nearly none of a CPU's has.
bool mayBePtx(StringRef statement) {
  static constexpr StringLiteral withoutSuffix[] = {"bra", "brkpt", "call", "exit", "pmevent", "ret", "trap"};
  static constexpr StringLiteral gnuDirectives[] = {
      "ascii",   "asciz",       "att_syntax", "balign", "byte", "data", "globl",  "intel_syntax", "long", "macro",
      "p2align", "pushsection", "quad",       "rept",   "set",  "size", "symver", "text",         "type", "word"};
  while (true) {
    statement = statement.ltrim(" \t\r\n{}");
    if (statement.consume_front(".")) return !is_contained(gnuDirectives, statement.take_while(isWordCharacter));
    const StringRef word = statement.take_while(isWordCharacter);
    statement = statement.drop_front(word.size());
    if (StringRef afterLabel = statement.ltrim(); !word.empty() && afterLabel.consume_front(":")) {
      statement = afterLabel;
      continue;
    }
    return word.empty() || is_contained(withoutSuffix, word) || (!statement.empty() && !isSpace(statement[0]));
  }
}

/// Also without the text of strings, in which a semicolon ends nothing.
std::string withoutComments(StringRef code) {
  std::string result;
  while (!code.empty()) {
    if (code.consume_front("//")) {
      code = code.split('\n').second;
    } else if (code.consume_front("/*")) {
      code = code.split("*/").second;
    } else if (code.consume_front("\"")) {
      code = code.split('"').second;
    } else {
      result += code[0];
      code = code.drop_front();
    }
  }
  return result;
}

Refusal notPtx(StringRef statement) {
  return {formatv("'{0}' is not PTX", statement.trim().split('\n').first.take_front(80)),
          "assembly for another processor cannot run here; a PTX instruction ends in a semicolon"};
}

/// `$0` and `${0}` stand for an operand, and `$$` for a dollar sign.
std::optional<Refusal> refuseOperandNames(StringRef code, unsigned operandCount) {
  while (!(code = code.drop_until([](char character) { return character == '$'; })).empty()) {
    const StringRef reference = code;
    code = code.drop_front();
    if (!code.empty() && StringRef("$(|)").contains(code[0])) {
      code = code.drop_front();
      continue;
    }
    if (code.starts_with("{:uid}") || code.starts_with("{:private}") || code.starts_with("{:comment}")) continue;
    const bool braced = code.consume_front("{");
    unsigned number = 0;
    const bool exists = !code.consumeInteger(10, number) && number < operandCount;
    const auto closes = [&](StringRef end) { return code.starts_with(end); };
    if (!exists || (braced && none_of(std::array{"}", ":r}", ":c}", ":n}"}, closes)))
      return Refusal{formatv("has no operand '{0}'", reference.take_until([](char character) {
                       return isSpace(character) || character == ',' || character == ';';
                     })),
                     "operands are $0, $1 and so on; write a dollar sign as $$"};
  }
  return std::nullopt;
}

/// Zero if the letter names no register.
unsigned registerBits(char letter) {
  const size_t index = StringRef("bchrflNdq").find(letter);
  return index == StringRef::npos ? 0 : std::array{1U, 16U, 16U, 32U, 32U, 64U, 64U, 64U, 128U}[index];
}

bool fitsRegister(Type *type, unsigned bits, const DataLayout &layout) {
  if (!type->isSingleValueType() || type->isScalableTy()) return false;
  const uint64_t size = layout.getTypeSizeInBits(type);
  if (type->isIntOrPtrTy()) return size == 1 || (size >= 8 && size <= 128 && isPowerOf2_64(size));
  return size == bits && type->getScalarSizeInBits() != 1;
}

/// `argument` is null for a result.
std::optional<Refusal> refuseConstraint(const InlineAsm::ConstraintInfo &constraint, const Value *argument, Type *type,
                                        const DataLayout &layout) {
  for (const std::string &letters : constraint.Codes) {
    const auto refusal = [&](const Twine &reason, const char *hint) {
      return Refusal{("constraint '" + letters + "' " + reason).str(), hint};
    };
    constexpr const char *registers =
        "PTX has b, c, h, r, l and q for 1 to 128 bits, f and d for floats, n for a constant";
    const unsigned bits = letters.size() == 1 ? registerBits(letters[0]) : 0;
    if (letters == "n" || letters == "i") {
      const bool constant =
          letters == "n" ? isa_and_nonnull<ConstantInt>(argument) : isa_and_nonnull<Constant>(argument);
      if (constraint.Codes.size() == 1 && !constant)
        return refusal("needs a constant", "its operand must fold to a number; or use a register");
    } else if (!bits && !isDigit(letters[0]) && letters != "m") {
      return refusal("is not one of PTX's", registers);
    } else if (bits && !constraint.isIndirect && !fitsRegister(type, bits, layout)) {
      return refusal(formatv("cannot hold a value of type '{0}'", *type), registers);
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<Refusal> refuseForeignCode(StringRef code) {
  const std::string plain = withoutComments(code);
  for (const StringRef statement : split(plain, ';'))
    if (!mayBePtx(statement)) return notPtx(statement);
  // Other than statements, PTX has braces, labels and directives.
  const StringRef body = StringRef(plain).trim();
  if (!body.empty() && body.find_first_of(";{}:") == StringRef::npos && body[0] != '.') return notPtx(body);
  return std::nullopt;
}

std::optional<Refusal> refuseInlineAssembly(const CallBase &call) {
  if (isa<CallBrInst>(call))
    return Refusal{"cannot jump to a label of the function", "return a flag, and branch on it"};
  const auto &code = *cast<InlineAsm>(call.getCalledOperand());
  unsigned arguments = 0;
  unsigned results = 0;
  for (const InlineAsm::ConstraintInfo &constraint : code.ParseConstraints()) {
    if (constraint.Type == InlineAsm::isClobber) continue;
    const Value *argument = constraint.hasArg() ? call.getArgOperand(arguments++) : nullptr;
    Type *type = argument ? argument->getType() : call.getType();
    if (!argument && type->isStructTy()) type = type->getStructElementType(results);
    results += !argument;
    if (auto refusal = refuseConstraint(constraint, argument, type, call.getDataLayout())) return refusal;
  }
  if (auto refusal = refuseForeignCode(code.getAsmString())) return refusal;
  return refuseOperandNames(code.getAsmString(), arguments + results);
}

} // namespace gridkiln::ptx
