// The four functions that a CUDA driver gives to kernels: vprintf, malloc, free and __assertfail.
#include "runtime/drivers/cpu/imports.h"
#include "runtime/drivers/cpu/worker.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <unordered_map>

namespace gridkiln::cpu {
namespace {

/// Formats as `printf` does, from arguments that lie in one buffer, each at its own alignment.
class Formatter {
public:
  explicit Formatter(const std::byte *arguments) : arguments(arguments) {}

  void format(std::string_view rest) {
    while (true) {
      const std::size_t percent = rest.find('%');
      text += rest.substr(0, percent);
      if (percent == std::string_view::npos) return;
      rest.remove_prefix(percent);
      const std::size_t last = rest.find_first_not_of("-+ #.*0123456789hljztL", 1);
      const std::string_view conversion = rest.substr(0, last == std::string_view::npos ? last : last + 1);
      convert(conversion);
      rest.remove_prefix(conversion.size());
    }
  }

  std::string text;
  int argumentCount = 0;

private:
  template <typename T> T next() {
    T value;
    offset = roundUp(offset, sizeof value);
    std::memcpy(&value, arguments + offset, sizeof value);
    offset += sizeof value;
    ++argumentCount;
    return value;
  }

  template <typename T> void append(const std::string &conversion, T value) {
    constexpr int longest = 1 << 20;
    const int size = std::min(std::snprintf(nullptr, 0, conversion.c_str(), value), longest);
    if (size <= 0) return;
    text.resize(text.size() + size);
    std::snprintf(&text[text.size() - size], size + 1, conversion.c_str(), value);
  }

  void convert(std::string_view conversion) {
    const char kind = conversion.back();
    const auto isOneOf = [](char letter, std::string_view letters) { return letters.find(letter) != letters.npos; };
    if (!isOneOf(kind, "diouxXcaAeEfFgGsp")) {
      text += conversion == "%%" ? "%" : conversion;
      return;
    }
    std::string plain;
    bool isLong = false;
    for (const char letter : conversion.substr(0, conversion.size() - 1)) {
      if (isOneOf(letter, "ljztL")) {
        isLong = true;
      } else if (letter != '*') {
        plain += letter;
      } else if (const int number = next<int>(); number < 0 && plain.back() == '.') {
        plain.pop_back();
      } else {
        plain += std::to_string(number);
      }
    }
    if (isOneOf(kind, "aAeEfFgG"))
      append(plain + kind, next<double>());
    else if (isOneOf(kind, "sp"))
      append(plain + kind, next<const char *>());
    else if (isLong && kind != 'c')
      append(plain + "ll" + kind, next<long long>());
    else
      append(plain + kind, next<int>());
  }

  const std::byte *arguments;
  std::size_t offset = 0;
};

int print(Worker &worker, const char *format, const std::byte *arguments) {
  if (!format) return -1;
  Formatter formatter(arguments);
  formatter.format(format);
  std::fwrite(formatter.text.data(), 1, formatter.text.size(), stdout);
  worker.grid().printed = true;
  return formatter.argumentCount;
}

/// Shared by all images, as on a GPU. Its records lie apart from the blocks, so a wrong `free` is only a fault.
struct Heap {
  static constexpr std::size_t limit = std::size_t{1} << 30, alignment = 16;
  std::mutex mutex;
  std::unordered_map<void *, std::size_t> blocks;
  std::size_t used = 0;
};

Heap &heap() {
  static auto *const instance = new Heap;
  return *instance;
}

void *allocate(Worker &, std::size_t wanted) {
  const std::size_t size = roundUp(std::clamp<std::size_t>(wanted, 1, Heap::limit + 1), Heap::alignment);
  const std::lock_guard lock(heap().mutex);
  void *block = size <= Heap::limit - heap().used ? std::aligned_alloc(Heap::alignment, size) : nullptr;
  if (block) {
    heap().blocks.emplace(block, size);
    heap().used += size;
  }
  return block;
}

void release(Worker &worker, void *block) {
  if (!block) return;
  if (const std::lock_guard lock(heap().mutex); const auto record = heap().blocks.extract(block)) {
    heap().used -= record.mapped();
    return std::free(block);
  }
  worker.report({.cause = "it freed an address that malloc did not return, or freed one twice",
                 .code = static_cast<const std::byte *>(__builtin_return_address(0)) - 1});
  worker.leave();
}

void failAssertion(Worker &worker, const char *condition, const char *file, unsigned line, const char *function) {
  const auto text = [](const char *characters) { return std::string(characters ? characters : "?"); };
  worker.report({.cause = "assertion '" + text(condition) + "' failed in " + text(function),
                 .location = {.file = text(file), .line = line}});
  worker.leave();
}

} // namespace

void *findLibraryService(std::string_view name) {
  return findAmong({{"vprintf", print}, {"malloc", allocate}, {"free", release}, {"__assertfail", failAssertion}},
                   name);
}

} // namespace gridkiln::cpu
