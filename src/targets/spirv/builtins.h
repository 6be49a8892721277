#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::spirv {

/// SPIR-V's address spaces, which only the final IR uses.
namespace storage {
constexpr unsigned function = 0, global = 1, constant = 2, workgroup = 3, generic = 4;
}

/// One of OpenCL C's functions.
struct Builtin {
  llvm::StringLiteral name;
  /// The result, then the parameters. `f` is `float` or `double` and `u` an unsigned integer, the same throughout;
  /// `i` is `int`, `j` `unsigned`, `m` `size_t` and `v` void.
  llvm::StringLiteral shape;
  /// In the instruction set `OpenCL.std`, or among SPIR-V's built-in variables for an index or a size.
  unsigned number;
  llvm::StringLiteral variable = "";
};

const Builtin *findBuiltin(llvm::StringRef name);

/// Null unless the function is declared under a builtin's mangled name, with the type that the name says.
const Builtin *builtinOf(const llvm::Function &function);

/// Null unless the arguments suit the builtin.
llvm::CallInst *callBuiltin(llvm::IRBuilderBase &builder, llvm::StringRef name,
                            llvm::ArrayRef<llvm::Value *> arguments);

constexpr llvm::StringLiteral barrierName = "_Z7barrierj";

/// OpenCL's own `printf`, whose format is a literal in constant memory.
constexpr llvm::StringLiteral printfName = "_Z6printfPU3AS2Kcz";

/// Whether this is void, a pointer, `i1`, or a number that OpenCL has.
bool isPlainType(const llvm::Type *type);

} // namespace gridkiln::spirv
