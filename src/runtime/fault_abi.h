// How a kernel tells of a fault: what the compiler, the device library and the runtime agree on.
// Stored code depends on it, so it may only grow.
//
// A site is a text that the compiler writes for each place that can fail. Its first line is the cause. Each further
// line is a frame, innermost first: function, file, line and column, with tabs between. The bytes 1 to 5
// stand for values that are known only at run time. A caller is a text of the same form, for the call that led into a
// function that cannot return; its first line is that function's name.
#pragma once

#include <stdint.h>

namespace gridkiln::faults {

constexpr char firstText = 1, secondText = 2, thirdText = 3, firstNumber = 4, secondNumber = 5;

constexpr unsigned textBytes = 4096;

/// Host memory that the device writes. Each text ends in a zero byte.
struct Mailbox {
  uint32_t claimed; ///< The thread that sets it fills in the rest.
  uint32_t block[3], thread[3];
  int64_t numbers[2];
  char kernel[textBytes], site[textBytes], caller[textBytes], texts[3][textBytes];
};

} // namespace gridkiln::faults
