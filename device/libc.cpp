// The functions of the C library and of compiler-rt that front ends take for granted and that no instruction stands
// for. `lower_library_calls.cpp` lists their names.

using Size = __SIZE_TYPE__;
using Byte = unsigned char;

template <typename Integer> static Integer divide(Integer a, Integer b, Integer *remainder) {
  const Integer quotient = a / b;
  if (remainder) *remainder = a - quotient * b;
  return quotient;
}

template <typename Integer> static Integer multiply(Integer a, Integer b, int &overflow) {
  Integer product = 0;
  overflow = __builtin_mul_overflow(a, b, &product);
  return product;
}

/// Negative between -1 and 0, between -3 and -2, and so on.
static int signOfGamma(double x) {
  const double below = __builtin_floor(x);
  const bool negative = x == 0 ? __builtin_signbit(x) : x < 0 && x != below && below != 2 * __builtin_floor(below / 2);
  return negative ? -1 : 1;
}

extern "C" {

void *malloc(Size size);
double __nv_lgamma(double x);
float __nv_lgammaf(float x);

// NOLINTNEXTLINE(readability-identifier-naming)
double lgamma_r(double x, int *sign) {
  *sign = signOfGamma(x);
  return __nv_lgamma(x);
}

// NOLINTNEXTLINE(readability-identifier-naming)
float lgammaf_r(float x, int *sign) {
  *sign = signOfGamma(x);
  return __nv_lgammaf(x);
}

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

char *strncat(char *to, const char *from, Size limit) {
  char *end = to + strlen(to);
  const Size length = strnlen(from, limit);
  __builtin_memcpy(end, from, length);
  end[length] = 0;
  return to;
}

char *stpcpy(char *to, const char *from) {
  const Size length = strlen(from);
  __builtin_memcpy(to, from, length + 1);
  return to + length;
}

void *mempcpy(void *to, const void *from, Size size) {
  return static_cast<Byte *>(__builtin_memcpy(to, from, size)) + size;
}

void bzero(void *memory, Size size) { __builtin_memset(memory, 0, size); }

const char *strstr(const char *text, const char *wanted) {
  for (const Size length = strlen(wanted); strncmp(text, wanted, length) != 0; ++text)
    if (!*text) return nullptr;
  return text;
}

Size strspn(const char *text, const char *accepted) {
  Size length = 0;
  while (text[length] && strchr(accepted, text[length])) ++length;
  return length;
}

Size strcspn(const char *text, const char *rejected) {
  Size length = 0;
  while (!strchr(rejected, text[length])) ++length;
  return length;
}

const char *strpbrk(const char *text, const char *wanted) {
  text += strcspn(text, wanted);
  return *text ? text : nullptr;
}

void *calloc(Size count, Size size) {
  Size total = 0;
  void *memory = __builtin_mul_overflow(count, size, &total) ? nullptr : malloc(total);
  if (memory) __builtin_memset(memory, 0, total);
  return memory;
}

__uint128_t __udivmodti4(__uint128_t a, __uint128_t b, __uint128_t *remainder) { return divide(a, b, remainder); }
__int128 __divmodti4(__int128 a, __int128 b, __int128 *remainder) { return divide(a, b, remainder); }
Size __udivmoddi4(Size a, Size b, Size *remainder) { return divide(a, b, remainder); }
long long __divmoddi4(long long a, long long b, long long *remainder) { return divide(a, b, remainder); }

__int128 __muloti4(__int128 a, __int128 b, int *overflow) { return multiply(a, b, *overflow); }
long long __mulodi4(long long a, long long b, int *overflow) { return multiply(a, b, *overflow); }
int __mulosi4(int a, int b, int *overflow) { return multiply(a, b, *overflow); }
}
