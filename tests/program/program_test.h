#pragma once

#include "expect_error.h"
#include "gridkiln/program.h"

#include <gmock/gmock.h>

namespace gridkiln {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Runs on every device that is present.
class ProgramTest : public testing::TestWithParam<Device> {
protected:
  template <class T> Buffer zeros(std::size_t count) const { return Buffer::from(device, std::vector<T>(count)); }

  const Device device = GetParam();
};

/// Counts this thread's jobs.
struct JobCounts {
  int frontEnd = 0, backEnd = 0, cached = 0, failed = 0;
  CompileObserver observer{[this](const CompileEvent &event) {
    ++(event.job.options.format == Format::SourceIr ? frontEnd : backEnd);
    cached += event.cached;
    failed += event.error != nullptr;
  }};
};

} // namespace gridkiln
