// Builders for the portable set, which is what every dialect is raised to.
#pragma once

#include "compiler/dialects/collectives.h"

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// A function that touches no memory but what its arguments point to.
llvm::CallInst *callPure(llvm::IRBuilderBase &builder, const llvm::Twine &name, llvm::Type *result,
                         llvm::ArrayRef<llvm::Value *> arguments = {});

/// A function that threads run together.
llvm::CallInst *callCollective(llvm::IRBuilderBase &builder, const llvm::Twine &name, llvm::Type *result,
                               llvm::ArrayRef<llvm::Value *> arguments = {});

/// The library's `gridkiln_NAME(axis)`, such as `thread_index`, as an `i32`.
llvm::Value *onAxis(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Value *axis);
llvm::Value *onAxis(llvm::IRBuilderBase &builder, llvm::StringRef name, unsigned axis);
/// The linear position of an index in a shape, with x fastest; and the product of a shape. Both in `type`.
llvm::Value *rankIn(llvm::IRBuilderBase &builder, llvm::StringRef index, llvm::StringRef shape, llvm::Type *type);
llvm::Value *volumeOf(llvm::IRBuilderBase &builder, llvm::StringRef shape, llvm::Type *type);
/// In threads, as an `i64`.
llvm::Value *globalSize(llvm::IRBuilderBase &builder, llvm::Value *axis);
/// 1, 2 or 3: up to the last axis that has more than one thread.
llvm::Value *gridDimensions(llvm::IRBuilderBase &builder);

llvm::Value *laneIndex(llvm::IRBuilderBase &builder);
llvm::Value *warpSize(llvm::IRBuilderBase &builder);
llvm::Value *warpIndex(llvm::IRBuilderBase &builder);
/// Masks are `i64`. `relation` is `eq`, `lt`, `le`, `gt` or `ge`; the last two have bits past the warp's end.
llvm::Value *laneMask(llvm::IRBuilderBase &builder, llvm::StringRef relation);
llvm::Value *activeLanes(llvm::IRBuilderBase &builder);
llvm::Value *firstLane(llvm::IRBuilderBase &builder, llvm::Value *mask);
llvm::Value *ballot(llvm::IRBuilderBase &builder, llvm::Value *mask, llvm::Value *predicate);
/// Of a number, a pointer or a vector of numbers.
llvm::Value *shuffle(llvm::IRBuilderBase &builder, llvm::Value *mask, llvm::Value *value, llvm::Value *lane);
bool canShuffle(llvm::Type *type);

llvm::Value *syncWarp(llvm::IRBuilderBase &builder, llvm::Value *mask);
llvm::Value *syncBlock(llvm::IRBuilderBase &builder);
/// A barrier that counts the threads whose `i1` is true.
llvm::Value *countInBlock(llvm::IRBuilderBase &builder, llvm::Value *predicate);

/// `add`, `mul`, `min`, `max`, `and`, `or` or `xor`.
std::optional<Combiner> combinerNamed(llvm::StringRef name);

struct Scan {
  Combiner combiner;
  Span span = Span::All;
  bool isSigned = false;
};

/// Over the lanes of `mask`, or over the block if that is null. Gives null if the value's type does not suit it.
llvm::Value *scan(llvm::IRBuilderBase &builder, const Scan &kind, llvm::Value *mask, llvm::Value *value);

/// `space` is `shared` or `private`.
llvm::Value *isInSpace(llvm::IRBuilderBase &builder, llvm::StringRef space, llvm::Value *pointer);
llvm::Value *exitThread(llvm::IRBuilderBase &builder);

/// Memory of the thread's own, which lasts as long as the thread.
enum class Scratch { Carry = 0, DispatchPacket = 16, HiddenArguments = 80 };
llvm::Value *threadScratch(llvm::IRBuilderBase &builder, Scratch part);

/// A function of C's or libdevice's math library, named as for `double`, on scalars of any precision up to that.
/// Gives null if there is none with this stem, or if the types do not suit it.
llvm::Value *callMath(llvm::IRBuilderBase &builder, llvm::StringRef stem, llvm::ArrayRef<llvm::Value *> arguments,
                      bool isFast = false);

} // namespace gridkiln::compiler
