// A rough split of IR text, for what must be done before LLVM's parser sees it.
#pragma once

#include "gridkiln/error.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace gridkiln::compiler {

/// A token is a word, a number, a name with its sigil and quotes, a string, or one punctuation mark.
class IrTokens {
public:
  explicit IrTokens(llvm::StringRef text) : at(text.begin()), end(text.end()) {}

  /// Empty at the end. Skips white space and comments.
  llvm::StringRef next() {
    for (; at != end && (static_cast<unsigned char>(*at) <= ' ' || *at == ';'); at += at != end)
      if (*at == ';') at = std::find_if(at, end, [](char c) { return c == '\n' || c == '\r'; });
    if (at == end) return {};
    if (rest().starts_with("/*")) {
      at += std::min(rest().find("*/", 2), rest().size() - 2) + 2;
      return next();
    }
    const char *const start = at;
    if (*at == '%' || *at == '@' || *at == '!' || *at == '#') ++at;
    if (at != end && *at == '"') {
      at = std::find(at + 1, end, '"');
      at += at != end;
    } else {
      while (at != end && inWord[static_cast<unsigned char>(*at)]) ++at;
      at += at == start;
    }
    return {start, std::size_t(at - start)};
  }

  llvm::StringRef rest() const { return {at, std::size_t(end - at)}; }

private:
  static constexpr std::array<bool, 256> inWord = [] {
    std::array<bool, 256> table = {};
    for (const char c : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$-"))
      table[c] = true;
    return table;
  }();

  const char *at;
  const char *end;
};

inline bool opensBracket(llvm::StringRef token) {
  return token.front() == '(' || token.front() == '[' || token.front() == '{' || token.front() == '<';
}

inline bool closesBracket(llvm::StringRef token) {
  return token.front() == ')' || token.front() == ']' || token.front() == '}' || token.front() == '>';
}

/// `token` points into `text`.
inline SourceLocation locationIn(const std::string &file, llvm::StringRef text, llvm::StringRef token) {
  const llvm::StringRef before = text.take_front(token.begin() - text.begin());
  return {file, unsigned(before.count('\n') + 1), unsigned(before.size() - before.rfind('\n'))};
}

} // namespace gridkiln::compiler
