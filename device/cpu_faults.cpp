// Faults on the CPU device, which can stop a grid and go on, and so needs no mailbox.
#include "library.h"

[[noreturn, gnu::cold, clang::nomerge]] void report(const char *site, const char *caller, const char *first,
                                                    const char *second, const char *third, int64_t firstNumber,
                                                    int64_t secondNumber) asm("gridkiln.cpu.report");

GRIDKILN_INLINE void __gridkiln_raise_with(const char *site, const char *caller, const char *first, const char *second,
                                           const char *third, int64_t firstNumber, int64_t secondNumber) {
  report(site, caller, first, second, third, firstNumber, secondNumber);
}

GRIDKILN_INLINE void __gridkiln_raise(const char *site, const char *caller) {
  report(site, caller, nullptr, nullptr, nullptr, 0, 0);
}
