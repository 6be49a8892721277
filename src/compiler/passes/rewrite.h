// One walk that applies rules to every instruction, and to what the rules themselves build, until none applies.
// A rule can so take one step (split a vector, widen a half) and leave the next step to another rule.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Builds an instruction's replacement and returns it, or returns null. The builder stands before the instruction and
/// has its source location. A rule may split blocks, but erases nothing.
using Rule = llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, llvm::Instruction &)>;

/// The first rule that applies wins.
void rewriteInstructions(llvm::Module &module, llvm::ArrayRef<Rule> rules);

/// What a rule returns when it has replaced an instruction that has no value.
inline llvm::Value *noResult(llvm::IRBuilderBase &builder) { return builder.getTrue(); }

/// Repeats an operator, cast, comparison or intrinsic for each lane of its first operand, a fixed vector.
llvm::Value *scalarize(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

/// Calls a function of a device library, which it declares if need be.
llvm::CallInst *callLibrary(llvm::IRBuilderBase &builder, const llvm::Twine &name, llvm::Type *result,
                            llvm::ArrayRef<llvm::Value *> arguments);

/// The struct or array that has these members.
llvm::Value *buildAggregate(llvm::IRBuilderBase &builder, llvm::Type *type, llvm::ArrayRef<llvm::Value *> members);

/// A slot in the frame of the builder's function, as a generic pointer.
llvm::Value *createStackSlot(llvm::IRBuilderBase &builder, llvm::Type *type);

/// Replaces a variable by one like it with this type and address space. Its users see a cast.
llvm::GlobalVariable &replaceVariable(llvm::GlobalVariable &old, llvm::Type *type, unsigned addressSpace);

/// The nearest `i32` to a signed integer.
llvm::Value *clampToInt32(llvm::IRBuilderBase &builder, llvm::Value *value);

/// Whether the type, or a member or element of it at any depth, passes the test.
bool containsType(llvm::Type *type, llvm::function_ref<bool(llvm::Type *)> test);

} // namespace gridkiln::compiler
