#include "compiler/dialects/ptx/parser.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

/// The first mistake is kept, and ends the text, so no loop needs to check for one.
class Parser {
public:
  explicit Parser(StringRef text) : rest(text) {}

  Expected<std::vector<Statement>> run() {
    while (skipSpace(), !rest.empty()) parseStatement();
    if (!mistake.empty()) return createStringError(mistake);
    return std::move(statements);
  }

private:
  void fail(const Twine &expected) {
    const StringRef line = rest.take_until([](char c) { return c == '\n' || c == ';'; }).take_front(40);
    if (mistake.empty())
      mistake = ("expected " + expected + (line.empty() ? " at the end of a statement" : " at '" + line + "'")).str();
    rest = {};
  }

  void skipSpace() {
    while (rest = rest.ltrim(), rest.starts_with("//") || rest.starts_with("/*"))
      rest = rest.drop_front(2).split(rest[1] == '/' ? "\n" : "*/").second;
  }

  /// Rust and Zig write a literal brace or bar as `$(`, `$)` and `$|`.
  bool accept(char symbol) {
    skipSpace();
    const char *escaped = symbol == '{' ? "$(" : symbol == '}' ? "$)" : symbol == '|' ? "$|" : nullptr;
    return rest.consume_front(StringRef(&symbol, 1)) || (escaped && rest.consume_front(escaped));
  }

  void expect(char symbol) {
    if (!accept(symbol)) fail("'" + Twine(symbol) + "'");
  }

  /// A name, number or opcode, with its dots.
  StringRef word() {
    skipSpace();
    size_t size = 0;
    while (size < rest.size()) {
      const StringRef next = rest.drop_front(size);
      if (next.starts_with("$$") || next.starts_with("::"))
        size += 2;
      else if (next.starts_with("${:uid}"))
        size += 7;
      else if (isAlnum(next[0]) || next[0] == '_' || next[0] == '%' || next[0] == '.')
        ++size;
      else
        break;
    }
    const StringRef found = rest.take_front(size);
    rest = rest.drop_front(size);
    if (found.empty()) fail("a name or a number");
    return found;
  }

  Term number() {
    const char *begin = rest.data();
    StringRef text = word();
    Term term = {.kind = Term::Kind::Integer};
    bool wrong = false;
    if (text.starts_with_insensitive("0f") || text.starts_with_insensitive("0d")) {
      term.kind = toLower(text[1]) == 'f' ? Term::Kind::Single : Term::Kind::Double;
      wrong = text.drop_front(2).getAsInteger(16, term.bits);
    } else if (text.rtrim('U').getAsInteger(0, term.bits)) {
      if (text.ends_with_insensitive("e") && (rest.consume_front("-") || rest.consume_front("+")))
        text = StringRef(begin, word().end() - begin);
      double value = 0;
      wrong = text.getAsDouble(value);
      term = {.kind = Term::Kind::Double, .bits = std::bit_cast<std::uint64_t>(value)};
    }
    if (wrong && mistake.empty()) {
      rest = text;
      fail("a number");
    }
    return term;
  }

  Term term() {
    const bool inverted = accept('!');
    const bool negative = accept('-');
    skipSpace();
    Term result;
    if (negative || (!rest.empty() && isDigit(rest[0]))) {
      result = number();
      if (negative)
        result.bits = result.kind == Term::Kind::Integer
                          ? -result.bits
                          : result.bits ^ std::uint64_t{1} << (result.kind == Term::Kind::Single ? 31 : 63);
    } else if (!rest.starts_with("$$") && !rest.starts_with("${:") && rest.consume_front("$")) {
      const bool braced = rest.consume_front("{");
      result.kind = Term::Kind::CallOperand;
      if (rest.consumeInteger(10, result.bits)) fail("an operand's number");
      if (braced) rest = rest.split('}').second;
    } else {
      result.name = word();
      result.kind = result.name == "_" ? Term::Kind::Sink : Term::Kind::Name;
    }
    result.inverted = inverted;
    return result;
  }

  std::uint64_t count() {
    const Term value = term();
    if (value.kind != Term::Kind::Integer || value.bits > UINT32_MAX) fail("a count");
    return value.bits;
  }

  OperandText operand() {
    OperandText result;
    result.isAddress = accept('[');
    const bool isVector = !result.isAddress && accept('{');
    do result.terms.push_back(term());
    while (result.isAddress ? accept('+') || rest.starts_with("-") : accept(isVector ? ',' : '|'));
    if (result.isAddress || isVector) expect(isVector ? '}' : ']');
    return result;
  }

  void parseDirective() {
    Statement variable = {.kind = Statement::Kind::Variable};
    while (skipSpace(), rest.consume_front(".")) {
      const StringRef directive = rest.take_while(isAlnum);
      rest = rest.drop_front(directive.size());
      if (directive == "pragma") {
        rest = rest.split(';').second;
        return;
      }
      if (directive == "align")
        variable.alignment = count();
      else if (directive != "extern" && !variable.type.empty())
        return fail("one type, not a vector,");
      else if (directive != "extern")
        (variable.space.empty() ? variable.space : variable.type) = directive;
    }
    do {
      Statement &declared = statements.emplace_back(variable);
      declared.name = word();
      if (accept('<')) {
        declared.range = count();
        expect('>');
      } else if (accept('[')) {
        declared.elements = (skipSpace(), rest.starts_with("]")) ? 0 : count();
        expect(']');
      }
    } while (accept(','));
    expect(';');
  }

  void parseStatement() {
    if (accept(';')) return;
    if (accept('{')) return statements.push_back({.kind = Statement::Kind::OpenScope});
    if (accept('}')) return statements.push_back({.kind = Statement::Kind::CloseScope});
    if (rest.starts_with(".")) return parseDirective();

    Statement &statement = statements.emplace_back();
    if (accept('@')) statement.guard = term();
    statement.name = word();
    if (accept(':')) {
      statement.kind = Statement::Kind::Label;
      return;
    }
    if (statement.name.split('.').first == "call") { // Its syntax is its own; the name is enough to refuse it.
      rest = rest.split(';').second;
      return;
    }
    if (accept(';')) return;
    do statement.operands.push_back(operand());
    while (accept(','));
    expect(';');
  }

  StringRef rest;
  std::string mistake;
  std::vector<Statement> statements;
};

} // namespace

Expected<std::vector<Statement>> parse(StringRef text) { return Parser(text).run(); }

} // namespace gridkiln::compiler::ptx
