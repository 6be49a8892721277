// `vprintf` for ROCm's runtime, which formats on the host. It takes a message: the format, then each number as 64 bits
// and each string whole. Only the format tells how the arguments lie in their buffer.
#include <stdint.h>

extern "C" {
uint64_t __ockl_printf_begin(uint64_t version);
uint64_t __ockl_printf_append_args(uint64_t message, uint32_t count, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                   uint64_t, uint64_t, uint32_t isLast);
uint64_t __ockl_printf_append_string_n(uint64_t message, const char *text, uint64_t bytes, uint32_t isLast);
}

namespace {

enum class Kind { None, Int, Word, Text };

class Format {
public:
  explicit Format(const char *text) : rest(text) {}

  /// The kind of the next argument.
  Kind next() {
    while (*rest != 0) {
      const char letter = *rest++;
      if (letter == '%') {
        inside = !inside;
        wide = false;
      } else if (!inside || letter == 'h' || letter == 'L') {
        continue;
      } else if (letter == '*') {
        return Kind::Int;
      } else if (letter == 'l' || letter == 'j' || letter == 'z' || letter == 't') {
        wide = true;
      } else if (letter >= 'A') {
        inside = false;
        if (letter == 's') return Kind::Text;
        const char small = letter | 0x20;
        const bool integer = small == 'd' || small == 'i' || small == 'o' || small == 'u' || small == 'x';
        return small == 'c' || (integer && !wide) ? Kind::Int : Kind::Word;
      }
    }
    return Kind::None;
  }

private:
  const char *rest;
  bool inside = false, wide = false;
};

uint64_t sizeOf(const char *text) {
  uint64_t bytes = 0;
  while (text && text[bytes++] != 0);
  return bytes;
}

} // namespace

extern "C" [[gnu::noinline]] int __gridkiln_send_printf(const char *format, const void *arguments) {
  if (!format) return -1;
  uint64_t message = __ockl_printf_begin(0), offset = 0, value = reinterpret_cast<uint64_t>(format);
  Format parser(format);
  for (Kind kind = Kind::Text;;) {
    const Kind next = parser.next();
    const auto *const text = reinterpret_cast<const char *>(value);
    message = kind == Kind::Text ? __ockl_printf_append_string_n(message, text, sizeOf(text), next == Kind::None)
                                 : __ockl_printf_append_args(message, 1, value, 0, 0, 0, 0, 0, 0, next == Kind::None);
    if (next == Kind::None) return int(message);
    kind = next;
    if (kind != Kind::Int) offset = (offset + 7) & ~uint64_t{7};
    const void *const place = static_cast<const char *>(arguments) + offset;
    value = kind == Kind::Int ? *static_cast<const int32_t *>(place) : *static_cast<const uint64_t *>(place);
    offset += kind == Kind::Int ? 4 : 8;
  }
}
