// What the rules that raise a dialect's functions share.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// A call of an intrinsic or of a library's function. A front end may declare the latter with any type, so a rule asks
/// `takes` before it reads the arguments.
struct BuiltinCall {
  BuiltinCall(llvm::IRBuilderBase &builder, llvm::CallInst &call, llvm::StringRef name)
      : builder(builder), call(call), name(name), x(call.args()), type(call.getType()) {}

  /// A letter for each argument: `i` is any integer, `w` an `i32`, `f` a float, `p` a pointer, `*` anything, and `=`
  /// the type of the argument before.
  bool takes(llvm::StringRef letters) const;
  bool is(std::initializer_list<llvm::StringRef> names) const { return llvm::is_contained(names, name); }

  /// An integer argument as an `i32`, and as a truth value.
  llvm::Value *word(unsigned index) const { return builder.CreateZExtOrTrunc(x[index], builder.getInt32Ty()); }
  llvm::Value *truth(unsigned index) const { return builder.CreateIsNotNull(x[index]); }

  /// What a rule returns for this value: it has the call's type. Null if there is none, or if it cannot have.
  llvm::Value *result(llvm::Value *value) const;

  llvm::IRBuilderBase &builder;
  llvm::CallInst &call;
  llvm::StringRef name;
  llvm::SmallVector<llvm::Value *> x;
  llvm::Type *type;
};

/// Applies `raise` to each call of a function that the module only declares and that passes `test`.
/// Returns whether there was any such function.
bool raiseCalls(llvm::Module &module, llvm::function_ref<bool(const llvm::Function &)> test,
                llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, llvm::CallInst &)> raise);

} // namespace gridkiln::compiler
