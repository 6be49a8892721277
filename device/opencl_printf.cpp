// What OpenCL's `printf` cannot take: a format or a `%s` that is no literal, and `*`. It is printed by the character.
#include "library.h"

extern "C" int putchar(int character);

namespace {

struct Conversion {
  bool padsRight = false, padsWithZeros = false, isAlternate = false;
  char sign = 0, letter = 0;
  int width = 0, precision = -1, bits = 32;

  bool isUpper() const { return letter < 'a'; }
  char inCase(char lower) const { return isUpper() && lower >= 'a' ? lower - 'a' + 'A' : lower; }
};

/// They lie as `vprintf` takes them.
struct Arguments {
  const char *bytes;
  uint32_t offset = 0;
  int count = 0;

  template <typename T> T next() {
    offset = (offset + 2 * sizeof(T) - 1) & -sizeof(T);
    ++count;
    return *reinterpret_cast<const T *>(bytes + offset - sizeof(T));
  }
};

/// A number that is an integer times a power of its base.
struct Digits {
  /// The least significant first. The smallest `double`s have 767 in base ten.
  uint8_t digits[768];
  int count = 0, lowest = 0;
  uint32_t base;

  Digits(uint64_t value, uint32_t base) : base(base) { append(value); }

  void append(uint64_t value) {
    for (; value != 0; value /= base) digits[count++] = value % base;
  }
  int at(int power) const { return power >= lowest && power < lowest + count ? digits[power - lowest] : 0; }
  int highest() const { return count == 0 ? 0 : lowest + count - 1; }

  /// By a power of two. The base is ten.
  void scale(int exponent) {
    if (exponent < 0) lowest = exponent;
    for (int left = exponent < 0 ? -exponent : exponent; left > 0;) {
      uint64_t factor = 1, carry = 0;
      for (; left > 0 && factor < uint64_t{1} << 56; --left) factor *= exponent < 0 ? 5 : 2;
      for (int index = 0; index < count; ++index) {
        carry += digits[index] * factor;
        digits[index] = carry % 10;
        carry /= 10;
      }
      append(carry);
    }
  }

  /// The lowest power whose digit is not zero, or else `limit` if that is lower.
  int lastUpTo(int limit) const {
    int power = lowest;
    while (power < limit && at(power) == 0) ++power;
    return power < limit ? power : limit;
  }

  /// To the nearest multiple of this power, and a tie to the even one.
  void round(int power) {
    const int half = base / 2, first = at(power - 1);
    bool carries = first > half || (first == half && (lastUpTo(power - 1) < power - 1 || at(power) % 2 != 0));
    for (int index = 0; index < count; ++index) {
      const uint32_t digit = lowest + index < power ? 0 : digits[index] + carries;
      if (lowest + index >= power) carries = digit == base;
      digits[index] = digit == base ? 0 : digit;
    }
    append(carries);
  }
};

struct ShortText {
  char letters[6];
  int length = 0;

  void add(char letter) {
    if (letter != 0) letters[length++] = letter;
  }
};

[[gnu::noinline]] void repeat(char letter, int times) {
  for (; times > 0; --times) putchar(letter);
}

void print(const char *text, int length) {
  for (int index = 0; index < length; ++index) repeat(text[index], 1);
}

void printPadded(const Conversion &how, const char *text, int length) {
  repeat(' ', how.padsRight ? 0 : how.width - length);
  print(text, length);
  repeat(' ', how.padsRight ? how.width - length : 0);
}

void printText(const Conversion &how, const char *text) {
  if (!text) text = "(null)";
  int length = 0;
  while (length != how.precision && text[length] != 0) ++length;
  printPadded(how, text, length);
}

/// Which digits are shown, and what stands around them.
struct Layout {
  ShortText prefix, suffix;
  int first = 0, last = 0, unit = 0;
  bool hasPoint = false;
};

void printNumber(const Conversion &how, const Digits &number, const Layout &layout) {
  const int padding =
      how.width - (layout.prefix.length + layout.first - layout.last + 1 + layout.hasPoint + layout.suffix.length);
  repeat(' ', how.padsRight || how.padsWithZeros ? 0 : padding);
  print(layout.prefix.letters, layout.prefix.length);
  repeat('0', how.padsWithZeros && !how.padsRight ? padding : 0);
  for (int power = layout.first; power >= layout.last; --power) {
    const int digit = number.at(power);
    repeat(digit < 10 ? '0' + digit : how.inCase('a' + digit - 10), 1);
    repeat('.', layout.hasPoint && power == layout.unit);
  }
  print(layout.suffix.letters, layout.suffix.length);
  repeat(' ', how.padsRight ? padding : 0);
}

void printInteger(Conversion how, uint64_t value) {
  const bool isSigned = how.letter == 'd' || how.letter == 'i';
  const bool isNegative = isSigned && (value >> (how.bits - 1) & 1) != 0;
  const Digits number((isNegative ? -value : value) & ~uint64_t{0} >> (64 - how.bits), how.letter == 'o' ? 8
                                                                                       : isSigned || how.letter == 'u'
                                                                                           ? 10
                                                                                           : 16);
  Layout layout;
  if (isSigned) layout.prefix.add(isNegative ? '-' : how.sign);
  if (number.base == 16 && number.count != 0 && (how.isAlternate || how.letter == 'p'))
    layout.prefix.add('0'), layout.prefix.add(how.inCase('x'));
  const int needed = number.count + (number.base == 8 && how.isAlternate),
            least = how.precision < 0 ? 1 : how.precision;
  layout.first = (needed > least ? needed : least) - 1;
  how.padsWithZeros &= how.precision < 0;
  printNumber(how, number, layout);
}

void addExponent(ShortText &text, char letter, int exponent, int leastPower) {
  text.add(letter);
  text.add(exponent < 0 ? '-' : '+');
  if (exponent < 0) exponent = -exponent;
  for (int power = 1000; power > 0; power /= 10)
    if (exponent >= power || power <= leastPower) text.add('0' + exponent / power % 10);
}

void printFloat(const Conversion &how, uint64_t bits) {
  const uint64_t fraction = bits << 12 >> 12;
  const int field = bits >> 52 & 0x7ff, exponent = field != 0 ? field - 1023 : fraction != 0 ? -1022 : 0;
  const char style = how.letter | ' ';
  Layout layout;
  layout.prefix.add(bits >> 63 ? '-' : how.sign);
  if (field == 0x7ff) {
    for (const char *name = fraction != 0 ? "nan" : "inf"; *name != 0; ++name) layout.prefix.add(how.inCase(*name));
    return printPadded(how, layout.prefix.letters, layout.prefix.length);
  }
  Digits number(fraction | uint64_t{field != 0} << 52, style == 'a' ? 16 : 10);
  if (style == 'a') {
    number.lowest = -13;
    layout.last = how.precision < 0 ? number.lastUpTo(0) : -how.precision;
    number.round(layout.last);
    layout.prefix.add('0'), layout.prefix.add(how.inCase('x'));
    addExponent(layout.suffix, how.inCase('p'), exponent, 1);
  } else {
    number.scale(exponent - 52);
    const int precision = (how.precision < 0 ? 6 : how.precision) - (style == 'g' && how.precision != 0);
    number.round(style == 'f' ? -precision : number.highest() - precision);
    const int highest = number.highest();
    if (style == 'e' || (style == 'g' && (highest < -4 || highest > precision))) {
      layout.unit = highest;
      addExponent(layout.suffix, how.inCase('e'), highest, 10);
    }
    layout.first = highest > layout.unit ? highest : layout.unit;
    layout.last =
        style == 'g' && !how.isAlternate ? number.lastUpTo(layout.unit) : (style == 'f' ? 0 : highest) - precision;
  }
  layout.hasPoint = layout.last < layout.unit || how.isAlternate;
  printNumber(how, number, layout);
}

int readAmount(const char *&format, Arguments &arguments) {
  if (*format == '*') return ++format, arguments.next<int32_t>();
  int amount = 0;
  for (; *format >= '0' && *format <= '9'; ++format)
    if (amount < 1'000'000) amount = 10 * amount + *format - '0';
  return amount;
}

/// From after the `%`, up to its letter.
Conversion readConversion(const char *&format, Arguments &arguments) {
  Conversion how;
  for (; *format == '-' || *format == '0' || *format == '#' || *format == '+' || *format == ' '; ++format) {
    how.padsRight |= *format == '-';
    how.padsWithZeros |= *format == '0';
    how.isAlternate |= *format == '#';
    if (*format == '+' || (*format == ' ' && how.sign == 0)) how.sign = *format;
  }
  how.width = readAmount(format, arguments);
  if (how.width < 0) how.padsRight = true, how.width = -how.width;
  if (*format == '.') how.precision = readAmount(++format, arguments);
  for (; *format == 'h' || *format == 'l' || *format == 'z' || *format == 'j' || *format == 't'; ++format)
    how.bits = *format != 'h' ? 64 : how.bits == 32 ? 16 : 8;
  how.letter = *format;
  if (how.letter == 'p') how.bits = 64;
  return how;
}

} // namespace

/// A negative width pads on the right.
extern "C" void __gridkiln_print_text(const char *text, int32_t width, int32_t precision) {
  printText({.padsRight = width < 0, .width = width < 0 ? -width : width, .precision = precision}, text);
}

/// As CUDA's `vprintf`. A conversion that it does not know is printed as it stands.
extern "C" [[gnu::noinline]] int32_t __gridkiln_print_formatted(const char *format, const char *values) {
  if (!format) return -1;
  Arguments arguments = {values};
  for (; *format != 0; ++format) {
    const char *const start = format;
    const Conversion how = *format == '%' ? readConversion(++format, arguments) : Conversion();
    const char lower = how.letter | ' ';
    if (how.letter == 's') {
      printText(how, arguments.next<const char *>());
    } else if (how.letter == 'c') {
      const char letter = arguments.next<int32_t>();
      printPadded(how, &letter, 1);
    } else if (lower == 'a' || (lower >= 'e' && lower <= 'g')) {
      printFloat(how, arguments.next<uint64_t>());
    } else if (lower == 'x' || how.letter == 'd' || how.letter == 'i' || how.letter == 'o' || how.letter == 'u' ||
               how.letter == 'p') {
      printInteger(how, how.bits == 64 ? arguments.next<uint64_t>() : arguments.next<uint32_t>());
    } else {
      format -= *format == 0;
      print(start, how.letter == '%' ? 1 : format + 1 - start);
    }
  }
  return arguments.count;
}
