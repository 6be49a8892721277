// A program's variables exist once, in the module that holds its kernels: the home. A variant or a template that is
// instantiated later is a module of its own, a guest, and must reach them there. Its code cannot hold their addresses,
// or it could not be cached.
#pragma once

#include "gridkiln/runtime.h"

namespace llvm {
class Module;
}

namespace gridkiln::jit {

/// Makes a guest of a module. Its artifact's globals then say what it needs: a pointer for each variable that it may
/// write, a copy of each `__constant__`, and under its own name any whose address is in a table.
void borrowVariables(llvm::Module &module);

/// A loaded guest's ties to its home.
class BorrowedVariables {
public:
  BorrowedVariables() = default;
  /// `home` is called only if the guest needs it.
  BorrowedVariables(const Module &guest, const std::function<const Module &()> &home);

  /// The name of a variable that the guest uses and cannot share, or empty.
  const std::string &obstacle() const { return unshared; }

  /// Before the first launch.
  void connect() const;
  /// Before each launch: the host may have written a constant.
  void refresh(const Stream &stream) const {
    for (const auto &[copy, original] : constants) stream.copy(copy, original);
  }

private:
  std::vector<std::pair<Buffer, Buffer>> pointers, constants;
  std::string unshared;
};

} // namespace gridkiln::jit
