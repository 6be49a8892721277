// The functions of the C library and of compiler-rt that front ends take for granted and that no instruction stands
// for. `lower_library_calls.cpp` lists their names.

using Size = __SIZE_TYPE__;
using Byte = unsigned char;

extern "C" {

void *malloc(Size size);

int memcmp(const void *left, const void *right, Size size) {
  const auto *a = static_cast<const Byte *>(left);
  const auto *b = static_cast<const Byte *>(right);
  for (Size i = 0; i < size; ++i)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

int bcmp(const void *left, const void *right, Size size) { return memcmp(left, right, size); }

const void *memchr(const void *memory, int wanted, Size size) {
  const auto *bytes = static_cast<const Byte *>(memory);
  for (Size i = 0; i < size; ++i)
    if (bytes[i] == Byte(wanted)) return bytes + i;
  return nullptr;
}

const void *memrchr(const void *memory, int wanted, Size size) {
  const auto *bytes = static_cast<const Byte *>(memory);
  for (; size > 0; --size)
    if (bytes[size - 1] == Byte(wanted)) return bytes + size - 1;
  return nullptr;
}

Size strnlen(const char *text, Size limit) {
  Size length = 0;
  while (length < limit && text[length]) ++length;
  return length;
}

Size strlen(const char *text) { return strnlen(text, __SIZE_MAX__); }

int strncmp(const char *a, const char *b, Size limit) {
  for (Size i = 0; i < limit; ++i)
    if (a[i] != b[i] || !a[i]) return Byte(a[i]) - Byte(b[i]);
  return 0;
}

int strcmp(const char *a, const char *b) { return strncmp(a, b, __SIZE_MAX__); }

const void *strchr(const char *text, int wanted) { return memchr(text, wanted, strlen(text) + 1); }

const void *strrchr(const char *text, int wanted) { return memrchr(text, wanted, strlen(text) + 1); }

char *strcpy(char *to, const char *from) {
  __builtin_memcpy(to, from, strlen(from) + 1);
  return to;
}

char *strncpy(char *to, const char *from, Size size) {
  const Size length = strnlen(from, size);
  __builtin_memcpy(to, from, length);
  __builtin_memset(to + length, 0, size - length);
  return to;
}

char *strcat(char *to, const char *from) {
  __builtin_memcpy(to + strlen(to), from, strlen(from) + 1);
  return to;
}

void *calloc(Size count, Size size) {
  Size total = 0;
  void *memory = __builtin_mul_overflow(count, size, &total) ? nullptr : malloc(total);
  if (memory) __builtin_memset(memory, 0, total);
  return memory;
}

unsigned __int128 __udivmodti4(unsigned __int128 a, unsigned __int128 b, unsigned __int128 *remainder) {
  const unsigned __int128 quotient = a / b;
  if (remainder) *remainder = a - quotient * b;
  return quotient;
}

__int128 __muloti4(__int128 a, __int128 b, int *overflow) {
  __int128 product = 0;
  *overflow = __builtin_mul_overflow(a, b, &product);
  return product;
}

long long __mulodi4(long long a, long long b, int *overflow) {
  long long product = 0;
  *overflow = __builtin_mul_overflow(a, b, &product);
  return product;
}
}
