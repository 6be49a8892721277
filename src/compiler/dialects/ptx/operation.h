// One PTX instruction, as the code that gives it its meaning sees it.
#pragma once

#include "compiler/dialects/ptx/machine.h"
#include "support/rounding.h"

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace gridkiln::compiler::ptx {

struct ValueType {
  llvm::StringRef name;
  llvm::Type *type = nullptr; ///< An integer for the formats that LLVM lacks.

  static std::optional<ValueType> named(llvm::StringRef name, llvm::LLVMContext &context);
  bool isSigned() const { return name.starts_with("s"); }
  bool isFloat() const { return type->isFPOrFPVectorTy(); }
  /// Predicates and untyped bits included.
  bool isInteger() const { return type->isIntegerTy() && !name.starts_with("e") && name != "tf32"; }
  unsigned bits() const { return type->getPrimitiveSizeInBits(); }
};

/// A register, which holds untyped bits; a value that can only be read; or, with neither, the sink `_`.
struct Place {
  llvm::AllocaInst *slot = nullptr;
  llvm::Value *value = nullptr;
  bool inverted = false;
};

struct Operand {
  llvm::SmallVector<Place, 1> parts;
  bool isAddress = false;
};

/// The same bits as another type, cut or filled with zeros to its width.
llvm::Value *reinterpret(llvm::IRBuilderBase &builder, llvm::Value *value, llvm::Type *type);

/// Denormals become zero of the same sign.
llvm::Value *flushDenormal(llvm::IRBuilderBase &builder, llvm::Value *value);

/// Asking for a type or operand that is not there refuses the instruction, and gives a harmless stand-in. So does
/// leaving a modifier untaken. Thus no instruction is ever run with part of it ignored.
class Operation {
public:
  Operation(llvm::IRBuilderBase &builder, const Machine &machine, llvm::StringRef word,
            llvm::ArrayRef<Operand> operands, bool isVolatile);

  bool take(llvm::StringRef modifier);
  /// The first of these that the instruction has, or nothing.
  llvm::StringRef takeOneOf(std::initializer_list<llvm::StringRef> choices);
  /// Takes all of these; one that ends in `::` stands for all that begin so.
  void ignore(std::initializer_list<llvm::StringRef> choices);
  /// `rn` or `rni` and so on; `Nearest` if there is none.
  Rounding takeRounding();
  bool has(llvm::StringRef modifier) const { return llvm::is_contained(modifiers, modifier); }

  ValueType type(unsigned index = 0);
  unsigned typeCount() const { return types.size(); }
  unsigned operandCount() const { return operands.size(); }
  unsigned partCount(unsigned index) { return operand(index).parts.size(); }
  bool isPredicate(unsigned index);

  /// Several parts are one value, the first in its low bits.
  llvm::Value *read(unsigned index, llvm::Type *type);
  llvm::Value *read(unsigned index) { return read(index, type().type); }
  llvm::Value *readWord(unsigned index) { return read(index, builder.getInt32Ty()); }
  llvm::Value *readPredicate(unsigned index) { return read(index, builder.getInt1Ty()); }
  llvm::Value *readPart(unsigned index, unsigned part, llvm::Type *type);
  /// A generic pointer to what `[a + 4]` names in shared memory, or in any other.
  llvm::Value *readAddress(unsigned index, bool isShared);

  /// To the first operand. A wider register is filled with the sign if `isSigned`.
  void write(llvm::Value *value, bool isSigned = false);
  void writePart(unsigned part, llvm::Value *value, bool isSigned = false);
  /// To `d|p`, or only to `d`.
  void writePair(llvm::Value *first, llvm::Value *second);

  void refuse() { refused = true; }
  /// For an instruction that need do nothing.
  void ignoreAll();
  bool succeeded() const { return !refused && modifiers.empty() && usedOperands >= operands.size(); }

  llvm::IRBuilderBase &builder;
  const Machine &machine;
  llvm::StringRef word, opcode;
  const bool isVolatile; ///< Its loads must stay where they are.

private:
  const Operand &operand(unsigned index);

  llvm::SmallVector<llvm::StringRef> modifiers;
  llvm::SmallVector<ValueType, 2> types;
  llvm::ArrayRef<Operand> operands;
  unsigned usedOperands = 0;
  bool refused = false;
};

/// Each emits the instructions of its kind, and returns false for any other.
bool emitComparison(Operation &operation);
bool emitConversion(Operation &operation);
bool emitFloat(Operation &operation);
bool emitInteger(Operation &operation);
bool emitBits(Operation &operation);
bool emitPacked(Operation &operation);
bool emitMemory(Operation &operation);
bool emitSynchronization(Operation &operation);

/// Takes the state space, and says whether it is shared memory, whose addresses may have 32 bits.
bool takeSpace(Operation &operation);
void ignoreCacheHints(Operation &operation);
/// The forms without `.sync` have no mask, and take the lanes that are there.
llvm::Value *takeMask(Operation &operation, unsigned index);

/// As `cvt.rzi`: it saturates, and a NaN gives 0, or the sign bit if either type has 64 bits.
llvm::Value *truncateToInteger(llvm::IRBuilderBase &builder, llvm::Value *value, llvm::Type *type, bool isSigned);
/// A `double` narrowed to `type`, which is a scalar.
llvm::Value *narrow(llvm::IRBuilderBase &builder, llvm::Value *value, const ValueType &type, Rounding rounding,
                    bool saturate = false);
/// Arithmetic on up to three `double`s, rounded as asked.
llvm::Value *rounded(llvm::IRBuilderBase &builder, Arithmetic arithmetic, Rounding rounding,
                     llvm::ArrayRef<llvm::Value *> operands);
/// The same on operands of any one type, in that type.
llvm::Value *arithmeticOf(llvm::IRBuilderBase &builder, Arithmetic arithmetic, Rounding rounding,
                          llvm::SmallVector<llvm::Value *> operands);
/// Applies `.sat` and `.relu`, if the instruction has them.
llvm::Value *clampResult(Operation &operation, llvm::Value *value);

} // namespace gridkiln::compiler::ptx
