#include "device_test.h"

#include <algorithm>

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

TEST_P(SourceTest, BuildsForAmdAndSpirvOrIsRefused) try {
  const TestSource &source = *GetParam();
  for (const auto &[target, magic] :
       {std::pair("spirv64", "\3\2\43\7"), std::pair("gfx90a", "\177ELF"), std::pair("gfx1100", "\177ELF")}) {
    SCOPED_TRACE(target);
    const auto build = [&](const std::string &kernel) {
      const Options options = {.format = Format::Object, .reportFaults = true};
      EXPECT_TRUE(
          compile({.source = source, .target = target, .kernel = kernel, .options = options}).code.starts_with(magic));
    };
    if (source.refusals.empty()) {
      build("");
      continue;
    }
    const Job listing = {
        .source = source, .target = "cpu", .options = {.optimizationLevel = 0, .format = Format::Llvm}};
    for (const Kernel &kernel : compile(listing).kernels)
      if (!source.checkRefusal(target, kernel.name)) build(kernel.name);
  }
} catch (const Error &error) {
  if (error.kind() != ErrorKind::Unavailable) throw;
  GTEST_SKIP() << error.what();
}

INSTANTIATE_TEST_SUITE_P(Every, SourceTest, testing::ValuesIn(allSources()),
                         [](const auto &test) { return test.param->name; });

} // namespace

TestSource::TestSource(std::string name, std::string ir, std::vector<Refusal> refusals)
    : Source{std::move(name), "target triple = \"nvptx64-nvidia-cuda\"\n" + std::move(ir)},
      refusals(std::move(refusals)) {
  allSources().push_back(this);
}

bool TestSource::checkRefusal(const std::string &target, const std::string &kernel) const {
  const auto found = std::ranges::find_if(refusals, [&](const Refusal &refusal) {
    return refusal.kernel == kernel &&
           std::ranges::any_of(refusal.targets, [&](const std::string &start) { return target.starts_with(start); });
  });
  if (found == refusals.end()) return false;
  EXPECT_ERROR(Input, found->cause, compile({.source = *this, .target = target, .kernel = kernel})) << kernel;
  return true;
}

} // namespace gridkiln
