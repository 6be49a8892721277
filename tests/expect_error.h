#pragma once

#include "gridkiln/error.h"

#include <gtest/gtest.h>

#include <functional>

namespace gridkiln {

/// Whether `action` throws an error of this kind whose text holds `part`.
inline testing::AssertionResult throwsError(ErrorKind kind, std::string_view part,
                                            const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    if (error.kind() == kind && std::string_view(error.what()).find(part) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it threw kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "it threw nothing";
}

} // namespace gridkiln

#define EXPECT_ERROR(kind, part, ...) EXPECT_TRUE(throwsError(ErrorKind::kind, part, [&] { __VA_ARGS__; }))
