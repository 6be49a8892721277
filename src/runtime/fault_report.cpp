#include "runtime/fault_report.h"

#include "runtime/fault_abi.h"

#include <algorithm>
#include <cstdlib>

namespace gridkiln::runtime {
namespace {

/// Removes and returns what stands before the separator.
std::string_view takeUntil(std::string_view &text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string filledIn(std::string_view text, const RaisedFault &fault) {
  std::string result;
  for (const char letter : text) {
    if (letter >= faults::firstText && letter <= faults::thirdText)
      result += fault.texts[letter - faults::firstText];
    else if (letter == faults::firstNumber || letter == faults::secondNumber)
      result += std::to_string(fault.numbers[letter - faults::firstNumber]);
    else
      result += letter;
  }
  return result;
}

void appendFrames(std::string_view lines, const RaisedFault &fault, std::vector<Frame> &chain) {
  while (!lines.empty()) {
    std::string_view line = takeUntil(lines, '\n');
    const auto text = [&] { return filledIn(takeUntil(line, '\t'), fault); };
    const auto number = [&] { return static_cast<unsigned>(std::strtoul(text().c_str(), nullptr, 10)); };
    chain.push_back({text(), {text(), number(), number()}});
  }
}

/// The innermost line in the kernel's own file, since those inside it are most often a language's library.
SourceLocation mostTelling(const std::vector<Frame> &chain) {
  const auto hasLine = [](const Frame &frame) { return frame.location.line != 0; };
  const auto outermost = std::find_if(chain.rbegin(), chain.rend(), hasLine);
  if (outermost == chain.rend()) return {};
  return std::ranges::find_if(
             chain,
             [&](const Frame &frame) { return hasLine(frame) && frame.location.file == outermost->location.file; })
      ->location;
}

std::string toString(const Index3 &index) {
  return "(" + std::to_string(index[0]) + ", " + std::to_string(index[1]) + ", " + std::to_string(index[2]) + ")";
}

} // namespace

Diagnostic explainFault(const RaisedFault &fault) {
  std::string_view site = fault.site, caller = fault.caller;
  const std::string_view cause = takeUntil(site, '\n'), thrower = takeUntil(caller, '\n');
  Diagnostic diagnostic = {.message = filledIn(cause, fault)};
  if (cause == "trap" && !thrower.empty()) (diagnostic.message += " in ") += thrower;
  appendFrames(site, fault, diagnostic.callChain);
  const std::size_t ownFrames = diagnostic.callChain.size();
  appendFrames(caller, fault, diagnostic.callChain);
  diagnostic.location = mostTelling({diagnostic.callChain.begin() + ownFrames, diagnostic.callChain.end()});
  if (diagnostic.location.line == 0) diagnostic.location = mostTelling(diagnostic.callChain);
  return diagnostic;
}

std::string faultMessage(std::string_view kernel, const Index3 &block, const Index3 &thread, std::string_view cause) {
  return "kernel '" + std::string(kernel) + "' faulted in block " + toString(block) + ", thread " + toString(thread) +
         ": " + std::string(cause);
}

} // namespace gridkiln::runtime
