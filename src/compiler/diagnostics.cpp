#include "compiler/diagnostics.h"

#include "compiler/debug_info.h"
#include "compiler/input_limits.h"
#include "compiler/kernels.h"
#include "compiler/plain_functions.h"
#include "support/files.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstrTypes.h>

using namespace llvm;
namespace fs = std::filesystem;

namespace gridkiln::compiler {
namespace {

constexpr std::size_t maxFindings = 1000;
constexpr std::size_t maxFrames = 64;

/// The instructions on a shortest way from a kernel to `symbol`, innermost first: calls, or other uses of an address.
SmallVector<const Instruction *> usesFromKernel(const Value &symbol) {
  struct Step {
    const Value *used;
    const Instruction *at;
  };
  DenseMap<const Value *, Step> steps = {{&symbol, {}}};
  SmallVector<const Value *> queue = {&symbol};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    if (const auto *function = dyn_cast<Function>(queue[i]);
        function && (isKernel(*function) || function->hasFnAttribute(exportedAttribute))) {
      SmallVector<const Instruction *> uses;
      for (Step step = steps[function]; step.used; step = steps[step.used])
        if (step.at) uses.push_back(step.at);
      std::ranges::reverse(uses);
      return uses;
    }
    // A use list starts with the latest use.
    const SmallVector<const User *> users(queue[i]->users());
    for (const User *user : reverse(users)) {
      const auto *instruction = dyn_cast<Instruction>(user);
      const Value *const owner = instruction ? instruction->getFunction() : user;
      if (steps.try_emplace(owner, Step{queue[i], instruction}).second) queue.push_back(owner);
    }
  }
  return {};
}

std::vector<Frame> callChainOf(const Value &place) {
  std::vector<Frame> chain;
  const Value *symbol = &place;
  if (const auto *argument = dyn_cast<Argument>(&place)) symbol = argument->getParent();
  if (const auto *instruction = dyn_cast<Instruction>(&place)) {
    appendFrames(*instruction, chain);
    symbol = instruction->getFunction();
  } else if (const auto *function = dyn_cast<Function>(symbol); function && !function->isDeclaration()) {
    const DISubprogram *const scope = function->getSubprogram();
    chain.push_back(scope ? frameAt(*scope, scope->getLine(), 0) : Frame{readableName(sourceName(*function))});
  }
  if (isa<GlobalValue>(symbol))
    for (const Instruction *use : usesFromKernel(*symbol)) appendFrames(*use, chain);
  if (chain.size() > maxFrames) {
    const auto gap = chain.erase(chain.begin() + maxFrames / 2, chain.end() - maxFrames / 2);
    chain.insert(gap, {"..."});
  }
  return chain;
}

} // namespace

void Diagnostics::error(const Value &place, const Twine &message, const Twine &hint) {
  add(Severity::Error, &place, message, hint);
}

void Diagnostics::warning(const Value &place, const Twine &message, const Twine &hint) {
  add(Severity::Warning, &place, message, hint);
}

void Diagnostics::error(const Twine &message, const Twine &hint) { add(Severity::Error, nullptr, message, hint); }

void Diagnostics::warning(const Twine &message, const Twine &hint) { add(Severity::Warning, nullptr, message, hint); }

void Diagnostics::add(Severity severity, const Value *place, const Twine &message, const Twine &hint) {
  if (findings.size() == maxFindings)
    findings.push_back({Severity::Warning, "too many findings; the rest are not shown", {job.source.name}});
  if (findings.size() > maxFindings && (hasErrors() || severity == Severity::Warning)) return;

  Diagnostic finding{severity, message.str(), {job.source.name}};
  finding.hint = hint.str();
  if (place) finding.callChain = callChainOf(*place);
  const auto located = find_if(finding.callChain, [](const Frame &frame) { return frame.location.line != 0; });
  if (located != finding.callChain.end()) finding.location = located->location;
  if (!seen.insert(toString(finding)).second) return;

  finding.sourceLine = sourceLineAt(finding.location);
  findings.push_back(std::move(finding));
  errorCount += severity == Severity::Error;
  placedErrorCount += severity == Severity::Error && place;
}

std::string Diagnostics::sourceText(const std::string &file) const {
  if (file == job.source.name) return job.source.bytes;
  for (const Source &library : job.libraries)
    if (file == library.name) return library.bytes;
  for (const Source &header : job.cuda.headers)
    if (file == header.name) return header.bytes;
  for (const fs::path &path : {fs::path(file), fs::path(job.source.name).parent_path() / file}) {
    std::error_code notRegular;
    if (fs::file_size(path, notRegular) > maxSourceBytes) continue;
    try {
      return support::readFile(path, maxSourceBytes);
    } catch (const Error &) {
      break;
    }
  }
  return "";
}

std::string Diagnostics::sourceLineAt(const SourceLocation &location) {
  if (location.line == 0) return "";
  const auto [entry, isNew] = sourceFiles.try_emplace(location.file);
  auto &[text, lines] = entry->second;
  if (isNew) {
    text = sourceText(location.file);
    StringRef content = text;
    content.consume_front("\xEF\xBB\xBF");
    content.split(lines, '\n');
  }
  return location.line <= lines.size() ? lines[location.line - 1].rtrim().str() : "";
}

std::string readableName(StringRef symbol) {
  std::string name;
  if (!nonMicrosoftDemangle(symbol, name, /*CanHaveLeadingDot=*/false, /*ParseParams=*/false)) return symbol.str();
  // Numba keeps its compiler flags in ABI tags.
  for (std::size_t tag = 0; (tag = name.find("[abi:")) != std::string::npos;)
    name.erase(tag, name.find(']', tag) - tag + 1);
  return name;
}

} // namespace gridkiln::compiler
