#include "gridkiln/error.h"

#include <algorithm>

namespace gridkiln {
namespace {

std::string toString(const SourceLocation &location) {
  std::string text = location.file;
  if (location.line != 0) text += ":" + std::to_string(location.line);
  if (location.line != 0 && location.column != 0) text += ":" + std::to_string(location.column);
  return text;
}

/// The source line with a caret under the column; of a long line, only the part around the column.
std::string excerpt(const std::string &line, std::size_t column) {
  constexpr std::size_t width = 160;
  const std::size_t caret = column == 0 ? 0 : std::min(column - 1, line.size());
  const std::size_t start = caret < width ? 0 : caret - width / 2;
  std::string shown = line.substr(start, width);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  std::string text = "\n  | " + shown + (start + width < line.size() ? "..." : "");
  if (column != 0) text += "\n  | " + std::string(caret - start, ' ') + "^";
  return text;
}

std::string joined(const std::vector<Diagnostic> &diagnostics) {
  std::string text;
  for (const Diagnostic &diagnostic : diagnostics) text += (text.empty() ? "" : "\n") + toString(diagnostic);
  return text;
}

} // namespace

std::string toString(const Diagnostic &diagnostic) {
  std::string text = diagnostic.location.file.empty() ? "gridkiln" : toString(diagnostic.location);
  text += diagnostic.severity == Severity::Error  ? ": error: "
          : diagnostic.severity == Severity::Note ? ": note: "
                                                  : ": warning: ";
  text += diagnostic.message;
  if (!diagnostic.sourceLine.empty()) text += excerpt(diagnostic.sourceLine, diagnostic.location.column);
  for (const Frame &frame : diagnostic.callChain) {
    text += (&frame == diagnostic.callChain.data() ? "\n  in " : "\n  called from ") + frame.function;
    if (frame.location.line != 0) text += " at " + toString(frame.location);
  }
  if (!diagnostic.hint.empty()) text += "\n  hint: " + diagnostic.hint;
  return text;
}

Error::Error(ErrorKind kind, std::vector<Diagnostic> diagnostics)
    : std::runtime_error(joined(diagnostics)), errorKind(kind), findings(std::move(diagnostics)) {}

Error::Error(ErrorKind kind, std::string message, SourceLocation location, std::string hint)
    : Error(kind, {{.message = std::move(message), .location = std::move(location), .hint = std::move(hint)}}) {}

} // namespace gridkiln
