#include "device_test.h"

namespace gridkiln {

void PrintTo(const Device &device, std::ostream *out) { *out << device.properties().name; }

namespace {

std::vector<const TestSource *> &allSources() {
  static std::vector<const TestSource *> sources;
  return sources;
}

INSTANTIATE_TEST_SUITE_P(On, DeviceTest, testing::ValuesIn(Device::all()), [](const auto &test) {
  std::string name = test.param.properties().id;
  std::erase(name, ':');
  return name;
});

class SourceTest : public testing::TestWithParam<const TestSource *> {};

TEST_P(SourceTest, AssemblesForCuda) {
  try {
    const Artifact artifact =
        compile({.source = *GetParam(), .target = "sm_90", .options = {.format = Format::Object}});
    EXPECT_TRUE(artifact.code.starts_with("\177ELF"));
  } catch (const Error &error) {
    if (error.kind() != ErrorKind::Unavailable) throw;
    GTEST_SKIP() << error.what();
  }
}

INSTANTIATE_TEST_SUITE_P(Every, SourceTest, testing::ValuesIn(allSources()),
                         [](const auto &test) { return test.param->name; });

} // namespace

TestSource::TestSource(std::string name, std::string ir)
    : Source{std::move(name), "target triple = \"nvptx64-nvidia-cuda\"\n" + std::move(ir)} {
  allSources().push_back(this);
}

} // namespace gridkiln
