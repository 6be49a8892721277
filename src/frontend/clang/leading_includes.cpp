#include "frontend/clang/run.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace gridkiln::frontend {

LeadingIncludes findLeadingIncludes(const Source &source) {
  const StringRef text = source.bytes;
  if (!text.contains("include")) return {};
  LangOptions language;
  language.LineComment = language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  // A location's encoding is then its offset plus one.
  Lexer lexer(clang::SourceLocation::getFromRawEncoding(1), language, text.begin(), text.begin(), text.end());
  const auto offsetOf = [](const Token &token) { return token.getLocation().getRawEncoding() - 1; };

  LeadingIncludes found;
  std::string directives;
  std::size_t line = 1, counted = 0;
  int conditions = 0;
  bool hasNewInclude = false;
  Token token;
  lexer.LexFromRawLexer(token);
  while (token.is(tok::hash)) {
    const std::size_t start = offsetOf(token);
    std::size_t end = start + 1;
    SmallVector<StringRef, 8> words;
    for (lexer.LexFromRawLexer(token); !token.isAtStartOfLine() && token.isNot(tok::eof);
         lexer.LexFromRawLexer(token)) {
      end = offsetOf(token) + token.getLength();
      words.push_back(text.slice(offsetOf(token), end));
    }
    const StringRef name = words.empty() ? "" : words.front();
    if (name == "include") {
      // In a name such as <a//b.h>, the raw lexer sees a comment.
      if (words.size() > 1 && words[1] == "<" && words.back() != ">") break;
      hasNewInclude = true;
    } else if (name == "if" || name == "ifdef" || name == "ifndef") {
      ++conditions;
    } else if (name == "endif") {
      --conditions;
    } else if (name == "pragma" && words.back() == "once") {
      continue;
    } else if (name != "define" && name != "undef" && name != "else" && !name.starts_with("elif")) {
      break;
    }
    if (name != "include") {
      line += text.slice(std::exchange(counted, start), start).count('\n');
      directives += "#line " + llvm::utostr(line) + " \"" + Lexer::Stringify(source.name) + "\"\n";
    }
    directives += text.slice(start, end);
    directives += '\n';
    if (conditions == 0 && std::exchange(hasNewInclude, false)) {
      found.bytes = end;
      found.text += std::exchange(directives, "");
    }
  }
  return found;
}

} // namespace gridkiln::frontend
