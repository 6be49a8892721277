#pragma once

#include "gridkiln/program.h"

#include <llvm/ADT/SmallString.h>

namespace gridkiln::jit {

/// What holds for every launch of a variant. An aligned pointer is one whose low bits are known to be zero.
struct Promises {
  std::string known = {};  ///< For each byte of the argument buffer, which of its bits are known.
  std::string values = {}; ///< What those bits are; the others are zero.
  std::optional<Dim3> block = {};
};

/// The bits of a launch that one specialization looks at. Promises are made from the key alone, so they hold for every
/// launch that has that key.
class KeyFormat {
public:
  using Key = llvm::SmallString<128>;

  /// Throws a `Usage` error for a value that the kernel does not have.
  KeyFormat(const Kernel &kernel, const Specialization &specialization);

  /// False if the arguments are not of the parameters' sizes.
  bool read(Dim3 block, std::span<const Argument> arguments, Key &key) const;
  Promises promises(llvm::StringRef key) const;

private:
  /// Bytes of one argument.
  struct Piece {
    std::size_t argument, offsetInArgument, offsetInBuffer, size;
  };

  std::vector<std::size_t> argumentSizes;
  std::size_t bufferBytes = 0;
  std::vector<Piece> values;
  std::vector<Piece> pointers;
  bool withBlock;
};

} // namespace gridkiln::jit
