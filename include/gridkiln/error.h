#pragma once

#include "gridkiln/export.h"

#include <stdexcept>
#include <string>
#include <vector>

namespace gridkiln {

/// A note explains the warning or error before it.
enum class Severity { Warning, Error, Note };

/// Lines and columns count from 1; 0 means unknown.
struct SourceLocation {
  std::string file = {};
  unsigned line = 0;
  unsigned column = 0;

  bool operator==(const SourceLocation &) const = default;
};

/// One step of a call chain: a place inside `function`.
struct Frame {
  std::string function = {};
  SourceLocation location = {};

  bool operator==(const Frame &) const = default;
};

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message = {};
  SourceLocation location = {};
  /// From the function that holds `location` out to the kernel.
  std::vector<Frame> callChain = {};
  /// The text at `location`, when its file was at hand.
  std::string sourceLine = {};
  std::string hint = {};

  bool operator==(const Diagnostic &) const = default;
};

/// `file:line:column: error: message`, then the source line, the call chain and the hint. No final newline.
GRIDKILN_API std::string toString(const Diagnostic &diagnostic);

enum class ErrorKind {
  Input,       ///< The code or data was refused.
  Usage,       ///< The request makes no sense: an unknown target, a wrong argument.
  Unavailable, ///< A vendor file, program or device is missing.
  Device,      ///< A driver call failed.
  OutOfMemory,
  Fault,    ///< A kernel trapped, failed an assertion or threw.
  Internal, ///< A defect in Gridkiln or LLVM. The library stays usable.
};

/// What every Gridkiln function throws. `what()` is all of the diagnostics as text.
class GRIDKILN_API Error : public std::runtime_error {
public:
  Error(ErrorKind kind, std::vector<Diagnostic> diagnostics);
  Error(ErrorKind kind, std::string message, SourceLocation location = {}, std::string hint = {});

  ErrorKind kind() const { return errorKind; }
  const std::vector<Diagnostic> &diagnostics() const { return findings; }

private:
  ErrorKind errorKind;
  std::vector<Diagnostic> findings;
};

/// Turns a crash inside a compile (damaged bitcode can cause one) or inside a kernel on the CPU into an `Error`.
/// A signal raised anywhere else goes to the handler that was there before. The library installs no signal handler
/// unless this is called.
GRIDKILN_API void installCrashHandlers();

} // namespace gridkiln
