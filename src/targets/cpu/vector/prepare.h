#pragma once

#include "targets/cpu/vector/passes.h"
#include "targets/cpu/vector/thread_function.h"

namespace gridkiln::cpu {

/// Takes a function that runs one thread, chooses its gangs, and gives it the parameters of a `ThreadFunction`. It then
/// has no switches, stack slots or polling, and only simplified loops in closed form. Throws `NotVectorizable`.
void prepare(ThreadFunction &thread, Passes &passes);

/// The offset in the `Thread` that a pointer has, if it is a fixed one.
std::optional<std::int64_t> offsetInThread(const llvm::Value *pointer, const llvm::Function &function);

/// Whether the value is the member of the `Thread` at this offset.
bool isThreadMember(const llvm::Value *value, std::size_t offset);

} // namespace gridkiln::cpu
